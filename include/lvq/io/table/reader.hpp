#pragma once

// From a Table to a Dataset. One pass writes the columns that start as numbers straight into the matrix and
// notes where the cells of the others are; a second is needed only if words turn up late. Then come the
// label, the rows that have one, the identifiers, the features and the groups, in that order.

#include "lvq/io/table/by_position.hpp"
#include "lvq/io/table/features.hpp"
#include "lvq/io/table/groups.hpp"
#include "lvq/io/table/label_guess.hpp"
#include "lvq/io/table/plan.hpp"

namespace lvq::io::detail {

template <class T>
class TableReader {
 public:
  /// If `paths` is a column, it names image files: it becomes the first identifier, and there are no
  /// features.
  TableReader(Table& table, const ReadOptions& options, const Schema* schema, Index paths = -1)
      : table_(table),
        options_(options),
        schema_(schema),
        paths_(paths),
        columns_(table.header, options, schema) {
    if (schema != nullptr) data_.class_names = schema->class_names;
    if (paths < 0) return;
    require(columns_.with(Role::feature).empty(), table.source.name,
            " lists images, so `keep` and `categorical` do not apply");
    columns_.spare_the_rest();
    columns_[paths].role = Role::aside;
  }

  Dataset<T> read() {
    Plan plan(table_, columns_, reads_labels(schema_), schema_ != nullptr ? &schema_->levels : nullptr);
    const DecimalMark mark(options_.decimal, table_, plan.numbers);
    data_.x.resize(table_.places(), plan.slots.size());
    platform::prefer_large_pages(data_.x.data(), sizeof(T) * static_cast<std::size_t>(data_.x.size()));
    table_.read(plan.passes, View<T>(data_.x), mark.mark(), !reads_labels(schema_));
    plan.read_late_words();
    examine_all();

    List<Index> features = columns_.matched;
    if (schema_ != nullptr && features.empty() && paths_ < 0)
      features = match_by_position(table_, columns_, *schema_, !options_.labels.empty());
    read_labels();
    if (schema_ == nullptr) features = choose_features();
    if (paths_ < 0) fill(features, plan, mark);
    pass_through();
    if (table_.repeated_headers() > 0)
      remark("Skipped ", counted(table_.repeated_headers(), "repeated header"), '.');
    return std::move(data_);
  }

 private:
  template <class... Parts>
  void remark(const Parts&... parts) {
    data_.remarks.push_back(concat(parts...));
  }

  void examine_all() {
    parallel_each(table_.columns(), table_.rows(), [&](Index j) {
      if (table_.has_text(j) && j != columns_.label) examine(table_, j, columns_[j]);
      if (table_.has_text(j) && j == columns_.label) table_.words(j);
    });
  }

  void read_labels() {
    Index& label = columns_.label;
    if (label < 0 && options_.labels.empty() && (schema_ == nullptr || (paths_ >= 0 && schema_->read_labels)))
      guess_label();
    if (label < 0) return;
    columns_[label].role = Role::label;
    data_.label_column = table_.header[label].empty() ? std::to_string(label + 1) : table_.header[label];
    if (!reads_labels(schema_)) return;
    if (schema_ == nullptr && options_.label_column.empty() && starts_as_measurement(table_, label)) {
      fail<DataError>(table_.place(0, label),
                      ": the column looks more like measurements than classes; name the labels' column with "
                      "`label_column`");
    }
    table_.read_text({label});
    const auto place = [&](Index row) { return table_.place(row, label); };
    set_classes(data_, table_.words(label), schema_, place, table_.declared(label) == Kind::category);
    if (!has_unlabelled(data_.y)) return;
    table_.keep_rows(data_.y);
    std::erase(data_.y, -1);
    examine_all();
  }

  void guess_label() {
    for (const Index j : columns_.with(Role::spare)) columns_[j].role = Role::open;  // beside image files
    if (paths_ >= 0) examine_all();
    if (schema_ == nullptr) {
      columns_.label = LabelGuess(table_, columns_).find();
      require<DataError>(columns_.label >= 0, table_.header.place(),
                         ": no column looks like the labels; name it with `label_column`; ",
                         table_.header.summary());
      remark("The labels are taken from ", table_.header.quoted(columns_.label),
             "; `label_column` names another column.");
    } else {
      columns_.label = find_label_by_content(table_, columns_.with(Role::open), *schema_, false);
      if (const Index named = LabelGuess(table_, columns_).find_certain(); named >= 0) columns_.label = named;
    }
    if (paths_ >= 0) columns_.spare_the_rest();
  }

  /// For training.
  List<Index> choose_features() {
    List<Index> features, identifiers, dates, texts, mixed;
    for (const Index j : columns_.with(Role::open, Role::feature)) {
      Column& column = columns_[j];
      if (column.blank) continue;
      if (column.role == Role::open && is_no_feature(column)) {
        column.role = Role::aside;
        (column.identifier ? identifiers : column.kind == Kind::date ? dates : texts).push_back(j);
        continue;
      }
      features.push_back(j);
      const bool asked = column.categorical || table_.declared(j) == Kind::category;
      if (!asked && column.kind == Kind::category && column.profile.numbers > 0) mixed.push_back(j);
    }
    const auto tell = [&](const List<Index>& left_out, const char* what) {
      if (!left_out.empty())
        remark("Left out as ", what, ": ", table_.header.quoted(left_out),
               "; `keep` makes a column a feature.");
    };
    tell(identifiers, identifiers.size() == 1 ? "an identifier" : "identifiers");
    tell(dates, "dates");
    tell(texts, "text that differs in most rows");
    if (!mixed.empty())
      remark("Read as categories, since words stand among the numbers: ", table_.header.quoted(mixed), '.');
    const List<Index> aside = columns_.with(Role::aside);
    require<DataError>(
        !features.empty() || paths_ >= 0, table_.header.place(), ": no column is left for the features; ",
        aside.empty() ? table_.header.summary() : "`keep` may bring back " + table_.header.quoted(aside),
        table_.columns() == 1 ? "; if the cells were not told apart, give the `separator`" : "");
    if (table_.header.present()) columns_.require_distinct_names(features);
    return features;
  }

  /// The levels of training, or null if the file shows the column's kind.
  const std::vector<std::string>* known_levels(Index feature) const {
    if (schema_ == nullptr || feature >= std::ssize(schema_->levels)) return nullptr;
    return schema_->levels.data() + feature;
  }

  bool is_category(Index feature, Index j) const {
    const Column& column = columns_[j];
    const auto* const known = known_levels(feature);
    if (known == nullptr)
      return column.categorical || (column.kind != Kind::number && column.kind != Kind::odd);
    require(!column.categorical || !known->empty(), "`categorical` names ", table_.header.quoted(j),
            ", which the model takes as numbers");
    return !known->empty();
  }

  void fill(const List<Index>& features, const Plan& plan, const DecimalMark& mark) {
    List<Index> categories, from_text, from_numbers;
    for (Index f = 0; f < features.size(); ++f) {
      if (is_category(f, features[f]) || plan.slot_of[features[f]] < 0) categories.push_back(features[f]);
    }
    table_.read_text(categories);
    for (Index f = 0; f < features.size(); ++f)
      (table_.has_text(features[f]) ? from_text : from_numbers).push_back(f);

    List<Feature<T>> cells(from_text.size());
    parallel_each(cells.size(), table_.rows(), [&](Index k) {
      const Index f = from_text[k], j = features[f];
      if (!is_category(f, j)) return cells[k].read_numbers(table_, j, mark);
      cells[k].read_categories(table_, j,
                               known_levels(f) != nullptr ? *known_levels(f) : std::vector<std::string>());
    });
    refuse_odd_cells(table_, cells, schema_ == nullptr);

    data_.levels.resize(static_cast<std::size_t>(features.size()));
    for (Index k = 0; k < cells.size(); ++k) {
      data_.levels.data()[from_text[k]] = std::move(cells[k].levels);
      check_rounding(cells[k].rounding, features[from_text[k]]);
    }
    for (const Index f : from_numbers) check_rounding(plan.passes[features[f]].rounding, features[f]);

    if (features != plan.slots || table_.place_of(table_.rows() - 1) >= table_.rows())
      rearrange(features, from_numbers, plan);
    data_.x.conservativeResize(table_.rows(), features.size());
    parallel_for(table_.rows(), std::max<Index>(16, grain_for(features.size())), [&](Index begin, Index end) {
      for (Index k = 0; k < cells.size(); ++k) {
        const List<int>& words = table_.words(features[from_text[k]]).of_row;
        for (Index i = begin; i < end; ++i) data_.x(i, from_text[k]) = cells[k].of_word[words[i]];
      }
    });

    if (schema_ != nullptr) data_.feature_names = schema_->feature_names;
    for (Index f = std::ssize(data_.feature_names); f < features.size() && table_.header.present(); ++f)
      data_.feature_names.push_back(table_.header[features[f]]);
  }

  void check_rounding(const Rounding& rounding, Index column) const {
    if (schema_ == nullptr && rounding.harmful())
      fail<DataError>(table_.place(0, column), ": ", rounding.why());
  }

  /// Drops the rows and columns that the first pass made room for in vain.
  void rearrange(const List<Index>& features, const List<Index>& from_numbers, const Plan& plan) {
    Matrix<T> x(table_.rows(), features.size());
    platform::prefer_large_pages(x.data(), sizeof(T) * static_cast<std::size_t>(x.size()));
    parallel_each(x.rows(), x.cols(), [&](Index i) {
      for (const Index f : from_numbers) x(i, f) = data_.x(table_.place_of(i), plan.slot_of[features[f]]);
    });
    data_.x.swap(x);
  }

  void pass_through() {
    List<Index> passed, repeating;
    for (const Index j : columns_.with(Role::aside, Role::spare)) {
      const Column& column = columns_[j];
      if (column.role == Role::spare && (column.blank || !is_no_feature(column))) continue;
      passed.insert(j == paths_ ? passed.begin() : passed.end(), j);
      const bool repeats = !column.running && column.profile.distinct() < column.profile.filled;
      if ((column.identifier || j == paths_) && repeats && !column.grouping && !is_row_index(table_, j))
        repeating.push_back(j);
    }
    data_.identifiers.resize(static_cast<std::size_t>(passed.size()));
    parallel_each(passed.size(), table_.rows(), [&](Index k) {
      Identifier& identifier = data_.identifiers.data()[k];
      identifier.name = table_.header.title(passed[k]);
      reserve_large(identifier.cells, table_.rows());
      identifier.cells.resize(static_cast<std::size_t>(table_.rows()));
    });
    parallel_each(table_.rows(), passed.size(), [&](Index i) {
      for (Index k = 0; k < passed.size(); ++k)
        data_.identifiers.data()[k].cells.data()[i] = table_.cell(i, passed[k]).text();
    });
    std::vector<std::string> remarks;
    find_groups(table_, columns_, repeating, data_.y, data_, schema_ == nullptr ? data_.remarks : remarks);
  }

  Table& table_;
  const ReadOptions& options_;
  const Schema* schema_;
  Index paths_;
  Columns columns_;
  Dataset<T> data_;
};

}  // namespace lvq::io::detail
