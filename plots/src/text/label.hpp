#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "text/latex_runs.hpp"
#include "venue.hpp"

namespace unichain {

/// A line of text for a figure, a table or the page. It is literal, but for the parts that were
/// given as LaTeX.
class Label {
 public:
  Label() = default;
  // NOLINTBEGIN(google-explicit-constructor): text is literal unless it is said to be LaTeX.
  Label(const std::string& text);
  Label(const char* text) : Label(std::string(text)) {}
  // NOLINTEND(google-explicit-constructor)
  /// Throws InputError when its braces or dollars do not pair.
  static Label of_latex(const std::string& source);

  bool empty() const { return pieces_.empty(); }
  bool operator==(const Label& other) const { return latex() == other.latex(); }
  friend Label operator+(Label left, const Label& right);

  std::string plain() const;
  /// For gnuplot's own typesetting.
  std::string enhanced(const Venue& venue = {}) const;
  std::string latex() const;
  std::string html() const;

  /// In ems of DejaVu Sans, which is wider than the types that papers use.
  double width() const;
  /// Broken to fit `room` ems. What the lines cannot hold is cut from the last one's middle.
  std::vector<Label> lines(double room, std::size_t most) const;
  Label shortened(double room) const;

 private:
  struct Piece {
    /// Empty when the piece is literal.
    std::string source;
    std::vector<Run> runs;
  };

  std::vector<Run> runs() const;
  /// Each literal character apart, and each piece of LaTeX whole.
  std::vector<Label> atoms() const;

  std::vector<Piece> pieces_;
};

/// Our own plain text, with symbols such as T_max set as mathematics. Never give it a user's name.
Label typeset(const std::string& text);

/// Such as 0.25, or 2×10⁷ for a number that would be long.
Label number_label(double value, int digits = 8);
Label power_label(int exponent, const std::string& mantissa = "1");

}  // namespace unichain
