#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "unichain/api/check.hpp"
#include "unichain/api/forecast.hpp"
#include "unichain/api/plot.hpp"
#include "unichain/api/solve.hpp"
#include "unichain/api/sweep.hpp"

namespace unichain::api {

struct ReproduceRequest {
  std::filesystem::path out;
  /// The main job on this model, in place of the built-in ones.
  std::optional<ModelRequest> model;
  /// Adds the sweeps of sweeps/full, each in a folder of its own under `out`.
  bool full = false;
  /// 0 for all cores.
  std::size_t threads = 0;
};

struct ReproduceResult {
  SolveResult optimum;
  CheckResult checks;
  SweepResult learning;
  /// The main report, and then one for each sweep of `full`.
  std::vector<PlotResult> reports;
  /// Failed runs and checks, and a failure of gnuplot. The results are stored all the same.
  std::vector<std::string> failures;
  /// On Theorem 9's own instance, one for each schedule. Empty when a model was given.
  std::vector<ForecastResult> forecasts;
};

/// The main job: solve, check, forecast, learn and plot. It resumes as a sweep does.
ReproduceResult reproduce(const ReproduceRequest& request, const Registries& registries = {},
                          const Control& control = {});
Record document_of(const ReproduceResult& result);

}  // namespace unichain::api
