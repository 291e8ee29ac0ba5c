// The module lvq._core: the catalog, the errors, and the models. The package around it gives them their
// manners.

#include "files.hpp"
#include "model.hpp"

namespace binding {
namespace {

/// Those options of the readers that apply to a frame.
std::vector<lvq::OptionInfo> frame_options() {
  std::vector<lvq::OptionInfo> options = listing_of<lvq::io::ReadOptions>();
  std::erase_if(options, [](const lvq::OptionInfo& option) { return option.type != lvq::OptionType::texts; });
  return options;
}

/// By the name of a model or an analysis.
const std::map<std::string, std::vector<lvq::OptionInfo>>& all_options() {
  static const auto all = [] {
    auto options = analysis_options();
    options["frame"] = frame_options();
    for (const std::string& name : lvq::model_names()) options[name] = lvq::Recipe<float>::options(name);
    return options;
  }();
  return all;
}

template <class Kind>
void bind_error(nb::module_& module, const char* name, PyObject* base, const char* doc) {
  PyObject* const type =
      PyErr_NewExceptionWithDoc(lvq::detail::concat("lvq.", name).c_str(), doc, base, nullptr);
  module.attr(name) = nb::handle(type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* own) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Kind& error) {
          PyErr_SetObject(static_cast<PyObject*>(own), respelled(error.what()).ptr());
        }
      },
      type);
}

void bind_catalog(nb::module_& module) {
  module.def("models", [] {
    nb::list all;
    for (const lvq::ModelInfo& info : lvq::model_catalog)
      all.append(nb::make_tuple(info.name, info.title, info.summary));
    return all;
  });
  module.def("options", [](const std::string& name) {
    const char* const types[] = {"truth", "whole", "number", "text", "wholes", "numbers", "texts"};
    nb::list all;
    for (const lvq::OptionInfo& option : all_options().at(name)) {
      all.append(nb::make_tuple(keyword_of(option.flag), option.flag, types[static_cast<int>(option.type)],
                                respelled(option.help), option.values_text(), option.usual_text(),
                                option.choices));
    }
    return all;
  });
  module.def("cores", lvq::ThreadLimit::cores);
}

}  // namespace

nb::object respelled(std::string_view text) {
  static const std::vector<lvq::OptionInfo> known = [] {
    std::vector<lvq::OptionInfo> options = {{"threads", "threads", ""}};
    for (const auto& [name, own] : all_options()) options.insert(options.end(), own.begin(), own.end());
    return options;
  }();
  std::string own =
      lvq::respell(text, known, [](const std::string& flag) { return '`' + keyword_of(flag) + '`'; });
  constexpr std::string_view advice = "pass a Dataset with its levels";
  if (own.ends_with(advice))
    own.replace(own.size() - advice.size(), advice.size(), "pass a data frame with named columns");
  return text_of(own);
}

}  // namespace binding

NB_MODULE(_core, module) {
  using namespace binding;
  module.attr("version") = LVQ_VERSION;
  nb::set_leak_warnings(false);  // a model that is alive at exit is no fault
  bind_error<lvq::OptionError>(module, "OptionError", PyExc_ValueError, "An option or a call is impossible.");
  bind_error<lvq::DataError>(module, "DataError", PyExc_ValueError, "The samples or labels are unusable.");
  bind_error<lvq::DivergenceError>(module, "DivergenceError", PyExc_ValueError,
                                   "Training ran away: lower the rate.");
  bind_error<lvq::FileError>(module, "FileError", PyExc_OSError,
                             "A file cannot be read or written, or is damaged.");
  bind_catalog(module);
  nb::class_<Model> model(module, "Model");
  bind_data(module);
  bind_model(module, model);
  bind_files(model);
  bind_analyses(module);
  module.def("write_file", [](const std::filesystem::path& path, std::string_view text) {
    lvq::io::write_file(path, text);
  });
}
