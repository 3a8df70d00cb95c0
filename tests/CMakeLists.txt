find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS unit_test_framework)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC
  unichain::simulation Boost::unit_test_framework fmt::fmt nlohmann_json::nlohmann_json)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "UNICHAIN_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";UNICHAIN_BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")
unichain_compile_options(test_support)
unichain_optimise_lightly(test_support)

# One program per folder. It also sees the private headers of the layer that it tests.
function(unichain_add_tests folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  target_include_directories(test_${folder} PRIVATE ${PROJECT_SOURCE_DIR}/${folder}/src)
  target_link_libraries(test_${folder} PRIVATE test_support ${ARGN})
  unichain_compile_options(test_${folder})
  unichain_optimise_lightly(test_${folder})
  add_test(NAME ${folder}
           COMMAND test_${folder} --run_test=!@optional --log_level=test_suite --no_color_output)
endfunction()

# A case labelled "optional" may be unable to run. It is a test of its own, so that it is then
# reported as skipped.
function(unichain_add_optional_test name folder case)
  add_test(NAME ${name} COMMAND test_${folder} --run_test=${case} --log_level=test_suite)
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "is skipped because precondition")
endfunction()

unichain_add_tests(model)
unichain_add_tests(formats)
unichain_add_tests(simulation)
unichain_add_tests(exact unichain::exact)
unichain_use_if_found(test_exact ${UNICHAIN_SPECTRA_DIR} UNICHAIN_HAS_SPECTRA)
unichain_add_tests(algorithm unichain::model_based unichain::experiments)
target_include_directories(test_algorithm PRIVATE ${PROJECT_SOURCE_DIR}/algorithm/model_based/src)
unichain_add_tests(experiments unichain::model_based unichain::experiments)
unichain_add_tests(theory_checks unichain::paper)
target_include_directories(test_theory_checks PRIVATE ${PROJECT_SOURCE_DIR}/theory_checks/paper/src)
unichain_add_tests(claims unichain::claims)
unichain_add_tests(plots unichain::plots)
unichain_add_tests(api unichain::api)
unichain_add_optional_test(public_files api */other_peoples_files_give_their_listed_answers)
unichain_add_tests(cli)
unichain_add_optional_test(public_benchmarks cli */published_models_give_their_published_answers)
unichain_add_optional_test(mpi cli */three_mpi_ranks_give_the_same_bits)
unichain_add_optional_test(mpi_shards cli */mpi_ranks_share_only_the_runs_that_they_have_in_common)
# Open MPI leaks from modules that it has unloaded by then, so no suppression can name them.
set_tests_properties(mpi mpi_shards PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
# This and the Python tests take the longest, so they start first.
set_tests_properties(cli PROPERTIES COST 1000)
add_dependencies(test_cli unichain)
if(TARGET MPI::MPI_CXX)
  target_compile_definitions(test_cli PRIVATE UNICHAIN_HAS_MPI)
endif()

if(UNICHAIN_BUILD_PYTHON)
  add_test(NAME python COMMAND Python::Interpreter -B -m pytest -q -rs -p no:cacheprovider
                               ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(python PROPERTIES COST 1000 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;UNICHAIN=$<TARGET_FILE:unichain>")
endif()
