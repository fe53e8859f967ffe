#include "compiler/check/check.h"

#include <string.h>

#include "compiler/check/checker.h"
#include "compiler/frontend/ir.h"
#include "compiler/library/library.h"
#include "compiler/support/emit.h"
#include "compiler/support/walk.h"

static void mark_all(struct checker *checker, LLVMValueRef function, const char *kind)
{
    FOR_FUNCTION_INSTRUCTIONS (instruction, function)
        check_mark(checker, instruction, kind);
}

/* Only a built-in with a pointer parameter can go wrong through the user's fault. */
static void prepare_builtin(struct checker *checker, LLVMValueRef function)
{
    if (!strstr(ir_name(function), ".*"))
        mark_all(checker, function, CHECK_TRUSTED);
    else if (ir_name_starts(function, "cl.async_"))
        mark_all(checker, function, CHECK_UNRACED);
    if (ir_name_starts(function, "cl.sub_group_barrier."))
        checker->syncs_sub_groups = true;
}

/* An object can be followed only as far as the code is inlined. */
static void inline_everything(struct checker *checker)
{
    struct pass *pass = checker->pass;
    FOR_FUNCTIONS (function, pass->module) {
        if (LLVMIsDeclaration(function))
            continue;
        if (function != checker->kernel && library_has(pass->arena, ir_name(function))) {
            prepare_builtin(checker, function);
            continue;
        }
        check_mark_barriers(checker, function);
        remove_attribute(function, LLVMAttributeFunctionIndex, "optnone");
        remove_attribute(function, LLVMAttributeFunctionIndex, "noinline");
        add_attribute(pass, function, LLVMAttributeFunctionIndex, "alwaysinline", 0);
    }
    pass_run_llvm(pass, NULL, "always-inline,globaldce,function(unreachableblockelim,mem2reg)");
}

void add_checks(struct pass *pass, LLVMValueRef kernel)
{
    struct checker checker = {.pass = pass, .kernel = kernel};
    inline_everything(&checker);
    check_constant_accesses(&checker);
    /* Pointers that were kept in structs become values, whose origin is plain to see. */
    pass_run_llvm(pass, kernel, "sroa<preserve-cfg>");
    check_barriers(&checker);
    check_accesses(&checker);
}
