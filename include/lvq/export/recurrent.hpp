#pragma once

// RecLVQ's recurrent encoder in an exported header. It reads in one direction, so it can take a step at a
// time, and its state has a fixed size. The gates' order is that of layers/recurrent.hpp.

#include "lvq/core/buffer.hpp"
#include "lvq/export/rows.hpp"
#include "lvq/layers/readout.hpp"

namespace lvq::detail::c_export {

/// A fitted encoder as plain numbers.
struct RecurrentParts {
  bool lstm = true;
  Readout readout = Readout::max;
  Index kept_steps = 1;                     ///< by Readout::last_outputs
  List<Matrix<double>> inputs, states;      ///< each layer's weights
  List<double> biases;                      ///< four gates for each layer
  Matrix<double> dense;                     ///< empty if there is no such layer
  List<double> dense_biases, latent_gains;  ///< the gains may be empty
};

class Recurrence {
 public:
  Recurrence(const RecurrentParts& parts, const Arithmetic& arithmetic)
      : arithmetic_(arithmetic),
        lstm_(parts.lstm),
        readout_(parts.readout),
        kept_(parts.kept_steps),
        layers_(parts.states.size()),
        units_(parts.states[0].cols()),
        first_({parts.inputs[0]}, arithmetic),
        states_(parts.states, arithmetic),
        biases_(parts.biases, arithmetic),
        dense_biases_(parts.dense_biases, arithmetic) {
    if (layers_ > 1) later_ = {std::vector(parts.inputs.begin() + 1, parts.inputs.end()), arithmetic};
    if (parts.dense.size() > 0) dense_ = {{parts.dense}, arithmetic};
    latent_ = dense_.empty() ? kept_ * units_ : dense_.size();
    gains_ = {parts.latent_gains.empty() ? List<double>(latent_, 1.0) : parts.latent_gains, arithmetic};
  }

  Index state_values() const { return ((lstm_ ? 2 : 1) * layers_ + kept_) * units_; }
  Index working_values() const { return units_; }

  /// The latent vector that the header gives for steps of features.
  List<double> encode(ConstView<double> steps) const {
    List<double> outputs(layers_ * units_, 0.0), cells = outputs, gathered(kept_ * units_, 0.0),
                                                 latent(latent_);
    const double* const last = &outputs[(layers_ - 1) * units_];
    for (Index t = 0; t < steps.rows; ++t) {
      for (Index layer = 0; layer < layers_; ++layer)
        advance(layer, layer == 0 ? steps.row(t) : &outputs[(layer - 1) * units_], &outputs[layer * units_],
                &cells[layer * units_]);
      std::copy_backward(gathered.begin(), gathered.end() - units_, gathered.end());
      for (Index u = 0; u < units_; ++u) {
        double& entry = gathered[u];
        if (readout_ == Readout::mean)
          entry = arithmetic_.rounded(entry + (last[u] - entry) / static_cast<double>(t + 1));
        if (readout_ != Readout::mean)
          entry = readout_ == Readout::max && t > 0 ? std::max(entry, last[u]) : last[u];
      }
    }
    for (Index i = 0; i < latent_; ++i)
      latent[i] = arithmetic_.rounded(
          gains_[i] * (dense_.empty() ? gathered[i] : dense_biases_[i] + dense_.product(i, gathered.data())));
    return latent;
  }

  /// Defines PREFIX_state, PREFIX_start, PREFIX_feed, and PREFIX_encode(state, z).
  void write(CText& out) const {
    out.code("\n/* The encoder. */\n");
    first_.write(out, "from_input");
    if (layers_ > 1) later_.write(out, "from_layer");
    states_.write(out, "from_state");
    out.table("gate_bias", "@_sum", biases_);
    if (!dense_.empty()) dense_.write(out, "dense");
    if (!dense_.empty()) out.table("dense_bias", "@_sum", dense_biases_);
    out.table("gain", "@_sum", gains_);
    out.code(code, {{"lstm", lstm_},
                    {"layers", layers_},
                    {"deep", layers_ > 1},
                    {"units", units_},
                    {"kept", kept_},
                    {"latent", latent_},
                    {"dense", !dense_.empty()},
                    {"mean", readout_ == Readout::mean},
                    {"max", readout_ == Readout::max},
                    {"several", kept_ > 1}});
  }

 private:
  void advance(Index layer, const double* x, double* h, double* cells) const {
    const Index height = states_.height();
    const auto input = [&](Index row) {
      return biases_[layer * 4 * units_ + row] +
             (layer == 0 ? first_.product(row, x) : later_.product((layer - 1) * height + row, x));
    };
    const auto state = [&](Index row) { return states_.product(layer * height + row, h); };
    const auto sigmoid = [](double v) { return std::tanh(v / 2) / 2 + 0.5; };
    List<double> next(units_);
    for (Index u = 0, n = units_; u < n; ++u) {
      if (lstm_) {
        const auto gate = [&](Index g) { return input(g * n + u) + state(g * n + u); };
        cells[u] = arithmetic_.rounded(sigmoid(gate(1)) * cells[u] + sigmoid(gate(0)) * std::tanh(gate(2)));
        next[u] = sigmoid(gate(3)) * std::tanh(cells[u]);
        continue;
      }
      const double reset = sigmoid(input(n + u) + state(u)), keep = sigmoid(input(2 * n + u) + state(n + u));
      const double fresh =
          std::tanh(input(u) + reset * (biases_[(layer * 4 + 3) * n + u] + state(2 * n + u)));
      next[u] = fresh + keep * (h[u] - fresh);
    }
    for (Index u = 0; u < units_; ++u) h[u] = arithmetic_.rounded(next[u]);
  }

  static constexpr std::string_view code = R"(
/* All that is remembered of a series. */
typedef struct {
  @_value outputs[$layers * $units];
?lstm   @_value cells[$layers * $units];
  @_value gathered[$kept * $units];
  uint32_t steps;
  int clipped;
} @_state;

/* Begins a series. */
static inline void @_start(@_state *state) {
  int i;
  for (i = 0; i < $layers * $units; ++i) state->outputs[i] = 0;
?lstm   for (i = 0; i < $layers * $units; ++i) state->cells[i] = 0;
  for (i = 0; i < $kept * $units; ++i) state->gathered[i] = 0;
  state->steps = 0;
  state->clipped = 0;
}

static inline @_sum @_sigmoid(@_sum v) { return (tanh$f(v / 2) + 1) / 2; }

static inline @_sum @_gate(const @_value *x, int layer, int row) {
?deep   if (layer > 0) return @_gate_bias(layer * 4 * $units + row) + @_from_layer(x, layer - 1, row);
?!deep   (void)layer;
  return @_gate_bias(row) + @_from_input(x, 0, row);
}

/* Takes one step of @_FEATURES channels. Gives 0, or -1 if it refuses a value and so leaves the step out. */
static inline int @_feed(@_state *state, const float *x) {
  @_value z[@_FEATURES], next[$units];
  const @_value *in = z;
  int layer, u;
  const int clipped = @_features(x, z);
  if (clipped < 0) return -1;
  if (clipped > state->clipped) state->clipped = clipped;
  for (layer = 0; layer < $layers; ++layer) {
    @_value *const h = state->outputs + layer * $units;
    for (u = 0; u < $units; ++u) {
?lstm       @_value *const cell = state->cells + layer * $units + u;
?lstm       @_sum gates[4];
?lstm       int g;
?lstm       for (g = 0; g < 4; ++g) gates[g] = @_gate(in, layer, g * $units + u) + @_from_state(h, layer, g * $units + u);
?lstm       *cell = @_sigmoid(gates[1]) * *cell + @_sigmoid(gates[0]) * tanh$f(gates[2]);
?lstm       next[u] = @_sigmoid(gates[3]) * tanh$f(*cell);
?!lstm       const @_sum reset = @_sigmoid(@_gate(in, layer, $units + u) + @_from_state(h, layer, u));
?!lstm       const @_sum keep = @_sigmoid(@_gate(in, layer, 2 * $units + u) + @_from_state(h, layer, $units + u));
?!lstm       const @_sum past = @_gate_bias((layer * 4 + 3) * $units + u) + @_from_state(h, layer, 2 * $units + u);
?!lstm       const @_sum fresh = tanh$f(@_gate(in, layer, u) + reset * past);
?!lstm       next[u] = fresh + keep * (h[u] - fresh);
    }
    for (u = 0; u < $units; ++u) h[u] = next[u];
    in = h;
  }
  if (state->steps < 0xFFFFFFFFu) ++state->steps;
?several   for (u = $kept * $units - 1; u >= $units; --u) state->gathered[u] = state->gathered[u - $units];
  for (u = 0; u < $units; ++u) {
?mean     state->gathered[u] += (in[u] - state->gathered[u]) / (@_sum)state->steps;
?max     if (state->steps == 1 || in[u] > state->gathered[u]) state->gathered[u] = in[u];
?!mean?!max     state->gathered[u] = in[u];
  }
  return 0;
}

/* Writes the latent vector to z. Gives the most values that were clipped in a step, or -1 before the first. */
static inline int @_encode(const @_state *state, @_value *z) {
  int i;
?dense   for (i = 0; i < $latent; ++i) z[i] = @_gain(i) * (@_dense_bias(i) + @_dense(state->gathered, 0, i));
?!dense   for (i = 0; i < $latent; ++i) z[i] = @_gain(i) * state->gathered[i];
  return state->steps > 0 ? state->clipped : -1;
}
)";

  Arithmetic arithmetic_;
  bool lstm_;
  Readout readout_;
  Index kept_, layers_, units_, latent_ = 0;
  Rows first_, later_, states_, dense_;
  Table biases_, dense_biases_, gains_;
};

}  // namespace lvq::detail::c_export
