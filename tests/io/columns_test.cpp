// Which columns of a table are labels, identifiers and groups.

#include "inputs.hpp"

namespace columns_test {

using lvq::detail::concat;
using lvq::io::parse_table;
using lvq::io::ReadOptions;
using test::kind, test::measured, test::read, test::table_of;
using Names = std::vector<std::string>;
using Cells = std::string (*)(int);

lvq::Dataset<float> with_column(const std::string& name, Cells cell, const ReadOptions& options = {}) {
  return parse_table<float>(
      table_of(name + ",x,label", 60, [&](int i) { return concat(cell(i), ',', measured(i), ',', kind(i)); }),
      "t.csv", options);
}

const Cells running = [](int i) { return std::to_string(i + 1); };
const Cells scattered = [](int i) { return std::to_string(100 + i * 37 % 101); };
const Cells by_fives = [](int i) { return std::to_string(100 + i / 5); };

TEST_CASE("Identifiers, dates and free text are no features unless they are kept", "[io][table]") {
  const auto [name, cell] = GENERATE(table<std::string, Cells>({
      {"patient_id", scattered},
      {"SampleID", scattered},
      {"subjectid", scattered},
      {"Case no.", scattered},
      {"subject", by_fives},
      {"anything", running},
      {"shuffled", [](int i) { return std::to_string(i * 7 % 60); }},
      {"code", [](int i) { return concat("P-", i); }},
      {"note", [](int i) { return i % 3 == 0 ? std::string() : concat("seen by nurse ", i / 2 * 2); }},
      {"seen", [](int i) { return concat("2024-03-", 10 + i % 4); }},
      {"visit date", [](int i) { return std::to_string(45352 + i % 9); }},
      {"name", [](int i) { return concat("Person ", i / 3); }},
      {"born", [](int i) { return concat(1 + i % 9, " Mar 1970"); }},
  }));
  CAPTURE(name);
  const auto data = with_column(name, cell);
  CHECK(data.feature_names == Names{"x"});
  REQUIRE(data.identifiers.size() == 1);
  CHECK(data.identifiers[0].name == name);
  CHECK(data.identifiers[0].cells.at(7) == cell(7));
  CHECK_THAT(test::remarks_of(data), contains(name));
  CHECK(with_column(name, cell, {.keep = {name}}).feature_names == Names{name, "x"});
  CHECK(with_column(name, cell, {.ignore = {name}}).identifiers.empty());

  const lvq::io::Schema schema = test::schema_of(data);
  const auto later = parse_table<float>(
      table_of("x,weight," + name, 60, [cell = cell](int i) { return concat("1,70,", cell(i)); }), "t.csv",
      {}, &schema);
  if (name != "shuffled") CHECK(later.identifiers.at(0).cells == data.identifiers[0].cells);
}

TEST_CASE("Features that resemble identifiers stay", "[io][table]") {
  const auto [name, cell] = GENERATE(table<std::string, Cells>({
      {"lipid", scattered},
      {"ID1", scattered},
      {"age", running},
      {"visit number", running},
      {"body mass index", scattered},
      {"index", measured},
      {"id_ratio", measured},
      {"sorted", [](int i) { return std::to_string(i * i); }},
      {"patient", [](int i) { return std::to_string(i % 2); }},
      {"has_id", [](int i) { return std::string(i % 3 == 0 ? "yes" : "no"); }},
      {"sample", [](int i) { return std::string(i % 3 == 0 ? "blood" : "urine"); }},
  }));
  CAPTURE(name);
  CHECK(with_column(name, cell).feature_names == Names{name, "x"});
}

TEST_CASE("A long column of names is counted exactly, so that one repeat makes a group", "[io][table]") {
  const auto data =
      parse_table<float>(table_of("case_id,x,label", 20000,
                                  [](int i) { return concat("P", i == 19999 ? 7 : i, ",0,", kind(i)); }),
                         "t.csv");
  CHECK(data.groups.at(19999) == 7);
  CHECK(data.groups.at(19998) == 19998);
}

TEST_CASE("Without a header, an identifier is found again at prediction", "[io][table]") {
  const auto data = parse_table<float>(
      table_of("", 30, [](int i) { return concat("p", i, ',', measured(i), ',', kind(i)); }), "t.csv");
  CHECK(data.identifiers.at(0).name == "column 1");
  const lvq::io::Schema schema = test::schema_of(data);
  CHECK(read("q1,2.5,b\nq2,3.5,a\n", {}, &schema) == "2.5 b|3.5 a|");
  CHECK(read("q1,2.5\n", {}, &schema) == "2.5 |");
}

TEST_CASE("An identifier that repeats gives groups, and so does a named column", "[io][table]") {
  const auto visits = with_column("subject_id", by_fives);
  CHECK(visits.grouped_by == "subject_id");
  for (int i = 0; i < 60; ++i) CHECK(visits.groups.at(static_cast<std::size_t>(i)) == i / 5);
  CHECK(with_column("subject_id", scattered).groups.empty());
  CHECK(with_column("subject_id", by_fives, {.keep = {"subject_id"}}).groups.empty());
  CHECK(with_column("Unnamed: 0", by_fives).groups.empty());
  CHECK(with_column("kind_id", [](int i) { return std::to_string(7 + i % 2); }).groups.empty());

  const auto wards = with_column("ward", by_fives, {.group = {"ward"}});
  CHECK(wards.groups == visits.groups);
  CHECK(wards.feature_names == Names{"x"});
  const auto kept = with_column("ward", by_fives, {.keep = {"ward"}, .group = {"ward"}});
  CHECK(kept.groups == visits.groups);
  CHECK(kept.feature_names == Names{"ward", "x"});
}

TEST_CASE("Groups join through several columns, but not through gaps", "[io][table]") {
  const std::string text =
      "subject_id,family,x,label\n1,f,1,a\n1,g,2,b\n2,g,3,a\n3,,4,b\n4,,5,a\n2,h,6,\n5,h,7,b\n2,,8,b\n";
  const auto data = parse_table<float>(text, "t.csv", {.group = {"family"}});
  CHECK(data.groups == std::vector{0, 0, 0, 1, 2, 3, 0});
  CHECK(data.grouped_by == "family, subject_id");

  const auto crossed = parse_table<float>(
      table_of("visit_id,subject_id,x,label", 60,
               [](int i) { return concat(i % 5, ',', i / 5, ',', measured(i), ',', kind(i)); }),
      "t.csv");
  CHECK(crossed.grouped_by == "subject_id");
  CHECK_THAT(test::remarks_of(crossed), contains("not grouped by 'visit_id'"));
}

TEST_CASE("A guessed label must look like one, and more so than any other column", "[io][table]") {
  const auto label = [](const std::string& header, Cells first, Cells last) -> std::string {
    try {
      return parse_table<float>(
                 table_of(header, 60,
                          [&](int i) { return concat(first(i), ',', measured(i), ',', last(i)); }),
                 "t.csv")
          .label_column;
    } catch (const lvq::DataError& error) {
      return error.what();
    }
  };
  const Cells binary = [](int i) { return std::to_string(i % 2); },
              grade = [](int i) { return std::to_string(i % 5); };
  const Cells ages = [](int i) { return std::to_string(50 + i % 16); };
  CHECK(label("colour,x,sick", kind, binary) == "sick");
  CHECK(label("sex,x,stage", kind, grade) == "stage");
  CHECK(label("diagnosis,x,age", binary, ages) == "diagnosis");
  CHECK(label("diagnosis,x,z", kind, measured) == "diagnosis");
  CHECK(label("", grade, measured) == "1");
  CHECK(label("", measured, grade) == "3");
  CHECK(label("u,x,class_id", measured, grade) == "class_id");
  CHECK_THAT(label("diagnosis,x,smoker", kind, binary), contains("but so may 'diagnosis'"));
  CHECK_THAT(label("sick,x,score", binary, ages), contains("but so may 'sick'"));
  CHECK_THAT(label("", kind, grade), contains("but so may column 1"));
  CHECK_THAT(label("sick,x,z", binary, measured), contains("more like measurements") && contains("'sick'"));
  CHECK_THAT(label("u,x,target", binary, measured), contains("more like measurements"));

  const auto trailing = parse_table<float>(
      table_of("x,kind,seen", 60, [](int i) { return concat(measured(i), ',', kind(i), ",1/2/2024"); }),
      "t.csv");
  CHECK_THAT(test::remarks_of(trailing), contains("The labels are taken from 'kind'"));
}

}  // namespace columns_test
