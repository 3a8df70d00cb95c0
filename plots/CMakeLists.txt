unichain_add_layer(plots PUBLIC unichain::experiments
  PRIVATE Boost::headers $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
unichain_use_if_found(unichain_plots ${UNICHAIN_GNUPLOT_IOSTREAM_DIR} UNICHAIN_HAS_GNUPLOT_IOSTREAM)
if(UNICHAIN_GNUPLOT_IOSTREAM_DIR)
  target_link_libraries(unichain_plots PRIVATE Boost::iostreams)
endif()
unichain_optimise_lightly(unichain_plots)
