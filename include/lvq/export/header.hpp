#pragma once

// The text of an exported header: its types and names, the stages of a Plan, and the functions to call.

#include "lvq/export/adaptation.hpp"
#include "lvq/export/plan.hpp"

namespace lvq {

/// In bytes.
struct ExportSize {
  Index bytes = 0;        ///< the constants in flash that PREFIX_predict needs
  Index all_bytes = 0;    ///< those of all functions, with the names of the classes
  Index stack_bytes = 0;  ///< the arrays of the deepest call, and 256 for its frames
  Index state_bytes = 0;  ///< what the caller holds in RAM: adapted prototypes, and a series' state
};

namespace detail::c_export {

class HeaderWriter {
 public:
  /// `feature_names` may be empty.
  HeaderWriter(const Plan& plan, const ExportOptions& options, const List<std::string>& class_names,
               const List<std::string>& feature_names)
      : plan_(plan), adapts_(options.adapt), out_(options.prefix, plan.arithmetic, variables()) {
    out_.code(opening_code);
    write_codes(class_names, feature_names);
    plan.inputs.write(out_);
    if (plan.recurrence) plan.recurrence->write(out_);
    plan.head->write(out_);
    write_entries(false);
    size.bytes = out_.bytes;
    write_names(class_names, feature_names);
    out_.code("\n#ifndef @_PREDICT_ONLY\n");
    plan.assessment.write_type(out_);
    plan.head->write_rest(out_);
    plan.assessment.write(out_, plan.head->unit(), plan.arithmetic);
    if (adapts_) write_adaptation(out_, prototype_head().projection());
    write_entries(true);
    out_.code(closing_code, {{"all", out_.bytes > 60'000}, {"some", size.bytes > 60'000}});
    measure();
  }

  std::string& text() { return out_.text; }
  ExportSize size;

 private:
  const PrototypeHead& prototype_head() const { return static_cast<const PrototypeHead&>(*plan_.head); }

  Variables variables() const {
    const Arithmetic& arithmetic = plan_.arithmetic;
    const CText numbers("", arithmetic);
    const bool series = plan_.recurrence.has_value();
    return {{"columns", plan_.inputs.columns.size()},
            {"classes", plan_.assessment.classes},
            {"prototypes", plan_.head->prototypes()},
            {"real", arithmetic.doubles ? "double" : "float"},
            {"precision", names_of(arithmetic.precision).data()[static_cast<int>(arithmetic.precision)]},
            {"most_cost", numbers.number(arithmetic.most_cost()) + (arithmetic.integer() ? "u" : "")},
            {"gap", CText("", {}).number(Inputs::gap)},
            {"gaps", plan_.inputs.columns.fills},
            {"math", !arithmetic.integer() && (series || plan_.head->needs_math())},
            {"has_probabilities", plan_.assessment.has_probabilities()},
            {"has_doubt", plan_.assessment.doubt.has_value()},
            {"series", series},
            {"adapt", adapts_}};
  }

  /// A macro for each class, column and level.
  void write_codes(const List<std::string>& class_names, const List<std::string>& feature_names) {
    const auto define = [&](std::string_view kind, const std::string& name, double value,
                            const std::string& text) {
      out_.code(concat("#define @_", kind, '_', name, value < 0 ? " (" : " ", out_.literal(value, false),
                       value < 0 ? ")" : ""));
      out_.verbatim(text == name ? "\n" : " /* " + string_literal(text) + " */\n");
    };
    Identifiers classes, columns, levels;
    out_.code("\n/* What @_predict gives. */\n");
    for (Index c = 0; c < class_names.size(); ++c)
      define("CLASS", classes(class_names[c]), static_cast<double>(c), class_names[c]);
    if (feature_names.empty() && plan_.inputs.columns.plain) return;
    out_.code("\n/* Each column's place in x, and the codes of its levels.$more */\n",
              {{"more", out_.integer() ? " A number's fixed form is x * 2 ^ SHIFT." : ""}});
    for (Index j = 0; j < plan_.inputs.columns.size(); ++j) {
      const Column& column = plan_.inputs.columns.all[j];
      const std::string text = j < feature_names.size() ? feature_names[j] : concat(j + 1),
                        name = columns(text);
      define("COLUMN", name, static_cast<double>(j), text);
      if (out_.integer() && !column.code.is_category())
        define("SHIFT", name, static_cast<double>(plan_.inputs.shift(j)), name);
      for (Index k = 0; k < column.level_codes.size(); ++k) {
        const std::string& level = column.code.levels.data()[k];
        if (!level.empty())
          define("LEVEL", levels(concat(name, '_', Identifiers()(level))), column.level_codes[k], level);
      }
    }
  }

  void write_names(const List<std::string>& class_names, List<std::string> feature_names) {
    for (Index j = feature_names.size(); j < plan_.inputs.columns.size(); ++j)
      feature_names.push_back(concat(j + 1));
    const auto strings = [&](std::string_view name, const List<std::string>& all) {
      out_.code(concat("static const char *const @_", name, '[', all.size(), "] = {"));
      for (Index i = 0; i < all.size(); ++i)
        out_.verbatim((i % 6 == 0 ? "\n  " : " ") + string_literal(all[i]) + ',');
      out_.verbatim("\n};\n");
    };
    out_.code(
        "\n/* Names. An AVR copies these two tables to RAM if they are used; @_copy_label reads flash. */\n");
    strings("labels", class_names);
    strings("feature_names", feature_names);
    Table letters, starts;
    std::size_t longest = 0;
    for (const std::string& name : class_names) {
      starts.values.push_back(static_cast<double>(letters.size()));
      for (const char c : name + '\0') letters.values.push_back(static_cast<unsigned char>(c));
      longest = std::max(longest, name.size());
    }
    out_.table("letter", "char", letters);
    out_.table("label_start", "int", starts);
    out_.code(names_code, {{"size", longest + 1}});
  }

  /// One function to call. In integers its name ends in _fixed, and one for floats converts and calls it.
  struct Entry {
    std::string name, comment;
    bool adapted = false;
    std::string parameters, arguments;  ///< those after the sample
    std::string result;                 ///< from `work`, `prototype` and `clipped`
  };

  void write_entries(bool further) {
    const std::string predict = plan_.recurrence ? "classify" : "predict",
                      decide = "@_decide(&work, &prototype)", assess = "@_assess_work(&work, clipped, out)",
                      into = ", @_assessment *out";
    const List<Entry> first = {{predict,
                                plan_.recurrence ? "The class of the steps so far, or -1 before the first."
                                                 : "The class, or -1 if a value is refused.",
                                false, "", "", decide}};
    List<Entry> others = {
        {"assess", "The same, and then it also fills `out`.", false, into, ", out", assess}};
    if (adapts_) {
      others.push_back(
          {"adapt",
           "Learns that the sample is of class `label`, at a rate from 0 to @_ONE. Gives the class that it\n "
           "  predicted before, or -1 if it refuses anything and so changes nothing.",
           true, ", int label, @_share rate", ", label, rate", "@_adapt_work(own, &work, label, rate)"});
      others.push_back({predict + "_adapted", "These two use the prototypes in RAM.", true, "", "", decide});
      others.push_back({"assess_adapted", "", true, into, ", out", assess});
    }
    for (const Entry& entry : further ? others : first) {
      const std::string own =
          entry.adapted ? concat(entry.name == "adapt" ? "" : "const ", "@_prototypes *own, ") : "";
      out_.code(
          entry_code,
          {{"name", entry.name},
           {"comment", entry.comment},
           {"adapted", entry.adapted},
           {"state", concat(own, "const @_state *state", entry.parameters)},
           {"inputs", concat(own, out_.integer() ? "const int32_t *x" : "const float *x", entry.parameters)},
           {"floats", concat(own, "const float *x", entry.parameters)},
           {"arguments", concat(entry.adapted ? "own, " : "", "fixed", entry.arguments)},
           {"result", entry.result},
           {"decides", entry.result == decide},
           {"fixed", out_.integer() ? "_fixed" : ""},
           {"member", plan_.head->features_member()}});
    }
    if (plan_.recurrence && !further) out_.code(whole_series_code);
  }

  void measure() {
    const bool integer = plan_.arithmetic.integer();
    const Index value = integer ? 2 : (plan_.arithmetic.doubles ? 8 : 4), cost = integer ? 4 : value;
    const Index columns = plan_.inputs.columns.size();
    const Index series = plan_.recurrence ? plan_.recurrence->state_values() * value + 8 : 0;
    size.all_bytes = out_.bytes;
    size.stack_bytes =
        256 + plan_.head->working_values() * value + plan_.assessment.classes * cost +
        (integer ? 4 * columns : 0) +
        (plan_.recurrence ? series + (plan_.recurrence->working_values() + columns) * value : 0);
    size.state_bytes =
        series + (adapts_ ? plan_.head->prototypes() * prototype_head().projection().width() * value +
                                (integer ? 2 : 0)
                          : 0);
  }

  static constexpr std::string_view opening_code =
      R"(/* A classifier written by lvq, in $precision, for C99 and C++. It allocates nothing and has no variable of its own.

?series      @_start(&state), then @_feed(&state, x) for each step, and @_classify(&state) at any time
?series      @_assess(&state, &out)   also the prototype, the margin, and how far to trust the class
?!series      @_predict(x)         the class of @_FEATURES floats, in the training data's order and units
?!series?int      @_predict_fixed(x)   the same for int32_t values of x[j] * 2 ^ @_shift(j)
?!series      @_assess(x, &out)    also the prototype, the margin, and how far to trust the class

   Define @_PREDICT_ONLY to leave out all that a class alone does not need. */
#ifndef @_LVQ_H
#define @_LVQ_H

#include <stdint.h>
?math #include <math.h>
?!math?!int?has_probabilities #ifndef @_PREDICT_ONLY
?!math?!int?has_probabilities #include <math.h>
?!math?!int?has_probabilities #endif

#define @_FEATURES $columns
#define @_CLASSES $classes
#define @_PROTOTYPES $prototypes
#define @_HAS_PROBABILITIES $has_probabilities
#define @_HAS_DOUBT $has_doubt /* whether an assessment has `close` and `unlike` */

?gaps /* A missing value. NaN is one too, but only in a column where training met some. */
?gaps #define @_GAP ($gap)
?!gaps?int /* This model takes no missing values, and so refuses this one. */
?int #define @_GAP_FIXED (-0x7FFFFFFF - 1)
?gaps #define @_OTHER (-32767 - 1) /* a level that has no code below */
?gaps 
?int typedef int32_t @_input, @_sum;
?int typedef int16_t @_value;
?int typedef uint32_t @_cost;
?int typedef uint16_t @_share; /* a margin, a probability or a rate, from 0 to @_ONE */
?int #define @_ONE ((int32_t)32768)
?!int typedef float @_input;
?!int typedef $real @_real, @_value, @_sum, @_cost;
?!int typedef $real @_share; /* a margin, a probability or a rate, from 0 to @_ONE */
?!int #define @_ONE 1
#define @_MOST $most_cost /* above every distance and cost */

#ifdef __AVR__
#include <avr/pgmspace.h>
#define @_FLASH PROGMEM
#define @_READ_8(p) pgm_read_byte(p)
#define @_READ_16(p) pgm_read_word(p)
#define @_READ_32(p) pgm_read_dword(p)
?!int #define @_READ_REAL(p) pgm_read_float(p)
?!int typedef char @_needs_reals_of_4_bytes[sizeof(@_real) == 4 ? 1 : -1];
#else
#define @_FLASH
#define @_READ_8(p) (*(p))
#define @_READ_16(p) (*(p))
#define @_READ_32(p) (*(p))
?!int #define @_READ_REAL(p) (*(p))
#endif
)";

  static constexpr std::string_view entry_code = R"(
?comment /* $comment */
?series static inline int @_$name($state) {
?!series static inline int @_$name$fixed($inputs) {
  @_work work;
?decides   int prototype = 0;
?series   const int clipped = @_encode(state, work.z);
?!series   const int clipped = @_features(x, work.$member);
?adapt?adapted   work.own = own->centers;
?adapt?!adapted   work.own = 0;
  return clipped < 0 ? -1 : $result;
}
?int static inline int @_$name($floats) {
?int   int32_t fixed[@_FEATURES];
?int   return @_to_fixed(x, fixed) < 0 ? -1 : @_$name$fixed($arguments);
?int }
)";

  static constexpr std::string_view whole_series_code = R"(
/* The class of a whole series, step after step in x; or -1. */
static inline int @_predict(const float *x, int steps) {
  @_state state;
  @_start(&state);
  for (; steps > 0; --steps, x += @_FEATURES)
    if (@_feed(&state, x) < 0) return -1;
  return @_classify(&state);
}
)";

  static constexpr std::string_view names_code = R"(#define @_LABEL_SIZE $size

/* Writes class c's name, or nothing for -1, to @_LABEL_SIZE chars. Gives those. */
static inline char *@_copy_label(int c, char *name) {
  int i = 0;
  name[0] = 0;
  while (c >= 0 && c < @_CLASSES && (name[i] = @_letter(@_label_start(c) + i)) != 0) ++i;
  return name;
}

/* The predicted class's name, or a null pointer. */
?series static inline const char *@_predict_label(const float *x, int steps) {
?series   const int c = @_predict(x, steps);
?!series static inline const char *@_predict_label(const float *x) {
?!series   const int c = @_predict(x);
  return c < 0 ? 0 : @_labels[c];
}

/* The name of x[j]. */
static inline const char *@_feature_name(int j) { return @_feature_names[j]; }
)";

  static constexpr std::string_view closing_code = R"(
#endif
?some #ifdef __AVR__
?all?!some #if defined(__AVR__) && !defined(@_PREDICT_ONLY)
?all #error "the constants do not fit into the first 64 kB of an AVR's flash, where this header reads them"
?all #endif
#endif
)";

  const Plan& plan_;
  bool adapts_;
  CText out_;
};

}  // namespace detail::c_export
}  // namespace lvq
