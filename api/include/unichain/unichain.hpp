#pragma once

// All that a program outside the tree needs.
#include "unichain/algorithm/stepper.hpp"
#include "unichain/algorithm/trajectory.hpp"
#include "unichain/api/analyze.hpp"
#include "unichain/api/check.hpp"
#include "unichain/api/convert.hpp"
#include "unichain/api/forecast.hpp"
#include "unichain/api/list.hpp"
#include "unichain/api/plot.hpp"
#include "unichain/api/probe.hpp"
#include "unichain/api/reproduce.hpp"
#include "unichain/api/solve.hpp"
#include "unichain/api/sweep.hpp"
#include "unichain/api/tune.hpp"
#include "unichain/api/verify.hpp"
#include "unichain/model/model_builder.hpp"
#include "unichain/support/version.hpp"
