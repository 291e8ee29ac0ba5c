// Must not compile, and must say why in one sentence.

#include <lvq/gtlvq.hpp>
#include <lvq/optimizer/lbfgs.hpp>

lvq::Gtlvq<float, lvq::Softplus, lvq::Lbfgs> model;
