#include "lvq/io/dataset.hpp"

#include "inputs.hpp"
#include "lvq/core/random.hpp"
#include "support/files.hpp"

namespace dataset_test {

namespace fs = std::filesystem;
using namespace std::string_literals;
using lvq::io::read_dataset;
using test::gzip;

TEST_CASE("The format follows from the extension, and options must apply to it", "[io][dataset]") {
  const test::TemporaryDirectory folder;
  const fs::path fasta = folder.write("s.FASTA.GZ", gzip(">1 a\nACG\n"));
  CHECK(read_dataset<double>(fasta).sequences.length(0) == 3);
  CHECK(read_dataset<float>(folder.write("t.Csv.gz", gzip("x,label\n1,a\n"))).x.rows() == 1);
  CHECK_THROWS_WITH(read_dataset<float>(fasta, {.ignore = {"x"}}), contains("`ignore` does not apply"));
  CHECK_THROWS_AS(read_dataset<float>(fasta, {.sheet = "1"}), lvq::OptionError);
  CHECK_THROWS_WITH(read_dataset<float>(folder.write("a.npy", "1,a\n")), contains("neither a .npy"));
  CHECK(read_dataset<float>(folder.write("s.txt", "# note\n@classLabel true a\n@data\n1,2:a\n"))
            .sequences.size() == 1);
  CHECK(read_dataset<float>(folder.write("f.txt", ">1 a\nACGTACGT\n")).sequences.size() == 1);
  CHECK(read_dataset<float>(folder.write("h.txt", ">50,@at,label\n1,2,a\n")).x.size() == 2);
}

TEST_CASE("A format that is not read is named, with what to do", "[io][dataset]") {
  const test::TemporaryDirectory folder;
  const auto read = [&](const std::string& bytes) {
    return read_dataset<float>(folder.write("data", bytes));
  };
  CHECK_THROWS_WITH(read("\xD0\xCF\x11\xE0\xA1"), contains("(.xls)") && contains("save it as .xlsx or CSV"));
  CHECK_THROWS_WITH(read("PAR1\x15\0"s), contains("Parquet"));
  CHECK_THROWS_WITH(read("$FL2@(#)"), contains("SPSS"));
  CHECK_THROWS_AS(read(gzip("RDX3\nX\n\0"s)), lvq::FileError);
  CHECK(read("RDX,label\n1,a\n").x.size() == 1);
  CHECK_THROWS_AS(read("x,label\n"), lvq::DataError);
}

TEST_CASE("Every option but `compact` has a flag", "[io][dataset]") {
  lvq::io::ReadOptions options;
  std::vector<lvq::OptionInfo> listed;
  options.fields(lvq::Archive::listing(listed));
  std::string flags;
  for (const lvq::OptionInfo& option : listed) flags += option.flag + ' ';
  CHECK(flags ==
        "labels label-column ignore keep categorical group sheet header decimal separator max-bytes size ");
  const auto set = [&](const lvq::Fields& given) {
    lvq::Fields unused = given;
    options.fields(lvq::Archive::setting(given, unused));
    return unused.empty();
  };
  CHECK(
      set({{"labels", "y.npy"}, {"separator", "tab"}, {"decimal", ","}, {"max-bytes", 5e9}, {"size", 32.0}}));
  CHECK((options.labels == "y.npy" && options.separator == '\t' && options.decimal == ','));
  CHECK((options.max_bytes == 5000000000U && options.size == std::vector<lvq::Index>{32}));
  CHECK((set({{"separator", "space"}}) && options.separator == ' ' && options.decimal == ','));
  CHECK_THROWS_WITH(set({{"separator", "comma"}}), contains("one character, tab or space"));
  CHECK_THROWS_WITH(set({{"size", 0.0}}), contains("`size` must be"));
  CHECK_THROWS_WITH(read_dataset<float>("any", {.decimal = ';'}), contains("`decimal` must be"));
}

TEST_CASE("A damaged file gives an error or a consistent data set", "[io][dataset]") {
  const auto [name, original] = GENERATE(table<std::string, std::string>({
      {"a.csv", "Title\n\nid;x;\"y\";label\n1;1,5;2;a\n2;3;-4e2;\"b\"\n3;5;6;a\n"},
      {"b.csv", "1.5,2,a\n3,4,b\n5,6,a\n"},
      {"a.ts", "@dimensions 2\n@classLabel true a b\n@data\n1,2:3,4:a\n5:6:b\n"},
      {"a.arff", "@attribute x real\n@attribute c {a,b}\n@data\n1,a\n{0 2,1 'b'}\n"},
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
      const lvq::Index samples = std::max(data.x.rows(), data.sequences.size());
      CHECK(samples > 0);
      CHECK_FALSE(data.x.array().isInf().any());
      CHECK((data.y.empty() || std::ssize(data.y) == samples));
      for (const int label : data.y) CHECK((label >= 0 && label < std::ssize(data.class_names)));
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
    return lvq::detail::concat(data.y.size(), ' ', std::max(data.x.cols(), data.sequences.channels()), ' ',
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
  const auto cells = [&](const std::string& name) {
    const auto data = read_dataset<float>(*folder / "tables" / (name + ".csv.gz"));
    const auto gaps = std::count_if(data.x.data(), data.x.data() + data.x.size(), [](float cell) {
      return lvq::detail::is_nan(cell) && lvq::level_of(cell) < 0;
    });
    const auto texts =
        std::count_if(data.levels.begin(), data.levels.end(), [](const auto& all) { return !all.empty(); });
    return lvq::detail::concat(data.x.rows(), ' ', data.x.cols(), ' ', data.class_names.size(), ' ', gaps,
                               ' ', texts);
  };
  CHECK(cells("horse_colic") == "368 22 2 1927 15");
  CHECK(cells("hypothyroid") == "3772 29 4 6064 22");
  CHECK(cells("soybean") == "683 35 19 2337 35");
  CHECK(cells("vowel") == "990 10 11 0 0");
  CHECK((lvq::io::read_npy<float>(*folder / "indian_pines/labels.npy").values.array() > 0).count() == 10249);
}

}  // namespace dataset_test
