// ARFF, workbooks and archives.

#include "inputs.hpp"

namespace packed_test {

using lvq::detail::concat;
using lvq::io::ReadOptions;
using Members = std::vector<std::pair<std::string, std::string>>;

lvq::Dataset<float> load(const std::string& bytes, const ReadOptions& options = {}) {
  const test::TemporaryDirectory folder;
  return lvq::io::read_dataset<float>(folder.write("data", bytes), options);
}

std::string read(const std::string& bytes, const ReadOptions& options = {}) {
  return test::rows_of(load(bytes, options));
}

const std::string arff =
    "% note\n@RELATION r\n@attribute 'body mass' REAL\n@attribute code {1, 2,'a, \\'b\\''}\n"
    "@attribute seen date \"yyyy\"\n@attribute kind {NA,EAST}\n\n@data\n";

TEST_CASE("ARFF: types, quotes, gaps and sparse rows", "[io][arff]") {
  const auto data = load(arff +
                         "1.5, 2, 2020, NA % note\n?,'a, \\'b\\'',?,EAST\n\n{1 2, 3 EAST}\n{0 4},{1}\n5 ? "
                         "2021 NA\n6,1,2020,?\n");
  CHECK(test::rows_of(data) == "1.5 2 NA|_ a, 'b' EAST|0 2 EAST|4 1 NA|5 _ NA|");
  CHECK(data.feature_names == std::vector<std::string>{"body mass", "code"});
  CHECK(data.is_category(1));
}

TEST_CASE("ARFF: errors name the line", "[io][arff]") {
  const std::string start = arff + "1,1,?,NA\n";
  CHECK_THROWS_WITH(read(start + "\nx,1,?,EAST"),
                    contains("line 11, column 1 ('body mass'): 'x' is not a number"));
  CHECK_THROWS_WITH(read(start + "1,3,?,NA"), contains("line 10: '3' is not listed"));
  CHECK_THROWS_WITH(read(start + "1,1"), contains("the row has 2 values"));
  CHECK_THROWS_WITH(read(start + "1,1,?,NA,5"), contains("more than 4 values"));
  CHECK_THROWS_WITH(read(start + "1,1,?,NA,{2}"), contains("weights"));
  CHECK_THROWS_WITH(read(start + "{9 1}"), contains("rising positions"));
  CHECK_THROWS_WITH(read("@attribute bag relational\n"), contains(".ts files"));
}

#if defined(LVQ_WITH_ARCHIVES)

/// A zip archive, or with a filter a stream.
std::string packed(const Members& members, int (*filter)(archive*) = nullptr) {
  archive* const out = archive_write_new();
  filter != nullptr ? archive_write_set_format_raw(out) : archive_write_set_format_zip(out);
  if (filter != nullptr) filter(out);
  archive_write_set_bytes_in_last_block(out, 1);
  std::string bytes(1 << 20, '\0');
  std::size_t size = 0;
  archive_write_open_memory(out, bytes.data(), bytes.size(), &size);
  for (const auto& [name, content] : members) {
    archive_entry* const entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_write_header(out, entry);
    archive_write_data(out, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(out);
  return bytes.substr(0, size);
}

TEST_CASE("bz2, xz and a zip of one file are read whole or not at all", "[io][archive]") {
  const std::string text =
      test::table_of("x,label", 300, [](int i) { return test::measured(i % 9) + ',' + test::kind(i); });
  const auto filter =
      GENERATE(as<int (*)(archive*)>(), nullptr, archive_write_add_filter_bzip2, archive_write_add_filter_xz);
  const std::string bytes = packed({{"t.csv", text}}, filter);
  CHECK(read(bytes) == read(text));
  CHECK_THROWS_WITH(read(bytes, {.max_bytes = 1000}), contains("limit of 1000 bytes; raise `max_bytes`"));
  for (std::size_t size = 10; size + 4 < bytes.size(); size += 7)
    CHECK_THROWS_AS(read(bytes.substr(0, size)), lvq::FileError);
  std::string altered = bytes;
  altered[filter != nullptr ? bytes.size() / 2 : 90] ^= 4;
  CHECK_THROWS_AS(read(altered), lvq::FileError);
}

TEST_CASE("A zip archive must hold one file", "[io][archive]") {
  const std::string text = "x,label\n1,a\n";
  CHECK(read(packed({{"__MACOSX/._t.csv", "junk"}, {"in/t.csv.gz", test::gzip(text)}})) == "1 a|");
  CHECK_THROWS_WITH(read(packed({{"a.csv", text}, {"b.csv", text}})), contains("2 files ('a.csv', 'b.csv')"));
  CHECK_THROWS_WITH(read(packed({{"mimetype", ""}, {"content.xml", ""}})), contains("OpenDocument"));
}

/// Its sheets are Empty, Data with these rows, and Other. Shared text 0 is x and 1 is label; style 1 is a
/// date.
std::string workbook(const std::string& rows) {
  const auto link = [](const std::string& id, const char* type, const char* target) {
    return concat("<Relationship Id='", id, "' Type='t/", type, "' Target='", target, "'/>");
  };
  return packed({
      {"_rels/.rels", "<R>" + link("a", "officeDocument", "xl/book.xml") + "</R>"},
      {"xl/book.xml",
       "<workbook><sheets><sheet name='Empty' r:id='e'/><sheet name='Data' r:id='d'/><sheet name='Other' "
       "r:id='o'/></sheets></workbook>"},
      {"xl/_rels/book.xml.rels",
       concat("<R>", link("e", "worksheet", "e.xml"), link("d", "worksheet", "/xl/d.xml"),
              link("o", "worksheet", "o.xml"), link("s", "sharedStrings", "s.xml"),
              link("y", "styles", "y.xml"), "</R>")},
      {"xl/s.xml",
       "<sst><si><t>x</t></si><si><r><t>la</t></r><r><t>_x0062_el</t></r><rPh><t>no</t></rPh></si></sst>"},
      {"xl/y.xml",
       "<s><numFmts><numFmt numFmtId='164' formatCode='[Red]0.0\" days\"'/></numFmts><cellXfs><xf "
       "numFmtId='164'/><xf numFmtId='14'/></cellXfs></s>"},
      {"xl/e.xml", "<w><sheetData/></w>"},
      {"xl/d.xml", "<w><x:sheetData>" + rows + "</x:sheetData></w>"},
      {"xl/o.xml", "<w><sheetData><row><c><v>7.5</v></c><c><v>1</v></c></row></sheetData></w>"},
  });
}

std::string word(const std::string& text) { return "<c t='inlineStr'><is><t>" + text + "</t></is></c>"; }
const std::string header =
    "<row r='2'><c r='B2' t='s'><v>0</v></c>" + word("seen") + word("ok") + "<c t='s'><v>1</v></c></row>";

TEST_CASE("A workbook's cells: texts, dates, truth values, formulas and gaps", "[io][xlsx]") {
  const std::string bytes = workbook(
      header +
      "<x:row><x:c r='B3'><f>1+1</f><x:v>2.5</x:v></x:c><c s='1'><v>45352.5</v></c><c t='b'><v>1</v></c>" +
      word("a, &quot;b&quot;") +
      "</x:row><row r='9'><c r='B9' t='e'><v>#N/A</v></c><c r='E9' t='str'><v>c</v></c></row><row/>");
  const auto data = load(bytes);
  CHECK(test::rows_of(data) == "2.5 TRUE a, \"b\"|_ _ c|");
  CHECK(data.identifiers.at(0).cells.at(0) == "2024-03-01 12:00:00");
  CHECK_THAT(test::remarks_of(data), contains("Read the sheet 'Data'"));
  CHECK(read(bytes, {.sheet = "other"}) == "7.5 1|");
  CHECK(read(bytes, {.sheet = "3"}) == "7.5 1|");
  CHECK_THROWS_WITH(read(bytes, {.sheet = "None"}), contains("'Empty', 'Data', 'Other'"));
}

TEST_CASE("A sheet is read in pieces, and a damaged or oversized one is refused", "[io][xlsx]") {
  std::string rows = header;
  for (int i = 0; i < 3000; ++i)
    rows += concat("<row><c/><c><v>", test::measured(i), "</v></c>", std::string(400, ' '), "<c r='E'><v>",
                   i % 2, "</v></c></row>");
  const auto data = load(workbook(rows));
  CHECK((data.x.rows() == 3000 && lvq::detail::concat(data.x(2999, 0)) == test::measured(2999)));
  CHECK_THROWS_WITH(read(workbook(rows), {.max_bytes = 100000}), contains("limit of 100000 bytes"));
  CHECK_THROWS_WITH(read(workbook(header + "<row><c r='B3'><f>A1</f></c></row>")),
                    contains("cell 'B3': the formula has no saved value"));
  for (const char* bad :
       {"<row><c>", "<row r='1'/>", "<row><c r='ZZZZ3'/></row>", "<row><c t='s'><v>2</v></c></row>"})
    CHECK_THROWS_AS(read(workbook(header + bad)), lvq::FileError);
}

#else

TEST_CASE("Without libarchive, an archive gets a message that says what to do", "[io][archive]") {
  CHECK_THROWS_WITH(read("PK\x03\x04"), contains("libarchive-dev") && contains("unpack it"));
}

#endif

}  // namespace packed_test
