#pragma once

// Arrays, series and frames as the library's Dataset.

#include "frame.hpp"
#include "objects.hpp"

namespace binding {

using Rows = nb::ndarray<nb::ro, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

/// Training refuses a column whose differences float would wipe out, as it does for a file.
inline lvq::Matrix<float> narrowed(lvq::ConstView<double> rows, bool training) {
  const nb::gil_scoped_release released;
  lvq::Matrix<float> x(rows.rows, rows.cols);
  List<lvq::io::detail::Rounding> rounding(rows.cols);
  for (Index i = 0; i < rows.rows; ++i) {
    for (Index j = 0; j < rows.cols; ++j) {
      const double value = rows(i, j);
      x(i, j) = lvq::io::detail::fits<float>(value) ? rounding[j].round<float>(value)
                : std::isnan(value)                 ? lvq::gap<float>()
                                                    : std::numeric_limits<float>::infinity();
    }
  }
  for (Index j = 0; j < rows.cols && training; ++j) {
    if (rounding[j].harmful())
      lvq::detail::fail<lvq::DataError>("X, column ", j, ": ", rounding[j].why(), ", or set dtype='float64'");
  }
  return x;
}

/// Rows of uint8, float32 or float64 stay where they are, unless float64 must become float32 for training or
/// for its gaps. Bytes are pixels, and are divided by 255.
template <class T>
Data array_data(const Rows& rows, const lvq::ImageShape& image, bool gaps, bool training) {
  using enum lvq::Storage;
  const bool bytes = rows.dtype() == nb::dtype<std::uint8_t>(), doubles = rows.dtype() == nb::dtype<double>();
  lvq::require<lvq::DataError>(bytes || doubles || rows.dtype() == nb::dtype<float>(),
                               "X must be of uint8, float32 or float64");
  const auto count = static_cast<Index>(rows.shape(0)), cols = static_cast<Index>(rows.shape(1));
  lvq::Dataset<T> data;
  data.image = image;
  if constexpr (std::is_same_v<T, float>) {
    if (doubles && (training || gaps))
      data.x = narrowed({static_cast<const double*>(rows.data()), count, cols}, training);
  }
  if (data.x.size() == 0)
    data.stored = {rows.data(), count, cols, bytes ? uint8 : (doubles ? float64 : float32),
                   bytes ? 255.0 : 1.0};
  return {.set = std::move(data), .bare = image.empty() && !gaps, .memory = nb::ndarray<nb::ro>(rows)};
}

/// `steps` are those of all series, end to end.
template <class T>
Data series_data(const Rows& steps, const List<Index>& lengths, bool gaps) {
  lvq::require<lvq::DataError>(
      steps.dtype() == nb::dtype<T>() &&
          std::cmp_equal(std::accumulate(lengths.begin(), lengths.end(), Index{0}), steps.shape(0)),
      "the steps do not match the series");
  const auto channels = static_cast<Index>(steps.shape(1));
  lvq::Dataset<T> data;
  const T* next = static_cast<const T*>(steps.data());
  for (const Index length : lengths) {
    data.sequences.push_back(lvq::ConstView<T>(next, length, channels));
    next += length * channels;
  }
  return {.set = std::move(data), .bare = !gaps};
}

/// A name, a declared kind, and either the column's place in the block of numbers, or its codes and words.
using GivenColumn =
    std::tuple<std::string, std::string, Index, std::optional<Vector<int>>, List<std::string>>;
using Block = nb::ndarray<const double, nb::ndim<2>, nb::device::cpu>;

inline List<FrameColumn> frame_columns(const std::vector<GivenColumn>& given, const Block& block) {
  using lvq::io::detail::Kind;
  List<FrameColumn> columns;
  for (const auto& [name, kind, place, codes, words] : given) {
    FrameColumn& column = columns.emplace_back(FrameColumn{name});
    column.declared = kind == "category" ? Kind::category : (kind == "date" ? Kind::date : Kind::unknown);
    column.words = words;
    if (codes) column.codes = codes->data();
    if (!codes) column.numbers = block.data() + place * block.stride(1);
    column.stride = block.stride(0);
  }
  return columns;
}

template <class T>
lvq::io::Schema schema_of(const lvq::Model<T>& model, bool labelled) {
  lvq::io::Schema schema = {.feature_names = model.description().feature_names,
                            .features = model.features(),
                            .grouped_by = labelled ? model.provenance().grouped_by.value_or("") : ""};
  schema.levels.resize(static_cast<std::size_t>(model.features()));
  for (Index j = 0; j < model.features() && !trainable(model).takes_series(); ++j)
    std::erase(schema.levels.data()[j] = model.input().code(j).levels, "");
  return schema;
}

/// `model` is null in training.
inline Data frame_data(const std::vector<GivenColumn>& given, const Block& block, const Settings& settings,
                       const Model* model, bool labelled, bool doubles) try {
  lvq::io::Schema schema;
  if (model != nullptr) schema = model->read([&](const auto& own) { return schema_of(own, labelled); });
  List<FrameColumn> columns = frame_columns(given, block);
  Data data;
  {
    const nb::gil_scoped_release released;
    const FrameReader reader(std::move(columns), static_cast<Index>(block.shape(0)),
                             options_from<lvq::io::ReadOptions>(settings),
                             model != nullptr ? &schema : nullptr);
    if (doubles) data.set = reader.read<double>(data.sources);
    if (!doubles) data.set = reader.read<float>(data.sources);
  }
  return data;
} catch (const lvq::OptionError& error) {
  throw lvq::OptionError(FrameReader::with_rows(error.what()));
} catch (const lvq::Error& error) {
  throw lvq::DataError(FrameReader::with_rows(error.what()));
}

inline lvq::ImageShape image_of(const List<Index>& sides) {
  return sides.size() == 3 ? lvq::ImageShape{sides[0], sides[1], sides[2]} : lvq::ImageShape{};
}

inline List<Index> sides_of(const lvq::ImageShape& image) {
  return image.empty() ? List<Index>() : List<Index>{image.height, image.width, image.channels};
}

inline void bind_data(nb::module_& module) {
  nb::class_<Data>(module, "Data")
      .def_ro("sources", &Data::sources)
      .def_prop_ro(
          "levels",
          [](const Data& data) { return std::visit([](const auto& set) { return set.levels; }, data.set); })
      .def("set_labels",
           [](Data& data, const Vector<int>& codes, std::vector<std::string> names) {
             data.y = {copy_of(codes), std::move(names)};
           })
      .def("set_groups", [](Data& data, const Vector<int>& groups, const std::string& name, bool gaps) {
        std::visit(
            [&]<class T>(lvq::Dataset<T>& set) {
              // Groups make it a Dataset, in which NaN would pass for a gap.
              if (data.bare) lvq::detail::row_hashes(data.samples<T>(), gaps);
              set.groups = copy_of(groups);
              set.grouped_by = name;
            },
            data.set);
        data.bare = false;
      });
  module.def(
      "array_data", [](const Rows& rows, const List<Index>& image, bool gaps, bool training, bool doubles) {
        return (doubles ? array_data<double> : array_data<float>)(rows, image_of(image), gaps, training);
      });
  module.def("series_data", [](const Rows& steps, const List<Index>& lengths, bool gaps, bool doubles) {
    return (doubles ? series_data<double> : series_data<float>)(steps, lengths, gaps);
  });
  module.def("frame_data", frame_data, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(),
             nb::arg());
  module.def("image_layout", [](const List<Index>& shape, const List<Index>& known) {
    const lvq::io::Schema schema = {.image = image_of(known)};
    const lvq::io::detail::ImageLayout layout({.name = "X", .shape = shape}, &schema);
    return std::pair(sides_of(layout.shape), layout.planes);
  });
}

}  // namespace binding
