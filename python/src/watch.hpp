#pragma once

// Lets Python handle its signals and show progress during training. An exception, such as KeyboardInterrupt,
// passes through the library, which leaves the model as it was.

#include <chrono>
#include <thread>

#include "conversions.hpp"
#include "lvq/analysis/cross_validation.hpp"

namespace binding {

class Watch {
 public:
  /// `show` is None, or takes the share that is done and a line of text. It must outlive this.
  explicit Watch(nb::handle show = nb::none()) : show_(show) {}

  /// The options with callbacks for the inner folds and, if `steps`, for each step of the final fit.
  lvq::FitOptions on(lvq::FitOptions options, bool steps = true) {
    options.on_search = [this](double done) { return look(done, [] { return std::string("validating"); }); };
    if (!steps) return options;
    options.on_step = [this](const lvq::Progress& p) {
      return look(static_cast<double>(p.step) / static_cast<double>(p.steps), [&] {
        return lvq::detail::concat("epoch ", p.epoch + 1, '/', p.epochs, "  loss ",
                                   std::round(1e4 * p.loss) / 1e4, "  accuracy ",
                                   std::round(1e3 * p.accuracy) / 1e3);
      });
    };
    return options;
  }

  /// For folds, which may be trained side by side: each step of those asks the callback for inner folds.
  template <class T>
  lvq::Learner<T> folds(lvq::Learner<T> learner) {
    if (!learner) return learner;
    return [this, learner](const lvq::Samples<T>& x, const lvq::Labels& y, lvq::FitOptions options) {
      if (!options.on_search) options = on(std::move(options), false);
      options.on_step = [ask = options.on_search](const lvq::Progress& /*progress*/) { return ask(0); };
      return learner(x, y, options);
    };
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// Taking the GIL may wait for another thread, so it is done seldom.
  bool look(double done, lvq::FunctionRef<std::string()> text) {
    if (std::this_thread::get_id() != caller_ || Clock::now() < next_) return true;
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    if (!show_.is_none()) show_(done, text());
    next_ = Clock::now() + std::chrono::milliseconds(100);
    return true;
  }

  nb::handle show_;
  std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point next_ = Clock::now() + std::chrono::milliseconds(show_.is_none() ? 100 : 0);
};

}  // namespace binding
