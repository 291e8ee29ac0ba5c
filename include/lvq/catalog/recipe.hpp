#pragma once

// All that it takes to get from data to a fitted model, by name and flags: `lvq train` as a library call.
//
//     const lvq::Recipe<float> recipe("auto", {{"budget", 10.0}, {"balance", 1.0}});
//     std::unique_ptr<lvq::Model<float>> model = recipe.fit(data).model;
//     lvq::cross_validate(recipe.learner(), data, lvq::Labels(data));     // the choice is made inside each
//     fold

#include "lvq/analysis/cross_validation.hpp"
#include "lvq/catalog/choice.hpp"
#include "lvq/catalog/class_options.hpp"
#include "lvq/catalog/robust.hpp"

namespace lvq {

template <class T>
struct Trained {
  std::unique_ptr<Model<T>> model;
  List<Candidate> candidates;  ///< that were compared, the chosen one first; empty if there was no choice
};

template <class T = float>
class Recipe {
 public:
  /// Throws OptionError for an unknown name or a value out of range, and fit() for a setting that does not
  /// apply.
  explicit Recipe(std::string name = "auto", Settings settings = {});

  /// The settings that a recipe of that name takes: the model's, the fit's and the search's.
  static std::vector<OptionInfo> options(std::string_view name);
  /// The one by which the catalog chose the model, if it did.
  static std::optional<Recipe> that_chose(const Model<T>& model);

  /// `base` gives what has no flag, such as callbacks and sample weights; the settings go on top of it.
  Trained<T> fit(const Samples<T>& x, const Labels& y, const FitOptions& base = {}) const;
  Trained<T> fit(const Dataset<T>& data, const FitOptions& base = {}) const {
    return fit(data, Labels(data), base);
  }
  /// Goes on with a model that a callback stopped. Throws OptionError if it does not come from such a recipe.
  Trained<T> resume(std::unique_ptr<Model<T>> stopped, const Samples<T>& x, const Labels& y,
                    const FitOptions& base = {}) const;

  /// For `partial_fit`: the unfitted model, and the options for these labels. `auto` gives its first
  /// candidate.
  std::unique_ptr<Model<T>> make(const Samples<T>& x, const Labels& y) const;
  FitOptions fit_options(const Labels& y, FitOptions base = {}) const;

  Learner<T> learner() const {
    return [recipe = *this](const Samples<T>& x, const Labels& y, const FitOptions& base) {
      return recipe.fit(x, y, base).model;
    };
  }

  const std::string& name() const { return name_; }
  const Settings& settings() const { return settings_; }

 private:
  bool chooses() const { return name_ == "auto" || !search_.prototypes.empty(); }

  std::string name_;
  Settings settings_, own_;  // all, and those for the model
  detail::SearchOptions search_;
  detail::ClassOptions classes_;
};

template <class T>
Recipe<T>::Recipe(std::string name, Settings settings)
    : name_(std::move(name)), settings_(std::move(settings)), own_(settings_) {
  Archive::checking().choice("model", name_, model_names(), {"model"});
  const Archive archive = Archive::setting(settings_, own_);
  FitOptions().fields(archive);
  classes_.fields(archive);
  search_.fields(archive, name_);
  require(search_.prototypes.empty() || !own_.contains("prototypes"),
          "give `prototypes` or `search-prototypes`, not both");
  if (name_ == "auto") {
    Settings unused = own_;
    for (const OptionInfo& option : options(name_)) unused.erase(option.flag);
    detail::require_all_used(unused, name_);
    require(search_.robust || !own_.contains("box"), "with auto, `box` needs `robust`");
  }
  if (search_.robust) own_ = detail::robust_settings(name_, *search_.robust, own_);
}

template <class T>
std::vector<OptionInfo> Recipe<T>::options(std::string_view name) {
  std::vector<OptionInfo> all = model_options<T>(name == "auto" ? "gmlvq" : name);
  if (name == "auto")
    std::erase_if(all, [](const OptionInfo& o) {
      return o.flag != "scaling" && o.flag != "image" && o.flag != "gaps" && o.flag != "box";
    });
  for (const OptionInfo& option : model_options<T>("reclvq")) {
    if (name == "auto" && option.flag == "channels") all.push_back(option);  // it says that rows are series
  }
  const Archive archive = Archive::listing(all);
  detail::SearchOptions().fields(archive, name);
  FitOptions().fields(archive);
  detail::ClassOptions().fields(archive);
  return all;
}

template <class T>
std::optional<Recipe<T>> Recipe<T>::that_chose(const Model<T>& model) {
  const Provenance& from = model.provenance();
  return from.chosen_by.empty() ? std::nullopt : std::optional(Recipe(from.chosen_by, from.chosen_with));
}

template <class T>
FitOptions Recipe<T>::fit_options(const Labels& y, FitOptions base) const {
  Settings unused;
  base.fields(Archive::setting(settings_, unused));
  classes_.apply(y, base);
  return base;
}

template <class T>
std::unique_ptr<Model<T>> Recipe<T>::make(const Samples<T>& x, const Labels& y) const {
  require(search_.prototypes.empty(), "`search-prototypes` needs all samples at once");
  require(!search_.max_model_bytes, "`max-model-bytes` needs all samples at once");
  const ImageShape image = x.facts() != nullptr ? x.facts()->image : ImageShape{};
  if (name_ != "auto") return make_model<T>(name_, own_, image);
  Candidate first = detail::ladders_for(name_, search_, detail::profile_of(x, y, own_))[0].rungs[0];
  first.settings.insert(own_.begin(), own_.end());
  return make_model<T>(first.model, first.settings, image);
}

template <class T>
Trained<T> Recipe<T>::fit(const Samples<T>& x, const Labels& y, const FitOptions& base) const {
  const FitOptions options = fit_options(y, base);
  if (!chooses()) {
    std::unique_ptr<Model<T>> model = make(x, y);
    model->fit(x, y, options);
    return {std::move(model), {}};
  }
  Trained<T> result;
  result.model = detail::Choice<T>(name_, own_, search_, x, y, options).run(result.candidates);
  Provenance& provenance = trainable(*result.model).state.provenance;
  provenance.chosen_by = name_;
  provenance.chosen_with = settings_;
  return result;
}

template <class T>
Trained<T> Recipe<T>::resume(std::unique_ptr<Model<T>> stopped, const Samples<T>& x, const Labels& y,
                             const FitOptions& base) const {
  const Provenance& from = stopped->provenance();
  const bool same_kind = chooses() ? from.chosen_by == name_ : make(x, y)->kind() == stopped->kind();
  require(same_kind, "the stopped model is of kind ", stopped->kind(),
          from.chosen_by.empty() ? "" : ", chosen by a search", ", which this `model` does not give");
  const auto options_of = [](Model<T>& model) {
    Fields fields;
    model.option_fields(Archive::writing(fields));
    return fields;
  };
  const std::unique_ptr<Model<T>> asked = stopped->clone();
  Settings unused;
  asked->option_fields(Archive::setting(own_, unused));
  const Fields had = options_of(*stopped);
  for (const auto& [option, value] : options_of(*asked))
    require(had.contains(option) && had.at(option) == value,
            "the stopped model differs from these settings in `", option.substr(option.rfind('.') + 1), '`');
  const FitOptions options = fit_options(y, base);
  if (chooses() && trainable(*stopped).state.run.repeats) {
    const detail::Fit<T> refuses_other_data(trainable(*stopped), x, y, nullptr, options,
                                            detail::RunKind::resumed);
    return fit(x, y, base);
  }
  stopped->resume(x, y, options);
  return {std::move(stopped), {}};
}

#ifdef LVQ_COMPILED
extern template class Recipe<float>;
#endif

/// Respells the options that a message names between backticks, by their C++ names or their flags.
inline std::string respell(std::string_view message, const std::vector<OptionInfo>& options,
                           FunctionRef<std::string(const std::string& flag)> spell) {
  std::string text;
  for (std::size_t open = 0, close = 0; (open = message.find('`')) != std::string_view::npos &&
                                        (close = message.find('`', open + 1)) != std::string_view::npos;
       message.remove_prefix(close + 1)) {
    const std::string name(message.substr(open + 1, close - open - 1));
    auto found =
        std::find_if(options.begin(), options.end(), [&](const OptionInfo& o) { return o.flag == name; });
    if (found == options.end())
      found =
          std::find_if(options.begin(), options.end(), [&](const OptionInfo& o) { return o.name == name; });
    text += found != options.end() ? std::string(message.substr(0, open)) + spell(found->flag)
                                   : std::string(message.substr(0, close + 1));
  }
  return text.append(message);
}

}  // namespace lvq
