#pragma once

// All that lvq::io asks of the operating system beyond the standard library, for POSIX and for Windows.
// A call that fails returns false, -1 or null, and leaves the reason in errno.

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string_view>

#if defined(_WIN32)
#include <io.h>

// Declared here because <windows.h> would give every user macros such as `near` and `max`.
struct _SECURITY_ATTRIBUTES;
extern "C" {
__declspec(dllimport) void* __stdcall CreateFileMappingW(void*, _SECURITY_ATTRIBUTES*, unsigned long,
                                                         unsigned long, unsigned long, const wchar_t*);
__declspec(dllimport) void* __stdcall MapViewOfFile(void*, unsigned long, unsigned long, unsigned long,
                                                    std::size_t);
__declspec(dllimport) int __stdcall UnmapViewOfFile(const void*);
__declspec(dllimport) int __stdcall CloseHandle(void*);
}
#else
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace lvq::io::detail::platform {

using std::filesystem::path;

#if defined(_WIN32)

inline std::FILE* open_to_read(const path& file) { return _wfopen(file.c_str(), L"rb"); }

inline std::FILE* binary_input() {
  _setmode(0, _O_BINARY);
  return stdin;
}

inline bool read_at(std::FILE* file, std::int64_t offset, char* bytes, std::size_t size) {
  _lock_file(file);
  const bool done = _fseeki64(file, offset, SEEK_SET) == 0 && std::fread(bytes, 1, size, file) == size;
  _unlock_file(file);
  return done;
}

inline void prefer_large_pages(void* /*memory*/, std::size_t /*size*/) {}

inline std::shared_ptr<const void> map(std::FILE* file, std::size_t size) {
  constexpr unsigned long read_only = 2, view_to_read = 4;
  void* const handle = reinterpret_cast<void*>(_get_osfhandle(_fileno(file)));
  void* const mapping = CreateFileMappingW(handle, nullptr, read_only, 0, 0, nullptr);
  if (mapping == nullptr) return nullptr;
  const void* const view = MapViewOfFile(mapping, view_to_read, 0, 0, size);
  CloseHandle(mapping);
  return view != nullptr ? std::shared_ptr<const void>(view, UnmapViewOfFile) : nullptr;
}

inline int open_to_write(const path& file, int flags, int /*mode*/ = 0) {
  return _wopen(file.c_str(), _O_WRONLY | _O_BINARY | _O_NOINHERIT | flags, _S_IREAD | _S_IWRITE);
}

inline bool write(int file, std::string_view bytes) {
  const int mode = _setmode(file, _O_BINARY);
  for (int count = 0; !bytes.empty(); bytes.remove_prefix(static_cast<std::size_t>(count))) {
    count = _write(file, bytes.data(), static_cast<unsigned>(std::min<std::size_t>(bytes.size(), 1U << 30U)));
    if (count <= 0) break;
  }
  return mode != -1 && _setmode(file, mode) != -1 && bytes.empty();
}

inline bool close(int file) { return _close(file) == 0; }
inline bool sync(int file) { return _commit(file) == 0; }
inline bool is_device(const path& file) { return _wcsicmp(file.c_str(), L"NUL") == 0; }
inline bool may_write(int file) { return _get_osfhandle(file) >= 0; }
inline bool may_write(const path& file) { return is_device(file) || _waccess(file.c_str(), 2) == 0; }

/// A file that another program holds open cannot be replaced.
inline bool may_replace(const path& file) {
  const int descriptor = open_to_write(file, 0);
  return descriptor >= 0 && close(descriptor);
}

// A new file inherits its rights from its folder, and a folder cannot be synced.
inline void copy_rights(const path& /*from*/, int /*to*/) {}
inline void sync_folder(const path& /*folder*/) {}

inline constexpr int fatal_signals[] = {SIGINT, SIGTERM, SIGBREAK};
using SignalAction = void (*)(int);
inline SignalAction catch_signal(int number, void (*handler)(int)) { return std::signal(number, handler); }
inline void restore_signal(int number, const SignalAction& action) { std::signal(number, action); }
inline void send_signal(int number) { std::raise(number); }

#else

inline std::FILE* open_to_read(const path& file) { return std::fopen(file.c_str(), "rbe"); }
inline std::FILE* binary_input() { return stdin; }

/// Threads may call it at once. It fails at the file's end too.
inline bool read_at(std::FILE* file, std::int64_t offset, char* bytes, std::size_t size) {
  return ::pread(::fileno(file), bytes, size, offset) == static_cast<ssize_t>(size);
}

/// For memory that is about to be filled. Faulting it in by small pages takes as long as parsing does.
inline void prefer_large_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t size) {
#if defined(MADV_HUGEPAGE)
  constexpr std::size_t page = std::size_t{1} << 21U;
  if (std::align(page, page, memory, size) != nullptr) ::madvise(memory, size / page * page, MADV_HUGEPAGE);
#endif
}

inline std::shared_ptr<const void> map(std::FILE* file, std::size_t size) {
  void* const view = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, ::fileno(file), 0);
  if (view == MAP_FAILED) return nullptr;  // NOLINT(performance-no-int-to-ptr)
  return {view, [size](void* start) { ::munmap(start, size); }};
}

inline int open_to_write(const path& file, int flags, int mode = 0) {
  return ::open(file.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY | flags, mode);
}

inline bool write(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(file, bytes.data(), std::min<std::size_t>(bytes.size(), 1U << 30U));
    if (count >= 0) {
      bytes.remove_prefix(static_cast<std::size_t>(count));
    } else if (pollfd pipe = {file, POLLOUT, 0}; errno == EAGAIN) {
      ::poll(&pipe, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

inline bool close(int file) { return ::close(file) == 0; }
inline bool sync(int file) { return ::fsync(file) == 0 || errno == EINVAL; }
inline bool is_device(const path& /*file*/) { return false; }  // beyond those that std::filesystem knows
inline bool may_write(const path& file) { return ::faccessat(AT_FDCWD, file.c_str(), W_OK, AT_EACCESS) == 0; }

inline bool may_write(int file) {
  const int flags = ::fcntl(file, F_GETFL);
  errno = EBADF;
  return flags >= 0 && (flags & O_ACCMODE) != O_RDONLY;
}

/// In a sticky folder, such as /tmp, only the file's or the folder's owner may.
inline bool may_replace(const path& file) {
  struct stat old = {}, folder = {};
  if (!may_write(file) || ::stat(file.c_str(), &old) != 0 || ::stat(file.parent_path().c_str(), &folder) != 0)
    return false;
  const uid_t user = ::geteuid();
  errno = EPERM;
  return (folder.st_mode & S_ISVTX) == 0 || user == 0 || user == old.st_uid || user == folder.st_uid;
}

/// Owner, group and mode, as far as this user may set them. Another group gets no more than everyone has.
inline void copy_rights(const path& from, int to) {
  struct stat old = {};
  if (::stat(from.c_str(), &old) != 0) return;
  const bool owner = ::fchown(to, old.st_uid, old.st_gid) == 0;
  const bool group = owner || ::fchown(to, static_cast<uid_t>(-1), old.st_gid) == 0;
  ::fchmod(to, old.st_mode & (owner ? 07777U : group ? 0777U : 0707U | (old.st_mode & 7U) << 3U));
}

/// Makes a rename durable, where the file system can.
inline void sync_folder(const path& folder) {
  const int descriptor = ::open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return;
  ::fsync(descriptor);
  ::close(descriptor);
}

inline constexpr int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};
using SignalAction = struct sigaction;

inline SignalAction catch_signal(int number, void (*handler)(int)) {
  SignalAction action = {}, old = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  ::sigaction(number, &action, &old);
  return old;
}

inline void restore_signal(int number, const SignalAction& action) { ::sigaction(number, &action, nullptr); }
inline void send_signal(int number) { ::kill(::getpid(), number); }

#endif

}  // namespace lvq::io::detail::platform
