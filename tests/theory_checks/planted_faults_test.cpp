#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <boost/test/unit_test.hpp>

#include "suite_helpers.hpp"
#include "unichain/language/syntax.hpp"
#include "unichain/paper/checks.hpp"

namespace unichain::testing {
namespace {

/// What is written after the right side of each bound, or of those with one left side.
struct Fault {
  std::string factor;
  std::string left = {};
};

const Fault kTenth{" / 10"};
Fault faster_in(const std::string& parameter) { return {" / sqrt(" + parameter + ")"}; }
/// The first error has decayed by e^-30 in these cases, so the floor is all of the right side.
Fault on_floor(const std::string& factor, const std::string& error = "mean_squared_error") {
  return {" * if(time_constants == 30, " + factor + ", 1)", error};
}

SharedTexts with_fault(std::string id, Form form, const Fault& fault) {
  if (form == Form::repaired)
    id = (id == "theorem-7" ? "theorem-20" : id == "theorem-8" ? "theorem-21" : id) + "-repaired";
  SharedTexts texts = shared_texts();
  std::string faulty = "use sound\n";
  for (const Sentence& one : parse_sentences(texts["sound"] = texts.at(id))) {
    if (one.kind != Sentence::Kind::comparison) continue;
    const Expression& bound = one.expressions[0];
    const std::string left = to_text(bound.operands[0]);
    const bool is_order = bound.operands[1].text == "O";
    faulty += left + bound.text + (is_order ? "O((" : "((") +
              to_text(is_order ? bound.operands[1].operands[0] : bound.operands[1]) + ")" +
              (fault.left.empty() || fault.left == left ? fault.factor : "") + ")";
    if (!one.limit.empty()) faulty += " as " + one.limit[0].text + " -> inf";
    faulty += one.logarithm ? " up to " + to_text(*one.logarithm) + "\n" : "\n";
  }
  texts[id] = faulty;
  return texts;
}

struct Planted {
  std::string id;
  std::vector<Form> forms;
  std::string instance;
  Fault fault;
  Assignments settings = {};
  /// An identity has no constant to shrink, so its fault is in the update rule.
  std::optional<SharedTexts> faulty_rule = {};
};

std::vector<Planted> planted_faults() {
  const std::vector<Form> printed{Form::printed};
  const std::vector<Form> repaired{Form::repaired};
  const std::vector<Form> both{Form::printed, Form::repaired};
  std::vector<Planted> all{
      {"assumption-1", printed, "iid", kTenth},
      {"assumption-2", printed, "interior", {" + slater"}},
      {"lemma-2", both, "cycle", kTenth},
      {"lemma-3", printed, "bandit", {" / sqrt(T_max)", "mean_squared_error"}},
      {"lemma-3", repaired, "bandit", {" / 10", "mean_squared_error"}},
      {"lemma-4", printed, "heads-2", {" * 2^(-B / 2)"}},
      {"lemma-4", repaired, "heads-2", kTenth},
      {"theorem-10", printed, "iid", {" / h^2"}, {{"critic_step", "0.01"}, {"inner_steps", "1e6"}}},
      {"theorem-10", repaired, "iid", on_floor("1/10")},
      {"lemma-11", printed, "line-2", kTenth},
      {"lemma-12", printed, "cycle", kTenth},
      {"lemma-13", both, "ring", kTenth},
      {"lemma-14", printed, "cycle", kTenth},
      {"lemma-14", repaired, "line-3", kTenth},
      {"lemma-17", both, "iid", kTenth},
      {"lemma-18",
       both,
       "iid-tabular",
       {},
       {},
       with_edit("paper-critic", "outer(phi[s], phi[s] - phi[s'])", "outer(phi[s], phi[s])")},
      {"lemma-19", printed, "iid", faster_in("T_max")},
      {"lemma-19", repaired, "bandit", kTenth},
      {"lemma-23", both, "iid", kTenth},
      {"lemma-24", both, "bandit", kTenth},
      {"lemma-25", printed, "iid", kTenth},
      {"lemma-25", repaired, "heads-2", kTenth},
      {"eq-16",
       both,
       "reward-bandit",
       {},
       {},
       with_edit("paper-actor", "omega - advantage)", "omega - advantage / 10)")},
      {"eq-53", both, "iid", kTenth},
      {"eq-147", repaired, "iid", kTenth},
      {"eq-142",
       repaired,
       "iid",
       {},
       {},
       with_edit("paper-critic-loop", "critic(xi_star + e[k])", "critic(2 * xi_star + e[k])")},
      {"eq-142", printed, "iid-tabular", faster_in("T"), {{"t_max", "1024"}}},
      {"projection", printed, "constant-bandit", {" / T"}},
      {"projection", repaired, "reward-bandit", {" / T"}},
      {"burn-in", repaired, "heads-2", {" + 1"}},
      {"eq-119", both, "iid-blind", kTenth},
      {"eq-160", both, "heads-2", kTenth, {{"burn_in", "12"}}},
      {"inner-steps", printed, "bandit", {" / sqrt(T)", "least_stable_H"}},
      {"inner-steps", repaired, "iid", {" / ln(T)"}}};
  for (const std::string id : {"theorem-7", "theorem-8", "theorem-20", "theorem-21"}) {
    // With T_max fixed, the main text's forms hold too, and at these horizons rhs is their floor.
    all.push_back({id, printed, "iid-tabular", faster_in("T"), {{"t_max", "1024"}}});
    all.push_back({id, repaired, "three-arms", on_floor("1/10")});
    // The floor then falls as the square of step × levels, once that is below 0.1.
    const std::string step = id == "theorem-7" || id == "theorem-20" ? "gamma_xi" : "gamma_omega";
    all.push_back({id, repaired, "three-arms", on_floor("min(1, 10 * " + step + " * (L + 1))")});
  }
  for (const char* id : {"theorem-8", "theorem-21"})
    all.push_back({id, repaired, "three-blind", on_floor("1/10", "squared_bias")});
  return all;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(planted)

BOOST_AUTO_TEST_CASE(each_check_holds_until_its_fault_is_planted) {
  for (const Planted& one : planted_faults()) {
    const Instance instance = suite_instance(one.instance, one.settings);
    for (const Form form : one.forms) {
      BOOST_TEST_CONTEXT(one.id << ", " << to_string(form)) {
        BOOST_TEST(to_string(judged(one.id, form, instance).verdict) == "holds");
        // A logarithm too few is no power, so it stops `holds` without refuting.
        const bool by_a_logarithm = one.id == "inner-steps" && form == Form::repaired;
        BOOST_TEST(to_string(judged(one.id, form, instance,
                                    one.faulty_rule ? *one.faulty_rule
                                                    : with_fault(one.id, form, one.fault))
                                 .verdict) == (by_a_logarithm ? "inconclusive" : "refuted"));
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_dropped_factor_of_c_is_caught) {
  const Instance walk = absorbed_walk(8);

  for (const char* id : {"lemma-2", "lemma-3", "lemma-13", "lemma-14", "lemma-23", "lemma-25"}) {
    BOOST_TEST_CONTEXT(id) {
      BOOST_TEST(to_string(judged(id, Form::repaired, walk).verdict) == "holds");
      const Fault fault{" / C", id == std::string("lemma-3") ? "squared_bias" : ""};
      BOOST_TEST(to_string(judged(id, Form::repaired, walk, with_fault(id, Form::repaired, fault))
                               .verdict) == "refuted");
    }
  }
}

BOOST_AUTO_TEST_CASE(no_check_that_can_hold_lacks_a_fault) {
  const std::vector<Planted> faults = planted_faults();
  const Registry<Check> checks = paper_checks();
  for (const CheckEntry& check : checks.entries()) {
    // Theorem 9's faults are settings of the learner, and the suite has a class that breaks
    // Assumption 5.
    if (check.name == "theorem-9" || check.name == "assumption-5") continue;
    for (const Form form : forms_of(check.value)) {
      // As printed, these hold on no model.
      if (form == Form::printed && (check.name == "eq-147" || check.name == "burn-in")) continue;
      const bool has_fault = std::ranges::any_of(faults, [&](const Planted& one) {
        return one.id == check.name && std::ranges::count(one.forms, form) > 0;
      });
      BOOST_TEST_CONTEXT(check.name << ", " << to_string(form)) {
        BOOST_TEST((has_fault || judged(check.name, form, suite_instance("interior")).verdict ==
                                     Verdict::measured));
      }
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace unichain::testing
