#pragma once

#include "unichain/plots/report.hpp"

namespace unichain::api {

using unichain::plot;
using unichain::PlotRequest;
using unichain::PlotResult;
using unichain::to_json;

}  // namespace unichain::api
