#pragma once

// The values of one record of a .ts file. `1,2,3:4,5,6` has two channels and three steps; with time stamps,
// each value is written `(stamp,value)`.

#include <functional>

#include "lvq/core/cells.hpp"
#include "lvq/io/number.hpp"

namespace lvq::io::detail {

class TsRecord {
 public:
  /// A row per step, with the gaps at its end.
  Matrix<double> values;
  /// Whether the time stamps are numbers that do not rise in equal steps.
  bool uneven = false;

  TsRecord(std::string_view text, bool stamped, std::function<std::string()> place)
      : place_(std::move(place)) {
    const Index size = std::ssize(text);
    for (bool more = true; more; ++channels_) {
      const std::size_t end = channel_end(text, stamped);
      const std::string_view channel = trim(text.substr(0, end));
      if (channel.empty() && !stamped) refuse(": channel ", channels_ + 1, " is empty");
      if (!channel.empty() && channel != "?") stamped ? read_stamped(channel) : read_plain(channel);
      more = end < text.size();
      text.remove_prefix(std::min(end + 1, text.size()));
    }
    if (stamped) order_by_stamps();
    Index steps = 0;
    for (const Entry& entry : entries_) steps = std::max(steps, entry.step + 1);
    if (steps * channels_ > 16 * size)
      refuse(": nearly all values are missing, or the channels share no time stamps");
    values.setConstant(steps, channels_, gap<double>());
    for (const Entry& entry : entries_) values(entry.step, entry.channel) = entry.value;
  }

  /// Up to the last step that has a value.
  Index length() const {
    Index end = values.size();
    while (end > 0 && is_nan(values.data()[end - 1])) --end;
    return ceil_div(end, values.cols());
  }

 private:
  struct Entry {
    Index step, channel;
    double value;
    std::string_view stamp = {};
    double time = 0;
  };

  template <class... Parts>
  [[noreturn]] void refuse(const Parts&... cause) const {
    fail<DataError>(place_(), cause...);
  }

  /// A time of day has colons too.
  static std::size_t channel_end(std::string_view text, bool stamped) {
    if (!stamped) return std::min(text.find(':'), text.size());
    std::size_t at = 0;
    for (; at < text.size() && text[at] != ':'; ++at) {
      if (text[at] == '(') at = std::min(text.find(')', at), text.size() - 1);
    }
    return at;
  }

  void add(Index step, std::string_view field, std::string_view stamp = {}) {
    const std::optional<double> value = to_number(field);
    if (!value && (field.empty() || !means_missing(field)))
      refuse(", channel ", channels_ + 1, ", step ", step + 1, ": ", why_no_number(field));
    entries_.push_back({step, channels_, value ? *value : gap<double>(), stamp});
  }

  void require_steps(Index count) {
    if (steps_ > 0 && count != steps_)
      refuse(": channel ", channels_ + 1, " has ", count, " steps, but those before it have ", steps_);
    steps_ = count;
  }

  void read_plain(std::string_view text) {
    require_steps(std::count(text.begin(), text.end(), ',') + 1);
    entries_.reserve(static_cast<std::size_t>(channels_ == 0 ? steps_ : 0));
    for (Index t = 0; t < steps_; ++t) {
      double value = 0;
      const auto length = static_cast<std::size_t>(
          scan_number(text.data(), text.data() + text.size(), '.', value) - text.data());
      if (length > 0 && length < text.size() && text[length] == ',' && is_finite(value)) {
        entries_.push_back({t, channels_, value});
        text.remove_prefix(length + 1);
      } else {
        add(t, trim(take_until(text, ",")));
      }
    }
  }

  void read_stamped(std::string_view text) {
    for (Index t = 0; !text.empty(); ++t) {
      const std::size_t close = text.find(')'), comma = text.rfind(',', close);
      if (text.front() != '(' || close == npos || comma == npos)
        refuse(", channel ", channels_ + 1, ", step ", t + 1, ": expected (stamp,value), but found ",
               shown(text));
      add(t, trim(text.substr(comma + 1, close - comma - 1)), trim(text.substr(1, comma - 1)));
      text = trim(text.substr(close + 1));
      if (text.starts_with(',')) text = trim(text.substr(1));
    }
  }

  /// A step for each stamp of any channel. Numbers and ISO dates can be ordered; other stamps stay as
  /// written.
  void order_by_stamps() {
    const auto all = [&](const auto& test) { return std::all_of(entries_.begin(), entries_.end(), test); };
    const bool numbers = all([](const Entry& entry) { return to_number(entry.stamp).has_value(); });
    if (!numbers && !all([](const Entry& entry) { return entry.stamp.find('-') == 4; }))
      return require_same_stamps();
    for (Entry& entry : entries_) entry.time = numbers ? *to_number(entry.stamp) : 0;
    const auto earlier = [&](const Entry& a, const Entry& b) {
      return numbers ? a.time < b.time : a.stamp < b.stamp;
    };
    std::stable_sort(entries_.begin(), entries_.end(), earlier);
    double spacing = 0;
    for (Index k = 0; k < entries_.size(); ++k) {
      Entry& entry = entries_[k];
      const Entry& before = entries_[std::max<Index>(k - 1, 0)];
      const bool later = earlier(before, entry);
      if (k > 0 && !later && before.channel == entry.channel)
        refuse(", channel ", entry.channel + 1, ": the time stamp ", shown(entry.stamp), " occurs twice");
      entry.step = k == 0 ? 0 : before.step + Index{later};
      if (later && spacing == 0) spacing = entry.time - before.time;
      uneven = uneven || (later && std::abs(entry.time - before.time - spacing) > 0.1 * spacing);
    }
  }

  void require_same_stamps() const {
    for (const Entry& entry : entries_) {
      if (entry.stamp != entries_[entry.step].stamp)
        refuse(": the channels' time stamps differ, and ", shown(entry.stamp),
               " cannot be ordered; write numbers or ISO dates");
    }
  }

  std::function<std::string()> place_;
  List<Entry> entries_;
  Index channels_ = 0;
  Index steps_ = 0;
};

}  // namespace lvq::io::detail
