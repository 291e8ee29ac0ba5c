#pragma once

#include "lvq/models/prototype_model.hpp"

namespace lvq {

/// Any RecLVQ, whatever its policies.
template <class T>
class SequenceModel : public PrototypeModel<T> {
 public:
  /// Sequences in the input space, in the user's units. Fixed filters have latent vectors for prototypes;
  /// each is then shown by the training series that was nearest to it.
  virtual Sequences<T> prototypes() const = 0;
  /// A latent vector per sample.
  virtual Matrix<T> embed(const Samples<T>& x) const = 0;
  /// The prototypes' latent vectors; computed once, after training.
  virtual const Matrix<T>& latent_prototypes() const = 0;
  /// The samples in the prototypes' form: rows cut into steps, and standardised if the model does that.
  virtual Sequences<T> as_sequences(const Samples<T>& x) const = 0;

  /// Among the latent vectors, if the dissimilarity has a shape().
  std::optional<detail::Geometry> latent_geometry() const {
    this->require_fitted();
    return this->codebook_.geometry();
  }
};

}  // namespace lvq
