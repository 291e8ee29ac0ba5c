// The `lvq-reproduce` program: runs a published experiment, and prints our figure beside the published one.

#include <CLI/CLI.hpp>
#include <chrono>

#include "reproduce/experiment.hpp"

int main(int argc, char** argv) {
  return program::run("lvq-reproduce", [&] {
    const std::vector<reproduce::Experiment> experiments = reproduce::all_experiments();
    std::string names;
    for (const reproduce::Experiment& experiment : experiments) names += "\n  " + experiment.name;
    CLI::App app("Runs a published experiment, and prints our figure beside the published one.",
                 "lvq-reproduce");
    app.footer("Experiments:" + names);
    std::string name, folder, pictures;
    bool json = false;
    reproduce::Context context;
    app.add_option("EXPERIMENT", name)->required();
    app.add_option("--data", folder, "The folder of the data sets; circle and spiral need none");
    app.add_option("--epochs", context.epochs, "In place of the recipe's, for each stage");
    app.add_option("--pictures", pictures, "A folder for the pictures of the CBC experiments, as SVG");
    app.add_flag("--validate", context.validate, "Scores on held-out training data, not on the test set");
    app.add_flag("--json", json, "Prints JSON");
    try {
      app.parse(argc, argv);
    } catch (const CLI::Success& help) {
      return app.exit(help);
    }
    const auto found =
        std::find_if(experiments.begin(), experiments.end(), [&](const auto& e) { return e.name == name; });
    lvq::require(found != experiments.end(), "there is no experiment '", name, "'; --help lists them");
    context.data = folder;
    context.pictures = pictures;
    if (!pictures.empty()) std::filesystem::create_directories(context.pictures);

    const auto start = std::chrono::steady_clock::now();
    const program::Json figures = found->run(context);
    program::Json result = {
        {"experiment", name},
        {"accuracy", figures.at("accuracy")},
        {"published", found->published ? program::Json(*found->published) : program::Json()},
        {"seconds", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()}};
    result.update(figures);
    program::print(result, json);
    return 0;
  });
}
