#pragma once

#include "analyze/omissions.hpp"
#include "unichain/api/analyze.hpp"
#include "unichain/exact/quantities.hpp"

namespace unichain::api {

/// Whether the request asks for something that needs the policy's scores or the critic's features.
bool concerns_the_learner(const AnalyzeRequest& request);

/// Fills `quantities` from the table, and the fields that repeat some of them.
void add_quantities(const AnalyzeRequest& request, const Evaluation& evaluation,
                    const Settings& settings, Omissions& omissions, AnalyzeResult& result);

/// Adds the fractions of the quantities that are there, and judges the bounds again by them.
void add_fractions(const Evaluation& exact, Omissions& omissions, AnalyzeResult& result);

/// For a model in continuous time, with so many steps in a unit of time.
void convert_steps_to_time(double pace, AnalyzeResult& result);

}  // namespace unichain::api
