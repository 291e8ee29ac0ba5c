#include "lvq/io/formats/fasta.hpp"
#include "lvq/io/formats/ts.hpp"
#include "support/catch.hpp"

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
  CHECK(data.samples().ragged());

  const lvq::io::Schema schema{.features = 2};
  CHECK(lvq::io::parse_ts<float>("@classLabel false\n@data\n1:2\n", "s.ts", &schema).y.empty());
  CHECK_THROWS_WITH(lvq::io::parse_ts<float>("@classLabel false\n@data\n1\n", "s.ts", &schema),
                    contains("the model has 2"));
}

TEST_CASE(".ts: errors name the record", "[io][sequence]") {
  CHECK_THROWS_WITH(ts(start + "1,2:a"), contains("s.ts, line 4, record 2: expected 2 channels"));
  CHECK_THROWS_WITH(ts(start + "1,?:3,4:a"), contains("record 2, channel 1, step 2: the value is missing"));
  CHECK_THROWS_WITH(ts(start + "1,2:NaN,4:a"), contains("record 2, channel 2, step 1"));
  CHECK_THROWS_WITH(ts(start + "1,2,:3,4,:a"), contains("step 3: the value is missing"));
  CHECK_THROWS_WITH(ts(start + "1:1e50:a"), contains("too large"));
  CHECK_THROWS_WITH(ts(start + "::a"), contains("record 2: channel 1 is empty"));
  CHECK_THROWS_WITH(ts(start + "1,2:3:a"), contains("record 2: channel 2 has 1 steps"));
  CHECK_THROWS_WITH(ts(start + "1:2:c"), contains("record 2: the label 'c' is not listed"));
  CHECK_THROWS_WITH(ts("@equalLength true\n" + start + "1:2:a"), contains("record 2 has 1 steps"));
  CHECK_THROWS_WITH(ts("@timeStamps true\n" + start), contains("time stamps are not supported"));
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
  CHECK_THROWS_WITH(fasta(">1 a\nA\n>2\nC"), contains("record 2: the label is missing"));
  CHECK_THROWS_WITH(fasta(">1 a\nAC\nG-T"), contains("line 3, record 1, base 4"));
  CHECK_THROWS_WITH(fasta("ACGT"), contains("expected a line '>id label'"));
  CHECK_THROWS_WITH(fasta("\n"), contains("is empty"));
}

}  // namespace sequence_files_test
