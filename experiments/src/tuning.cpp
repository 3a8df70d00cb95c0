// An evolution strategy on the logarithms of the factors.
#include "unichain/experiments/tuning.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "unichain/support/random.hpp"
#include "unichain/support/text.hpp"

namespace unichain {
namespace {

constexpr double kWidening = 8;

class FactorSearch {
 public:
  explicit FactorSearch(std::span<FactorRange> ranges)
      : ranges_(ranges),
        // With many settings, a point that is far out in each is almost surely bad in one.
        reach_(std::sqrt(std::min(1.0, 3 / static_cast<double>(ranges.size())))) {}

  /// The defaults, and then a Latin hypercube.
  std::vector<TuningTrial> first_round(std::size_t count) {
    std::vector<TuningTrial> round(count);
    for (const FactorRange& range : ranges_) {
      const double low = std::log(range.searched.low);
      const double high = std::log(range.searched.high);
      round[0].factors.push_back(factor_at(0, range));
      const std::vector<std::size_t> strata = random_.distinct(count - 1, count - 1);
      for (std::size_t i = 1; i < count; ++i) {
        const double share = (static_cast<double>(strata[i - 1]) + random_.uniform()) /
                             static_cast<double>(count - 1);
        round[i].factors.push_back(
            factor_at((low + high) / 2 + reach_ * (share - 0.5) * (high - low), range));
      }
    }
    return round;
  }

  /// Mirrored pairs about the best so far. After a gain, one point goes on in its direction.
  std::vector<TuningTrial> next_round(std::vector<TuningTrial> done, std::size_t count) {
    if (leader_.empty()) leader_ = done[0].factors;
    std::ranges::stable_sort(done, {}, &TuningTrial::score);
    const bool has_gained = done[0].factors != leader_;
    widen_around(done[0]);
    if (!has_gained) spread_ = std::max(0.3, 0.75 * spread_);
    std::vector<TuningTrial> round(count);
    for (std::size_t k = 0; k < ranges_.size(); ++k) {
      const double best = std::log(done[0].factors[k]);
      double offset = 0;
      for (std::size_t i = 0; i < count; ++i) {
        offset = i % 2 == 0 ? spread_ * reach_ * random_.normal() : -offset;
        const bool goes_on = has_gained && i + 1 == count;
        round[i].factors.push_back(factor_at(
            goes_on ? best + 1.5 * (best - std::log(leader_[k])) : centre_of(done, k) + offset,
            ranges_[k]));
      }
    }
    leader_ = done[0].factors;
    return round;
  }

 private:
  static double factor_at(double logarithm, const FactorRange& range) {
    return std::clamp(parse_real(fmt::format("{:.2g}", std::exp(logarithm))).value_or(1),
                      range.searched.low, range.searched.high);
  }

  /// With many settings a mean of the best few cancels some of their luck.
  double centre_of(std::span<const TuningTrial> ranked, std::size_t k) const {
    constexpr std::array kWeights{0.55, 0.3, 0.15};
    if (ranges_.size() < kWeights.size() || ranked.size() < 2 * kWeights.size())
      return std::log(ranked[0].factors[k]);
    double centre = 0;
    for (std::size_t i = 0; i < kWeights.size(); ++i)
      centre += kWeights[i] * std::log(ranked[i].factors[k]);
    return centre;
  }

  void widen_around(const TuningTrial& best) {
    for (std::size_t k = 0; k < ranges_.size(); ++k) {
      FactorRange& range = ranges_[k];
      const int edge = range.edge_at(best.factors[k]);
      if (edge < 0)
        range.searched.low = std::max(range.allowed.low, range.searched.low / kWidening);
      if (edge > 0)
        range.searched.high = std::min(range.allowed.high, range.searched.high * kWidening);
      range.was_widened |= edge != 0;
    }
  }

  std::span<FactorRange> ranges_;
  double reach_;
  double spread_ = 1.2;
  std::vector<double> leader_;
  Random random_{0, Stream::search};
};

}  // namespace

int FactorRange::edge_at(double factor) const {
  const double margin = std::min(2.0, std::pow(searched.high / searched.low, 1.0 / 6));
  if (factor >= searched.high / margin && searched.high < allowed.high) return 1;
  return factor <= searched.low * margin && searched.low > allowed.low ? -1 : 0;
}

std::vector<TuningTrial> search_factors(std::span<FactorRange> ranges, std::size_t count,
                                        const std::function<void(std::span<TuningTrial>)>& score) {
  FactorSearch search(ranges);
  std::vector<TuningTrial> done =
      search.first_round(std::min(count, std::max<std::size_t>(4, count / 4)));
  score(done);
  while (done.size() < count) {
    std::vector<TuningTrial> round =
        search.next_round(done, std::min(count - done.size(), std::max<std::size_t>(3, count / 8)));
    score(round);
    done.insert(done.end(), round.begin(), round.end());
  }
  return done;
}

}  // namespace unichain
