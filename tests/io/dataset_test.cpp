#include "lvq/io/dataset.hpp"

#include <sys/resource.h>

#include <csignal>

#include "lvq/core/random.hpp"
#include "support/files.hpp"

namespace dataset_test {

namespace fs = std::filesystem;
using namespace std::string_literals;
using lvq::io::read_dataset;
using lvq::io::read_file;

std::string gzip(std::string text) {
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(text.size() + 100, '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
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

TEST_CASE("The format follows from the extension, and options must apply to it", "[io][dataset]") {
  const test::TemporaryDirectory folder;
  const fs::path fasta = folder.write("s.FASTA.GZ", gzip(">1 a\nACG\n"));
  CHECK(read_dataset<double>(fasta).sequences.length(0) == 3);
  CHECK(read_dataset<float>(folder.write("t.Csv.gz", gzip("x,label\n1,a\n"))).samples().size() == 1);
  CHECK_THROWS_WITH(read_dataset<float>(fasta, {.ignore = {"x"}}), contains("'ignore' does not apply"));
  CHECK_THROWS_WITH(read_dataset<float>(fasta, {.labels = fasta}), contains("'labels' does not apply"));
  CHECK_THROWS_WITH(read_dataset<float>(folder.write("a.npy", "1,a\n")), contains("neither a .npy"));
  CHECK_THROWS_WITH(read_dataset<float>(folder.write("a.xlsx", "PK\x03\x04")),
                    contains("save the sheet as CSV"));
}

TEST_CASE("A damaged file gives an error or a consistent data set", "[io][dataset]") {
  const auto [name, original] = GENERATE(table<std::string, std::string>({
      {"a.csv", "Title\n\nid;x;\"y\";label\n1;1,5;2;a\n2;3;-4e2;\"b\"\n3;5;6;a\n"},
      {"b.csv", "1.5,2,a\n3,4,b\n5,6,a\n"},
      {"a.ts", "@dimensions 2\n@classLabel true a b\n@data\n1,2:3,4:a\n5:6:b\n"},
      {"a.fa", ">1 a\nACGT\nNN\n>2 b\nuu\n"},
      {"a.idx", "\0\0\x08\2\0\0\0\2\0\0\0\2\1\2\3\4"s},
      {"a.npy", "\x93NUMPY\1\0\x32\0{'descr':'<f2','fortran_order':True,'shape':(2,2)}12345678"s},
  }));
  const test::TemporaryDirectory folder;
  const lvq::io::Schema schema{.class_names = {"a", "b"}};
  REQUIRE_NOTHROW(read_dataset<float>(folder.write(name, original), schema));
  lvq::Random random(1);
  const auto below = [&](std::size_t count) { return static_cast<std::size_t>(random.bits() % count); };
  for (int round = 0; round < 400; ++round) {
    std::string bytes = original;
    const std::size_t at = below(bytes.size());
    if (round % 4 == 0) bytes.resize(at);
    if (round % 4 == 1) bytes[at] = static_cast<char>(random.bits());
    if (round % 4 == 2) bytes.erase(at, 1 + below(4));
    if (round % 4 == 3) bytes.insert(at, original.substr(below(original.size()), 1 + below(8)));
    const fs::path file = folder.write(std::to_string(round) + name, bytes);
    CAPTURE(bytes);
    try {
      const auto data = round % 8 < 4 ? read_dataset<float>(file) : read_dataset<float>(file, schema);
      const lvq::ConstView<float> rows = data.samples().rows();
      CHECK_FALSE(rows.empty());
      CHECK(lvq::detail::first_non_finite(rows.data, rows.rows * rows.cols) == rows.rows * rows.cols);
      CHECK((data.y.empty() || std::ssize(data.y) == data.samples().size()));
      for (const int label : data.y) CHECK(label < std::ssize(data.class_names));
    } catch (const lvq::Error& error) {
      CHECK_THAT(error.what(), contains(name));
    }
  }
}

TEST_CASE("The public data sets have their documented shapes", "[io][dataset][data]") {
  const auto folder = test::data_dir();
  if (!folder) return;
  const auto shape = [&](const char* file, const lvq::io::ReadOptions& options = {}) {
    const auto data = read_dataset<float>(*folder / file, options);
    return lvq::detail::concat(data.samples().size(), ' ', data.samples().cols(), ' ',
                               data.class_names.size());
  };
  CHECK(shape("tabular/segmentation_train.csv") == "210 19 7");
  CHECK(shape("tecator/train.csv") == "172 100 2");
  CHECK(shape("sequences/JapaneseVowels_TRAIN.ts") == "270 12 9");
  CHECK(shape("sequences/BasicMotions_TEST.ts") == "40 6 4");
  CHECK(shape("sequences/PickupGestureWiimoteZ_TRAIN.ts") == "50 1 10");
  CHECK(shape("sequences/splice_train.fasta") == "2233 4 3");
  CHECK(shape("mnist/t10k-images-idx3-ubyte.gz", {.labels = *folder / "mnist/t10k-labels-idx1-ubyte.gz"}) ==
        "10000 784 10");
  CHECK((lvq::io::read_npy<float>(*folder / "indian_pines/labels.npy").values.array() > 0).count() == 10249);
}

}  // namespace dataset_test
