#include "analyze/quantities.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "unichain/exact/quantities.hpp"
#include "unichain/model/scaling.hpp"

namespace unichain::api {
namespace {

constexpr double kMostMatrixEntries = 250'000;
/// A larger quantity stays out of `quantities` unless it is asked for by name.
constexpr double kMostUnaskedEntries = 10'000;

/// Reads the table, each entry once. What cannot be had is empty, and noted as an omission.
class TableReader {
 public:
  TableReader(const Evaluation& evaluation, Omissions& omissions, bool force)
      : evaluation_(evaluation), omissions_(omissions), force_(force) {}

  const std::vector<Measurement>& measurements(const QuantityCall& call) {
    const auto [entry, is_new] = read_.try_emplace(call.text);
    std::vector<Measurement>& known = entry->second;
    if (is_new && !unmet_need(*call.quantity, evaluation_))
      omissions_.attempt([&] { known = of_every_signal(call); });
    return known;
  }

  std::optional<Matrix> matrix(std::string_view name, std::size_t g = 0) {
    const std::vector<Measurement>& all = measurements(parse_quantity_call(name));
    return all.empty() ? std::nullopt : std::optional(all[g].values);
  }
  std::optional<std::vector<double>> vector(std::string_view name, std::size_t g = 0) {
    std::optional<Matrix> row = matrix(name, g);
    return row ? std::optional(std::move(row->values())) : std::nullopt;
  }
  std::optional<double> number(std::string_view name, std::size_t g = 0) {
    const auto values = vector(name, g);
    return values && !values->empty() ? std::optional(values->front()) : std::nullopt;
  }
  std::optional<std::size_t> count(std::string_view name) {
    const std::optional<double> value = number(name);
    return value ? std::optional(static_cast<std::size_t>(*value)) : std::nullopt;
  }

 private:
  std::vector<Measurement> of_every_signal(const QuantityCall& call) const {
    const Quantity& quantity = *call.quantity;
    const double entries = entry_count(quantity.shape, evaluation_);
    if (quantity.shape.size() > 1 && entries > kMostMatrixEntries && !force_) {
      throw CostError(fmt::format("{} has up to {:.0f} entries, {:.3g} MB; --force lists them",
                                  quantity.name, entries, 8e-6 * entries));
    }
    std::vector<Measurement> all;
    try {
      for (std::size_t g = 0; g < (quantity.of_signal ? evaluation_.signal_count() : 1); ++g)
        all.push_back(measure(quantity, evaluation_, call.query(g)));
    } catch (const InfeasibleError&) {
      omissions_.note(quantity.name +
                      " needs an optimal policy, and the constraints are infeasible");
    }
    return all;
  }

  const Evaluation& evaluation_;
  Omissions& omissions_;
  bool force_;
  std::map<std::string, std::vector<Measurement>> read_;
};

void raise_to_scaled(std::optional<double>& largest, std::optional<double> squared_error,
                     const SignalMap& map) {
  if (squared_error)
    largest = std::max(largest.value_or(0), *squared_error / (map.scale * map.scale));
}

Record critic_analysis(const Problem& problem, const Settings& settings, TableReader& table) {
  const auto rows = [&](std::string_view name, std::size_t g = 0) {
    const std::optional<Matrix> matrix = table.matrix(name, g);
    return matrix ? Datum(matrix->table()) : Datum();
  };
  const Record critic{{"settings", record_of(settings)},
                      {"fisher", rows("F")},
                      {"mu", table.number("mu")},
                      {"fisher_kernel_dimension", table.count("nullity_F")},
                      {"m", rows("M")},
                      {"a", rows("A")},
                      {"kernel", rows("kernel_M")},
                      {"kernel_dimension", table.count("nullity_M")},
                      {"lambda", table.number("lambda")}};
  const std::vector<SignalMap> maps = signal_maps(problem);
  std::vector<Record> signals;
  std::optional<double> epsilon_app;
  std::optional<double> epsilon_bias;
  for (std::size_t g = 0; g < maps.size(); ++g) {
    signals.push_back({{"name", signal_of(problem, g).name},
                       {"gradient", table.vector("grad_J", g)},
                       {"value_gradient", rows("grad_V", g)},
                       {"omega", table.vector("omega", g)},
                       {"b", table.vector("b", g)},
                       {"xi", table.vector("xi", g)},
                       {"epsilon_app", table.number("epsilon_app", g)},
                       {"epsilon_bias", table.number("epsilon_bias", g)}});
    raise_to_scaled(epsilon_app, table.number("epsilon_app", g), maps[g]);
    raise_to_scaled(epsilon_bias, table.number("epsilon_bias", g), maps[g]);
  }
  return critic + Record{named("epsilon_app", epsilon_app),
                         named("epsilon_bias", epsilon_bias),
                         {"signals", signals}};
}

/// In the table's order: the calls that were named, and each entry that is given unasked.
std::vector<std::pair<QuantityCall, bool>> calls_for(const AnalyzeRequest& request,
                                                     const Problem& problem) {
  const Model& model = *problem.model;
  std::map<const Quantity*, std::map<std::string, QuantityCall>> named;
  std::vector<std::string> texts = request.quantities;
  if (problem.discount && !model.steps_per_time())
    texts.push_back("V_discounted(" + *problem.discount + ")");
  for (const std::string& text : texts) {
    QuantityCall call = parse_quantity_call(text);
    try {
      require_argument(*call.quantity, model, call.query(0).argument);
    } catch (const UndefinedError& error) {
      throw InputError(error.what());
    }
    named[call.quantity].emplace(call.text, call);
  }
  std::vector<std::pair<QuantityCall, bool>> calls;
  for (const Quantity& quantity : quantities()) {
    for (const auto& item : named[&quantity]) calls.emplace_back(item.second, true);
    if (named[&quantity].empty() && !quantity.on_request)
      calls.emplace_back(QuantityCall{&quantity, quantity.name}, false);
  }
  return calls;
}

/// The exact form of a quantity that needs θ is that of one policy class alone.
bool has_fractions(const Quantity& quantity) {
  return quantity.evaluate_exactly != nullptr && !quantity.needs.scores;
}

}  // namespace

bool concerns_the_learner(const AnalyzeRequest& request) {
  bool concerns = request.critic;
  for (const std::string& name : request.quantities)
    concerns = parse_quantity_call(name).quantity->needs.concern_the_learner() || concerns;
  return concerns;
}

void add_quantities(const AnalyzeRequest& request, const Evaluation& evaluation,
                    const Settings& settings, Omissions& omissions, AnalyzeResult& result) {
  TableReader table(evaluation, omissions, request.force);
  for (const auto& [call, named] : calls_for(request, result.problem)) {
    const Quantity& quantity = *call.quantity;
    const bool of_learner = quantity.needs.concern_the_learner();
    if (of_learner && !named && !request.critic) continue;
    if (const auto need = unmet_need(quantity, evaluation)) {
      if (named)
        omissions.note(fmt::format("{} needs {}", quantity.name, *need));
      else if (of_learner)
        omissions.note("some of the learner's quantities need " + *need);
    } else if (named || (request.exact && has_fractions(quantity)) ||
               entry_count(quantity.shape, evaluation) <= kMostUnaskedEntries) {
      if (const std::vector<Measurement>& all = table.measurements(call); !all.empty())
        result.quantities.push_back({call.text, quantity.shape, quantity.of_signal, all});
    }
  }

  result.stationary = table.vector("d");
  result.c_hit = table.number("C_hit");
  result.c_tar = table.number("C_tar");
  if (table.measurements(parse_quantity_call("Q")).empty()) return;
  for (std::size_t g = 0; g < evaluation.signal_count(); ++g)
    result.values.push_back(evaluation.values(g));
  if (request.critic && evaluation.structure().classes.size() == 1)
    result.critic = critic_analysis(evaluation.problem(), settings, table);
}

void add_fractions(const Evaluation& exact, Omissions& omissions, AnalyzeResult& result) {
  const std::vector<Rational> policy = find_quantity("pi").evaluate_exactly(exact, {});
  for (const std::optional<Rational>& value :
       exact_criteria(result.problem, policy, exact.budget())) {
    const std::size_t g = result.exact_averages.size();
    result.exact_averages.push_back(value ? value->str() : "");
    if (value) result.averages[g] = nearest_double(*value);
    if (g == 0 || !value) continue;
    const Rational bound = exact_bound(result.problem.constraints[g - 1]);
    result.met[g - 1] = result.problem.constraints[g - 1].relation == Relation::at_least
                            ? *value >= bound
                            : *value <= bound;
  }
  for (MeasuredQuantity& measured : result.quantities) {
    const QuantityCall call = parse_quantity_call(measured.name);
    for (std::size_t g = 0; has_fractions(*call.quantity) && g < measured.measurements.size();
         ++g) {
      omissions.attempt([&] {
        measured.measurements[g].exact =
            fractions_of(call.quantity->evaluate_exactly(exact, {g, call.argument}));
      });
    }
  }
}

void convert_steps_to_time(double pace, AnalyzeResult& result) {
  const auto convert = [&](std::vector<double>& values) {
    for (double& value : values) value /= pace;
  };
  for (MeasuredQuantity& measured : result.quantities) {
    if (!parse_quantity_call(measured.name).quantity->counts_steps) continue;
    for (Measurement& one : measured.measurements) {
      convert(one.values.values());
      if (one.error) *one.error /= pace;
      for (std::string& fraction : one.exact)
        fraction = (written_fraction(fraction) / Rational(pace)).str();
    }
  }
  for (Values& values : result.values) {
    for (std::vector<double>* part : {&values.value, &values.q, &values.advantage}) convert(*part);
  }
  for (std::optional<double>* time : {&result.c_hit, &result.c_tar}) {
    if (*time) **time /= pace;
  }
  if (!result.suprema) return;
  result.suprema->c_hit.value /= pace;
  result.suprema->c_hit_full_support.value /= pace;
  if (result.suprema->c_tar) result.suprema->c_tar->value /= pace;
}

}  // namespace unichain::api
