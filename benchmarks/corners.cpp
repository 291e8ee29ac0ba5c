// lvq-corners TABLE FEW_ROWS FOLDER: the seconds that each feature takes from C++ on a table, as JSON. What
// is done row by row runs on the second file. benchmarks/corners calls this.

#include <chrono>
#include <iostream>

#include "lvq/catalog.hpp"
#include "lvq/io.hpp"
#include "lvq/lvq.hpp"

int main(int argc, char** argv) {
  if (argc != 4) return 1;
  nlohmann::ordered_json seconds;
  const auto timed = [&](const char* feature, lvq::FunctionRef<void()> work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    seconds[feature] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    std::clog << feature << ' ' << seconds[feature] << '\n';
  };
  const std::filesystem::path saved = std::filesystem::path(argv[3]) / "corner.lvq";
  const lvq::Dataset<float> few = lvq::io::read_dataset<float>(argv[2]);
  lvq::Dataset<float> data;
  timed("read", [&] { data = lvq::io::read_dataset<float>(argv[1]); });
  const lvq::Labels y(data), few_y(few);
  const lvq::Recipe<float> gmlvq("gmlvq");
  std::unique_ptr<lvq::Model<float>> model;
  timed("start", [&] { gmlvq.fit(data, {.epochs = 0}); });
  timed("partial_fit", [&] { gmlvq.make(data, y)->partial_fit(data, y); });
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
