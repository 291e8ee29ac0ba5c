#pragma once

#include <zlib.h>

#include <cstdio>
#include <filesystem>
#include <string>

#include "lvq/io/file.hpp"
#include "lvq/io/safetensors.hpp"
#include "lvq/io/text.hpp"
#include "lvq/models/model.hpp"

namespace lvq::io {

inline constexpr int model_format_version = 1;
inline constexpr std::size_t max_model_bytes = std::size_t{1} << 32U;

struct SaveOptions {
  bool training_state = false;  ///< adds the optimizer's state, so that the loaded model can resume()
};

namespace model_file {

using safetensors::Json;

/// Where the checksum's 8 digits are, and what they should be: the CRC-32 of all the other bytes.
inline std::pair<std::size_t, std::string> checksum(std::string_view bytes) {
  constexpr std::string_view key = R"("crc32":")";
  const std::size_t found = bytes.find(key, 8), at = found + key.size();
  require(found != std::string_view::npos && at + 8 <= bytes.size(),
          "the file was altered: it has no checksum");
  const auto* const data = reinterpret_cast<const Bytef*>(bytes.data());
  char digits[17];
  std::snprintf(digits, sizeof(digits), "%08lx",
                crc32_z(crc32_z(0, data, at), data + at + 8, bytes.size() - at - 8));
  return {at, digits};
}

inline std::string encode_fields(const Fields& fields) {
  Json all = Json::object();
  for (const auto& field : fields)
    std::visit([&](const auto& value) { all[field.first] = value; }, field.second);
  return all.dump();
}

inline Field decode_field(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  if (!value.is_array()) return value.get<double>();
  if (!value.empty() && value.front().is_string()) return value.get<std::vector<std::string>>();
  return value.get<std::vector<double>>();
}

}  // namespace model_file

template <class T>
std::string encode_record(const Record<T>& record) try {
  std::string bytes = safetensors::encode({{"crc32", "00000000"},
                                           {"format", "lvq"},
                                           {"format_version", detail::concat(model_format_version)},
                                           {"scalar", safetensors::dtype<T>},
                                           {"fields", model_file::encode_fields(record.fields)}},
                                          record.tensors);
  const auto [at, digits] = model_file::checksum(bytes);
  return bytes.replace(at, 8, digits);
} catch (const model_file::Json::type_error&) {
  detail::fail("the model cannot be saved: a class or feature name is not UTF-8");
}

using AnyRecord = std::variant<Record<float>, Record<double>>;

inline AnyRecord decode_record(std::string_view bytes) try {
  const safetensors::Reader file(bytes);
  require(file.metadata("format") == "lvq", "it is a safetensors file, but not a model of this library");
  const std::string version = file.metadata("format_version");
  require(version == detail::concat(model_format_version), "its format version is ", detail::shown(version),
          ", but this release reads version ", model_format_version, "; a newer file needs a newer release");
  const auto [at, digits] = model_file::checksum(bytes);
  require(bytes.substr(at, 8) == digits, "the file was altered or damaged: its checksum does not match");
  Fields fields;
  const auto stored = model_file::Json::parse(file.metadata("fields"));
  for (const auto& item : stored.items()) fields[item.key()] = model_file::decode_field(item.value());
  if (file.metadata("scalar") == safetensors::dtype<float>)
    return Record<float>{std::move(fields), file.tensors<float>()};
  return Record<double>{std::move(fields), file.tensors<double>()};
} catch (const model_file::Json::exception&) {
  detail::fail("the file is damaged: its header cannot be read");
}

/// Calls use(record) with the file's content, and puts the file's name into any error.
inline void with_record(const std::filesystem::path& path, FunctionRef<void(const AnyRecord&)> use) {
  const std::string bytes = read_file(path, max_model_bytes);
  try {
    use(decode_record(bytes));
  } catch (const Error& error) {
    detail::fail("cannot load ", path.string(), ": ", error.what());
  }
}

/// Replaces the file in one step, so a failure leaves the old one whole.
template <class T>
void save_model(const std::filesystem::path& path, const Model<T>& model, const SaveOptions& options = {}) {
  const std::string bytes = encode_record(model.to_record(options.training_state));
  require(bytes.size() <= max_model_bytes, "the model is larger than the limit of ", max_model_bytes,
          " bytes");
  write_file(path, bytes);
}

/// M needs the saved model's dissimilarity or detection, and its scalar. Its other policies may differ.
template <class M>
M load_model(const std::filesystem::path& path) {
  M model;
  with_record(path, [&](const AnyRecord& record) {
    const auto* const own = std::get_if<Record<typename M::Scalar>>(&record);
    if (own == nullptr)
      detail::fail("the saved model's scalar is ",
                   record.index() == 0 ? "float, not double" : "double, not float");
    model.from_record(*own);
  });
  return model;
}

}  // namespace lvq::io
