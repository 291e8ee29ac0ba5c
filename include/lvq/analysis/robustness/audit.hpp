#pragma once

// All attacks of one norm beside the certificate: each sample's true radius lies between the two.
//
//     const lvq::Audit<float> found = lvq::audit(model, x, y, {.box = lvq::Box{0, 1}});
//     found.worst.median_distance(), found.proved->median_radius()

#include "lvq/analysis/robustness/attacks.hpp"
#include "lvq/analysis/robustness/certify.hpp"

namespace lvq {

struct AuditOptions {
  Norm norm = Norm::euclidean;
  std::optional<Box> box = {};
  std::vector<std::string> attacks = {};
  std::uint64_t seed = 0;

  void fields(const Archive& archive) {
    archive("norm", norm, {"norm", "In which a change is measured; 0 counts the features that change"});
    archive("box", box, {"box", "Changed samples stay inside it"});
    archive("attacks", attacks,
            {"attacks",
             "Of deepfool, carlini-wagner, pgd, fgsm, pointwise, boundary and salt-and-pepper, or all; by "
             "default the quick ones"});
    archive("seed", seed, {"seed", "For the attacks that start from noise"});
  }
};

template <class T>
struct Audit {
  List<std::pair<std::string, AttackResult<T>>> attacks;
  AttackResult<T> worst;
  std::optional<Certificates> proved;  ///< if the model has a certificate in that norm

  /// The samples on which an attack got inside the certificate. Anything but 0 is a fault of the library's.
  Index beaten() const {
    if (!proved) return 0;
    return std::inner_product(worst.distance.begin(), worst.distance.end(), proved->radius.begin(), Index{0},
                              std::plus(), std::less());
  }
};

/// Throws OptionError for an attack that does not suit the norm, or lacks its box.
template <class T>
Audit<T> audit(const Model<T>& model, const std::type_identity_t<Samples<T>>& x, const Labels& y,
               const AuditOptions& options = {}) {
  using enum Norm;
  const Norm norm = options.norm;
  const AttackOptions own = {options.box, options.seed};
  struct Attack {
    std::string name;
    bool suits, quick;
    std::function<AttackResult<T>()> run;
  };
  List<Attack> all = {
      {"fgsm", norm == maximum, true, [&] { return fgsm(model, x, y, own); }},
      {"deepfool", norm != count, true, [&] { return deepfool(model, x, y, norm, own); }},
      {"carlini-wagner", norm == euclidean, true, [&] { return carlini_wagner(model, x, y, own); }},
      {"pgd", norm != count, true, [&] { return pgd(model, x, y, norm, own); }},
      {"pointwise", norm != maximum, norm == count, [&] { return pointwise(model, x, y, norm, own); }},
      {"boundary", norm == euclidean, false, [&] { return boundary_attack(model, x, y, own); }},
      {"salt-and-pepper", norm == count, true, [&] { return salt_and_pepper(model, x, y, own); }}};
  std::erase_if(all, [](const Attack& attack) { return !attack.suits; });
  const auto named = [&](const std::string& name) {
    return std::count(options.attacks.begin(), options.attacks.end(), name) > 0;
  };
  for (const std::string& name : options.attacks) {
    require(name == "all" || std::any_of(all.begin(), all.end(),
                                         [&](const Attack& attack) { return attack.name == name; }),
            "`attacks` names '", name.substr(0, 60), "', which is no attack in this `norm`");
  }
  require(options.box || !(named("all") && norm != maximum), "`attacks` all needs a `box`");
  Audit<T> found;
  for (const Attack& attack : all) {
    if (options.attacks.empty() ? !attack.quick : !named(attack.name) && !named("all")) continue;
    const AttackResult<T>& result = found.attacks.emplace_back(attack.name, attack.run()).second;
    found.worst = found.attacks.size() == 1 ? result : worst_case<T>({found.worst, result});
  }
  if (norm != count && has_certificate(model))
    found.proved = certify(model, x, y, {.norm = norm, .box = options.box});
  return found;
}

#ifdef LVQ_COMPILED
extern template Audit<float> audit(const Model<float>&, const Samples<float>&, const Labels&,
                                   const AuditOptions&);
#endif

}  // namespace lvq
