#pragma once

#include <span>
#include <string>
#include <vector>

#include "unichain/api/check.hpp"
#include "unichain/api/forecast.hpp"
#include "unichain/api/solve.hpp"
#include "unichain/api/tune.hpp"
#include "unichain/experiments/results.hpp"

// What the commands share in filling the tree of results, and in storing it.

namespace unichain::api {

/// Readers get this many states of a table at most.
inline constexpr std::size_t kMostShownRows = 40;
/// A sentence, unless the count is 0.
Field rows_left_off(std::size_t count);

/// States or actions as the user calls them: by name, or by number.
Datum labels_at(const Labels& labels, std::vector<std::size_t> indices);
/// What is optimised, and what the rows and columns of the other keys mean.
Record problem_fields(const std::string& label, const Problem& problem);
/// `name`, and the bound under `at_least` or `at_most`.
Record constraint_fields(const Constraint& constraint);
/// Spread over states and actions, with 0 for those that are unavailable. They refer to the values.
Datum by_state(const Model& model, std::span<const double> per_choice);
Datum by_state(const Model& model, std::span<const std::string> fractions);

/// What to try when the runs end far from the optimum; empty otherwise.
std::vector<std::string> advice_on(const CellResults& cell);

std::string methods_paragraph(const TuneRequest& request, const TuneResult& result);
/// Writes the trials, the chosen settings and the paragraph.
void store_tuning(const std::filesystem::path& folder, const TuneResult& result);

/// " --set KEY=VALUE" for each.
std::string set_flags(const Assignments& assignments);
std::vector<DataTable> stored_tables(const CheckResult& result);
/// The results are of one model, and differ in their schedule.
Exhibit forecast_exhibit(const std::string& title, const std::string& command,
                         std::span<const ForecastResult> results);
std::string frontier_sentence(const SolveResult& result);
/// Adds the tables, the policies and the frontier to the request's folder, and notes the policies'
/// files in the result. `arguments` name the model.
void store_solution(const SolveRequest& request, const std::string& arguments, SolveResult& result,
                    const Control& control);

}  // namespace unichain::api
