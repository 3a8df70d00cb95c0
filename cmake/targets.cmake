# The compiler settings that every target of the project shares.
function(unichain_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  target_compile_options(${target} PRIVATE
    # Without fused multiply-adds, every processor rounds alike.
    -ffp-contract=off -fno-math-errno -fno-semantic-interposition
    # g++ otherwise spends a fifth of its time collecting its own garbage.
    $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576>)
  if(UNICHAIN_WERROR)
    target_compile_options(${target} PRIVATE
      -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
      # Options structs are filled by designated initialisers that leave the rest at their defaults.
      -Wno-missing-field-initializers
      # g++ reports these on correct code, mostly inside the standard library and Eigen.
      $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-maybe-uninitialized>
      # It also takes the temporaries of a conditional for these. ASan finds the real ones.
      $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-reference -Wno-dangling-pointer>)
  endif()
endfunction()

# For code without hot loops, where full optimisation only lengthens the build.
function(unichain_optimise_lightly target)
  target_compile_options(${target} PRIVATE -Og)
endfunction()

# Defines `macro` for the target, if find_path has found the headers of a library in `folder`.
function(unichain_use_if_found target folder macro)
  if(folder)
    target_include_directories(${target} SYSTEM PRIVATE ${folder})
    target_compile_definitions(${target} PRIVATE ${macro})
  endif()
endfunction()

# One layer, unichain::<name>: public headers in include/, everything else in src/. LIGHT names the
# folders and files of src/ that are optimised lightly.
function(unichain_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "PUBLIC;PRIVATE;LIGHT")
  set(target unichain_${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} src/*.cpp)
  add_library(${target} STATIC ${sources})
  add_library(unichain::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} UNITY_BUILD_MODE GROUP)
  target_include_directories(${target}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
    PRIVATE src)
  target_link_libraries(${target} PUBLIC ${layer_PUBLIC} PRIVATE fmt::fmt ${layer_PRIVATE})
  unichain_compile_options(${target})

  # The linker keeps the first copy of an inline function, so the fully optimised unit comes first.
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP full)
  list(JOIN layer_LIGHT "|" light)
  list(FILTER sources INCLUDE REGEX "^src/(${light})[/.]")
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP light)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_light_cxx.cxx
    PROPERTIES COMPILE_OPTIONS -Og)
endfunction()

# Sets `variable` to C++ pairs of a name and a text, one for each file that matches the pattern.
function(unichain_named_texts variable pattern)
  file(GLOB paths CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${pattern})
  set(pairs "")
  foreach(path ${paths})
    cmake_path(GET path STEM name)
    file(READ ${path} text)
    string(APPEND pairs "{\"${name}\", R\"file(${text})file\"},\n")
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
  set(${variable} "${pairs}" PARENT_SCOPE)
endfunction()
