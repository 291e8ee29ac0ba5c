#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/catch.hpp"

namespace test {

/// A new, empty directory that is removed with its content.
class TemporaryDirectory {
 public:
  TemporaryDirectory() {
    do {
      path_ = std::filesystem::temp_directory_path() / ("lvq-test-" + std::to_string(std::random_device()()));
    } while (!std::filesystem::create_directory(path_));
  }
  ~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;

  const std::filesystem::path& path() const { return path_; }

  /// Returns the file's path.
  std::filesystem::path write(const std::string& name, std::string_view bytes) const {
    std::ofstream file(path_ / name, std::ios::binary);
    if (!(file << bytes << std::flush)) throw std::runtime_error("cannot write " + name);
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

/// The folder of the public data sets, which are not in the repository.
inline std::optional<std::filesystem::path> data_dir() {
  const char* const folder = std::getenv("LVQ_DATA_DIR");
  if (folder != nullptr && *folder != '\0') return folder;
  WARN("skipped: LVQ_DATA_DIR is not set");
  return std::nullopt;
}

}  // namespace test
