#pragma once

// How a VectorModel starts and learns.

#include "lvq/models/vector/vector_model.hpp"

namespace lvq {

template <class T>
Parameters<T> VectorModel<T>::parameters() {
  Parameters<T> all = {{.name = "prototypes",
                        .value = &codebook_.points,
                        .rows = codebook_.size(),
                        .cols = codebook_.features(),
                        .role = Role::prototypes,
                        .gradient_step = static_cast<double>(this->input().features()),
                        .stiffness = 1,
                        .per_prototype = true}};
  if (codebook_.size() > 0) codebook_.metric->add_parameters(all);
  if (margin_parameter_count_ > 0)
    all.push_back({.name = "margin",
                   .value = &margin_parameters_,
                   .rows = 1,
                   .cols = margin_parameter_count_,
                   .role = Role::loss,
                   .constant = margin_is_fixed_});
  return all;
}

template <class T>
void VectorModel<T>::codebook_fields(const Archive& archive) {
  List<Index> classes = codebook_.classes();
  if (archive.loading()) codebook_.metric = make_metric();
  codebook_.metric->fields(archive.within("options.dissimilarity"));
  archive("prototype_classes", classes);
  archive("margin_parameters", margin_parameter_count_);
  if (margin_parameter_count_ > 0) archive("margin_is_fixed", margin_is_fixed_);
  require(this->input().columns() == this->features(), "the scaling does not match the features");
  require(margin_parameter_count_ <= 1 || margin_parameter_count_ > this->labels().size(),
          "the margin's parameters do not match the classes");
  reconfigure({this->input().features(), classes});
}

template <class T>
void VectorModel<T>::configure(const detail::TrainingSet<T>& data) {
  const Plan p = plan();
  std::map<int, int> counts = p.counts;
  const List<double> sizes = detail::class_sizes(data.classes, this->labels().size());
  for (Index c = 0; p.samples_per_prototype && c < sizes.size(); ++c) {
    const auto most = static_cast<double>(std::min<Index>(p.per_class, 1 << 30));
    counts.try_emplace(this->labels()[c], static_cast<int>(std::clamp(
                                              std::ceil(sizes[c] / *p.samples_per_prototype), 1.0, most)));
  }
  List<Index> classes = detail::prototype_classes(this->labels(), p.per_class, counts, data.size());
  if (p.is_given()) {
    require(p.per_class == 1 && counts.empty() && p.start == Start::kmeans,
            "initial_prototypes replace prototypes_per_class, prototype_counts and start: leave those out");
    require(p.given.rows() == std::ssize(p.given_labels) && p.given.cols() == this->features(),
            "initial_prototypes is ", p.given.rows(), " x ", p.given.cols(), ", but there are ",
            p.given_labels.size(), " initial_labels and ", this->features(), " features");
    require(detail::first_non_finite(p.given.data(), p.given.size()) == p.given.size(),
            "initial_prototypes holds NaN or infinity");
    classes = detail::classes_of(this->labels(), p.given_labels, "initial prototype");
    detail::sort_by(classes, std::less());
  }
  codebook_.configure(make_metric(), {data.features(), classes}, this->labels().size());
  margin_parameter_count_ = 0;
}

template <class T>
void VectorModel<T>::start(const detail::TrainingSet<T>& data, Random random, bool weighs_classes) {
  const Plan p = plan();
  const detail::Starter<T> starter(data, this->labels().size(), random);
  List<Index> order = detail::indices(std::ssize(p.given_labels));
  detail::sort_by(order,
                  [&](Index a, Index b) { return p.given_labels.data()[a] < p.given_labels.data()[b]; });
  codebook_.points = p.is_given() ? this->input().scaled(select_rows(p.given, order))
                                  : starter.prototypes(codebook_.classes(), p.start);
  starter.start_metric(*codebook_.metric, codebook_.points, codebook_.classes(),
                       weighs_classes && codebook_.size() == this->labels().size());
  const List<double> own = start_margin([&] { return measure_start(data, random.fork(-5), weighs_classes); });
  margin_parameter_count_ = own.size();
  margin_is_fixed_ = weighs_classes;
  margin_parameters_.resize(1, own.size());
  for (Index j = 0; j < own.size(); ++j) margin_parameters_(j) = static_cast<T>(own[j]);
}

template <class T>
MarginStart VectorModel<T>::measure_start(const detail::TrainingSet<T>& data, Random random,
                                          bool weighs_classes) {
  const List<Index> rows = detail::spread_rows(data.size(), 256);
  const Matrix<T> some = data.sample(rows, rows.size(), random);
  detail::Buffer<T> memory;
  const Block<T> block = codebook_.block(some, memory);
  codebook_.prepare();
  codebook_.measure(block);
  MarginStart from = {0, List<double>(weighs_classes ? this->labels().size() : 0, 0.0)};
  for (Index i = 0; i < rows.size(); ++i) {
    const T* const d = block.distances.row(i);
    const Index c = data.classes[rows[i]];
    from.usual_gap += std::abs(d[codebook_.nearest_of_class(d, c)] - d[codebook_.nearest_of_others(d, c)]) /
                      static_cast<double>(rows.size());
  }
  for (Index i = 0; i < data.size() && weighs_classes; ++i)
    from.shares.data()[data.classes[i]] += data.weight(i) / static_cast<double>(data.size());
  return from;
}

template <class T>
void VectorModel<T>::restart_class(const detail::TrainingSet<T>& data, Index c, Random random) {
  if (plan().is_given()) return;
  const auto [first, end] = codebook_.range(c);
  const Matrix<T> fresh =
      detail::Starter<T>(data, this->labels().size(), random).of_class(c, end - first, plan().start);
  ConstView<T>(fresh).copy_to(View<T>(codebook_.points).middle_rows(first, end - first));
}

template <class T>
void VectorModel<T>::leave_span(ConstView<T> span) {
  const Parameters<T> before = parameters();
  reconfigure({span.cols, codebook_.classes()});
  const Parameters<T> after = parameters();
  for (Index i = 0; i < after.size(); ++i) {
    if (after[i].cols != before[i].cols) *after[i].value = kernel::product<T>(*after[i].value, span);
  }
}

/// A large model's stages each run in parallel. For a small one, moving the samples between cores would cost
/// more than the stages, so each core takes some samples through all of them.
template <class T>
detail::LossSums VectorModel<T>::accumulate(const detail::Batch<T>& batch, GradientViews<T> gradients) {
  const bool narrow = codebook_.features() < 128;
  const Index shard = narrow ? 128 : 64;
  Index entries = 0;
  for (const auto& entry : gradients.entries()) entries += entry.gradient.rows * entry.gradient.cols;
  const bool small = gradients.wanted() && entries <= 32768 && (!narrow || batch.size() >= 4 * shard);
  const Index shards = small ? detail::ceil_div(batch.size(), shard) : 1;
  const Units units = {codebook_.metric->traits().degree, this->input().unit(),
                       static_cast<double>(this->input().features())};
  detail::Buffer<detail::LossSums> sums(shards, 1);
  const auto work = [&](Index s, GradientViews<T> own) {
    const detail::Batch<T> part = shards == 1 ? batch : batch.part(s * shard, shard);
    detail::Buffer<T> buffer;
    sums.data()[s] = compete(
        {codebook_,
         part,
         units,
         {.samples = part.features(buffer), .prototype_gradient = own[0], .metric_gradient = own.from(1)},
         {margin_parameters_.data(), static_cast<std::size_t>(margin_parameter_count_)},
         own.of(margin_parameters_)});
  };
  detail::run_shards<T>(shards, gradients, work);
  detail::LossSums total;
  for (Index s = 0; s < shards; ++s) total += sums.data()[s];
  return total;
}

}  // namespace lvq
