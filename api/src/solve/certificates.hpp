#pragma once

#include <filesystem>
#include <string>

#include "unichain/exact/infeasible.hpp"
#include "unichain/exact/solve.hpp"
#include "unichain/support/json.hpp"

namespace unichain::api {

inline constexpr std::size_t kMostCertificateMegabytes = 128;

void require_under_limit(double bytes);
/// The "model" of a certificate/1 document.
Problem problem_in(const Json& document);
/// Throws InputError for a damaged document, and Rejected for one that does not prove its claim.
Verified verify_certificate(const Json& document, const Problem& problem);

/// Refuses at once a problem whose certificate could not be under the limit.
void require_certifiable(const Problem& problem);

/// Each checks the text that it is about to write.
void write_certificate(const std::filesystem::path& path, const Problem& problem,
                       const Solution& solution);
void write_certificate(const std::filesystem::path& path, const Problem& problem,
                       const Obstacle<Rational>& obstacle);

/// The value, to the digits on which both ends of its interval agree.
std::string supported_text(const Rational& low, const Rational& high, int most_digits);

}  // namespace unichain::api
