#include "unichain/model/model.hpp"

#include <algorithm>

#include "unichain/support/text.hpp"

namespace unichain {

std::string Labels::operator[](std::size_t index) const {
  return index < names.size() ? names[index] : std::to_string(index + first_id);
}

std::vector<std::string> Labels::all() const {
  std::vector<std::string> labels(count);
  for (std::size_t index = 0; index < count; ++index) labels[index] = (*this)[index];
  return labels;
}

std::optional<std::size_t> Labels::find(std::string_view label) const {
  if (!names.empty()) {
    const auto name = std::ranges::find(names, label);
    return name == names.end() ? std::nullopt : std::optional<std::size_t>(name - names.begin());
  }
  const std::optional<std::uint64_t> id = parse_count(label);
  if (!id || *id < first_id || *id - first_id >= count) return std::nullopt;
  return *id - first_id;
}

std::string Labels::quoted(std::size_t index) const {
  return index < names.size() ? in_quotes(names[index]) : (*this)[index];
}

std::optional<std::size_t> Model::find_choice(std::size_t state, std::size_t action) const {
  const std::span<const std::uint32_t> available = actions(state);
  const auto found = std::ranges::lower_bound(available, action);
  if (found == available.end() || *found != action) return std::nullopt;
  return first_choice_[state] + (found - available.begin());
}

std::shared_ptr<const Model> Model::with_written_source(WrittenSource source) const {
  auto copy = std::make_shared<Model>(*this);
  copy->written_source_ = std::move(source);
  return copy;
}

const Signal* Model::find_signal(std::string_view name) const {
  const auto signal = std::ranges::find(signals_, name, &Signal::name);
  return signal == signals_.end() ? nullptr : &*signal;
}

}  // namespace unichain
