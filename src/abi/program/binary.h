/* The container of CL_PROGRAM_BINARIES. docs/binary-format.md describes it; format 1 must load for ever. */
#ifndef WEFTCL_ABI_PROGRAM_BINARY_H
#define WEFTCL_ABI_PROGRAM_BINARY_H

#include "abi/program/message.h"

/* The values of CL_PROGRAM_BINARY_TYPE. */
enum binary_type { BINARY_OBJECT = 1, BINARY_LIBRARY = 2, BINARY_EXECUTABLE = 4 };

struct program_binary {
    uint32_t type;         /* enum binary_type */
    uint32_t option_flags; /* enum option_flag */
    const char *options;
    struct bytes ir;
    /* A struct binary_shortcut, which only the compiler with this id may rely on. It may be empty. */
    struct digest compiler;
    struct bytes shortcut;
};

struct binary_code {
    uint32_t kernel; /* an index into the description; the number of kernels stands for the data object */
    struct kernel_variant variant;
    struct bytes object;
};

/* All that can be made again from the IR. Its encoding may change in any release. */
struct binary_shortcut {
    struct program_description description;
    struct target target;
    uint32_t code_count;
    struct binary_code *codes;
};

/* `wire` must be empty. */
void binary_write(struct wire *wire, struct program_binary *binary);
/* NULL, or why this is no valid binary. `binary` points into `file`. */
const char *binary_read(struct bytes file, struct program_binary *binary);

void wire_shortcut(struct wire *wire, struct binary_shortcut *shortcut);

#endif
