#pragma once

// Fixed random filters, after ROCKET and its successors (Dempster, Petitjean, Schmidt and Webb).
//
// Filters of nine taps come in banks of 16. A bank has one dilation, from 1 to an eighth of the span, and
// reads one signal: a signed sum of a few channels, averaged over up to a dilation's steps, or that signal's
// differences. Every fifth bank measures one quarter of the series only, which tells where things happen.
// Each filter gives the six features of kernel::FilterBank::Measure, whatever the series's length.

#include "lvq/core/parameter.hpp"
#include "lvq/core/random.hpp"
#include "lvq/core/sequences.hpp"
#include "lvq/kernel/product.hpp"

namespace lvq::detail {

template <class T>
class RandomFilters {
  using Bank = kernel::FilterBank<T>;

 public:
  /// Rounds up to whole banks. Allocates no weights.
  void configure(Index channels, Index filters, Index span) {
    channels_ = channels;
    plans_.resize(ceil_div(filters, Bank::filters));
    const double widest = std::max(1.0, static_cast<double>(span - 1) / (Bank::taps - 1));
    for (Index b = 0; b < plans_.size(); ++b) {
      const double share = (static_cast<double>(b) + 0.5) / static_cast<double>(plans_.size());
      const auto dilation = static_cast<Index>(std::pow(widest, share) + 0.3);
      const auto style = static_cast<Style>(b % 4);
      const bool smooths = style != Style::narrow || b / 8 % 2 == 1;
      const auto smoothing =
          static_cast<Index>(std::bit_floor(static_cast<std::size_t>(smooths ? dilation : 1)));
      plans_[b] = {style, dilation, smoothing, b / 4 % 2 == 1};
      if (b % 5 != 0) continue;
      const double middle = std::fmod(0.618034 * static_cast<double>(b) / 5, 1.0);  // spreads evenly
      plans_[b].begin = std::clamp(middle - 0.125, 0.0, 0.75);
      plans_[b].share = 0.25;
    }
  }

  /// Whether that feature comes from a quarter of the series only.
  bool is_local(Index feature) const { return plans_[feature / (Bank::measures * Bank::filters)].share < 1; }
  Index features() const { return plans_.size() * Bank::measures * Bank::filters; }

  /// Draws the filters, and their thresholds from what they give on these series.
  void start(const Sequences<T>& examples, Random random) {
    weights_.setZero(plans_.size(), Bank::rows * Bank::filters);
    mixes_.setZero(plans_.size(), channels_);
    parallel_for(plans_.size(), 4, [&](Index begin, Index end) {
      for (Index b = begin; b < end; ++b) {
        Random own = random.fork(b);
        draw_mix(b, own);
        draw_taps(b, own);
        draw_thresholds(b, examples, own);
      }
    });
  }

  void add_parameters(Parameters<T>& parameters, const std::string& prefix) {
    parameters.push_back(constant(prefix + "banks", weights_, plans_.size(), Bank::rows * Bank::filters));
    parameters.push_back(constant(prefix + "mixes", mixes_, plans_.size(), channels_));
  }

  static Parameter<T> constant(const std::string& name, Matrix<T>& value, Index rows, Index cols) {
    return {
        .name = name, .value = &value, .rows = rows, .cols = cols, .role = Role::encoder, .constant = true};
  }

  /// Writes the features of one series, which has a row per step.
  void measure(ConstView<T> steps, T* out) const {
    Workspace space(steps);
    for (Index b = 0; b < plans_.size(); ++b, out += Bank::measures * Bank::filters) {
      const Bank bank = bank_on(b, space);
      kernel::dispatch([&](auto cpu) { measure_bank(cpu, bank, space.inverse_lengths.data(), out); });
    }
  }

 private:
  enum class Style {
    shape,   ///< the taps sum to zero
    change,  ///< likewise, on the differences
    narrow,  ///< likewise, with three or five taps
    level,   ///< the taps are free
  };

  struct Plan {
    Style style = Style::shape;
    Index dilation = 1;
    Index smoothing = 1;          ///< the steps that are averaged: a power of two
    bool holds_ends = false;      ///< beyond the series come its end values, and not zeros
    double begin = 0, share = 1;  ///< the part of the series that is measured
  };

  struct Workspace {
    explicit Workspace(ConstView<T> steps)
        : channels(steps.cols, steps.rows), inverse_lengths(1, steps.rows) {
      for (Index t = 0; t < steps.rows; ++t) {
        for (Index c = 0; c < steps.cols; ++c) channels.view()(c, t) = steps(t, c);
      }
    }
    Buffer<T> channels, inverse_lengths, signal;
  };

  /// Makes the bank's signal, padded so that a window is centred on each step.
  Bank bank_on(Index b, Workspace& space) const {
    const Plan& plan = plans_[b];
    const bool differences = plan.style == Style::change;
    const Index steps = space.channels.view().cols, reach = Bank::taps / 2 * plan.dilation;
    const Index before = reach + (plan.smoothing + (differences ? 1 : 0)) / 2;
    Index size = steps + 2 * reach + plan.smoothing - (differences ? 0 : 1);
    T* const signal = space.signal.zeros(1, size).data;
    for (Index c = 0; c < channels_; ++c) {
      if (mixes_(b, c) != 0)
        kernel::add_scaled(signal + before, mixes_(b, c), space.channels.view().row(c), steps);
    }
    if (plan.holds_ends || differences) {
      std::fill_n(signal, before, signal[before]);
      std::fill(signal + before + steps, signal + size, signal[before + steps - 1]);
    }
    if (differences) kernel::difference(signal, T{1}, signal + 1, signal, --size);
    for (Index width = 1; width < plan.smoothing; width *= 2)  // sums over 2, 4, 8, ... steps
      kernel::add_scaled(signal, T{1}, signal + width, size -= width);
    const auto part = [&](double share) { return static_cast<Index>(share * static_cast<double>(steps)); };
    const Bank bank = {&weights_(b, 0), signal + part(plan.begin), plan.dilation,
                       std::max<Index>(part(plan.share), 1)};
    const T floor = static_cast<T>(0.01) * static_cast<T>(differences ? 1 : plan.smoothing);
    kernel::dispatch(
        [&](auto cpu) { inverse_window_lengths(cpu, bank, floor, space.inverse_lengths.data()); });
    return bank;
  }

  /// Mostly one channel, and at most three.
  void draw_mix(Index b, Random& random) {
    const auto most = static_cast<double>(std::min<Index>(channels_, 3));
    for (const Index c :
         random.sample(indices(channels_), static_cast<Index>(std::pow(most + 1, random.uniform()))))
      mixes_(b, c) = random.below(2) == 0 ? 1 : -1;
  }

  /// Each filter has length 1.
  void draw_taps(Index b, Random& random) {
    const View<T> weights(&weights_(b, 0), Bank::rows, Bank::filters);
    for (Index j = 0; j < Bank::filters; ++j) {
      const Index count = plans_[b].style == Style::narrow ? 3 + 2 * random.below(2) : Bank::taps;
      double taps[Bank::taps], mean = 0;
      for (Index k = 0; k < count; ++k) mean += (taps[k] = random.normal()) / static_cast<double>(count);
      for (Index k = 0; k < count && plans_[b].style != Style::level; ++k) taps[k] -= mean;
      const double length = std::sqrt(kernel::squared_norm(taps, count));
      for (Index k = 0; k < count; ++k)
        weights((Bank::taps - count) / 2 + k, j) = static_cast<T>(taps[k] / length);
    }
  }

  /// A threshold is an output at a random step of a random example, which makes it a random quantile of them
  /// all. The cosine's is the highest of three.
  void draw_thresholds(Index b, const Sequences<T>& examples, Random& random) {
    constexpr Index drawn = 4;
    const View<T> weights(&weights_(b, 0), Bank::rows, Bank::filters);
    for (Index e = 0; e < drawn; ++e) {
      const Index i = random.below(examples.size());
      Workspace space(examples.steps(i));
      const Bank bank = bank_on(b, space);
      const auto output = [&](Index j, bool cosine) {
        const Index t = random.below(bank.steps);
        T y = 0;
        for (Index k = 0; k < Bank::taps; ++k) y += weights(k, j) * bank.signal[t + k * bank.dilation];
        // A little aside, so that rounding does not decide for the many outputs of a flat stretch.
        y += static_cast<T>(random.below(2) == 0 ? 1e-3 : -1e-3) * (std::abs(y) + T{0.125});
        return cosine ? y * space.inverse_lengths.data()[t] : y;
      };
      for (Index j = e; j < Bank::filters; j += drawn) {
        weights(Bank::first_level, j) = output(j, false);
        weights(Bank::second_level, (j + 1) % Bank::filters) = output((j + 1) % Bank::filters, false);
        weights(Bank::cosine_level, j) = std::max({output(j, true), output(j, true), output(j, true)});
      }
    }
  }

  Index channels_ = 0;
  List<Plan> plans_;
  Matrix<T> weights_, mixes_;  // a row per bank
};

}  // namespace lvq::detail
