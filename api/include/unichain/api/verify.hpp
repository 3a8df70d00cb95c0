#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "unichain/api/model_request.hpp"

namespace unichain::api {

struct VerifyRequest {
  /// A certificate/1 file.
  std::filesystem::path file;
  /// The model that it must be about.
  std::optional<ModelRequest> model;
};

struct VerifyResult {
  bool valid = false;
  /// What it proves, or why it is not valid.
  std::string statement;
  /// For a valid certificate of an optimum.
  std::optional<std::array<double, 2>> optimum_interval;
};

/// Throws InputError for a file that is damaged or too large.
VerifyResult verify(const VerifyRequest& request, const Registries& registries = {},
                    const Control& control = {});
Record document_of(const VerifyResult& result);

}  // namespace unichain::api
