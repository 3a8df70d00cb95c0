# shellcheck shell=bash
# Sourced by the other scripts.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# A package is named DEBIAN:CONDA, or by the one name that it has in both. An empty side needs none.
build_packages=(g++:gxx :sysroot_linux-64=2.28 cmake ninja-build:ninja libeigen3-dev:eigen
  libglpk-dev:glpk libboost-iostreams-dev:libboost-devel
  nlohmann-json3-dev:nlohmann_json libfmt-dev:fmt libgmp-dev:gmp libflint-dev:libflint
  libtbb-dev:tbb-devel libspectra-dev: libgnuplot-iostream-dev: libopenmpi-dev: openmpi-bin:
  zlib1g-dev:zlib fonts-dejavu-core:font-ttf-dejavu fontconfig)
[[ $(uname -sm) == "Linux x86_64" ]] || unset 'build_packages[1]'

# Where conda-forge's packages go. Once it exists, the build keeps to it.
tools=$root/build/tools
python=/usr/bin/python3
cmake_options=()

fail() {
  echo "$*" >&2
  exit 1
}

# Makes the environment FOLDER, or adds to it, so that it has the named packages of conda-forge.
conda_environment() {
  local folder=$1 conda action=create missing=() package log
  shift
  for package in "$@"; do
    compgen -G "$folder/conda-meta/${package%%=*}-[0-9]*.json" >/dev/null || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  conda=$(type -P micromamba || type -P mamba || type -P conda || echo "${MAMBA_EXE:-${CONDA_EXE:-}}")
  [[ $conda ]] || fail "This needs micromamba, mamba or conda on PATH: see docs/install.md."
  [[ ! -d $folder/conda-meta ]] || action=install
  echo "Installing ${missing[*]} in $folder" >&2
  log=$("$conda" "$action" --yes --prefix "$folder" --override-channels --channel conda-forge \
    "${missing[@]}" 2>&1) || fail "$log"
}

# Fails if some of the named Debian packages are missing, and cannot be installed without a password.
debian_packages() {
  local missing=() package as_root=()
  for package in "$@"; do
    [[ -z $package || $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo --non-interactive)
  if ! "${as_root[@]}" apt-get --version &>/dev/null; then
    echo "Without root and apt, these cannot be installed: ${missing[*]}" >&2
    return 1
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 || exit
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 || exit
}

# Builds with the compiler and the libraries of the environment FOLDER, and none of the system's.
build_with() {
  export PATH=$1/bin:$PATH CXX=$1/bin/g++
  python=$1/bin/python
  cmake_options=("-DCMAKE_PREFIX_PATH=$1" "-DCMAKE_FIND_ROOT_PATH=$1"
    -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}"=ONLY" -DUNICHAIN_WITH_MPI=OFF)
}

# Installs the named packages from Debian, or failing that from conda-forge.
install_packages() {
  local names
  if [[ ! -d $tools && ${UNICHAIN_TOOLS:-} != conda ]]; then
    debian_packages "${@%%:*}" && return
  fi
  # A build that began with the system's compiler starts again.
  [[ -d $tools ]] || rm -f "$root"/build*/{CMakeCache.txt,build.ninja}
  read -ra names <<<"${*##*:}"
  conda_environment "$tools" "${names[@]}"
  build_with "$tools"
}

install_build_packages() {
  # conda-forge's gnuplot brings a Python, and the newest may lack the packages of the tests.
  set -- "${build_packages[@]}" :gnuplot :python=3.12 "$@"
  # Any of Debian's gnuplot packages will do, and they conflict with one another.
  command -v gnuplot >/dev/null || set -- "$@" gnuplot-nox:
  install_packages "$@"
  # FLINT 3 has Arb inside it.
  [[ -d $tools || -f /usr/include/flint/arb.h ]] || install_packages "$@" libflint-arb-dev:
}

# Also sets `everything`, the CMake options of a build with all its tests and warnings.
install_test_packages() {
  install_build_packages glpk-utils: libboost-test-dev: libbenchmark-dev:benchmark \
    pybind11-dev:pybind11 python3-dev: python3-numpy:numpy python3-scipy:scipy \
    python3-pytest:pytest python3-pandas:pandas python3-numba:numba texlive-latex-recommended: \
    poppler-utils:poppler coq: :gymnasium=1
  # shellcheck disable=SC2034  # for the scripts that source this one
  everything=(-DUNICHAIN_{WERROR,BUILD_TESTS,BUILD_BENCHMARKS,BUILD_PYTHON}"=ON"
    "-DPython_EXECUTABLE=$python")
}

# Arguments are a preset and CMake options. It is silent unless it fails.
configure() {
  local log
  log=$(cd "$root" && cmake --preset "$@" "${cmake_options[@]}" 2>&1) || fail "$log"
}

build() {
  cmake --build "$root/build" --parallel "$(nproc)" "$@" -- -k 0 >&2
}
