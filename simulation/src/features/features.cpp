#include "unichain/simulation/features.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "features/geometric.hpp"
#include "unichain/formats/formats.hpp"
#include "unichain/support/random.hpp"

namespace unichain {
namespace {

/// Consecutive states share a unit vector. With as many groups as states it is one-hot.
class AggregatedStates final : public Features {
 public:
  AggregatedStates(std::size_t states, std::optional<std::size_t> groups)
      : states_(states), groups_(groups.value_or(states)), has_resolution_(groups.has_value()) {}

  std::size_t dimension() const override { return groups_; }
  bool is_one_hot() const override { return groups_ == states_; }
  bool has_resolution() const override { return has_resolution_; }
  void encode(const StateTable& /*states*/, IndexRange rows, SparseRows& out) const override {
    for (const std::size_t row : rows) {
      out.add(row * groups_ / states_, 1);
      out.end_row();
    }
  }

 private:
  std::size_t states_;
  std::size_t groups_;
  bool has_resolution_;
};

double euclidean_norm(const std::vector<double>& row) {
  double norm = 0;
  for (const double value : row) norm = std::hypot(norm, value);
  return norm;
}

class ListedFeatures final : public Features {
 public:
  /// Divides the rows by their largest norm, if that is above 1.
  ListedFeatures(const Table& rows, bool has_resolution) : has_resolution_(has_resolution) {
    double largest = 1;
    for (const std::vector<double>& row : rows) largest = std::max(largest, euclidean_norm(row));
    rows_ = sparse_rows(rows, largest > 1 + 1e-14 ? 1 / largest : 1);
  }

  std::size_t dimension() const override { return rows_.columns(); }
  bool has_resolution() const override { return has_resolution_; }
  void encode(const StateTable& /*states*/, IndexRange rows, SparseRows& out) const override {
    for (const std::size_t row : rows) {
      for (const SparseEntry& entry : rows_[row]) out.add(entry.column, entry.value);
      out.end_row();
    }
  }

 private:
  SparseRows rows_;
  bool has_resolution_;
};

std::shared_ptr<const Features> one_hot_features(const Space& space,
                                                 const FeatureOptions& /*options*/) {
  const std::size_t states = space.require_listed("one-hot").size();
  return std::make_shared<AggregatedStates>(states, std::nullopt);
}

std::shared_ptr<const Features> aggregation_features(const Space& space,
                                                     const FeatureOptions& options) {
  const std::size_t states = space.require_listed("aggregation").size();
  const auto root = static_cast<std::size_t>(std::ceil(std::sqrt(states)));
  return std::make_shared<AggregatedStates>(
      states, std::min(states, options.size > 0 ? options.size : root));
}

std::shared_ptr<const Features> random_features(const Space& space, const FeatureOptions& options) {
  const std::size_t states = space.require_listed("random").size();
  const std::size_t dimension = options.size > 0 ? options.size : 16;
  require_feature_count(static_cast<double>(dimension), space, static_cast<double>(dimension));
  // The seed is fixed, so that `analyze`, `check` and every run see the same features.
  Random random(0, Stream::features);
  Table rows(states, std::vector<double>(dimension));
  for (std::vector<double>& row : rows) {
    for (double& value : row) value = random.normal();
    // Unlike the C library's hypot, this has the same bits on every processor.
    const double norm = std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.0));
    for (double& value : row) value /= norm;
  }
  return std::make_shared<ListedFeatures>(rows, true);
}

std::shared_ptr<const Features> file_features(const Space& space, const FeatureOptions& options) {
  const std::size_t states = space.require_listed("a table of features").size();
  if (options.file.empty())
    throw InputError("a table of features needs critic_file or policy_file");
  const Table rows = read_number_table(options.file);
  if (rows.size() != states) {
    throw InputError(fmt::format("{} has {} rows of features, but the model has {} states",
                                 options.file, rows.size(), states));
  }
  return naming_place(options.file, [&] { return features_from_table(rows); });
}

}  // namespace

Registry<FeatureFactory> builtin_features() {
  Registry<FeatureFactory> registry("kind of features");
  registry.add({"one-hot", "one feature per state", {}, one_hot_features});
  registry.add(
      {"aggregation",
       "consecutive states share a feature; size: groups (default: the root of the state count)",
       {},
       aggregation_features});
  registry.add({"tiles",
                "four shifted tilings of the coordinates; size: tiles per axis (default 4)",
                {},
                tile_features});
  registry.add(
      {"fourier", "cosines of the coordinates; size: order (default 3)", {}, fourier_features});
  registry.add(
      {"coordinates", "the coordinates themselves, and a constant", {}, coordinate_features});
  registry.add({"random",
                "a fixed random unit vector per state; size: dimension (default 16)",
                {},
                random_features});
  registry.add({"table", "a CSV or JSON file with one row per state", {}, file_features});
  return registry;
}

std::shared_ptr<const Features> features_from_table(const Table& rows) {
  return std::make_shared<ListedFeatures>(rows, false);
}

FeatureTable feature_table(const Features& features, const StateTable& states) {
  FeatureTable table(features.dimension());
  features.encode(states, {0, states.size()}, table);
  return table;
}

}  // namespace unichain
