// A second translation unit with all the headers, to show that they link together.

#include <lvq/io.hpp>
#include <lvq/lvq.hpp>

std::string header_of(const lvq::Model<float>& model) { return lvq::io::c_header(model); }
