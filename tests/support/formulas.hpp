#pragma once

#include <array>
#include <string_view>

namespace unichain::testing {

struct WorkedFormula {
  std::string_view text;
  std::string_view fraction;
};

/// Every operator and function, worked by hand for q = 4. Each place that takes an expression must
/// give these values.
inline constexpr auto kWorkedFormulas = std::to_array<WorkedFormula>({
    {"q + 1/3 - 2 * -q", "37/3"},
    {"q^2 + pow(q, -1) + q^0.5", "73/4"},
    {"q < 4 ? 1 : q <= 4 ? 2 : 3", "2"},
    {"q > 4 ? 1 : q >= 4 ? 2 : 3", "2"},
    {"(q == 4 ? 1 : 0) + (q = 4 ? 2 : 0) + (q != 4 ? 4 : 0)", "3"},
    {"q ≥ 4 & !(q ≤ 3) ? 5 − q : 0", "1"},
    {"(q < 4 | false ? 1 : 0) + (q < 4 | true ? 2 : 0) + (q > 0 & q > 5 ? 4 : 0)", "2"},
    {"(q > 5 => q > 6 ? 1 : 0) + (q > 3 => q > 6 ? 2 : 0)", "1"},
    {"(q > 5 <=> q > 6 ? 1 : 0) + (q > 3 <=> q > 6 ? 2 : 0)", "1"},
    {"q == 4 ? 7 : 1 / (q - 4)", "7"},
    {"min(q, 3, 5) + max(1, q, 2) / 8", "7/2"},
    {"abs(1 - q) + abs(q)", "7"},
    {"floor(-q / 3) + 10 * ceil(q / 3)", "18"},
    {"round(q / 8) + 10 * round(-q / 8) + 100 * round(q / 3)", "101"},
    {"mod(q, 3) + 10 * mod(-q, 3)", "21"},
    {"sqrt(q / 9)", "2/3"},
    {"exp(q - 4) + ln(q / 4)", "1"},
    {"log2(q) + log(q, 0.25)", "1"},
});

}  // namespace unichain::testing
