#pragma once

#include <array>
#include <string_view>

namespace unichain::coq {

/// In its equations, $X is the quantity, and $d is d of the same policy, kernel and signal. $A is
/// the argument, and $N and $T are the argument and the quantity as numerals.
struct Definition {
  std::string_view name;
  std::string_view equations;
  /// What stands in their place where each chain is known to have one class.
  std::string_view with_one_class = {};
};

inline constexpr auto kDefinitions = std::to_array<Definition>({
    {"P", "$X == row_sum ($by_state ($pi * $P_sa))"},
    {"r_pi", "$X == row_sum ($by_state ($pi * $r))"},
    {"min_r", "$X == min $r"},
    {"max_r", "$X == max $r"},
    {"span_r", "$X == $max_r - $min_r"},
    {"recurrent", "$X == recurrent_states $P"},
    {"classes", "$X == class_count $P"},
    {"D",
     R"($P @ $X == $X @ $P /\ ($I - $P) @ $X @ ($I - $P) == $I - $P /\ $X @ ($I - $P) @ $X == $X)",
     R"(($I - $P) @ $X == $I - $P_limit /\ $d @ $X == 0)"},
    {"P_limit", "$X == $I - ($I - $P) @ $D", "transpose $X == $d"},
    {"d", "$X == $start @ $P_limit", R"($X @ $P == $X /\ sum $X == 1)"},
    {"J", "$X == $d @ $r_pi"},
    {"V", R"($X + $P_limit @ $r_pi == $r_pi + $P @ $X /\ $P_limit @ $X == 0)",
     R"($X + $J == $r_pi + $P @ $X /\ $d @ $X == 0)"},
    {"Q", "$X == $r - $by_choice ($P_limit @ $r_pi) + $P_sa @ $V", "$X == $r - $J + $P_sa @ $V"},
    {"Adv", "$X == $Q - $by_choice $V"},
    {"grad_J", "$X == $by_choice $d * $pi * $Adv"},
    {"F", "$X == $by_choice $d * (diag $pi - $pi * $by_choice (transpose ($pi * $by_choice $I)))"},
    {"kemeny", "$X == sum (diagonal $D)"},
    {"C_tar", "$X == $recurrent @ diagonal $D"},
    {"T_hit", "$X == (1 - $recurrent) * (1 + $P @ $X)"},
    {"hitting", "$X == (1 - $I) * (1 + $P @ $X)"},
    {"V_discounted", "$X == $r_pi + $A * ($P @ $X)"},
    {"V_steps", "$X == iterate $N (fun v => $r_pi + $P @ v) (0 * $r_pi)"},
    {"P_t", "$X == iterate $N (fun M => $P @ M) $I"},
    {"distance", "$X == max (row_sum (abs (iterate $N (fun M => $P @ M) $I - $P_limit))) / 2"},
    {"t_mix", R"($X == $T /\ is_first (fun t => )"
              "row_sum (abs (iterate t (fun M => $P @ M) $I - $P_limit)) / 2 <= $A) $T"},
    {"V_opt_discounted", "$X == row_max ($by_state ($r + $A * ($P_sa @ $X)))"},
    {"V_opt_steps",
     "$X == iterate $N (fun v => row_max ($by_state ($r + $P_sa @ v))) (0 * diagonal $I)"},
    {"h_opt", "span (row_max ($by_state ($r + $P_sa @ $X)) - $X) == 0"},
    {"J_opt", "$X + $h_opt == row_max ($by_state ($r + $P_sa @ $h_opt))"},
});

}  // namespace unichain::coq
