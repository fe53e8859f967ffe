#!/bin/sh
# Stands in for weftcl-compiler in `weftcl matrix`. The emulator is in QEMU, and its model in QEMU_CPU.
echo "# compiler: emulated" >&2
exec "$QEMU" "$(dirname "$0")/weftcl-compiler" "$@"
