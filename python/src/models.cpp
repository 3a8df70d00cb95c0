#include <algorithm>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "unichain/model/number_builder.hpp"

namespace unichain::python {
namespace {

/// A signal's name, whether the bound is an upper one, and the bound.
using NamedBound = std::tuple<std::string, bool, double>;
/// Name, least and largest value, whether the bound is an upper one, and the bound.
using BoundedRange = std::tuple<std::string, double, double, bool, double>;

Relation relation_of(bool at_most) { return at_most ? Relation::at_most : Relation::at_least; }

/// `transitions` holds rows of four doubles: state, action, next state and probability. The first
/// signal is the objective, and a list of names may be empty.
Problem problem_from_tables(const std::string& name, const py::buffer& transitions,
                            const std::vector<std::pair<std::string, Table>>& signals,
                            const std::vector<NamedBound>& constraints,
                            const std::vector<double>& initial, const Table& coordinates,
                            bool normalize, const std::vector<std::string>& states,
                            const std::vector<std::string>& actions, bool rates) {
  const Table& reward = signals.at(0).second;
  NumberBuilder builder({}, name, {reward.size(), states}, {reward.at(0).size(), actions});
  const py::buffer_info rows = transitions.request();
  const std::span numbers(static_cast<const double*>(rows.ptr), rows.size);
  const auto index = [&](std::size_t at) { return static_cast<std::size_t>(numbers[at]); };
  for (std::size_t at = 0; at + 3 < numbers.size(); at += 4) {
    const double value = numbers[at + 3];
    rates ? builder.add_rate(index(at), index(at + 1), index(at + 2), value)
          : builder.add_transition(index(at), index(at + 1), index(at + 2), value);
  }
  for (const auto& signal : signals) {
    const auto value = [&](std::size_t state, std::size_t action) {
      return signal.second.at(state).at(action);
    };
    &signal == signals.data() ? builder.add_reward(signal.first, value)
                              : builder.add_signal(signal.first, value);
  }
  if (!coordinates.empty()) {
    std::vector<double> flat;
    for (const std::vector<double>& row : coordinates)
      flat.insert(flat.end(), row.begin(), row.end());
    builder.set_coordinates(coordinates[0].size(), std::move(flat));
  }
  Problem problem = make_problem(std::move(builder).build(normalize), signals[0].first);
  for (const auto& [signal, at_most, bound] : constraints)
    problem.constraints.push_back(
        make_constraint(*problem.model, signal, relation_of(at_most), bound));
  if (!initial.empty()) problem.initial = normalised_law(initial, "initial");
  validate(problem);
  return problem;
}

/// A Python object whose `state` is an index or coordinates, and whose step() names each signal.
class PythonSimulator final : public Simulator {
 public:
  PythonSimulator(const SharedObject& factory, Space space, std::uint64_t seed)
      : space_(std::move(space)) {
    for (std::uint32_t action = 0; action < space_.action_count; ++action)
      actions_.push_back(action);
    const HeldGil gil;
    object_ = share(call(*factory, seed));
    read_state();
  }

  Observation observe() const override { return {index_, coordinates_, actions_}; }

  void step(std::uint32_t action, std::span<double> signals) override {
    const HeldGil gil;
    const py::object values = call(object_->attr("step"), action);
    if (space_.denominator) signals.back() = values["episodes"].cast<double>();
    for (std::size_t g = 0; g < space_.signals.size(); ++g)
      signals[g] =
          space_.signals[g].map.to_scaled(values[space_.signals[g].name.c_str()].cast<double>());
    read_state();
  }

 private:
  void read_state() {
    const py::object state = object_->attr("state");
    if (space_.listed) index_ = state.cast<std::uint64_t>();
    coordinates_ =
        index_ ? std::vector{static_cast<double>(*index_)} : state.cast<std::vector<double>>();
    if (coordinates_.size() != space_.coordinates.size())
      throw InputError("an observation has " + std::to_string(coordinates_.size()) +
                       " coordinates, and " + std::to_string(space_.coordinates.size()) +
                       " ranges were given");
  }

  Space space_;
  SharedObject object_;
  std::vector<std::uint32_t> actions_;
  std::optional<std::uint64_t> index_;
  std::vector<double> coordinates_;
};

/// With no `states`, they have `coordinates` in the given ranges.
Environment python_environment(const std::string& name, const std::string& content_hash,
                               py::object factory, std::size_t states,
                               const std::vector<std::pair<double, double>>& coordinates,
                               std::size_t actions, std::pair<double, double> reward,
                               const std::vector<BoundedRange>& constraints, bool per_episode) {
  std::vector<SignalInfo> signals{
      {"reward", objective_map({reward.first, reward.second}, Sense::maximize)}};
  for (const auto& [signal, low, high, at_most, bound] : constraints)
    signals.push_back({signal, margin_map({low, high}, relation_of(at_most), bound)});
  Space space = states > 0 ? numbered_space(states, actions, signals)
                           : Space{.action_count = actions, .signals = signals};
  for (const auto& [low, high] : coordinates) space.coordinates.push_back({low, high});
  if (per_episode) space.denominator = Range{0, 1};
  return {.name = name,
          .space = space,
          .make_simulator =
              [space, shared = share(std::move(factory))](std::uint64_t seed) {
                return std::make_unique<PythonSimulator>(shared, space, seed);
              },
          .content_hash = content_hash};
}

/// One of our simulators, in the user's units.
struct Trajectory {
  Space space;
  std::shared_ptr<Simulator> simulator;

  std::vector<double> step(std::uint32_t action) const {
    std::vector<double> signals(space.signals.size() + (space.denominator ? 1 : 0));
    simulator->step(action, signals);
    signals.resize(space.signals.size());
    for (std::size_t g = 0; g < signals.size(); ++g)
      signals[g] = space.signals[g].map.to_user(signals[g]);
    return signals;
  }
};

void bind_simulation(py::module_& module) {
  py::class_<Trajectory>(module, "Trajectory")
      .def("step", &Trajectory::step)
      .def("observe", [](const Trajectory& trajectory) {
        const Observation seen = trajectory.simulator->observe();
        return std::tuple(seen.index, std::vector(seen.coordinates.begin(), seen.coordinates.end()),
                          std::vector(seen.actions.begin(), seen.actions.end()));
      });
  py::class_<Environment>(module, "Environment")
      .def(py::init(&python_environment))
      .def_readonly("name", &Environment::name)
      .def_readonly("content_hash", &Environment::content_hash)
      .def("with_hash",
           [](Environment environment, std::string content_hash) {
             environment.content_hash = std::move(content_hash);
             return environment;
           })
      .def_static("open",
                  [](const api::ModelRequest& request) {
                    api::OpenedModel opened = api::open_model(request);
                    return opened.problem ? environment_of(*opened.problem)
                                          : opened.simulator.value();
                  })
      .def("describe",
           [](const Environment& environment) {
             const Space& space = environment.space;
             std::vector<std::pair<double, double>> ranges;
             for (const Range& range : space.coordinates)
               ranges.emplace_back(range.low, range.high);
             std::vector<std::string> names;
             for (const SignalInfo& signal : space.signals) names.push_back(signal.name);
             return std::tuple(space.listed ? space.listed->size() : 0, ranges, space.action_count,
                               names);
           })
      .def("start", [](const Environment& environment, std::uint64_t seed) {
        return Trajectory{environment.space, environment.make_simulator(seed)};
      });
}

}  // namespace

void bind_models(py::module_& module) {
  py::class_<Problem>(module, "Problem")
      .def(py::init(&problem_from_tables))
      .def("text",
           [](const Problem& problem, bool exact) {
             return cmdp_text(problem, exact ? NumberStyle::exact : NumberStyle::doubles);
           })
      .def_static("parse", py::overload_cast<std::string_view, std::string_view>(&parse_cmdp))
      .def("labels",
           [](const Problem& problem) {
             return std::pair(problem.model->state_labels().names,
                              problem.model->action_labels().names);
           })
      .def("shape", [](const Problem& problem) {
        return std::pair(problem.model->state_count(), problem.model->action_count());
      });
  bind_simulation(module);
  py::class_<ProblemOptions>(module, "Options")
      .def(py::init<std::optional<std::string>, std::vector<std::string>, bool,
                    std::optional<std::string>, bool, Assignments, std::optional<std::string>,
                    std::vector<std::string>, std::optional<std::string>, bool,
                    std::vector<std::string>>());
  py::class_<api::ModelRequest>(module, "ModelRequest")
      .def(py::init<std::string, ProblemOptions, std::optional<Problem>,
                    std::optional<Environment>>())
      .def("open",
           [](const api::ModelRequest& request) {
             api::OpenedModel opened;
             run_interruptibly(
                 [&](const Control& control) { opened = api::open_problem(request, {}, control); });
             return std::tuple(opened.problem.value(), opened.label, opened.warnings);
           })
      .def_readwrite("label", &api::ModelRequest::label);
}

}  // namespace unichain::python
