#include "prism/state_set.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

namespace unichain::prism {
namespace {

constexpr std::uint32_t kEmptyBucket = std::numeric_limits<std::uint32_t>::max();

}  // namespace

StateSet::StateSet(std::span<const Variable> variables) : buckets_(1024, kEmptyBucket) {
  int free_bits = 64;
  for (const Variable& variable : variables) {
    const auto bits = static_cast<int>(
        std::bit_width(static_cast<std::uint64_t>(variable.high - variable.low) | 1U));
    if (bits > free_bits) {
      ++width_;
      free_bits = 64;
    }
    free_bits -= bits;
    fields_.push_back({width_ - 1, free_bits, (std::uint64_t{1} << bits) - 1, variable.low});
  }
}

std::uint32_t& StateSet::bucket_of(std::span<const std::uint64_t> words) {
  std::uint64_t hash = 0;
  for (const std::uint64_t word : words) {
    hash = (hash ^ word ^ (word >> 32)) * 0x9E3779B97F4A7C15;
    hash = (hash ^ (hash >> 29)) * 0xBF58476D1CE4E5B9;
  }
  for (std::size_t place = hash >> 32;; ++place) {
    std::uint32_t& bucket = buckets_[place & (buckets_.size() - 1)];
    // The predicate keeps a call to memcmp away from one or two words.
    if (bucket == kEmptyBucket || std::ranges::equal(packed(bucket), words, std::equal_to()))
      return bucket;
  }
}

void StateSet::rehash(std::size_t buckets) {
  buckets_.assign(buckets, kEmptyBucket);
  for (std::uint32_t state = 0; state < size(); ++state) bucket_of(packed(state)) = state;
}

std::uint32_t StateSet::insert(std::span<const double> values) {
  std::vector<std::uint64_t> words(width_);
  for (std::size_t i = 0; i < fields_.size(); ++i) pack(i, values[i], words);
  return insert_packed(words);
}

std::uint32_t StateSet::insert_packed(std::span<const std::uint64_t> words) {
  std::uint32_t& bucket = bucket_of(words);
  if (bucket != kEmptyBucket) return bucket;
  const std::uint32_t state = bucket = static_cast<std::uint32_t>(size());
  words_.insert(words_.end(), words.begin(), words.end());
  if (2 * size() > buckets_.size()) rehash(2 * buckets_.size());
  return state;
}

void StateSet::unpack(std::size_t state, std::span<double> values) const {
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const Field& field = fields_[i];
    values[i] =
        field.low + static_cast<double>((packed(state)[field.word] >> field.shift) & field.mask);
  }
}

void StateSet::sort() {
  std::vector<std::uint32_t> order(size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::uint32_t a, std::uint32_t b) {
    return std::ranges::lexicographical_compare(packed(a), packed(b));
  });
  std::vector<std::uint64_t> sorted;
  sorted.reserve(words_.size());
  for (const std::uint32_t state : order)
    std::ranges::copy(packed(state), std::back_inserter(sorted));
  words_ = std::move(sorted);
  rehash(buckets_.size());
}

}  // namespace unichain::prism
