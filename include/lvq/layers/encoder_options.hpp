#pragma once

// The options of RecLVQ's encoders. Whatever is left open is settled when a fit sees the data.

#include "lvq/core/archive.hpp"
#include "lvq/layers/readout.hpp"

namespace lvq {

enum class EncoderKind {
  convolution,  ///< learned dilated convolutions
  filters,      ///< fixed random filters under a learned linear map
  recurrent,    ///< an LSTM or GRU
};
inline std::vector<std::string> names_of(EncoderKind /*choice*/) {
  return {"convolution", "filters", "recurrent"};
}

enum class Cell { lstm, gru };
inline std::vector<std::string> names_of(Cell /*choice*/) { return {"lstm", "gru"}; }

/// What an encoder may know of the training series before it is configured.
struct SeriesSizes {
  Index count = 0, classes = 0;
  Index shortest = 0, median = 0, longest = 0;

  /// Whether there are enough series of one length to learn what each position means.
  bool by_position() const { return shortest == longest && count >= 10 * longest; }
};

/// fields() says what each means.
struct EncoderOptions {
  std::optional<EncoderKind> kind = {};

  // For the recurrent encoder. Without a kind, each of these chooses it.
  std::optional<Cell> cell = {};
  std::optional<Index> units = {};
  std::optional<Index> layers = {};  ///< also for the convolution
  std::optional<bool> bidirectional = {};
  std::optional<Readout> readout = {};
  std::optional<Index> last_steps = {};
  std::optional<Index> latent = {};  ///< also for the convolution

  std::optional<Index> filters = {};
  std::optional<Index> stride = {};
  std::optional<Index> span = {};

  /// The kind that is named, or that the options imply.
  std::optional<EncoderKind> chosen_kind() const {
    if (kind) return kind;
    if (cell || units || layers || bidirectional || readout || last_steps || latent)
      return EncoderKind::recurrent;
    return filters || stride || span ? std::optional(EncoderKind::convolution) : std::nullopt;
  }

  /// These options for that kind. Throws OptionError if it has no use for one of them.
  EncoderOptions for_kind(EncoderKind wanted) const {
    const std::string name = names_of(wanted).at(static_cast<std::size_t>(wanted));
    const auto refuse = [&](bool given, const char* option) {
      require(!given, '`', option, "` does not apply when `encoder` is ", name);
    };
    require(kind.value_or(wanted) == wanted, "the model's type fixes `encoder` as ", name);
    const bool recurrent = wanted == EncoderKind::recurrent, fixed = wanted == EncoderKind::filters;
    refuse(!recurrent && cell, "cell");
    refuse(!recurrent && units, "units");
    refuse(!recurrent && bidirectional, "bidirectional");
    refuse(!recurrent && readout, "readout");
    refuse(!recurrent && last_steps, "last_steps");
    refuse(fixed && layers, "layers");
    refuse(fixed && latent, "latent");
    refuse(fixed && stride, "stride");
    refuse(recurrent && span, "span");
    EncoderOptions named = *this;
    named.kind = wanted;
    return named;
  }

  void fields(const Archive& archive) {
    const Limits size = at_least(1).at_most(1 << 20);
    archive("kind", kind,
            {"encoder",
             "By default convolution; recurrent with its options, or for many short series of one length"});
    archive("cell", cell, {"cell", "The recurrent cell; by default lstm"});
    archive("units", units, {"units", "Of each recurrent layer, per direction; by default 32", size});
    archive("layers", layers,
            {"layers", "By default 1 recurrent layer, or 5 convolutions", at_least(1).at_most(100)});
    archive("bidirectional", bidirectional,
            {"bidirectional", "Reads each series in both directions, as it does by default"});
    archive("readout", readout,
            {"readout", "How the steps' outputs become one vector; by default chosen from the lengths"});
    archive("last_steps", last_steps,
            {"last-steps", "How many outputs last-outputs takes; by default the longest length", size});
    archive("latent", latent, {"latent", "Ends in a dense layer of this size; 64 for convolution", size});
    archive("filters", filters,
            {"filters", "Of each convolution, by default 32; or of the fixed ones, 1,536",
             at_least(1).at_most(1 << 16)});
    archive(
        "stride", stride,
        {"stride", "Averages this many steps after the first convolution; by default from the length", size});
    archive("span", span,
            {"span", "The length that dilations are laid out for; by default the median",
             at_least(1).at_most(1e7)});
  }
};

}  // namespace lvq
