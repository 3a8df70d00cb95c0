#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace unichain {

/// A finite decimal number that fills the whole text, or nothing.
std::optional<double> parse_real(std::string_view text);

/// A whole number below 2^53, also written as "1e7", or nothing.
std::optional<std::uint64_t> parse_count(std::string_view text);

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
/// At the commas outside brackets, so that a formula in the list stays whole.
std::vector<std::string> split_formulas(std::string_view text);
std::string join(std::span<const std::string> items, std::string_view separator = ", ");

/// Throws InputError, saying what `kind` of name it is, unless it is UTF-8.
void require_utf8(std::string_view name, std::string_view kind);

/// The text with its control characters made visible, for a terminal.
std::string printable(std::string_view text);

/// The text as one word of a shell command that the user may paste.
std::string shell_word(std::string_view text);

/// The user's text in quotes for a message: cut when long, with control characters made visible.
std::string in_quotes(std::string_view text);

/// `unknown learner "x"; choose from a, b, c`
std::string unknown_name_message(std::string_view kind, std::string_view name,
                                 std::span<const std::string> known);

/// Lower-case ASCII letters, digits and hyphens taken from the text: safe as part of a file name,
/// never empty, and not unique.
std::string slug(std::string_view text);

}  // namespace unichain
