#include "lvq/io/c_export.hpp"

#include "export/harness.hpp"

namespace export_test {

TEMPLATE_TEST_CASE("exported C gives the library's label on every row, under any names", "[c_export]", float,
                   double) {
  const auto changed = [](lvq::Matrix<float> x) {
    x.col(0) = x.col(0).array() * 3 + 1e4F;
    return x;
  };
  const auto data = test::blobs(60, 6, 3, 0.7);
  const lvq::Matrix<float> fresh = changed(test::blobs(300, 6, 3, 0.7, 2).x);
  const lvq::List<std::string> names = {"*/ \"q\" \\",
                                        "?"
                                        "?/ @ $f %s\t1",
                                        "\xE6\x97\xA5\n#endif"};
  CProgram program;
  std::string expected;
  for (const auto& model : test::vector_models<TestType>(2)) {
    model->fit(changed(data.x), data.y, {.epochs = 5});
    model->description() = {.class_names = names,
                            .feature_names = {names[0], names[1], names[2], "", "/*", "//"}};
    program.add(*model);
    program.run_on(
        *model, fresh,
        "char name[@_LABEL_SIZE]; puts(@_labels[@_predict(x)]); puts(@_copy_label(@_predict(x), name));");
    program.run_block("puts(@_feature_name(1));");
    for (const int label : model->predict(fresh)) expected += names[label] + '\n' + names[label] + '\n';
    expected += names[1] + '\n';
  }
  CHECK(program.output("") == expected);
}

TEST_CASE("the export refuses a bad prefix, and data that a float would blur", "[c_export]") {
  const auto data = test::blobs(12, 4);
  models::Glvq model;
  CHECK_THROWS_WITH(lvq::io::c_header(model), contains("not fitted"));
  model.fit(data.x, data.y, {.epochs = 0});
  CHECK_THAT(lvq::io::c_header(model, "my_model"), contains("int my_model_predict(const float *x)"));
  CHECK_THROWS_WITH(lvq::io::c_header(model, "my-model"), contains("prefix"));
  const auto precise = test::vector_models<double>(1);
  precise[0]->fit(data.x.cast<double>().array() + 1e9, data.y, {.epochs = 0});
  CHECK_THROWS_WITH(lvq::io::c_header(*precise[0]), contains("blur"));
  model.fit(data.x.array() + 2e6F, data.y, {.epochs = 0});
  CHECK_THROWS_WITH(lvq::io::c_header(model, {.precision = Precision::int16}), contains("blur"));
}

}  // namespace export_test
