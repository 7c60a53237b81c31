#!/usr/bin/env bash
# wheels.sh VERSION...: builds a wheel in dist/ for each of these Pythons, which it installs into .pythons.
set -euo pipefail
cd "$(dirname "$0")/.."

# So that pip builds with the toolchain, and ccache has the objects of `make build`.
export PATH=$PWD/.toolchain/bin:$PATH CXX=$PWD/.toolchain/bin/g++
unset PYTHONPATH

mkdir -p .pythons
for version in "$@"; do
  {
    sed '/^dependencies:/q' environment.yml
    echo "  - python=$version"
    grep -E '^  - (pip|scikit-build-core)=' environment.yml
  } > ".pythons/$version.yml"
  scripts/toolchain.sh ".pythons/$version.yml" ".pythons/$version"
  tag=cp${version/./}
  abi=$tag
  [[ $version == 3.1[01] ]] || abi=abi3
  ".pythons/$version/bin/python" -m pip wheel . --wheel-dir dist --no-build-isolation --no-deps --no-index \
    --config-settings cmake.define.CMAKE_CXX_COMPILER_LAUNCHER=ccache \
    --config-settings "wheel.tags=$tag-$abi-manylinux_2_28_$(uname -m)"
done
