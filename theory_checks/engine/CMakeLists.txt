unichain_add_layer(engine
  PUBLIC unichain::experiments
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
unichain_optimise_lightly(unichain_engine)
