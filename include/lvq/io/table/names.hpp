#pragma once

// What a name says about a column or a file. Only whole words count: `patient_id` and `PatientID` name
// identifiers, and `lipid` does not.

#include "lvq/io/text.hpp"

namespace lvq::io::detail {

inline bool is_label_name(std::string_view folded_name) {
  return is_among(folded_name, "label class target");
}

inline bool is_image_name(std::string_view name) {
  return is_among(extension_of(name), "png jpg jpeg ppm pgm pnm");
}

class ColumnName {
 public:
  /// A word ends at punctuation, and before the capital that starts the next. Digits stay in it, as in the
  /// gene ID1.
  explicit ColumnName(std::string_view name) {
    name = name.substr(0, 200);
    const auto inside = [](char c) { return is_letter(c) || is_digit(c) || static_cast<signed char>(c) < 0; };
    for (std::size_t i = 0, start = 0; i < name.size(); ++i) {
      if (name[i] == '#') words_.emplace_back("no");
      if (!inside(name[i])) start = i + 1;
      const char next = i + 1 < name.size() ? name[i + 1] : ' ',
                 after = i + 2 < name.size() ? name[i + 2] : ' ';
      if (start > i || (inside(next) && !(is_upper(next) && (is_lower(name[i]) || is_lower(after)))))
        continue;
      words_.push_back(folded(name.substr(start, i + 1 - start)));
      start = i + 1;
    }
    // pandas and R make up a name for the index when they read it back.
    row_index_ = name.starts_with("Unnamed: 0") || name == "...1";
  }

  bool is_row_index() const { return row_index_; }
  bool is_only_id() const { return is("id"); }

  /// Such as `id`, `sample_ID`, `patientid` or `Case no.`.
  bool is_identifier() const {
    if (has("id identifier uuid guid mrn accession barcode filename")) return true;
    if (words_.empty()) return false;
    const std::string_view first = words_[0];
    if (words_.size() == 1 && first.ends_with("id")) return is_unit(first.substr(0, first.size() - 2));
    return words_.size() > 1 && is_unit(first) &&
           std::all_of(words_.begin() + 1, words_.end(),
                       [](const auto& word) { return is_among(word, "no nr nbr num number code name key"); });
  }

  /// These name identifiers only if the cells agree: `subject` may hold school subjects, and `index` a ratio.
  bool may_name_individuals() const { return is(individuals); }
  bool may_name_rows() const { return is(items) || is("index idx no nr name key serial rownames"); }

  bool is_date() const { return has("date datetime timestamp dob"); }

  /// 2 if it names what people predict, and 1 if it may.
  int label_hint() const {
    if (has("label labels class classes classid classlabel target outcome diagnosis species") ||
        is("survived churn"))
      return is_measurement() ? 0 : 2;
    return is("y dx") || has("response result status group category type kind condition disease") ? 1 : 0;
  }

  bool is_measurement() const {
    return has(
        "age year years month months day days week weeks visit dose weight height width length size count "
        "duration temperature pressure price income bmi");
  }

  /// A category that describes people, and is seldom what they are classified by.
  bool is_background() const {
    return has("sex gender race ethnicity site centre center country region smoker batch");
  }

  /// Such as `Width` or `Roi.X1` in a list of images.
  bool describes_image_file() const {
    return is("width height depth channels xmin ymin xmax ymax x1 y1 x2 y2 split fold") || has("roi bbox");
  }

 private:
  static constexpr std::string_view individuals =
      "subject subj patient participant person individual volunteer proband donor speaker user customer "
      "animal mouse";
  static constexpr std::string_view items =
      "sample specimen record case row obs observation instance image file path";

  static bool is_unit(std::string_view word) { return is_among(word, individuals) || is_among(word, items); }
  bool is(std::string_view list) const { return words_.size() == 1 && is_among(words_[0], list); }
  bool has(std::string_view list) const {
    return std::any_of(words_.begin(), words_.end(),
                       [list](const std::string& word) { return is_among(word, list); });
  }

  List<std::string> words_;
  bool row_index_ = false;
};

}  // namespace lvq::io::detail
