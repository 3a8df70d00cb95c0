#include "unichain/model/number.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "unichain/support/text.hpp"
#include "written_numbers.hpp"

namespace unichain {
namespace {

std::shared_ptr<const Rational> shared_fraction(Rational value) {
  return std::make_shared<const Rational>(std::move(value));
}

/// Exact exports hold whole numbers beyond the range of a double.
std::optional<double> long_ratio(std::string_view text, std::size_t slash) {
  constexpr std::size_t kMostDigits = 1'000'000;
  const auto is_whole = [](std::string_view digits) {
    return !digits.empty() && digits.find_first_not_of("0123456789") == std::string_view::npos;
  };
  const std::string_view below = text.substr(slash + 1);
  const std::size_t first = text.starts_with('-') ? 1 : 0;
  if (text.size() > kMostDigits || !is_whole(text.substr(first, slash - first)) ||
      !is_whole(below) || below.find_first_not_of('0') == std::string_view::npos)
    return std::nullopt;
  const Rational value = written_fraction(text);
  return abs(value) < 1e300 ? std::optional(nearest_double(value)) : std::nullopt;
}

}  // namespace

std::shared_ptr<const Rational> fraction_of(const Number& left, char sign, const Number& right) {
  if (!std::isfinite(left.value) || !std::isfinite(right.value)) return nullptr;
  const Rational first = exactly(left);
  const Rational second = exactly(right);
  if (sign == '/') return second == 0 ? nullptr : shared_fraction(first / second);
  return shared_fraction(sign == '*' ? first * second : first + (sign == '+' ? second : -second));
}

std::vector<double> rounded(const std::vector<Number>& numbers) {
  std::vector<double> values(numbers.size());
  std::ranges::transform(numbers, values.begin(), &Number::value);
  return values;
}

Table rounded(const NumberTable& numbers) {
  Table table;
  for (const std::vector<Number>& row : numbers) table.push_back(rounded(row));
  return table;
}

std::optional<double> parse_ratio(std::string_view text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) return parse_real(text);
  const std::optional<double> above = parse_real(text.substr(0, slash));
  const std::optional<double> below = parse_real(text.substr(slash + 1));
  if (!above || !below) return long_ratio(text, slash);
  if (!std::isfinite(*above / *below)) return std::nullopt;
  return *above / *below;
}

Arithmetic::Arithmetic(std::function<void(const Arithmetic&)> again) {
  struct Cache {
    std::mutex mutex;
    std::shared_ptr<const WrittenNumbers> numbers;
  };
  source_ = [again = std::move(again), cache = std::make_shared<Cache>()] {
    const std::scoped_lock lock(cache->mutex);
    if (cache->numbers) return cache->numbers;
    const Arithmetic fractions = exact();
    again(fractions);
    return cache->numbers = fractions.record_;
  };
}

Arithmetic Arithmetic::exact() {
  Arithmetic arithmetic;
  arithmetic.record_ = std::make_shared<WrittenNumbers>();
  return arithmetic;
}

Number Arithmetic::with_fraction(double decimal) {
  Number number(decimal);
  number.fraction = shared_fraction(shortest_decimal(decimal));
  return number;
}

std::optional<Number> Arithmetic::parse(std::string_view text) const {
  const std::optional<double> value = parse_ratio(text);
  if (!value) return std::nullopt;
  Number number(*value);
  if (is_exact()) number.fraction = shared_fraction(written_fraction(text));
  return number;
}

}  // namespace unichain
