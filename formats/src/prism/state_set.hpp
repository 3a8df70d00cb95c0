#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "prism/program.hpp"

namespace unichain::prism {

/// Valuations, each packed into as few words as its ranges allow, and numbered as they arrive.
class StateSet {
 public:
  explicit StateSet(std::span<const Variable> variables);

  std::size_t size() const { return words_.size() / width_; }
  /// The state's number. A new one gets the next. The values must lie in their ranges.
  std::uint32_t insert(std::span<const double> values);
  std::uint32_t insert_packed(std::span<const std::uint64_t> words);
  std::span<const std::uint64_t> packed(std::size_t state) const {
    return std::span(words_).subspan(state * width_, width_);
  }
  /// Changes one variable of a packed state.
  void pack(std::size_t variable, double value, std::span<std::uint64_t> words) const {
    const Field& field = fields_[variable];
    const auto bits = static_cast<std::uint64_t>(static_cast<std::int64_t>(value - field.low));
    words[field.word] = (words[field.word] & ~(field.mask << field.shift)) | bits << field.shift;
  }
  void unpack(std::size_t state, std::span<double> values) const;
  /// Numbers them again in the order of their values, the first variable first.
  void sort();

 private:
  struct Field {
    std::size_t word = 0;
    int shift = 0;
    std::uint64_t mask = 0;
    double low = 0;
  };

  std::uint32_t& bucket_of(std::span<const std::uint64_t> words);
  void rehash(std::size_t buckets);

  std::vector<Field> fields_;
  std::size_t width_ = 1;
  std::vector<std::uint64_t> words_;
  std::vector<std::uint32_t> buckets_;
};

}  // namespace unichain::prism
