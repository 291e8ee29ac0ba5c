#pragma once

// The safetensors container: [header length, 8 bytes][JSON header][tensor data], all little-endian.

#include <bit>
#include <cstdint>
#include <cstring>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "lvq/core/error.hpp"
#include "lvq/core/matrix.hpp"

namespace lvq::io::detail::safetensors {

static_assert(std::endian::native == std::endian::little, "Model files need a little-endian processor.");

using Json = nlohmann::json;
using Metadata = std::map<std::string, std::string>;

template <class T>
inline constexpr const char* dtype = sizeof(T) == 4 ? "F32" : "F64";

template <class T>
std::string encode(const Metadata& metadata, const std::map<std::string, Matrix<T>>& tensors) {
  Json header = {{"__metadata__", metadata}};
  std::size_t end = 0;
  for (const auto& [name, tensor] : tensors) {
    const std::size_t begin = std::exchange(end, end + sizeof(T) * static_cast<std::size_t>(tensor.size()));
    header[name] = {
        {"dtype", dtype<T>}, {"shape", {tensor.rows(), tensor.cols()}}, {"data_offsets", {begin, end}}};
  }
  std::string text = header.dump();
  text.append((8 - text.size() % 8) % 8, ' ');
  const std::uint64_t length = text.size();
  std::string bytes = std::string(reinterpret_cast<const char*>(&length), 8) + text;
  bytes.reserve(bytes.size() + end);
  for (const auto& [name, tensor] : tensors) {
    if (tensor.size() == 0) continue;
    bytes.append(reinterpret_cast<const char*>(tensor.data()),
                 sizeof(T) * static_cast<std::size_t>(tensor.size()));
  }
  return bytes;
}

/// A view of a file's bytes. Entries of the wrong type throw Json::exception.
class Reader {
 public:
  explicit Reader(std::string_view bytes) {
    require<FileError>(bytes.size() > 8 && bytes[8] == '{', "it is not a model file");
    std::uint64_t length = 0;
    std::memcpy(&length, bytes.data(), 8);
    require<FileError>(length <= 100'000'000, "it is not a model file");
    require<FileError>(length <= bytes.size() - 8, "the file is cut short");
    header_ = Json::parse(bytes.substr(8, length));
    data_ = bytes.substr(8 + length);
    if (header_.contains("__metadata__")) metadata_ = header_.at("__metadata__").get<Metadata>();
    header_.erase("__metadata__");
    std::size_t total = 0;  // tensors that overlap could multiply a small file
    for (const Json& entry : header_) total += stored(entry).size();
    require<FileError>(total == data_.size(), "the file is damaged: its tensors do not fill it");
  }

  /// Empty if the key is absent.
  std::string metadata(const std::string& key) const {
    return metadata_.contains(key) ? metadata_.at(key) : "";
  }

  template <class T>
  std::map<std::string, Matrix<T>> tensors() const {
    std::map<std::string, Matrix<T>> all;
    for (const auto& item : header_.items()) {
      const Json& shape = item.value().at("shape");
      const std::string_view bytes = stored(item.value());
      const std::size_t rows = count(shape.at(0)), cols = count(shape.at(1));
      require<FileError>(item.value().at("dtype") == dtype<T> && shape.size() == 2 && rows < (1U << 30U) &&
                             cols < (1U << 30U) && rows * cols * sizeof(T) == bytes.size(),
                         "the file is damaged: a tensor does not match its shape and type");
      Matrix<T>& tensor = all[item.key()] = Matrix<T>(static_cast<Index>(rows), static_cast<Index>(cols));
      if (!bytes.empty()) std::memcpy(tensor.data(), bytes.data(), bytes.size());
    }
    return all;
  }

 private:
  static std::size_t count(const Json& number) {
    require<FileError>(number.is_number_unsigned(), "the file is damaged: a size is not a whole number");
    return number.get<std::size_t>();
  }

  std::string_view stored(const Json& entry) const {
    const std::size_t begin = count(entry.at("data_offsets").at(0)),
                      end = count(entry.at("data_offsets").at(1));
    require<FileError>(begin <= end && end <= data_.size(), "the file is cut short");
    return data_.substr(begin, end - begin);
  }

  Json header_;
  Metadata metadata_;
  std::string_view data_;
};

}  // namespace lvq::io::detail::safetensors
