// Pictures of a stored policy and of its occupancy, along one coordinate or over two.
#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include <fmt/format.h>

#include "panels/panels.hpp"
#include "unichain/experiments/policy_pictures.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

constexpr std::size_t kMostDrawnStates = 250'000;
/// A place is rarely visited when it gets under this much of an even share of the time.
constexpr double kRareShare = 0.01;
constexpr double kMostCrossesInLine = 32;
constexpr std::array kShades{"#1A1A1A", "#595959", "#969696", "#CCCCCC", "#F0F0F0"};

/// The states that have the same values of the drawn coordinates.
struct Place {
  double occupancy = 0;
  /// Of the busiest of them. A blend would make a deterministic policy look random.
  double largest = -1;
  std::vector<double> chances;
};

struct Projection {
  /// By y and then x.
  std::map<std::pair<double, double>, Place> places;
  /// The least gap between two values of each.
  std::array<double, 2> spacing{1, 1};
  std::vector<std::size_t> coordinates;

  bool is_rare(const Place& place) const {
    return place.occupancy * static_cast<double>(places.size()) < kRareShare;
  }
  bool is_map() const { return coordinates.size() == 2; }
  Box box_at(const std::pair<double, double>& at) const {
    return {at.second - spacing[0] / 2, at.second + spacing[0] / 2, at.first - spacing[1] / 2,
            at.first + spacing[1] / 2};
  }
};

struct ChosenPolicy {
  StoredPolicy stored;
  /// Null for one that `solve` stored.
  const CellResults* learner = nullptr;
};

ChosenPolicy chosen_policy(const PanelRequest& request, const Stored& stored) {
  std::vector<const StoredPolicy*> policies;
  std::vector<std::string> models;
  for (const Exhibit& exhibit : stored.exhibits) {
    for (const StoredPolicy& policy : exhibit.policies) {
      policies.push_back(&policy);
      add_once(models, policy.model);
    }
  }
  if (models.empty())
    throw InputError("the folder has no policy; store one with the --out of solve");
  const std::string model = one_among("model", request.selection.sole_model(), models);
  std::erase_if(policies, [&](const StoredPolicy* policy) { return policy->model != model; });
  std::vector<std::string> names;
  for (const StoredPolicy* policy : policies) add_once(names, policy->name);
  const std::string wanted = request.which.value_or(names[0]);
  const bool is_stored = std::ranges::count(names, wanted) > 0;
  const CellResults* learner = nullptr;
  for (const CellResults* cell : stored.cells) {
    if (cell->model.label != model) continue;
    add_once(names, cell->label);
    if (!is_stored && cell->label == wanted && (learner == nullptr || cell->steps > learner->steps))
      learner = cell;
  }
  require_among("policy", wanted, names);
  return {**std::ranges::find(policies.rbegin(), policies.rend(), is_stored ? wanted : names[0],
                              &StoredPolicy::name),
          learner};
}

/// A learner's policy is laid over the optimum's coordinates and occupancy.
PolicyPicture picture_for(const ChosenPolicy& chosen, const Stored& stored) {
  PolicyPicture picture = read_policy_picture(stored.folder / chosen.stored.file);
  if (chosen.learner == nullptr) return picture;
  const Table learned = stored_averaged_policy(stored.folder, *chosen.learner);
  if (learned.size() != picture.policy.size() || learned[0].size() != picture.actions.size())
    throw InputError(in_quotes(chosen.learner->label) +
                     " left no policy for the states that were solved");
  picture.policy = learned;
  return picture;
}

/// By default, the two with the most values.
std::vector<std::size_t> drawn_coordinates(const PanelRequest& request,
                                           const PolicyPicture& picture) {
  std::vector<std::size_t> drawn;
  for (const std::uint64_t number : request.coordinates) {
    if (number == 0 || number > picture.axes.size() || drawn.size() == 2 ||
        (!drawn.empty() && drawn[0] == number - 1))
      throw InputError(fmt::format(
          "\"coordinates\" needs one or two different numbers from 1 to {}", picture.axes.size()));
    drawn.push_back(number - 1);
  }
  if (!drawn.empty()) return drawn;
  std::vector<std::set<double>> values(picture.axes.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (const std::vector<double>& point : picture.coordinates) values[i].insert(point[i]);
    drawn.push_back(i);
  }
  std::ranges::stable_sort(drawn, std::greater(), [&](std::size_t i) { return values[i].size(); });
  drawn.resize(drawn.size() > 1 && values[drawn[1]].size() > 1 ? 2 : 1);
  std::ranges::sort(drawn);
  return drawn;
}

Projection project(const PolicyPicture& picture, const std::vector<std::size_t>& coordinates) {
  Projection projection{.coordinates = coordinates};
  for (std::size_t state = 0; state < picture.policy.size(); ++state) {
    const std::vector<double>& point = picture.coordinates[state];
    Place& place =
        projection.places[{projection.is_map() ? point[coordinates[1]] : 0, point[coordinates[0]]}];
    const double occupancy = picture.occupancy.empty() ? 0 : picture.occupancy[state];
    place.occupancy += occupancy;
    if (occupancy <= place.largest) continue;
    place.largest = occupancy;
    place.chances = picture.policy[state];
  }
  std::array<std::set<double>, 2> values;
  for (const auto& [at, place] : projection.places) {
    values[0].insert(at.second);
    values[1].insert(at.first);
  }
  for (std::size_t i = 0; i < 2; ++i) {
    std::vector<double> gaps(values.at(i).size());
    std::adjacent_difference(values.at(i).begin(), values.at(i).end(), gaps.begin());
    if (gaps.size() > 1) projection.spacing.at(i) = *std::min_element(gaps.begin() + 1, gaps.end());
  }
  return projection;
}

/// Neighbours become one box, which leaves no seam between them.
void add_box(Series& series, const Box& box) {
  if (!series.boxes.empty()) {
    Box& last = series.boxes.back();
    if (std::abs(last.right - box.left) <= 1e-9 * (box.right - box.left) &&
        last.bottom == box.bottom && last.top == box.top) {
      last.right = box.right;
      return;
    }
  }
  series.boxes.push_back(box);
}

std::vector<Series> action_series(const PolicyPicture& picture, const Projection& projection) {
  std::vector<Series> all;
  for (const std::string& action : picture.actions)
    all.push_back({action, parse_real(action) ? "action " + action : action});
  for (const auto& [at, place] : projection.places) {
    const Box cell = projection.box_at(at);
    double before = 0;
    for (std::size_t action = 0; action < all.size(); ++action) {
      const double chance = place.chances[action];
      if (chance == 0) continue;
      const auto height = [&](double share) {
        return projection.is_map() ? std::lerp(cell.bottom, cell.top, share) : share;
      };
      add_box(all[action], {cell.left, cell.right, height(before), height(before + chance)});
      before += chance;
      all[action].points.push_back({at.second, projection.is_map() ? at.first : chance});
      if (projection.is_map()) all[action].values.push_back(chance);
    }
  }
  std::erase_if(all, [](const Series& series) { return series.points.empty(); });
  return all;
}

/// One cross for each place, or for each small block of a large picture.
Series rare_series(const Projection& projection, const Box& frame) {
  Series rare{.name = "rarely visited",
              .label = "rarely visited",
              .mark = Chart::Mark::points,
              .colour = "#000000"};
  const auto block_of = [](double value, double low, double high, double spacing) {
    return std::floor((value - low) / spacing /
                      std::ceil((high - low) / spacing / kMostCrossesInLine));
  };
  std::set<std::pair<double, double>> marked;
  for (const auto& [at, place] : projection.places) {
    if (projection.is_rare(place) &&
        marked
            .emplace(block_of(at.second, frame.left, frame.right, projection.spacing[0]),
                     block_of(at.first, frame.bottom, frame.top, projection.spacing[1]))
            .second)
      rare.points.push_back({at.second, projection.is_map() ? at.first : 0.5});
  }
  return rare;
}

/// A long line may end in a stretch that is rarely visited and has one action. Gives where to cut.
std::optional<double> end_of_interest(const Projection& projection, const Box& frame) {
  const Place& last = projection.places.rbegin()->second;
  double end = frame.left;
  for (const auto& [at, place] : projection.places) {
    if (!projection.is_rare(place) || place.chances != last.chances)
      end = projection.box_at(at).right;
  }
  const double places =
      std::max(kMostCrossesInLine, 2 * (end - frame.left) / projection.spacing[0]);
  end = frame.left + std::round(places) * projection.spacing[0];
  return !projection.is_map() && end < std::midpoint(frame.left, frame.right) ? std::optional(end)
                                                                              : std::nullopt;
}

std::vector<Series> occupancy_bars(const Projection& projection) {
  Series bars{.name = "occupancy", .colour = kShades[1]};
  for (const auto& [at, place] : projection.places) {
    const Box cell = projection.box_at(at);
    add_box(bars, {cell.left, cell.right, 0, place.occupancy});
    bars.points.push_back({at.second, place.occupancy});
  }
  return {bars};
}

/// A shade for each power of ten, from the largest down.
std::vector<Series> occupancy_shades(const Projection& projection) {
  const auto busiest = std::ranges::max_element(
      projection.places, {}, [](const auto& item) { return item.second.occupancy; });
  const auto top = static_cast<int>(std::ceil(std::log10(busiest->second.occupancy))) - 1;
  const int last = kShades.size() - 1;
  std::vector<Series> all;
  for (int shade = 0; shade <= last; ++shade) {
    const Label label = shade < last ? "time over " + power_label(top - shade) : Label("less time");
    all.push_back({.name = label.plain(), .label = label, .colour = kShades.at(shade)});
  }
  for (const auto& [at, place] : projection.places) {
    const double below_top = top + 1 - std::ceil(std::log10(place.occupancy));
    Series& series = all[static_cast<std::size_t>(std::min<double>(below_top, last))];
    add_box(series, projection.box_at(at));
    series.points.push_back({at.second, at.first});
    series.values.push_back(place.occupancy);
  }
  return all;
}

}  // namespace

Panel policy_panel(const PanelRequest& request, const Stored& stored) {
  const ChosenPolicy asked = chosen_policy(request, stored);
  const StoredPolicy& chosen = asked.stored;
  if (asked.learner != nullptr && request.show == "occupancy")
    throw InputError("a learner's policy has no stored occupancy");
  if (chosen.states > kMostDrawnStates)
    throw InputError(fmt::format("the policy has {} states, and the limit of a picture is {}",
                                 chosen.states, kMostDrawnStates));
  const PolicyPicture picture = picture_for(asked, stored);
  const Projection projection = project(picture, drawn_coordinates(request, picture));
  Box frame = projection.box_at(projection.places.begin()->first);
  bool is_whole = true;
  for (const auto& [at, place] : projection.places) {
    const Box cell = projection.box_at(at);
    frame = {std::min(frame.left, cell.left), std::max(frame.right, cell.right), frame.bottom,
             cell.top};
    is_whole &= at.first == std::round(at.first) && at.second == std::round(at.second);
  }
  const std::optional<double> cut =
      request.x.high || picture.occupancy.empty() || asked.learner != nullptr
          ? std::nullopt
          : end_of_interest(projection, frame);
  frame.right = cut.value_or(frame.right);
  const auto axis_of = [&](std::size_t i, double low, double high) {
    return PanelAxis{.label = picture.axes[projection.coordinates[i]],
                     .low = low,
                     .high = high,
                     .is_whole = is_whole};
  };
  const Label model = shown_name(request.selection.models, chosen.model);
  Panel panel{.x = axis_of(0, frame.left, frame.right)};
  if (request.show == "policy") {
    panel.title =
        model + ": " +
        (asked.learner != nullptr ? shown_name(request.selection.learners, asked.learner->label)
                                  : Label(chosen.name));
    panel.y = {.label = "Chance of each action", .low = 0, .high = 1};
    panel.series = action_series(picture, projection);
    if (!picture.occupancy.empty()) panel.series.push_back(rare_series(projection, frame));
    panel.caption =
        "Colours show each action's chance. A cross marks where the optimal policy spends under 1% "
        "of an even share of its time, so that the action there hardly counts.";
    if (asked.learner != nullptr)
      panel.caption =
          panel.caption + " A learner's policy is its first seed's, averaged over its longest run.";
    if (cut)
      panel.caption =
          panel.caption +
          " The states past the right edge are rarely visited, and keep the last action.";
    if (projection.places.size() < picture.policy.size())
      panel.caption = panel.caption +
                      " Of the states that differ only in other coordinates, the busiest is shown.";
  } else if (!picture.occupancy.empty()) {
    panel.title = model + ": occupancy";
    panel.y = {.label = "Share of the time", .low = 0};
    panel.series = projection.is_map() ? occupancy_shades(projection) : occupancy_bars(projection);
    panel.caption = "The occupancy is the long-run share of the time in each state.";
  }
  if (projection.is_map()) panel.y = axis_of(1, frame.bottom, frame.top);
  return panel;
}

}  // namespace unichain
