#pragma once

// Reads a table's rows in parallel. The text is cut into chunks at line ends. Whether a cut lies inside
// quotes is guessed from the number of quotes before it, and a chunk that did not start where the one before
// it stopped is read again, so the result and the first error are those of reading from the top.

#include "lvq/core/parallel.hpp"
#include "lvq/io/rounding.hpp"
#include "lvq/io/table/header.hpp"

namespace lvq::io::detail {

/// What one pass does with a column, and what it found there.
struct ColumnPass {
  Index slot = -1;                 ///< if not -1, numbers and gaps go to this column of the matrix
  std::uint64_t* cells = nullptr;  ///< if not null, the cells go here, for Body::cell
  bool watched = false;            ///< any cell that is not blank counts as a word
  bool has_words = false;          ///< the matrix lacks some of its cells
  Rounding rounding = {};
};

class Body {
 public:
  /// For each place that holds a row, its line; negative if the row has only separators. 0 for an unused
  /// place.
  List<Index> lines;
  Index repeated_headers = 0;

  /// A row needs `required` cells. A line that equals `header_text` is skipped.
  Body(Lines text, char separator, const Header& header, Index required, std::string_view header_text)
      : text_(text.rest),
        separator_(separator),
        header_(header),
        required_(required),
        header_text_(header_text) {
    cut();
    Index line = text.number + 1, places = 0;
    bool quoted = false;
    for (Chunk& chunk : chunks_) {
      chunk.start = chunk.begin;
      chunk.start_line = line;
      chunk.place = places;
      if (quoted) pass_open_quote(chunk);
      quoted = quoted != chunk.odd_quotes;
      line += chunk.line_ends;
      // A row starts a line, and all but a chunk's last have a byte per cell.
      chunk.places = std::min(chunk.line_ends + Index{!is_line_end(chunk.end[-1])},
                              (chunk.end - chunk.begin) / required + 1);
      places += chunk.places;
    }
    require<DataError>(places <= std::numeric_limits<int>::max(), header.place(),
                       ": the table has too many rows");
    reserve_large(lines, places);
    lines.resize(places);
  }

  const char* text() const { return text_.data(); }
  static Cell cell(const char* text, std::uint64_t packed) {
    return {{text + (packed >> 24U), (packed & 0xFFFFFFU) >> 1U}, (packed & 1U) != 0};
  }

  /// `x` and each column's `cells` have a row for each of `lines`.
  template <class T>
  void read(List<ColumnPass>& columns, View<T> x, char mark) {
    List<Findings> findings(chunks_.size());
    const auto attempt = [&](Index k) {
      try {
        findings[k] = {List<Rounding>(x.cols), List<char>(columns.size(), 0)};
        read_chunk(chunks_[k], columns, x, mark, findings[k]);
      } catch (const DataError&) {
        findings[k].error = std::current_exception();
      }
    };
    parallel_for(chunks_.size(), 1, [&](Index k, Index) { attempt(k); });
    repeated_headers = 0;
    for (Index k = 0; k < chunks_.size(); ++k) {
      if (k > 0 && chunks_[k].start != findings[k - 1].stop) {
        chunks_[k].start = findings[k - 1].stop;
        chunks_[k].start_line = findings[k - 1].stop_line;
        const FloatMode as_in_parallel_for;
        attempt(k);
      }
      if (findings[k].error) std::rethrow_exception(findings[k].error);
      repeated_headers += findings[k].headers;
      for (Index j = 0; j < columns.size(); ++j) {
        if (findings[k].has_words[j] != 0) columns[j].has_words = true;
        if (columns[j].slot >= 0) columns[j].rounding.merge(findings[k].rounding[columns[j].slot]);
      }
    }
  }

 private:
  /// It owns the rows that start in [begin, end), of which the first is at `start`.
  struct Chunk {
    const char *begin, *end, *start = nullptr;
    Index line_ends = 0, start_line = 0, place = 0, places = 0;
    bool odd_quotes = false;
  };

  struct Findings {
    List<Rounding> rounding;
    List<char> has_words;
    const char* stop = nullptr;
    Index stop_line = 0, headers = 0;
    std::exception_ptr error = {};
  };

  /// The compiler makes vector code of a fixed block.
  static Index count_of(char wanted, const char* first, const char* last) {
    first += std::min(std::string_view(first, last).find(wanted), static_cast<std::size_t>(last - first));
    Index count = 0;
    for (; last - first >= 128; first += 128) {
      unsigned char in_block = 0;
      for (int i = 0; i < 128; ++i)
        in_block = static_cast<unsigned char>(in_block + (first[i] == wanted ? 1 : 0));
      count += in_block;
    }
    return count + std::count(first, last, wanted);
  }

  void cut() {
    // Each chunk keeps some bytes per column, so a wide table gets few chunks.
    const auto size = static_cast<std::size_t>(
        std::max<Index>(1 << 18, std::min(std::ssize(text_) / 8, 1024 * header_.size())));
    for (Lines rest{text_}; !rest.rest.empty();) {
      const char* const begin = rest.rest.data();
      rest.rest.remove_prefix(std::min(size, rest.rest.size()));
      std::string_view line;
      rest.next(line);
      chunks_.push_back({begin, rest.rest.data()});
    }
    parallel_for(chunks_.size(), 1, [&](Index k, Index) {
      Chunk& chunk = chunks_[k];
      const std::string_view part(chunk.begin, chunk.end);
      chunk.odd_quotes = count_of('"', chunk.begin, chunk.end) % 2 != 0;
      chunk.line_ends = count_of('\n', chunk.begin, chunk.end);
      for (std::size_t at = part.find('\r'); at != npos; at = part.find('\r', at + 1))
        chunk.line_ends += Index{at + 1 == part.size() || part[at + 1] != '\n'};
    });
  }

  /// A stray quote, as in 5", misleads the count; then no later line closes it, and the cut stands.
  static void pass_open_quote(Chunk& chunk) {
    Lines rest{{chunk.begin, chunk.end}};
    for (std::string_view line; rest.number < 100 && rest.next(line);) {
      if (std::count(line.begin(), line.end(), '"') % 2 == 0) continue;
      chunk.start = rest.rest.data();
      chunk.start_line += rest.number;
      return;
    }
  }

  template <class T>
  [[gnu::noinline]] void read_chunk(const Chunk& chunk, const List<ColumnPass>& columns, View<T> x, char mark,
                                    Findings& found) {
    CsvRows rows({{chunk.start, text_.data() + text_.size()}, chunk.start_line - 1}, separator_);
    const Index width = columns.size();
    const bool bare_numbers =
        mark != separator_ && !is_digit(separator_) && (separator_ | 32) != 'e' && separator_ != '-';
    const T missing = gap<T>();
    Index place = chunk.place;
    while (rows.position() < chunk.end) {
      if (rows.pass(header_text_)) {
        ++found.headers;
        continue;
      }
      const Index line = rows.line();
      const bool comment = *rows.position() == '#' || *rows.position() == '`';  // or Markdown's fence
      Index j = 0, filled = 0;
      Cell cell;
      for (bool more = true; more; more = rows.next_cell(), ++j) {
        const Index slot = j < width ? columns[j].slot : -1;
        double value = 0;
        if (slot >= 0 && bare_numbers && rows.read_number(mark, value)) {
          filled = j + 1;
          if (is_finite(value) && fits<T>(value)) {
            x(place, slot) = found.rounding[slot].template round<T>(value);
          } else {
            x(place, slot) = missing;
            if (!is_nan(value)) found.has_words[j] = 1;
          }
          continue;
        }
        if (const char* const flaw = rows.read_cell(cell)) refuse(line, j, flaw);
        if (!cell.raw.empty()) filled = j + 1;
        if (j >= width) continue;
        if (columns[j].cells != nullptr) {
          columns[j].cells[place] = packed(cell, line, j);
        } else if (slot >= 0) {
          const std::optional<double> number = to_number(cell.raw, mark);
          const bool usable = number && fits<T>(*number);
          x(place, slot) = usable ? found.rounding[slot].template round<T>(*number) : missing;
          if (!usable && !means_missing(cell.raw)) found.has_words[j] = 1;
        } else if (columns[j].watched && !cell.raw.empty()) {
          found.has_words[j] = 1;
        }
      }
      rows.next_line();
      if (j < required_ ? filled == 0 || (comment && j == 1) : j == 1 && filled == 0 && !cell.quoted)
        continue;
      if (j < required_ || filled > width) refuse_shape(line, filled > width ? filled : j);
      for (; j < width; ++j) {
        if (columns[j].cells != nullptr) columns[j].cells[place] = 0;
        if (columns[j].slot >= 0) x(place, columns[j].slot) = missing;
      }
      lines[place++] = filled > 0 ? line : -line;
    }
    std::fill(lines.begin() + place, lines.begin() + chunk.place + chunk.places, 0);
    found.stop = rows.position();
    found.stop_line = rows.line();
  }

  /// 40 bits of offset, 23 of size, and whether it is quoted.
  std::uint64_t packed(const Cell& cell, Index line, Index column) const {
    if (cell.raw.size() >= 1U << 23U) refuse(line, column, "the cell has over 8 MB");
    return static_cast<std::uint64_t>(cell.raw.data() - text_.data()) << 24U | cell.raw.size() << 1U |
           (cell.quoted ? 1U : 0U);
  }

  [[noreturn, gnu::cold]] void refuse(Index line, Index column, const char* cause) const {
    fail<DataError>(header_.place(line, column), ": ", cause);
  }

  [[noreturn]] void refuse_shape(Index line, Index cells) const {
    fail<DataError>(header_.place(line, std::min(cells, header_.size())), ": the row has ",
                    counted(cells, "cell"), ", but ",
                    header_.present() ? "the header has " : "most rows have ", header_.size());
  }

  std::string_view text_;
  char separator_;
  const Header& header_;
  Index required_;
  std::string_view header_text_;
  List<Chunk> chunks_;
};

}  // namespace lvq::io::detail
