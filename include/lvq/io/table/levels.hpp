#pragma once

// Which spellings mean the same level of a category or the same class, and which mean a gap.

#include <unordered_map>
#include <unordered_set>

#include "lvq/io/table/words.hpp"

namespace lvq::io::detail {

/// The same for spellings that probably mean one thing: a and A, yes and "yes.", 1 and 1.0, but not 1 and 01.
inline std::string label_key(std::string_view label) {
  if (label.find_first_of(".,eE") != npos) {
    if (const auto value = to_number_any_mark(label)) return number_text(*value);
  }
  if (label.size() > 1 && label.ends_with('.')) label.remove_suffix(1);
  return folded(label);
}

/// Numbers a column's levels: those of training first, then the others, sorted, by value if all are numbers.
/// A new level is named by its most frequent spelling. Nothing depends on the order of the rows.
class Levels {
 public:
  List<std::string> names;
  List<int> of_word;  ///< -1 for a gap
  /// The first word that joined a level of another spelling, and might be meant as a level of its own; or -1.
  Index doubtful = -1;
  /// Whether letter case tells levels apart, as in the genotypes AA, Aa and aa.
  bool by_case = false;

  /// If the levels are `declared`, only an empty cell is a gap.
  Levels(const Words& words, const std::vector<std::string>& known, bool declared = false)
      : names(known), of_word(words.distinct.size(), -1), known_(names.size()) {
    for (const std::string& name : known) spellings_.push_back({normalised(name), -1, -1});
    add_words(words, declared);
    choose_keys();
    join();
    sort_new();
  }

 private:
  struct Spelling {
    std::string text;
    Index word;  ///< -1 for a level of training
    Index count;
    std::string key = label_key(text);
  };

  void add_words(const Words& words, bool declared) {
    List<Index> gaps;
    for (Index w = 0; w < words.distinct.size(); ++w) {
      const Word& word = words.distinct[w];
      if (means_missing(word.cell.raw) && (!declared || word.cell.raw.empty())) {
        gaps.push_back(w);
      } else {
        spellings_.push_back({normalised(word.cell.text()), w, word.count});
      }
    }
    for (const Index w : gaps) {  // - is a level beside +, and NA beside other regions
      const std::string_view text = words.distinct[w].cell.raw;
      const auto makes_level = [&](const Spelling& other) {
        return (other.word < 0 && other.text == text) ||
               (text.starts_with('-') && text.ends_with('-') && is_among(other.text, "+ ++ +++")) ||
               (text == "NA" && is_among(other.text, "EU EMEA APAC LATAM"));
      };
      if (!text.empty() && std::any_of(spellings_.begin(), spellings_.end(), makes_level))
        spellings_.push_back({std::string(text), w, words.distinct[w].count});
    }
  }

  void choose_keys() {
    const auto all_among = [&](std::string_view list) {
      return std::all_of(spellings_.begin(), spellings_.end(),
                         [&](const Spelling& s) { return is_among(s.key, list); });
    };
    by_case = case_is_systematic();
    truth_ = !all_among("0 1") &&
             (all_among("yes y true 1 no n false 0") || all_among("yes true t 1 no false f 0"));
    for (Spelling& spelling : spellings_) {
      if (truth_) spelling.key = is_among(spelling.key, "yes y true t 1") ? "yes" : "no";
      if (by_case && !is_number(spelling.text)) spelling.key = spelling.text;
    }
  }

  /// People vary between yes, Yes and YES. Several pairs such as hEd and hed, or a and A, are a notation.
  bool case_is_systematic() const {
    std::unordered_map<std::string_view, const Spelling*> first;
    std::unordered_set<std::string_view> irregular, letters;
    const auto is_irregular = [](const std::string& text) {
      return text.size() > 1 && is_lower(text[0]) && std::any_of(text.begin(), text.end(), is_upper);
    };
    const auto is_genotype = [](const std::string& text) {
      return text.size() == 2 && is_upper(text[0]) && text[1] == text[0] + 32;
    };
    for (const Spelling& one : spellings_) {
      const Spelling& other = *first.emplace(one.key, &one).first->second;
      if (one.text == other.text) continue;
      if (is_genotype(one.text) || is_genotype(other.text)) return true;
      if (is_irregular(one.text) || is_irregular(other.text)) irregular.insert(one.key);
      if (one.text.size() == 1 && is_letter(one.text[0])) letters.insert(one.key);
    }
    return irregular.size() >= 2 || letters.size() >= 8;
  }

  void join() {
    std::unordered_map<std::string_view, int> by_text, by_key;
    std::unordered_map<double, int> by_value;  // so that the label 0 finds the class 00000
    for (int k = 0; k < known_; ++k) {
      by_text.emplace(spellings_[k].text, k);
      by_key.emplace(spellings_[k].key, k);
      const auto value = to_number_any_mark(spellings_[k].text);
      if (value && std::abs(*value) < 0x1p53 && !by_value.emplace(*value, k).second) by_value[*value] = -1;
    }
    std::sort(spellings_.begin() + known_, spellings_.end(), [](const Spelling& a, const Spelling& b) {
      return a.count != b.count ? a.count > b.count : a.text < b.text;
    });
    for (Index s = known_; s < spellings_.size(); ++s) {
      const Spelling& spelling = spellings_[s];
      const auto value = to_number_any_mark(spelling.text);
      int& level = of_word[spelling.word];
      if (const auto same = by_text.find(spelling.text); same != by_text.end()) level = same->second;
      if (level < 0 && value && by_value.contains(*value)) level = by_value[*value];
      if (level >= 0) continue;
      const auto [entry, is_new] = by_key.emplace(spelling.key, static_cast<int>(names.size()));
      if (is_new) names.push_back(spelling.text);
      by_text.emplace(spelling.text, level = entry->second);
      if (!is_new && !truth_ && (doubtful < 0 || spelling.word < doubtful)) doubtful = spelling.word;
    }
  }

  void sort_new() {
    List<double> values;
    for (const std::string& name : names) {
      if (const auto value = to_number_any_mark(name)) values.push_back(*value);
    }
    List<Index> order = indices(names.size());
    std::sort(order.begin() + known_, order.end(), [&](Index a, Index b) {
      return values.size() == names.size() && values[a] != values[b] ? values[a] < values[b]
                                                                     : names[a] < names[b];
    });
    List<int> rank(order.size());
    List<std::string> sorted;
    for (const Index level : order) {
      rank[level] = static_cast<int>(sorted.size());
      sorted.push_back(std::move(names[level]));
    }
    names = std::move(sorted);
    for (int& level : of_word) level = level < 0 ? -1 : rank[level];
  }

  Index known_;
  List<Spelling> spellings_;
  bool truth_ = false;
};

}  // namespace lvq::io::detail
