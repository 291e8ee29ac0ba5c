#include "lvq/analysis/explanation/rows.hpp"

#include "analysis/patients.hpp"
#include "ball.hpp"
#include "lvq/analysis/robustness/certify.hpp"

namespace rows_test {

using lvq::Index, lvq::List, lvq::Matrix;
using Rows = List<lvq::RowExplanation>;

/// Applies each change as it is printed, checks that it does what it says, and returns how many there were.
Index check_changes(const lvq::Model<float>& model, lvq::Dataset<float> data, const Rows& rows) {
  for (Index i = 0; i < rows.size(); ++i) {
    for (const lvq::CellChange& cell : rows[i].change.value_or(lvq::RowChange{}).cells) {
      CHECK(data.x(i, cell.column) == cell.from);  // so it is a number
      data.x(i, cell.column) = std::stof(lvq::detail::exact_text(cell.to));
    }
  }
  const List<int> after = model.predict(data);
  Index found = 0;
  for (Index i = 0; i < rows.size(); ++i) {
    const std::optional<lvq::RowChange>& change = rows[i].change;
    if (change) CHECK((after[i] == change->label && after[i] != rows[i].label));
    found += change ? 1 : 0;
  }
  return found;
}

TEST_CASE("every model's explanations agree with it, and its changes work as printed", "[rows]") {
  lvq::Dataset<float> data = test::patients(40, 2);
  data.x(0, 0) = 1e6;  // far beyond the clipping
  for (const auto& model : test::models_of_patients()) {
    CAPTURE(model->kind());
    const Rows rows = lvq::explain_rows(*model, data, {.fixed = {"left"}});
    const List<int> labels = model->predict(data);
    const Matrix<double> p = lvq::class_probabilities(*model, data);
    const auto* const owner = dynamic_cast<const lvq::PrototypeModel<float>*>(model.get());
    for (Index i = 0; i < rows.size(); ++i) {
      CHECK((rows[i].label == labels[i] && rows[i].runner_up == 1 - labels[i]));
      CHECK(rows[i].probability.value_or(-1) == Approx(p(i, labels[i])));
      CHECK(rows[i].prototype.value_or(-1) == (owner != nullptr ? owner->winners(data.samples()[i])[0] : -1));
      for (const lvq::CellChange& cell : rows[i].change.value_or(lvq::RowChange{}).cells)
        CHECK((cell.column != 6 && (cell.column != 4 || cell.to == std::floor(cell.to))));
    }
    const auto by_marker = [](const auto& row) { return !row.reasons.empty() && row.reasons[0].column <= 2; };
    CHECK(std::count_if(rows.begin(), rows.end(), by_marker) >= 26);
    CHECK(check_changes(*model, data, rows) >= 38);
  }
}

TEST_CASE("the leading reason is the column that sets a row apart", "[rows]") {
  lvq::Dataset<float> data = test::patients(3, 2);
  const float no = lvq::level<float>(0), site = data.x(0, 3);
  data.x << 190, -7e-4F, no, site, 6, 1, 0, 0, 120, -4e-3F, no, site, 6, 1, 0, 0, 50, -7e-4F, no, site, 6, 1,
      0, 0;
  data.levels[2] = {"no", "yes"};
  // Not the models that can ignore a column near one prototype, nor the sum norm, in which no column can
  // outweigh the others.
  for (const std::size_t m : {0U, 2U, 3U, 4U, 5U, 12U, 13U, 14U}) {
    const auto& model = test::models_of_patients()[m];
    CAPTURE(m, model->kind());
    const Rows rows = lvq::explain_rows(*model, data, {.reasons = 1, .changes = false});
    std::string all;
    for (const lvq::RowExplanation& row : rows) {
      for (const lvq::Reason& reason : row.reasons)
        all += lvq::reason_text(reason, model->feature_names()) + "; ";
    }
    CHECK(all == "marker = 190 (high); dose = -0.004 (low); marker = 50 (low); ");
  }
}

TEST_CASE("a change is hardly longer than the exact radius", "[rows]") {
  auto [x, y] = test::blobs(150, 6, 4, 1);
  for (Index i = 0; i < x.rows(); i += 4) x.row(i) *= 1.5F;
  const auto zoo = test::vector_models<float>(1, lvq::Scaling::common);
  for (const Index m : {0, 5, 7, 9}) {
    lvq::Model<float>& model = *zoo.data()[m];
    CAPTURE(model.kind());
    model.fit(x, y, {.epochs = 8, .pull = 1});
    const Matrix<float> some = x.topRows(30);
    const lvq::Certificates proved = lvq::certify(model, some, model.predict(some));
    const Rows rows = lvq::explain_rows(model, some);
    std::vector<double> ratios;
    for (std::size_t i = 0; i < 30; ++i)
      ratios.push_back(rows.data()[i].change.value_or(lvq::RowChange{}).length * model.input().unit() /
                       proved.radius[i]);
    CHECK(*std::min_element(ratios.begin(), ratios.end()) > 0.999);
    CHECK(lvq::detail::median(ratios) < 1.05);
    CHECK(lvq::detail::fraction_above(ratios, 1.2) < 0.11);
  }
}

TEST_CASE("changes follow the costs, keep to few columns, and are absent where none can be made", "[rows]") {
  const lvq::Dataset<float> data = test::patients(120);
  models::Gmlvq model;
  model.fit(data, {.epochs = 10, .pull = 16, .costs = {{0, 6}}});
  const Rows single = lvq::explain_rows(model, data, {.most_changed = 1});
  CHECK(check_changes(model, data, single) > 100);
  for (const lvq::RowExplanation& row : single)
    CHECK(row.change.value_or(lvq::RowChange{}).cells.size() <= 1);
  const Rows stuck =
      lvq::explain_rows(model, data, {.fixed = {"marker", "dose", "visits", "tail", "left", "right"}});
  CHECK(check_changes(model, data, stuck) == 0);
  CHECK_THROWS_WITH(lvq::explain_rows(model, data, {.fixed = {"weight"}}),
                    contains("'weight', which is not"));
  CHECK_THROWS_AS(lvq::explain_rows(model, data.x.leftCols(2)), lvq::DataError);
  CHECK(lvq::explain_rows(model, data.samples().slice(0, 0)).empty());
}

TEST_CASE("a dissimilarity of the user's is explained too", "[rows]") {
  const lvq::Dataset<float> data = test::patients(90);
  lvq::Classifier<Ball<float>> model({.scaling = lvq::Scaling::per_column});
  model.fit(data, {.epochs = 5, .pull = 16});
  CHECK(check_changes(model, data, lvq::explain_rows(model, data)) > 80);
}

TEST_CASE("one absurd cell is flagged, even in a column that decides nothing, and ordinary rows seldom are",
          "[rows]") {
  lvq::Dataset<float> data = test::patients(300, 5);
  data.x(0, 0) = -9999;
  data.x(1, 4) = 40;  // ten deviations out
  data.x(2, 5) = 1e6;
  data.levels[3].emplace_back("moon");
  data.x(3, 3) = lvq::level<float>(3);
  data.x.row(4).tail(4) << 22, 10, 5000, -5000;  // no cell is far, but the row is
  for (const auto& model : test::models_of_patients()) {
    CAPTURE(model->kind());
    const Rows rows = lvq::explain_rows(*model, data, {.reasons = 0, .changes = false});
    List<Index> columns;
    for (Index i = 0; i < 5; ++i)
      columns.push_back(rows[i].far == true ? rows[i].far_column.value_or(-1) : -2);
    CHECK(columns == List<Index>{0, 4, 5, 3, -1});
    CHECK(std::count_if(rows.begin() + 5, rows.end(), [](const auto& row) { return row.far == true; }) <= 6);
  }
}

}  // namespace rows_test
