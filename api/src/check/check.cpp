#include "unichain/api/check.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "check/claims.hpp"
#include "documents.hpp"
#include "solve/certificates.hpp"
#include "unichain/claims/claim.hpp"
#include "unichain/engine/counterexample.hpp"
#include "unichain/engine/exhibit.hpp"
#include "unichain/engine/search.hpp"
#include "unichain/experiments/parallel.hpp"
#include "unichain/model/transforms.hpp"
#include "unichain/paper/charts.hpp"
#include "unichain/paper/suite.hpp"
#include "unichain/support/files.hpp"

namespace unichain::api {
namespace {

/// A claim on a given model varies only its free numbers and its second chain.
constexpr std::uint64_t kTriesOnAGivenPolicy = 3000;

struct CheckTask {
  CheckEntry check;
  Form form = Form::printed;
  /// Null for a free search.
  const SuiteCase* source = nullptr;
};

class CheckRun {
 public:
  CheckRun(const CheckRequest& request, const Registries& registries, const Control& control)
      : request_(request),
        registries_(registries),
        control_(control),
        options_{.representations = registries.representations, .stop = control.stop} {
    if (request.force) options_.budget = Budget::unlimited();
    if (request.theta && !request.model) throw InputError("--theta needs a MODEL");
    claims_ = open_claims(request, registries);
    for (const std::string& id : request.only) {
      if (std::ranges::count(claims_, id, &StatedClaim::name) == 0)
        selected_.push_back(find_check(registries.checks, id));
    }
    if (request.model) cases_ = {open_case(*request.model)};
    if (selected_.empty() && claims_.empty()) select_by_default();
    if (request.prove && claims_.empty()) throw InputError("--prove needs a --claim");
    if (request.certificate && claims_.size() != 1 &&
        !(claims_.empty() && request.only.size() == 1 && !request.search))
      throw InputError("--certificate needs exactly one --claim, or one --only without --search");
    options_.gives_certificate = request.certificate.has_value();
    if (request.coq && claims_.size() != 1) throw InputError("--coq needs exactly one --claim");
    if (!request.model && !request.search && !selected_.empty()) cases_ = builtin_suite();
    for (SuiteCase& one : cases_) apply_request(one.instance);
    sort_settings();
  }

  CheckResult run() && {
    const std::vector<CheckTask> tasks = plan();
    const std::size_t count = tasks.size() + claims_.size();
    const bool searches = request_.search || !claims_.empty();
    result_.checks.resize(count);
    if (searches) result_.searches.resize(count);
    const auto judge = [&](std::size_t i) {
      if (i < tasks.size()) return perform(tasks[i], i);
      record(judge_claim(claims_[i - tasks.size()]), i);
    };
    for_each_in_parallel(count, request_.threads, judge, control_,
                         searches ? "searching" : "checking");
    for (std::size_t i = 0; i < tasks.size(); ++i) note_failure(tasks[i], result_.checks[i]);
    if (request_.model && !request_.search && !selected_.empty())
      result_.constants =
          theory_constants(Subject(cases_[0].instance, options_), own_.real("horizon"));
    if (request_.out) store(*request_.out);
    if (request_.certificate || request_.coq) write_evidence();
    return std::move(result_);
  }

 private:
  /// An instance that was saved for a claim replays it.
  void select_by_default() {
    if (cases_.empty() || cases_[0].instance.claim.empty()) {
      selected_ = registries_.checks.entries();
      return;
    }
    const Instance& saved = cases_[0].instance;
    claims_.push_back(
        naming_place("its claim", [&] { return StatedClaim(saved.name, saved.claim); }));
  }

  /// A name that a check or a claim declares is its own, and not a limit of the search.
  void sort_settings() {
    std::vector<SettingSpec> own;
    if (request_.search || !claims_.empty()) own = limit_settings(request_.prove);
    if (!request_.search && !selected_.empty())
      own.push_back(count_setting("horizon", "T", {.low = 8, .high = 1e15}, "1e6", ""));
    std::vector<SettingSpec> declared;
    for (const StatedClaim& claim : claims_) {
      for (const std::string& name : claim.free_numbers())
        declared.push_back(real_setting(name, "", {}, "", ""));
    }
    std::erase_if(
        own, [&](const SettingSpec& spec) { return find_setting(declared, spec.name) != nullptr; });
    declared.insert(declared.end(), own.begin(), own.end());
    Assignments known = request_.settings;
    if (cases_.size() == 1 && cases_[0].instance.settings.contains("policy"))
      known.insert(*cases_[0].instance.settings.find("policy"));
    require_known_settings(known, selected_, registries_.representations, declared);
    Assignments given;
    for (const auto& item : request_.settings)
      (find_setting(own, item.first) != nullptr ? given : passed_on_).insert(item);
    own_ = resolve_settings("check", own, given);
  }

  SuiteCase open_case(const ModelRequest& model) {
    arguments_ = " " + shell_word(model.model);
    std::optional<Instance> saved;
    if (model.model.starts_with("suite:")) {
      Registry<Instance> suite("instance");
      for (const SuiteCase& one : builtin_suite())
        suite.add({one.instance.name, "", {}, one.instance});
      saved = suite.at(model.model.substr(model.model.find(':') + 1)).value;
    } else if (lower_case(model.model).ends_with(".json") && !model.problem) {
      const std::string text = read_text_file(model.model);
      saved = naming_place(model.model, [&] { return parse_instance(text); });
    }
    ModelRequest opening = model;
    if (saved) opening.problem = saved->problem;
    OpenedModel opened = open_problem(opening, registries_, control_);
    arguments_ = " " + opened.arguments;
    result_.warnings = opened.warnings;
    Instance instance = saved.value_or(Instance{.name = opened.label});
    instance.problem = std::move(opened.problem).value();
    require_ordinary(instance.problem, "check");
    if (model.options.initial) instance.settings["start"] = *model.options.initial;
    return {instance};
  }

  /// The user's setting replaces the instance's, whether it is given by name or by symbol.
  void apply_request(Instance& instance) const {
    for (const auto& item : request_.settings) {
      for (const CheckEntry& check : selected_) {
        const SettingSpec* spec = find_setting(check.settings, item.first);
        if (spec != nullptr)
          std::erase_if(instance.settings, [&](const auto& old) {
            return old.first == spec->name || old.first == spec->symbol;
          });
      }
    }
    for (const auto& item : request_.settings) instance.settings[item.first] = item.second;
    if (request_.theta) instance.theta = request_.theta;
  }

  static bool is_meant_for(const Instance& instance, const CheckEntry& check) {
    return std::ranges::any_of(instance.checks, [&](const std::string& id) {
      return id == check.name ||
             std::ranges::find(check.value.restated_as, id) != check.value.restated_as.end();
    });
  }

  std::vector<CheckTask> plan() const {
    std::vector<CheckTask> tasks;
    for (const CheckEntry& check : selected_) {
      if (request_.search && request_.only.empty() && check.value.is_assumption) continue;
      // A user's own check is meant for no case of the suite, and is tried on all.
      const bool has_cases = std::ranges::any_of(
          cases_, [&](const SuiteCase& one) { return is_meant_for(one.instance, check); });
      if (request_.model && request_.only.empty() && !cases_[0].instance.checks.empty() &&
          !has_cases)
        continue;
      for (const Form form : forms_of(check.value)) {
        if (request_.form.value_or(form) != form) continue;
        if (cases_.empty()) tasks.push_back({check, form});
        for (const SuiteCase& one : cases_) {
          if (!has_cases || is_meant_for(one.instance, check)) tasks.push_back({check, form, &one});
        }
      }
    }
    if (tasks.empty() && claims_.empty())
      throw InputError("none of the chosen checks has that form");
    return tasks;
  }

  void perform(const CheckTask& task, std::size_t index) {
    if (!request_.search) {
      result_.checks[index] =
          evaluate(task.check, task.form, Subject(task.source->instance, options_));
      return;
    }
    SearchOptions limits = with_limits({.settings = passed_on_}, own_);
    if (task.source != nullptr) limits.fixed = task.source->instance;
    record(search(task.check, task.form, limits, options_), index);
  }

  SearchResult judge_claim(const StatedClaim& claim) {
    ClaimOptions options{.budget = options_.budget,
                         .stop = control_.stop,
                         .gives_certificate = request_.certificate || request_.coq};
    options.search.settings = passed_on_;
    if (request_.model) {
      Instance& fixed = options.search.fixed.emplace(cases_[0].instance);
      if (fixed.theta || fixed.settings.contains("policy"))
        fixed.unknowns.policy = Subject(fixed, options_).policy();
      if (fixed.settings.contains("critic") || fixed.settings.contains("critic_file"))
        fixed.critic_features = Matrix(Subject(fixed, options_).features()).table();
      options.search.keeps_policy = !request_.search;
      if (!request_.search) options.search.tries = kTriesOnAGivenPolicy;
    }
    options.search = with_limits(std::move(options.search), own_);
    if (request_.prove) options.proof = proof_limits(own_);
    ClaimResult found = check_claim(claim, options);
    if (options.gives_certificate) certificate_ = std::move(found.certificate);
    return static_cast<SearchResult&&>(found);
  }

  /// A file that cannot be made leaves the verdict standing.
  void write_evidence() try {
    for (const Finding& finding : result_.checks) {
      if (certificate_.empty()) certificate_ = finding.certificate;
    }
    if (certificate_.empty()) {
      result_.failures.emplace_back(
          "no certificate was written, since the checker has neither a counterexample nor a proof");
      return;
    }
    require_under_limit(static_cast<double>(certificate_.size()));
    if (request_.certificate) write_text_file(*request_.certificate, certificate_);
    if (!request_.coq) return;
    const std::string text = coq_text(certificate_);
    write_text_file(*request_.coq, text);
    const std::size_t opening = std::string_view("(* ").size();
    std::string& note = result_.checks.back().note;
    note += (note.empty() ? "" : "; ") + text.substr(opening, text.find(" *)") - opening);
  } catch (const InputError& error) {
    result_.failures.emplace_back(error.what());
  }

  void record(SearchResult found, std::size_t index) {
    SearchRecord& record = result_.searches[index];
    if (found.instance && found.finding.verdict == Verdict::refuted)
      record.latex = counterexample_latex(*found.instance, found.finding);
    record.tried = found.tried;
    record.instance = std::move(found.instance);
    result_.checks[index] = std::move(found.finding);
  }

  void note_failure(const CheckTask& task, const Finding& finding) {
    std::optional<Verdict> expected;
    if (task.source != nullptr && request_.settings.empty()) {
      for (const auto& [id, verdict] : task.source->pinned) {
        if (is_meant_for({.checks = {id}}, task.check))
          expected = task.form == Form::printed ? verdict : Verdict::holds;
      }
    }
    if (expected ? finding.verdict == *expected
                 : task.form == Form::printed || finding.verdict != Verdict::refuted)
      return;
    result_.failures.push_back(fmt::format(
        "{} ({}) on {}: the verdict is {}, and should be {}", finding.id, to_string(task.form),
        finding.model, to_string(finding.verdict), to_string(expected.value_or(Verdict::holds))));
  }

  std::string command(const std::filesystem::path& folder) const {
    std::string text = "unichain check" + arguments_;
    for (const std::string& id : request_.only) text += " --only " + shell_word(id);
    for (const std::string& claim : request_.claims) text += " --claim " + shell_word(claim);
    if (request_.prove) text += " --prove";
    if (request_.form) text += fmt::format(" --form {}", to_string(*request_.form));
    text += set_flags(request_.settings) + (request_.search ? " --search" : "");
    if (!request_.theta) return text;
    return text + " --theta " + shell_word(save_instance(folder, cases_[0].instance).string());
  }

  void store(const std::filesystem::path& folder) {
    Exhibit exhibit{selected_.empty() ? "Claims"
                    : request_.search ? "Search"
                    : request_.model  ? "Checks: " + cases_[0].instance.name
                                      : "Checks of the paper",
                    command(folder), stored_tables(result_), finding_charts(result_.checks)};
    const bool shows_rate = std::ranges::any_of(result_.checks, [](const Finding& one) {
      return one.id == "theorem-9" && one.form == Form::printed && one.verdict == Verdict::holds;
    });
    const bool is_of_paper = !selected_.empty() && !request_.search && !request_.model;
    exhibit.finding =
        (is_of_paper ? "Statements of Satheesh and Aggarwal's paper “Regret Analysis of Unichain "
                       "Average Reward Constrained MDPs with General Parameterization” were "
                       "checked on small models, as printed and as repaired"
                     : exhibit.title) +
        ". " +
        (is_of_paper && shows_rate ? "Its main theorem, that regret and violation grow as √T, "
                                     "holds on the model that meets its hypotheses. "
                                   : "") +
        verdicts_headline(result_.checks);
    exhibit.is_about_bounds = true;
    if (!request_.search && request_.only.empty() && claims_.empty())
      add_extra_charts(exhibit.charts);
    for (SearchRecord& record : result_.searches) {
      if (!record.instance) continue;
      record.file = save_instance(folder, *record.instance);
      if (record.latex.empty()) continue;
      record.latex_file = std::filesystem::path(*record.file).replace_extension(".tex");
      write_text_file(*record.latex_file, record.latex);
    }
    store_exhibit(folder, exhibit);
  }

  void add_extra_charts(std::vector<Chart>& charts) const {
    if (!request_.model) charts.push_back(value_gradient_growth_chart(options_));
    const Subject subject(request_.model ? cases_[0].instance : independent_states(), options_);
    try {
      if (subject.structure().classes.size() == 1) charts.push_back(stability_chart(subject));
    } catch (const NumericalError& error) {
      control_.warn(fmt::format("left out: {}", error.what()));
    }
  }

  /// Another instance of the same name is kept.
  static std::filesystem::path save_instance(const std::filesystem::path& folder,
                                             const Instance& instance) {
    const std::string text = instance_text(instance);
    make_folder(folder / "instances");
    for (std::set<std::string> taken;;) {
      std::filesystem::path path =
          folder / "instances" / (unused_slug(instance.name, taken) + ".json");
      if (std::filesystem::exists(path) && read_text_file(path) != text) continue;
      write_text_file(path, text);
      return path;
    }
  }

  const CheckRequest& request_;
  const Registries& registries_;
  const Control& control_;
  CheckOptions options_;
  std::vector<CheckEntry> selected_;
  std::vector<StatedClaim> claims_;
  std::vector<SuiteCase> cases_;
  std::string arguments_;
  std::string certificate_;
  Assignments passed_on_;
  Settings own_;
  CheckResult result_;
};

}  // namespace

Form parse_form(std::string_view name) {
  if (name != "printed" && name != "repaired")
    throw InputError(
        unknown_name_message("form", name, std::vector<std::string>{"printed", "repaired"}));
  return name == "printed" ? Form::printed : Form::repaired;
}

CheckResult check(const CheckRequest& request, const Registries& registries,
                  const Control& control) {
  return CheckRun(request, registries, control).run();
}

}  // namespace unichain::api
