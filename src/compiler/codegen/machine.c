#include "compiler/codegen/machine.h"

#include <llvm-c/Support.h>
#include <string.h>

#include "abi/kernel.h"
#include "bridge/emitter.h"
#include "bridge/ir.h"
#include "bridge/masked_loads.h"
#include "bridge/optimizer.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/module.h"
#include "compiler/ir/walk.h"
#include "compiler/strategy/tier.h"
#include "target/back_end.h"

enum { MAX_COLD_BLOCK = 1000 };

void machine_initialize(void)
{
    target_initialize_back_end();
    if (target_back_end.mask_class_prefix)
        bridge_keep_masked_loads(target_back_end.mask_class_prefix);

    static const char *const options[] = {
        "weftcl-compiler",
        /* Cores that run out of order gain nothing from a second scheduling. */
        "-disable-post-ra",
        /* For loop-data-prefetch. Hardware follows shorter strides by itself. The distance counts instructions. */
        "-prefetch-distance=400",
        "-min-prefetch-stride=1024",
        "-cache-line-size=64",
        "-max-prefetch-iters-ahead=64",
    };
    LLVMParseCommandLineOptions(ARRAY_LEN(options), options, NULL);
}

/* A compiler serves one host, and so nearly always one target. */
static struct {
    struct target target;
    LLVMTargetMachineRef machines[LLVMCodeGenLevelAggressive + 1];
    /* Of optimized objects, as the last one left them. */
    struct emitter *baseline_emitter;
    struct emitter *hot_emitter;
    LLVMTargetDataRef layout;
} current;

static LLVMTargetMachineRef machine_at(LLVMCodeGenOptLevel level)
{
    if (!current.machines[level]) {
        char features[TARGET_FEATURE_STRING_BYTES];
        target_feature_string(&current.target, features);
        current.machines[level] =
            LLVMCreateTargetMachine(LLVMGetTargetFromName(target_back_end.name), target_back_end.triple,
                                    target_back_end.base_cpu, features, level, LLVMRelocPIC, LLVMCodeModelSmall);
    }
    return current.machines[level];
}

void machine_select(struct pass *pass, const struct target *target)
{
    /* A layout remembers structs by the address of their type, so it must not serve two contexts. */
    LLVMDisposeTargetData(current.layout);
    current.layout = LLVMCreateTargetData(target_back_end.layout);
    if (memcmp(&current.target, target, sizeof *target) != 0) {
        current.target = *target;
        bridge_emitter_dispose(current.baseline_emitter);
        bridge_emitter_dispose(current.hot_emitter);
        current.baseline_emitter = current.hot_emitter = NULL;
        for (size_t i = 0; i < ARRAY_LEN(current.machines); i++) {
            bridge_forget_optimizer(current.machines[i]);
            LLVMDisposeTargetMachine(current.machines[i]);
            current.machines[i] = NULL;
        }
    }
    pass->machine = machine_at(LLVMCodeGenLevelDefault);
    pass->layout = current.layout;
    pass->unit = target_vector_unit(target);
}

void machine_tune(struct pass *pass, const struct target *target)
{
    FOR_FUNCTIONS (function, pass->module) {
        if (LLVMIsDeclaration(function))
            continue;
        set_string_attribute(pass, function, LLVMAttributeFunctionIndex, "tune-cpu", target->name);
        set_string_attribute(pass, function, LLVMAttributeFunctionIndex, "prefer-vector-width",
                             arena_format(pass->arena, "%u", 8 * pass->unit.register_bytes));
        /* A large frame must meet the guard page of its thread, not jump over it. */
        set_string_attribute(pass, function, LLVMAttributeFunctionIndex, "probe-stack", "inline-asm");
    }
}

/* The optimizing back end takes quadratic time on huge functions, so they get it only once they have proved hot. */
static LLVMCodeGenOptLevel level_for(const struct pass *pass, LLVMModuleRef module)
{
    bool is_huge = false;
    FOR_FUNCTIONS (function, module) {
        size_t count = 0;
        FOR_FUNCTION_INSTRUCTIONS (instruction, function)
            count++;
        is_huge |= count > tier_of(pass)->max_back_end_size;
    }
    return pass->is_debugged || is_huge ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault;
}

static void mark_hasty(const struct pass *pass, LLVMModuleRef module)
{
    LLVMValueRef symbol = LLVMGetNamedGlobal(module, KERNEL_NEEDS_SYMBOL);
    if (!symbol)
        return;
    struct kernel_needs needs;
    memcpy(&needs, LLVMGetAsString(LLVMGetInitializer(symbol), &(size_t){0}), sizeof needs);
    needs.prospects.is_hasty = true;
    LLVMSetInitializer(symbol, LLVMConstStringInContext2(pass->context, (const char *)&needs, sizeof needs, true));
}

/* Instructions are selected for a whole block at once, in more than linear time. */
static void split_long_blocks(LLVMValueRef function)
{
    LLVMBasicBlockRef entry = LLVMGetEntryBasicBlock(function);
    for (LLVMBasicBlockRef block = LLVMGetLastBasicBlock(function), earlier; block != entry; block = earlier) {
        earlier = LLVMGetPreviousBasicBlock(block);
        unsigned length = 0;
        for (LLVMValueRef at = LLVMGetLastInstruction(block), before; at && !LLVMIsAPHINode(at); at = before) {
            before = LLVMGetPreviousInstruction(at);
            if (++length % MAX_COLD_BLOCK == 0)
                bridge_split_block(at);
        }
    }
}

static bool has_directives(LLVMModuleRef module)
{
    size_t assembly_bytes;
    LLVMGetModuleInlineAsm(module, &assembly_bytes);
    if (assembly_bytes || LLVMGetNamedMetadataNumOperands(module, "llvm.dbg.cu"))
        return true;
    FOR_FUNCTIONS (function, module)
        FOR_FUNCTION_INSTRUCTIONS (call, function)
            if (LLVMIsACallInst(call) && LLVMIsAInlineAsm(LLVMGetCalledValue(call)))
                return true;
    return false;
}

static struct bytes run_back_end(struct pass *pass, LLVMModuleRef module, LLVMCodeGenOptLevel level,
                                 LLVMCodeGenFileType type)
{
    /* Strength reduction takes a twelfth of a first compile, and gains the benchmark's kernels 1%. */
    static const char *const left_to_hot_code[] = {"canon-freeze", "loop-reduce", NULL}, *const none[] = {NULL};
    bool is_hot = tier_of(pass)->is_hot;
    struct emitter **kept = is_hot ? &current.hot_emitter : &current.baseline_emitter;
    /* Assembly statements and debug information may leave state behind, so they get a back end of their own. */
    bool is_ordinary = level == LLVMCodeGenLevelDefault && type == LLVMObjectFile && !has_directives(module);
    struct emitter *emitter =
        is_ordinary && *kept ? *kept : bridge_emitter_create(machine_at(level), type, is_hot ? none : left_to_hot_code);
    struct bytes output = ir_take_buffer(pass->arena, bridge_emit(emitter, module));
    if (is_ordinary)
        *kept = pass->error ? NULL : emitter;
    if (emitter != *kept)
        bridge_emitter_dispose(emitter);
    return output;
}

struct bytes machine_emit(struct pass *pass, LLVMModuleRef module, LLVMCodeGenFileType type)
{
    LLVMCodeGenOptLevel level = level_for(pass, module);
    FOR_FUNCTIONS (function, module)
        if (level == LLVMCodeGenLevelNone && !LLVMIsDeclaration(function))
            split_long_blocks(function);
    /* Windows may overwrite what lies below the stack pointer. One rule everywhere keeps the code the same. */
    FOR_FUNCTIONS (function, module)
        if (!LLVMIsDeclaration(function))
            add_attribute(pass, function, LLVMAttributeFunctionIndex, "noredzone", 0);
    if (level == LLVMCodeGenLevelNone)
        mark_hasty(pass, module);
    return run_back_end(pass, module, level, type);
}
