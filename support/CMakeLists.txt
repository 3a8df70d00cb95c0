unichain_add_layer(support
  PUBLIC unichain::language
  PRIVATE ZLIB::ZLIB $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set_source_files_properties(src/version.cpp PROPERTIES
  COMPILE_DEFINITIONS UNICHAIN_VERSION="${PROJECT_VERSION}")
