/*
 * A tool of the build: turns the bitcode of one file of src/builtins/ into small optimized modules.
 *
 * Opening a module costs time for each function in it, used or not, hence the many modules. Each is written as a line
 * with its size and a word `name:traits:callee:callee...` for each of its functions, followed by its bitcode.
 */
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Support.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/ir/retarget.h"
#include "compiler/ir/walk.h"
#include "compiler/library/name.h"
#include "compiler/library/traits.h"
#include "target/back_end.h"

/* The modules serve every instruction set, so a cross-build can use this tool as it is. */
const struct back_end target_back_end = {.triple = "", .layout = "e-i64:64-i128:128-n8:16:32:64-S128"};

enum { MODULE_MAX_FUNCTIONS = 12, MODULE_MAX_INSTRUCTIONS = 200 };

#define TIDY "sroa<modify-cfg>,early-cse,instcombine<no-verify-fixpoint>,simplifycfg"
static const char pipeline[] =
    "always-inline,globaldce,function(lower-expect," TIDY ",loop(loop-rotate,indvars,loop-unroll-full)," TIDY ",adce),"
    "cgscc(function-attrs),globaldce";

static bool has_attribute(LLVMValueRef function, const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    return LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind) != NULL;
}

static bool is_exported(LLVMValueRef global)
{
    return !LLVMIsDeclaration(global) && LLVMGetLinkage(global) == LLVMExternalLinkage;
}

/* Definitions go first, so that they take the uses of the declarations that share their names. */
static void name_functions(struct pass *pass, bool definitions)
{
    FOR_FUNCTIONS (function, pass->module) {
        const char *name = builtin_name(pass->arena, symbol_name(function));
        if (!name || is_exported(function) != definitions)
            continue;
        if (definitions && LLVMGetNamedFunction(pass->module, name))
            PASS_FAIL(pass, "%s is defined twice; one overload serves all address spaces", name);
        else
            builtin_rename(function, name);
    }
}

static void request_inlining(struct pass *pass)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("alwaysinline", strlen("alwaysinline"));
    FOR_FUNCTIONS (function, pass->module)
        if (!LLVMIsDeclaration(function) && !has_attribute(function, "noinline"))
            LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                    LLVMCreateEnumAttribute(pass->context, kind, 0));
}

/* A table or helper goes into each module that uses it, and linking several of those must keep one copy. */
static void share(struct pass *pass, LLVMValueRef global, const char *file)
{
    if (LLVMIsDeclaration(global))
        return;
    if (!is_exported(global)) {
        const char *name = arena_format(pass->arena, "library.%s.%s", file, symbol_name(global));
        LLVMSetValueName2(global, name, strlen(name));
    }
    LLVMSetLinkage(global, LLVMLinkOnceODRLinkage);
}

static size_t count_instructions(LLVMValueRef function)
{
    size_t count = 0;
    FOR_FUNCTION_INSTRUCTIONS (instruction, function)
        count++;
    return count;
}

static void write_module(struct pass *pass, const LLVMValueRef *functions, size_t count, FILE *output)
{
    LLVMModuleRef module = retarget(pass->module, functions, count);
    LLVMVerifyModule(module, LLVMAbortProcessAction, NULL);
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    fprintf(output, "%zu", LLVMGetBufferSize(bitcode));
    for (size_t i = 0; i < count; i++) {
        struct builtin_traits found = builtin_traits_of(pass, functions[i]);
        fprintf(output, " %s:%u", symbol_name(functions[i]), found.traits);
        for (size_t j = 0; j < found.callees.count; j++)
            fprintf(output, ":%s", symbol_name(found.callees.items[j]));
    }
    fputc('\n', output);
    fwrite(LLVMGetBufferStart(bitcode), 1, LLVMGetBufferSize(bitcode), output);
    LLVMDisposeMemoryBuffer(bitcode);
    LLVMDisposeModule(module);
}

static void write_modules(struct pass *pass, const char *file, FILE *output)
{
    LIST(LLVMValueRef) exported = {0};
    FOR_FUNCTIONS (function, pass->module) {
        if (is_exported(function))
            LIST_PUSH(pass->arena, exported, function);
        share(pass, function, file);
    }
    FOR_GLOBALS (variable, pass->module)
        share(pass, variable, file);

    for (size_t first = 0, count; first < exported.count; first += count) {
        size_t instructions = 0;
        for (count = 0; first + count < exported.count && count < MODULE_MAX_FUNCTIONS; count++) {
            instructions += count_instructions(exported.items[first + count]);
            if (count > 0 && instructions > MODULE_MAX_INSTRUCTIONS)
                break;
        }
        write_module(pass, exported.items + first, count, output);
    }
}

static void pack(struct pass *pass, const char *file, FILE *output)
{
    name_functions(pass, true);
    name_functions(pass, false);
    LLVMModuleRef portable = pass->module;
    pass->module = retarget_module(portable);
    LLVMDisposeModule(portable);

    request_inlining(pass);
    pass_run_llvm(pass, NULL, pipeline);
    write_modules(pass, file, output);
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        fprintf(stderr, "usage: %s NAME INPUT.bc OUTPUT.pack\n", argv[0]);
        return EXIT_FAILURE;
    }
    /* In SIMD lanes both arms of a branch run anyway, and straight-line code can be widened. */
    const char *const options[] = {argv[0], "-phi-node-folding-threshold=16",
                                   "-two-entry-phi-node-folding-threshold=32"};
    LLVMParseCommandLineOptions(ARRAY_LEN(options), options, "");

    struct arena arena = {0};
    struct pass pass = {.arena = &arena, .context = LLVMContextCreate()};
    LLVMContextSetDiscardValueNames(pass.context, true);
    LLVMMemoryBufferRef input = NULL;
    char *message;
    FILE *output = fopen(argv[3], "wb");
    if (LLVMCreateMemoryBufferWithContentsOfFile(argv[2], &input, &message) ||
        LLVMParseBitcodeInContext2(pass.context, input, &pass.module))
        PASS_FAIL(&pass, "cannot read %s", argv[2]);
    else if (output)
        pack(&pass, argv[1], output);
    if (!output || (ferror(output) | fclose(output)))
        PASS_FAIL(&pass, "cannot write %s", argv[3]);

    if (pass.error)
        fprintf(stderr, "%s: %s\n", argv[1], pass.error);
    LLVMDisposeMemoryBuffer(input);
    LLVMContextDispose(pass.context);
    arena_free(&arena);
    return pass.error ? EXIT_FAILURE : EXIT_SUCCESS;
}
