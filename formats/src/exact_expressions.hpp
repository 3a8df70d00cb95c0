#pragma once

#include <functional>
#include <unordered_map>

#include "unichain/language/expressions.hpp"
#include "unichain/model/rational.hpp"

namespace unichain {

/// The expressions of a model, which have the values that fractions give. Whole numbers are
/// computed in doubles and the rest in intervals, and fractions decide where an interval is too
/// wide.
class ExactExpressions final : public Expressions {
 public:
  using Expressions::Expressions;

  struct Slots {
    const double* rounded = nullptr;
    /// For the slots that may hold other than whole numbers.
    const std::function<Rational(std::size_t)>* exact = nullptr;
  };

  /// A truth, a floor, a sign and a 0 are exact. Throws InputError where there is no value.
  double value(Handle handle, Slots slots) const {
    const Node& own = node(handle);
    if (own.kind == Node::Kind::constant) return own.value;
    return std::isfinite(own.largest_whole) ? evaluate(handle, slots.rounded)
                                            : enclosed(handle, slots).value;
  }
  /// Throws InputError also for a value that is not whole.
  double whole_value(Handle handle, Slots slots) const {
    return std::isfinite(node(handle).largest_whole) ? value(handle, slots)
                                                     : if_whole(handle, slots);
  }
  /// Throws InputError also for a value that is no fraction.
  Rational fraction(Handle handle, Slots slots) const;

 private:
  /// With the value in doubles.
  struct Interval {
    double value = 0;
    double low = value;
    double high = value;
  };
  struct Constant {
    Interval interval;
    std::optional<Rational> fraction;
    std::string why_no_fraction;
  };

  static Interval interval_of(const Rational& exact);
  static Interval applied(const Function& function, const Interval& x, const Interval& y);
  Interval enclosed(Handle handle, Slots slots) const;
  double if_whole(Handle handle, Slots slots) const;
  Rational by_operands(const Node& own, Slots slots) const;
  double fold(Handle handle, const Expression& at) override;
  bool is_whole(Handle folded) const override { return !constants_.contains(folded); }

  /// Those that are not whole.
  std::unordered_map<Handle, Constant> constants_;
};

}  // namespace unichain
