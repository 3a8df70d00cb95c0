#pragma once

// Every threshold of the search. None decides whether an answer is right, which is for the checker.
// A size is always that of the values in use.

#include <array>

#include "chain/iteration.hpp"
#include "chain/scalars.hpp"
#include "unichain/model/model.hpp"

namespace unichain {

/// Pricing ends once its bound is within this share of the size. It is a few roundings for doubles.
/// In 160 digits it leaves room for a multiplier that an outlier of 1e100 has inflated. That is
/// seldom needed, so they first refine the answer of doubles to kRefinedShare, and the master gets
/// only kRefinedBits of each average.
template <class S>
inline constexpr double kPricingShare = kIsExact<S>                  ? 0
                                        : std::is_same_v<S, Precise> ? 1e-130
                                                                     : 1e-14;

inline constexpr double kRefinedShare = 1e-15;
inline constexpr int kRefinedBits = 100;

/// The Slater margin is only reported, so it may be priced this many times more loosely.
inline constexpr double kMarginLooseness = 100;

/// Early multipliers are far from the final ones, so their pricing stops at this share of the gap,
/// until the gap itself is below kLooseGap of the size.
inline constexpr double kLoosePricing = 0.05;
inline constexpr double kLooseGap = 1e-8;

/// A bias shrunk by this share gives slack where rewards are low and biases huge. So does one that
/// is bent by this many roundings of its square over the size, and that costs less where it is
/// small.
inline constexpr double kShrinkage = 1e-7;
inline constexpr double kBendRoundings = 16;

/// The roundings that a witness leaves room for, in a row of so many transitions. The checker
/// counts fewer.
inline double checker_roundings(std::size_t transitions) {
  return 32 + static_cast<double>(transitions);
}
/// A bound that rounding leaves this share above the gain is sought again with a cushion.
inline constexpr double kLooseProof = 1e-11;
inline constexpr std::size_t kMostCushions = 2;
/// A policy that rounding leaves just short of a bound is mixed with one that has this many times
/// the shortfall to spare.
inline constexpr std::array kSpareShortfalls{1e8, 1e11, 1e4, 16.0};
/// Dinkelbach's iteration asks for this share more than the best ratio, until that is proved out of
/// reach.
inline constexpr std::array kProbeShares{1e-13, 1e-11, 4e-10};

/// Pricing first raises rewards that lie this many typical values below 0. That can only raise the
/// bound, and it keeps a forbidding penalty out of the biases, where it would take all their
/// digits.
inline constexpr double kPenaltyCeiling = 1e4;

/// An iteration ends after this many rounds in a row that improve nothing and try nothing new.
inline constexpr std::size_t kIdleRounds = 50;

/// Pricing asks for no more than this many times the residual of an iteration. While it is far from
/// done, the residual may be kRoughShare of its gap.
inline constexpr double kResidualsInTolerance = 16;
inline constexpr double kRoughShare = 1e-4;

/// What an average under an iterated law is taken to be off by, as a share of its size.
inline constexpr double kIteratedLawShare = 1e-13;

/// A large model is worth the methods that save evaluations at a fixed cost of their own.
template <class S>
bool counts_as_large(const Model& model) {
  return !kIsExact<S> && model.state_count() >= kFewestStatesOfLargeChain;
}

/// Any but the smallest may have wells, which rationals alone need not heed.
template <class S>
bool may_have_wells(const Model& model) {
  constexpr std::size_t kFewestStatesWithWells = 31;
  return !kIsExact<S> && model.state_count() >= kFewestStatesWithWells;
}

/// A large model's pricing also ends when a gap of at most this many pricing shares fails to halve.
inline constexpr double kNoisyGap = 1e3;
/// Its choice of a component ignores an excess of up to this many bonuses.
inline constexpr double kNoisyBonuses = 8;
/// Values get a correction when their bonuses add up to more than this share of the answer. If that
/// is not enough, states whose values differ by at most one of the next shares are merged. A narrow
/// one leaves places to linger, and a wide one raises the bound.
inline constexpr double kCorrectedShare = 2e-10;
inline constexpr std::array kPlateauShares{1e-15, 3e-14, 1e-12};
/// Its mixture may lose this share of the size, to have fewer randomisations.
inline constexpr double kNarrowingLoss = 1e-12;
/// With more needless randomisations than this, its laws are found by elimination if they can be.
inline constexpr std::size_t kMostIteratedSurplus = 200;

/// A policy between wells, with chances below kNoiseOccupancy, keeps its needless randomisations
/// when removing them would take more solves than this.
inline constexpr std::size_t kMostPurifyingSolves = 2000;

/// A smaller model has sweeps only once policy iteration has gone on for this many rounds.
inline constexpr std::size_t kRoundsBeforeSweeps = 10;
/// They may cost this share of an evaluation.
inline constexpr double kSweepShare = 0.3;
inline constexpr double kMostSweeps = 200;

/// When the gain has not moved for this many rounds, with a gap of over kWorthFavouring tolerances,
/// the present well gets a bonus of kFavourShare of the size. Many would add up to a wide gap.
inline constexpr std::size_t kLevelRounds = 4;
inline constexpr double kWorthFavouring = 10;
inline constexpr double kFavourShare = 1e-10;
inline constexpr std::size_t kMostFavours = 2;

/// Biases that differ by the rewards of this many steps for each state show a deep well. A well
/// consists of the states with at least kWellShare of the visits to its peak.
inline constexpr double kDeepWellSteps = 1e3;
inline constexpr double kWellShare = 1e-9;

/// A weight or an occupancy below these is likely to be rounding, and the policy is first tried
/// without it.
inline constexpr double kNoiseWeight = 1e-12;
inline constexpr double kNoiseOccupancy = 1e-17;

/// A choice that loses less than this share of the size against the Lagrangian may join two
/// classes.
inline constexpr double kTightShare = 1e-10;

/// With more constraints than this, the simplex method on the occupancy LP has the first try, and
/// column generation solves its master in doubles until their rounding is in the way.
inline constexpr std::size_t kMostExactlyMixed = 4;
/// Its dense tables cost more than column generation, though, with up to this many constraints and
/// more states for each than the next.
inline constexpr std::size_t kMostUnpivoted = 12;
inline constexpr std::size_t kPivotedStatesPerBound = 10;
/// It first prices at this share of the best multipliers so far, and the rest of the master's.
inline constexpr double kSmoothing = 0.8;

/// Pivoting puts every choice in one program when there are few. Otherwise it takes the most
/// promising, and starts where column generation has a gap of kPivotingStart of the size, times the
/// square of the share of the states that one program can change.
inline constexpr std::size_t kMostPivotedChoices = 1500;
inline constexpr std::size_t kPivotedChoices = 100;
inline constexpr std::size_t kPivotedChoicesPerBound = 4;
inline constexpr double kPivotingStart = 0.02;
/// It counts an advantage or a rise above this share, and a flow above this noise. It ends after so
/// many programs without a rise.
inline constexpr double kPivotingShare = 1e-12;
inline constexpr double kPivotingNoise = 1e-15;
inline constexpr std::size_t kIdlePrograms = 10;

/// GLPK's own tolerance leaves flows below this.
inline constexpr double kGlpkNoise = 1e-13;

/// The likely states are those above the first of these masses, or else the second. Their optimum
/// stands for the whole model's when it has less than kEdgeOccupancy at their edge.
inline constexpr std::array kLikelyMasses{1e-80, 1e-300};
inline constexpr double kEdgeOccupancy = 1e-22;
/// The guess may fail, so it is only made for states that are at most this share of all.
inline constexpr double kMostLikelyShare = 0.125;
/// A second guess keeps this share of the bounds' room, so that it meets them beyond all rounding.
inline constexpr double kSaferShare = 1e-6;

/// A model of up to this many transitions is solved again, in more digits, to settle a doubt. One
/// of up to this many states goes straight to rationals, which are then as quick and always decide.
inline constexpr std::size_t kMostRecheckedTransitions = 2000;
inline constexpr std::size_t kMostRecheckedStates = 12;

/// A problem of up to this many numbers, times its constraints, is checked in the fractions that
/// were written.
inline constexpr std::size_t kMostNumbersCheckedExactly = 2000;
/// A bound at the edge of reach is settled in rationals if that takes this share of the budget.
inline constexpr double kEdgeBudgetShare = 0.25;

/// A point is a corner of the frontier when it lies this share of its size beyond a chord.
inline constexpr double kCornerShare = 1e-12;

}  // namespace unichain
