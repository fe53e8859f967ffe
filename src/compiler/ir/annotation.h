/* What Clang makes of `__attribute__((annotate(text, numbers...)))`. */
#ifndef WEFTCL_COMPILER_IR_ANNOTATION_H
#define WEFTCL_COMPILER_IR_ANNOTATION_H

#include "compiler/ir/pass.h"

#define ANNOTATION_LIST "llvm.global.annotations"

struct annotation {
    LLVMValueRef target;
    const char *text;
    /* "FILE:LINE: error: " */
    const char *error_start;
    /* Zeros where there is none. */
    int64_t numbers[3];
    unsigned number_count;
};

/* From an entry of ANNOTATION_LIST, or a call of llvm.var.annotation. */
struct annotation annotation_read(struct pass *pass, LLVMValueRef entry);

#endif
