#!/usr/bin/env bash
# Builds the design in sycl-fpga/ with the last DPC++ on conda-forge that has -fintelfpga, and runs it on the FPGA
# emulator. That DPC++ is installed under build/clients, unless DPCPP_FPGA_PREFIX names an installation.
set -euo pipefail

source=$(cd "$(dirname "$0")/sycl-fpga" && pwd)/pipeline.cpp
build=$(cd "$(dirname "$0")/../../build" && pwd)
dpcpp=${DPCPP_FPGA_PREFIX:-$build/clients/dpcpp-fpga}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ ! -x $dpcpp/bin/icpx ]]; then
    "$WEFTCL_CONDA" create --yes --quiet --prefix "$dpcpp" --override-channels --channel conda-forge \
        dpcpp_linux-64=2024.2.1
fi

export XDG_CACHE_HOME=$work OCL_ICD_VENDORS=$build/vendors SYCL_DEVICE_ALLOWLIST='' CL_CONFIG_DEVICES=fpga-emu
export WEFTCL_FPGA_PLATFORM_NAME='Intel(R) FPGA Emulation Platform for OpenCL(TM)'
cd "$work"

echo "== FPGA pipeline"
# Linking builds the kernels on the emulator. With the build environment on PATH, icpx would take that linker.
CONDA_PREFIX=$dpcpp PATH=$dpcpp/bin:/usr/bin:/bin icpx -fsycl -fintelfpga "$source" -o pipeline -Wl,-rpath,"$dpcpp/lib"
./pipeline | tee output
grep -q '^weftcl' output

WEFTCL_FPGA_DEADLOCK_TIMEOUT=1 ./pipeline deadlock 2>report
grep 'pipeline.cpp:[0-9]*: kernel .*starves.* waits to read pipe<.*nothing_id' report || {
    cat report
    exit 1
}
echo "pass deadlock"
