/* The command line of the offline compiler. */
#ifndef WEFTCL_COMPILER_DRIVER_COMMAND_LINE_H
#define WEFTCL_COMPILER_DRIVER_COMMAND_LINE_H

#include "abi/variant.h"
#include "target/target.h"

enum emitted { EMIT_NOTHING, EMIT_BINARY, EMIT_PORTABLE, EMIT_SCALAR, EMIT_IR, EMIT_ASSEMBLY, EMIT_COUNT };

struct command_line {
    const char *input;
    const char *output; /* NULL for standard output */
    const char *options;
    const char *kernel; /* NULL for all */
    const char *passes;
    struct target target;
    struct kernel_variant variant;
    enum emitted emitted;
    bool reports;
    bool is_for_fpga;
};

/* Exits after --help, and with a message and status 2 after a mistake. */
struct command_line command_line_parse(int argc, char **argv);

#endif
