#pragma once

#include <filesystem>
#include <optional>

#include "unichain/simulation/representation.hpp"
#include "unichain/support/json.hpp"
#include "unichain/support/tree.hpp"

namespace unichain {

/// The keys "theta" and "learned" of a policy/1 file or of a run, which are null without a θ.
Record kept_policy_fields(const std::optional<KeptPolicy>& kept);
/// Nothing for a document without them. Throws InputError when they are damaged.
std::optional<KeptPolicy> kept_policy_in(const Json& document);
/// Throws InputError when the file has no θ.
KeptPolicy read_kept_policy(const std::filesystem::path& path);

/// The θ of start_file goes by position, so this throws InputError unless the model is numbered as
/// its own was.
void require_same_order(const Representation& made, const Model& model);

/// The same class, whose initial parameters are `theta`.
std::shared_ptr<const PolicyClass> starting_at(std::shared_ptr<const PolicyClass> policy_class,
                                               std::vector<double> theta);

/// The kept policy at any point, with no model or simulator at hand. Its features must be functions
/// of the coordinates.
class PolicyOfCoordinates {
 public:
  explicit PolicyOfCoordinates(const KeptPolicy& kept);

  /// For every action, with 0 for those that are not `available`.
  std::vector<double> probabilities(std::span<const double> coordinates,
                                    std::span<const std::uint32_t> available) const;

 private:
  Space space_;
  std::shared_ptr<const PolicyClass> policy_class_;
};

}  // namespace unichain
