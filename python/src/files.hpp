#pragma once

// Model files and pickles, and the settings that would train a loaded model again.

#include "lvq/io/open_model.hpp"
#include "objects.hpp"

namespace binding {

inline std::string bytes_of(const Model& model, bool training_state) {
  return model.read([&, given = model.notes](const auto& own) {
    lvq::Fields notes = given;
    auto record = own.to_record(training_state);
    lvq::Archive::writing(record.fields).within("python").all(notes);
    return lvq::io::encode_record(record);
  });
}

template <class T>
void open_record(Model* place, const lvq::Record<T>& record) {
  lvq::Fields notes;
  lvq::Archive::reading(record.fields).within("python").all(notes);
  (new (place) Model(lvq::model_from(record)))->notes = std::move(notes);
}

/// Adds the options whose values are not the usual ones.
inline void add_differences(Settings& settings, std::vector<lvq::OptionInfo> own,
                            std::vector<lvq::OptionInfo> usual) {
  for (auto* const options : {&own, &usual}) {  // the chosen policy lists a flag last
    std::reverse(options->begin(), options->end());
    lvq::detail::drop_repeats(*options);
  }
  for (const lvq::OptionInfo& option : own) {
    const auto same = [&](const lvq::OptionInfo& other) {
      return other.flag == option.flag && other.usual == option.usual;
    };
    if (option.usual && std::none_of(usual.begin(), usual.end(), same)) settings[option.flag] = *option.usual;
  }
}

template <class T>
lvq::Fields extractor_of(lvq::Model<T>& model) {
  lvq::Fields fields;
  model.option_fields(lvq::Archive::writing(fields));
  std::erase_if(fields, [](const auto& field) { return !field.first.starts_with("extractor."); });
  return fields;
}

/// The catalog's name, and the settings as far as the model remembers them.
template <class T>
std::pair<std::string, Settings> recipe_of(const lvq::Model<T>& model) {
  const lvq::Provenance& from = model.provenance();
  if (!from.chosen_by.empty()) return {from.chosen_by, from.chosen_with};
  const auto listed = [](const std::unique_ptr<lvq::Model<T>>& own) {
    std::vector<lvq::OptionInfo> all;
    own->option_fields(lvq::Archive::listing(all));
    return all;
  };
  Settings settings;
  const bool cnn =
      extractor_of(*model.clone()) == extractor_of(*lvq::make_model<T>("cbc", {{"cnn", 1.0}}, {32, 32}));
  const std::string name(lvq::model_name<T>(model.kind()));
  for (const lvq::detail::Variant<T>& variant : lvq::detail::variants<T>()) {
    const auto usual = variant.make(model.description().image, cnn);
    if (usual->kind() != model.kind()) continue;
    std::vector<lvq::OptionInfo> defaults = listed(usual);
    std::erase_if(defaults, [&](const lvq::OptionInfo& option) { return option.flag == variant.flag; });
    add_differences(settings, listed(model.clone()), defaults);
    Settings unused = settings;
    usual->option_fields(lvq::Archive::setting(settings, unused));
    for (const auto& entry : unused) settings.erase(entry.first);
    if (cnn) settings["cnn"] = 1.0;
    if (!variant.value.empty()) settings[std::string(variant.flag)] = std::string(variant.value);
  }
  if (!from.recipe) return {name, settings};
  add_differences(settings, listing_of(*from.recipe), listing_of<lvq::FitOptions>());
  const List<std::string> classes = model.class_names();
  const auto name_of = [&](int label) {
    return classes.at(static_cast<std::size_t>(lvq::detail::find_class(model.labels(), label)));
  };
  const auto add = [&](const char* flag, const std::map<int, double>& values) {
    std::vector<std::string> entries;
    entries.reserve(values.size());
    for (const auto& [label, value] : values)
      entries.push_back(name_of(label) + '=' + lvq::io::detail::number_text(value));
    if (!entries.empty()) settings[flag] = entries;
  };
  add("class-weights", from.recipe->class_weights);
  add("costs", from.recipe->costs);
  if (from.recipe->positive) settings["positive"] = name_of(*from.recipe->positive);
  return {name, settings};
}

inline void bind_files(nb::class_<Model>& type) {
  type.def("__init__",
           [](Model* place, const std::filesystem::path& path) {
             const nb::gil_scoped_release released;
             lvq::io::detail::with_record(path, [&](const auto& record) { open_record(place, record); });
           })
      .def("save",
           [](const Model& model, const std::filesystem::path& path, bool training_state) {
             const std::string bytes = bytes_of(model, training_state);
             lvq::require<lvq::FileError>(bytes.size() <= lvq::io::max_model_bytes,
                                          "the model is too large for a file");
             lvq::io::write_file(path, bytes);
           })
      .def("__getstate__",
           [](const Model& model) {
             const std::string bytes = bytes_of(model, true);
             return nb::bytes(bytes.data(), bytes.size());
           })
      .def("__setstate__",
           [](Model* place, const nb::bytes& bytes) {
             std::visit([&](const auto& record) { open_record(place, record); },
                        lvq::io::decode_record({bytes.c_str(), bytes.size()}));
           })
      .def("rounded",
           [](const Model& model) {
             return model.read([](const auto& own) {
               return std::make_unique<Model>(lvq::io::detail::model_as<float>(own.to_record()));
             });
           })
      .def("recipe",
           [](const Model& model) { return model.read([](const auto& own) { return recipe_of(own); }); })
      .def_rw("notes", &Model::notes);
}

}  // namespace binding
