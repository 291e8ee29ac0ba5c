#pragma once

#include <functional>
#include <unordered_map>

#include "lvq/io/number.hpp"
#include "lvq/io/read_options.hpp"

namespace lvq::io::detail {

/// The same for spellings that probably mean one class: a and A, yes and "yes.", 1 and 1.0, but not 1 and 01.
inline std::string label_key(std::string_view label) {
  if (label.find_first_of(".,eE") != npos) {
    if (const auto value = to_number_any_mark(label)) return number_text(*value);
  }
  if (label.size() > 1 && label.ends_with('.')) label.remove_suffix(1);
  return folded(label);
}

/// Collects one label per sample, and numbers the classes: the model's first, then the others, sorted.
class Labels {
 public:
  /// `place` names a line or record in a message, from the number (at least 1) given to add().
  using Place = std::function<std::string(Index)>;

  Labels(const Schema* schema, Place place) : place_(std::move(place)), schema_(schema) {
    if (schema == nullptr) return;
    for (const std::string& name : schema->class_names) {
      by_name_.emplace(name, count());
      by_key_.emplace(label_key(name), count());
      classes_.push_back({name, 0});
    }
    known_ = classes_.size();
  }

  /// An empty label is a missing one.
  void add(const std::string& label, Index where) {
    if (schema_ != nullptr && !schema_->read_labels) return;
    if (label.empty()) {
      if (first_missing_ == 0) first_missing_ = where;
    } else {
      const auto found = by_name_.find(label);
      y_.push_back(found != by_name_.end() ? found->second : add_spelling(label, where));
    }
  }

  /// Labels may be missing only at prediction, and then all of them.
  void finish(std::vector<int>& y, std::vector<std::string>& names) {
    if (first_missing_ != 0 && (schema_ == nullptr || !y_.empty())) {
      fail<DataError>(place_(first_missing_), ": the label is missing");
    }
    const bool numeric = require_numbers_complete();
    List<Index> order = indices(classes_.size());
    std::sort(order.begin() + known_, order.end(), [&](Index i, Index j) {
      const Class& a = classes_[i];
      const Class& b = classes_[j];
      return numeric && a.value != b.value ? a.value < b.value : a.name < b.name;
    });
    List<int> rank(order.size());
    names.clear();
    for (const Index i : order) {
      rank[i] = static_cast<int>(names.size());
      names.push_back(classes_[i].name);
    }
    y = std::move(y_);
    for (int& label : y) label = rank[label];
  }

 private:
  struct Class {
    std::string name;
    Index where;
    std::optional<double> value = to_number_any_mark(name);
  };

  int count() const { return static_cast<int>(classes_.size()); }

  int add_spelling(const std::string& label, Index where) {
    const auto [entry, is_new] = by_key_.emplace(label_key(label), count());
    if (is_new) classes_.push_back({label, where});
    const Class& other = classes_[entry->second];
    const bool known = entry->second < known_;
    // Programs rewrite 1 as 1.0, so a model's class may come back that way.
    if (!is_new && !(known && other.value)) {
      fail<DataError>(place_(where), ": the label ", shown(label), " differs from ", shown(other.name), " (",
                      known ? "a class of the model" : place_(other.where), ") only in ",
                      folded(label) == folded(other.name) ? "letter case" : "notation",
                      "; spell them alike or rename one");
    }
    return by_name_[label] = entry->second;
  }

  /// Whether all classes are numbers. NA may name a class among words, but among numbers it is a gap.
  bool require_numbers_complete() const {
    const Class* gap = nullptr;
    Index numbers = 0;
    for (const Class& entry : classes_) {
      if (entry.value) {
        ++numbers;
      } else if (entry.where == 0 || !means_missing(entry.name) || folded(entry.name) == "none") {
        return false;
      } else if (gap == nullptr) {
        gap = &entry;
      }
    }
    if (gap != nullptr && numbers > 1)
      fail<DataError>(place_(gap->where), ": the label is missing (", shown(gap->name), ')');
    return gap == nullptr;
  }

  Place place_;
  const Schema* schema_;
  List<Class> classes_;
  Index known_ = 0;
  std::unordered_map<std::string, int> by_name_;
  std::unordered_map<std::string, int> by_key_;
  std::vector<int> y_;
  Index first_missing_ = 0;
};

}  // namespace lvq::io::detail
