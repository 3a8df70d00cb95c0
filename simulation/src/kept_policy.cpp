#include "unichain/simulation/kept_policy.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "unichain/simulation/actor.hpp"

namespace unichain {
namespace {

class StartedClass final : public PolicyClass {
 public:
  StartedClass(std::shared_ptr<const PolicyClass> inner, std::vector<double> theta)
      : inner_(std::move(inner)), theta_(std::move(theta)) {}

  std::vector<double> initial_parameters(Random& /*random*/) const override { return theta_; }

  std::size_t parameter_count() const override { return inner_->parameter_count(); }
  void probabilities(std::span<const double> theta, const PolicyInput& state,
                     std::span<double> out) const override {
    inner_->probabilities(theta, state, out);
  }
  void add_score(std::span<const double> theta, const PolicyInput& state,
                 std::span<const double> probabilities, std::size_t position,
                 SparseRows& out) const override {
    inner_->add_score(theta, state, probabilities, position, out);
  }
  void scores(std::span<const double> theta, const PolicyBlock& block,
              std::span<const Sample> samples, SparseRows& out) const override {
    inner_->scores(theta, block, samples, out);
  }
  bool dense_scores(std::span<const double> theta, const PolicyBlock& block,
                    std::span<const Sample> samples, DenseScores& out) const override {
    return inner_->dense_scores(theta, block, samples, out);
  }
  const Features* features() const override { return inner_->features(); }
  Form form() const override { return inner_->form(); }
  void set_logits(std::span<const double> logits, std::span<double> theta) const override {
    inner_->set_logits(logits, theta);
  }
  std::optional<SparseRows> pair_features(const StateTable& states) const override {
    return inner_->pair_features(states);
  }

 private:
  std::shared_ptr<const PolicyClass> inner_;
  std::vector<double> theta_;
};

}  // namespace

Record kept_policy_fields(const std::optional<KeptPolicy>& kept) {
  if (!kept) return {{"theta"}, {"learned"}};
  Table ranges;
  for (const Range& range : kept->coordinates) ranges.push_back({range.low, range.high});
  Record settings;
  for (const auto& [name, value] : kept->settings) settings.push_back({name, value});
  return {{"theta", kept->theta},
          {"learned", Record{{"settings", settings},
                             {"actions", kept->action_count},
                             {"coordinates", ranges},
                             {"multipliers", kept->multipliers},
                             {"steps", kept->steps}}}};
}

std::optional<KeptPolicy> kept_policy_in(const Json& document) {
  if (!document.is_object() || document.value("learned", Json()).is_null()) return std::nullopt;
  const auto field = [&](const std::string& key) -> const Json& {
    return require_key(document.at("learned"), "learned", key);
  };
  KeptPolicy kept{.action_count = json_count(field("actions"), "learned.actions"),
                  .theta = json_reals(require_key(document, "the file", "theta"), "theta"),
                  .multipliers = json_reals(field("multipliers"), "learned.multipliers"),
                  .steps = json_count(field("steps"), "learned.steps"),
                  .states = json_names(document, "states"),
                  .actions = json_names(document, "actions")};
  if (std::ranges::any_of(kept.multipliers, [](double price) { return price < 0; }))
    throw InputError("learned.multipliers has a negative entry");
  require_key(field("settings"), "learned.settings", "policy");
  for (const auto& item : field("settings").items())
    kept.settings[item.key()] = json_setting(item.value(), "learned.settings." + item.key());
  for (const Json& item : json_list(field("coordinates"), "learned.coordinates")) {
    const std::vector<double> ends = json_reals(item, "learned.coordinates");
    if (ends.size() != 2) reject_json(item, "learned.coordinates", "a pair of numbers");
    kept.coordinates.push_back({ends[0], ends[1]});
  }
  return kept;
}

KeptPolicy read_kept_policy(const std::filesystem::path& path) {
  const Json document = read_json_file(path);
  return naming_place(path.string(), [&] {
    std::optional<KeptPolicy> kept = kept_policy_in(document);
    if (!kept) {
      throw InputError(
          "it holds no learned theta; the last policy of a learner with a policy class does");
    }
    return std::move(*kept);
  });
}

void require_same_order(const Representation& made, const Model& model) {
  if (!made.start) return;
  const KeptPolicy& kept = *made.start;
  const auto require = [](const std::vector<std::string>& names, const Labels& labels,
                          std::string_view kind) {
    if (names.empty() && labels.order_is_incidental && labels.count > 1)
      throw InputError(
          fmt::format("start_file does not name its {0}, whose order changes with the order of the "
                      "model's file; give it the key \"{0}\" as learn --json has it",
                      kind));
    if (!names.empty() && names != labels.all())
      throw InputError(fmt::format(
          "start_file was learned with other {}, or with these in another order", kind));
  };
  // Only a table has parameters for each state. Other classes see the coordinates.
  if (made.policy->features() == nullptr) require(kept.states, model.state_labels(), "states");
  require(kept.actions, model.action_labels(), "actions");
}

std::shared_ptr<const PolicyClass> starting_at(std::shared_ptr<const PolicyClass> policy_class,
                                               std::vector<double> theta) {
  if (theta.size() != policy_class->parameter_count()) {
    throw InputError(fmt::format("theta has {} entries, but the policy class has {} parameters",
                                 theta.size(), policy_class->parameter_count()));
  }
  return std::make_shared<StartedClass>(std::move(policy_class), std::move(theta));
}

PolicyOfCoordinates::PolicyOfCoordinates(const KeptPolicy& kept)
    : space_{.action_count = kept.action_count, .coordinates = kept.coordinates} {
  const Representations known;
  const Settings settings =
      resolve_settings("the policy", known.settings(false, kept.settings), kept.settings);
  policy_class_ = starting_at(
      known.policy_classes.at(settings.text("policy")).value(space_, settings, known.features),
      kept.theta);
}

std::vector<double> PolicyOfCoordinates::probabilities(
    std::span<const double> coordinates, std::span<const std::uint32_t> available) const {
  if (coordinates.size() != space_.coordinates.size()) {
    throw InputError(fmt::format("the state has {} coordinates, but the policy takes {}",
                                 coordinates.size(), space_.coordinates.size()));
  }
  Actor actor(space_, policy_class_, 0);
  const std::uint32_t row = actor.enter({std::nullopt, coordinates, available});
  std::vector<double> chances(available.size());
  policy_class_->probabilities(actor.theta(), actor.block().input(row), chances);
  std::vector<double> by_action(space_.action_count);
  for (std::size_t i = 0; i < chances.size(); ++i) by_action[available[i]] += chances[i];
  return by_action;
}

}  // namespace unichain
