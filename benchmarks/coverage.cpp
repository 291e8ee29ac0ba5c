// lvq-coverage [DRAWS]
//
// How often the 95 % intervals of evaluate() and cross_validate() hold the truth: the figure that the model
// of all rows has on 20,000 fresh ones. Each draw has two Gaussian classes in five columns.

#include <cstdio>

#include "lvq/analysis/cross_validation.hpp"
#include "lvq/glvq.hpp"

namespace {

using lvq::Index;

struct Setting {
  const char* name;
  Index subjects, visits;
  double share, separation;  // of the second class
};

/// A subject's visits differ by a little noise, and are a group.
lvq::Dataset<float> draw(const Setting& setting, Index subjects, Index visits, lvq::Random random) {
  lvq::Dataset<float> data;
  data.x = 0.3F * random.normal<float>(subjects * visits, 5);
  for (Index s = 0; s < subjects; ++s) {
    const int label = s < 2 ? static_cast<int>(s) : (random.uniform() < setting.share ? 1 : 0);
    lvq::Matrix<float> centre = random.normal<float>(1, 5);
    centre(0) += static_cast<float>(label * setting.separation);
    for (Index v = 0; v < visits; ++v) {
      data.x.row(s * visits + v) += centre;
      data.y.push_back(label);
      if (visits > 1) data.groups.push_back(static_cast<int>(s));
    }
  }
  return data;
}

Eigen::Array3d covered(const lvq::Evaluation& found, const lvq::Evaluation& truth) {
  const auto holds = [](const lvq::Interval& interval, const std::optional<double>& value) {
    return value >= interval.low && value <= interval.high ? 100.0 : 0.0;
  };
  return {holds(found.accuracy_interval, truth.accuracy), holds(found.auc_interval, truth.auc),
          holds(found.log_loss_interval, truth.log_loss)};
}

}  // namespace

int main(int argc, char** argv) {
  const int draws = argc > 1 ? std::stoi(argv[1]) : 400;
  const lvq::FitOptions options = {.epochs = 20, .pull = 4};
  std::puts("| Accuracy, AUC, log loss | `evaluate` | `cross_validate` |\n| --- | --- | --- |");
  for (const Setting& setting : {Setting{"60 rows", 60, 1, 0.5, 1.5},
                                 {"300 rows", 300, 1, 0.5, 1.5},
                                 {"100 rows of pure noise", 100, 1, 0.5, 0},
                                 {"200 rows, a tenth positive", 200, 1, 0.1, 1.5},
                                 {"60 subjects, 5 visits each", 60, 5, 0.5, 1.5}}) {
    const lvq::Random random(1);
    const lvq::Dataset<float> fresh = draw(setting, 20'000, 1, random.fork(-1));
    Eigen::Array3d held_out = Eigen::Array3d::Zero(), folded = held_out;
    for (int i = 0; i < draws; ++i) {
      const auto train = draw(setting, setting.subjects, setting.visits, random.fork(2 * i)),
                 test = draw(setting, setting.subjects, setting.visits, random.fork(2 * i + 1));
      lvq::Glvq<float> model;
      model.fit(train, options);
      const lvq::Evaluation truth = lvq::evaluate(model, fresh, fresh.y);
      held_out += covered(lvq::evaluate(model, test, test.y), truth) / draws;
      folded +=
          covered(lvq::cross_validate(lvq::Glvq<float>(), train, train.y, {}, options).pooled, truth) / draws;
    }
    std::printf("| %s | %.0f, %.0f, %.0f | %.0f, %.0f, %.0f |\n", setting.name, held_out(0), held_out(1),
                held_out(2), folded(0), folded(1), folded(2));
  }
}
