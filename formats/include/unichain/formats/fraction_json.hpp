#pragma once

// The numbers of a certificate, each of which is a whole number or a fraction in quotes.

#include "unichain/model/rational.hpp"
#include "unichain/support/json_node.hpp"

namespace unichain {

inline constexpr std::size_t kMostCertificateDigits = 1'000'000;

inline Rational fraction_at(const JsonNode& node) {
  const std::string text = node.text();
  Rational value;
  if (text.size() > kMostCertificateDigits ||
      text.find_first_not_of("0123456789/", text.starts_with('-') ? 1 : 0) != std::string::npos ||
      mpq_set_str(value.gmp(), text.c_str(), 10) != 0 || mpz_sgn(mpq_denref(value.gmp())) == 0)
    reject_json(node.json, node.place, "a whole number or a fraction, of at most 1e6 digits");
  mpq_canonicalize(value.gmp());
  return value;
}

inline std::uint32_t index_at(const JsonNode& node) {
  const Rational value = fraction_at(node);
  if (value < 0 || value >= UINT32_MAX || denominator(value) != 1)
    reject_json(node.json, node.place, "a whole number from 0 to below 2^32 - 1");
  return static_cast<std::uint32_t>(nearest_double(value));
}

template <class Read>
auto list_at(const JsonNode& node, const Read& read) {
  std::vector<decltype(read(node))> items;
  for (const Json& item : json_list(node.json, node.place))
    items.push_back(read({item, node.place + "[" + std::to_string(items.size()) + "]"}));
  return items;
}

inline std::vector<Rational> fractions_at(const JsonNode& node) {
  return list_at(node, fraction_at);
}

}  // namespace unichain
