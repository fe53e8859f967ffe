#!/usr/bin/env bash
# Runs dpctl's own tests and a sample of dpnp's. They are installed from PyPI under build/clients (3 GB), unless
# DPNP_PREFIX names a virtual environment that has them. Arguments go to pytest for dpnp: --one-in 0 runs all.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
build=$(cd "$here/../../build" && pwd)
prefix=${DPNP_PREFIX:-$build/clients/dpnp}
python=$prefix/bin/python

if ! compgen -G "$prefix/lib/python*/site-packages/dpnp" >/dev/null; then
    python -m venv "$prefix"
    "$python" -m pip install --quiet dpctl==0.22.1 dpnp==0.20.0 'numpy<2.5' pytest
fi

XDG_CACHE_HOME=$(mktemp -d)
trap 'rm -rf "$XDG_CACHE_HOME"' EXIT
# The loader that comes with dpnp needs the final slash.
export XDG_CACHE_HOME OCL_ICD_VENDORS=$build/vendors/ PYTHONPATH=$here
unset OCL_ICD_FILENAMES
cd "$prefix"/lib/python*/site-packages

pytest=("$python" -m pytest -p sample_tests -p no:cacheprovider -q -rfE --disable-warnings)
status=0
# These two compile Python extensions, which has nothing to do with the device.
"${pytest[@]}" dpctl/tests -k 'not test_c_headers and not test_cython_api' || status=1
# On AMD's CPUs this one misses its tolerance, with the same bits on Intel's runtime.
"${pytest[@]}" dpnp/tests -k 'not (TestMatvec and test_axes)' --one-in 16 "$@" || status=1
exit $status
