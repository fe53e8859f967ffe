#!/usr/bin/env bash
# Runs PyOpenCL's own tests, from the source distribution of the installed version. Arguments go to pytest.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "$here/../../build" && pwd)
version=$(python -c 'import pyopencl; print(pyopencl.VERSION_TEXT)')
suite=$build/clients/pyopencl-$version/test

if [[ ! -d $suite ]]; then
    python -m pip download --quiet --no-deps --no-binary pyopencl --dest "$build/clients" "pyopencl==$version"
    tar -xzf "$build/clients/pyopencl-$version.tar.gz" -C "$build/clients" "pyopencl-$version"/{test,pyproject.toml}
fi

XDG_CACHE_HOME=$(mktemp -d)
trap 'rm -rf "$XDG_CACHE_HOME"' EXIT
export XDG_CACHE_HOME OCL_ICD_VENDORS=$build/vendors PYOPENCL_TEST=weftcl PYOPENCL_CTX=weftcl
cd "$suite"
# test_xdg_cache_home fails on every runtime.
PYTHONPATH=$here python -m pytest -p pyopencl_alias -q -rfEs -k 'not test_xdg_cache_home' "$@"
