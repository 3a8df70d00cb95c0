#pragma once

#include "unichain/algorithm/loop.hpp"
#include "unichain/engine/check.hpp"
#include "unichain/formats/formats.hpp"
#include "unichain/model/catalogue.hpp"
#include "unichain/simulation/builtin_simulators.hpp"
#include "unichain/simulation/representation.hpp"
#include "unichain/support/tree.hpp"

namespace unichain::api {

using unichain::to_json;

/// The model-free learners, the model-based ones and the controls.
Registry<LearnerType> builtin_learners();

/// The built-in families, and the suite.
Registry<ModelFactory> all_models();

/// The built-in formats, and the occupancy LP.
Registry<FileFormat> all_formats();

/// The paper's statements.
Registry<Check> builtin_checks();

/// The texts of the library's lemmas.
Registry<std::string> builtin_lemmas();

/// All that a request can name. It starts with what is built in: add to it, and pass it in.
struct Registries {
  Registry<ModelFactory> models = all_models();
  Registry<SimulatorFactory> simulators = builtin_simulators();
  Registry<LearnerType> learners = builtin_learners();
  Representations representations;
  Registry<Check> checks = builtin_checks();
  Registry<FileFormat> formats = all_formats();
  /// The texts of claims.
  Registry<std::string> lemmas = builtin_lemmas();

  /// Adds the learner of a shared library, and gives its name.
  std::string add_plugin(const std::filesystem::path& library);
};

}  // namespace unichain::api
