include(CMakePackageConfigHelpers)

install(TARGETS unichain)
install(TARGETS unichain_language unichain_support unichain_formats unichain_verify unichain_claim_checker
                unichain_simulation unichain_model unichain_exact unichain_algorithm
                unichain_model_based unichain_experiments unichain_engine unichain_claims
                unichain_paper unichain_plots unichain_api
        EXPORT unichain)

# Installs a header, and those of ours that it includes.
function(unichain_install_header name)
  get_property(installed GLOBAL PROPERTY unichain_installed_headers)
  if(name IN_LIST installed)
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY unichain_installed_headers ${name})
  file(GLOB path */include/${name} */*/include/${name})
  cmake_path(GET name PARENT_PATH folder)
  install(FILES ${path} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/${folder})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(STRINGS ${path} lines REGEX "^#include \"unichain/")
  foreach(line ${lines})
    string(REGEX MATCH "unichain/[^\"]+" included ${line})
    unichain_install_header(${included})
  endforeach()
endfunction()
unichain_install_header(unichain/unichain.hpp)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/unichain)
write_basic_package_version_file(unichain-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT unichain NAMESPACE unichain:: FILE unichain-targets.cmake
        DESTINATION ${package_folder})
install(FILES cmake/unichain-config.cmake cmake/c_libraries.cmake
              ${PROJECT_BINARY_DIR}/unichain-config-version.cmake
        DESTINATION ${package_folder})
