#pragma once

// Which format a file has: by its first bytes or lines, and else by its name.

#include "lvq/io/formats/idx.hpp"
#include "lvq/io/formats/image.hpp"
#include "lvq/io/formats/npy.hpp"
#include "lvq/io/table/names.hpp"

namespace lvq::io::detail {

enum class Format { table, arff, workbook, array, ts, fasta, image, folder };

/// Throws FileError, with what to do, for a format that people have and we do not read.
inline void refuse_foreign(std::string_view bytes, std::string_view name) {
  using namespace std::string_view_literals;
  struct Foreign {
    std::size_t offset;
    std::string_view magic;
    const char* what;
    const char* advice = "export the table as CSV";
  };
  static constexpr Foreign formats[] = {
      {0, "\xD0\xCF\x11\xE0", "an old (.xls) or encrypted workbook",
       "save it as .xlsx or CSV, without a password"},
      {0, "PAR1\x15", "a Parquet file", "convert it, as pandas.read_parquet(...).to_csv(...) does"},
      {0, "ARROW1\0"sv, "an Arrow or Feather file",
       "convert it, as pandas.read_feather(...).to_csv(...) does"},
      {0, "$FL2", "an SPSS file"},
      {0, "$FL3", "an SPSS file"},
      {0, "<stata_dta>", "a Stata file"},
      {12, "\xC2\xEA\x81\x60\xB3\x14\x11\xCF", "a SAS file"},
      {0, "HEADER RECORD*******", "a SAS transport file"},
      {0, "RDX", "an R data file", "export the table with write.csv"},
      {0, "X\n\0\0\0"sv, "an R data file", "export the table with write.csv"},
      {0, "MATLAB ", "a MATLAB file", "export it as CSV or .npy"},
      {0, "\x89HDF", "an HDF5 file", "export it as CSV or .npy"},
      {0, "SQLite format 3", "an SQLite database"},
      {0, "\x80\x04\x95", "a Python pickle", "export it as CSV or .npy"},
      {0, "\x80\x05\x95", "a Python pickle", "export it as CSV or .npy"},
      {0, "%PDF-", "a PDF file"},
      {257, "ustar", "a tar archive", "unpack it"},
      {0, "7z\xBC\xAF", "a 7z archive", "unpack it"},
      {0, "Rar!\x1A", "a RAR archive", "unpack it"},
      {0, "\x28\xB5\x2F\xFD", "a Zstandard file", "unpack it"}};
  const bool binary = bytes.substr(0, 4096).find('\0') != npos;
  for (const Foreign& format : formats) {
    // A table's text may start with the same letters.
    const bool plain = std::all_of(format.magic.begin(), format.magic.end(),
                                   [](char c) { return is_letter(c) || c == ' '; });
    if (bytes.size() > format.offset && bytes.substr(format.offset).starts_with(format.magic) &&
        (binary || !plain))
      fail<FileError>(name, " is ", format.what, ", which is not read; ", format.advice);
  }
}

/// ARFF, .ts and FASTA show themselves in their first lines that are no comments.
inline Format text_format(std::string_view text) {
  Lines lines{text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0, std::size_t{1} << 20U)};
  for (std::string_view line; lines.next(line);) {
    if (line.empty() || line.front() == '#' || line.front() == '%') continue;
    if (line.front() == '>')
      return lines.next(line) && line.size() >= 8 && std::all_of(line.begin(), line.end(), is_letter)
                 ? Format::fasta
                 : Format::table;
    const std::string tag = folded(take_until(line, " \t"));
    if (tag == "@attribute") return Format::arff;
    if (tag == "@classlabel" || tag == "@targetlabel") return Format::ts;
    if (!tag.starts_with('@')) break;
  }
  return Format::table;
}

inline Format format_of(const Content& file) {
  const std::string_view bytes = file.bytes();
  if (is_npy(bytes) || is_idx(bytes)) return Format::array;
  if (is_zip(bytes)) return Format::workbook;
  if (is_png(bytes) || is_jpeg(bytes)) return Format::image;
  refuse_foreign(bytes, file.name);
  if (const Format format = text_format(bytes); format != Format::table) return format;
  const std::string extension = extension_of(file.inner_name);
  require<FileError>(!is_among(extension, "parquet feather sav dta json jsonl xml html htm"), file.name,
                     ": .", extension, " files are not read; export the table as CSV");
  if (is_image_name(file.inner_name)) return Format::image;
  if (is_among(extension, "npy idx")) return Format::array;
  if (is_among(extension, "fasta fa fas fna ffn")) return Format::fasta;
  return extension == "ts" ? Format::ts : extension == "arff" ? Format::arff : Format::table;
}

}  // namespace lvq::io::detail
