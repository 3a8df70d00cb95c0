find_package(Eigen3 REQUIRED NO_MODULE)
find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS iostreams)
find_package(nlohmann_json 3.11 REQUIRED CONFIG)
find_package(fmt REQUIRED CONFIG)
find_package(TBB REQUIRED CONFIG)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
include(${CMAKE_CURRENT_LIST_DIR}/c_libraries.cmake)

# These two are headers alone, which not every package manager has. docs/install.md says what a
# build without them lacks.
find_path(UNICHAIN_SPECTRA_DIR Spectra/SymEigsSolver.h)
find_path(UNICHAIN_GNUPLOT_IOSTREAM_DIR gnuplot-iostream.h)
