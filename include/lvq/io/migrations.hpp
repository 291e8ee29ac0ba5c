#pragma once

// Brings a record of an earlier format up to today's, a version at a time. Nothing else knows the old
// formats.

#include "lvq/core/archive.hpp"

namespace lvq::io {

inline constexpr int model_format_version = 2;

namespace detail {

using namespace lvq::detail;

/// A cosine has gained a parameter, before the extractor's. An optimizer's slots go by position.
template <class T>
void make_room_for_cosine_lift(Record<T>& record) {
  const Archive old = Archive::reading(record.fields);
  record.tensors["cosine_lift"] = record.tensors["run.spare.cosine_lift"] = Matrix<T>::Zero(1, 1);
  if (!old.has("run.plan")) return;
  std::string optimizer;
  Index slots = 0;
  old("run.optimizer", optimizer);
  old("run.slots", slots, {.limits = at_least(0).at_most(static_cast<double>(record.tensors.size()))});
  const Index each = optimizer == "adam" ? 2 : 1, first = 5 * each;
  if (slots <= first) return;
  for (Index i = slots - 1; i >= first; --i)
    record.tensors[concat("run.slot.", i + each)] = std::exchange(record.tensors[concat("run.slot.", i)], {});
  for (Index i = slots; i < first + each; ++i) record.tensors[concat("run.slot.", i)];
  record.fields["run.slots"] = static_cast<double>(slots + each);
}

/// Format 1 had plain numbers for input, the nearest prototype for a decision, and the relative link.
template <class T>
void from_format_1(Record<T>& record) {
  const Field none = std::vector<double>(), no_image = std::vector<double>{0, 0, 1};
  Fields& fields = record.fields;
  for (const char* name : {"scaling.table", "scaling.gaps", "scaling.clips", "decision.shift",
                           "training.pull", "options.gaps", "options.dissimilarity.settled_rank",
                           "margin_parameters", "run.repeats", "run.calibrated_at", "run.anchors"})
    fields.try_emplace(name, 0.0);
  for (const char* name : {"scaling.marked_columns", "scaling.category_columns", "scaling.level_counts",
                           "scaling.levels", "decision.weights", "decision.further_shifts", "decision.stakes",
                           "decision.unseen", "training.class_sizes"})
    fields.try_emplace(name, none);
  fields.insert({{"decision.relative", 1.0},
                 {"options.soft_rival", 0.0},
                 {"options.worst_case", 0.0},
                 {"training.grouping", ""},
                 {"training.chosen_by", ""},
                 {"options.dissimilarity.settled_tangents", -1.0},
                 {"options.image", no_image}});
  record.tensors["scaling.fill"] = record.tensors["scaling.center"];
  fields["component_image"] = fields["options.image"];
  if (fields.contains("options.box")) fields["component_box"] = fields["options.box"];
  if (fields["kind"] == Field("cbc/cosine")) make_room_for_cosine_lift(record);
}

template <class T>
Record<T> migrated(Record<T> record, int version) {
  if (version < 2) from_format_1(record);
  return record;
}

}  // namespace detail
}  // namespace lvq::io
