# The C interface from Ruby: ruby homes.rb homes.saltus ../homes_new.csv
require "fiddle/import"

module Saltus
  extend Fiddle::Importer
  dlload "libsaltus.so"
  extern "const char* saltus_last_error()"
  extern "void* saltus_load(const char*)"
  extern "void* saltus_predict_file(void*, const char*)"
  extern "size_t saltus_rows(void*)"
  extern "double* saltus_values(void*, void*)"
  extern "void saltus_free_predictions(void*)"
  extern "void saltus_free_model(void*)"

  def self.checked(pointer) = pointer.null? ? abort(saltus_last_error.to_s) : pointer
end

model = Saltus.checked(Saltus.saltus_load(ARGV.fetch(0)))
result = Saltus.checked(Saltus.saltus_predict_file(model, ARGV.fetch(1)))
puts Saltus.saltus_values(result, nil)[0, 8 * Saltus.saltus_rows(result)].unpack("d*")
Saltus.saltus_free_predictions(result)
Saltus.saltus_free_model(model)
