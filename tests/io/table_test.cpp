#include "inputs.hpp"
#include "lvq/io/csv_field.hpp"

namespace table_test {

using lvq::io::ReadOptions;
using lvq::io::Schema;
using Names = std::vector<std::string>;

using test::read;

const std::string body = "1.5,2,a\n3,-4,b\n5,6.25,a\n7,8,b\n";
const std::string clean = "1.5 2 a|3 -4 b|5 6.25 a|7 8 b|";

TEST_CASE("Tables as people save them equal the clean file", "[io][table]") {
  const std::string text = GENERATE(
      as<std::string>(), "x,y,label\n" + body, "x,y,kind\n" + body, body, "\xEF\xBB\xBF" + body,
      "Measurements\n\nx,y,kind\n" + body, "Measurements\n" + body,
      "\"Best\" run, 2024, Lab\nx,y,Class\n" + body, "Exported,2024-01-01\nRows,4\nx,y,kind\n" + body,
      "Size,,Result\nx,y,kind\n" + body, "400,402,label\n" + body, "x,2020,label\n" + body,
      "x;y;label\r\n1,5;2;a\r\n3;-4;b\r\n5;6,25;a\r\n7;8;b",
      "sep=|\nx|y|label\n1.5|2|a\n3|-4|b\n5|6.25|a\n7|8|b\n",
      "x\ty\tlabel\r1,5\t2\ta\r3\t-4\tb\r5\t6,25\ta\r7\t8\tb\r",
      "x,\ty,\tlabel,\n +1.5 ,\t2e0,\t a,\n\n3,\t-4,\tb,,\n  \n5,\t6.25,\ta\xC2\xA0,\n7,\t8,\tb\n,,,\n",
      "\"x\",\"y\",\"label\"\n\"1,5\", \"2\" ,\"a\"\n3,-4,b\n5,\"6,25\",a\n7,8,b\n",
      "TARGET,x,y\na,1.5,2\nb,3,-4\na,5,6.25\nb,7,8\n",
      ",x,y,kind\n0,1.5,2,a\n1,3,-4,b\n2,5,6.25,a\n3,7,8,b\n",
      ",Unnamed: 0,x,y,kind,ID\n0,0,1.5,2,a,p\n1,1,3,-4,b,q\n2,2,5,6.25,a,r\n3,3,7,8,b,s\n",
      "\"x\",\"y\",\"kind\"\n\"9\",1.5,2,\"a\"\n\"4\",3,-4,\"b\"\n\"2\",5,6.25,\"a\"\n\"7\",7,8,\"b\"\n",
      "x y label\n1.5 2 a\n3 -4 b\n5 6.25 a\n7 8 b\n",
      "  1.5   2\ta \n  3    -4\tb\n  5  6.25 a\n  7     8 \"b\"\n",
      "Run 4 of the lab, 2024\nx  y  kind\n1,5  2  a\n3  -4  b\n5  6,25  a\n7  8  b\n",
      "# x y kind\n1.5 2 a\n3 -4 b\n5 6.25 a\n7 8 b\n", "1.5\t2\ta\n3\t\t-4\tb\n5\t6.25\ta\n7\t8\tb\n",
      "x|y|label\n1.5|2|a\n3|\xE2\x88\x92"
      "4|b\n5|6.25|a\n7|8|b\n",
      "x,y,label\n1.5,2,a\n3,-4,b\nx,y,label\n# second day\n5,6.25,a\n7,8,b\n",
      "x,y,label\ncm,cm,\n" + body + "Total,12.25,\n", "```csv\nx,y,label\n" + body + "```\n",
      "0,1,2\n" + body, ",0,1,2\n0,1.5,2,a\n1,3,-4,b\n2,5,6.25,a\n3,7,8,b\n",
      ",,,\n,x,,y,kind\n,1.5,,2,a\n,3,,-4,b\n,5,,6.25,a\n,7,,8,b\n");
  CAPTURE(text);
  CHECK(read(text) == clean);
}

TEST_CASE("Unusable tables name the place and the cause", "[io][table]") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"", "t.csv is empty"},
      {"x,y,label\n", "line 1: there are no rows of data"},
      {"x,y,label\n" + body + "inf,1,a", "'inf' is out of range"},
      {"x,y,label\n" + body + "1e39,1,a", "line 6, column 1 ('x'): 1e+39 is too large"},
      {"x,label\n1,\n2,NA\n", "the label is missing, as are all others"},
      {"x,y,label\n" + body + "1,2", "line 6, column 3 ('label'): the row has 2 cells, but the header has 3"},
      {"x,y,label\n" + body + "1,2,a,b", "the row has 4 cells"},
      {"x,y,label\n" + body + "1,2,A", "line 6, column 3 ('label'): the label 'A' differs from 'a'"},
      {"x,label\n1,Äpfel\n2,äpfel", "only in letter case"},
      {"x,label\n1,1\n2,1.0", "only in notation"},
      {"x,y,label\n1,2,\"a\n" + body, "line 2, column 3 ('label'): the quote that opens"},
      {"x,y,label\n1,2,\"two\nlines\"\n1,z,a\n", "line 4, column 2"},
      {"x,y,label\n1,2,caf\xE9\n", "line 2, character 8: the text is not UTF-8"},
      {"x,y,label\n1,2,\xED\xA0\x80\n", "not UTF-8"},
      {"x,y,label\n1,\x1B[0m,a\n" + body, "'?[0m' is not a number"},
      {"x,x,label\n" + body, "column 2 ('x'): column 1 has the same name"},
      {"x,,label\n" + body, "column 2 has no name"},
      {"class,y,label\n" + body, "could hold the labels"},
      {"x,y,kind\ncm,mm,text\n" + body, "lines 1 and 2: both look like a header"},
      {"x,y,kind\n1cm,2cm,a\n3cm,4cm,b\n", "line 2, column 1 ('x'): '1cm' is not a number"},
      {"x,label\n1,5,a\n1,7,b\n", "the row has 3 cells"},
      {"x:y:label\n1:2:a\n", "give the `separator`"},
      {"x,label\n1700000001,a\n1700000002,b\n", "column 1 ('x'): the values vary by only 1"},
      {"x,label\n1e-60,a\n2e-60,b\n", "lost in single precision"},
      {"x,y\n1,.1\n1,.2\n1,.3\n1,.4\n1,.5\n1,.6\n1,.7\n1,.8\n1,.9\n", "more like measurements than classes"},
  }));
  CAPTURE(text);
  CHECK_THAT(read(text), contains(message));
}

TEST_CASE("A bad first row is not taken for a title or header", "[io][table]") {
  const std::string row = GENERATE(as<std::string>(), "one,two,a", "1,2", "1;2;a", "1 2 a", "7", "1,2,a,b");
  CAPTURE(row);
  CHECK_THAT(read(row + "\n" + body), contains("t.csv, line 1"));
}

TEST_CASE("A row that may be a header or a sample needs the option", "[io][table]") {
  CHECK_THAT(read("4,2,kind\n" + body), contains("may be a header or a sample"));
  CHECK(read("4,2,kind\n" + body, {.header = true}) == clean);
  CHECK(read("4,2,kind\n" + body, {.header = false}) == "4 2 kind|" + clean);
  CHECK(read("4,2,kind\n" + body, {.label_column = "Kind"}) == clean);
  CHECK_THAT(read("4,2,fat\n1,2,0\n3,4,1\n"), contains("may be a header or a sample"));
  CHECK_THAT(read("400,402,404\n1,2,0\n3,4,1\n"), contains("may be a header or a sample"));
  CHECK(read("400,402,404,406,408,fat\n1,2,3,4,5,0\n2,3,4,5,6,1\n") == "1 2 3 4 5 0|2 3 4 5 6 1|");
  CHECK(read("1,2,target\n3,4,clutter\n5,6,target\n") == "1 2 target|3 4 clutter|5 6 target|");

  std::string late = "1,2,rare\n";
  for (int i = 0; i < 100; ++i) late += body;
  CHECK(read(late + "3,4,rare\n").starts_with("1 2 rare|"));
}

TEST_CASE("A decimal mark is never confused with a thousands separator", "[io][table]") {
  CHECK(read("x;label\n1,234;a\n") == "1.234 a|");
  CHECK(read("x;label\n1.234;a\n0.5;b\n") == "1.234 a|0.5 b|");
  CHECK(read("x;label\n1.234;a\n", {.decimal = '.'}) == "1.234 a|");
  CHECK_THAT(read("x;label\n987;a\n1.234;b\n"), contains("line 3, column 1 ('x'): '1.234' may have"));
  CHECK_THAT(read("x,label\n\"1,234\",a\n"), contains("thousands separator"));
  CHECK_THAT(read("x\tlabel\n1,234\ta\n"), contains("thousands separator"));
  CHECK_THAT(read("x;label\n1,5;a\n1.234;b\n"), contains("decimal mark ',' of '1,5' in line 2"));
  CHECK_THAT(read("x;label\n1,234,567;a\n2,345,678;b\n"), contains("thousands separators are not read"));
  CHECK_THAT(read(body, {.decimal = ','}), contains("that was asked for"));
}

TEST_CASE("Columns are chosen by name or number", "[io][table]") {
  CHECK(read("x,y,kind\n" + body, {.ignore = {"Y"}}) == "1.5 a|3 b|5 a|7 b|");
  CHECK(read(body, {.label_column = "2", .ignore = {"3"}}) == "1.5 2|3 -4|5 6.25|7 8|");
  CHECK(read("x,kind,note\n1,a,\n2,b,fine\n", {.ignore = {"note"}}) == "1 a|2 b|");
  CHECK_THAT(read("x,y,kind\n" + body, {.ignore = {"z"}}), contains("no column 'z'"));
  CHECK_THAT(read(body, {.label_column = "3", .ignore = {"3"}}), contains("also ignored"));
  CHECK(read<double>("x,label\n1700000001,a\n1700000002,b\n") == "1.7e+09 a|1.7e+09 b|");
  CHECK(read("x,label\n0.3,a\n0.30000000000000004,b\n") == "0.3 a|0.3 b|");

  const auto data = lvq::io::parse_table<float>("T,t,\"a \"\"b\"\"\"\n1,2,10\n3,4,-1\n5,6,9\n", "t.csv");
  CHECK(data.feature_names == Names{"T", "t"});
  CHECK(data.label_column == "a \"b\"");
  CHECK(data.class_names == Names{"-1", "9", "10"});
  CHECK(data.y == std::vector<int>{2, 0, 1});
  CHECK(lvq::io::parse_table<float>(body, "t.csv").label_column == "3");
  CHECK(read("x,label\n1,NA\n2,EU\n3,01\n4,1\n") == "1 NA|2 EU|3 01|4 1|");
}

TEST_CASE("At prediction columns are matched to the model's", "[io][table]") {
  Schema schema{{"x", "y"}, {"b", "a"}, "kind", 2};
  CHECK(read("note,Y,KIND,x,note\nhi,2,a,1,\n", {}, &schema) == "1 2 a|");
  CHECK(read("y,x\n2,1\n", {}, &schema) == "1 2 |");
  CHECK(read("x,y,kind\n1,2,\n", {}, &schema) == "1 2 |");
  CHECK(read(body, {}, &schema) == clean);
  CHECK(read("a,1,2\n", {}, &schema) == "1 2 a|");
  CHECK(read("1,2\n", {}, &schema) == "1 2 |");
  CHECK_THAT(read("x,z\n1,2\n", {}, &schema), contains("the column 'y', which the model needs, is missing"));
  CHECK_THAT(read("x,y,y\n1,2,3\n", {}, &schema), contains("same name"));
  CHECK_THAT(read("7,1,2\n", {}, &schema), contains("not clear which"));
  CHECK_THAT(read("1\n", {}, &schema), contains("the model has 2 features, but the table has 1"));
  CHECK_THAT(read("x,y,kind\n1,2,A\n", {}, &schema), contains("a class of the model"));
  CHECK(read("x,y,kind\n1,2,a\n3,4,\n", {}, &schema) == "1 2 a|");
  CHECK(lvq::io::parse_table<float>("x,y,kind\n1,2,d\n1,2,a\n1,2,c\n", "t.csv", {}, &schema).class_names ==
        Names{"b", "a", "c", "d"});
  schema.read_labels = false;
  CHECK(read("x,y,kind\n1,2,A\n3,4,\n", {}, &schema) == "1 2 |3 4 |");

  const Schema spectra{{"400", "402"}, {"1", "2"}, "fat", 2};
  CHECK(read("402,400\n5,6\n", {}, &spectra) == "6 5 |");
  CHECK(read("400,402,fat\n5,6,2.0\n", {}, &spectra) == "5 6 2|");
  const Schema unnamed{{}, {"0", "1"}, "1", 2};
  CHECK(read("1,0,0\n0,1,1\n", {}, &unnamed) == "0 0 1|1 1 0|");
  CHECK(read("id,p,q,label\n9,5,6,1\n", {}, &unnamed) == "5 6 1|");
}

TEST_CASE("Measurements become labels only on request", "[io][table]") {
  std::string text = "x,weight\n";
  for (int i = 0; i < 30; ++i) text += lvq::detail::concat("1,", 100 + i, '\n');
  CHECK_THAT(read(text), contains("more like measurements than classes"));
  CHECK(read(text, {.label_column = "weight"}).starts_with("1 100|"));
}

TEST_CASE("CSV output stays text", "[io][table]") {
  using lvq::io::csv_field;
  CHECK(csv_field("plain") == "plain");
  CHECK(csv_field("-1") == "-1");
  CHECK(csv_field("+1") == "+1");
  CHECK(csv_field("-1+2") == "'-1+2");
  CHECK(csv_field("=SUM(1,2)") == "\"'=SUM(1,2)\"");
  CHECK(csv_field("") == "\"\"");
  const std::string label = "a \"b\",\nc";
  CHECK(read("x,label\n1," + csv_field(label)) == "1 " + label + "|");
}

}  // namespace table_test
