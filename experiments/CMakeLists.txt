unichain_add_layer(experiments
  PUBLIC unichain::algorithm unichain::exact
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> Boost::headers TBB::tbb Threads::Threads
  LIGHT cell comparison exponents grid identity idle_settings measures parallel penalties plan store
        student summary summary_tables tuning)
