#pragma once

// For each sample, a radius within which the model provably keeps its label. It is never too large: it is
// proved in double for the formula by which prediction settles close calls, with every rounding bounded. Only
// numbers may change; categories and gaps are held fixed.
//
//     const lvq::Certificates proved = lvq::certify(model, x, y, {.box = lvq::Box{0, 1}});
//     proved.certified_accuracy(1.5);

#include "lvq/analysis/robustness/certificates.hpp"
#include "lvq/models/model.hpp"

namespace lvq {

template <class T>
bool has_certificate(const Model<T>& model) {
  return model.geometry() || model.safe_radius();
}

/// Throws OptionError for a model without certificates, and DataError for a sample outside the box.
template <class T>
Certificates certify(const Model<T>& model, const std::type_identity_t<Samples<T>>& x, const Labels& y,
                     const CertifyOptions& options = {});

template <class T>
Certificates certify(const Model<T>& model, const Dataset<T>& data, const CertifyOptions& options = {}) {
  return certify(model, data, Labels(data), options);
}

#ifdef LVQ_COMPILED
extern template Certificates certify(const Model<float>&, const Samples<float>&, const Labels&,
                                     const CertifyOptions&);
#endif

}  // namespace lvq

#include "lvq/analysis/robustness/certifier.hpp"
