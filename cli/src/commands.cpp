// Each command's flags, and the request that they make.
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "command.hpp"
#include "mpi.hpp"
#include "unichain/api/analyze.hpp"
#include "unichain/api/convert.hpp"
#include "unichain/api/list.hpp"
#include "unichain/api/probe.hpp"
#include "unichain/api/reproduce.hpp"
#include "unichain/api/tune.hpp"
#include "unichain/api/verify.hpp"

namespace unichain::cli {
namespace {

/// MODEL first, then the command's own options, then those that every model takes.
std::vector<Option> with_model_options(std::vector<Option> own, bool model_required = true) {
  using enum Option::Kind;
  own.insert(own.begin(), {"MODEL", "", "a file, or a built-in name with optional parameters",
                           value, model_required});
  own.insert(
      own.end(),
      {{"--reward", "NAME",
        "the objective: a signal, state:ID, an expression, or a ratio such as a/b"},
       {"--constraint", "'NAME<=X'", "a bound, also with >=; replaces the file's on that name",
        repeated},
       {"--minimize", "", "minimise the objective", flag},
       {"--initial", "STATE", "the first state"},
       {"--normalize", "", "rescale every row of probabilities to sum to 1", flag},
       {"--const", "N=4,p=0.3", "the constants of a file in the PRISM language", repeated},
       {"--per", "SIGNAL",
        "make the objective and the bounds ratios to this, such as time or episodes"},
       {"--discount", "G", "take discounted sums from the start, in place of long-run averages"},
       {"--rates", "", "the file's values are rates, though it does not say so", flag},
       {"--per-event", "SIGNAL",
        "in a CSV file of rates, a column that is earned at each transition", repeated},
       {"--per-time", "SIGNAL", "with rates, an action's reward that is earned per unit of time",
        repeated}});
  return own;
}

api::ModelRequest model_request(const Arguments& arguments) {
  std::vector<std::string> constants;
  for (const std::string& list : arguments.list("--const")) {
    for (const std::string& item : split_formulas(list)) constants.emplace_back(trim(item));
  }
  return {arguments.text("MODEL").value_or(""),
          {.reward = arguments.text("--reward"),
           .constraints = arguments.list("--constraint"),
           .minimize = arguments.has("--minimize"),
           .initial = arguments.text("--initial"),
           .normalize = arguments.has("--normalize"),
           .constants = naming_place("--const", [&] { return parse_assignments(constants); }),
           .per = arguments.text("--per"),
           .per_event = arguments.list("--per-event"),
           .discount = arguments.text("--discount"),
           .rates = arguments.has("--rates"),
           .per_time = arguments.list("--per-time")}};
}

std::optional<api::ModelRequest> optional_model(const Arguments& arguments) {
  if (arguments.has("MODEL")) return model_request(arguments);
  for (const Option& option : with_model_options({})) {
    if (arguments.has(option.name)) throw InputError(option.name + " needs a MODEL");
  }
  return std::nullopt;
}

std::optional<std::filesystem::path> results_folder(const Arguments& arguments) {
  if (arguments.has("--plot") && !arguments.has("--out")) throw InputError("--plot needs --out");
  return arguments.text("--out");
}

Assignments settings_of(const Arguments& arguments) {
  return parse_assignments(arguments.list("--set"));
}

std::size_t threads_of(const Arguments& arguments) {
  return arguments.count("--threads", 1).value_or(0);
}

/// The tree may refer to the result, so it is written at once.
Outcome outcome_of(const Record& document, const Arguments& arguments,
                   const std::vector<std::string>& failures = {}) {
  return {arguments.has("--json") ? to_json(document) + '\n' : to_text(document), failures};
}

/// With --out, it draws the folder or says how to. A failure of gnuplot joins the others, so that
/// the result is still printed.
Outcome stored_outcome(Record document, const Arguments& arguments, const Control& control,
                       std::vector<std::string> failures = {}) {
  const std::optional<std::string> folder = arguments.text("--out");
  if (folder &&
      (arguments.has("--plot") || arguments.has("--frontier") || arguments.has("--vary"))) {
    try {
      document.push_back(unnamed(document_of(api::plot({*folder}, control))));
    } catch (const OutputError& error) {
      failures.emplace_back(error.what());
    }
  } else if (folder) {
    document.push_back(
        unnamed(Record{unnamed("Stored. For the figures: unichain plot " + shell_word(*folder))}));
  }
  return outcome_of(document, arguments, failures);
}

Outcome run_solve(const Arguments& arguments, const Control& control) {
  const api::SolveRequest request{
      .model = model_request(arguments),
      .method = api::parse_solve_method(arguments.text("--method").value_or("auto")),
      .frontier = arguments.text("--frontier"),
      .force = arguments.has("--force"),
      .out = results_folder(arguments),
      .exact = arguments.has("--exact"),
      .within = arguments.real("--within"),
      .policies = arguments.list("--policy"),
      .certificate = arguments.text("--certificate"),
      .vary = arguments.text("--vary"),
      .points = arguments.count("--points")};
  return stored_outcome(document_of(api::solve(request, {}, control)), arguments, control);
}

Outcome run_verify(const Arguments& arguments, const Control& control) {
  const api::VerifyResult result =
      api::verify({arguments.text("FILE").value_or(""), optional_model(arguments)}, {}, control);
  Outcome outcome = outcome_of(document_of(result), arguments);
  if (!result.valid) outcome.failures = {"the certificate is not valid: " + result.statement};
  return outcome;
}

Outcome run_analyze(const Arguments& arguments, const Control& control) {
  api::AnalyzeRequest request{.model = model_request(arguments),
                              .policy = arguments.text("--policy"),
                              .settings = settings_of(arguments),
                              .critic = arguments.has("--critic"),
                              .sup = arguments.has("--sup"),
                              .force = arguments.has("--force"),
                              .quantities = arguments.list("--quantity"),
                              .exact = arguments.has("--exact"),
                              .rule = arguments.text("--rule"),
                              .out = results_folder(arguments)};
  if (const auto file = arguments.text("--theta"))
    request.theta = api::read_theta(*file, request.settings);
  return stored_outcome(document_of(api::analyze(request, {}, control)), arguments, control);
}

/// A shared library joins the registries.
std::string learner_name(const std::string& word, api::Registries& registries) {
  return word.ends_with(".so") ? registries.add_plugin(word) : word;
}

Outcome run_learn(const Arguments& arguments, const Control& control) {
  api::Registries registries;
  const api::LearnRequest request{
      .model = model_request(arguments),
      .learner = {learner_name(arguments.text("--learner").value_or("pdnac-bi"), registries),
                  settings_of(arguments)},
      .steps = arguments.count("--steps", 1).value_or(0),
      .seeds = arguments.count("--seeds", 1).value_or(1),
      .first_seed = arguments.count("--seed").value_or(0),
      .threads = threads_of(arguments),
      .out = results_folder(arguments)};
  if (launched_processes() > 1 && !request.out && !arguments.has("--seed")) {
    control.warn(fmt::format(
        "each of the {} processes computes the same runs; to share them, give --out or use sweep",
        launched_processes()));
  }
  const api::LearnResult result = api::learn(request, registries, control);
  return stored_outcome(document_of(result), arguments, control, result.failures());
}

std::vector<double> horizons_of(const std::string& list) {
  std::vector<double> horizons;
  for (const std::string& item : split(list, ',')) {
    const std::optional<double> horizon = parse_real(trim(item));
    if (!horizon) throw InputError("--steps has " + in_quotes(item) + ", which is not a number");
    horizons.push_back(*horizon);
  }
  return horizons;
}

Outcome run_forecast(const Arguments& arguments, const Control& control) {
  const api::ForecastRequest request{.model = model_request(arguments),
                                     .steps = horizons_of(arguments.text("--steps").value_or("")),
                                     .settings = settings_of(arguments),
                                     .seeds = arguments.count("--seeds"),
                                     .force = arguments.has("--force"),
                                     .threads = threads_of(arguments),
                                     .out = results_folder(arguments)};
  return stored_outcome(document_of(api::forecast(request, {}, control)), arguments, control);
}

/// The paper's statements have no restatement, and their printed forms are expected to fail.
ExitStatus status_of_claims(const std::vector<Finding>& findings) {
  ExitStatus status = kDone;
  for (const Finding& finding : findings) {
    if (finding.statement.empty()) continue;
    if (finding.verdict == Verdict::refuted) return kFailed;
    if (finding.verdict != Verdict::holds && finding.verdict != Verdict::proved)
      status = kUndecided;
  }
  return status;
}

Outcome run_check(const Arguments& arguments, const Control& control) {
  api::CheckRequest request{.model = optional_model(arguments),
                            .only = arguments.list("--only"),
                            .settings = settings_of(arguments),
                            .search = arguments.has("--search"),
                            .force = arguments.has("--force"),
                            .threads = threads_of(arguments),
                            .out = results_folder(arguments),
                            .claims = arguments.list("--claim"),
                            .prove = arguments.has("--prove"),
                            .certificate = arguments.text("--certificate"),
                            .coq = arguments.text("--coq")};
  if (const auto form = arguments.text("--form")) request.form = api::parse_form(*form);
  if (const auto file = arguments.text("--theta"))
    request.theta = api::read_theta(*file, request.settings);
  const api::CheckResult result = api::check(request, {}, control);
  Outcome outcome = stored_outcome(document_of(result), arguments, control, result.failures);
  outcome.status = status_of_claims(result.checks);
  return outcome;
}

void read_shard(const std::string& text, GridOptions& options) {
  const std::vector<std::string> parts = split(text, '/');
  const std::optional<std::uint64_t> shard = parse_count(parts.front());
  const std::optional<std::uint64_t> count = parse_count(parts.back());
  if (parts.size() != 2 || !shard || !count || *shard >= *count)
    throw InputError("--shard is " + in_quotes(text) + ", but must be I/N with I from 0 to N - 1");
  options.shard = *shard;
  options.shard_count = *count;
}

/// The file's, with the lists that the flags replace.
api::Sweep sweep_of(const Arguments& arguments, api::Registries& registries) {
  api::Sweep sweep = api::read_sweep(arguments.text("FILE").value_or(""));
  if (arguments.has("--learner")) sweep.learners.clear();
  for (const std::string& name : arguments.list("--learner"))
    sweep.learners.push_back({learner_name(name, registries)});
  for (const auto& [name, value] : settings_of(arguments)) {
    for (api::LearnerRequest& learner : sweep.learners) {
      learner.settings[name] = value;
      if (!learner.label.empty()) learner.label += fmt::format(" {}={}", name, value);
    }
  }
  if (const auto steps = arguments.count("--steps", 1)) sweep.steps = {*steps};
  if (const auto seeds = arguments.count("--seeds", 1)) sweep.seeds = api::seed_range(*seeds);
  return sweep;
}

Outcome run_sweep(const Arguments& arguments, const Control& control) {
  api::Registries registries;
  api::SweepRequest request{
      .sweep = sweep_of(arguments, registries),
      .options = {.folder = results_folder(arguments), .threads = threads_of(arguments)},
      .dry_run = arguments.has("--dry-run")};

  if (const auto shard = arguments.text("--shard")) read_shard(*shard, request.options);
  if (request.dry_run)
    return outcome_of(document_of(api::sweep(request, registries, control)), arguments);
  if (!request.options.folder) throw InputError("--out is required");

  join_cluster(arguments.text("FILE").value_or(""), request.options, control);
  const api::SweepResult result = api::sweep(
      request, registries, request.options.gathers ? control : Control{.stop = control.stop});
  leave_cluster();
  if (!request.options.gathers) return {};
  return stored_outcome(document_of(result), arguments, control, result.failures());
}

Outcome run_tune(const Arguments& arguments, const Control& control) {
  api::Registries registries;
  api::TuneRequest request{.sweep = sweep_of(arguments, registries),
                           .threads = threads_of(arguments),
                           .out = results_folder(arguments)};
  request.trials = arguments.count("--trials", 1).value_or(request.trials);
  request.tuning_seeds = arguments.count("--tuning-seeds", 1).value_or(request.tuning_seeds);
  const api::TuneResult result = api::tune(request, registries, control);
  return stored_outcome(document_of(result), arguments, control, result.failures());
}

Outcome run_probe(const Arguments& arguments, const Control& control) {
  api::Registries registries;
  api::ProbeRequest request{
      .learner = {learner_name(arguments.text("--learner").value_or(""), registries),
                  settings_of(arguments)},
      .constraints = arguments.count("--constraints"),
      .threads = threads_of(arguments),
      .out = arguments.text("--out").value_or("probe")};
  if (const auto name = arguments.text("--reference"))
    request.reference = learner_name(*name, registries);
  request.steps = arguments.count("--steps").value_or(request.steps);
  request.seeds = arguments.count("--seeds").value_or(request.seeds);
  request.states = arguments.count("--states").value_or(request.states);
  request.tries = arguments.count("--tries").value_or(request.tries);
  request.seconds = arguments.real("--seconds").value_or(request.seconds);
  request.seed = arguments.count("--seed").value_or(request.seed);
  const api::ProbeResult result = api::probe(request, registries, control);
  return outcome_of(document_of(result), arguments, result.failures());
}

Outcome run_plot(const Arguments& arguments, const Control& control) {
  const std::vector<std::string> files = arguments.list("--figure");
  const api::PlotRequest request{arguments.text("DIR").value_or(""),
                                 arguments.list("--model"),
                                 arguments.list("--learner"),
                                 threads_of(arguments),
                                 {files.begin(), files.end()}};
  return outcome_of(document_of(api::plot(request, control)), arguments);
}

Outcome run_reproduce(const Arguments& arguments, const Control& control) {
  const api::ReproduceResult result =
      api::reproduce({arguments.text("--out").value_or("results"), optional_model(arguments),
                      arguments.has("--full"), threads_of(arguments)},
                     {}, control);
  return outcome_of(document_of(result), arguments, result.failures);
}

Outcome run_convert(const Arguments& arguments, const Control& control) {
  const api::ConvertRequest request{model_request(arguments), arguments.text("OUT").value_or("")};
  return outcome_of(document_of(api::convert(request, {}, control)), arguments);
}

Outcome run_list(const Arguments& arguments, const Control& /*control*/) {
  return outcome_of(api::list(arguments.text("NAME").value_or("")), arguments);
}

}  // namespace

std::vector<Command> all_commands() {
  using enum Option::Kind;
  const Option set{"--set", "KEY=VALUE", "a setting; `unichain list NAME` shows them", repeated};
  const Option threads{"--threads", "N", "default: all cores"};
  const Option force{"--force", "", "lift the limits on time and memory", flag};
  const Option out{"--out", "DIR", "store the results in this folder"};
  const Option plot{"--plot", "", "then draw the figures of that folder", flag};
  const Option sweep_file{"FILE", "", "a sweep/1 file, or suite for our 18 small applied models",
                          value, true};
  const Option learners{"--learner", "NAME",
                        "or a plug-in, FILE.so; in place of the file's learners", repeated};
  const Option steps{"--steps", "T", "in place of the file's horizons"};
  const Option seeds{"--seeds", "N", "in place of the file's seeds"};
  std::vector<Option> verify_options = with_model_options({}, false);
  verify_options.insert(verify_options.begin(), {"FILE", "", "a certificate/1 file", value, true});
  return {
      {"solve",
       "the constrained optimum, with a certificate",
       {"ring", "plant.csv --constraint 'power<=0.2'", "queue --frontier service --out results",
        "ring --vary safety=-0.2..0.2 --policy optimal"},
       with_model_options(
           {{"--method", "NAME", "auto, column-generation or lp"},
            {"--exact", "", "give the answer as fractions, verified without rounding", flag},
            {"--certificate", "FILE", "write the proof, for `verify` or a referee to check"},
            {"--within", "GAP", "for a mixture: what a stationary policy near it may lose"},
            {"--frontier", "NAME", "the optimum against this constraint's bound"},
            {"--vary", "NAME=A..B",
             "the optimum as a constant, a parameter or a bound varies; also NAME=A,B,C"},
            {"--points", "N",
             "of the frontier at most, by default 40; or of --vary, by default 21"},
            {"--policy", "FILE",
             "or uniform, or optimal: to set beside the frontier, or to value across --vary",
             repeated},
            {"--out", "DIR", "store the tables and the policy, and draw --frontier or --vary"},
            plot,
            force}),
       run_solve},
      {"verify",
       "check a certificate, and that it is about a given model",
       {"proof.json", "proof.json plant.csv --constraint 'power<=0.2'"},
       verify_options,
       run_verify},
      {"analyze",
       "the exact quantities of one policy",
       {"ring --sup", "riverswim --policy optimal",
        "queue --critic --set policy=log-linear --set critic=fourier",
        "river --rule td-0 --set gamma=0.9 --set alpha=0.1 --out results --plot"},
       with_model_options(
           {{"--policy", "P", "uniform (the default), optimal, or a file from solve or learn"},
            {"--theta", "FILE", "the parameters of the policy class, in place of --policy"},
            {"--critic", "", "add the gradients, the Fisher matrix and the critic's quantities",
             flag},
            {"--sup", "", "add the suprema over policies, and whether the model is unichain", flag},
            {"--quantity", "NAME",
             "add one from `list quantities`, such as D or 'V_discounted(0.9)'", repeated},
            {"--exact", "", "give the chain's quantities as fractions", flag},
            {"--rule", "TEXT",
             "add the error and the stable steps of an update rule, a file, or td-0, td-lambda, "
             "differential-td, tdc or mlmc-critic"},
            set,
            force,
            out,
            plot}),
       run_analyze},
      {"learn",
       "a learner's true regret and violation",
       {"ring --steps 1e6 --seeds 8",
        "queue --learner pdnac-warm --steps 1e7 --set tighten=1 --out results --plot"},
       with_model_options({{"--steps", "T", "the horizon, such as 1e7", value, true},
                           {"--learner", "NAME", "or a plug-in, FILE.so; default: pdnac-bi"},
                           {"--seeds", "N", "how many runs; default: 1"},
                           {"--seed", "S", "the first seed; default: 0"},
                           set,
                           threads,
                           out,
                           plot}),
       run_learn},
      {"forecast",
       "Algorithm 1's expected regret, at horizons too long to run",
       {"interior --steps 1e8,1e16,1e24 --set schedule=repaired",
        "jackpot --steps 1e5,1e6,1e7,1e10 --set T_max=64 --out results --plot"},
       with_model_options(
           {{"--steps", "T[,T...]", "the horizons, up to 1e30", value, true},
            {"--seeds", "N", "real runs at each horizon up to 1e7; default: 16 with --out, else 0"},
            set,
            force,
            threads,
            out,
            plot}),
       run_forecast},
      {"check",
       "a lemma of your own, or the paper's statements as printed and as repaired",
       {"", "plant.csv --constraint 'power<=0.2'", "ring --only lemma-3 --set T_max=64",
        "--search --only lemma-25 --out found",
        "--claim 'assume unichain; span(V) <= kemeny' --prove"},
       with_model_options(
           {{"--only", "ID", "such as lemma-25, theorem-7, eq-160 or inner-steps", repeated},
            {"--claim", "TEXT", "a claim, a file that holds one, a name from `list lemmas`, or all",
             repeated},
            {"--prove", "", "also try to prove each claim for every small model", flag},
            {"--certificate", "FILE", "write the claim's counterexample or proof, for `verify`"},
            {"--coq", "FILE.v", "write the same as a file that Coq checks"},
            {"--form", "FORM", "only printed, or only repaired"},
            {"--theta", "FILE", "the policy's parameters; default: 0"},
            {"--search", "",
             "look for a counterexample; --set tries, seconds, seed and states steer it", flag},
            set,
            force,
            threads,
            out,
            plot},
           false),
       run_check},
      {"sweep",
       "a grid of runs, resumed where it stopped; also under mpirun",
       {"rates.json --out results --plot", "rates.json --dry-run",
        "rates.json --out results --shard 0/4", "suite --learner pdnac-warm --out results"},
       {sweep_file,
        learners,
        set,
        steps,
        seeds,
        out,
        plot,
        threads,
        {"--shard", "I/N", "run only the I-th of N parts, counted from 0"},
        {"--dry-run", "", "count the runs and estimate their time", flag}},
       run_sweep},
      {"tune",
       "give every learner of a sweep the same search, and compare them on other seeds",
       {"rivals.json --out results --plot",
        "suite --learner pdpg --steps 1e5 --trials 16 --out results"},
       {sweep_file,
        {"--out", "DIR", "store the trials, the test runs and the methods paragraph", value, true},
        {"--trials", "N", "for each learner; default: 32"},
        {"--tuning-seeds", "N", "for each trial; default: 8"},
        learners,
        set,
        steps,
        seeds,
        plot,
        threads},
       run_tune},
      {"probe",
       "find the small model on which a learner is furthest behind another",
       {"--learner triple-qa", "--learner ./mine.so --reference cmdp-psrl --steps 1e6 --out found"},
       {{"--learner", "NAME", "or a plug-in, FILE.so", value, true},
        set,
        {"--reference", "NAME", "default: explorer"},
        {"--steps", "T", "the longest of three horizons; default: 1e5"},
        {"--seeds", "N", "default: 8"},
        {"--states", "N", "at most; default: 4"},
        {"--constraints", "N", "0 or 1; default: both"},
        {"--tries", "N", "models at most; default: 1000"},
        {"--seconds", "S", "for the search at most; default: 30"},
        {"--seed", "S", "of the search; default: 0"},
        {"--out", "DIR", "for the model and its runs, or FILE.json for the model; default: probe"},
        threads},
       run_probe},
      {"plot",
       "figures, tables and a page, from stored results",
       {"results", "results --figure main.json",
        "results --model ring --learner pdnac-bi --learner pdpg"},
       {{"DIR", "", "a results folder", value, true},
        {"--figure", "FILE", "also draw a figure/1 file, which the folder then keeps", repeated},
        {"--model", "LABEL", "draw only these models", repeated},
        {"--learner", "LABEL", "draw only these learners", repeated},
        threads},
       run_plot},
      {"reproduce",
       "the main job: solve, check, forecast, learn and plot",
       {"--out results", "plant.csv --constraint 'power<=0.2' --out plant", "--out results --full"},
       with_model_options({{"--out", "DIR", "the results folder; default: results"},
                           {"--full", "", "add the whole experimental section", flag},
                           threads},
                          false),
       run_reproduce},
      {"convert",
       "write a model in another format",
       {"queue queue.csv", "robot.tra robot.json --reward time", "ring ring.lp"},
       with_model_options({{"OUT", "", "ending in .json, .csv, .tra, .drn or .lp", value, true}}),
       run_convert},
      {"list",
       "the models, learners, policy classes, features, checks, lemmas and quantities",
       {"", "learners", "pdnac-bi"},
       {{"NAME", "", "a kind, or one entry"}},
       run_list}};
}

}  // namespace unichain::cli
