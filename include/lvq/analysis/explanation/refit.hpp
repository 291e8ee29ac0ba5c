#pragma once

// Cross-validating the very recipe that gave a fitted model, which its Provenance remembers.

#include "lvq/analysis/cross_validation.hpp"

namespace lvq::detail {

template <class T>
class Refit {
 public:
  /// `chooser` repeats the catalog's choice, if that made the model. Everything must outlive it.
  Refit(const Model<T>& model, const Samples<T>& x, const Labels& y, const Learner<T>& chooser)
      : model_(model), x_(x), labels_(model.own_labels(y)), chooser_(chooser) {
    // Settings may name classes.
    const List<std::string> names = model.description().class_names;
    const List<int> all = distinct_labels(labels_.values);
    if (names.empty() || all.empty() || all.front() < 0 ||
        std::max(all.back(), model.labels().back()) > 1 << 20)
      return;
    for (int label = 0; label <= std::max(all.back(), model.labels().back()); ++label) {
      const Index c = find_class(model.labels(), label);
      labels_.names.push_back(c >= 0 ? names[c] : concat("unknown class ", label));
    }
  }

  /// Why it cannot be done honestly; empty if it can.
  std::string obstacle() const {
    const Provenance& from = model_.provenance();
    if (!from.recipe)
      return "the model does not know a recipe that repeats its training, as after a warm start, sample "
             "weights or an earlier release";
    if (!from.chosen_by.empty() && !chooser_)
      return "a search chose the model, so each fold must search again: pass "
             "Recipe::that_chose(model)->learner()";
    if (from.grouped_by && !is_grouped_by(*from.grouped_by))
      return concat("training kept groups of rows together, so give --group ", *from.grouped_by, " here too");
    return {};
  }

  /// `adjust` sees the options of each fold's fit. Throws OptionError if there is an obstacle().
  CrossValidation run(const FoldOptions& folds, const InspectFold<T>& inspect,
                      const std::function<void(FitOptions&)>& adjust = {}) const {
    require(obstacle().empty(), "the model cannot be cross-validated: ", obstacle());
    const Learner<T> learner = model_.provenance().chosen_by.empty() ? learner_of(model_) : chooser_;
    const Learner<T> adjusted = [&](const Samples<T>& x, const Labels& y, FitOptions options) {
      if (adjust) adjust(options);
      return learner(x, y, options);
    };
    return cross_validate(adjusted, x_, labels_, folds, model_.provenance().recipe.value_or(FitOptions{}),
                          inspect);
  }

 private:
  bool is_grouped_by(const std::string& columns) const {
    if (x_.facts() == nullptr || x_.facts()->groups.empty()) return false;
    for (std::size_t at = 0, end = 0; at < columns.size(); at = end + 2) {
      end = std::min(columns.find(", ", at), columns.size());
      if (!is_listed(columns.substr(at, end - at), x_.facts()->grouped_by)) return false;
    }
    return true;
  }

  const Model<T>& model_;
  const Samples<T>& x_;
  Labels labels_;
  const Learner<T>& chooser_;
};

}  // namespace lvq::detail
