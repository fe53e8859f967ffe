#include "target/back_end.h"

#include <llvm-c/Support.h>
#include <llvm-c/Target.h>

/* LLVM aligns a vector to its size, rounded up to a power of two, as spir64 does. */
const struct back_end target_back_end = {
    .name = "aarch64",
    .triple = "aarch64-unknown-linux-gnu",
    .base_cpu = "generic",
    .fullest_cpu = "neoverse-v1",
    .layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
};

void target_initialize_back_end(void)
{
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    LLVMInitializeAArch64AsmParser();

    static const char *const options[] = {
        "weftcl-compiler",
        /* Unoptimized code gets the instruction selector that it gets on x86. */
        "-global-isel=false",
        /* Trying to fold increments into each access takes cubic time where a block has many from one pointer. */
        "-has-predecessor-max-steps=256",
    };
    LLVMParseCommandLineOptions(sizeof options / sizeof *options, options, NULL);
}
