#!/bin/sh
# Stands in for weftcl-compiler in `weftcl matrix`. The CPU model is in QEMU_CPU.
echo "# compiler: emulated" >&2
exec qemu-x86_64 "$(dirname "$0")/weftcl-compiler" "$@"
