/* The headers that the compiler embeds. */
#ifndef WEFTCL_COMPILER_FRONTEND_HEADERS_H
#define WEFTCL_COMPILER_FRONTEND_HEADERS_H

#include "bridge/clang.h"

/* Clang's own, with the types and macros of OpenCL C. */
extern const struct clang_file base_header;
/* Functions of extensions that Clang does not declare by itself. */
extern const struct clang_file extension_header;
/* bfloat16 and the sigmoid. It needs the one before. */
extern const struct clang_file intel_numbers_header;
/* The dialect of the FPGA emulator. Its macros are not meant for the other headers. */
extern const struct clang_file fpga_header;

#endif
