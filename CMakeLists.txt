cmake_minimum_required(VERSION 3.25)
project(unichain VERSION 0.3.0 LANGUAGES CXX
        DESCRIPTION "Exact solvers and learners for average-reward constrained MDPs")

option(UNICHAIN_BUILD_TESTS "Build the tests and the examples" ${PROJECT_IS_TOP_LEVEL})
option(UNICHAIN_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(UNICHAIN_BUILD_FUZZERS "Build the fuzzers; needs clang" OFF)
option(UNICHAIN_BUILD_PYTHON "Build the Python module" OFF)
option(UNICHAIN_WITH_MPI "Use MPI for sweeps when it is found" ON)
option(UNICHAIN_WERROR "Turn on compiler warnings, as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

foreach(layer language support model formats verify verify/claims simulation exact algorithm
              algorithm/model_based experiments theory_checks/engine theory_checks/claims theory_checks/paper plots api
              cli)
  add_subdirectory(${layer})
endforeach()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()

if(UNICHAIN_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(UNICHAIN_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
if(UNICHAIN_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(UNICHAIN_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
