#include "unichain/support/files.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <iterator>
#include <memory>
#include <random>
#include <system_error>
#include <tuple>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "unichain/support/errors.hpp"
#include "unichain/support/text_parts.hpp"

namespace unichain {
namespace {

std::string last_system_error() { return std::generic_category().message(errno); }

/// zlib passes on a file that is not compressed as it is.
class TextFile {
 public:
  explicit TextFile(const std::filesystem::path& path)
      : path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) refuse(last_system_error());
    // A pipe has no size, and is held to the limit as it comes.
    if (std::filesystem::is_regular_file(path))
      require_within_limit(std::filesystem::file_size(path));
    unread_ = read();
    if (unread_.starts_with("\xef\xbb\xbf")) unread_.remove_prefix(3);
  }

  std::string_view next_part() { return unread_.empty() ? read() : std::exchange(unread_, {}); }

 private:
  std::string_view read() {
    const int count = gzread(file_.get(), buffer_.data(), static_cast<unsigned>(buffer_.size()));
    int error = Z_OK;
    gzerror(file_.get(), &error);
    if (error != Z_OK)
      refuse(error == Z_ERRNO ? last_system_error() : "it is compressed, and damaged or cut short");
    const std::string_view part(buffer_.data(), count);
    if (part.find('\0') != std::string_view::npos) {
      throw InputError(
          path_.string() +
          " is not UTF-8 text; if it is UTF-16, a zip file or a workbook, save it again "
          "as plain UTF-8");
    }
    require_within_limit(size_ += part.size());
    return part;
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(fmt::format("cannot read {}: {}", path_.string(), cause));
  }

  void require_within_limit(std::uintmax_t size) const {
    if (size > kMaxFileBytes) {
      throw InputError(
          fmt::format("{} is over the limit of {} GiB", path_.string(), kMaxFileBytes >> 30));
    }
  }

  std::filesystem::path path_;
  std::array<char, 1 << 14> buffer_{};
  std::unique_ptr<gzFile_s, int (*)(gzFile)> file_;
  std::string_view unread_;
  std::uintmax_t size_ = 0;
};

/// Unique among the threads, processes and machines that may share a folder.
std::filesystem::path temporary_beside(const std::filesystem::path& path) {
  static const unsigned process_tag = std::random_device()();
  static std::atomic<unsigned> counter;
  return path.parent_path() / fmt::format(".{:x}-{}-{}.partial", process_tag, getpid(), counter++);
}

/// A file system that cannot sync is still fit to write on.
bool sync_where_possible(int descriptor) {
  return fsync(descriptor) == 0 || errno == EINVAL || errno == ENOSYS || errno == EOPNOTSUPP;
}

/// With the owner and the mode of `like`, when that is given.
bool write_whole(const std::filesystem::path& path, std::string_view text, Durability durability,
                 const struct stat* like = nullptr) {
  std::FILE* const file = std::fopen(path.c_str(), "wbe");
  if (file == nullptr) return false;
  if (like != nullptr) {
    // Only root can give a file away, and some file systems have no modes.
    std::ignore = fchown(fileno(file), like->st_uid, like->st_gid);
    std::ignore = fchmod(fileno(file), like->st_mode & ALLPERMS);
  }
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size() &&
                       std::fflush(file) == 0 &&
                       (durability == Durability::buffered || sync_where_possible(fileno(file)));
  return std::fclose(file) == 0 && written;
}

/// Where a chain of symbolic links ends, whether or not a file is there.
std::filesystem::path link_target(std::filesystem::path path) {
  std::error_code ignored;
  while (std::filesystem::is_symlink(path, ignored))
    path = path.parent_path() / std::filesystem::read_symlink(path);
  return path;
}

void sync_folder_of(const std::filesystem::path& path) {
  const int folder = open((path.parent_path() / ".").c_str(), O_RDONLY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

}  // namespace

TextParts file_parts(const std::filesystem::path& path) {
  return [file = std::make_shared<TextFile>(path)] { return file->next_part(); };
}

TextParts text_parts(std::string_view text, std::size_t size) {
  return [text, size]() mutable {
    const std::string_view part = text.substr(0, size);
    text.remove_prefix(part.size());
    return part;
  };
}

std::string read_text_file(const std::filesystem::path& path) {
  TextFile file(path);
  std::string text;
  if (std::filesystem::is_regular_file(path)) text.reserve(std::filesystem::file_size(path));
  for (std::string_view part; !(part = file.next_part()).empty();) text += part;
  return text;
}

void write_text_file(const std::filesystem::path& path, std::string_view text,
                     Durability durability) {
  const auto unwritable = [&] {
    return OutputError(fmt::format("cannot write {}: {}", path.string(), last_system_error()));
  };
  struct stat old {};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists ? access(path.c_str(), W_OK) != 0 : errno != ENOENT) throw unwritable();
  if (exists && !S_ISREG(old.st_mode)) {
    // A pipe or a device must not be replaced.
    if (!write_whole(path, text, Durability::buffered)) throw unwritable();
    return;
  }
  const std::filesystem::path target = link_target(path);
  const std::filesystem::path temporary = temporary_beside(target);
  if (!write_whole(temporary, text, durability, exists ? &old : nullptr) ||
      std::rename(temporary.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    unlink(temporary.c_str());
    errno = cause;
    throw unwritable();
  }
  if (durability == Durability::synced) sync_folder_of(target);
}

void make_folder(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) {
    throw OutputError(fmt::format("cannot make the folder {}: {}", path.string(), error.message()));
  }
}

}  // namespace unichain
