#pragma once

#include <string_view>
#include <vector>

#include "unichain/language/syntax.hpp"

namespace unichain {

inline constexpr std::size_t kMaxPrismBytes = 32'000'000;
inline constexpr std::size_t kMaxPrismModules = 1000;

/// An expression of the PRISM language. A label keeps its quotes. Throws LanguageError.
Expression parse_prism_expression(std::string_view text);

/// Each statement of a file is a call, whose operands are these. A name that is left out is empty.
///
///     type         the keyword
///     const        its type, its name, and a value or none
///     formula      name, expression
///     label        name, expression
///     variable     name, range(low, high), int or bool, and a first value or none; alone it is a
///     global module       name, and then variables and commands, or one rename(base, old, new, …)
///     command      action, guard, and for each branch update(weight, name, value, name, value, …)
///     timed        a command in angle brackets, which Storm writes for one with rates
///     rewards      name, and for each item state(guard, value) or action(name, guard, value)
///     init         expression
///     system       a module's name, hide(system, action, …), rename(system, old, new, …), or one
///     of
///                  common(system, system) for || and shared(system, system, action, …)
std::vector<Expression> parse_prism_file(std::string_view text);

}  // namespace unichain
