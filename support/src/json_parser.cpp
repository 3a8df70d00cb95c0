#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include "unichain/support/errors.hpp"
#include "unichain/support/json_stream.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

constexpr std::size_t kSureDigits = std::numeric_limits<double>::digits10;

/// Reads lists, objects and plain numbers, several times faster than the library, and refuses
/// repeated keys and deep nesting, which that accepts. Any value in doubt goes to the library.
class JsonReader {
 public:
  JsonReader(const TextParts& parts, const JsonDialect& dialect,
             std::span<const std::string_view> table_keys)
      : parts_(parts), dialect_(dialect), table_keys_(table_keys) {}

  TabledJson document() && {
    Json root = value();
    if (has_more()) reject("the end of the text");
    return {std::move(root), std::move(tables_)};
  }

 private:
  /// Takes the next piece of the text. It ends after a comma, so that no number or word is cut.
  bool advance() {
    start_ += end_;
    text_.erase(0, end_);
    for (at_ = end_ = 0; end_ == 0 && !is_last_;) {
      const std::string_view part = parts_();
      const std::size_t comma = part.rfind(',');
      is_last_ = part.empty();
      if (is_last_ || comma != std::string_view::npos)
        end_ = text_.size() + (is_last_ ? 0 : comma + 1);
      text_ += part;
    }
    return end_ > 0;
  }

  /// Skips white space.
  bool has_more() {
    for (; at_ < end_ || advance(); ++at_) {
      const char next = text_[at_];
      if (next == '\n') {
        ++line_;
        line_start_ = start_ + at_ + 1;
      } else if (next != ' ' && next != '\t' && next != '\r') {
        return true;
      }
    }
    return false;
  }

  bool is_at(char mark) { return has_more() && text_[at_] == mark; }
  bool accept(char mark) {
    if (!is_at(mark)) return false;
    ++at_;
    return true;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("line {}, column {}: invalid JSON: {}", line_,
                                 start_ + at_ - line_start_ + 1, cause));
  }
  [[noreturn]] void reject(std::string_view wanted) const {
    fail(fmt::format("{}expected {}", at_ < end_ ? "" : "unexpected end of input; ", wanted));
  }

  /// Calls `on_item` at each item of the list or the object that opens here.
  template <class OnItem>
  void items(char closer, const OnItem& on_item) {
    if (++depth_ > kMaxJsonDepth)
      throw InputError(fmt::format("the nesting is over the limit of {} levels", kMaxJsonDepth));
    ++at_;
    if (!accept(closer)) {
      do on_item();
      while (accept(','));
      if (!accept(closer)) reject(closer == ']' ? "',' or ']'" : "',' or '}'");
    }
    --depth_;
  }

  Json value() {
    if (is_at('{')) return object();
    if (is_at('"')) return string();
    if (!is_at('[')) return scalar();
    Json list = Json::array();
    items(']', [&] { list.push_back(value()); });
    return list;
  }

  Json object() {
    Json read = Json::object();
    // An ordered object copies its values whenever it grows, so it is given room at the start.
    read.get_ref<Json::object_t&>().reserve(16);
    items('}', [&] {
      if (!is_at('"')) reject("a key in double quotes");
      const std::string key = string();
      if (read.contains(key)) throw InputError("the key " + in_quotes(key) + " appears twice");
      if (read.size() >= kMaxJsonKeys)
        throw InputError(fmt::format("an object is over the limit of {} keys", kMaxJsonKeys));
      if (!accept(':')) reject("':'");
      read[key] = is_at('[') && std::ranges::count(table_keys_, key) > 0 ? table() : value();
    });
    return read;
  }

  /// In the tree it is a binary value, whose subtype is its place among the tables.
  Json table() {
    JsonRows rows;
    const auto add_cell = [&] {
      const std::optional<double> number = plain_number();
      number ? rows.add_cell(*number) : rows.add_cell(value());
    };
    items(']', [&] {
      const bool is_list = is_at('[');
      is_list ? items(']', add_cell) : add_cell();
      rows.end_row(is_list);
    });
    tables_.push_back(std::move(rows));
    return Json::binary({}, tables_.size() - 1);
  }

  std::string string() {
    std::string read;
    bool is_plain = true;
    bool is_escaped = false;
    for (++at_;; ++at_) {
      if ((at_ == end_ && !advance()) || text_[at_] == '\n') reject("a closing quote");
      const auto byte = static_cast<unsigned char>(text_[at_]);
      if (byte == '"' && !is_escaped) break;
      is_escaped = byte == '\\' && !is_escaped;
      is_plain = is_plain && byte >= ' ' && byte <= '~' && !is_escaped;
      read += text_[at_];
    }
    if (!is_plain) {
      const Json decoded = Json::parse('"' + read + '"', nullptr, false);
      if (!decoded.is_string())
        fail("the string has a wrong escape, a control character or a byte that is not UTF-8");
      read = decoded.get<std::string>();
    }
    ++at_;
    return read;
  }

  Json scalar() {
    const std::size_t first = at_;
    if (const std::optional<double> number = plain_number()) {
      const std::string_view written = std::string_view(text_).substr(first, at_ - first);
      if (written.find_first_of(".eE") != std::string_view::npos) return *number;
      return *number < 0 ? Json(static_cast<std::int64_t>(*number))
                         : Json(static_cast<std::uint64_t>(*number));
    }
    const std::string word = text_.substr(at_, text_.find_first_of(",]} \t\r\n", at_) - at_);
    Json read = word == "-Infinity" && dialect_.minus_infinity_as_text
                    ? Json("-inf")
                    : Json::parse(word, nullptr, false);
    if (read.is_discarded()) {
      if (word == "NaN" || word.ends_with("Infinity"))
        fail("NaN and Infinity are not allowed: every number must be finite");
      reject(word.empty() ? "a value" : "a value, and " + in_quotes(word) + " is no finite number");
    }
    at_ += word.size();
    const bool is_long = read.is_number_float() && word.size() > kSureDigits;
    return is_long && dialect_.long_numbers_as_text ? Json(word) : read;
  }

  /// Takes a number that is sure to be valid, and to be meant as a double.
  std::optional<double> plain_number() {
    if (!has_more()) return std::nullopt;
    // The piece ends with a comma or with the string's own NUL, and either stops the scan.
    const char* const first = &text_[at_];
    const char* const first_digit = first + (*first == '-' ? 1 : 0);
    const char* at = first_digit;
    std::uint64_t whole = 0;
    for (; *at >= '0' && *at <= '9'; ++at) whole = 10 * whole + (*at - '0');
    const std::size_t digits = at - first_digit;
    if (digits == 0 || digits > kSureDigits || (*first_digit == '0' && digits > 1))
      return std::nullopt;
    auto number = static_cast<double>((*first == '-' ? -1 : 1) * static_cast<std::int64_t>(whole));
    if (*at == '.' || *at == 'e' || *at == 'E') {
      if (*at == '.' && (at[1] < '0' || at[1] > '9')) return std::nullopt;
      const auto [last, error] = std::from_chars(first, text_.data() + end_, number);
      const bool is_long = static_cast<std::size_t>((at = last) - first) > kSureDigits;
      if (error != std::errc() || (is_long && dialect_.long_numbers_as_text)) return std::nullopt;
    }
    at_ += at - first;
    return number;
  }

  const TextParts& parts_;
  JsonDialect dialect_;
  std::span<const std::string_view> table_keys_;
  std::vector<JsonRows> tables_;
  std::size_t depth_ = 0;
  /// The piece in hand is `text_` up to `end_`.
  std::string text_;
  std::size_t at_ = 0;
  std::size_t end_ = 0;
  bool is_last_ = false;
  /// In the whole text: the piece's offset, and the line in hand with its offset.
  std::size_t start_ = 0;
  std::size_t line_ = 1;
  std::size_t line_start_ = 0;
};

}  // namespace

TabledJson parse_json(const TextParts& parts, const JsonDialect& dialect,
                      std::span<const std::string_view> table_keys) {
  return JsonReader(parts, dialect, table_keys).document();
}

Json parse_json(std::string_view text, const JsonDialect& dialect) {
  return parse_json(text_parts(text), dialect, {}).root;
}

Json parse_json(std::string_view text) { return parse_json(text, {}); }

}  // namespace unichain
