#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace unichain {

/// Gives the next part of a text at each call, and then an empty one. A part lasts until the next
/// call.
using TextParts = std::function<std::string_view()>;

/// The text of read_text_file(), with the same errors.
TextParts file_parts(const std::filesystem::path& path);
/// It refers to the text.
TextParts text_parts(std::string_view text, std::size_t size = 1 << 16);

}  // namespace unichain
