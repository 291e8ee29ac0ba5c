#pragma once

// Reads a whole file, pipe or standard input within a limit on its size, and unpacks gzip. Throws FileError.

#include <zlib.h>

#include <string>
#include <system_error>

#include "lvq/core/error.hpp"
#include "lvq/core/parallel.hpp"
#include "lvq/io/platform.hpp"

namespace lvq::io {

/// The default limit on a file's size, before and after decompression.
inline constexpr std::size_t max_file_bytes = std::size_t{1} << 30U;

namespace detail {

using namespace lvq::detail;
namespace fs = std::filesystem;

inline std::string utf8_of(const fs::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

inline fs::path path_of(std::string_view utf8) { return std::u8string(utf8.begin(), utf8.end()); }

/// For messages.
inline std::string input_name(const fs::path& path) { return path == "-" ? "standard input" : utf8_of(path); }

/// Throws with the reason in errno.
inline void check_call(bool done, const char* action, const std::string& name) {
  const int code = errno;
  if (!done) fail<FileError>("cannot ", action, ' ', name, ": ", std::generic_category().message(code));
}

struct SizeLimit {
  std::size_t bytes;
  const char* advice = "";

  void check(std::uintmax_t size, std::string_view name, const char* verb = " unpacks to more") const {
    require<FileError>(size <= bytes, name, verb, " than the limit of ", bytes, " bytes", advice);
  }
};

using InputFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

inline InputFile open_input(const fs::path& path) {
  if (path == "-") return {platform::binary_input(), [](std::FILE*) { return 0; }};
  const std::string name = input_name(path);
  InputFile file(platform::open_to_read(path), [](std::FILE* open) { return std::fclose(open); });
  check_call(file != nullptr, "read", name);
  return file;
}

/// The bytes as they are stored.
inline std::string read_bytes(const fs::path& path, const SizeLimit& limit) {
  const std::string name = input_name(path);
  const InputFile file = open_input(path);
  std::string bytes;
  std::error_code no_size;
  if (const auto size = fs::file_size(path, no_size); !no_size && path != "-") {
    limit.check(size, name, " is larger");
    bytes.reserve(size);
  }
  for (char block[1U << 16U]; std::feof(file.get()) == 0;) {
    const std::size_t count = std::fread(block, 1, sizeof(block), file.get());
    check_call(std::ferror(file.get()) == 0, "read", name);
    limit.check(bytes.size() + count, name, " is larger");
    bytes.append(block, count);
  }
  return bytes;
}

/// Bytes, and what keeps them alive.
struct SharedBytes {
  std::string_view view;
  std::shared_ptr<const void> owner;

  SharedBytes(std::string bytes) {
    const auto kept = std::make_shared<const std::string>(std::move(bytes));
    view = *kept;
    owner = kept;
  }

  /// As read_bytes, but a large file is read on all threads.
  SharedBytes(const fs::path& path, const SizeLimit& limit) {
    std::error_code no_size;
    const std::uintmax_t size = fs::file_size(path, no_size);
    std::atomic<bool> whole = !no_size && path != "-" && size > (1U << 22U) && size <= limit.bytes;
    if (whole) {
      const InputFile file = open_input(path);
      const std::shared_ptr<char[]> bytes(new char[size]);
      platform::prefer_large_pages(bytes.get(), size);
      parallel_for(static_cast<Index>(size), 1 << 22, [&](Index begin, Index end) {
        if (!platform::read_at(file.get(), begin, bytes.get() + begin, static_cast<std::size_t>(end - begin)))
          whole = false;
      });
      view = {bytes.get(), size};
      owner = bytes;
    }
    if (!whole) *this = read_bytes(path, limit);  // which names any failure
  }
};

template <class Items>
void reserve_large(Items& items, Index count) {
  items.reserve(static_cast<std::size_t>(count));
  platform::prefer_large_pages(items.data(), static_cast<std::size_t>(count) * sizeof(*items.data()));
}

/// Takes unpacked bytes, a block at a time.
using Sink = FunctionRef<void(std::string_view)>;

/// All that `unpack` gives to its sink. What swells far beyond its `packed` size is first only counted, so
/// that a small file which breaks the limit is refused without the memory that it asks for.
inline std::string collect(FunctionRef<void(Sink)> unpack, std::size_t packed, std::string_view name,
                           const SizeLimit& limit, std::size_t expected = 0) {
  const std::size_t plausible = (std::size_t{16} << 20U) + 32 * packed;
  std::string bytes;
  reserve_large(bytes, static_cast<Index>(std::min({expected, plausible, limit.bytes})));
  std::size_t size = 0;
  unpack([&](std::string_view block) {
    limit.check(size += block.size(), name);
    if (size <= plausible) bytes += block;
  });
  if (size <= plausible) return bytes;
  bytes.clear();
  bytes.reserve(size);
  unpack([&](std::string_view block) { bytes += block; });
  return bytes;
}

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1F\x8B"); }

inline void inflate_members(std::string_view packed, const std::string& name, Sink sink) {
  z_stream stream{};
  require<FileError>(inflateInit2(&stream, MAX_WBITS + 16) == Z_OK, name, ": zlib cannot start");
  const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, inflateEnd);
  for (char block[1U << 16U];;) {
    const auto offered = static_cast<uInt>(std::min(packed.size(), sizeof(block)));
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(block);
    stream.avail_out = sizeof(block);
    const int status = inflate(&stream, Z_NO_FLUSH);
    require<FileError>(status != Z_BUF_ERROR, name, ": the gzip data are cut short");
    require<FileError>(status == Z_OK || status == Z_STREAM_END, name, ": the gzip data are damaged");
    packed.remove_prefix(offered - stream.avail_in);
    sink({block, sizeof(block) - stream.avail_out});
    if (status != Z_STREAM_END) continue;
    if (packed.find_first_not_of('\0') == std::string_view::npos) return;
    inflateReset(&stream);  // bgzip and `cat a.gz b.gz` write several members
  }
}

inline std::string gunzip(std::string_view packed, const std::string& name, const SizeLimit& limit) {
  // The last four bytes state the size, unless the file is cut. Deflate shrinks by at most 1032 to 1.
  std::size_t stated = 0;
  for (std::size_t i = 1; i <= 4 && i <= packed.size(); ++i)
    stated = stated << 8U | static_cast<unsigned char>(packed[packed.size() - i]);
  if (stated / 1032 <= packed.size())
    limit.check(stated, name, ": the gzip data are cut short, or unpack to more");
  return collect([&](Sink sink) { inflate_members(packed, name, sink); }, packed.size(), name, limit, stated);
}

}  // namespace detail

/// The content of a file, a pipe or standard input ("-"), unpacked if it starts as gzip does.
inline std::string read_file(const std::filesystem::path& path, std::size_t limit = max_file_bytes) {
  std::string bytes = detail::read_bytes(path, {limit});
  if (detail::is_gzip(bytes)) return detail::gunzip(bytes, detail::input_name(path), {limit});
  return bytes;
}

}  // namespace lvq::io
