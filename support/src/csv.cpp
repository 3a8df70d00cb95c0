#include "unichain/support/csv.hpp"

#include <vector>

#include "unichain/support/errors.hpp"

namespace unichain {
namespace {

/// Cuts rows off the front of a text, by RFC 4180. A line ends with CR, LF or both.
class CsvSplitter {
 public:
  CsvSplitter(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  void split(const CsvRowHandler& on_row) {
    std::vector<std::string> fields;
    for (; !rest_.empty(); ++line_) {
      row_start_ = line_;
      skip_spaces();
      if (!is_at_line_end()) {
        fields.clear();
        do fields.push_back(field());
        while (has_next_field());
        on_row(fields, line_);
      }
      accept('\r');
      accept('\n');
    }
  }

 private:
  bool is_at_line_end() const { return rest_.empty() || rest_[0] == '\r' || rest_[0] == '\n'; }
  bool is_at_field_end() const { return is_at_line_end() || rest_[0] == delimiter_; }

  bool accept(char mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void skip_spaces() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  }

  /// Any run of spaces is one delimiter.
  bool has_next_field() {
    skip_spaces();
    return delimiter_ == ' ' ? !is_at_line_end() : accept(delimiter_);
  }

  std::string field() {
    skip_spaces();
    std::string text = accept('"') ? quoted_field() : bare_field();
    if (delimiter_ != ' ') skip_spaces();
    if (!is_at_field_end()) reject();
    return text;
  }

  std::string bare_field() {
    const std::string_view from = rest_;
    while (!is_at_field_end() && rest_[0] != '"') rest_.remove_prefix(1);
    const std::string_view text = from.substr(0, from.size() - rest_.size());
    return std::string(text.substr(0, text.find_last_not_of(' ') + 1));
  }

  /// Two quotation marks stand for one.
  std::string quoted_field() {
    std::string text;
    while (!accept('"') || rest_.starts_with('"')) {
      if (rest_.empty()) reject();
      if (is_at_line_end() && !rest_.starts_with("\r\n")) ++line_;
      text += rest_[0];
      rest_.remove_prefix(1);
    }
    return text;
  }

  [[noreturn]] void reject() const {
    throw InputError("line " + std::to_string(row_start_) +
                     ": a quotation mark is out of place or never closed");
  }

  std::string_view rest_;
  char delimiter_;
  std::size_t line_ = 1;
  std::size_t row_start_ = 1;
};

bool starts_like_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

}  // namespace

void parse_csv(std::string_view text, char delimiter, const CsvRowHandler& on_row) {
  CsvSplitter(text, delimiter).split(on_row);
}

std::string csv_text_field(std::string_view text) {
  std::string field = starts_like_formula(text) ? "'" : "";
  for (const char c : text) field.append(c == '"' ? 2 : 1, c);
  const bool plain = text.find_first_of(",;\"\t\r\n") == std::string_view::npos &&
                     !text.starts_with(' ') && !text.ends_with(' ');
  return plain ? field : '"' + field + '"';
}

std::string_view csv_unguard(std::string_view field) {
  return field.starts_with('\'') && starts_like_formula(field) ? field.substr(1) : field;
}

}  // namespace unichain
