#pragma once

// How a CBC's reasoning spreads its probability over an image.

#include <array>

#include "lvq/models/cbc/component_model.hpp"
#include "lvq/models/cbc/starts.hpp"

namespace lvq {

/// One of the four ways in which a detection d can meet the effective reasoning.
enum class Evidence {
  positive_agreement,     ///< d r+: should be there, and is
  negative_agreement,     ///< (1 - d) r-: should not be there, and is not
  positive_disagreement,  ///< (1 - d) r+: should be there, but is not
  negative_disagreement,  ///< d r-: should not be there, but is
};

struct EvidenceMap {
  double probability = 0;  ///< the two agreements sum to the possibility, and all four to 1
  /// As large as the image, in [0, 1], times the pixel probabilities relative to the largest.
  Matrix<double> heatmap;
  /// The image that the components make, each weighted by its evidence, under the same pixel probabilities.
  RowVector<double> reconstruction;
};

struct EvidenceMaps {
  Index row = 0;  ///< the reasoning, in the ReasoningTables
  std::array<EvidenceMap, 4> maps = {};

  const EvidenceMap& operator[](Evidence kind) const { return maps.at(static_cast<std::size_t>(kind)); }
};

namespace detail {

/// `mass` has a row per pixel of the window and a column per component. Every patch of the image takes the
/// values of the pooled pixel that it fell into, and each image pixel the mean over the patches that cover
/// it.
template <class T>
EvidenceMap paint_evidence(const ComponentModel<T>& model, const Matrix<double>& mass,
                           const RowVector<double>& alpha, Index top, Index left) {
  const CbcShapes& s = model.shapes();
  const Matrix<double> versions = model.components().template cast<double>();
  Matrix<double> components(s.components, versions.cols());
  for (Index k = 0; k < s.components; ++k)
    components.row(k) = versions.middleRows(k * s.versions, s.versions).colwise().mean();
  const Matrix<double> patches = kernel::product<double>(mass, components);

  const Index c = s.image.channels;
  EvidenceMap map = {0, Matrix<double>::Zero(s.image.height, s.image.width),
                     RowVector<double>::Zero(s.image.size())};
  Matrix<double> cover = map.heatmap;
  for (Index i = 0; i < mass.rows(); ++i) map.probability += alpha(i) * mass.row(i).sum();
  const auto pooled = [&](Index pixel, Index size, Index count) {
    return std::min(pixel / s.stride / size, count - 1);
  };
  for (Index y = 0; y + s.component.height <= s.image.height; ++y) {
    for (Index x = 0; x + s.component.width <= s.image.width; ++x) {
      cover.block(y, x, s.component.height, s.component.width).array() += 1;
      const Index v = pooled(y, s.pool.height, s.pooled().height) - top,
                  u = pooled(x, s.pool.width, s.pooled().width) - left;
      if (v < 0 || u < 0 || v >= s.window.height || u >= s.window.width) continue;
      const Index i = v * s.window.width + u;
      const double weight = alpha(i) / alpha.maxCoeff();
      map.heatmap.block(y, x, s.component.height, s.component.width).array() += weight * mass.row(i).sum();
      for (Index line = 0; line < s.component.height; ++line) {
        kernel::add_scaled(&map.reconstruction(((y + line) * s.image.width + x) * c), weight,
                           &patches(i, line * s.component.width * c), s.component.width * c);
      }
    }
  }
  map.heatmap.array() /= cover.array();
  for (Index j = 0; j < s.image.size(); ++j) map.reconstruction(j) /= cover.data()[j / c];
  return map;
}

/// `detections` is what the window sees, or empty for those that suit each kind of reasoning best.
template <class T>
EvidenceMaps evidence_maps(const ComponentModel<T>& model, const ReasoningMatch<T>& match) {
  const ReasoningTables<T> tables = model.reasoning();
  const auto by_pixel = [&](const RowVector<T>& row) -> Matrix<double> {
    return ConstView<T>(row.data(), 1, row.size())
        .reshaped(model.shapes().components)
        .copy()
        .template cast<double>();
  };
  const Matrix<double> positive = by_pixel(tables.effective_positive.row(match.row)),
                       negative = by_pixel(tables.effective_negative.row(match.row));
  const bool given = match.detections.size() > 0;
  const Matrix<double> found = given ? positive.cwiseProduct(by_pixel(match.detections)) : positive;
  const Matrix<double> unwanted = given ? Matrix<double>(negative.cwiseProduct(by_pixel(match.detections)))
                                        : Matrix<double>(0 * negative);
  const RowVector<double> alpha = tables.pixel_probabilities.row(match.row).template cast<double>();
  const auto paint = [&](const Matrix<double>& mass) {
    return paint_evidence(model, mass, alpha, match.top, match.left);
  };
  return {match.row, {paint(found), paint(negative - unwanted), paint(positive - found), paint(unwanted)}};
}

}  // namespace detail

/// For one sample and a class, under the reasoning and at the place that suit the sample best.
template <class T>
EvidenceMaps evidence_maps(const ComponentModel<T>& model, const std::type_identity_t<Samples<T>>& sample,
                           int label) {
  return detail::evidence_maps(model, model.match(sample, label));
}

/// What one of a class's reasonings asks for, whatever the input: the agreements with ideal detections.
/// A sliding window is shown in the middle.
template <class T>
EvidenceMaps class_maps(const ComponentModel<T>& model, int label, Index reasoning = 0) {
  const CbcShapes& s = model.shapes();
  require(reasoning >= 0 && reasoning < s.reasonings, "a class has ", s.reasonings,
          " reasonings, so there is no number ", reasoning);
  const Index c = detail::find_class(model.labels(), label);
  require(c >= 0, "the model has no class ", label);
  return detail::evidence_maps(model, ReasoningMatch<T>{c * s.reasonings + reasoning,
                                                        (s.pooled().height - s.window.height) / 2,
                                                        (s.pooled().width - s.window.width) / 2,
                                                        {}});
}

template <class T>
struct NearestPatch {
  Index sample = 0, top = 0, left = 0;
  T detection = -1;
  RowVector<T> patch = {};
};

/// For each component, the patch of the samples in which it is detected best.
template <class T>
List<NearestPatch<T>> nearest_patches(const ComponentModel<T>& model,
                                      const std::type_identity_t<Samples<T>>& x) {
  const CbcShapes& s = model.shapes();
  require(x.size() > 0 && !x.ragged(), "nearest_patches needs a matrix of samples");
  const ImageShape map = s.detections();
  List<NearestPatch<T>> best(s.components);
  const Index block = std::clamp<Index>((1 << 22) / map.size(), 1, 1024);
  for (Index first = 0; first < x.size(); first += block) {
    const Matrix<T> maps = model.detection_maps(x.slice(first, std::min(block, x.size() - first)));
    for (Index i = 0; i < maps.size(); ++i) {
      NearestPatch<T>& found = best[i % s.components];
      if (maps.data()[i] <= found.detection) continue;
      const Index pixel = i % map.size() / s.components;
      found = {first + i / map.size(),
               std::min(pixel / map.width * s.stride, s.image.height - s.component.height),
               std::min(pixel % map.width * s.stride, s.image.width - s.component.width), maps.data()[i]};
    }
  }
  for (NearestPatch<T>& found : best) {
    found.patch.resize(s.component.size());
    detail::crop(detail::to_matrix(x[found.sample]).data(), s.image, found.top, found.left, s.component,
                 found.patch.data());
  }
  return best;
}

}  // namespace lvq
