#include "signal_expressions.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>

#include "exact_expressions.hpp"
#include "unichain/language/prism.hpp"
#include "unichain/model/rational.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

/// An expression whose slots are a state's variables, and then the signals that it names.
struct SignalFormula {
  std::shared_ptr<const Model> model;
  std::shared_ptr<const Definitions> definitions;
  std::size_t variables = 0;
  std::vector<const Signal*> signals;
  std::optional<ExactExpressions> expressions;
  Expressions::Handle root = 0;

  std::string name;

  /// By choice. `compute` is given the slots.
  template <class Compute>
  auto values(const Compute& compute) const {
    std::vector<double> slots(variables + signals.size());
    std::vector<std::vector<Rational>> fractions(signals.size());
    std::size_t choice = 0;
    const std::function exact = [&](std::size_t slot) {
      std::vector<Rational>& own = fractions[slot - variables];
      if (own.empty()) own = exact_values(*model, *signals[slot - variables]);
      return own[choice];
    };
    std::vector<decltype(compute({}))> all;
    try {
      for (; choice < model->choice_count(); ++choice) {
        std::copy_n(model->coordinates(model->state_of(choice)).begin(), variables, slots.begin());
        for (std::size_t i = 0; i < signals.size(); ++i)
          slots[variables + i] = signals[i]->values[choice];
        all.push_back(compute({slots.data(), &exact}));
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("{} in state {}: {}", in_quotes(name),
                                   model->state_labels().quoted(model->state_of(choice)),
                                   error.what()));
    }
    return all;
  }

  std::vector<double> doubles() const {
    return values([&](ExactExpressions::Slots slots) {
      const double value = expressions.value().value(root, slots);
      if (std::abs(value) <= kMaxSignalValue) return value;
      throw InputError(fmt::format("{} is over the limit of {}", value, kMaxSignalValue));
    });
  }
  std::vector<Rational> fractions() const {
    return values(
        [&](ExactExpressions::Slots slots) { return expressions.value().fraction(root, slots); });
  }
};

}  // namespace

/// In quotes, any name will do. Without them, a variable or a constant hides a signal.
const Signal* SignalReader::signal_called(std::string_view word) const {
  const Model& model = *file_.model;
  file_.require_readable(word.starts_with('"') ? word.substr(1, word.size() - 2) : word);
  if (word.starts_with('"')) {
    const std::string name(word.substr(1, word.size() - 2));
    const Signal* label = model.find_signal("label:" + name);
    return label != nullptr ? label : model.find_signal(name);
  }
  const bool is_hidden = std::ranges::count(file_.variables, word) > 0 ||
                         file_.definitions->contains(std::string(word));
  return is_hidden ? nullptr : model.find_signal(word);
}

bool SignalReader::names_a_signal(const Expression& expression) const {
  if (expression.kind == Expression::Kind::name) return signal_called(expression.text) != nullptr;
  return std::ranges::any_of(expression.operands,
                             [&](const Expression& part) { return names_a_signal(part); });
}

void SignalReader::refuse_inner_ratio(const Expression& expression) const {
  if (expression.text == "/" && names_a_signal(expression.operands[1]))
    throw LanguageError(expression.offset,
                        "a ratio of signals must be the whole expression, as in (100*a)/b");
  for (const Expression& part : expression.operands) refuse_inner_ratio(part);
}

Signal SignalReader::evaluated(const Expression& expression, std::string name) {
  refuse_inner_ratio(expression);
  const auto formula = std::make_shared<SignalFormula>(
      SignalFormula{file_.model, file_.definitions, file_.variables.size()});
  const auto slot_of = [&](const std::string& word) -> std::optional<Slot> {
    if (const Signal* signal = signal_called(word)) {
      used_.insert(signal->name);
      formula->signals.push_back(signal);
      return Slot{formula->variables + formula->signals.size() - 1};
    }
    const std::size_t place = std::ranges::find(file_.variables, word) - file_.variables.begin();
    return place < formula->variables ? std::optional(Slot{place, false, kLargestVariable})
                                      : std::nullopt;
  };
  formula->root =
      formula->expressions.emplace(*formula->definitions, slot_of, true).number(expression);
  formula->name = name;
  return derived_signal(std::move(name), formula->doubles(),
                        [formula] { return formula->fractions(); });
}

std::string SignalReader::variables_text() const {
  return file_.variables.empty() ? "" : "; the variables are " + join(file_.variables);
}

Criterion SignalReader::criterion(std::string_view text) {
  const Model& model = *file_.model;
  if (model.find_signal(text) == nullptr) text = trim(text);
  file_.require_readable(text);
  const bool is_own_word = std::ranges::count(file_.variables, text) > 0 ||
                           file_.definitions->contains(std::string(text));
  try {
    if (!is_own_word || model.find_signal(text) != nullptr) {
      Signal signal = named_signal(model, text);
      used_.insert(signal.name);
      return {std::move(signal)};
    }
  } catch (const InputError& error) {
    if (text.starts_with("state:")) throw;
    if (text.find_first_of("+-*/^<=>&|!(?\"≤≥−") == std::string_view::npos && !parse_real(text))
      throw InputError(error.what() + variables_text());
  }
  try {
    const Expression whole = parse_prism_expression(text);
    if (whole.text != "/" || !names_a_signal(whole.operands[1]))
      return {evaluated(whole, std::string(text))};
    Signal above = evaluated(whole.operands[0], std::string(text));
    return {std::move(above),
            evaluated(whole.operands[1], std::string(trim(text.substr(whole.offset + 1))))};
  } catch (const LanguageError& error) {
    std::vector<std::string> names;
    for (const Signal& signal : model.signals()) names.push_back(signal.name);
    throw InputError(fmt::format(
        "{} is no signal, and as an expression: {}; the signals are {}{}", in_quotes(text),
        error.located_in(text), names.empty() ? "none" : printable(join(names)), variables_text()));
  }
}

Signal SignalReader::signal(std::string_view text) {
  Criterion read = criterion(text);
  if (read.per) throw InputError(in_quotes(text) + " is a ratio, and cannot be a denominator");
  return std::move(read.signal);
}

}  // namespace unichain
