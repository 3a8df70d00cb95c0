#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "unichain/api/model_request.hpp"
#include "unichain/experiments/forecast.hpp"

namespace unichain::api {

/// Real runs are made at the horizons up to this.
inline constexpr double kLongestComparedRun = 1e7;

struct ForecastRequest {
  ModelRequest model;
  std::vector<double> steps;
  /// Those of `pdnac-bi`.
  Assignments settings;
  /// Real runs to set beside each horizon that can be run. The default is 16 with `out`, or else 0.
  std::optional<std::uint64_t> seeds;
  /// Lifts the limits on time and memory.
  bool force = false;
  /// 0 for all cores.
  std::size_t threads = 0;
  std::optional<std::filesystem::path> out;
  /// As in ForecastOptions.
  double effort = 1;
};

struct ForecastResult {
  std::string label;
  /// Ascending.
  std::vector<HorizonForecast> horizons;
  /// For each horizon, the means of its real runs, with the half-width of a 95% interval as
  /// `error`.
  std::vector<std::optional<ForecastSums>> runs;
  std::vector<std::string> warnings;
};

ForecastResult forecast(const ForecastRequest& request, const Registries& registries = {},
                        const Control& control = {});
Record document_of(const ForecastResult& result);

}  // namespace unichain::api
