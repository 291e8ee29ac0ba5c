#include "inputs.hpp"

namespace sequence_files_test {

auto ts(const std::string& text) { return lvq::io::parse_ts<float>(text, "s.ts"); }
auto fasta(const std::string& text) { return lvq::io::parse_fasta<float>(text, "s.fa"); }

const std::string start = "@classLabel true a b\n@data\n1,2:3,4:a\n";

TEST_CASE(".ts: channels, unequal lengths and headers in any case", "[io][sequence]") {
  const auto data =
      ts("# note\r\n@PROBLEMNAME p\r\n@Dimensions 2\r\n@equallength FALSE\r\n@classlabel True b a\r\n"
         "@DATA\r\n1,2,3:4,5,6:b\r\n\r\n 7 : 8 : a ");
  REQUIRE(data.sequences.size() == 2);
  CHECK(data.sequences[0] == lvq::Matrix<float>{{1, 4}, {2, 5}, {3, 6}});
  CHECK(data.sequences[1] == lvq::Matrix<float>{{7, 8}});
  CHECK(data.y == std::vector<int>{1, 0});

  const lvq::io::Schema schema{.features = 2};
  CHECK(lvq::io::parse_ts<float>("@classLabel false\n@data\n1:2\n", "s.ts", &schema).y.empty());
  CHECK_THROWS_WITH(lvq::io::parse_ts<float>("@classLabel false\n@data\n1\n", "s.ts", &schema),
                    contains("the model has 2"));
}

TEST_CASE(".ts: errors name the record", "[io][sequence]") {
  CHECK_THROWS_WITH(ts(start + "1,2:a"), contains("s.ts, line 4, record 2: expected 2 channels"));
  CHECK_THROWS_WITH(ts(start + "1,2:x,4:a"), contains("record 2, channel 2, step 1: 'x' is not a number"));
  CHECK_THROWS_WITH(ts(start + "?,?:?,?:a"), contains("record 2: all values are missing"));
  CHECK_THROWS_WITH(ts(start + "1,2,:3,4,:a"), contains("step 3: the value is missing"));
  CHECK_THROWS_WITH(ts(start + "1:1e50:a"), contains("too large"));
  CHECK_THROWS_WITH(ts(start + "::a"), contains("record 2: channel 1 is empty"));
  CHECK_THROWS_WITH(ts(start + "1,2:3:a"), contains("record 2: channel 2 has 1 steps"));
  CHECK_THROWS_WITH(ts(start + "1:2:c"), contains("record 2: the label 'c' is not listed"));
  CHECK_THROWS_WITH(ts("@equalLength true\n" + start + "1:2:a"), contains("record 2 has 1 steps"));
  CHECK_THROWS_WITH(ts("@timeStamps true\n" + start), contains("expected (stamp,value)"));
  CHECK_THROWS_WITH(ts("@targetLabel true\n" + start), contains("regression"));
  CHECK_THROWS_WITH(ts("@classLabel false\n@data\n1\n"), contains("has no labels"));
  CHECK_THROWS_WITH(ts("@classLabel true a\n@data\n"), contains("no records"));
}

TEST_CASE("FASTA: wrapped lines, lower case, U and ambiguous bases", "[io][sequence]") {
  const auto data = fasta("; note\n>one\tnot coding\r\nAc\r\n\r\ng u\n>two coding\nNRYB");
  CHECK(data.sequences[0] == lvq::Matrix<float>::Identity(4, 4));
  constexpr float third = 1.0F / 3;
  CHECK(data.sequences[1] ==
        lvq::Matrix<float>{{.25, .25, .25, .25}, {.5, 0, .5, 0}, {0, .5, 0, .5}, {0, third, third, third}});
  CHECK(data.class_names == std::vector<std::string>{"coding", "not coding"});

  const lvq::io::Schema schema;
  CHECK(lvq::io::parse_fasta<float>(">one\nA", "s.fa", &schema).y.empty());
}

TEST_CASE("FASTA: errors name the record", "[io][sequence]") {
  CHECK_THROWS_WITH(fasta(">1 a\nA\n>2 b\n>3 a\nC"),
                    contains("s.fa, line 3, record 2: the sequence is empty"));

  CHECK_THROWS_WITH(fasta(">1 a\nAC\nG-T"), contains("line 3, record 1, base 4"));
  CHECK_THROWS_WITH(fasta("ACGT"), contains("expected a line '>id label'"));
  CHECK_THROWS_WITH(fasta("\n"), contains("is empty"));
}

TEST_CASE(".ts: gaps, unknown tags and records without a label", "[io][sequence]") {
  const auto data = ts("@source lab\n" + start + "?,2,3,NaN:1,?,?,?:b\n1:2:?\n5,6:?:a\n");
  CHECK(test::rows_of(data) == "1 3 2 4 a|_ 1 2 _ 3 _ b|5 _ 6 _ a|");
  CHECK_THAT(test::remarks_of(data), contains("1 row without a label"));
}

TEST_CASE(".ts: time stamps order the steps and align the channels", "[io][sequence]") {
  const auto stamped = [](const std::string& record) {
    return ts("@timeStamps true\n@classLabel true a\n@data\n" + record + ":a");
  };
  CHECK(test::rows_of(stamped("(10,3),(8,1),(9,2):(8,4), (10,?)")) == "1 4 2 _ 3 _ a|");
  CHECK(test::rows_of(stamped("(2020-01-01 10:00:00,2),(2020-01-01 09:00:00,1)")) == "1 2 a|");
  CHECK(test::rows_of(stamped("(9:00,1),(10:00,2):(9:00,3)")) == "1 3 2 _ a|");
  CHECK(stamped("(0,1),(2,1),(4,1)").remarks.empty());
  CHECK_THAT(test::remarks_of(stamped("(0,1),(1,1),(4,1)")), contains("unevenly"));
  CHECK_THROWS_WITH(stamped("(0,1),(0,2)"), contains("occurs twice"));
  CHECK_THROWS_WITH(stamped("(9:00,1):(8:00,2)"), contains("cannot be ordered"));
}

TEST_CASE("A vector model gets series of its length as rows", "[io][sequence]") {
  const lvq::io::Schema schema{.features = 4};
  CHECK(lvq::io::parse_ts<float>(start, "s.ts", &schema).x == lvq::Matrix<float>{{1, 3, 2, 4}});
  CHECK_THROWS_WITH(lvq::io::parse_ts<float>(start + "1:2:b", "s.ts", &schema),
                    contains("record 2 has 2 channels and 1 step"));
}

TEST_CASE("The UCR archive's tables: label first, and padding that ends a series", "[io][sequence]") {
  const auto ucr = [](const std::string& padding, const lvq::io::Schema* schema = nullptr) {
    const auto row = [&](int i) {
      return lvq::detail::concat(1 + i % 2, "\t0.5\t1.5\t", test::measured(i), '\t',
                                 i == 1 ? padding : test::measured(i + 1));
    };
    return lvq::io::parse_table<float>(test::table_of("", 12, row), "Waves_TRAIN.tsv", {}, schema);
  };
  const auto equal = ucr("7"), padded = ucr("NaN");
  CHECK(equal.x.cols() == 4);
  CHECK(test::rows_of(equal).starts_with("0.5 1.5 0.5 37.5 1|0.5 1.5 37.5 7 2|"));
  CHECK(padded.x.size() == 0);
  CHECK(test::rows_of(padded).starts_with("0.5 1.5 0.5 37.5 1|0.5 1.5 37.5 2|"));
  const auto of_equal = test::schema_of(equal), of_padded = test::schema_of(padded);
  CHECK(ucr("NaN", &of_equal).x.cols() == 4);
  CHECK(ucr("7", &of_padded).sequences.size() == 12);
  CHECK(test::rows_of(ucr("7", &of_padded)) == test::rows_of(equal));
}

TEST_CASE("FASTA: descriptions are no labels", "[io][sequence]") {
  const test::TemporaryDirectory folder;
  const auto file = folder.write("s.fa", test::table_of("", 6, [](int i) {
                                   return lvq::detail::concat(">s", i, " isolate ", i, "\nAC");
                                 }));
  CHECK_THROWS_WITH(lvq::io::read_dataset<float>(file), contains("no usable labels") && contains("`labels`"));
  CHECK_THROWS_WITH(fasta(">1\nA\n>2\nC"), contains("no usable labels"));
  const auto data = lvq::io::read_dataset<float>(file, {.labels = folder.write("y", "a\nb\n?\nb\na\nb\n")});
  CHECK(data.y == std::vector{0, 1, 1, 0, 1});
  CHECK(data.identifiers.at(0).cells.at(2) == "s3");
  CHECK(lvq::io::read_dataset<float>(file, test::schema_of(data)).y.empty());
}

}  // namespace sequence_files_test
