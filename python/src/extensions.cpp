#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "bindings.hpp"
#include "unichain/exact/quantities.hpp"
#include "unichain/simulation/kept_policy.hpp"

namespace unichain::python {
namespace {

/// `drive` takes the run's address, what keeps its arrays alive, and the settings. It gives None,
/// the cause of a failure, or an empty text to have the run begun again.
void add_loop(api::Registries& registries, const std::string& name, const std::string& revision,
              const std::vector<std::pair<std::string, std::string>>& defaults,
              const std::vector<std::string>& asks_for, py::object drive) {
  using Run = std::shared_ptr<unichain_run>;
  const auto body = [shared = share(std::move(drive))](const Run& run, const Settings& settings) {
    const HeldGil gil;
    py::dict values;
    for (const Settings::Item& item : settings.items()) values[py::str(item.name)] = item.value;
    const py::capsule owner(new Run(run), [](void* held) { delete static_cast<Run*>(held); });
    const auto cause = call(*shared, reinterpret_cast<std::uintptr_t>(run.get()), owner, values)
                           .cast<std::optional<std::string>>();
    if (cause && cause->empty()) throw RunAgain();
    if (cause) throw NumericalError(*cause);
  };
  registries.learners.add(loop_entry({name, revision, defaults, asks_for, body}));
}

/// Python may keep a subject after the check has ended, so it gets one of its own.
struct OwnedSubject {
  explicit OwnedSubject(const Subject& original)
      : options(original.options()), subject(original.instance(), options) {}

  CheckOptions options;
  Subject subject;
};

void judge_in_python(const py::object& conjecture, const Subject& subject, Claim& claim) {
  const HeldGil gil;
  try {
    for (const py::handle item : conjecture(std::make_shared<OwnedSubject>(subject))) {
      if (py::hasattr(item, "met")) {
        claim.require(py::bool_(item.attr("met")), item.attr("text").cast<std::string>());
      } else {
        claim.compare({.lhs = item.attr("lhs").cast<double>(),
                       .rhs = item.attr("rhs").cast<double>(),
                       .error = item.attr("error").cast<double>(),
                       .where = item.attr("where").cast<std::string>()});
      }
    }
  } catch (const py::error_already_set& error) {
    if (error.matches(py::module_::import("unichain._core").attr("NumericalError")))
      throw NumericalError(py::str(error.value()));
    throw;
  }
}

void add_conjecture(api::Registries& registries, const std::string& name, py::object conjecture) {
  registries.checks.add(
      {name,
       "",
       {},
       {[shared = share(std::move(conjecture))](const Subject& subject, Claim& claim) {
         judge_in_python(*shared, subject, claim);
       }}});
}

py::object shaped_value(const Subject& subject, const std::string& name, std::size_t g,
                        const std::vector<double>& argument) {
  if (g >= subject.signal_count()) throw py::index_error("there is no signal " + std::to_string(g));
  const Quantity& quantity = find_quantity(name);
  const Matrix value =
      value_of(quantity, subject,
               argument.empty() ? parse_quantity_call(name).query(g) : Query<double>{g, argument});
  if (quantity.shape.empty()) return value.rows() == 0 ? py::none() : py::cast(value(0, 0));
  if (quantity.shape == Shape{Axis::choice})
    return py::cast(to_table(subject.model(), value.values()));
  return quantity.shape.size() == 1 ? py::cast(value.values()) : py::cast(value.table());
}

void bind_subject(py::module_& module) {
  using Own = const OwnedSubject&;
  py::class_<OwnedSubject, std::shared_ptr<OwnedSubject>>(module, "Subject")
      .def("recurrent_classes", [](Own own) { return own.subject.structure().classes.size(); })
      .def("signal_count", [](Own own) { return own.subject.signal_count(); })
      .def("model_text", [](Own own) { return cmdp_text(own.subject.problem()); })
      .def("quantity", [](Own own, const std::string& name, std::size_t g,
                          const std::vector<double>& argument) {
        return shaped_value(own.subject, name, g, argument);
      });
  module.def("quantities", [] {
    py::list all;
    for (const Quantity& one : quantities())
      all.append(py::make_tuple(one.name, one.alias, one.of_signal, one.argument.has_value(),
                                one.definition));
    return all;
  });
}

}  // namespace

void bind_extensions(py::module_& module) {
  bind_subject(module);
  module.def("policy_text", [](const std::filesystem::path& path) {
    const Json document = read_json_file(path);
    naming_place(path.string(), [&] {
      require_format(document, "policy/1");
      kept_policy_in(document);
    });
    return dump_json(document);
  });
  py::class_<PolicyOfCoordinates>(module, "PolicyOfCoordinates")
      .def(py::init([](const std::string& text) {
        const std::optional<KeptPolicy> kept = kept_policy_in(parse_json(text));
        if (!kept) throw InputError("this policy is only a table, so give the state's index");
        return PolicyOfCoordinates(*kept);
      }))
      .def("probabilities", [](const PolicyOfCoordinates& policy, const std::vector<double>& point,
                               const std::vector<std::uint32_t>& available) {
        return policy.probabilities(point, available);
      });
  py::class_<api::Registries>(module, "Registries")
      .def(py::init())
      .def("add_loop", &add_loop)
      .def("add_plugin", &api::Registries::add_plugin)
      .def("add_conjecture", &add_conjecture);
}

}  // namespace unichain::python
