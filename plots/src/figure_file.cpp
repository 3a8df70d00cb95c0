#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "requests.hpp"
#include "unichain/support/errors.hpp"
#include "unichain/support/json_node.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

constexpr std::size_t kLongestText = 1000;
constexpr std::size_t kLongestName = 80;
constexpr std::size_t kMostItems = 100;
constexpr std::size_t kMostPanelsInLine = 12;

/// The keys of a panel that its figure, or the whole file, may give for all their panels.
const std::string kPanelKeys =
    "show model learners steps constraint against per_step which coordinates x y guides seeds";
const std::string kFigureKeys =
    "name panels title caption width height font_size share legend " + kPanelKeys;

template <class Value>
const Value& choice_of(const JsonNode& node, const std::map<std::string, Value>& known) {
  std::vector<std::string> names;
  names.reserve(known.size());
  for (const auto& [option, value] : known) names.push_back(option);
  if (!known.contains(node.text()))
    throw InputError(unknown_name_message(node.place, node.text(), names));
  return known.at(node.text());
}

Label label_of(const JsonNode& node) {
  const bool is_latex = node.json.is_object();
  if (is_latex) node.allow_keys("latex");
  const std::string text = is_latex ? node.at("latex").text() : node.text();
  if (text.size() > kLongestText)
    throw InputError(fmt::format("{} is over the limit of {} bytes", node.place, kLongestText));
  return naming_place(node.place, [&] { return is_latex ? Label::of_latex(text) : Label(text); });
}

/// Each is a name, or an object with a name and a label.
std::vector<Named> names_of(const JsonNode& list) {
  std::vector<Named> names;
  for (const JsonNode& item : list.items(kMostItems)) {
    if (item.json.is_object()) item.allow_keys("name label");
    Named named{item.json.is_object() ? item.at("name").text() : item.text()};
    if (const auto label = item.find("label")) named.shown = label_of(*label);
    if (std::ranges::find(names, named.label, &Named::label) != names.end())
      throw InputError(fmt::format("{} names {} twice", list.place, in_quotes(named.label)));
    names.push_back(std::move(named));
  }
  return names;
}

void read_selection(const JsonNode& node, Selection& selection) {
  for (const char* key : {"model", "models"}) {
    if (const auto models = node.find(key)) selection.models = names_of(*models);
  }
  if (const auto learners = node.find("learners")) selection.learners = names_of(*learners);
  if (const auto steps = node.find("steps")) selection.steps = steps->counts(kMostItems);
  if (const auto constraint = node.find("constraint")) selection.constraint = constraint->text();
}

void read_axis(const JsonNode& node, AxisRequest& axis) {
  node.allow_keys("label log range");
  if (const auto label = node.find("label")) axis.label = label_of(*label);
  if (const auto log = node.find("log")) axis.is_logarithmic = log->flag();
  const auto range = node.find("range");
  if (!range) return;
  const std::vector<JsonNode> ends = range->items(kMostItems);
  const auto end_at = [&](std::size_t i) {
    return ends[i].json.is_null() ? std::nullopt : std::optional(ends[i].real());
  };
  if (ends.size() != 2 ||
      (end_at(0) && end_at(1) &&
       !(end_at(1).value() - end_at(0).value() > 1e-9 * std::abs(end_at(1).value()))))
    reject_json(range->json, range->place,
                "a low end and a higher one, either of which may be null");
  axis.low = end_at(0);
  axis.high = end_at(1);
}

Guide guide_of(const JsonNode& node) {
  node.allow_keys("x y slope label");
  Guide guide;
  if (const auto x = node.find("x")) guide.x = x->real();
  if (const auto y = node.find("y")) guide.y = y->real();
  if (const auto slope = node.find("slope")) guide.slope = slope->real(-10, 10);
  if (const auto label = node.find("label")) guide.label = label_of(*label);
  if (guide.slope ? guide.x.has_value() != guide.y.has_value() || guide.x.value_or(1) <= 0
                  : guide.x.has_value() == guide.y.has_value()) {
    throw InputError(node.place +
                     " needs x, or y, or a slope with neither or with a positive x and a y");
  }
  return guide;
}

void read_panel_keys(const JsonNode& node, PanelRequest& panel) {
  read_selection(node, panel.selection);
  if (const auto show = node.find("show")) panel.show = show->text();
  if (const auto against = node.find("against")) panel.against = against->text();
  if (const auto per_step = node.find("per_step")) panel.per_step = per_step->flag();
  if (const auto seeds = node.find("seeds")) panel.shows_seeds = seeds->flag();
  if (const auto which = node.find("which")) panel.which = which->text();
  if (const auto coordinates = node.find("coordinates"))
    panel.coordinates = coordinates->counts(kMostItems);
  if (const auto x = node.find("x")) read_axis(*x, panel.x);
  if (const auto y = node.find("y")) read_axis(*y, panel.y);
  if (const auto guides = node.find("guides")) {
    std::vector<Guide>& asked = panel.guides.emplace();
    for (const JsonNode& guide : guides->items(kMostItems)) asked.push_back(guide_of(guide));
  }
}

PanelRequest panel_of(const JsonNode& node, PanelRequest panel) {
  if (node.json.is_null()) return {};
  node.allow_keys("title " + kPanelKeys);
  panel.place = node.place;
  read_panel_keys(node, panel);
  if (panel.show.empty()) throw InputError(node.place + " needs \"show\"");
  if (const auto title = node.find("title")) panel.title = label_of(*title);
  return panel;
}

Venue venue_of(const JsonNode& node) {
  static const std::map<std::string, Venue> kVenues{{"neurips", {5.5}},
                                                    {"iclr", {5.5}},
                                                    {"jmlr", {6}},
                                                    {"tmlr", {6.5}},
                                                    {"icml", {6.75}},
                                                    {"icml-column", {3.25}},
                                                    {"aistats", {6.75}},
                                                    {"aistats-column", {3.25}},
                                                    {"aaai", {7, 9, 9, true}},
                                                    {"aaai-column", {3.3, 9, 9, true}},
                                                    {"ieee", {7.16, 8, 8}},
                                                    {"ieee-column", {3.5, 8, 8}},
                                                    {"lncs", {4.8}},
                                                    {"article", {kTableWidth}}};
  return node.json.is_string() ? choice_of(node, kVenues) : Venue{node.real(1, 30)};
}

std::string file_name_of(const JsonNode& node) {
  std::string name = node.text();
  if (name.empty() || name.size() > kLongestName || name.starts_with('-') ||
      name.ends_with("-tex") || name.ends_with("-wide") ||
      lower_case(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") !=
          std::string::npos) {
    reject_json(
        node.json, node.place,
        fmt::format(
            "a file name of up to {} letters, digits, _ and -, without -tex or -wide at its end",
            kLongestName));
  }
  return name;
}

/// What the top of the file gives holds for every figure and table that does not say otherwise.
class FileReader {
 public:
  explicit FileReader(const Json& document) : top_{document, ""} {}

  FigureFile read() {
    require_format(top_.json, "figure/1");
    top_.allow_keys("format description figures tables models " + kFigureKeys);
    FigureFile file;
    if (top_.find("panels")) file.figures.push_back(figure_of(top_));
    for (const JsonNode& node : listed("figures")) {
      node.allow_keys(kFigureKeys);
      file.figures.push_back(figure_of(node));
    }
    for (const JsonNode& node : listed("tables")) file.tables.push_back(table_of(node));
    if (file.figures.empty() && file.tables.empty())
      throw InputError(R"(the file needs "panels", "figures" or "tables")");
    return file;
  }

 private:
  std::vector<JsonNode> listed(const std::string& key) const {
    return top_.find(key) ? top_.at(key).items(kMostItems) : std::vector<JsonNode>();
  }

  std::optional<JsonNode> inherited(const JsonNode& node, const std::string& key) const {
    return node.find(key) ? node.find(key) : top_.find(key);
  }

  void read_venue(const JsonNode& node, Venue& venue) const {
    if (const auto width = inherited(node, "width")) venue = venue_of(*width);
    if (const auto size = inherited(node, "font_size")) venue.font_size = size->real(4, 30);
    venue.script_size = std::clamp(venue.script_size, 0.7 * venue.font_size, venue.font_size);
  }

  static std::string unused_name(const JsonNode& node, std::set<std::string>& taken) {
    std::string name = file_name_of(node.at("name"));
    if (!taken.insert(lower_case(name)).second)
      throw InputError(fmt::format("{}: the name {} is used twice", node.name(), in_quotes(name)));
    return name;
  }

  FigureRequest figure_of(const JsonNode& node) {
    using Sharing = Figure::Sharing;
    static const std::map<std::string, Sharing> kSharings{{"auto", Sharing::where_it_fits},
                                                          {"none", Sharing::none},
                                                          {"x", Sharing::x},
                                                          {"y", Sharing::y},
                                                          {"both", Sharing::both}};
    FigureRequest request{{.name = unused_name(node, figure_names_), .venue = {5.5}}};
    Figure& frame = request.frame;
    if (const auto title = node.find("title")) frame.title = label_of(*title);
    if (const auto caption = node.find("caption")) frame.caption = label_of(*caption);
    if (const auto height = node.find("height")) frame.height = height->real(0.5, 30);
    read_venue(node, frame.venue);
    if (const auto share = inherited(node, "share")) frame.sharing = choice_of(*share, kSharings);
    if (const auto legend = inherited(node, "legend")) frame.has_legend = legend->flag();

    PanelRequest common;
    read_panel_keys(top_, common);
    read_panel_keys(node, common);
    const JsonNode panels = node.at("panels");
    const bool is_grid =
        panels.json.is_array() && std::ranges::any_of(panels.json, &Json::is_array);
    bool has_panel = false;
    for (const JsonNode& row : is_grid ? panels.items(kMostPanelsInLine) : std::vector{panels}) {
      request.rows.emplace_back();
      for (const JsonNode& panel : row.items(kMostPanelsInLine)) {
        request.rows.back().push_back(panel_of(panel, common));
        has_panel |= !panel.json.is_null();
      }
    }
    if (!has_panel) throw InputError(panels.place + " has only gaps");
    return request;
  }

  TableRequest table_of(const JsonNode& node) {
    node.allow_keys(
        "name show model models learners steps constraint per_step intervals bold digits title "
        "caption width font_size");
    TableRequest table{.place = node.place,
                       .name = unused_name(node, table_names_),
                       .show = {{"regret"}, {"violation"}}};
    read_selection(top_, table.selection);
    read_selection(node, table.selection);
    if (const auto show = node.find("show")) table.show = names_of(*show);
    if (const auto title = node.find("title")) table.title = label_of(*title);
    if (const auto caption = node.find("caption")) table.caption = label_of(*caption);
    if (const auto per_step = node.find("per_step")) table.per_step = per_step->flag();
    if (const auto intervals = node.find("intervals")) table.has_intervals = intervals->flag();
    if (const auto bold = node.find("bold")) table.marks_best = bold->flag();
    if (const auto digits = node.find("digits"))
      table.digits = static_cast<int>(digits->real(1, 12));
    read_venue(node, table.venue);
    return table;
  }

  JsonNode top_;
  std::set<std::string> figure_names_;
  std::set<std::string> table_names_;
};

}  // namespace

FigureFile parse_figure_file(std::string_view text) { return FileReader(parse_json(text)).read(); }

}  // namespace unichain
