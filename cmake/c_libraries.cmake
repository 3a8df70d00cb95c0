# These ship no CMake package. Arb is a library of its own beside FLINT 2, and a part of FLINT 3.
set(unichain_arb_names flint-arb arb flint)
foreach(library glpk gmp flint arb)
  if(NOT TARGET unichain::c_${library})
    find_path(UNICHAIN_${library}_INCLUDE_DIR NAMES flint/${library}.h ${library}.h REQUIRED)
    find_library(UNICHAIN_${library}_LIBRARY NAMES ${unichain_${library}_names} ${library} REQUIRED)
    add_library(unichain::c_${library} UNKNOWN IMPORTED)
    set_target_properties(unichain::c_${library} PROPERTIES
      IMPORTED_LOCATION ${UNICHAIN_${library}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${UNICHAIN_${library}_INCLUDE_DIR})
  endif()
endforeach()
