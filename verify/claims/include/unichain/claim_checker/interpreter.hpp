#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "unichain/claim_checker/statement.hpp"

namespace unichain {

/// The sizes of a claim's axes.
struct Layout {
  std::size_t states = 0;
  std::size_t constraints = 0;
  /// For each choice.
  std::vector<std::size_t> state_of;

  std::size_t length(Axis axis) const {
    return axis == Axis::state ? states : axis == Axis::choice ? state_of.size() : constraints;
  }
  std::size_t size(const Shape& shape) const {
    std::size_t count = 1;
    for (const Axis axis : shape) count *= length(axis);
    return count;
  }
};

/// A value of a quantity, which may be +∞.
template <class Scalar>
using Extended = std::optional<Scalar>;

/// Runs a statement in the scalar of a World: doubles with a radius, enclosures or polynomials. The
/// World gives the leaves, and throws NumericalError for a sign that it cannot tell.
template <class World>
class Interpreter {
 public:
  using Scalar = typename World::Scalar;

  Interpreter(const Statement& program, World& world)
      : program_(program), world_(world), layout_(world.layout()), arrays_(program.steps.size()) {}

  /// The left and the right side, entry by entry. Where one is infinite, they are whole numbers
  /// that compare alike. Throws UndefinedError when one has no value.
  std::pair<std::vector<Scalar>, std::vector<Scalar>> sides(const Assertion& assertion) {
    for (const std::size_t index : assertion.steps) {
      if (!arrays_[index]) arrays_[index] = compute(program_.steps[index]);
    }
    Array left = arrays_[assertion.left].value();
    Array right = arrays_[assertion.right].value();
    for (std::size_t i = 0; i < left.size(); ++i) {
      if (!has_value(left[i]) || !has_value(right[i]) ||
          (is_finite(left[i]) && is_finite(right[i])))
        continue;
      const int lead = infinite_sign(left[i]) - infinite_sign(right[i]);
      left[i] = {world_.whole(lead > 0 ? 1 : 0)};
      right[i] = {world_.whole(lead < 0 ? 1 : 0)};
    }
    return {finite_values(left), finite_values(right)};
  }

  /// ±1 for an entry that is ±∞, and otherwise 0.
  int infinite_sign(std::size_t index, std::size_t entry) const {
    return infinite_sign(arrays_[index].value()[entry]);
  }
  /// It is meaningless unless the entry is finite.
  const Scalar& value(std::size_t index, std::size_t entry) const {
    return arrays_[index].value()[entry].value;
  }
  bool has_value(std::size_t index) const {
    return std::ranges::all_of(arrays_[index].value(),
                               [](const Entry& one) { return has_value(one); });
  }

  /// Of a step that has been computed.
  std::vector<Scalar> values(std::size_t index) const {
    return finite_values(arrays_[index].value());
  }

 private:
  /// In the order in which one prevails over another. A factor of 0 cancels only the logarithm of 0
  /// or of a quotient by 0, so that 0·ln 0 is 0.
  enum class Status {
    finite,
    above_all,
    below_all,
    singular_logarithm,
    quotient_by_zero,
    undefined
  };

  struct Entry {
    Scalar value;
    Status status = Status::finite;
  };
  using Array = std::vector<Entry>;

  static bool is_finite(const Entry& entry) { return entry.status == Status::finite; }
  static bool has_value(const Entry& entry) { return entry.status <= Status::below_all; }
  static int infinite_sign(const Entry& entry) {
    return entry.status == Status::above_all ? 1 : entry.status == Status::below_all ? -1 : 0;
  }
  static std::vector<Scalar> finite_values(const Array& array) {
    std::vector<Scalar> all;
    all.reserve(array.size());
    for (const Entry& entry : array) {
      if (!is_finite(entry))
        throw UndefinedError(
            has_value(entry)
                ? "an argument is infinite"
                : "it divides by 0, or has no value for another reason, as ln 0 and 0·∞ have none");
      all.push_back(entry.value);
    }
    return all;
  }

  Array quantity(const Step& step) {
    Array array;
    for (Extended<Scalar>& one : world_.quantity(
             step, step.inputs.empty() ? std::vector<Scalar>() : values(step.inputs[0])))
      array.push_back(one ? Entry{std::move(*one)} : infinity(1));
    return array;
  }

  Array compute(const Step& step) {
    world_.afford(layout_.size(step.shape));
    switch (step.operation) {
      case Operation::constant:
        return {{world_.constant(step)}};
      case Operation::free_number:
        return entries(world_.free_number(step.index));
      case Operation::parameters:
        return entries(world_.parameters(step.side));
      case Operation::quantity:
        return quantity(step);
      case Operation::largest:
      case Operation::sum:
      case Operation::row_largest:
      case Operation::row_sum:
        return reduced(step);
      case Operation::row_distance:
        return row_distance(step);
      case Operation::matrix_product:
        return matrix_product(step);
      case Operation::spread:
      case Operation::transpose:
      case Operation::diagonal:
        return moved(step);
      default:
        return by_entry(step);
    }
  }

  static Array entries(std::vector<Scalar> scalars) {
    Array array;
    array.reserve(scalars.size());
    for (Scalar& scalar : scalars) array.push_back({std::move(scalar)});
    return array;
  }
  const Array& input(const Step& step, std::size_t which) const {
    return arrays_[step.inputs[which]].value();
  }
  const Shape& input_shape(const Step& step) const { return program_.steps[step.inputs[0]].shape; }
  Entry failed(Status status) const { return {world_.whole(0), status}; }
  Entry infinity(int sign) const {
    return failed(sign > 0 ? Status::above_all : sign < 0 ? Status::below_all : Status::undefined);
  }
  int sign_of(const Entry& entry) const {
    return is_finite(entry) ? world_.sign(entry.value) : infinite_sign(entry);
  }

  Array by_entry(const Step& step) const {
    Array array = input(step, 0);
    for (std::size_t i = 0; i < array.size(); ++i) {
      if (step.inputs.size() == 1) {
        array[i] = of_one(step.primitive, array[i]);
      } else if (step.inputs.size() == 2) {
        array[i] = of_two(step.primitive, array[i], input(step, 1)[i]);
      } else if (has_value(array[i])) {
        // The branch that is not chosen needs no value.
        array[i] = input(step, sign_of(array[i]) != 0 ? 1 : 2)[i];
      } else {
        array[i].status = Status::undefined;
      }
    }
    return array;
  }

  Entry of_one(Primitive operation, const Entry& entry) const {
    const Scalar& x = entry.value;
    if (operation == Primitive::logarithm && entry.status == Status::quotient_by_zero)
      return failed(Status::singular_logarithm);
    if (!has_value(entry)) return entry;
    if (const int sign = infinite_sign(entry); sign != 0) {
      if (operation == Primitive::negate) return infinity(-sign);
      if (sign > 0 || operation == Primitive::absolute) return infinity(1);
      if (operation == Primitive::exponential) return {world_.whole(0)};
      return infinity(operation == Primitive::round_down ? -1 : 0);
    }
    if (operation == Primitive::negate) return {-x};
    if (operation == Primitive::absolute) return {absolute(x)};
    if (operation == Primitive::exponential) return {exponential(x)};
    if (operation == Primitive::round_down) return {world_.floor(x)};
    const int sign = world_.sign(x);
    if (sign < 0) return failed(Status::undefined);
    if (operation == Primitive::square_root) return {square_root(x)};
    return sign == 0 ? failed(Status::singular_logarithm) : Entry{logarithm(x)};
  }

  /// ∞ − ∞, 0·∞ and ∞/∞ have no value.
  Entry of_infinite(Primitive operation, const Entry& left, const Entry& right) const {
    const int a = infinite_sign(left);
    const int b = infinite_sign(right);
    if (operation == Primitive::add) return infinity(a + b);
    if (operation == Primitive::multiply) return infinity(sign_of(left) * sign_of(right));
    if (operation == Primitive::larger) return a > b ? left : right;
    if (operation == Primitive::divide)
      return a == 0 ? Entry{world_.whole(0)} : infinity(b == 0 ? a * sign_of(right) : 0);
    if (operation == Primitive::power) {
      const int exponent = a > 0 && b == 0 ? sign_of(right) : 0;
      return exponent < 0 ? Entry{world_.whole(0)} : infinity(exponent);
    }
    return {world_.whole((operation == Primitive::is_less ? a < b : a == b) ? 1 : 0)};
  }

  Entry of_two(Primitive operation, const Entry& left, const Entry& right) const {
    const Scalar& a = left.value;
    const Scalar& b = right.value;
    if (const Status status = std::max(left.status, right.status); status != Status::finite) {
      if (status <= Status::below_all) return of_infinite(operation, left, right);
      const Entry& other = left.status == Status::finite ? left : right;
      const bool cancels = operation == Primitive::multiply &&
                           status == Status::singular_logarithm && other.status == Status::finite &&
                           world_.is_zero(other.value);
      return cancels ? other : failed(status);
    }
    if (operation == Primitive::add) return {a + b};
    if (operation == Primitive::multiply) return {a * b};
    if (operation == Primitive::larger) return {larger(a, b)};
    if (operation == Primitive::power) return power(a, b);
    if (operation == Primitive::divide)
      return world_.is_zero(b) ? failed(Status::quotient_by_zero) : Entry{a * reciprocal(b)};
    return {
        world_.whole(world_.sign(a + -b) == (operation == Primitive::is_less ? -1 : 0) ? 1 : 0)};
  }

  Entry power(Scalar base, const Scalar& exponent) const {
    const std::optional<std::int64_t> whole = world_.as_whole(exponent);
    if (!whole) {
      const int sign = world_.sign(base);
      if (sign > 0) return {exponential(exponent * logarithm(base))};
      return sign == 0 && world_.sign(exponent) > 0 ? Entry{base} : failed(Status::undefined);
    }
    if (*whole < 0 && world_.is_zero(base)) return failed(Status::quotient_by_zero);
    if (*whole < 0) base = reciprocal(base);
    Scalar result = world_.whole(1);
    for (std::int64_t left = std::abs(*whole); left > 0; left /= 2) {
      if (left % 2 == 1) result = result * base;
      if (left > 1) base = base * base;
    }
    return {result};
  }

  Array reduced(const Step& step) const {
    const Array& all = input(step, 0);
    if (all.empty()) throw UndefinedError("the model has no constraint");
    const bool adds = step.operation == Operation::sum || step.operation == Operation::row_sum;
    const bool is_table = !step.shape.empty() && input_shape(step).size() == 1;
    const std::size_t width = all.size() / layout_.size(step.shape);
    Array rows;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if ((is_table ? layout_.state_of[i] : i / width) == rows.size()) {
        rows.push_back(all[i]);
      } else {
        rows.back() = of_two(adds ? Primitive::add : Primitive::larger, rows.back(), all[i]);
      }
    }
    for (Entry& row : rows) row.status = has_value(row) ? row.status : Status::undefined;
    return rows;
  }

  Array row_distance(const Step& step) const {
    const std::vector<Scalar> all = values(step.inputs[0]);
    const std::size_t width = layout_.length(input_shape(step)[0]);
    world_.afford(all.size() * width);
    Scalar farthest = world_.whole(0);
    for (std::size_t a = 0; a < all.size(); a += width) {
      for (std::size_t b = 0; b < a; b += width) {
        Scalar sum = world_.whole(0);
        for (std::size_t j = 0; j < width; ++j) sum = sum + absolute(all[a + j] + -all[b + j]);
        farthest = larger(farthest, sum);
      }
    }
    return {{farthest * reciprocal(world_.whole(2))}};
  }

  Array matrix_product(const Step& step) const {
    const Array& left = input(step, 0);
    const Array& right = input(step, 1);
    const std::size_t inner = layout_.length(input_shape(step).back());
    if (inner == 0) throw UndefinedError("the model has no constraint");
    const std::size_t columns = right.size() / inner;
    world_.afford(left.size() * columns);
    Array product(layout_.size(step.shape), {world_.whole(0)});
    for (std::size_t i = 0; i < product.size(); ++i) {
      for (std::size_t k = 0; k < inner; ++k) {
        const Entry& a = left[i / columns * inner + k];
        const Entry& b = right[k * columns + i % columns];
        if (is_finite(a) && is_finite(b) && is_finite(product[i])) {
          product[i].value = product[i].value + a.value * b.value;
        } else {
          product[i] = of_two(Primitive::add, product[i], of_two(Primitive::multiply, a, b));
        }
      }
    }
    return product;
  }

  Array moved(const Step& step) const {
    const Array& source = input(step, 0);
    const Shape& from = input_shape(step);
    const std::size_t width = step.shape.size() == 2 ? layout_.length(step.shape[1]) : 1;
    Array array(layout_.size(step.shape), {world_.whole(0)});
    for (std::size_t i = 0; i < array.size(); ++i) {
      const std::size_t row = i / width;
      if (step.operation == Operation::transpose) {
        array[i] = source[i % width * width + row];
      } else if (step.operation == Operation::spread) {
        array[i] = source[from.empty()               ? 0
                          : from[0] == step.shape[0] ? row
                                                     : layout_.state_of[row]];
      } else if (from.size() == 2) {
        array[i] = source[i * (array.size() + 1)];
      } else if (row == i % width) {
        array[i] = source[row];
      }
    }
    return array;
  }

  const Statement& program_;
  World& world_;
  const Layout& layout_;
  std::vector<std::optional<Array>> arrays_;
};

}  // namespace unichain
