#!/bin/sh
# Registers the FPGA emulator that was unpacked here, for the whole system. Takes the flags of `weftcl register`.
exec "$(dirname "$0")/bin/weftcl" register --fpga "$@"
