#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "program.hpp"
#include "unichain/claim_checker/interpreter.hpp"

namespace unichain::coq {

/// What tells one quantity's step from another's.
inline auto key_of(const Step& step) {
  return std::tuple(step.name, step.side, step.index, step.inputs);
}

/// The same claim, with steps in place of the quantities that are maxima of others. The checker
/// meets the same maxima in the same order, so a witness serves both.
Program with_maxima_as_steps(Program program);

/// What a statement is about: one example, or one cell.
struct Setting {
  /// "Q" or "R".
  std::string scope;
  Layout layout;
  bool has_one_class = false;
  /// The quantities that it states as tables, and does not define.
  std::set<std::string> given;
  /// The entries of a quantity or a free number, as Coq's text.
  std::function<std::vector<std::string>(const Step&)> entries;
  /// The value of a step that must be a constant.
  std::function<std::optional<Rational>(const Step&)> constant;
};

/// Puts a claim's steps in the words of prelude/arrays.v, and introduces each name at its first
/// use.
class Wording {
 public:
  Wording(const Program& program, Setting setting)
      : program_(program), setting_(std::move(setting)) {}

  /// Refuses a quantity that has neither a table nor equations.
  void require_words_for(const Step& step) const;
  std::string relation(const Assertion& assertion);
  /// Fills in a text as definitions.hpp describes.
  std::string filled(std::string_view text, const Step& about, const std::string& own_name = {});
  /// The start of the statement, and the tactics that get past it.
  const std::string& lines() const { return lines_; }
  const std::string& tactics() const { return tactics_; }

 private:
  enum class Level { name, application, product, sum };
  struct Term {
    std::string text;
    Level level = Level::name;
  };

  std::string operand(std::size_t index, Level loosest = Level::name);
  Term term(const Step& step);
  Term by_entry(const Step& step);
  std::optional<std::size_t> inside(std::size_t index, Operation operation,
                                    Primitive primitive = {}) const;
  std::string numeral(const Step& step);
  std::string count(std::size_t index);
  std::string word(const std::string& name, const Step& about);
  std::string quantity(const Step& asked);
  std::string name_for(const Step& step);
  std::string table(const Step& step) const;
  std::string let(const std::string& name, const std::string& value);

  const Program& program_;
  Setting setting_;
  std::map<std::size_t, Term> terms_;
  std::map<decltype(key_of({})), std::string> quantities_;
  std::set<std::string> names_;
  std::string lines_;
  std::string tactics_;
};

}  // namespace unichain::coq
