/*
 * Each kernel has its own copy of the functions that it calls, so a function has no one address. A number made from its
 * name stands in, which means the same in every kernel. A call through a pointer chooses among the functions of its
 * type whose address is taken, and is inlined and vectorized like any other code:
 *
 *     r = p(x)   =>   switch (p) { case number(f): r = f(x); break;  case number(g): r = g(x); break;  default: fail }
 *
 * If f itself calls through a pointer of its own type, as a virtual function that calls another does, that choice
 * includes f and looks recursive. cycle.c removes such cycles.
 */
#include "compiler/frontend/function_pointers.h"

#include "abi/program/digest.h"
#include "bridge/support.h"
#include "compiler/frontend/cycle.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/map.h"
#include "compiler/ir/module.h"
#include "compiler/ir/registry.h"
#include "compiler/ir/walk.h"

/* Like an address: C++ keeps flags in the low bits of a pointer to a member, and programs tags in the high ones. */
#define NUMBER_MASK UINT64_C(0x7ffffffffff0)

struct candidate {
    LLVMValueRef function;
    LLVMValueRef number;
};

struct lowering {
    struct pass *pass;
    LIST(struct candidate) targets;
    LIST(LLVMValueRef) choosers;
    struct map chooser_of_type;
    struct map is_chooser;
};

static bool is_indirect_call(LLVMValueRef instruction)
{
    LLVMValueRef callee = LLVMIsACallInst(instruction) ? LLVMGetCalledValue(instruction) : NULL;
    if (!callee || LLVMIsAGlobalValue(callee) || LLVMIsAInlineAsm(callee))
        return false;
    /* One unit of a link may call what another defines as a variable. */
    bool is_variable = LLVMIsAConstantExpr(callee) && LLVMIsAGlobalVariable(LLVMGetOperand(callee, 0));
    return !is_variable && !LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(instruction));
}

static void number_functions(struct lowering *lowering)
{
    struct pass *pass = lowering->pass;
    struct map taken = {0};
    FOR_FUNCTIONS (function, pass->module) {
        if (!bridge_is_address_taken(function))
            continue;
        uint64_t bits = digest_of(bytes_of_string(ir_name(function))).low & NUMBER_MASK;
        while (!bits || map_get(&taken, constant_i64(pass, (int64_t)bits)))
            bits += NUMBER_MASK & -NUMBER_MASK;
        LLVMValueRef number = constant_i64(pass, (int64_t)bits);
        map_put(pass->arena, &taken, number, function);
        bridge_replace_address(function, LLVMConstIntToPtr(number, LLVMTypeOf(function)));
        /* A table of virtual functions may list some that are never called and so not defined. */
        if (!LLVMIsDeclaration(function))
            LIST_PUSH(pass->arena, lowering->targets, (struct candidate){function, number});
    }
}

static LLVMBasicBlockRef add_call(struct pass *pass, LLVMValueRef chooser, LLVMValueRef function)
{
    LLVMBasicBlockRef block = LLVMAppendBasicBlockInContext(pass->context, chooser, "");
    LLVMPositionBuilderAtEnd(pass->builder, block);
    LLVMValueRef *arguments = ARENA_NEW(pass->arena, LLVMValueRef, LLVMCountParams(chooser));
    LLVMGetParams(chooser, arguments);
    emit_function_end(pass, ir_call_function(pass->builder, function, arguments));
    return block;
}

/* Takes the arguments of a call of `type`, and then the pointer. */
static LLVMValueRef declare_chooser(struct pass *pass, LLVMTypeRef type)
{
    unsigned count = LLVMCountParamTypes(type);
    LLVMTypeRef *parameters = ARENA_NEW(pass->arena, LLVMTypeRef, count + 1);
    LLVMGetParamTypes(type, parameters);
    parameters[count] = integer_type(pass, 64);
    LLVMValueRef chooser = LLVMAddFunction(pass->module, "call.through.pointer",
                                           LLVMFunctionType(LLVMGetReturnType(type), parameters, count + 1, false));
    LLVMSetLinkage(chooser, LLVMInternalLinkage);
    LLVMSetFunctionCallConv(chooser, LLVMSPIRFUNCCallConv);
    /* What it calls may have barriers. */
    add_attribute(pass, chooser, LLVMAttributeFunctionIndex, "convergent", 0);
    return chooser;
}

static LLVMValueRef chooser_of(struct lowering *lowering, LLVMTypeRef type)
{
    struct pass *pass = lowering->pass;
    LLVMValueRef chooser = map_get(&lowering->chooser_of_type, type);
    if (chooser)
        return chooser;
    chooser = declare_chooser(pass, type);
    map_put(pass->arena, &lowering->chooser_of_type, type, chooser);
    map_put(pass->arena, &lowering->is_chooser, chooser, chooser);
    LIST_PUSH(pass->arena, lowering->choosers, chooser);

    LLVMSetCurrentDebugLocation2(pass->builder, NULL);
    LLVMBasicBlockRef entry = LLVMAppendBasicBlockInContext(pass->context, chooser, "");
    LLVMBasicBlockRef unknown = LLVMAppendBasicBlockInContext(pass->context, chooser, "");
    LLVMPositionBuilderAtEnd(pass->builder, unknown);
    emit_failed_call(pass, "it points to no function of this program and type");
    emit_function_end(pass, NULL);
    LLVMPositionBuilderAtEnd(pass->builder, entry);
    LLVMValueRef choice = LLVMBuildSwitch(pass->builder, LLVMGetLastParam(chooser), unknown, 0);
    for (size_t i = 0; i < lowering->targets.count; i++) {
        LLVMValueRef function = lowering->targets.items[i].function;
        if (LLVMGlobalGetValueType(function) == type)
            LLVMAddCase(choice, lowering->targets.items[i].number, add_call(pass, chooser, function));
    }
    return chooser;
}

static void call_chooser(struct lowering *lowering, LLVMValueRef call)
{
    struct pass *pass = lowering->pass;
    LLVMValueRef chooser = chooser_of(lowering, LLVMGetCalledFunctionType(call));
    unsigned count = LLVMGetNumArgOperands(call);
    LLVMValueRef *arguments = ARENA_NEW(pass->arena, LLVMValueRef, count + 1);
    for (unsigned i = 0; i < count; i++)
        arguments[i] = LLVMGetOperand(call, i);
    LLVMPositionBuilderBefore(pass->builder, call);
    arguments[count] = LLVMBuildPtrToInt(pass->builder, LLVMGetCalledValue(call), integer_type(pass, 64), "");
    replace_instruction(call, ir_call_function(pass->builder, chooser, arguments));
}

void lower_function_pointers(struct pass *pass)
{
    struct lowering lowering = {.pass = pass};
    number_functions(&lowering);
    FOR_FUNCTIONS (function, pass->module)
        FOR_FUNCTION_INSTRUCTIONS (instruction, function)
            if (is_indirect_call(instruction))
                call_chooser(&lowering, instruction);
    for (size_t i = 0; i < lowering.choosers.count; i++)
        cycle_break(pass, lowering.choosers.items[i], &lowering.is_chooser);
}

NAMED_PASS(function_pointers, .on_module = lower_function_pointers);
