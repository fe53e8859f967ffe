#!/usr/bin/env bash
# build.sh [MESON OPTIONS]
# Builds weftcl into $PREFIX with private copies of the libraries that it needs. All three packages come from this.
set -euo pipefail

source=$(cd "$(dirname "$0")" && pwd)
folder=${WEFTCL_BUILD_FOLDER:-$source/build-package}
export CC=${CC:-clang} CXX=${CXX:-clang++} CC_LD=${CC_LD:-lld} CXX_LD=${CXX_LD:-lld}

meson setup --reconfigure --prefix "$PREFIX" "$@" "$folder" "$source"
meson install -C "$folder"
python "$source/recipe/bundle.py" "$PREFIX"
