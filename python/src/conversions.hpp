#pragma once

// The library's values as Python's, and its flags as keywords.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "lvq/catalog/catalog.hpp"

template <class T>
struct nanobind::detail::type_caster<lvq::List<T>> : list_caster<lvq::List<T>, T> {};

namespace binding {

namespace nb = nanobind;
using lvq::Index;
using lvq::List;
using lvq::Settings;

template <class T>
using Vector = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
std::vector<T> copy_of(const Vector<T>& values) {
  return {values.data(), values.data() + values.size()};
}

/// A NumPy array that takes over the container's memory.
template <class Container>
nb::object array_of(Container values, std::initializer_list<std::size_t> shape) {
  auto* const kept = new Container(std::move(values));
  const nb::capsule owner(kept, [](void* own) noexcept { delete static_cast<Container*>(own); });
  return nb::ndarray<nb::numpy, std::remove_pointer_t<decltype(kept->data())>>(kept->data(), shape, owner)
      .cast();
}

template <class T>
nb::object array_of(std::vector<T> values) {
  const std::size_t size = values.size();
  return array_of(std::move(values), {size});
}

/// As bytes of 0 and 1.
inline nb::object array_of(const std::vector<bool>& flags) {
  return array_of(std::vector<std::uint8_t>(flags.begin(), flags.end()));
}

template <class T>
nb::object array_of(lvq::Matrix<T> values) {
  const auto rows = static_cast<std::size_t>(values.rows()), cols = static_cast<std::size_t>(values.cols());
  return array_of(std::move(values), {rows, cols});
}

/// For sentences, in which a long name may have been cut inside a character.
inline nb::object text_of(std::string_view text) {
  PyObject* const decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal(decoded);
}

/// Where scikit-learn has a name for a flag, that wins.
inline std::string keyword_of(std::string flag) {
  if (flag == "seed") return "random_state";
  if (flag == "threads") return "n_jobs";
  if (flag == "class-weights") return "class_weight";
  std::replace(flag.begin(), flag.end(), '-', '_');
  return flag;
}

/// The text with the options that it names spelled as keywords.
nb::object respelled(std::string_view text);

template <class Options>
Options options_from(const Settings& settings) {
  Options options;
  Settings unused;
  options.fields(lvq::Archive::setting(settings, unused));
  return options;
}

template <class Options>
std::vector<lvq::OptionInfo> listing_of(Options options = {}) {
  std::vector<lvq::OptionInfo> all;
  options.fields(lvq::Archive::listing(all));
  return all;
}

}  // namespace binding
