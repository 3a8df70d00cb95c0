#pragma once

#include <map>
#include <string>

#include "coq/formulas.hpp"

namespace unichain::coq {

class Script;

/// A value of the checker's, beside the term that the statement's arrays compute for it. That term
/// has maxima and reciprocals, and `text` has their values in their place.
struct Traced {
  Script* script = nullptr;
  Symbolic value;
  std::string text;
  /// That the two are equal. It is empty while they are the same.
  std::string link = {};

  std::string proof() const { return link.empty() ? "(eq_refl " + text + ")" : link; }
};

/// Follows the checker through one cell, and writes a tactic for each of its steps.
class Script {
 public:
  /// It throws CostError past so much text.
  Script(Deduction& known, ProofHints& hints, std::size_t most_bytes)
      : known_(known), hints_(hints), formulas_(known), most_bytes_(most_bytes) {}

  Formulas& formulas() { return formulas_; }
  Traced leaf(const Symbolic& x) { return {this, x, name(x)}; }
  std::string name(const Symbolic& x);
  Traced combined(Symbolic value, const Traced& a, char sign, const Traced& b);
  Traced maximum(const Traced& a, const Traced& b);
  Traced inverse(const Traced& x);
  /// `given` names the hypothesis that says so.
  void add_fact(const Traced& slack, Sign sign, const std::string& given);
  /// A proof of what the statement says of this slack.
  std::string prove(const Traced& slack, Sign sign);

  /// The names of the forms that have no atom, and all that follows the hypotheses.
  const std::string& head() const { return head_; }
  const std::string& body() const { return body_; }

 private:
  void write(const std::string& line);
  std::string link(const std::string& equation, const std::string& tactics);
  void close(const Symbolic& goal, Sign sign);
  void derive(Symbolic goal, Sign sign, const Cases& cases, ProofHints& hints);

  Deduction& known_;
  ProofHints& hints_;
  Formulas formulas_;
  std::size_t most_bytes_;
  std::map<std::string, std::string> names_;
  std::size_t goals_ = 0;
  std::string head_;
  std::string body_;
};

Traced operator-(const Traced& x);
inline Traced operator+(const Traced& a, const Traced& b) {
  return a.script->combined(a.value + b.value, a, '+', b);
}
inline Traced operator*(const Traced& a, const Traced& b) {
  return a.script->combined(a.value * b.value, a, '*', b);
}
inline Traced larger(const Traced& a, const Traced& b) { return a.script->maximum(a, b); }
inline Traced absolute(const Traced& x) { return larger(x, -x); }
inline Traced reciprocal(const Traced& x) { return x.script->inverse(x); }
// Where the checker gives up, these do so in its way. Otherwise they refuse.
Traced square_root(const Traced& x);
Traced logarithm(const Traced& x);
Traced exponential(const Traced& x);

}  // namespace unichain::coq
