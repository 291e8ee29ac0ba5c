#pragma once

// bz2, xz and zip, through libarchive. It is there if LVQ_WITH_ARCHIVES is defined, as CMake does for lvq::io
// when it finds libarchive and pugixml. Throws FileError.

#include "lvq/io/read_file.hpp"
#include "lvq/io/text.hpp"

#if defined(LVQ_WITH_ARCHIVES)
#include <archive.h>
#include <archive_entry.h>
#endif

namespace lvq::io::detail {

inline bool is_zip(std::string_view bytes) {
  return bytes.starts_with("PK\x03\x04") || bytes.starts_with("PK\x05\x06");
}
inline bool is_xz(std::string_view bytes) { return bytes.starts_with("\xFD\x37\x7A\x58\x5A"); }

inline bool is_bzip2(std::string_view bytes) {
  return bytes.size() >= 10 && bytes.starts_with("BZh") &&
         (bytes.substr(4, 6) == "1AY&SY" || bytes.substr(4, 6) == "\x17rE8P\x90");
}

#if defined(LVQ_WITH_ARCHIVES)

/// Walks through the members of packed bytes. A bz2 or xz stream has one.
class Unpacker {
 public:
  Unpacker(std::string_view bytes, std::string_view name)
      : archive_(archive_read_new(), archive_read_free), name_(name) {
    if (!archive_) throw std::bad_alloc();
    if (is_zip(bytes)) {
      check(archive_read_support_format_zip_seekable(archive_.get()) == ARCHIVE_OK);
    } else {  // anything but ARCHIVE_OK would have libarchive start another program
      check((is_xz(bytes) ? archive_read_support_filter_xz
                          : archive_read_support_filter_bzip2)(archive_.get()) == ARCHIVE_OK);
      archive_read_support_format_raw(archive_.get());
      archive_read_support_format_empty(archive_.get());
    }
    check(archive_read_open_memory(archive_.get(), bytes.data(), bytes.size()) == ARCHIVE_OK);
    check(is_zip(bytes) ||
          archive_filter_count(archive_.get()) > 1);  // else it would pass the bytes on as they are
  }

  /// Moves to the next member that is a file.
  bool next() {
    do {
      const int status = archive_read_next_header(archive_.get(), &entry_);
      if (status == ARCHIVE_EOF) return false;
      check(status == ARCHIVE_OK ||
            status == ARCHIVE_WARN);  // it warns of a name that the locale cannot spell
    } while (archive_entry_filetype(entry_) != AE_IFREG);
    return true;
  }

  /// Empty if the locale cannot spell it.
  std::string member() const {
    const char* const path = archive_entry_pathname(entry_);
    return path != nullptr ? path : "";
  }

  void unpack(const SizeLimit& limit, Sink sink) {
    require<FileError>(archive_entry_is_encrypted(entry_) == 0, name_, " is encrypted; unpack it first");
    limit.check(static_cast<std::uintmax_t>(archive_entry_size(entry_)), name_);
    std::size_t size = 0;
    for (char block[1U << 16U];;) {
      const auto count = archive_read_data(archive_.get(), block, sizeof(block));
      check(count >= 0);
      if (count == 0) return;
      limit.check(size += static_cast<std::size_t>(count), name_);
      sink({block, static_cast<std::size_t>(count)});
    }
  }

 private:
  void check(bool done) const {
    if (done) return;
    const char* const reason = archive_error_string(archive_.get());
    fail<FileError>(name_, " is damaged or cut short", reason != nullptr ? concat(": ", shown(reason)) : "");
  }

  std::unique_ptr<archive, int (*)(archive*)> archive_;
  archive_entry* entry_ = nullptr;
  std::string_view name_;
};

/// The names of a zip archive's files.
inline List<std::string> members_of(std::string_view bytes, std::string_view name) {
  List<std::string> members;
  for (Unpacker archive(bytes, name); archive.next();) members.push_back(archive.member());
  return members;
}

/// Gives the member at that position to the sink.
inline void unpack_member(std::string_view bytes, std::string_view name, Index member, const SizeLimit& limit,
                          Sink sink) {
  Unpacker archive(bytes, name);
  for (Index i = 0; i <= member; ++i) {
    if (!archive.next()) return;
  }
  archive.unpack(limit, sink);
}

#else

[[noreturn]] inline void refuse_archive(std::string_view name) {
  fail<FileError>(
      name,
      " is a workbook or a zip, bz2 or xz file, and this program was built without libarchive and "
      "pugixml (Debian: libarchive-dev libpugixml-dev); unpack it, or save the sheet as CSV");
}

inline List<std::string> members_of(std::string_view /*bytes*/, std::string_view name) {
  refuse_archive(name);
}
inline void unpack_member(std::string_view /*bytes*/, std::string_view name, Index /*member*/,
                          const SizeLimit& /*limit*/, Sink /*sink*/) {
  refuse_archive(name);
}

#endif

/// A file's bytes without their packing. A zip archive that is itself a document, as a workbook is, stays
/// whole.
struct Content {
  std::string name;        ///< for messages
  std::string inner_name;  ///< that of the unpacked file, which may tell its format
  SharedBytes data;

  Content(const fs::path& path, const SizeLimit& limit)
      : name(input_name(path)), inner_name(utf8_of(path.filename())), data(path, limit) {
    for (int layers = 0; layers < 2; ++layers) {
      if (is_gzip(bytes()) || is_bzip2(bytes()) || is_xz(bytes())) {
        data = is_gzip(bytes()) ? gunzip(bytes(), name, limit) : unpacked(0, limit);
        if (is_among(extension_of(inner_name), "gz bz2 xz")) inner_name.resize(inner_name.rfind('.'));
      } else if (is_zip(bytes())) {
        if (const Index member = only_member(); member >= 0) data = unpacked(member, limit);
      }
    }
  }

  std::string_view bytes() const { return data.view; }

 private:
  std::string unpacked(Index member, const SizeLimit& limit) const {
    return collect([&](Sink sink) { unpack_member(bytes(), name, member, limit, sink); }, bytes().size(),
                   name, limit);
  }

  /// -1 for a document. What macOS and Windows add to an archive does not count.
  Index only_member() {
    const List<std::string> members = members_of(bytes(), name);
    List<std::string> files;
    Index found = -1;
    for (Index i = 0; i < members.size(); ++i) {
      const std::string base = members[i].substr(members[i].rfind('/') + 1);
      if (members[i] == "[Content_Types].xml" || members[i] == "_rels/.rels") return -1;
      require<FileError>(members[i] != "mimetype", name,
                         " is an OpenDocument file, which is not read; save the sheet as .xlsx or CSV");
      if (base.starts_with("._") || is_among(base, ".DS_Store Thumbs.db desktop.ini")) continue;
      files.push_back(shown(members[i]));
      found = i;
    }
    require<FileError>(found >= 0, name, " holds no file");
    require<FileError>(files.size() == 1, name, " holds ", files.size(), " files (", listed(files),
                       "); unpack it, and name one file or the folder");
    inner_name = members[found];
    return found;
  }
};

}  // namespace lvq::io::detail
