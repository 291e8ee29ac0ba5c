#pragma once

#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include "lvq/core/error.hpp"

namespace lvq::io {

namespace detail {
using namespace lvq::detail;
}

/// The default limit on a file's size, before and after decompression.
inline constexpr std::size_t max_file_bytes = std::size_t{1} << 30U;

namespace files {

using namespace lvq::detail;

using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

inline Stream open(const std::filesystem::path& path, const char* mode) {
  return {std::fopen(path.c_str(), mode), [](std::FILE* file) { return std::fclose(file); }};
}

/// Throws with the reason in errno.
inline void check(bool done, const char* action, const std::filesystem::path& path) {
  const int code = errno;
  if (!done) fail("cannot ", action, ' ', path.string(), ": ", std::generic_category().message(code));
}

inline std::string gunzip(std::string_view packed, const std::string& name, std::size_t limit) {
  // The last four bytes state the size, unless the file is cut. Deflate shrinks by at most 1032 to 1.
  std::size_t stated = 0;
  for (std::size_t i = 1; i <= 4 && i <= packed.size(); ++i) {
    stated = stated << 8U | static_cast<unsigned char>(packed[packed.size() - i]);
  }
  require(stated <= limit || stated / 1032 > packed.size(), name,
          ": the gzip data are cut short, or unpack to more than the limit of ", limit, " bytes");

  z_stream stream{};
  require(inflateInit2(&stream, MAX_WBITS + 16) == Z_OK, name, ": zlib cannot start");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, inflateEnd);
  std::string bytes;
  std::string block(std::size_t{1} << 16U, '\0');
  while (true) {
    const auto offered = static_cast<uInt>(std::min(packed.size(), block.size()));
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = static_cast<uInt>(block.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    require(status != Z_BUF_ERROR, name, ": the gzip data are cut short");
    require(status == Z_OK || status == Z_STREAM_END, name, ": the gzip data are damaged");
    packed.remove_prefix(offered - stream.avail_in);
    const std::size_t count = block.size() - stream.avail_out;
    require(count <= limit - bytes.size(), name, " unpacks to more than the limit of ", limit, " bytes");
    bytes.append(block, 0, count);
    if (status != Z_STREAM_END) continue;
    if (packed.find_first_not_of('\0') == std::string_view::npos) return bytes;
    inflateReset(&stream);  // bgzip and `cat a.gz b.gz` write several members
  }
}

inline bool write_all(std::FILE* file, std::string_view bytes) {
  return (bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size()) &&
         std::fflush(file) == 0;
}

}  // namespace files

/// The content of a file or pipe, unpacked if it starts as gzip does.
inline std::string read_file(const std::filesystem::path& path, std::size_t limit = max_file_bytes) {
  const std::string name = path.string();
  const files::Stream file = files::open(path, "rb");
  files::check(file != nullptr, "read", path);

  std::string bytes;
  std::error_code no_size;
  if (const auto size = std::filesystem::file_size(path, no_size); !no_size) {
    require(size <= limit, name, " is larger than the limit of ", limit, " bytes");
    bytes.reserve(size);
  }
  std::string block(std::size_t{1} << 16U, '\0');
  while (std::feof(file.get()) == 0) {
    const std::size_t count = std::fread(block.data(), 1, block.size(), file.get());
    files::check(std::ferror(file.get()) == 0, "read", path);
    require(count <= limit - bytes.size(), name, " is larger than the limit of ", limit, " bytes");
    bytes.append(block, 0, count);
  }
  if (bytes.starts_with("\x1F\x8B")) return files::gunzip(bytes, name, limit);
  return bytes;
}

/// Replaces the file in one step: after any failure the old one is whole. Keeps links and permissions.
inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  struct stat old = {};
  const bool exists = ::stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {  // a rename would replace the pipe or device itself
    const files::Stream device = files::open(path, "wb");
    files::check(device && files::write_all(device.get(), bytes), "write", path);
    return;
  }
  std::error_code error;
  const std::filesystem::path target = exists ? std::filesystem::canonical(path, error) : path;
  require(!error, "cannot write ", path.string(), ": ", error.message());
  files::check(!exists || ::access(target.c_str(), W_OK) == 0, "write", path);

  static std::atomic<unsigned> serial = 0;
  std::filesystem::path temporary;
  files::Stream file(nullptr, nullptr);
  while (!file) {
    temporary = target.parent_path() / detail::concat(".lvq-", ::getpid(), '-', serial++, ".tmp");
    file = files::open(temporary, "wbx");
    files::check(file || errno == EEXIST, "write", path);
  }
  try {
    if (exists) ::fchmod(::fileno(file.get()), old.st_mode & 0777U);  // some file systems have no modes
    files::check(files::write_all(file.get(), bytes) && ::fsync(::fileno(file.get())) == 0 &&
                     std::fclose(file.release()) == 0 && std::rename(temporary.c_str(), target.c_str()) == 0,
                 "write", path);
  } catch (...) {
    std::filesystem::remove(temporary, error);
    throw;
  }
}

}  // namespace lvq::io
