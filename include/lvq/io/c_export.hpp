#pragma once

#include <charconv>
#include <string>
#include <string_view>

#include "lvq/analysis/geometry.hpp"

namespace lvq::io {
namespace detail {

using namespace lvq::detail;

/// Anything but plain ASCII becomes an octal escape, so no text can end the literal or form a trigraph.
inline std::string string_literal(std::string_view text) {
  require(text.size() <= 4095, "C99 limits a name to 4,095 bytes, but one has ", text.size());
  std::string literal = "\"";
  for (const char c : text) {
    const unsigned byte = static_cast<unsigned char>(c);
    const bool plain =
        byte >= ' ' && byte < 0x7F && std::string_view("\"\\?*").find(c) == std::string_view::npos;
    literal += plain ? std::string(1, c) : detail::concat('\\', byte >> 6U, byte >> 3U & 7U, byte & 7U);
  }
  return literal + '"';
}

/// The shortest text that gives the same value again.
template <class T>
std::string number_literal(T value) {
  char text[32];
  return std::string(text,
                     std::to_chars(text, text + sizeof(text), value, std::chars_format::scientific).ptr) +
         (sizeof(T) == 4 ? "f" : "");
}

/// Collects the header. In its code, @ stands for the prefix; the user's names never pass through that.
template <class T>
class Writer {
 public:
  explicit Writer(std::string prefix) : prefix_(std::move(prefix)) {}

  void code(std::string_view lines) {
    for (const char c : lines) c == '@' ? text += prefix_ : text += c;
  }

  void array(std::string_view type, std::string_view name, const std::vector<std::string>& items) {
    code(detail::concat("static const ", type, " @_", name, '[', items.size(), "] = {"));
    for (std::size_t i = 0; i < items.size(); ++i) text += (i % 6 == 0 ? "\n  " : " ") + items[i] + ',';
    text += "\n};\n";
  }

  void strings(std::string_view name, std::vector<std::string> items) {
    for (std::string& item : items) item = string_literal(item);
    array("char *const", name, items);
  }

  void integers(std::string_view name, const List<Index>& values) {
    std::vector<std::string> items;
    for (const Index value : values) items.push_back(detail::concat(value));
    array("int", name, items);
  }

  void reals(std::string_view name, const List<Matrix<double>>& matrices) {
    std::vector<std::string> items;
    for (const Matrix<double>& matrix : matrices) {
      for (Index i = 0; i < matrix.size(); ++i)
        items.push_back(number_literal(static_cast<T>(matrix.data()[i])));
    }
    array("@_real", name, items);
  }

  std::string text;

 private:
  std::string prefix_;
};

/// The statements that add prototype k's distance, or something in the same order, to d, given u = z - w.
inline std::string distance_code(const MetricShape& metric, Index rank) {
  const std::string each = "  for (j = 0; j < @_WIDTH; ++j) ", gap = "(u[j] < 0 ? -u[j] : u[j])";
  std::string squares = each + "d += u[j] * u[j];\n";
  if (metric.relevances.size() > 0) return each + "d += @_relevances[j] * u[j] * u[j];\n";
  if (metric.p != 2) {
    if (metric.p == 1) return each + "d += " + gap + ";\n";
    std::string largest = each + "d = " + gap + " > d ? " + gap + " : d;\n";
    if (!detail::is_finite(metric.p)) return largest;
    const std::string p = number_literal(metric.p);
    return "  double sum = 0;\n" + largest + each + "sum += d > 0 ? pow(" + gap + " / d, " + p +
           ") : 0;\n  d *= (@_real)pow(sum, 1 / " + p + ");\n";
  }
  if (rank == 0) return squares;
  std::string code = detail::concat("  int i;\n  for (i = 0; i < ", rank, "; ++i) {\n",
                                    "    const @_real *row = @_matrices + ((long)@_owners[k] * ", rank,
                                    " + i) * @_FEATURES;\n", "    @_real t = @_dot(row, u);\n");
  if (!metric.matrices.empty()) return code + "    d += t * t;\n  }\n";
  if (metric.bounds.size() > 0) {
    code += detail::concat("    const @_real bound = @_bounds[(long)k * ", rank, " + i];\n",
                           "    t = t > bound ? bound : (t < -bound ? -bound : t);\n");
  }
  return code + "  " + each + "u[j] -= t * row[j];\n  }\n" + squares;
}

inline constexpr std::string_view dot_code = R"(
static inline @_real @_dot(const @_real *a, const @_real *b) {
  @_real sum = 0;
  int j;
  for (j = 0; j < @_FEATURES; ++j) sum += a[j] * b[j];
  return sum;
}
)";

inline constexpr std::string_view search_code = R"(  for (k = 0; k < @_PROTOTYPES; ++k) {
    @_real d;
    for (j = 0; j < @_WIDTH; ++j) u[j] = z[j] - @_prototypes[(long)k * @_WIDTH + j];
    d = @_rule[2 * @_classes[k]] * @_distance(u, k) + @_rule[2 * @_classes[k] + 1];
    if (k == 0 || d < least) {
      least = d;
      best = k;
    }
  }
  return @_classes[best];
}

/* The predicted class's name, or a null pointer. */
static inline const char *@_predict_label(const float *x) {
  const int c = @_predict(x);
  return c < 0 ? 0 : @_labels[c];
}

/* The name of x[j]. */
static inline const char *@_feature_name(int j) { return @_feature_names[j]; }

#endif
)";

}  // namespace detail

/// A vector model as one C99 header that allocates nothing. It defines `int PREFIX_predict(const float *x)`,
/// which takes raw features and gives an index into PREFIX_labels[].
template <class T>
std::string c_header(const Model<T>& model, const std::string& prefix = "model") {
  const auto letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  require(!prefix.empty() && letter(prefix[0]) &&
              std::all_of(prefix.begin(), prefix.end(),
                          [&](char c) { return letter(c) || c == '_' || (c >= '0' && c <= '9'); }),
          "the prefix must be a letter followed by letters, digits and underscores");
  const detail::Geometry g = detail::geometry_of(model, "C export");
  const InputMap<T>& input = model.input();
  require(input.plain() && !g.shape().angular, "the C export takes plain numbers, and no angles");
  require(sizeof(T) == 4 || (input.center().array().abs() <= 1e5 * input.scale().array()).all(),
          "the header takes float, which would blur these data: a feature's centre is over 100,000 times its "
          "spread; subtract the offset before training");
  const MetricShape& metric = g.shape();
  const List<Matrix<double>>& matrices = metric.matrices.empty() ? metric.bases : metric.matrices;
  const Index rank = matrices.empty() ? 0 : matrices[0].rows();
  // One matrix for all is applied to the sample once, and to the prototypes here.
  const bool projected = metric.matrices.size() == 1;
  const std::string distance = detail::distance_code(metric, projected ? 0 : rank);

  detail::Writer<T> out(prefix);
  out.code(
      "/* A nearest-prototype classifier, written by lvq. Call @_predict. */\n#ifndef @_LVQ_H\n#define "
      "@_LVQ_H\n\n");
  if (distance.find("pow(") != std::string::npos) out.code("#include <math.h>\n\n");
  out.code(detail::concat(
      "#define @_FEATURES ", input.features(), "\n#define @_CLASSES ", model.labels().size(),
      "\n#define @_PROTOTYPES ", g.classes.size(), "\n#define @_WIDTH ", projected ? rank : input.features(),
      " /* of a stored prototype */\n\ntypedef ", sizeof(T) == 4 ? "float" : "double", " @_real;\n\n"));
  out.strings("labels", model.class_names());
  out.strings("feature_names", model.feature_names());
  out.integers("classes", g.classes);
  out.reals("center", unstack(input.center(), 1));
  out.reals("factor", unstack(input.factor(), 1));
  const bool clips = input.low().size() > 0;
  if (clips) out.reals("low", unstack(input.low(), 1));
  if (clips) out.reals("high", unstack(input.high(), 1));
  Matrix<double> rule(model.labels().size(), 2);
  for (Index c = 0; c < rule.rows(); ++c) rule.row(c) << g.rule.factor(c), g.rule.offset(c);
  out.reals("rule", {rule});
  out.reals("prototypes",
            {projected ? kernel::product<double>(g.metric->prototypes, kernel::transposed(metric.matrices[0]))
                       : g.metric->prototypes});
  if (metric.relevances.size() > 0) out.reals("relevances", {metric.relevances});
  if (rank > 0) {
    if (metric.bounds.size() > 0) out.reals("bounds", {metric.bounds});
    if (!projected)
      out.integers("owners", metric.matrices.empty() ? detail::indices(g.classes.size()) : metric.owner);
    out.reals("matrices", matrices);
    out.code(detail::dot_code);
  }
  out.code(
      "\n/* u is the sample less prototype k. */\nstatic inline @_real @_distance(@_real *u, int k) {\n  "
      "@_real d = 0;\n  int j;\n" +
      distance + "  (void)j;\n  (void)k;\n  return d;\n}\n");
  out.code(R"(
/* Takes @_FEATURES values in the training file's order and units.
   Gives an index into @_labels, or -1 if a value is NaN or infinite. */
static inline int @_predict(const float *x) {
  @_real z[@_FEATURES], u[@_WIDTH], least = 0;
  int j, k, best = 0;
  for (j = 0; j < @_FEATURES; ++j) {
    z[j] = (x[j] - @_center[j]) * @_factor[j];
    if (!(z[j] * 0 <= 0)) return -1;
  }
)");
  if (clips)
    out.code(
        "  for (j = 0; j < @_FEATURES; ++j) z[j] = z[j] < @_low[j] ? @_low[j] : (z[j] > @_high[j] ? "
        "@_high[j] : z[j]);\n");
  if (projected) {
    out.code(
        "  for (j = 0; j < @_WIDTH; ++j) u[j] = @_dot(@_matrices + (long)j * @_FEATURES, z);\n"
        "  for (j = 0; j < @_WIDTH; ++j) z[j] = u[j];\n");
  }
  out.code(detail::search_code);
  return out.text;
}

}  // namespace lvq::io
