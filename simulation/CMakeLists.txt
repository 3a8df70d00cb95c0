unichain_add_layer(simulation
  PUBLIC unichain::formats
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
# The policy classes have many loops of a few turns.
target_compile_options(unichain_simulation PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fpeel-loops>)
