#pragma once

#include <locale>
#include <sstream>

#include "lvq/core/classes.hpp"
#include "lvq/training/fit_options.hpp"

namespace lvq::detail {

/// The options of a fit that name classes, which a front end knows by their texts and not by their labels.
struct ClassOptions {
  std::vector<std::string> class_weights, costs;
  std::optional<std::string> positive;

  void fields(const Archive& archive) {
    archive("class_weights", class_weights,
            {"class-weights", "Of the classes in training, each as CLASS=WEIGHT"});
    archive(
        "costs", costs,
        {"costs",
         "Of missing a class, each as CLASS=COST, or one for each class in order; they move the decision"});
    archive("positive", positive,
            {"positive",
             "Of two classes, the one that sensitivity and the threshold refer to; by default the rarer"});
  }

  void apply(const Labels& y, FitOptions& options) const {
    const Labels& all = options.classes.size() > 0 ? options.classes : y;
    if (!class_weights.empty()) options.class_weights = by_label(class_weights, all, "class-weights");
    if (!costs.empty()) options.costs = by_label(costs, all, "costs");
    if (positive) options.positive = label_of(*positive, all, "positive");
  }

 private:
  static List<int> listed(const Labels& y) {
    List<int> labels = distinct_labels(y.values);
    if (y.names.empty()) return labels;
    labels.resize(std::ssize(y.names));
    std::iota(labels.begin(), labels.end(), 0);
    return labels;
  }

  static int label_of(const std::string& name, const Labels& y, const char* flag) {
    for (const int label : listed(y)) {
      if (name == (y.names.empty() ? concat(label) : y.names.data()[label])) return label;
    }
    fail('`', flag, "` names '", name.substr(0, 60), "', which is not one of the classes");
  }

  /// A class that is named but has no sample, as may happen in a fold, is left out.
  static std::map<int, double> by_label(const List<std::string>& entries, const Labels& y, const char* flag) {
    const List<int> labels = listed(y), present = distinct_labels(y.values);
    std::map<int, double> values;
    for (Index i = 0; i < entries.size(); ++i) {
      const std::size_t sign = entries[i].rfind('=');
      require(sign != std::string::npos || entries.size() == labels.size(), '`', flag,
              "` needs CLASS=NUMBER, or a number for each of the ", labels.size(), " classes");
      const int label = sign != std::string::npos ? label_of(entries[i].substr(0, sign), y, flag) : labels[i];
      std::istringstream text(entries[i].substr(sign + 1));
      text.imbue(std::locale::classic());
      double value = 0;
      require(text >> value && text.eof(), '`', flag, "` holds '", entries[i].substr(0, 60),
              "', which does not end in a number");
      if (find_class(present, label) >= 0) values[label] = value;
    }
    return values;
  }
};

}  // namespace lvq::detail
