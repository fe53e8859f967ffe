/* How LLVM is set up for the instruction set. Only the compiler links this. */
#ifndef WEFTCL_TARGET_BACK_END_H
#define WEFTCL_TARGET_BACK_END_H

#include <stddef.h>

struct back_end {
    /* As LLVMGetTargetFromName() takes it. */
    const char *name;
    const char *triple;
    /* LLVM's "target-cpu". It implies no optional feature, so all that code may use is in target_feature_string(). */
    const char *base_cpu;
    /* A CPU whose assembler takes all the instructions that any target may use. */
    const char *fullest_cpu;
    /* It must lay out OpenCL's types as portable IR does. */
    const char *layout;
    /* How the names of LLVM's classes of mask registers begin, or NULL. */
    const char *mask_class_prefix;
};

extern const struct back_end target_back_end;

void target_initialize_back_end(void);

#endif
