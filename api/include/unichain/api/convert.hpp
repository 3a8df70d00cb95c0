#pragma once

#include <filesystem>
#include <string>

#include "unichain/api/model_request.hpp"

namespace unichain::api {

struct ConvertRequest {
  ModelRequest model;
  /// Its extension picks the format: .json, .csv, .tra, .drn, or .lp for the occupancy LP.
  std::filesystem::path out;
};

struct ConvertResult : WrittenProblem {};

ConvertResult convert(const ConvertRequest& request, const Registries& registries = {},
                      const Control& control = {});
Record document_of(const ConvertResult& result);

}  // namespace unichain::api
