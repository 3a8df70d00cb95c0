#include <algorithm>
#include <charconv>
#include <iterator>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "unichain/support/errors.hpp"
#include "unichain/support/json_stream.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

constexpr std::size_t kSureDigits = std::numeric_limits<double>::digits10;

/// The piece of the text in hand. It ends after a comma, so that no number or word is cut.
class JsonWindow {
 public:
  JsonWindow(const TextParts& parts, bool quotes_minus_infinity)
      : parts_(parts), quotes_minus_infinity_(quotes_minus_infinity) {}

  /// What the library reads through.
  struct Iterator {
    // NOLINTBEGIN(readability-identifier-naming)
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;
    // NOLINTEND(readability-identifier-naming)

    char operator*() const { return window->text_[window->at_]; }
    Iterator& operator++() {
      ++window->at_;
      return *this;
    }
    bool operator!=(const Iterator& /*end*/) const {
      return window->at_ < window->end_ || window->advance();
    }

    JsonWindow* window = nullptr;
  };
  Iterator iterator() { return {this}; }

  std::string_view unread() const { return std::string_view(text_).substr(at_, end_ - at_); }
  /// Hides characters from the library.
  void skip(std::size_t count) {
    at_ += count;
    skipped_ += count;
  }

  struct Place {
    std::size_t line = 0;
    std::size_t column = 0;
    std::string_view rest;
  };
  /// Of the last character that the library read, when it has counted `position` of them.
  Place place(std::size_t position) const {
    const std::size_t index = std::max(position + skipped_, start_ + 1) - 1;
    return place_at(std::min(index - start_, end_));
  }

 private:
  Place place_at(std::size_t at) const {
    const std::string_view before = std::string_view(text_).substr(0, at);
    Place place{line_, column_ + at, std::string_view(text_).substr(at)};
    for (std::size_t found = 0; (found = before.find('\n', found)) != std::string_view::npos;) {
      ++place.line;
      place.column = at - found++;
    }
    return place;
  }

  bool advance() {
    if (is_last_) return false;
    const Place next = place_at(end_);
    line_ = next.line;
    column_ = next.column;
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
    if (quotes_minus_infinity_) quote_minus_infinity();
    return end_ > 0;
  }

  /// Every character keeps its place, for the messages.
  void quote_minus_infinity() {
    constexpr std::string_view kWord = "-Infinity";
    const std::string_view text = unread();
    if (text.find('"') == std::string_view::npos && text.find('I') == std::string_view::npos)
      return;
    for (std::size_t at = 0; at < text.size(); ++at) {
      if (!is_quoted_ && text.substr(at).starts_with(kWord))
        std::ranges::copy(std::string_view(R"("-inf"   )"), &text_[at]);
      if (text[at] == '"') is_quoted_ = !is_quoted_;
      if (text[at] == '\\') ++at;
    }
  }

  const TextParts& parts_;
  bool quotes_minus_infinity_;
  std::string text_;
  std::size_t at_ = 0;
  std::size_t end_ = 0;
  bool is_last_ = false;
  bool is_quoted_ = false;
  std::size_t skipped_ = 0;
  /// Of the window's first character in the whole text.
  std::size_t start_ = 0;
  std::size_t line_ = 1;
  std::size_t column_ = 1;
};

/// Reads rows of plain numbers, several times faster than the library. Whatever is in doubt, valid
/// or not, it leaves to the library.
class PlainRowScanner {
 public:
  PlainRowScanner(std::string_view text, const JsonDialect& dialect)
      : at_(text.data()), end_(text.data() + text.size()), dialect_(dialect) {}

  /// Takes each comma with the row after it. Returns the number of characters taken.
  std::size_t add_rows(JsonRows& rows) {
    const char* const first = at_;
    const char* last = at_;
    for (; take(',') && take_row(); last = at_) rows.add_numbers(cells_);
    return static_cast<std::size_t>(last - first);
  }

 private:
  char peek() const { return at_ < end_ ? *at_ : '\0'; }
  void skip_spaces() {
    while (peek() == ' ' || peek() == '\n' || peek() == '\r' || peek() == '\t') ++at_;
  }
  bool take_here(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }
  bool take(char wanted) {
    skip_spaces();
    return take_here(wanted);
  }
  /// Returns their count. `value` is right for up to 19 of them.
  std::size_t take_digits(std::uint64_t& value) {
    const char* at = at_;
    std::uint64_t sum = 0;
    for (; at < end_ && *at >= '0' && *at <= '9'; ++at) sum = 10 * sum + (*at - '0');
    value = sum;
    return static_cast<std::size_t>(at - std::exchange(at_, at));
  }
  std::size_t take_digits() {
    std::uint64_t unused = 0;
    return take_digits(unused);
  }

  bool take_number() {
    skip_spaces();
    const char* const first = at_;
    const bool is_negative = take_here('-');
    std::uint64_t whole = 0;
    const bool starts_with_zero = peek() == '0';
    const std::size_t digits = take_digits(whole);
    if (digits == 0 || digits > kSureDigits || (starts_with_zero && digits > 1)) return false;
    const char* const end_of_whole = at_;
    if (take_here('.') && take_digits() == 0) return false;
    if (take_here('e') || take_here('E')) {
      if (!take_here('+')) take_here('-');
      if (take_digits() == 0) return false;
    }
    if (at_ == end_of_whole) {
      cells_.push_back(
          static_cast<double>((is_negative ? -1 : 1) * static_cast<std::int64_t>(whole)));
      return true;
    }
    if (dialect_.long_numbers_as_text && static_cast<std::size_t>(at_ - first) > kSureDigits)
      return false;
    return std::from_chars(first, at_, cells_.emplace_back()).ec == std::errc();
  }

  bool take_row() {
    cells_.clear();
    if (!take('[')) return false;
    while (take_number()) {
      if (!take(',')) return take(']');
    }
    return false;
  }

  const char* at_;
  const char* end_;
  const JsonDialect& dialect_;
  std::vector<double> cells_;
};

/// Builds the document while refusing repeated keys and deep nesting, which the library accepts.
class StrictJsonBuilder {
 public:
  StrictJsonBuilder(JsonWindow& window, const JsonDialect& dialect,
                    std::span<const std::string_view> table_keys)
      : window_(window), dialect_(dialect), table_keys_(table_keys) {}

  TabledJson take() { return std::move(document_); }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(Json::number_integer_t value) { return add(value); }
  bool number_unsigned(Json::number_unsigned_t value) { return add(value); }
  bool number_float(double value, const std::string& text) {
    const bool is_long = text.size() > kSureDigits;
    return is_long && dialect_.long_numbers_as_text ? add(text) : add(value);
  }
  bool string(std::string& value) { return add(std::move(value)); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(Json::object()); }
  bool start_array(std::size_t /*size*/) {
    if (open_.empty() || is_in_table_ || !open_.back().value.is_object() ||
        std::ranges::count(table_keys_, open_.back().key) == 0)
      return open(Json::array());
    is_in_table_ = true;
    document_.tables.emplace_back();
    return open(Json::binary({}, document_.tables.size() - 1));
  }
  bool end_object() { return end_array(); }
  bool end_array() {
    Json finished = std::move(open_.back().value);
    open_.pop_back();
    if (finished.is_binary()) is_in_table_ = false;
    add(std::move(finished));
    // The library has read nothing past the bracket.
    if (!open_.empty() && open_.back().value.is_binary())
      window_.skip(PlainRowScanner(window_.unread(), dialect_).add_rows(document_.tables.back()));
    return true;
  }

  bool key(std::string& name) {
    const Json& object = open_.back().value;
    if (object.contains(name)) throw InputError("the key " + in_quotes(name) + " appears twice");
    if (object.size() >= kMaxJsonKeys) {
      throw InputError(fmt::format("an object is over the limit of {} keys", kMaxJsonKeys));
    }
    // An ordered object copies its values whenever it grows, so it is given room at the start.
    if (object.empty()) open_.back().value.get_ref<Json::object_t&>().reserve(16);
    open_.back().key = std::move(name);
    return true;
  }

  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Json::exception& error) const {
    const auto [line, column, rest] = window_.place(position);
    std::string cause = error.what();
    cause = cause.substr(std::min(cause.find(" - ") + 3, cause.size()));
    cause = cause.substr(0, cause.find("; last read"));
    if (error.id == 406) cause = "a number is too large to be finite";
    if (rest.starts_with("NaN") || rest.starts_with("Inf")) {
      cause = "NaN and Infinity are not allowed: every number must be finite";
    }
    throw InputError(fmt::format("line {}, column {}: invalid JSON: {}", line, column, cause));
  }

 private:
  struct Open {
    Json value;
    std::string key;
  };

  bool add(Json value) {
    if (open_.empty()) {
      document_.root = std::move(value);
    } else if (open_.back().value.is_binary()) {
      document_.tables.back().add(value);
    } else if (open_.back().value.is_array()) {
      open_.back().value.push_back(std::move(value));
    } else {
      open_.back().value[open_.back().key] = std::move(value);
    }
    return true;
  }

  bool open(Json container) {
    if (open_.size() >= kMaxJsonDepth) {
      throw InputError(fmt::format("the nesting is over the limit of {} levels", kMaxJsonDepth));
    }
    open_.push_back({std::move(container), {}});
    return true;
  }

  JsonWindow& window_;
  JsonDialect dialect_;
  std::span<const std::string_view> table_keys_;
  TabledJson document_;
  bool is_in_table_ = false;
  std::vector<Open> open_;
};

}  // namespace

TabledJson parse_json(const TextParts& parts, const JsonDialect& dialect,
                      std::span<const std::string_view> table_keys) {
  JsonWindow window(parts, dialect.minus_infinity_as_text);
  StrictJsonBuilder builder(window, dialect, table_keys);
  Json::sax_parse(window.iterator(), window.iterator(), &builder);
  return builder.take();
}

Json parse_json(std::string_view text, const JsonDialect& dialect) {
  return parse_json(text_parts(text), dialect, {}).root;
}

Json parse_json(std::string_view text) { return parse_json(text, {}); }

}  // namespace unichain
