#pragma once

#include <string_view>

#include "unichain/api/registries.hpp"

namespace unichain::api {

/// Everything, or the one kind or entry that `only` names. Each kind is a key.
Record list(std::string_view only = {}, const Registries& registries = {});

}  // namespace unichain::api
