#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace unichain {

inline constexpr std::uintmax_t kMaxFileBytes = std::uintmax_t{4} << 30;

/// The text of a file or a pipe, unpacked if gzip made it, and without a UTF-8 byte-order mark.
/// Throws InputError naming the file and cause.
std::string read_text_file(const std::filesystem::path& path);

enum class Durability {
  /// On disk before the call returns.
  synced,
  /// For what can be made again, such as a figure's script.
  buffered,
};

/// Replaces the file atomically: a reader, or a crash, sees the old text or the new. A link is
/// followed, and the file keeps its mode.
/// Throws OutputError naming the file and the cause.
void write_text_file(const std::filesystem::path& path, std::string_view text,
                     Durability durability = Durability::synced);

/// Makes the folder and its parents. Throws OutputError naming the folder and the cause.
void make_folder(const std::filesystem::path& path);

}  // namespace unichain
