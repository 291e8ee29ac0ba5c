// lvq-faithfulness FOLDER MODEL...
//
// How well column_relevances() agrees with the same model's permutation importance, on every table of a
// folder. The importance is measured here with predictions alone: on up to 2,000 of the training rows, each
// column is shuffled several times, and the rise in log loss, the change in the probabilities and the share
// of changed labels are noted. It prints Spearman's correlation with each, for the model's own relevances and
// for those on data.

#include <cstdio>
#include <filesystem>
#include <set>

#include "lvq/analysis/explanation/columns.hpp"
#include "lvq/catalog.hpp"
#include "lvq/io/dataset.hpp"

namespace {

using lvq::Index, lvq::List, lvq::Matrix;

/// Ties share their mean rank.
Eigen::ArrayXd centred_ranks(const List<double>& values) {
  const List<Index> order = lvq::detail::by_falling(values);
  Eigen::ArrayXd ranks(values.size());
  for (Index first = 0, end = 0; first < order.size(); first = end) {
    while (end < order.size() && values[order[end]] == values[order[first]]) ++end;
    for (Index at = first; at < end; ++at)
      ranks(order[at]) = static_cast<double>(first + end - order.size()) / 2;
  }
  return ranks;
}

double spearman(const List<double>& a, const List<double>& b) {
  const Eigen::ArrayXd x = centred_ranks(a), y = centred_ranks(b);
  return (x * y).sum() / std::max(std::sqrt(x.square().sum() * y.square().sum()), 1e-300);
}

/// A list by column for each of the three measures.
List<List<double>> permutation_importance(const lvq::Model<float>& model, const lvq::Dataset<float>& data) {
  const List<Index> rows = lvq::Random(1).sample(lvq::detail::indices(data.x.rows()), 2000);
  const Matrix<float> original = lvq::select_rows(data.x, rows);
  const Index repeats = std::clamp<Index>(1'000'000 / original.size(), 3, 30);
  const Matrix<double> before = lvq::class_probabilities(model, {original, &data});
  List<List<double>> sums(3, List<double>(original.cols(), 0.0));
  List<Index> order = lvq::detail::indices(rows.size());
  Matrix<float> x = original;
  lvq::Random random(2);
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index repeat = 0; repeat < repeats; ++repeat) {
      random.shuffle(order);
      for (Index i = 0; i < x.rows(); ++i) x(i, j) = original(order[i], j);
      const Matrix<double> after = lvq::class_probabilities(model, {x, &data});
      for (Index i = 0; i < x.rows(); ++i) {
        const int c = data.y.data()[rows[i]];
        Index was = 0, is = 0;
        before.row(i).maxCoeff(&was);
        after.row(i).maxCoeff(&is);
        sums[0][j] += std::log(before(i, c) / after(i, c));
        sums[1][j] += (after.row(i) - before.row(i)).cwiseAbs().sum();
        sums[2][j] += was != is ? 1 : 0;
      }
    }
    x.col(j) = original.col(j);
  }
  return sums;
}

void print_line(const std::string& name, const Eigen::ArrayXd& figures) {
  std::printf("%-20s", name.c_str());
  for (const double figure : figures) std::printf("%9.2f", figure);
  std::puts("");
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
  lvq::require(argc >= 3, "usage: lvq-faithfulness FOLDER MODEL...");
  std::set<std::filesystem::path> tables;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    if (entry.path().string().find(".csv") != std::string::npos) tables.insert(entry.path());
  }
  for (int m = 2; m < argc; ++m) {
    std::printf("\n%-20s%27s%27s\n%20s", argv[m], "without data", "with data", "");
    std::puts("     loss   change   labels     loss   change   labels");
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(6), figures = sums;
    for (const std::filesystem::path& path : tables) {
      const lvq::Dataset<float> data = lvq::io::read_dataset<float>(path);
      const auto model = lvq::Recipe<float>(argv[m]).fit(data).model;
      const List<List<double>> importance = permutation_importance(*model, data);
      const List<double> shares[] = {lvq::column_relevances(*model).shares,
                                     lvq::column_relevances(*model, data).shares};
      for (Index k = 0; k < 6; ++k) figures(k) = spearman(shares[k / 3], importance[k % 3]);
      print_line(path.stem().stem().string(), figures);
      sums += figures;
    }
    print_line("mean", sums / static_cast<double>(tables.size()));
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
