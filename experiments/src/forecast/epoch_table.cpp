#include "forecast/epoch_table.hpp"

#include <cmath>

#include <fmt/format.h>

namespace unichain {
namespace {

/// Past this logit a softmax changes little, and the grids thin out.
constexpr double kEvenLogits = 4;

double grid_coordinate(double logit) {
  const double beyond = std::abs(logit) - kEvenLogits;
  return beyond <= 0 ? logit : std::copysign(kEvenLogits + 2 * std::log1p(beyond / 2), logit);
}

double logit_at(double coordinate) {
  const double beyond = std::abs(coordinate) - kEvenLogits;
  return beyond <= 0 ? coordinate
                     : std::copysign(kEvenLogits + 2 * std::expm1(beyond / 2), coordinate);
}

/// That of the covariances, along each direction. The faces of the box Θ fall on nodes.
std::vector<double> widest_spacing(const EpochMoments& moments, double theta_bound) {
  const Matrix& directions = moments.directions();
  std::vector<double> spacing = moments.logit_rates();
  const double wanted = spacing.size() == 1 ? 0.25 : spacing.size() == 2 ? 0.75 : 1.5;
  for (std::size_t i = 0; i < spacing.size(); ++i) {
    double reach = 0;
    for (const double entry : directions.row(i)) reach += std::abs(entry);
    reach = grid_coordinate(reach * theta_bound * spacing[i]);
    spacing[i] = std::isinf(reach) ? wanted : reach / std::ceil(reach / wanted - 1e-9);
  }
  return spacing;
}

std::vector<double> finer(std::vector<double> spacing, double factor) {
  for (double& step : spacing) step /= factor;
  return spacing;
}

}  // namespace

EpochTable::EpochTable(const EpochMoments& moments, double theta_bound, const Budget& budget,
                       const Control& control)
    : moments_(moments),
      budget_(budget),
      control_(control),
      logit_rates_(moments.logit_rates()),
      spacing_(widest_spacing(moments, theta_bound)),
      average_grid_(finer(spacing_, 16),
                    [this](std::span<const double> point) {
                      return moments_.averages(pay_for(point, moments_.averages_cost()));
                    }),
      point_(spacing_.size()) {
  if (spacing_.size() > LazyGrid::kMostDimensions) {
    throw CostError(fmt::format("a forecast follows at most {} parameters, and this policy has {}",
                                LazyGrid::kMostDimensions, spacing_.size()));
  }
  // Runs spread over about this many nodes of the widest grid.
  const double nodes = 8 * std::pow(2, spacing_.size());
  budget.require(
      "the forecast",
      nodes * (moments.covariance_cost() + std::pow(3, spacing_.size()) * moments.means_cost()), 0);
  phase_chances_ = moments.phase_chances();
  for (std::size_t phase = 0; phase < phase_chances_.size(); ++phase) {
    mean_grids_.emplace_back(finer(spacing_, 4), [this, phase](std::span<const double> point) {
      return moments_.means(pay_for(point, moments_.means_cost()), phase);
    });
    covariance_grids_.emplace_back(spacing_, [this, phase](std::span<const double> point) {
      return moments_.covariance(pay_for(point, moments_.covariance_cost()), phase);
    });
  }
}

std::vector<double> EpochTable::pay_for(std::span<const double> point, double cost) {
  control_.throw_if_stopped();
  budget_.require("the forecast", spent_ += cost, 0);
  std::vector<double> theta(moments_.directions().columns());
  for (std::size_t i = 0; i < point.size(); ++i)
    theta = plus(theta, logit_at(point[i]) / logit_rates_[i], moments_.directions().row(i));
  return theta;
}

void EpochTable::move_to(std::span<const double> theta) {
  for (std::size_t i = 0; i < point_.size(); ++i) {
    point_[i] = grid_coordinate(logit_rates_[i] * inner(moments_.directions().row(i), theta));
    if (!std::isfinite(point_[i])) throw NumericalError("the policy diverged; lower primal_step");
  }
}

const std::vector<double>& EpochTable::averages(int stride) {
  average_grid_.interpolate(point_, stride, averages_);
  return averages_;
}

const std::vector<double>& EpochTable::means(std::size_t phase, int stride) {
  mean_grids_[phase].interpolate(point_, stride, means_);
  return means_;
}

const std::vector<double>& EpochTable::covariance(std::size_t phase) {
  covariance_grids_[phase].interpolate(point_, 1, covariance_);
  return covariance_;
}

}  // namespace unichain
