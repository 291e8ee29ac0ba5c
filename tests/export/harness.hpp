#pragma once

// Compiles exported headers strictly, runs them under UBSan, and reads what they print.

#include <sstream>

#include "lvq/export/c_export.hpp"
#include "lvq/io/file.hpp"
#include "support/files.hpp"
#include "support/zoo.hpp"

namespace export_test {

using lvq::Index;
using lvq::Precision;
using lvq::detail::concat;

inline constexpr Precision precisions[] = {Precision::floating, Precision::int16, Precision::int8};

/// One C file with several headers, whose prefixes are m0, m1, and so on.
class CProgram {
 public:
  template <class T>
  lvq::CExport<T> add(const lvq::Model<T>& model, lvq::ExportOptions options = {}) {
    prefix_ = options.prefix = concat('m', count_++);
    lvq::CExport<T> device(model, options);
    folder_.write(prefix_ + ".h", device.header());
    source_ += concat("#include \"", prefix_, ".h\"\n");
    return device;
  }

  /// Statements for main(), in which @ is the last prefix. They print numbers with show().
  void run_block(std::string_view statements) {
    main_ += "{\n";
    for (const char c : statements) c == '@' ? main_ += prefix_ : main_ += c;
    main_ += "\n}\n";
  }

  /// The same for each sample, with `x`, `steps` and its number `i`.
  template <class T>
  void run_on(const lvq::Model<T>& model, const std::type_identity_t<lvq::Samples<T>>& x,
              std::string_view statements) {
    const lvq::ThreadLimit in_order(1);
    std::string bytes;
    lvq::detail::c_export::for_each_input<T>(
        model, {model.input(), false}, x, [&](Index, lvq::ConstView<float> sample) {
          const auto steps = static_cast<float>(sample.rows);
          bytes.append(reinterpret_cast<const char*>(&steps), 4);
          bytes.append(reinterpret_cast<const char*>(sample.data),
                       static_cast<std::size_t>(4 * sample.rows * sample.cols));
        });
    const std::string name = concat("samples", files_++);
    folder_.write(name, bytes);
    run_block(concat("FILE *file = fopen(\"", name, "\", \"rb\");\nint i, steps;\n",
                     "for (i = 0; (steps = next(file, @_FEATURES)) > 0; ++i) {\n", statements,
                     "\n}\nfclose(file);"));
  }

  /// What it prints. It must compile as C++ too.
  std::string output(const std::string& flags = "-fsanitize=undefined -fno-sanitize-recover=all") const {
    folder_.write("main.c", source_ + R"(#include <math.h>
#include <stdio.h>
#define show(value) printf("%.9g\n", (double)(value))
float x[20000];
int next(FILE *file, int columns) {
  return fread(x, 4, 1, file) == 1 ? (int)fread(x, 4 * (size_t)columns, (size_t)x[0], file) : 0;
}
int main(void) {
)" + main_ + "return 0;\n}\n");
    const std::string strict =
        " -Wall -Wextra -Wconversion -Wshadow -Wdouble-promotion -pedantic -Werror main.c ";
    const std::string command =
        concat("cd '", folder_.path().string(), "' && c++ -x c++ -std=c++11 -fsyntax-only", strict,
               "&& cc -std=c99 ", flags, strict, "-o main -lm && ./main > out");
    REQUIRE(std::system(command.c_str()) == 0);
    return lvq::io::read_file(folder_.path() / "out");
  }

  template <class... Flags>
  lvq::List<double> numbers(const Flags&... flags) const {
    std::istringstream text(output(flags...));
    lvq::List<double> all;
    for (double value = 0; text >> value;) all.push_back(value);
    REQUIRE(text.eof());
    return all;
  }

 private:
  test::TemporaryDirectory folder_;
  std::string prefix_, source_, main_;
  int count_ = 0, files_ = 0;
};

/// The program's numbers, to be taken in order.
class Printed {
 public:
  explicit Printed(lvq::List<double> numbers) : numbers_(std::move(numbers)) {}

  lvq::Matrix<double> take(Index rows, Index cols) {
    REQUIRE(at_ + rows * cols <= numbers_.size());
    at_ += rows * cols;
    return lvq::ConstView<double>(numbers_.data() + at_ - rows * cols, rows, cols).copy();
  }
  std::vector<int> classes(Index count) {
    const lvq::Matrix<double> all = take(count, 1);
    return {all.data(), all.data() + count};
  }

 private:
  lvq::List<double> numbers_;
  Index at_ = 0;
};

/// Integer inputs that strain every sum: each column at one of its extremes. The further call must agree with
/// the first, and keep its shares in range.
inline constexpr std::string_view extremes = R"(
uint32_t seed = 1; int round, j, wrong = 0;
for (round = 0; round < 150; ++round) {
  int32_t fixed[@_FEATURES]; @_assessment out; int c;
  for (j = 0; j < @_FEATURES; ++j) {
    seed = seed * 1664525u + 1013904223u;
    fixed[j] = (round == 0 || (round > 1 && seed >> 31) ? 1 : -1) * (round % 4 == 3 ? (int32_t)(seed >> 15 & 0x7FFF) : 0x7FFFFFFF);
  }
  c = @_assess_fixed(fixed, &out);
  wrong += c < 0 || c >= @_CLASSES || c != @_predict_fixed(fixed) || out.margin > @_ONE;
}
if (wrong) return 1;)";

inline double least_agreement(Precision precision) {
  return precision == Precision::floating ? 1 : (precision == Precision::int16 ? 0.995 : 0.98);
}

/// At every precision, the C code gives what the library says that it gives, and that is the model's class.
/// The labels are 0, 1, and so on.
template <class T>
class SameClasses {
 public:
  void add(const lvq::Model<T>& model, const std::type_identity_t<lvq::Samples<T>>& x) {
    for (const Precision precision : precisions) {
      CAPTURE(model.kind(), precision, expected_.size());
      const lvq::CExport<T> device = program_.add(model, {.precision = precision});
      CHECK(device.check(x).agreement >= least_agreement(precision));
      expected_.push_back(device.predict(x));
      program_.run_on(model, x, "show(@_predict(x));");
      if (precision == Precision::floating || !model.input().plain()) continue;
      // The library's doubles do not wrap, so a sum that does in C shows as another class.
      const lvq::Matrix<T> corners = static_cast<T>(1e12) * lvq::Random(5).normal<T>(20, x.cols());
      expected_.push_back(device.predict(corners));
      program_.run_on(model, corners, "show(@_predict(x));");
      program_.run_block(extremes);
    }
  }

  void check() {
    Printed printed(program_.numbers());
    for (Index m = 0; m < expected_.size(); ++m) {
      CAPTURE(m);
      CHECK(printed.classes(std::ssize(expected_[m])) == expected_[m]);
    }
  }

 private:
  CProgram program_;
  lvq::List<std::vector<int>> expected_;
};

}  // namespace export_test
