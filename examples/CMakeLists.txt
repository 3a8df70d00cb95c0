# This folder also builds on its own, against an installed unichain.
cmake_minimum_required(VERSION 3.25)
project(unichain_examples LANGUAGES CXX)

if(NOT TARGET unichain::api)
  find_package(unichain 0.3 REQUIRED)
endif()

foreach(example conjecture own_actor_critic own_learner own_policy_class own_simulator)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE unichain::api)
  if(UNICHAIN_BUILD_TESTS)
    unichain_compile_options(${example})
    unichain_optimise_lightly(${example})
    add_test(NAME example_${example} COMMAND ${example} ${example}-results)
  endif()
endforeach()
