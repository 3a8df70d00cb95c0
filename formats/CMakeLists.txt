unichain_add_layer(formats
  PUBLIC unichain::model
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
