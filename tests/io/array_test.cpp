#include "inputs.hpp"

namespace array_test {

using namespace std::string_literals;
using lvq::io::Schema;
using Values = std::vector<double>;

using test::npy;

Values values(const std::string& bytes) {
  const auto array = lvq::io::parse_npy<double>(bytes, "a.npy");
  return {array.values.data(), array.values.data() + array.values.size()};
}

TEST_CASE(".npy: types, byte orders and storage orders", "[io][array]") {
  CHECK(values(npy("|b1", "2,", "\1\0"s)) == Values{1, 0});
  CHECK(values(npy("|u1", "1,", "\xFF")) == Values{255});
  CHECK(values(npy("|i1", "1,", "\xFF")) == Values{-1});
  CHECK(values(npy("<u2", "1,", "\1\2")) == Values{513});
  CHECK(values(npy(">i2", "1,", "\xFF\xFE")) == Values{-2});
  CHECK(values(npy("<i8", "1L,", std::string(8, '\xFF'))) == Values{-1});
  CHECK(values(npy(">f2", "2,", "\xC1\0\0\1"s)) == Values{-2.5, 0x1p-24});
  CHECK(values(npy("<f4", "1,", "\0\0\xC0\x3F"s)) == Values{1.5});
  CHECK(values(npy(">f8", "1,", "\x3F\xF8\0\0\0\0\0\0"s)) == Values{1.5});
  CHECK(values(npy("|u1", "2, 2, 3", "\0\6\3\11\1\7\4\12\2\10\5\13"s, true)) ==
        Values{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
}

TEST_CASE("Arrays that are not what their header says are refused", "[io][array]") {
  CHECK_THROWS_WITH(values(npy("<f4", "4294967296, 4294967296", "1234")), contains("a.npy is cut short"));
  CHECK_THROWS_WITH(values(npy("|u1", "1,", "12")), contains("1 bytes follow"));
  CHECK_THROWS_WITH(values(npy("|u1", "99999999999, 0", "")), contains("is empty"));
  CHECK_THROWS_WITH(values(npy("|u1", "-1,", "1")), contains("no valid 'shape'"));
  CHECK_THROWS_WITH(values(npy("|O", "1,", "1")), contains("dtype '|O'"));
  CHECK_THROWS_WITH(values(npy("|S1", "1,", "1")), contains("holds text"));
  CHECK_THROWS_WITH(lvq::io::parse_npy<float>(npy(">f8", "1,", "\x7F\0\0\0\0\0\0\0"s), "a"),
                    contains("too large"));
  CHECK_THROWS_WITH(lvq::io::parse_idx<float>("\0\0\x08\2\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"s, "a"),
                    contains("cut short"));
  CHECK_THROWS_WITH(lvq::io::parse_idx<float>("\0\0\x08\2\0"s, "a"), contains("cut short in its header"));
}

TEST_CASE("IDX is big-endian", "[io][array]") {
  const auto array = lvq::io::parse_idx<float>("\0\0\x0B\2\0\0\0\1\0\0\0\2\1\2\xFF\xFF"s, "a");
  CHECK(array.shape == lvq::List<lvq::Index>{1, 2});
  CHECK(array.values(0, 0) == 258);
  CHECK(array.values(0, 1) == -1);
  CHECK_FALSE(array.bytes);
}

TEST_CASE("Arrays as data sets", "[io][array]") {
  const test::TemporaryDirectory folder;
  const auto read = [&](const std::string& samples, const std::string& labels) {
    return lvq::io::read_dataset<float>(folder.write("x", samples), {.labels = folder.write("y", labels)});
  };
  const std::string pixels(4, '\xFF');
  const std::string flat = npy("|u1", "2, 2", pixels);
  const std::string labels = npy("|u1", "2,", "\12\11");

  const auto images = read(npy("|u1", "2, 1, 2", pixels), labels);
  CHECK(images.image == lvq::ImageShape{1, 2, 1});
  CHECK(images.x(1, 1) == 1);
  CHECK(images.class_names == std::vector<std::string>{"9", "10"});
  CHECK(images.y == std::vector<int>{1, 0});
  CHECK(read(flat, labels).x(0, 0) == 255);
  CHECK(read("\0\0\x08\2\0\0\0\2\0\0\0\2"s + pixels, labels).x(0, 0) == 1);
  CHECK(read(npy("|u1", "2, 1, 5, 6", std::string(60, 'x')), labels).image == lvq::ImageShape{5, 6, 1});
  CHECK(read(flat, npy("<U1", "2,", "\xE4\0\0\0b\0\0\0"s)).class_names == std::vector<std::string>{"b", "ä"});
  CHECK(read("x,y\n1,2\n3,4\n", labels).x.cols() == 2);

  CHECK_THROWS_WITH(read("x,label\n1,2\n3,4\n", labels), contains("labels come both"));
  CHECK_THROWS_WITH(read(flat, npy("|u1", "3,", "123")), contains("3 labels, but there are 2 samples"));
  CHECK_THROWS_WITH(read(flat, flat), contains("one label per sample"));
  CHECK_THROWS_WITH(read(flat, npy(">f2", "2,", "\0\0\x41\0"s)), contains("2.5 is not a whole number"));
  CHECK_THROWS_WITH(read(npy(">f2", "2,", "\0\0\x7E\0"s), labels), contains("row 1, column 0"));
  CHECK_THROWS_WITH(read(npy(">u4", "2,", "\x70\0\0\1\x70\0\0\2"s), labels),
                    contains("lost in single precision"));

  const auto file = folder.write("x.npy", flat);
  CHECK_THROWS_WITH(lvq::io::read_dataset<float>(file), contains("holds no labels"));
  CHECK(lvq::io::read_dataset<float>(file, lvq::io::Schema{.features = 2}).y.empty());
  CHECK_THROWS_WITH(lvq::io::read_dataset<float>(file, lvq::io::Schema{.features = 3}),
                    contains("the model has 3"));
}

TEST_CASE("Labels come from text too, and samples without one are left out", "[io][array]") {
  const test::TemporaryDirectory folder;
  const auto read = [&](const std::string& labels, bool compact = false) {
    return lvq::io::read_dataset<float>(folder.write("x", npy("|u1", "3, 1", "\1\2\3")),
                                        {.labels = folder.write("y", labels), .compact = compact});
  };
  CHECK(test::rows_of(read("a\n\"b\"\r\na\n\n")) == "1 a|2 b|3 a|");
  CHECK(test::rows_of(read("kind\na\nNA\nb\n")) == "1 a|3 b|");
  CHECK(test::rows_of(read(npy(">f2", "3,", "\x3C\0\x7E\0\0\0"s))) == "1 1|3 0|");
  const lvq::StoredRows kept = read("a\n\nb\n", true).stored;
  CHECK(std::string_view(static_cast<const char*>(kept.data), static_cast<std::size_t>(kept.rows)) == "\1\3");
  CHECK_THROWS_WITH(read("a\na\nb\nb\n"), contains("4 labels, but there are 3 samples"));
  CHECK_THROWS_WITH(read("1,a\n2,b\n3,a\n"), contains("expected one label"));
}

TEST_CASE("Channels that come first are put last", "[io][array]") {
  const test::TemporaryDirectory folder;
  std::string planes;
  for (int i = 0; i < 2 * 3 * 5 * 6; ++i) planes += static_cast<char>(i);
  const auto file = folder.write("x", npy("|u1", "2, 3, 5, 6", planes));
  const auto data = lvq::io::read_dataset<double>(file, Schema{});
  const auto compact = lvq::io::read_dataset<double>(file, Schema{}, {.compact = true});
  CHECK(data.image == lvq::ImageShape{5, 6, 3});
  CHECK(compact.image == data.image);
  for (int at = 0; at < 180; ++at) {
    const int stored = at / 90 * 90 + at % 3 * 30 + at % 90 / 3;
    CHECK(data.x.data()[at] == stored / 255.0);
    CHECK(static_cast<const unsigned char*>(compact.stored.data)[at] == stored);
  }
  CHECK(lvq::io::read_dataset<float>(file, Schema{.image = {3, 5, 6}}).image == lvq::ImageShape{3, 5, 6});
}

TEST_CASE("Compact arrays stay as they are stored, and a mapped one has no size limit", "[io][array]") {
  const test::TemporaryDirectory folder;
  int files = 0;
  const auto read = [&](const std::string& bytes, std::size_t limit) {
    return lvq::io::read_dataset<float>(folder.write(std::to_string(++files), bytes), Schema{},
                                        {.max_bytes = limit, .compact = true});
  };
  const std::string bytes = "0123456789abcdef";
  for (const auto& [type, cols, storage] : {std::tuple("|u1", 8, lvq::Storage::uint8),
                                            {"<f2", 4, lvq::Storage::float16},
                                            {"<f4", 2, lvq::Storage::float32},
                                            {"<f8", 1, lvq::Storage::float64}}) {
    const lvq::StoredRows rows = read(npy(type, "2, " + std::to_string(cols), bytes), 1).stored;
    CHECK((rows.rows == 2 && rows.cols == cols && rows.type == storage && rows.divisor == 1));
    CHECK(std::string_view(static_cast<const char*>(rows.data), 16) == bytes);
  }
  const std::string images = npy("|u1", "1, 4, 4", bytes);
  CHECK(read(images, 1).stored.divisor == 255);
  CHECK(read(images, 1).x.size() == 0);
  CHECK(read(test::gzip(images), 1000).stored.divisor == 255);
  CHECK(read("\0\0\x08\2\0\0\0\2\0\0\0\x08"s + bytes, 1000).stored.divisor == 255);
  CHECK(static_cast<const char*>(read(npy("|u1", "1, 4, 4", bytes, true), 1000).stored.data)[1] == '4');
  for (const std::string& other :
       {npy(">f4", "2, 2", bytes), npy("<i4", "2, 2", bytes), npy("<f4", "2, 2", bytes, true)}) {
    CHECK(read(other, 1000).x.size() == 4);
    CHECK_THROWS_WITH(read(other, 10), contains("raise `max_bytes`"));
  }
  CHECK_THROWS_AS(read(npy("<f4", "9, 2", bytes), 1), lvq::FileError);
}

}  // namespace array_test
