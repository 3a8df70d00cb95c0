find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module GLOBAL)
find_package(pybind11 2.10 REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE unichain::api nlohmann_json::nlohmann_json Threads::Threads)
unichain_compile_options(_core)
unichain_optimise_lightly(_core)
install(TARGETS _core DESTINATION unichain COMPONENT python EXCLUDE_FROM_ALL)
if(SKBUILD)
  install(TARGETS unichain DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python EXCLUDE_FROM_ALL)
endif()

# With the sources beside the module, the build's python/ folder serves as PYTHONPATH.
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY unichain)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unichain/*.py)
foreach(module ${modules})
  configure_file(${module} ${module} COPYONLY)
endforeach()
