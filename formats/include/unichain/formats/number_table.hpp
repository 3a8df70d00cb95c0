#pragma once

#include <filesystem>
#include <string>

#include "unichain/model/number.hpp"

namespace unichain {

/// As read_number_table().
NumberTable read_numbers(const std::filesystem::path& path, const std::string& key,
                         const Arithmetic& arithmetic);

/// A table of states by actions, matched by the names that the file gives. The file may also have
/// the columns state and action, and probability where a state has several rows.
NumberTable read_policy_table(const std::filesystem::path& path, const Model& model,
                              const Arithmetic& arithmetic);

}  // namespace unichain
