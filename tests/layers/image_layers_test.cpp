#include "lvq/checks/gradients.hpp"
#include "support/data.hpp"

namespace image_layers_test {

using lvq::ImageShape, lvq::Index, lvq::LayerMode, lvq::Matrix;
using lvq::layer::BatchNorm, lvq::layer::Convolution, lvq::layer::Dropout, lvq::layer::MaxPool,
    lvq::layer::Relu, lvq::layer::Standardise;
constexpr lvq::layer::Swish swish;

template <class T>
struct Rig {
  /// With biases that are not zero.
  Rig(const std::vector<lvq::Layer>& layers, const ImageShape& input) : shape(input) {
    network.configure(layers, shape);
    network.start(lvq::Random(1));
    network.add_parameters(parameters, "");
    parameters = lvq::with_gradients(parameters);
    for (const lvq::Parameter<T>& p : parameters) {
      if (p.name.ends_with(".bias")) *p.value = lvq::Random(2).uniform<T>(1, p.cols, -2, 1);
    }
    network.prepare();
  }

  Matrix<T> forward(const Matrix<T>& x, LayerMode mode = LayerMode::predict, std::uint64_t seed = 0) {
    return network.forward(images = x, shape, tape, mode, lvq::Random(seed)).copy();
  }
  Matrix<T> backward(Matrix<T> dy) {
    return network.backward(tape, dy, lvq::detail::gradients_of(parameters), true).copy();
  }

  ImageShape shape;
  Matrix<T> images;  // the tape points to them
  lvq::Network<T> network;
  lvq::Parameters<T> parameters;
  typename lvq::Network<T>::Tape tape;
};

/// Calls visit(output, input, filter, entry) for each term of a 3 x 3 convolution of one image.
template <class Visit>
void for_each_term(const ImageShape& in, const ImageShape& out, const Convolution& layer,
                   const Visit& visit) {
  for (Index i = 0, size = out.size(); i < size; ++i) {
    const Index pixel = i / layer.filters;
    for (Index tap = 0; tap < 9; ++tap) {
      const Index y = pixel / out.width * layer.stride - layer.padding + tap / 3,
                  x = pixel % out.width * layer.stride - layer.padding + tap % 3;
      for (Index c = 0; c < in.channels && y >= 0 && y < in.height && x >= 0 && x < in.width; ++c)
        visit(i, (y * in.width + x) * in.channels + c, i % layer.filters, tap * in.channels + c);
    }
  }
}

template <class T>
void check_against_formula(const Convolution& layer, const ImageShape& shape, double tolerance) {
  const Rig<T> plain({layer}, shape);
  const ImageShape out = plain.network.output_shape(shape);
  const Matrix<T> x = lvq::Random(3).normal<T>(1, shape.size()), dy = lvq::Random(4).normal<T>(1, out.size());
  const T *weights = plain.parameters[0].value->data(), *pixels = x.data(), *slopes = dy.data();
  Matrix<double> y(1, out.size()), dx = Matrix<double>::Zero(1, x.size()),
                                   dw = Matrix<double>::Zero(layer.filters, 9 * shape.channels),
                                   db = Matrix<double>::Zero(1, layer.filters);
  for (Index i = 0; i < y.size(); ++i) {
    y(i) = (*plain.parameters[1].value)(i % layer.filters);
    db(i % layer.filters) += slopes[i];
  }
  double *to_y = y.data(), *to_dx = dx.data(), *to_dw = dw.data();
  for_each_term(shape, out, layer, [&](Index output, Index input, Index filter, Index entry) {
    const Index w = filter * 9 * shape.channels + entry;
    to_y[output] += double{weights[w]} * pixels[input];
    to_dx[input] += double{weights[w]} * slopes[output];
    to_dw[w] += double{pixels[input]} * slopes[output];
  });
  test::with_each_instruction_set([&] {
    Rig<T> rig({layer}, shape);
    CHECK(test::difference(rig.forward(x, LayerMode::train), y) < tolerance);
    CHECK(test::difference(rig.backward(dy), dx) < tolerance);
    CHECK(test::difference(rig.parameters[0].gradient, dw) < tolerance);
    CHECK(test::difference(rig.parameters[1].gradient, db) < tolerance);
  });
}

TEST_CASE("a convolution and its gradients equal the plain formula", "[layers]") {
  for (const Index padding : {0, 1, 2}) {
    CAPTURE(padding);
    check_against_formula<double>({33, 3, 1, padding}, {7, 10, 3}, 1e-12);
    check_against_formula<double>({3, 3, 2, padding}, {7, 10, 3}, 1e-12);
    check_against_formula<double>({16, 3, 1, padding}, {5, 8, 16}, 1e-12);  // by Winograd from here on
    check_against_formula<float>({16, 3, 1, padding}, {3, 3, 16}, 5e-6);
  }
  check_against_formula<float>({64}, {30, 30, 32}, 5e-6);
  check_against_formula<float>({128}, {10, 10, 64}, 5e-6);
}

TEST_CASE("an activation and a pooling compute the same inside a convolution as after it", "[layers]") {
  const ImageShape shape = {9, 13, 16};
  const Matrix<double> x = lvq::Random(3).normal<double>(3, shape.size());
  const std::vector<lvq::Layer> endings[] = {{swish},
                                             {Relu{}},
                                             {swish, MaxPool{}},
                                             {Relu{}, MaxPool{}},
                                             {MaxPool{}, swish},
                                             {swish, swish, MaxPool{3, 2}}};
  for (const std::vector<lvq::Layer>& ending : endings) {
    std::vector<lvq::Layer> joined = {Convolution{32}}, parted = {Convolution{32}, Dropout{0}};
    for (const lvq::Layer& layer : ending) joined.push_back(layer), parted.push_back(layer);
    Rig<double> plain(parted, shape);
    const Matrix<double> y = plain.forward(x, LayerMode::train), dx = plain.backward(y);
    test::with_each_instruction_set([&] {
      Rig<double> fused(joined, shape);
      CHECK(test::difference(fused.forward(x), y) < 1e-12);
      CHECK(test::difference(fused.forward(x, LayerMode::train), y) < 1e-12);
      CHECK(test::difference(fused.backward(y), dx) < 1e-12);
      for (const Index p : {0, 1})
        CHECK(test::difference(fused.parameters[p].gradient, plain.parameters[p].gradient) < 1e-12);
    });
  }
}

TEST_CASE("an image's output and gradient do not depend on its neighbours, even on those without any",
          "[layers]") {
  const ImageShape shape = {14, 14, 2};
  Rig<float> rig({Convolution{16}, swish, Convolution{16}, swish, MaxPool{}, Convolution{16}}, shape);
  CHECK(rig.parameters.back().name == "5.bias");
  const Matrix<float> x = lvq::Random(3).normal<float>(7, shape.size()), y = rig.forward(x, LayerMode::train);
  rig.backward(y);  // leaves old numbers in the buffers
  Matrix<float> dy = y;
  dy.row(0).setZero();
  dy.row(3).setZero();
  const Matrix<float> dx = rig.backward(dy);
  for (Index i = 0; i < x.rows(); ++i) {
    CHECK(rig.forward(x.row(i), LayerMode::train) == y.row(i));
    CHECK(rig.backward(dy.row(i)) == dx.row(i));
    CHECK(dx.row(i).isZero(0) == (i == 0 || i == 3));
  }
  CHECK_THROWS_WITH(rig.network.output_shape({5, 5, 2}), contains("layer 2") && contains("pooling"));
}

TEST_CASE("each layer passes the check for layers", "[layers]") {
  test::with_each_instruction_set([] {
    for (const lvq::Layer& layer :
         std::vector<lvq::Layer>{Convolution{16, 3, 1, 1}, MaxPool{}, lvq::layer::Dense{5}, Relu{}, swish,
                                 BatchNorm{}, Dropout{0.4}, Standardise{}}) {
      CAPTURE(layer.name());
      CHECK_NOTHROW(lvq::check::layer(layer));
      CHECK_NOTHROW(lvq::check::layer(layer, {4, 3, 16}));
    }
  });
}

TEST_CASE("normalising layers give each channel mean 0 and deviation 1", "[layers]") {
  const ImageShape shape = {5, 4, 3};
  Matrix<double> x = lvq::Random(3).normal<double>(6, shape.size());
  for (Index i = 0; i < x.size(); ++i) x.data()[i] = x.data()[i] * static_cast<double>(1 + i % 3) + 100;
  const auto check = [](const Matrix<double>& y) {
    double moments[3][2] = {};
    for (Index i = 0; i < y.size(); ++i) {
      moments[i % 3][0] += y.data()[i] / 120;
      moments[i % 3][1] += y.data()[i] * y.data()[i] / 120;
    }
    for (const auto& channel : moments) CHECK(std::abs(channel[0]) + std::abs(channel[1] - 1) < 1e-4);
  };
  check(Rig<double>({BatchNorm{}}, shape).forward(x, LayerMode::train));
  for (const lvq::Layer& layer : std::vector<lvq::Layer>{BatchNorm{}, Standardise{}}) {
    Rig<double> rig({layer}, shape);
    rig.network.observe(x, shape);
    check(rig.forward(x));
    rig.network.observe(Matrix<double>(Matrix<double>::Ones(2, shape.size())), shape);
    CHECK(rig.forward(x).allFinite());
  }
}

TEST_CASE("dropout zeroes its share and keeps the mean, in training only", "[layers]") {
  Rig<float> rig({Dropout{0.25}}, {50, 50, 3});
  const Matrix<float> x = Matrix<float>::Ones(3, 7500), y = rig.forward(x, LayerMode::train);
  CHECK(static_cast<double>(std::count(y.data(), y.data() + y.size(), 0.0F)) / 22500 ==
        Approx(0.25).margin(0.01));
  CHECK(y.mean() == Approx(1).margin(0.015));
  CHECK(rig.forward(x, LayerMode::train) == y);
  CHECK(rig.forward(x, LayerMode::train, 1) != y);
  CHECK(rig.forward(x, LayerMode::differentiate) == x);
}

}  // namespace image_layers_test
