#pragma once

// Saving and loading models. A file is a safetensors file with a checksum, and every later release opens it.
// A cut, altered, newer or mismatched file throws FileError. Link lvq::io.
//
//     lvq::io::save_model("m.lvq", model);
//     const auto loaded = lvq::io::load_model<lvq::Gmlvq<float>>("m.lvq");

#include <zlib.h>

#include <cstdio>
#include <filesystem>
#include <string>

#include "lvq/io/file.hpp"
#include "lvq/io/migrations.hpp"
#include "lvq/io/safetensors.hpp"
#include "lvq/io/text.hpp"
#include "lvq/models/model.hpp"

namespace lvq::io {

inline constexpr std::size_t max_model_bytes = std::size_t{1} << 32U;

struct SaveOptions {
  bool training_state = false;  ///< adds the optimizer's state, so that the loaded model can resume()
};

namespace detail {

using safetensors::Json;

/// Where the checksum's 8 digits are, and what they should be: the CRC-32 of all the other bytes.
inline std::pair<std::size_t, std::string> checksum(std::string_view bytes) {
  constexpr std::string_view key = R"("crc32":")";
  const std::size_t found = bytes.find(key, 8), at = found + key.size();
  require<FileError>(found != std::string_view::npos && at + 8 <= bytes.size(),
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

}  // namespace detail

/// The bytes of a model file.
template <class T>
std::string encode_record(const Record<T>& record) try {
  std::string bytes = detail::safetensors::encode({{"crc32", "00000000"},
                                                   {"format", "lvq"},
                                                   {"format_version", detail::concat(model_format_version)},
                                                   {"scalar", detail::safetensors::dtype<T>},
                                                   {"fields", detail::encode_fields(record.fields)}},
                                                  record.tensors);
  const auto [at, digits] = detail::checksum(bytes);
  return bytes.replace(at, 8, digits);
} catch (const detail::Json::type_error&) {
  detail::fail<DataError>("the model cannot be saved: a class or feature name is not UTF-8");
}

using AnyRecord = std::variant<Record<float>, Record<double>>;

/// The record in those bytes, in today's format.
inline AnyRecord decode_record(std::string_view bytes) try {
  const detail::safetensors::Reader file(bytes);
  require<FileError>(file.metadata("format") == "lvq",
                     "it is a safetensors file, but not a model of this library");
  const std::string version = file.metadata("format_version");
  require<FileError>(version.size() == 1 && version[0] >= '1' && version[0] <= '0' + model_format_version,
                     "its format version is ", detail::shown(version),
                     ", but this release reads versions 1 to ", model_format_version,
                     "; a newer file needs a newer release");
  const auto [at, digits] = detail::checksum(bytes);
  require<FileError>(bytes.substr(at, 8) == digits,
                     "the file was altered or damaged: its checksum does not match");
  Fields fields;
  const auto stored = detail::Json::parse(file.metadata("fields"));
  for (const auto& item : stored.items()) fields[item.key()] = detail::decode_field(item.value());
  if (file.metadata("scalar") == detail::safetensors::dtype<float>)
    return detail::migrated(Record<float>{std::move(fields), file.tensors<float>()}, version[0] - '0');
  return detail::migrated(Record<double>{std::move(fields), file.tensors<double>()}, version[0] - '0');
} catch (const detail::Json::exception&) {
  detail::fail<FileError>("the file is damaged: its header cannot be read");
}

namespace detail {

/// Calls use(record) with the file's content, and puts the file's name into any error.
template <class Use>
void with_record(const std::filesystem::path& path, const Use& use) {
  const std::string bytes = read_file(path, max_model_bytes);
  try {
    std::visit(use, decode_record(bytes));
  } catch (const Error& error) {
    detail::fail<FileError>("cannot load ", input_name(path), ": ", error.what());
  }
}

}  // namespace detail

/// Replaces the file in one step, so a failure leaves the old one whole.
template <class T>
void save_model(const std::filesystem::path& path, const Model<T>& model, const SaveOptions& options = {}) {
  const std::string bytes = encode_record(model.to_record(options.training_state));
  require<FileError>(bytes.size() <= max_model_bytes, "the model is larger than the limit of ",
                     max_model_bytes, " bytes");
  write_file(path, bytes);
}

/// M needs the saved model's dissimilarity or detection, and its scalar. Its other policies may differ.
template <class M>
M load_model(const std::filesystem::path& path) {
  M model;
  detail::with_record(path, [&]<class Stored>(const Record<Stored>& record) {
    if constexpr (std::is_same_v<Stored, typename M::Scalar>) {
      model.from_record(record);
    } else {
      detail::fail("the saved model's scalar is ",
                   sizeof(Stored) == 4 ? "float, not double" : "double, not float");
    }
  });
  return model;
}

}  // namespace lvq::io
