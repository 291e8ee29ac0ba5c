#pragma once

// Why each row got its class, what would alter it, and whether it deserves
// doubt, in the user's columns and units.
//
//     for (const lvq::RowExplanation& row : lvq::explain_rows(model, data, {.fixed = {"age"}}))
//       for (const lvq::Reason& reason : row.reasons) std::cout << lvq::reason_text(reason,
//       model.feature_names());
//
// For RecLVQ the reasons are stretches of the series, and there is no change. It throws OptionError for an
// unknown column, and DataError for samples that the model cannot take.

#include <set>

#include "lvq/analysis/explanation/cell_text.hpp"
#include "lvq/analysis/explanation/change_search.hpp"
#include "lvq/analysis/explanation/series.hpp"

namespace lvq {

struct ExplainOptions {
  Index reasons = 3;
  std::vector<std::string> fixed = {};
  bool changes = true;
  std::optional<Index> most_changed = {};

  void fields(const Archive& archive) {
    archive("reasons", reasons, {"reasons", "For each row, at most", at_least(0).at_most(1000)});
    archive("fixed", fixed,
            {"fixed", "Columns that a change must leave alone, as it does categories and gaps"});
    archive("changes", changes, {"changes", "Finds the smallest change that alters the class"});
    archive("most_changed", most_changed,
            {"most-changed", "Columns in a change; by default 20, or more where those cannot do it",
             at_least(1)});
  }
};

/// A column that speaks for the predicted class and against the runner-up.
struct Reason {
  Index column = 0;
  std::string value;  ///< the row's cell: a number, a level or "missing"
  int side = 0;       ///< of a number: 1 if it counts for being high, and -1 for being low
  double share = 0;   ///< in all that speaks for the class
};

struct RowExplanation {
  int label = 0, runner_up = 0;
  std::optional<double> probability = {};  ///< of the label, if the model has_probabilities()
  double margin = 0;                       ///< (c_2 - c_1) / (c_2 + c_1) of the two least costs
  std::optional<Index> prototype = {};     ///< that wins; a CBC has none
  List<Reason> reasons = {};               ///< the strongest first
  List<Stretch> stretches = {};            ///< in their place, for a series
  std::optional<RowChange> change = {};    ///< absent if none was found

  /// These two are absent if the model has no Provenance::doubt.
  std::optional<bool> close = {};  ///< the margin is one at which a third of the held-out calls were wrong
  std::optional<bool> far = {};    ///< the row is unlike those of training
  std::optional<Index> far_column = {};  ///< if one cell makes it so: a value far out, or a new level
};

template <class T>
List<RowExplanation> explain_rows(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                                  const ExplainOptions& options = {});

namespace detail {

template <class T>
double probability_of(const Model<T>& model, const T* distances, Index c) {
  Buffer<double> p(1, model.labels().size());
  std::copy_n(distances, model.labels().size(), p.data());
  model.decision().to_probabilities(p.data(), model.labels().size());
  return p.data()[c];
}

/// Explains one block of rows.
template <class T>
class RowExplainer {
 public:
  RowExplainer(const FeatureSpace<T>& space, const Mapper<T>& mapper, Index first,
               std::span<RowExplanation> out)
      : space_(space),
        model_(space.model),
        mapper_(mapper),
        first_(first),
        out_(out.data()),
        x_(to_matrix(mapper.samples().slice(first, std::ssize(out)))),
        z_(x_.rows(), space.input.features()),
        rivals_(x_.rows(), std::min<Index>(3, space.classes() - 1)) {
    mapper.rows(first, z_);
  }

  void run(const ExplainOptions& options, const List<char>& fixed) {
    decide();
    for (Index i = 0; i < x_.rows() && model_.provenance().doubt; ++i) note_doubts(i);
    if (options.reasons > 0) find_reasons(options.reasons);
    if (!options.changes) return;
    List<RowChange> changes =
        ChangeSearch<T>(space_, x_, z_, contests_, rivals_, fixed, options.most_changed).run();
    for (Index i = 0; i < x_.rows(); ++i) {
      if (!changes[i].cells.empty()) out_[i].change = std::move(changes[i]);
    }
  }

 private:
  void decide() {
    contests_ = space_.contests(z_, [&](Index i, const T* distances, Index winner) {
      Index taken[4] = {winner};
      for (Index place = 0; place < rivals_.cols(); ++place)
        rivals_(i, place) = taken[place + 1] = space_.next_class(distances, {taken, taken + place + 1});
      if (model_.has_probabilities()) out_[i].probability = probability_of(model_, distances, winner);
    });
    for (Index i = 0; i < x_.rows(); ++i) {
      const Contest& contest = contests_[i];
      out_[i].label = model_.labels()[contest.winner];
      out_[i].runner_up = model_.labels()[contest.rival];
      out_[i].margin = contest.margin;
      if (contest.own_prototype >= 0) out_[i].prototype = contest.own_prototype;
    }
  }

  /// The distance sees only clipped values and what the metric weighs, so the cells are looked at too.
  void note_doubts(Index i) {
    const Doubt doubt = model_.provenance().doubt.value_or(Doubt{});
    const ColumnRanges& ranges = model_.provenance().ranges;
    double worst = 0;
    for (Index j = 0; j < x_.cols() && !ranges.empty(); ++j) {
      const double beyond = how_far_out(i, j, ranges);
      if (beyond > worst) out_[i].far_column = j;
      worst = std::max(worst, beyond);
    }
    out_[i].close = contests_[i].margin < doubt.close_margin;
    out_[i].far = worst > 0 || contests_[i].distance > doubt.far_distance ||
                  (!ranges.empty() && kernel::squared_norm(&z_(i, 0), z_.cols()) > ranges.far_square);
  }

  /// Positive beyond the limits, in their width. A category with very many levels is expected to have new
  /// ones.
  double how_far_out(Index i, Index j, const ColumnRanges& ranges) const {
    const T cell = x_(i, j);
    const ColumnCode& code = space_.input.code(j);
    if (!is_finite(cell) && level_of(cell) < 0) return 0;
    if (code.is_category())
      return code.levels.size() < 50 && mapper_.level_at(first_ + i, j, cell) < 0 ? 1e-9 : 0;
    const double low = ranges.far_low[j], high = ranges.far_high[j];
    return high > low ? std::max(cell - high, low - cell) / (high - low) : 0;
  }

  /// Divides the row's lead over a neutral point among the columns, by the gradient integrated from there. If
  /// nothing speaks for the class from halfway between the prototypes, the rival's prototype is that point.
  void find_reasons(Index count) {
    List<Index> rows = indices(x_.rows());
    divide_lead(rows, space_.midpoints(contests_), count);
    std::erase_if(rows,
                  [&](Index i) { return !out_[i].reasons.empty() || contests_[i].rival_prototype < 0; });
    List<Index> rivals;
    for (const Index i : rows) rivals.push_back(contests_[i].rival_prototype);
    if (!rows.empty()) divide_lead(rows, select_rows(space_.landmarks, rivals), count);
  }

  void divide_lead(const List<Index>& rows, const Matrix<T>& neutral, Index count) {
    const Index n = z_.cols();
    const List<Contest> pairs = select_rows(contests_, rows);
    Matrix<T> points(rows.size(), n), slopes = Matrix<T>::Zero(rows.size(), n);
    List<double> leads, parts(x_.cols());
    // Gauss's two points are exact up to a lead of degree 4. Corners need many.
    const int nodes = space_.smooth ? 2 : 24;
    for (int node = 0; node < nodes; ++node) {
      const T along =
          static_cast<T>(space_.smooth ? 0.5 + (node - 0.5) / std::sqrt(3.0) : (node + 0.5) / nodes);
      for (Index r = 0; r < rows.size(); ++r) {
        for (Index f = 0; f < n; ++f) points(r, f) = neutral(r, f) + along * (z_(rows[r], f) - neutral(r, f));
      }
      slopes += space_.slopes(points, pairs, leads);
    }
    for (Index r = 0; r < rows.size(); ++r) {
      std::fill(parts.begin(), parts.end(), 0.0);
      for (Index f = 0; f < n; ++f)
        parts[space_.input.column_of(f)] += slopes(r, f) * (z_(rows[r], f) - neutral(r, f));
      list_reasons(rows[r], parts, &neutral(r, 0), count);
    }
  }

  /// Those that weigh at least a twentieth of the first.
  void list_reasons(Index i, List<double>& parts, const T* neutral, Index count) {
    double total = 0;
    for (const double part : parts) total += std::max(part, 0.0);
    List<Reason>& reasons = out_[i].reasons;
    while (reasons.size() < count && total > 0) {
      const Index j = std::max_element(parts.begin(), parts.end()) - parts.begin(),
                  f = space_.input.code(j).first;
      const double share = std::exchange(parts[j], 0.0) / total;
      if (!reasons.empty() && 20 * share < reasons[0].share) return;
      const int side =
          space_.input.is_number(f) && is_finite(x_(i, j)) ? (z_(i, f) > neutral[f] ? 1 : -1) : 0;
      reasons.push_back({j, cell_text(mapper_.samples(), j, x_(i, j)), side, share});
    }
  }

  const FeatureSpace<T>& space_;
  const Model<T>& model_;
  const Mapper<T>& mapper_;
  Index first_;
  RowExplanation* out_;
  Matrix<T> x_, z_;
  Matrix<Index> rivals_;  // the next classes after each row's winner
  List<Contest> contests_;
};

/// A flag for each column.
template <class T>
List<char> named_columns(const Model<T>& model, const std::vector<std::string>& names, const char* option) {
  List<char> flags(model.features(), 0);
  if (names.empty()) return flags;
  const List<std::string> all = model.feature_names();
  const std::set<std::string_view> wanted(names.begin(), names.end()), known(all.begin(), all.end());
  for (const std::string& name : names)
    require(known.contains(name), '`', option, "` names '", name.substr(0, 60),
            "', which is not one of the model's columns");
  for (Index j = 0; j < flags.size(); ++j) flags[j] = wanted.contains(all[j]) ? 1 : 0;
  return flags;
}

template <class T>
List<RowExplanation> explain_each_series(const SequenceModel<T>& model, const Samples<T>& x,
                                         const ExplainOptions& options) {
  require(options.fixed.empty() && !options.most_changed,
          "`fixed` and `most_changed` do not apply to series");
  List<RowExplanation> rows(x.size());
  model.visit_distances(x, [&](Index i, const T* distances, Index winner) {
    const Index classes = model.labels().size();
    const auto [first, second] = two_least(distances, classes);
    rows[i].margin = second > 0 ? (second - first) / (second + first) : 0;
    if (model.has_probabilities()) rows[i].probability = probability_of(model, distances, winner);
  });
  parallel_for(x.size(), 1, [&](Index i, Index /*end*/) {
    const SeriesExplanation<T> why = explain_series(model, x[i]);
    rows[i].label = why.label;
    rows[i].runner_up = why.runner_up_label;
    rows[i].prototype = why.winner;
    rows[i].stretches = why.stretches;
    rows[i].stretches.resize(std::min(rows[i].stretches.size(), options.reasons));
  });
  return rows;
}

}  // namespace detail

template <class T>
List<RowExplanation> explain_rows(const Model<T>& model, const std::type_identity_t<Samples<T>>& x,
                                  const ExplainOptions& options) {
  ExplainOptions(options).fields(Archive::checking());
  require(options.changes || (options.fixed.empty() && !options.most_changed),
          "`fixed` and `most_changed` need `changes`");
  if (const auto* const series = dynamic_cast<const SequenceModel<T>*>(&model))
    return detail::explain_each_series(*series, x, options);
  const detail::FeatureSpace<T> space(model, "explanation by columns");
  const List<char> fixed = detail::named_columns(model, options.fixed, "fixed");
  space.check(x);
  const detail::Mapper<T> mapper(model.input(), x);
  List<RowExplanation> rows(x.size());
  detail::parallel_for(x.size(), space.block(), [&](Index begin, Index end) {
    detail::RowExplainer<T>(space, mapper, begin, {rows.data() + begin, rows.data() + end})
        .run(options, fixed);
  });
  return rows;
}

/// A reason in words, such as "glucose = 183 (high)". `columns` are the model's feature_names().
inline std::string reason_text(const Reason& reason, const std::vector<std::string>& columns) {
  return detail::concat(columns.data()[reason.column], " = ", reason.value,
                        reason.side == 0 ? "" : (reason.side > 0 ? " (high)" : " (low)"));
}

/// The row's reason or stretch in that place, such as "steps 12 to 30", counted from 1; empty if it has none.
inline std::string reason_text(const RowExplanation& row, Index place,
                               const std::vector<std::string>& columns) {
  if (place < row.reasons.size()) return reason_text(row.reasons[place], columns);
  if (place >= row.stretches.size()) return "";
  return detail::concat("steps ", row.stretches[place].begin + 1, " to ", row.stretches[place].end);
}

/// A change in words, such as "glucose: 183 -> 131; bmi: 33.6 -> 31.2". T is the model's scalar.
template <class T>
std::string change_text(const RowChange& change, const std::vector<std::string>& columns) {
  std::string text;
  for (const CellChange& cell : change.cells) {
    text +=
        detail::concat(text.empty() ? "" : "; ", columns.data()[cell.column], ": ",
                       detail::exact_text(static_cast<T>(cell.from)), " -> ", detail::exact_text(cell.to));
  }
  return text;
}

#ifdef LVQ_COMPILED
extern template List<RowExplanation> explain_rows(const Model<float>&, const Samples<float>&,
                                                  const ExplainOptions&);
#endif

}  // namespace lvq
