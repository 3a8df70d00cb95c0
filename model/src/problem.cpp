#include "unichain/model/problem.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include <fmt/format.h>

#include "unichain/model/model_builder.hpp"
#include "unichain/model/number.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

bool is_signal_value(double value) { return std::abs(value) <= kMaxSignalValue; }

void validate_signal(const Model& model, const Signal& signal) {
  if (signal.values.size() != model.choice_count() ||
      !std::ranges::all_of(signal.values, is_signal_value)) {
    throw InputError(fmt::format("the signal {} needs a finite value for each of the {} choices",
                                 in_quotes(signal.name), model.choice_count()));
  }
}

void validate_denominator(const Model& model, const std::optional<Signal>& per) {
  if (!per) return;
  validate_signal(model, *per);
  const auto least = std::ranges::min_element(per->values);
  if (*least >= 0) return;
  throw InputError(fmt::format(
      "the denominator {} is {} in state {}, and must not be negative", in_quotes(per->name),
      *least, model.state_labels().quoted(model.state_of(least - per->values.begin()))));
}

}  // namespace

std::size_t find_state(const Model& model, std::string_view label) {
  const Labels& labels = model.state_labels();
  if (const std::optional<std::size_t> state = labels.find(label)) return *state;
  if (!labels.names.empty()) throw InputError(unknown_name_message("state", label, labels.names));
  throw InputError(fmt::format("unknown state {}; the states are {} to {}", in_quotes(label),
                               labels[0], labels[labels.count - 1]));
}

Signal named_signal(const Model& model, std::string_view name) {
  if (const Signal* signal = model.find_signal(name)) return *signal;
  constexpr std::string_view kIndicator = "state:";
  if (name.starts_with(kIndicator)) {
    Signal signal{std::string(name), std::vector<double>(model.choice_count())};
    for (const std::size_t choice :
         model.choices(find_state(model, name.substr(kIndicator.size())))) {
      signal.values[choice] = 1;
    }
    return signal;
  }
  // A spreadsheet's header may be in capitals.
  const auto is_alike = [&](const Signal& signal) {
    return lower_case(signal.name) == lower_case(name);
  };
  if (std::ranges::count_if(model.signals(), is_alike) == 1)
    return *std::ranges::find_if(model.signals(), is_alike);
  std::vector<std::string> names;
  for (const Signal& signal : model.signals()) names.push_back(signal.name);
  names.emplace_back("state:ID");
  throw InputError(unknown_name_message("signal", name, names));
}

std::vector<double> start_at(const Model& model, std::size_t state) {
  std::vector<double> law(model.state_count());
  law.at(state) = 1;
  return law;
}

Problem make_problem(std::shared_ptr<const Model> model, std::string_view objective) {
  Problem problem{.objective = named_signal(*model, objective), .initial = start_at(*model, 0)};
  problem.model = std::move(model);
  return problem;
}

Constraint make_constraint(const Model& model, std::string_view name, Relation relation,
                           double bound) {
  return {named_signal(model, name), relation, bound};
}

Constraint parse_bound(std::string_view text) {
  const std::size_t equals = text.rfind('=');
  const char sign = equals == std::string_view::npos || equals == 0 ? ' ' : text[equals - 1];
  const std::string_view written = trim(text.substr(equals + 1));
  const std::optional<double> bound = parse_ratio(written);
  if ((sign != '<' && sign != '>') || !bound) {
    throw InputError("the constraint " + in_quotes(text) + " is not NAME<=NUMBER or NAME>=NUMBER");
  }
  return {{std::string(text.substr(0, equals - 1))},
          sign == '<' ? Relation::at_most : Relation::at_least,
          *bound,
          std::string(written)};
}

Constraint parse_constraint(const Model& model, std::string_view text) {
  Constraint constraint = parse_bound(text);
  const std::string name = constraint.signal.name;
  constraint.signal = named_signal(model, model.find_signal(name) != nullptr ? name : trim(name));
  return constraint;
}

std::vector<double> normalised_law(std::vector<double> law, std::string_view place) {
  long double sum = 0;
  for (std::size_t i = 0; i < law.size(); ++i) {
    if (!(law[i] >= 0))
      throw InputError(fmt::format("{}[{}] is {}, which is no probability", place, i, law[i]));
    sum += law[i];
  }
  const auto total = static_cast<double>(sum);
  if (!(std::abs(total - 1) <= kRowSumTolerance)) {
    throw InputError(fmt::format("{} sums to {:.12g}, not 1", place, total));
  }
  if (std::abs(total - 1) > 1e-15) {
    for (double& mass : law) mass /= total;
  }
  return law;
}

void validate(const Problem& problem) {
  if (!problem.model) throw InputError("the problem has no model");
  const Model& model = *problem.model;
  validate_signal(model, problem.objective);
  validate_denominator(model, problem.per);
  if (problem.discount) {
    const double factor = parse_ratio(*problem.discount).value_or(-1);
    if (factor < 0 || factor >= 1)
      throw InputError("the discount is " + in_quotes(*problem.discount) +
                       ", but must be a number from 0 to below 1");
  }
  std::set<std::pair<std::string, Relation>> seen;
  for (const Constraint& constraint : problem.constraints) {
    validate_signal(model, constraint.signal);
    validate_denominator(model, constraint.per);
    const std::string name = in_quotes(constraint.signal.name);
    if (!is_signal_value(constraint.bound)) {
      throw InputError(
          fmt::format("the bound on {} must be within {} of 0", name, kMaxSignalValue));
    }
    if (!seen.emplace(constraint.signal.name, constraint.relation).second) {
      throw InputError("two constraints bound " + name + " from the same side");
    }
  }
  if (problem.initial.size() != model.state_count()) {
    throw InputError(fmt::format("initial has {} entries, but the model has {} states",
                                 problem.initial.size(), model.state_count()));
  }
  normalised_law(problem.initial, "initial");
}

std::string to_string(const Constraint& constraint) {
  const std::string& written = constraint.written_bound;
  const bool is_fraction =
      written.find('/') != std::string::npos && parse_ratio(written) == constraint.bound;
  return constraint.signal.name + (constraint.relation == Relation::at_most ? "<=" : ">=") +
         (is_fraction ? written : fmt::format("{}", constraint.bound));
}

}  // namespace unichain
