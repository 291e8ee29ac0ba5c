#include "lvq/io/c_export.hpp"

#include "lvq/io/file.hpp"
#include "support/files.hpp"
#include "support/zoo.hpp"

namespace c_export_test {

/// Compiles the headers, with prefixes m0, m1, ..., strictly, and gives each one's label for each row.
std::string run_in_c(const std::vector<std::string>& headers, const lvq::Matrix<float>& x) {
  const test::TemporaryDirectory folder;
  std::string source = "#include <stdio.h>\n", calls;
  for (std::size_t m = 0; m < headers.size(); ++m) {
    folder.write(lvq::detail::concat('m', m, ".h"), headers[m]);
    source += lvq::detail::concat("#include \"m", m, ".h\"\n");
    calls += lvq::detail::concat("for (i = 0; i < ", x.rows(), "; ++i) puts(m", m, "_labels[m", m,
                                 "_predict(x + i * m", m, "_FEATURES)]);\n");
  }
  source += "static const float x[] = {";
  for (lvq::Index i = 0; i < x.size(); ++i) source += lvq::io::detail::number_literal(x.data()[i]) + ",\n";
  folder.write("main.c", source + "};\nint main(void) {\nint i;\n" + calls + "return 0;\n}\n");
  const std::string command =
      "cd '" + folder.path().string() +
      "' && cc -std=c99 -Wall -Wextra -pedantic -Werror main.c -o main -lm && ./main > out";
  REQUIRE(std::system(command.c_str()) == 0);
  return lvq::io::read_file(folder.path() / "out");
}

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
                                        "?/ @ %s\t1",
                                        "\xE6\x97\xA5\n#endif"};
  std::vector<std::string> headers;
  std::string expected;
  for (const auto& model : test::vector_models<TestType>(2)) {
    if (model->kind() == "lvq/angle") continue;
    model->fit(changed(data.x), data.y, {.epochs = 5});
    model->description() = {.class_names = names,
                            .feature_names = {names[0], names[1], names[2], "", "/*", "//"}};
    headers.push_back(lvq::io::c_header(*model, lvq::detail::concat('m', headers.size())));
    for (const int label : model->predict(fresh)) expected += names[label] + '\n';
  }
  CHECK(run_in_c(headers, fresh) == expected);
}

TEST_CASE("the export refuses a bad prefix, and models that it does not cover", "[c_export]") {
  const auto data = test::blobs(12, 3);
  models::CosineCbc cbc;
  cbc.fit(data.x, data.y, {.epochs = 0});
  CHECK_THROWS_WITH(lvq::io::c_header(cbc), contains("has no C export"));
  CHECK_THROWS_WITH(lvq::io::c_header(cbc, "my-model"), contains("prefix"));
  const auto precise = test::vector_models<double>(1);
  precise[0]->fit(data.x.cast<double>().array() + 1e9, data.y, {.epochs = 0});
  CHECK_THROWS_WITH(lvq::io::c_header(*precise[0]), contains("blur"));
}

}  // namespace c_export_test
