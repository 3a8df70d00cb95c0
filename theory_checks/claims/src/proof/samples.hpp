#pragma once

#include <map>
#include <valarray>
#include <vector>

#include "unichain/claim_checker/deduction.hpp"

namespace unichain {

/// Random models of a cell, on which a step of a proof is tried in doubles before it is taken.
class Samples {
 public:
  /// One for each sample, and the sum of the magnitudes behind it.
  struct Values {
    std::valarray<double> value;
    std::valarray<double> size;
  };
  /// The atoms in one case of a proof, and the samples that count there.
  struct View {
    std::vector<Values> atoms;
    std::valarray<bool> counts;
  };

  Samples(const Deduction& known, PolynomialRing& ring);

  /// With `obeys_facts`, only those count on which the hypotheses hold and each case is the true
  /// one. None counts that needs an atom with no formula.
  View view(const Cases& cases, bool obeys_facts);
  Values of(const Symbolic& x, const View& view);

  Values of_fact(std::size_t index, const View& view) {
    return of_known(known_.facts()[index].form, view.atoms);
  }
  /// Whether it is negative, beyond rounding, on a sample that counts.
  static bool dips(const Values& x, const View& view);

 private:
  Values of(const Polynomial& polynomial) const;
  Values of(const Quotient& quotient);
  Values of_known(const Symbolic& x, const std::vector<Values>& atoms);

  const Deduction& known_;
  std::vector<std::valarray<double>> variables_;
  std::map<std::size_t, std::valarray<double>> factors_;
  /// Of the coefficients of facts and branches, which stay where they are during one search.
  std::map<const Quotient*, Values> coefficients_;
};

}  // namespace unichain
