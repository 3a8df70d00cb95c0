#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "interpreter.hpp"
#include "judge/ball.hpp"

namespace unichain {

/// A sign or a whole number that 70 digits do not settle.
class UndecidedError : public NumericalError {
 public:
  using NumericalError::NumericalError;
};

/// An instance, as a claim reads it. It refers to its arguments.
class InstanceWorld {
 public:
  InstanceWorld(const Program& program, const Instance& instance, const Budget& budget);

  const Layout& layout() const { return layout_; }
  const Budget& budget() const { return budget_; }
  const Model& model() const { return *instance_.problem.model; }
  const Problem& problem(const Side& side);
  const ChainStructure& structure(const Side& side) { return evaluation(side).structure(); }

 protected:
  ~InstanceWorld() = default;

  const Evaluation& evaluation(const Side& side);
  virtual std::unique_ptr<Evaluation> evaluate(const Side& side) = 0;
  const std::vector<double>& free_values(std::size_t index) const;
  std::vector<Rational> exact_free_values(std::size_t index) const {
    return exact_numbers(instance_, program_.space.numbers[index].name);
  }
  /// Of the first policy or the second.
  std::vector<double> weights(const Side& side) const;
  void require_prerequisites(const Step& step);
  bool needs_scores() const { return program_.space.full_support; }

 private:
  const Program& program_;
  const Instance& instance_;
  const Budget& budget_;
  Layout layout_;
  std::optional<Problem> second_problem_;
  std::map<Side, std::unique_ptr<Evaluation>> evaluations_;
};

/// In doubles. What lies within its error of 0, or of a whole number, is taken to be that.
class RoundedWorld final : public InstanceWorld {
 public:
  using Scalar = Ball;
  using InstanceWorld::InstanceWorld;

  void afford(std::size_t operations) const;
  static Ball whole(int value) { return {static_cast<double>(value)}; }
  static Ball constant(const Step& step) { return rounded_ball(step.rounded_constant, 0); }
  static int sign(const Ball& x);
  static bool is_zero(const Ball& x) { return sign(x) == 0; }
  static Ball floor(const Ball& x);
  static std::optional<std::int64_t> as_whole(const Ball& x);
  static Ball rounded(const Ball& x) { return x; }

  std::vector<Ball> free_number(std::size_t index) const;
  std::vector<Ball> parameters(const Side& side) const;
  std::vector<Ball> quantity(const Step& step, const std::vector<Ball>& argument);
  bool is_reversible(const Side& side, const std::optional<Policy>& other = {});

 private:
  std::unique_ptr<Evaluation> evaluate(const Side& side) override;
};

/// In fractions, or between two where a number is irrational.
class ExactWorld final : public InstanceWorld {
 public:
  using Scalar = Enclosure;
  using InstanceWorld::InstanceWorld;

  void afford(std::size_t operations) const;
  static Enclosure whole(int value) { return Enclosure(Rational(value)); }
  static Enclosure constant(const Step& step) { return Enclosure(step.constant); }
  static int sign(const Enclosure& x);
  static bool is_zero(const Enclosure& x) { return sign(x) == 0; }
  static Enclosure floor(const Enclosure& x) { return rounded_down(x); }
  static std::optional<std::int64_t> as_whole(const Enclosure& x);
  static Ball rounded(const Enclosure& x);

  std::vector<Enclosure> free_number(std::size_t index) const;
  std::vector<Enclosure> parameters(const Side& side) const;
  std::vector<Enclosure> quantity(const Step& step, const std::vector<Enclosure>& argument);
  bool is_reversible(const Side& side, const std::optional<Policy>& other = {});

 private:
  std::unique_ptr<Evaluation> evaluate(const Side& side) override;
};

}  // namespace unichain
