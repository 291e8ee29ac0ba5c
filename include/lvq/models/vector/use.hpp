#pragma once

// What a fitted VectorModel computes.

#include "lvq/models/vector/vector_model.hpp"

namespace lvq {

template <class T>
int VectorModel<T>::predict_one(std::span<const T> x) const {
  const Samples<T> sample(ConstView<T>(x.data(), 1, std::ssize(x)));
  this->check(sample);
  const detail::FloatMode mode;
  constexpr Index small = 4096;
  alignas(64) T stack[small];
  const Index needed = codebook_.features() + codebook_.scratch_size(1);
  detail::Buffer<T> heap(needed > small ? 1 : 0, needed);
  const View<T> features(needed > small ? heap.data() : stack, 1, codebook_.features());
  detail::Mapper<T>(this->input(), sample)(0, features.data, 0);
  Index winner = 0;
  codebook_.decide(codebook_.block(features, features.row(1)), &winner, true);
  return this->labels()[codebook_.classes()[winner]];
}

template <class T>
void VectorModel<T>::for_each_block(const Samples<T>& x, typename PrototypeModel<T>::VisitBlock visit) const {
  const Index block = PrototypeModel<T>::most_block_rows / (codebook_.features() > 8192 ? 4 : 1);
  const detail::Mapper<T> mapper(this->input(), x);
  detail::parallel_for(x.size(), block * detail::grain_for(4 * work_), [&](Index begin, Index end) {
    detail::Buffer<T> features, memory;
    for (Index first = begin; first < end; first += block)
      visit(first, codebook_.block(
                       mapper.rows(first, features.shape(std::min(block, end - first), codebook_.features())),
                       memory));
  });
}

template <class T>
void VectorModel<T>::compute_gradient(const Samples<T>& x, ChooseWeights<T> choose, View<T> gradient) const {
  const detail::Mapper<T> mapper(this->input(), x);
  const Index classes = this->labels().size();
  for_each_block(x, [&](Index first, const Block<T>& block) {
    codebook_.measure(block);
    List<Pair<T>> pairs;
    detail::Buffer<T> buffer;
    for (Index i = 0; i < block.samples.rows; ++i) {
      const View<T> rows = buffer.zeros(2, classes);  // the distances, and their weights
      codebook_.class_distances(block.distances.row(i), rows.row(0));
      choose(first + i, rows.row(0), rows.row(1));
      for (Index c = 0; c < classes; ++c) {
        if (rows(1, c) != 0)
          pairs.push_back({i, codebook_.nearest_of_class(block.distances.row(i), c), rows(1, c)});
      }
    }
    detail::Buffer<Pair<T>> sorted;
    const View<T> by_features = buffer.zeros(block.samples.rows, block.samples.cols);
    codebook_.metric->add_gradients({.samples = block.samples,
                                     .codes = block.codes,
                                     .measured = true,
                                     .prototypes = block.prototypes,
                                     .pairs = detail::by_prototype<T>(pairs, codebook_.size(), sorted),
                                     .sample_gradient = by_features});
    for (Index i = 0; i < by_features.rows; ++i)
      mapper.unscale_gradient(first + i, block.samples.row(i), by_features.row(i), gradient.row(first + i));
  });
}

template <class T>
Matrix<T> VectorModel<T>::prototypes() const {
  this->require_fitted();
  return this->input().unscaled(codebook_.points, plan().box);
}

template <class T>
std::shared_ptr<const detail::PlainMetric> VectorModel<T>::sets(Index prototype) const {
  const std::optional<detail::Geometry> found = geometry();
  require(prototype >= 0 && prototype < codebook_.size(), "there is no prototype ", prototype);
  return found && found->shape().has_sets() && !found->shape().has_map() ? found->metric : nullptr;
}

template <class T>
Matrix<T> VectorModel<T>::best_approximation(const Samples<T>& x, Index prototype) const {
  this->check(x);
  const auto metric = sets(prototype);
  if (!metric) return this->input().unscaled(select_rows(codebook_.points, List<Index>(x.size(), prototype)));
  Matrix<T> points = detail::Mapper<T>(this->input(), x).all();
  List<double> z(points.cols()), scratch(metric->scratch_size());
  for (Index i = 0; i < points.rows(); ++i) {
    std::copy_n(&points(i, 0), z.size(), z.data());
    const double* const residual =
        metric->template residuals<detail::RowProducts>({z.data(), 1, z.size()}, prototype, scratch.data())
            .data;
    for (Index j = 0; j < z.size(); ++j) points(i, j) = static_cast<T>(z[j] - residual[j]);
  }
  return this->input().unscaled(points);
}

template <class T>
Matrix<T> VectorModel<T>::draw(Index prototype, Index count, double deviation, std::uint64_t seed) const {
  const auto metric = sets(prototype);
  require(count >= 0, "the count must be >= 0, but is ", count);
  Matrix<T> points = select_rows(codebook_.points, List<Index>(count, prototype));
  Random random(seed);
  for (Index i = 0; metric && i < count; ++i) {
    const MetricShape& shape = metric->shape;
    for (Index t = 0; t < metric->tangents(); ++t) {
      const double theta = shape.bounds.size() > 0 ? random.uniform(-1, 1) * shape.bounds(prototype, t)
                                                   : deviation / this->input().unit() * random.normal();
      for (Index j = 0; j < points.cols(); ++j)
        points(i, j) += static_cast<T>(theta * shape.bases[prototype](t, j));
    }
  }
  return this->input().unscaled(points);
}

template <class T>
void VectorModel<T>::keep_prototypes(const List<Index>& kept) {
  this->require_fitted();
  for (Index i = 0; i < kept.size(); ++i)
    require(kept[i] > (i == 0 ? -1 : kept[i - 1]) && kept[i] < codebook_.size(),
            "the prototypes to keep must exist and ascend");
  this->atomically([&](Model<T>& copy) {
    auto& next = static_cast<VectorModel&>(copy);
    for (const Parameter<T>& p : next.parameters()) {
      if (!p.per_prototype) continue;
      const Index each = p.rows / codebook_.size();
      List<Index> rows;
      for (Index i = 0; i < kept.size() * each; ++i) rows.push_back(kept[i / each] * each + i % each);
      *p.value = select_rows(*p.value, rows);
    }
    next.reconfigure({codebook_.features(), select_rows(codebook_.classes(), kept)});
    next.state.run.forget_parameters();
    next.state.provenance.effects = {};
  });
}

}  // namespace lvq
