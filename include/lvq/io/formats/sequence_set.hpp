#pragma once

// What the formats of sequences share.

#include "lvq/io/table/labels.hpp"

namespace lvq::io::detail {

/// A model of sequences needs its number of channels. A vector model takes sequences of one length as rows,
/// with entry step * channels + channel.
template <class T>
void fit_sequences_to(const Schema* schema, Dataset<T>& data, std::string_view name) {
  const Sequences<T>& all = data.sequences;
  if (schema == nullptr || schema->features == 0 || schema->features == all.channels()) return;
  for (Index i = 0; i < all.size(); ++i) {
    require<DataError>(all.length(i) * all.channels() == schema->features, name, ": record ", i + 1, " has ",
                       counted(all.channels(), "channel"), " and ", counted(all.length(i), "step"),
                       ", but the model has ", schema->features, " channels or features");
  }
  data.x = all.steps().reshaped(schema->features).copy();
  data.sequences = {};
}

}  // namespace lvq::io::detail
