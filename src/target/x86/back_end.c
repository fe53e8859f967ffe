#include "target/back_end.h"

#include <llvm-c/Target.h>

/* LLVM aligns a vector to its size, rounded up to a power of two, as spir64 does. */
const struct back_end target_back_end = {
    .name = "x86-64",
    .triple = "x86_64-unknown-linux-gnu",
    .base_cpu = "x86-64",
    .fullest_cpu = "x86-64-v4",
    .layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    .mask_class_prefix = "VK",
};

void target_initialize_back_end(void)
{
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
}
