// lvq-corners DATA [LABELS | FEW_ROWS FOLDER]: the seconds that each feature takes from C++ on a table, as
// JSON. What is done row by row runs on the second file. Without that, it only reads. benchmarks/corners
// calls this.

#include <chrono>
#include <iostream>

#include "lvq/catalog.hpp"
#include "lvq/io.hpp"
#include "lvq/lvq.hpp"

int main(int argc, char** argv) {
  if (argc < 2 || argc > 4) return 1;
  nlohmann::ordered_json seconds;
  // The least of up to five runs, while they take under a second.
  const auto timed = [&](const char* feature, lvq::FunctionRef<void()> work) {
    double least = lvq::infinity;
    for (int run = 0; run == 0 || (run < 5 && run * least < 1); ++run) {
      const auto start = std::chrono::steady_clock::now();
      work();
      least =
          std::min(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    seconds[feature] = least;
  };
  lvq::Dataset<float> data;
  timed("read", [&] { data = lvq::io::read_dataset<float>(argv[1], {argc == 3 ? argv[2] : ""}); });
  if (argc < 4) return std::cout << seconds << '\n' ? 0 : 1;
  const std::filesystem::path saved = std::filesystem::path(argv[3]) / "corner.lvq";
  const lvq::Dataset<float> few = lvq::io::read_dataset<float>(argv[2]);
  const lvq::Labels y(data), few_y(few);
  const lvq::Recipe<float> gmlvq("gmlvq");
  std::unique_ptr<lvq::Model<float>> model;
  timed("start", [&] { gmlvq.fit(data, {.epochs = 0}); });
  timed("partial_fit", [&] { gmlvq.make(data, y)->partial_fit(data, y); });
  timed("plain fit", [&] { lvq::Recipe<float>("gmlvq", {{"pull", 4.0}, {"calibrate", 0.0}}).fit(data); });
  timed("fit", [&] { model = gmlvq.fit(data).model; });
  timed("auto", [&] { lvq::Recipe<float>().fit(data); });
  timed("calibrate", [&] { lvq::calibrate(*model->clone(), data, y); });
  timed("cross-validate", [&] { lvq::cross_validate(gmlvq.learner(), data, y); });
  timed("predict", [&] { model->predict(data); });
  timed("relevances", [&] { lvq::column_relevances(*model, data); });
  timed("certify", [&] { lvq::certify(*model, few, few_y); });
  timed("attack", [&] { lvq::audit(*model, few, few_y); });
  timed("explain", [&] { lvq::explain_rows(*model, few); });
  timed("report", [&] { lvq::plot::report(lvq::plot::Subject(*model, data)); });
  timed("save", [&] { lvq::io::save_model(saved, *model); });
  timed("load", [&] { lvq::io::open_model<float>(saved); });
  timed("export", [&] { lvq::CExport<float>(*model).header(); });
  std::cout << seconds << '\n';
}
