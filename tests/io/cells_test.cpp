// Gaps, categories, odd cells and labels in tables.

#include "inputs.hpp"

namespace cells_test {

using lvq::detail::concat;
using lvq::io::parse_table;
using test::kind, test::measured, test::read, test::table_of;
using Names = std::vector<std::string>;

/// A table whose column c repeats these cells.
std::string with_column(const Names& cells, int rows = 40) {
  return table_of("c,x,label", rows, [&](int i) {
    return concat(cells[static_cast<std::size_t>(i) % cells.size()], ',', measured(i), ',', kind(i));
  });
}

Names levels_of(const Names& cells) { return parse_table<float>(with_column(cells), "t.csv").levels.at(0); }

TEST_CASE("Gaps have many spellings, in numbers and in text", "[io][table]") {
  const std::string gap =
      GENERATE(as<std::string>(), "", "\"\"", "NA", "n/a", "NaN", "?", "-", ".", "NULL", "#N/A", "\\N");
  CAPTURE(gap);
  CHECK(read(concat("x,c,label\n", gap, ",u,a\n2,", gap, ",b\n3,v,", gap, "\n4,u,a\n")) ==
        "_ u a|2 _ b|4 u a|");
  CHECK(read(concat(gap, ',', gap, ",a\n1,2,b\n3,4,a\n")) == "_ _ a|1 2 b|3 4 a|");
}

TEST_CASE("An empty column stays, as gaps", "[io][table]") {
  CHECK(read("x,later,label\n1,,a\n2,,b\n") == "1 _ a|2 _ b|");
  CHECK(read("label,x,later\na,1,\nb,2,\n") == "1 _ a|2 _ b|");
}

TEST_CASE("Spellings of one level are joined, and others are not", "[io][table]") {
  CHECK(levels_of({"yes", "Yes", "yes", "Y", "no", "no", "NO"}) == Names{"no", "yes"});
  CHECK(levels_of({"TRUE", "false", "TRUE", "True"}) == Names{"TRUE", "false"});
  CHECK(levels_of({"M", "m", "M", "F"}) == Names{"F", "M"});
  CHECK(levels_of({"caf\xC3\xA9", "cafe\xCC\x81", "tea"}) == Names{"caf\xC3\xA9", "tea"});
  CHECK(levels_of({"AA", "Aa", "aa"}) == Names{"AA", "Aa", "aa"});
  CHECK(levels_of({"f", "n", "t"}) == Names{"f", "n", "t"});
  CHECK(levels_of({"none", "mild", "NA"}) == Names{"mild", "none"});
  CHECK(levels_of({"-", "+", "++"}) == Names{"+", "++", "-"});
  CHECK(levels_of({"Na", "K"}) == Names{"K", "Na"});
}

TEST_CASE("A few repeated levels are a category, also among numbers", "[io][table]") {
  CHECK(levels_of({"2", "3", "4", "5+", "2", "2.0"}) == Names{"2", "3", "4", "5+"});
  CHECK(levels_of({"none", "1", "2"}) == Names{"1", "2", "none"});
  CHECK(levels_of({"10mg", "20mg"}) == Names{"10mg", "20mg"});
  CHECK(levels_of({"1", "2", "3"}).empty());
  CHECK(parse_table<float>(with_column({"10", "9", ""}), "t.csv", {.categorical = {"C"}}).levels.at(0) ==
        Names{"9", "10"});
  CHECK_THAT(read(with_column({"1"}), {.ignore = {"c"}, .categorical = {"c"}}), contains("is ignored"));
}

TEST_CASE("Odd cells among measurements are named", "[io][table]") {
  Names cells;
  for (int i = 0; i < 40; ++i) cells.push_back(measured(i));
  cells[3] = "None";
  CHECK(levels_of(cells).empty());
  cells[5] = "<0.5";
  cells[30] = "\"12,3x\"";
  CHECK_THAT(read(with_column(cells)),
             contains("line 7, column 1 ('c'): '<0.5' is not a number") && contains("'12,3x' (line 32"));
  CHECK(read(with_column(cells), {.ignore = {"c"}}).starts_with("0.5 a|"));
  for (int i = 0; i < 40; ++i) cells.data()[i] = concat(50 + i, " kg");
  CHECK_THAT(read(with_column(cells)), contains("'50 kg' is not a number"));
  for (int i = 0; i < 40; ++i) cells.data()[i] = i == 9 ? "3x" : std::to_string(i % 5);
  CHECK_THAT(read(with_column(cells)), contains("'3x' is not a number"));
}

TEST_CASE("A word counts the same after thousands of numbers", "[io][table]") {
  const auto late = [](const auto& usual, const std::string& last) {
    return table_of("c,label", 3000,
                    [&](int i) { return concat(i == 2999 ? last : usual(i), ',', kind(i)); });
  };
  const auto count = [](int i) { return std::to_string(i % 3); };
  CHECK(parse_table<float>(late(count, "5+"), "t.csv").levels.at(0) == Names{"0", "1", "2", "5+"});
  CHECK(read(late([](int) { return std::string(); }, "red")).ends_with("_ a|red b|"));
  CHECK_THAT(read(late(measured, "<0.5")), contains("line 3001"));
  CHECK(read(late(count, "\"0,5\"")).ends_with("0.5 b|"));
  CHECK_THAT(read(late(count, "\"1,500\"")), contains("thousands separator"));
}

TEST_CASE("Tables of text alone, with and without a header", "[io][table]") {
  const std::string body = "red,smoker,a\nblue,never,b\nred,never,a\nblue,smoker,b\n";
  const std::string header = GENERATE(as<std::string>(), "", "colour,habit,label\n", "colour,smoker,kind\n",
                                      "Survey\ncolour,habit,kind\n");
  CAPTURE(header);
  CHECK(read(header + body) == "red smoker a|blue never b|red never a|blue smoker b|");
}

TEST_CASE("Labels: normalised, counted when missing, and by case only in a notation", "[io][table]") {
  CHECK(read("x,label\n1,b\xC3\xA9nin\n2,be\xCC\x81nin\n") == "1 b\xC3\xA9nin|2 b\xC3\xA9nin|");
  CHECK(read("x,label\n1,hEd\n2,hed\n3,hOd\n4,hod\n") == "1 hEd|2 hed|3 hOd|4 hod|");
  CHECK(read("x,label\n1,yes\n2,Yes\n3,no\n4,yes\n") == "1 yes|2 yes|3 no|4 yes|");
  CHECK(read("x,label\n1,+\n2,-\n") == "1 +|2 -|");
  const auto data = parse_table<float>("id,x,label\np,1,a\nq,2,\nr,3,NA\ns,4,b\n", "t.csv");
  CHECK(data.identifiers.at(0).cells == Names{"p", "s"});
  CHECK_THAT(test::remarks_of(data), contains("Left out 2 rows without a label (such as 'NA')"));
}

TEST_CASE("At prediction a column keeps its kind and its levels' places", "[io][table]") {
  lvq::io::Schema schema{{"caf\xC3\xA9", "code", "x"},   {"a", "b"}, "label", 3, true,
                         {{"no", "yes"}, {"1", "2"}, {}}};
  const auto data = parse_table<float>("X,Code,cafe\xCC\x81\n1,2.0,TRUE\nNA,7,No\n", "t.csv", {}, &schema);
  CHECK(test::rows_of(data) == "yes 2 1 |no 7 _ |");
  CHECK(data.feature_names == schema.feature_names);
  CHECK(data.levels == std::vector<Names>{{"no", "yes"}, {"1", "2", "7"}, {}});
  CHECK(read("yes,1,3\n", {}, &schema) == "yes 1 3 |");
  const std::string header = "caf\xC3\xA9,code,x,label\n";
  CHECK(read(header + ",,5,a\n", {}, &schema) == "_ _ 5 a|");
  CHECK_THAT(read(header + "no,1,high,a\n", {}, &schema), contains("'high' is not a number"));
  CHECK_THAT(read(header + "no,1,1,a\n", {.categorical = {"x"}}, &schema), contains("takes as numbers"));
  schema.read_labels = false;
  CHECK(read(header + "no,1,1,\n,,,\n\nno,1,2,a\n,,,\n", {}, &schema) == "no 1 1 |_ _ _ |no 1 2 |");
}

TEST_CASE("Texts of any length are told apart by any byte", "[io][table]") {
  std::string text;
  std::vector<std::pair<std::size_t, std::size_t>> cells;
  for (int round = 0; round < 2; ++round) {
    for (std::size_t size = 0; size <= 40; ++size) {
      for (std::size_t odd = 0; odd <= size; ++odd) {
        cells.emplace_back(text.size(), size);
        for (std::size_t k = 0; k < size; ++k) text += k == odd ? 'b' : 'a';
      }
    }
  }
  const auto cell_at = [&](lvq::Index i) {
    return lvq::io::detail::Cell{
        std::string_view(text).substr(cells.data()[i].first, cells.data()[i].second)};
  };
  const lvq::Index half = std::ssize(cells) / 2;
  for (const char* readable : {text.c_str() + text.size(), static_cast<const char*>(nullptr)}) {
    const auto words = lvq::io::detail::collect_words(2 * half, cell_at, readable);
    CHECK(words.distinct.size() == half);
    CHECK(std::equal(words.of_row.begin(), words.of_row.begin() + half, words.of_row.begin() + half));
    CHECK(lvq::io::detail::count_words(2 * half, cell_at, readable) == std::pair(2 * half - 2, half - 1));
  }
}

TEST_CASE("The quick way to numbers agrees with the plain one", "[io][table]") {
  for (const char* cell : {"0", "-0", "-7", "123456789", "1234567890123", "-.5", "5.", "1e3", "-1E-3", "+2",
                           "007", "0.1", "--1", "-", "-+1", "1-", "1e", "0x10", "1.2.3"}) {
    CAPTURE(cell);
    const auto plain = lvq::io::detail::to_number(cell);
    const lvq::io::Schema schema{{"x"}, {}, "", 1, false, {{}}};
    const std::string result = read<double>(concat("x,y\n1.5,0\n", cell, ",0\n"), {}, &schema);
    CHECK_THAT(result, contains(plain                      ? concat("1.5 |", *plain, " |")
                                : cell == std::string("-") ? "|_ |"
                                                           : "is not a number"));
  }
}

TEST_CASE("Chunks give the rows and the first error of reading from the top", "[io][table][threads]") {
  // Quoted line breaks that look like rows straddle the cuts, and a stray quote misleads the count of quotes.
  const bool stray = GENERATE(false, true);
  const std::string padding(400, ' '), end = stray ? "\r\n" : "\n";
  const auto row = [&](int i) {
    const std::string note =
        stray && i == 5 ? "5\" wide" : concat("\"", end, "1,x,\"\"y\"\",b", padding, end, "2,x,y,a\"");
    return concat(measured(i), ',', i % 7 == 0 ? "u" : "v", ',', note, ',', kind(i), end,
                  i % 100 == 0 ? end : "");
  };
  std::string text = "x,c,note,label" + end, expected;
  for (int i = 0; i < 2500; ++i) {
    text += row(i);
    expected += concat(measured(i), i % 7 == 0 ? " u " : " v ", kind(i), '|');
  }
  std::string broken = text + "1,u\n";
  broken.insert(broken.find(row(1500)), "1,u,n,a,extra\n");
  const auto line = 1 + std::count(broken.data(), broken.data() + broken.find("1,u,n,a,extra"), '\n');
  for (const int threads : {1, 2}) {
    const lvq::ThreadLimit limit(threads);
    CHECK((read(text, {.ignore = {"note"}}) == expected));
    CHECK_THAT(read(broken), contains(concat("line ", line, ", column 5: the row has 5 cells")));
  }
}

}  // namespace cells_test
