unichain_add_layer(api
  PUBLIC unichain::paper unichain::claims unichain::plots
  PRIVATE unichain::model_based $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
unichain_optimise_lightly(unichain_api)

foreach(name reproduce suite)
  file(READ ${PROJECT_SOURCE_DIR}/sweeps/${name}.json ${name}_sweep)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/sweeps/${name}.json)
endforeach()
unichain_named_texts(full_sweeps sweeps/full/*.json)
unichain_named_texts(tuned_sweeps sweeps/tuned/*.json)
unichain_named_texts(suite_models sweeps/suite/*.json)
configure_file(src/sweep_texts.hpp.in generated/sweep_texts.hpp @ONLY)
target_include_directories(unichain_api PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
