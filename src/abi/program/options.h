/* The options of clBuildProgram, clCompileProgram and clLinkProgram, split into words as Intel's runtime does. */
#ifndef WEFTCL_ABI_PROGRAM_OPTIONS_H
#define WEFTCL_ABI_PROGRAM_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Stored in binaries. An option also sets the flags of those that it implies. */
enum option_flag {
    OPTION_DEBUG = 1 << 0,
    OPTION_NO_OPTIMIZE = 1 << 1,
    OPTION_DENORMS_ARE_ZERO = 1 << 2,
    OPTION_CORRECT_DIVIDE_SQRT = 1 << 3,
    OPTION_MAD = 1 << 4,
    OPTION_NO_SIGNED_ZEROS = 1 << 5,
    OPTION_UNSAFE_MATH = 1 << 6,
    OPTION_FINITE_MATH = 1 << 7,
    OPTION_RELAXED_MATH = 1 << 8,
    OPTION_UNIFORM_GROUPS = 1 << 9,
    OPTION_ARGUMENT_INFO = 1 << 10,
    OPTION_CREATE_LIBRARY = 1 << 11,
    OPTION_ENABLE_LINK_OPTIONS = 1 << 12,
    /* No option sets this: some of the program is SPIR-V or an ahead-of-time image. */
    OPTION_FROM_IL = 1 << 13,
    /* The program is for the FPGA emulator. */
    OPTION_FPGA = 1 << 14,
};

enum {
    OPTIONS_OF_INEXACT_MATH = OPTION_DENORMS_ARE_ZERO | OPTION_MAD | OPTION_NO_SIGNED_ZEROS | OPTION_UNSAFE_MATH |
                              OPTION_FINITE_MATH | OPTION_RELAXED_MATH,
};

enum option_stage { STAGE_COMPILE = 1 << 0, STAGE_LINK = 1 << 1 };

struct build_options {
    uint32_t flags; /* enum option_flag */
    /* What follows -cl-std=, one of CL1.0 to CL3.1, CLC++, CLC++1.0 and CLC++2021; NULL when it is not given. */
    const char *standard;
    /* What follows -s: the file that the source came from, for logs and debuggers; or NULL. */
    const char *source_name;
    /* In order, the words that Clang's -cc1 takes as they are: -D, -U, -I, warnings and math options. */
    const char **words;
    size_t word_count;
    char error[160];
};

/* On failure `error` names the cause, and `words` is NULL if that is a lack of memory. Call options_free() either way.
 * `text` may be NULL. */
bool options_parse(struct build_options *options, const char *text, enum option_stage stage);
void options_free(struct build_options *options);

#endif
