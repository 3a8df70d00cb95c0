#include "unichain/experiments/policy_pictures.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "unichain/support/errors.hpp"
#include "unichain/support/json_node.hpp"
#include "unichain/support/text.hpp"
#include "unichain/support/tree.hpp"

namespace unichain {
namespace {

/// States of the PRISM language are named by their variables, as in "x=0,y=2".
std::vector<std::string> axis_names(const Model& model) {
  const std::size_t count = model.coordinate_count();
  std::vector<std::string> names = split(model.state_labels()[0], ',');
  const bool are_named =
      names.size() == count && std::ranges::all_of(names, [](const std::string& part) {
        return part.find('=') != std::string::npos;
      });
  if (!are_named && count <= 1) return {"state"};
  names.resize(count);
  for (std::size_t i = 0; i < count; ++i)
    names[i] =
        are_named ? names[i].substr(0, names[i].find('=')) : fmt::format("coordinate {}", i + 1);
  return names;
}

bool is_law(const std::vector<double>& chances) {
  return !chances.empty() && std::ranges::min(chances) >= 0 &&
         std::abs(std::accumulate(chances.begin(), chances.end(), 0.0) - 1) < 1e-6;
}

}  // namespace

PolicyPicture picture_of(const Model& model, const Policy& policy, std::vector<double> occupancy) {
  PolicyPicture picture{.policy = to_table(model, policy),
                        .actions = model.action_labels().all(),
                        .axes = axis_names(model),
                        .occupancy = std::move(occupancy),
                        .states = model.state_labels().all()};
  for (std::size_t state = 0; state < model.state_count(); ++state) {
    const std::span<const double> point = model.coordinates(state);
    picture.coordinates.push_back(point.empty() ? std::vector{static_cast<double>(state)}
                                                : std::vector(point.begin(), point.end()));
  }
  return picture;
}

std::string policy_picture_text(const PolicyPicture& picture) {
  return to_json(Record{{"format", "policy/1"},
                        {"policy", picture.policy},
                        {"states", picture.states},
                        {"actions", picture.actions},
                        {"axes", picture.axes},
                        {"coordinates", picture.coordinates},
                        {"occupancy", picture.occupancy}}) +
         '\n';
}

PolicyPicture read_policy_picture(const std::filesystem::path& path) {
  const Json document = read_json_file(path);
  return naming_place(path.string(), [&] {
    const JsonNode file{document};
    PolicyPicture picture{json_table(file.at("policy").json, "policy"),
                          json_names(document, "actions"), json_names(document, "axes"),
                          json_table(file.at("coordinates").json, "coordinates"),
                          json_reals(file.at("occupancy").json, "occupancy")};
    const std::size_t states = picture.policy.size();
    bool is_sound = states > 0 && !picture.axes.empty() && picture.coordinates.size() == states &&
                    (picture.occupancy.empty() ||
                     (picture.occupancy.size() == states && is_law(picture.occupancy)));
    for (std::size_t state = 0; is_sound && state < states; ++state) {
      is_sound = picture.policy[state].size() == picture.actions.size() &&
                 is_law(picture.policy[state]) &&
                 picture.coordinates[state].size() == picture.axes.size();
    }
    if (!is_sound)
      throw InputError("it is damaged: its policy, coordinates and occupancy do not fit together");
    return picture;
  });
}

}  // namespace unichain
