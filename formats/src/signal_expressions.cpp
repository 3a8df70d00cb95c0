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

  template <class Value, class OfVariable, class OfSignal>
  std::vector<Value> values(const OfVariable& of_variable, const OfSignal& of_signal) const {
    std::vector<Value> slots(variables + signals.size());
    std::vector<Value> all;
    for (std::size_t choice = 0; choice < model->choice_count(); ++choice) {
      for (std::size_t i = 0; i < slots.size(); ++i) {
        slots[i] = i < variables ? of_variable(model->coordinates(model->state_of(choice))[i])
                                 : of_signal(i - variables, choice);
      }
      all.push_back(expressions.value().evaluate(root, slots.data()));
    }
    return all;
  }

  std::vector<Rational> fractions() const {
    std::vector<std::vector<Rational>> exact;
    exact.reserve(signals.size());
    for (const Signal* signal : signals) exact.push_back(exact_values(*model, *signal));
    const std::vector<Number> numbers = values<Number>(
        whole_number,
        [&](std::size_t i, std::size_t choice) { return number_of(exact[i][choice]); });
    std::vector<Rational> all(numbers.size());
    std::ranges::transform(numbers, all.begin(), exactly);
    return all;
  }
};

}  // namespace

/// In quotes, any name will do. Without them, a variable or a constant hides a signal.
const Signal* SignalReader::signal_called(std::string_view word) const {
  const Model& model = *file_.model;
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
    return place < formula->variables ? std::optional(Slot{place}) : std::nullopt;
  };
  formula->root =
      formula->expressions.emplace(*formula->definitions, slot_of, true).number(expression);
  std::vector<double> values = formula->values<double>(
      std::identity(),
      [&](std::size_t i, std::size_t choice) { return formula->signals[i]->values[choice]; });
  for (std::size_t choice = 0; choice < values.size(); ++choice) {
    if (!(std::abs(values[choice]) <= kMaxSignalValue))
      throw InputError(
          fmt::format("{} is {} in state {}", in_quotes(name),
                      std::isnan(values[choice]) ? "undefined" : fmt::to_string(values[choice]),
                      file_.model->state_labels().quoted(file_.model->state_of(choice))));
  }
  return derived_signal(std::move(name), std::move(values),
                        [formula] { return formula->fractions(); });
}

std::string SignalReader::variables_text() const {
  return file_.variables.empty() ? "" : "; the variables are " + join(file_.variables);
}

Criterion SignalReader::criterion(std::string_view text) {
  const Model& model = *file_.model;
  if (model.find_signal(text) == nullptr) text = trim(text);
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
