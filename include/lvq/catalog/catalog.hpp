#pragma once

// Models by name, with their options by flag. The program and Python pass their arguments to this, so the
// same settings, data and seed give the same model from all three.
//
//     std::unique_ptr<lvq::Model<float>> model = lvq::make_model("gtlvq", {{"prototypes", 4.0},
//     {"tangents", 2.0}});

#include "lvq/catalog/models.hpp"

namespace lvq {

/// Values by flag.
using Settings = Fields;

struct ModelInfo {
  std::string_view name;
  std::string_view title;  ///< also its class in Python
  std::string_view summary;
};

inline constexpr ModelInfo model_catalog[] = {
    {"auto", "AutoLVQ", "Chooses one of the other models, and its size, by inner validation"},
    {"glvq", "GLVQ", "Prototypes under the Euclidean distance"},
    {"grlvq", "GRLVQ", "Prototypes and a weight for each feature"},
    {"gmlvq", "GMLVQ", "Prototypes and one linear map of the features"},
    {"local-gmlvq", "LocalGMLVQ", "Prototypes that each have a linear map"},
    {"gtlvq", "GTLVQ", "Prototypes that are affine subspaces"},
    {"restricted-gtlvq", "RestrictedGTLVQ", "Prototypes that are bounded pieces of subspaces"},
    {"cbc", "CBC", "Components, and reasoning over which are there"},
    {"reclvq", "RecLVQ", "Prototypes for series, compared through an encoder"}};

inline std::vector<std::string> model_names() {
  std::vector<std::string> names;
  for (const ModelInfo& info : model_catalog) names.emplace_back(info.name);
  return names;
}

namespace detail {

/// The options that decide a model's type, and so come before its own.
template <class T>
struct VariantChoice {
  List<Variant<T>> all = variants<T>();
  Index chosen = 0;
  ImageShape image;
  bool cnn = false;

  VariantChoice(std::string_view name, const ImageShape& of_data) : image(of_data) {
    std::erase_if(all, [&](const Variant<T>& variant) { return variant.model != name; });
    require(!all.empty(), "there is no model called '", name.substr(0, 60), '\'');
  }

  void fields(const Archive& archive) {
    const bool cbc = all[0].model == "cbc";
    if (cbc && !archive.lists()) archive("image", image, {"image"});
    if (cbc)
      archive("cnn", cnn,
              {"cnn", "Compares images through a Siamese CNN of four layers, trained on the cross-entropy"});
    require(!cnn || !image.empty(), "`cnn` needs images");
    if (all[0].value.empty()) {
      chosen = all.size() > 1 && archive.is_given(all[1].flag) ? 1 : 0;
      return;
    }
    std::vector<std::string> values;
    for (const Variant<T>& variant : all) values.emplace_back(variant.value);
    std::string value = values[cbc && image.empty() ? 1 : 0];
    archive.choice(all[0].flag, value, values,
                   {all[0].flag, cbc ? "By default gaussian for tables and cosine for images"
                                     : "How a sample is compared with a prototype"});
    chosen = std::find(values.begin(), values.end(), value) - values.begin();
  }
};

/// Keeps the first of each flag.
inline void drop_repeats(std::vector<OptionInfo>& options) {
  std::set<std::string> seen;
  std::erase_if(options, [&](const OptionInfo& option) { return !seen.insert(option.flag).second; });
}

/// `unused` are the settings that nothing took.
inline void require_all_used(const Settings& unused, std::string_view model) {
  if (unused.empty()) return;
  fail('`', unused.begin()->first.substr(0, 60), "` does not apply to ", model,
       model == "auto" ? ", which chooses the model's own options; name a `model`" : " with these options");
}

template <class T>
std::unique_ptr<Model<T>> make_model(std::string_view name, const Settings& settings, Settings& unused,
                                     const ImageShape& image) {
  const Archive archive = Archive::setting(settings, unused);
  VariantChoice<T> choice(name, image);
  choice.fields(archive);
  std::unique_ptr<Model<T>> model = choice.all[choice.chosen].make(choice.image, choice.cnn);
  model->option_fields(archive);
  return model;
}

}  // namespace detail

/// An unfitted model. `image` is the shape of the data's images, if they are any. Throws OptionError for an
/// unknown name, a value out of range, or a setting that this model has no use for. For `auto`, see Recipe.
template <class T = float>
std::unique_ptr<Model<T>> make_model(std::string_view name, const Settings& settings = {},
                                     const ImageShape& image = {}) {
  Settings unused = settings;
  std::unique_ptr<Model<T>> model = detail::make_model<T>(name, settings, unused, image);
  detail::require_all_used(unused, name);
  return model;
}

/// The settings that make_model() takes for that name.
template <class T = float>
std::vector<OptionInfo> model_options(std::string_view name) {
  std::vector<OptionInfo> options;
  detail::VariantChoice<T> choice(name, {});
  choice.fields(Archive::listing(options));
  for (Index v = 0; v < choice.all.size(); ++v) {
    const std::size_t before = options.size();
    choice.all[v].make({}, false)->option_fields(Archive::listing(options));
    for (std::size_t i = before; i < options.size(); ++i) {
      const std::set<std::string_view> varying = {"hinge", "squashing", "slope", "gradient-stop",
                                                  "soft-rival"};
      const bool by_data = name == "cbc" && varying.contains(options[i].flag);
      if (options[i].flag == choice.all[v].flag || by_data || options[i].flag == "image")
        options[i].usual.reset();
    }
  }
  if (name == "cbc") options[1].usual.reset();
  detail::drop_repeats(options);
  return options;
}

/// The catalog's name for a model's kind(); empty if it has none.
template <class T = float>
std::string_view model_name(const std::string& kind) {
  for (const detail::Variant<T>& variant : detail::variants<T>()) {
    if (variant.make({}, false)->kind() == kind) return variant.model;
  }
  return {};
}

/// The model in a record of any of the catalog's kinds. Throws FileError if it is of another, or not whole.
template <class T>
std::unique_ptr<Model<T>> model_from(const Record<T>& record) {
  std::string kind;
  Archive::reading(record.fields)("kind", kind);
  for (const detail::Variant<T>& variant : detail::variants<T>()) {
    std::unique_ptr<Model<T>> model = variant.make({}, false);
    if (model->kind() != kind) continue;
    model->from_record(record);
    return model;
  }
  detail::fail<FileError>("the catalog has no model of kind '", kind.substr(0, 60),
                          "'; open it from C++ with its own type");
}

}  // namespace lvq
