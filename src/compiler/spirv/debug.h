/* The operands of debug instructions. A missing or senseless one reads as 0, or as an id that is not defined. */
#ifndef WEFTCL_COMPILER_SPIRV_DEBUG_H
#define WEFTCL_COMPILER_SPIRV_DEBUG_H

#include "compiler/spirv/reader.h"

struct id *spv_debug_id(struct reader *reader, const struct id *instruction, size_t index);
const char *spv_debug_text(struct reader *reader, const struct id *instruction, size_t index);
/* An operand that is the id of a constant in every debug instruction set. */
uint64_t spv_debug_constant(struct reader *reader, const struct id *instruction, size_t index);
/* An operand that is a literal in OpenCL.DebugInfo.100. */
uint64_t spv_debug_number(struct reader *reader, const struct id *instruction, size_t index);

/* Tells the debugger of the variable that a DebugDeclare in the current block names. */
void spv_declare_variable(struct reader *reader, const struct id *declaration);

#endif
