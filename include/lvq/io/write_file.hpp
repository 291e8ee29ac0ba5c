#pragma once

// Writes a whole file so that no failure, crash or signal leaves half of one. Throws FileError.

#include <atomic>
#include <chrono>
#include <mutex>

#include "lvq/io/read_file.hpp"

namespace lvq::io {
namespace detail {

/// For its lifetime, signals that would end the process wait. A handler is needed for that, since a signal
/// that is only blocked goes to another thread. There is one at a time.
class HeldSignals {
 public:
  HeldSignals() {
    for (std::size_t i = 0; i < count; ++i)
      old_[i] = platform::catch_signal(platform::fatal_signals[i], note);
  }
  ~HeldSignals() {
    for (std::size_t i = 0; i < count; ++i) platform::restore_signal(platform::fatal_signals[i], old_[i]);
    const std::uint64_t arrived = arrived_.exchange(0);
    for (const int number : platform::fatal_signals) {
      if ((arrived >> number & 1U) != 0) platform::send_signal(number);
    }
  }

 private:
  static void note(int number) { arrived_ |= std::uint64_t{1} << number; }

  static constexpr std::size_t count = std::size(platform::fatal_signals);
  static inline std::mutex mutex_;
  static inline std::atomic<std::uint64_t> arrived_ = 0;
  std::lock_guard<std::mutex> lock_{mutex_};
  platform::SignalAction old_[count] = {};
};

/// Where the bytes for a name go: to an open descriptor, into a pipe or device, or into a file's place.
class Destination {
 public:
  explicit Destination(const fs::path& path) : name_(path == "-" ? "standard output" : utf8_of(path)) {
    require<FileError>(!path.empty(), "cannot write a file without a name");
    if (path == "-") descriptor_ = 1;
    if (platform::is_device(path)) target_ = path, in_place_ = true;
    if (descriptor_ < 0 && !in_place_) follow(path);
  }

  bool is_standard_output() const { return descriptor_ == 1; }

  void rehearse() const {
    check_rights();
    if (descriptor_ >= 0 || in_place_) return;
    const HeldSignals held;
    for (const bool temporary : {true, false}) {  // only the file system knows which names it takes
      if (!temporary && exists_) continue;
      fs::path made = target_;
      const int file =
          temporary ? create_temporary(made) : platform::open_to_write(made, O_CREAT | O_EXCL, 0600);
      check(file >= 0);
      platform::close(file);
      std::error_code ignored;
      fs::remove(made, ignored);
    }
  }

  void write(std::string_view bytes) const {
    check_rights();
    if (descriptor_ >= 0) {
      std::fflush(descriptor_ == 2 ? stderr : stdout);
      check(platform::write(descriptor_, bytes));
    } else if (in_place_) {
      write_into(O_APPEND, bytes);
    } else {
      replace(bytes);
    }
  }

 private:
  void check(bool done) const { check_call(done, "write", name_); }
  void check(const std::error_code& error) const {
    if (error) fail<FileError>("cannot write ", name_, ": ", error.message());
  }

  /// Follows links one at a time: the last may dangle, and one in /dev/fd stands for an open descriptor,
  /// whose file must be neither reopened nor replaced.
  void follow(const fs::path& path) {
    std::error_code error;
    target_ = fs::absolute(path, error);
    check(error);
    const fs::file_status status = fs::status(target_, error);
    exists_ = fs::exists(status);
    if (status.type() != fs::file_type::not_found) check(error);
    require<FileError>(!fs::is_directory(status) && target_.has_filename(), "cannot write ", name_,
                       ": that names a folder, not a file");
    in_place_ = exists_ && !fs::is_regular_file(status);
    for (int links = 0; links < 64; ++links) {
      const fs::path folder = fs::canonical(target_.parent_path(), error);
      if (folder.filename() == "fd" && (folder == "/dev/fd" || utf8_of(folder).starts_with("/proc/"))) {
        in_place_ = true;
        const std::string number = utf8_of(target_.filename());
        if (folder == fs::canonical("/dev/fd", error) &&
            number.find_first_not_of("0123456789") == std::string::npos)
          std::from_chars(number.data(), number.data() + number.size(), descriptor_);
        return;
      }
      if (!fs::is_symlink(fs::symlink_status(target_, error))) break;
      target_ = folder / fs::read_symlink(target_, error);
      check(error);
    }
    require<FileError>(!fs::is_socket(status), "cannot write ", name_, ": that names a socket, not a file");
  }

  void check_rights() const {
    check(descriptor_ >= 0 ? platform::may_write(descriptor_)
          : in_place_      ? platform::may_write(target_)
                           : !exists_ || platform::may_replace(target_));
  }

  /// Beside the target. It is private until it has the rights of the file that it replaces.
  int create_temporary(fs::path& temporary) const {
    for (auto serial = std::chrono::steady_clock::now().time_since_epoch().count();; ++serial) {
      temporary = target_.parent_path() / concat(".lvq-", serial, ".tmp");
      const int file = platform::open_to_write(temporary, O_CREAT | O_EXCL, exists_ ? 0600 : 0666);
      if (file >= 0) return file;
      const int code = errno;
      if (code == EEXIST) continue;
      fail<FileError>("cannot write ", name_, ": no file can be made in ", utf8_of(target_.parent_path()),
                      ": ", std::generic_category().message(code));
    }
  }

  /// Closes the file whether or not it was written, and keeps the first reason.
  void finish(int file, bool written) const {
    const int code = errno;
    const bool closed = platform::close(file);
    if (!written) errno = code;
    check(written && closed);
  }

  void write_into(int flags, std::string_view bytes) const {
    const int file = platform::open_to_write(target_, flags);
    check(file >= 0);
    finish(file, platform::write(file, bytes));
  }

  void replace(std::string_view bytes) const {
    const HeldSignals held;
    fs::path temporary;
    const int file = create_temporary(temporary);
    std::error_code error, ignored;
    try {
      const bool written = platform::write(file, bytes);
      if (written && exists_) platform::copy_rights(target_, file);
      finish(file, written && platform::sync(file));
    } catch (...) {
      fs::remove(temporary, ignored);
      throw;
    }
    fs::rename(temporary, target_, error);
    if (!error) return platform::sync_folder(target_.parent_path());
    fs::remove(temporary, ignored);
    if (error != std::errc::device_or_resource_busy) check(error);
    write_into(O_TRUNC, bytes);  // a file that is mounted by itself, as into a container, cannot be replaced
  }

  std::string name_;
  fs::path target_;
  int descriptor_ = -1;
  bool exists_ = false;
  bool in_place_ = false;
};

}  // namespace detail

/// Replaces the file in one step: after any failure the old one is whole. Symbolic links, owner, group and
/// mode are kept, and SIGINT, SIGTERM and SIGHUP wait until it is done. Standard output ("-"), /dev/stdout,
/// /dev/fd/N, pipes and devices are written to as they are.
inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  detail::Destination(path).write(bytes);
}

/// Throws what write_file would, short of a full disk, and changes nothing. Call it before long work.
inline void check_writable(const std::filesystem::path& path) { detail::Destination(path).rehearse(); }

/// Whether write_file would write to standard output, so that nothing else should be printed there.
inline bool is_standard_output(const std::filesystem::path& path) try {
  return detail::Destination(path).is_standard_output();
} catch (const FileError&) {
  return false;
}

}  // namespace lvq::io
