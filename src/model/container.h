// The safetensors files that hold models and checkpoints. docs/model-format.md has the layout.
#pragma once

#include <cstddef>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace saltus {

constexpr int kFormatVersion = 3;  // each reads the files of those before it

struct Tensor {
  std::string name;
  std::vector<std::size_t> shape;
  std::variant<std::span<const float>, std::span<const double>> values;
};

/// `format` tells a model from a checkpoint, and `content` is JSON text.
std::string write_container(std::string_view format, const std::string& content,
                            std::vector<Tensor> tensors);

/// Sets the checksum in a container's header to that of its bytes.
void seal(std::string& bytes);

class Container {
 public:
  /// Throws unless `bytes`, which must outlive this, are a whole and unaltered file of `format`.
  Container(std::string_view bytes, std::string_view format, std::string name);

  const std::string& content() const { return content_; }
  /// The numbers in all its tensors.
  std::size_t size() const { return size_; }
  /// Appends a tensor, which must hold `size` finite numbers.
  template <class T>
  void read(const std::string& tensor, std::size_t size, std::vector<T>& values) const;
  /// A tensor of any size.
  template <class T = float>
  std::vector<T> read(const std::string& tensor) const;
  bool has(const std::string& tensor) const { return tensors_.contains(tensor); }
  [[noreturn]] void reject(std::string_view why) const;

 private:
  void read_header(std::string_view bytes, std::string_view header, std::string_view format);

  std::string name_;
  std::string content_;
  std::size_t size_ = 0;
  std::map<std::string, std::string_view> tensors_;
};

}  // namespace saltus
