#include "lvq/io/file.hpp"

#include "inputs.hpp"

#if !defined(_WIN32)
#include <sys/resource.h>
#include <sys/wait.h>

#include <thread>
#endif

namespace file_test {

namespace fs = std::filesystem;
using namespace std::string_literals;
using lvq::io::check_writable;
using lvq::io::read_file;
using lvq::io::write_file;
using test::gzip;

std::ptrdiff_t entries(const fs::path& folder) {
  return std::distance(fs::directory_iterator(folder), fs::directory_iterator());
}

TEST_CASE("Gzipped files are read whole or not at all", "[io][file]") {
  const test::TemporaryDirectory folder;
  const std::string text(200000, 'x');
  const std::string packed = gzip(text);
  CHECK(read_file(folder.write("a", packed + gzip("end"))) == text + "end");
  for (std::size_t size = 2; size < packed.size(); ++size) {
    CHECK_THROWS_WITH(read_file(folder.write("a", packed.substr(0, size))), contains("cut short"));
  }
  std::string altered = packed;
  altered[altered.size() - 6] ^= 1;
  CHECK_THROWS_WITH(read_file(folder.write("a", altered)), contains("damaged"));
  CHECK_THROWS_WITH(read_file(folder.write("a", packed), 1000), contains("limit of 1000 bytes"));
  CHECK_THROWS_WITH(read_file(folder.write("a", packed + gzip("")), 1000), contains("limit of 1000 bytes"));
  CHECK_THROWS_WITH(read_file(folder.write("a", text), 1000), contains("limit of 1000 bytes"));
  CHECK_THROWS_WITH(read_file(folder.path() / "absent"), contains("cannot read"));
  CHECK_THROWS_WITH(read_file(folder.path()), contains("cannot read"));
}

TEST_CASE("What swells far beyond its packed size is counted, and then read", "[io][file][large]") {
  const test::TemporaryDirectory folder;
  const std::string member = gzip(std::string(1 << 20, 'x'));
  std::string packed;
  for (int i = 0; i < 20; ++i) packed += member;
  CHECK((read_file(folder.write("a", packed)) == std::string(20 << 20, 'x')));
  CHECK_THROWS_AS(read_file(folder.path() / "a", 19 << 20), lvq::FileError);
}

TEST_CASE("A large file is read and checked in blocks", "[io][file]") {
  const test::TemporaryDirectory folder;
  std::string text(5 << 20, 'x');
  for (std::size_t at = 1 << 20; at < text.size(); at += 1 << 20) text.replace(at - 1, 3, "\xE2\x82\xAC");
  const lvq::io::detail::SharedBytes bytes(folder.write("a", text), {text.size()});
  CHECK((lvq::io::detail::utf8_text(bytes.view, "a") == text));
  text[2 << 20] = 'x';
  CHECK_THROWS_WITH(lvq::io::detail::utf8_text(text, "a"), contains("not UTF-8"));
}

TEST_CASE("Any bytes can be written under any name, twice", "[io][file]") {
  const test::TemporaryDirectory folder;
  const fs::path file = folder.path() / u8"größe-模型";
  for (const std::string& bytes : {"a\nb\r\n\x1A\0"s, ""s}) {
    check_writable(file);
    write_file(file, bytes);
    CHECK(read_file(file) == bytes);
  }
  CHECK(entries(folder.path()) == 1);
  CHECK(lvq::io::is_standard_output("-"));
  CHECK_FALSE(lvq::io::is_standard_output(file));
  CHECK_FALSE(lvq::io::is_standard_output(folder.path()));
}

TEST_CASE("check_writable refuses what write_file does, and leaves nothing", "[io][file]") {
  const test::TemporaryDirectory folder;
  const fs::path& in = folder.path();
  for (const fs::path& bad :
       {in, in / "new" / "", in / "absent" / "m", in / std::string(300, 'n'), fs::path()}) {
    CAPTURE(bad.string());
    CHECK_THROWS_AS(check_writable(bad), lvq::FileError);
    CHECK_THROWS_AS(write_file(bad, "x"), lvq::FileError);
  }
  check_writable(in / "model");
  CHECK(entries(in) == 0);
}

#if !defined(_WIN32)

/// The wait status of a child process, which exits with 0 if `work` returns true.
template <class Work>
int in_child(const Work& work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    try {
      _exit(work() ? 0 : 1);
    } catch (...) {
      _exit(2);
    }
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

TEST_CASE("Writing replaces a file whole or not at all", "[io][file]") {
  const test::TemporaryDirectory folder;
  const fs::path file = folder.write("model", "first");
  fs::permissions(file, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink(file, folder.path() / "link");
  lvq::io::write_file(folder.path() / "link", "second");
  CHECK(read_file(file) == "second");
  CHECK(fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));

  // A limit on file sizes stands in for a full disk. It holds for the test's output too, so check later.
  rlimit usual{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
  const rlimit small{10, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  std::string message;
  setrlimit(RLIMIT_FSIZE, &small);
  try {
    lvq::io::write_file(file, std::string(100, 'x'));
  } catch (const lvq::Error& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  CHECK_THAT(message, contains("cannot write"));
  CHECK(read_file(file) == "second");
  CHECK(std::distance(fs::directory_iterator(folder.path()), fs::directory_iterator()) == 2);
  CHECK_THROWS_WITH(lvq::io::write_file(folder.path() / "absent" / "model", "x"), contains("cannot write"));
  CHECK_THROWS_WITH(lvq::io::write_file(folder.path(), "x"), contains("cannot write"));
}

TEST_CASE("A redirected descriptor is appended to", "[io][file]") {
  const test::TemporaryDirectory folder;
  const fs::path log = folder.write("log", "old ");
  fs::create_symlink("/dev/stdout", folder.path() / "link");
  CHECK(in_child([&] {
          const int file = open(log.c_str(), O_WRONLY | O_APPEND);
          dup2(file, 1);
          for (const fs::path& name : {fs::path("-"), fs::path("/dev/stdout"), folder.path() / "link"}) {
            check_writable(name);
            write_file(name, lvq::io::is_standard_output(name) ? "a" : "?");
          }
          write_file("/dev/fd/" + std::to_string(file), "b");
          return true;
        }) == 0);
  CHECK(read_file(log) == "old aaab");

  const int input = open(log.c_str(), O_RDONLY);
  CHECK_THROWS_AS(check_writable("/dev/fd/" + std::to_string(input)), lvq::FileError);
  close(input);
  CHECK(in_child([&] { return std::freopen(log.c_str(), "r", stdin) && read_file("-") == "old aaab"; }) == 0);
}

TEST_CASE("A dangling link is written through", "[io][file]") {
  const test::TemporaryDirectory folder;
  fs::create_symlink("model", folder.path() / "near");
  fs::create_symlink("near", folder.path() / "link");
  check_writable(folder.path() / "link");
  write_file(folder.path() / "link", "x");
  CHECK(fs::is_symlink(folder.path() / "link"));
  CHECK(read_file(folder.path() / "model") == "x");
  fs::create_symlink("loop", folder.path() / "loop");
  CHECK_THROWS_AS(check_writable(folder.path() / "loop"), lvq::FileError);
}

TEST_CASE("Owners are kept, and a read-only folder is found early", "[io][file]") {
  const test::TemporaryDirectory folder;
  const fs::path file = folder.write("model", "first");
  const bool root = geteuid() == 0 && chown(file.c_str(), 1234, 5678) == 0;
  chmod(file.c_str(), 0646);
  write_file(file, "second");
  struct stat now = {};
  REQUIRE(stat(file.c_str(), &now) == 0);
  CHECK((now.st_mode & 07777U) == 0646);
  CHECK((!root || (now.st_uid == 1234 && now.st_gid == 5678)));

  chmod(folder.path().c_str(), 0555);
  CHECK(in_child([&] {
          if (root && setuid(1234) != 0) return false;
          try {
            check_writable(file);
          } catch (const lvq::FileError& error) {
            return std::string(error.what()).find("no file can be made in") != std::string::npos;
          }
          return false;
        }) == 0);
  chmod(folder.path().c_str(), 0700);
}

TEST_CASE("A signal during a write leaves no temporary file", "[io][file]") {
  const int number = GENERATE(SIGINT, SIGTERM, SIGHUP);
  const test::TemporaryDirectory folder;
  const std::string bytes(1 << 20, 'x');
  const fs::path file = folder.write("model", bytes);
  const int status = in_child([&] {
    std::signal(number, SIG_DFL);
    std::thread([&] {
      while (entries(folder.path()) < 2) std::this_thread::yield();
      raise(number);
    }).detach();
    for (int round = 0; round < 10000; ++round) write_file(file, bytes);
    return false;
  });
  CHECK((WIFSIGNALED(status) && WTERMSIG(status) == number));
  CHECK(entries(folder.path()) == 1);
  CHECK((read_file(file) == bytes));
}

#endif

}  // namespace file_test
