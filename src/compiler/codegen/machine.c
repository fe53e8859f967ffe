#include "compiler/codegen/machine.h"

#include <llvm-c/Support.h>
#include <string.h>

#include "compiler/frontend/ir.h"
#include "compiler/lower/retarget.h"
#include "compiler/support/walk.h"

void machine_initialize(void)
{
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();

    static const char *const options[] = {
        "weftcl-compiler",
        /* Cores that run out of order gain nothing from a second scheduling. */
        "-disable-post-ra",
    };
    LLVMParseCommandLineOptions(ARRAY_LEN(options), options, NULL);
}

static struct vector_unit vector_unit_of(const struct target *target)
{
    bool is_amd = strncmp(target->name, "znver", strlen("znver")) == 0 || strstr(target->name, "dver") ||
                  strstr(target->name, "tver");
    bool has_avx2 = target_has(target, TARGET_AVX2);
    bool is_before_skylake = strcmp(target->name, "haswell") == 0 || strcmp(target->name, "broadwell") == 0;
    return (struct vector_unit){
        .register_bytes = target_float_lanes(target) * (unsigned)sizeof(float),
        .has_avx2 = has_avx2,
        .has_fma = target_has(target, TARGET_FMA),
        .has_fast_gather = has_avx2 && !is_amd && !is_before_skylake,
        .has_fast_masked_store = target_has(target, TARGET_AVX512F) || (target_has(target, TARGET_AVX) && !is_amd),
    };
}

static LLVMTargetMachineRef create_machine(const struct target *target, bool is_debugged)
{
    char features[TARGET_FEATURE_STRING_BYTES];
    target_feature_string(target, features);
    return LLVMCreateTargetMachine(LLVMGetTargetFromName("x86-64"), NATIVE_TRIPLE, TARGET_BASE_CPU, features,
                                   is_debugged ? LLVMCodeGenLevelNone : LLVMCodeGenLevelDefault, LLVMRelocPIC,
                                   LLVMCodeModelSmall);
}

void machine_select(struct pass *pass, const struct target *target)
{
    /* A worker serves one host, and so nearly always one target. */
    static struct {
        struct target target;
        bool is_debugged;
        LLVMTargetMachineRef machine;
        LLVMTargetDataRef layout;
    } current;

    if (!current.layout)
        current.layout = LLVMCreateTargetData(NATIVE_LAYOUT);
    if (!current.machine || current.is_debugged != pass->is_debugged ||
        memcmp(&current.target, target, sizeof *target) != 0) {
        LLVMDisposeTargetMachine(current.machine);
        current.machine = create_machine(target, pass->is_debugged);
        current.target = *target;
        current.is_debugged = pass->is_debugged;
    }
    pass->machine = current.machine;
    pass->layout = current.layout;
    pass->unit = vector_unit_of(target);
}

static void set_attribute(struct pass *pass, LLVMValueRef function, const char *name, const char *value)
{
    LLVMAddAttributeAtIndex(
        function, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(pass->context, name, (unsigned)strlen(name), value, (unsigned)strlen(value)));
}

void machine_tune(struct pass *pass, const struct target *target)
{
    FOR_FUNCTIONS (function, pass->module) {
        if (LLVMIsDeclaration(function))
            continue;
        set_attribute(pass, function, "tune-cpu", target->name);
        set_attribute(pass, function, "prefer-vector-width", "512");
        /* A large frame must meet the guard page of its thread, not jump over it. */
        set_attribute(pass, function, "probe-stack", "inline-asm");
    }
}

struct bytes machine_emit(struct pass *pass, LLVMModuleRef module, LLVMCodeGenFileType type)
{
    char *message;
    LLVMMemoryBufferRef buffer;
    if (!LLVMTargetMachineEmitToMemoryBuffer(pass->machine, module, type, &message, &buffer))
        return ir_take_buffer(pass->arena, buffer);
    PASS_FAIL(pass, "%s", message);
    LLVMDisposeMessage(message);
    return (struct bytes){0};
}
