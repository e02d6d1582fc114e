#include "model/container.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/fail.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/rows.h"

namespace saltus {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t kLengthBytes = 8;
// JSON objects are written in the order of their keys, which puts the checksum at a fixed place.
constexpr std::string_view kOpening = R"({"__metadata__":{"checksum":")";
constexpr std::string_view kUnsealed = "0000000000000000";
constexpr std::size_t kChecksumAt = kLengthBytes + kOpening.size();

std::string checksum_of(std::string_view bytes) {
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  for (const std::string_view part :
       {bytes.substr(0, kChecksumAt), kUnsealed, bytes.substr(kChecksumAt + kUnsealed.size())}) {
    XXH3_64bits_update(&state, part.data(), part.size());
  }
  return fmt::format("{:016x}", XXH3_64bits_digest(&state));
}

std::string_view bytes_of(const Tensor& tensor) {
  const auto view = [](auto values) {
    return std::string_view(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  };
  return std::visit(view, tensor.values);
}

bool is_readable(const std::string& version) {
  return version.size() == 1 && version[0] >= '1' && version[0] <= '0' + kFormatVersion;
}

}  // namespace

void seal(std::string& bytes) {
  if (bytes.size() >= kChecksumAt + kUnsealed.size())
    bytes.replace(kChecksumAt, kUnsealed.size(), checksum_of(bytes));
}

std::string write_container(std::string_view format, const std::string& content,
                            std::vector<Tensor> tensors) {
  // With the doubles first, all the numbers are aligned.
  std::stable_partition(tensors.begin(), tensors.end(),
                        [](const Tensor& tensor) { return tensor.values.index() == 1; });
  Json header;
  header["__metadata__"] = {{"checksum", kUnsealed},
                            {"format", format},
                            {"version", std::to_string(kFormatVersion)},
                            {"content", content}};
  std::size_t end = 0;
  for (const Tensor& tensor : tensors) {
    const std::size_t begin = std::exchange(end, end + bytes_of(tensor).size());
    header[tensor.name] = {{"dtype", tensor.values.index() == 0 ? "F32" : "F64"},
                           {"shape", tensor.shape},
                           {"data_offsets", {begin, end}}};
  }
  std::string text = header.dump();
  text.append(-text.size() % 8, ' ');  // aligns the numbers
  const std::uint64_t length = text.size();
  if (length > limits::kModelHeaderBytes) {
    fail(
        "the model's names and categories are past the limit of {}. Pass {} for columns of long "
        "text.",
        counted(limits::kModelHeaderBytes, "byte"), option("ignore"));
  }
  std::string bytes(reinterpret_cast<const char*>(&length), kLengthBytes);
  bytes.reserve(kLengthBytes + length + end);
  bytes += text;
  for (const Tensor& tensor : tensors) bytes += bytes_of(tensor);
  seal(bytes);
  return bytes;
}

Container::Container(std::string_view bytes, std::string_view format, std::string name)
    : name_(std::move(name)) {
  if (bytes.size() <= kLengthBytes || bytes[kLengthBytes] != '{') {
    fail("{} is not a {} file, or has lost its start.", name_, format);
  }
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), kLengthBytes);
  if (length > bytes.size() - kLengthBytes || length > limits::kModelHeaderBytes)
    reject("it is cut short");
  try {
    read_header(bytes, bytes.substr(kLengthBytes, length), format);
  } catch (const Json::exception&) {
    reject("its header cannot be read");
  }
}

void Container::read_header(std::string_view bytes, std::string_view header,
                            std::string_view format) {
  const Json entries = Json::parse(header);
  if (!entries.contains("__metadata__") || entries["__metadata__"].value("format", "") != format) {
    fail("{} is not a {} file.", name_, format);
  }
  const Json& metadata = entries.at("__metadata__");
  // The version comes first, as a later one may have another kind of checksum.
  const auto version = metadata.at("version").get<std::string>();
  if (!is_readable(version)) {
    fail(
        "{} has format version {}, and this Saltus reads up to version {}. Upgrade to a later "
        "Saltus.",
        name_, quote(version), kFormatVersion);
  }
  if (header.size() < kOpening.size() + kUnsealed.size() ||
      bytes.substr(kChecksumAt, kUnsealed.size()) != checksum_of(bytes)) {
    reject("its checksum does not match, so it was cut short or altered");
  }
  metadata.at("content").get_to(content_);
  const std::string_view data = bytes.substr(kLengthBytes + header.size());
  size_ = data.size() / sizeof(float);
  for (const auto& entry : entries.items()) {
    if (entry.key() == "__metadata__") continue;
    const auto range = entry.value().at("data_offsets").get<std::array<std::size_t, 2>>();
    if (range[0] > range[1] || range[1] > data.size()) reject("a tensor lies outside it");
    tensors_[entry.key()] = data.substr(range[0], range[1] - range[0]);
  }
}

template <class T>
void Container::read(const std::string& tensor, std::size_t size, std::vector<T>& values) const {
  const auto found = tensors_.find(tensor);
  if (found == tensors_.end() || found->second.size() != size * sizeof(T)) {
    reject(fmt::format("tensor {} is absent or of the wrong size", tensor));
  }
  if (size == 0) return;
  values.resize(values.size() + size);
  const auto added = std::span(values).last(size);
  std::memcpy(added.data(), found->second.data(), added.size_bytes());
  if (!all_finite(added)) reject(fmt::format("tensor {} is not finite", tensor));
}

template <class T>
std::vector<T> Container::read(const std::string& tensor) const {
  const auto found = tensors_.find(tensor);
  std::vector<T> values;
  read(tensor, found != tensors_.end() ? found->second.size() / sizeof(T) : 0, values);
  return values;
}

template void Container::read(const std::string&, std::size_t, std::vector<float>&) const;
template void Container::read(const std::string&, std::size_t, std::vector<double>&) const;
template std::vector<float> Container::read(const std::string&) const;
template std::vector<double> Container::read(const std::string&) const;

void Container::reject(std::string_view why) const {
  fail("{} is damaged: {}. Restore it from a copy, or train again.", name_, why);
}

}  // namespace saltus
