#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string>

#include "lvq/training/fit_options.hpp"

namespace program {

/// One line on standard error, if that is a terminal. Pass it each step's progress.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (drawn_) std::fputs("\r\033[K", stderr);
  }

  /// The options with callbacks that draw it, and that stop the run unless go_on(). It must outlive them.
  lvq::FitOptions watching(lvq::FitOptions options, bool (*go_on)()) {
    options.on_step = [this, go_on](const lvq::Progress& progress) { return update(progress), go_on(); };
    options.on_search = [this, go_on](double done) { return update(done), go_on(); };
    return options;
  }

  void update(double done) {
    if (!terminal_ || Clock::now() < next_) return;
    next_ = Clock::now() + std::chrono::milliseconds(100);
    const std::string bar(static_cast<std::size_t>(16 * std::min(done, 1.0)), '#');
    std::fprintf(stderr, "\r[%-16s] validating\033[K", bar.c_str());
    drawn_ = true;
  }

  void update(const lvq::Progress& progress) {
    if (!terminal_) return;
    const Clock::time_point now = Clock::now();
    if (first_step_ < 0 || progress.step == 1) {
      first_step_ = progress.step;
      start_ = now;
    }
    if (progress.step == first_step_ || now < next_) return;
    next_ = now + std::chrono::milliseconds(100);
    const double each = std::chrono::duration<double>(now - start_).count() /
                        static_cast<double>(progress.step - first_step_);
    const auto left = static_cast<long>(each * static_cast<double>(progress.steps - progress.step));
    const std::string bar(static_cast<std::size_t>(16 * progress.step / progress.steps), '#');
    std::fprintf(stderr, "\r[%-16s] epoch %d/%d  loss %.4f  accuracy %.3f  %ld:%02ld left\033[K", bar.c_str(),
                 progress.epoch + 1, progress.epochs, progress.loss, progress.accuracy, left / 60, left % 60);
    drawn_ = true;
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool terminal_ = ::isatty(STDERR_FILENO) == 1;
  bool drawn_ = false;
  lvq::Index first_step_ = -1;
  Clock::time_point start_, next_;
};

}  // namespace program
