#include "compiler/frontend/reach.h"

#include <string.h>

#include "abi/kernel.h"
#include "bridge/retarget.h"
#include "compiler/fpga/fpga.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/module.h"
#include "compiler/ir/retarget.h"
#include "compiler/ir/walk.h"
#include "compiler/library/library.h"
#include "compiler/lower/lower.h"

/* A hundred times what a kernel of 20,000 lines has. Calls that nest and fan out get there with a few lines. */
enum { MAX_INLINED_INSTRUCTIONS = 20000000 };

struct edge {
    LLVMValueRef target;
    LLVMValueRef instruction; /* NULL in an initializer */
    bool is_call;
};

/* A function or variable. */
struct node {
    uint32_t traits;
    uint64_t private_bytes;
    uint64_t instructions;
    uint64_t inlined_instructions;
    LIST(struct edge) edges;
    unsigned visit;
};

static bool holds_shared_pointer(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMPointerTypeKind:
        return LLVMGetPointerAddressSpace(type) != SPACE_PRIVATE && LLVMGetPointerAddressSpace(type) != SPACE_LOCAL;
    case LLVMArrayTypeKind:
    case LLVMVectorTypeKind: return holds_shared_pointer(LLVMGetElementType(type));
    case LLVMStructTypeKind:
        for (unsigned i = 0; i < LLVMCountStructElementTypes(type); i++)
            if (holds_shared_pointer(LLVMStructGetTypeAtIndex(type, i)))
                return true;
        return false;
    default: return false;
    }
}

static bool makes_pointer(LLVMValueRef instruction)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    return (opcode == LLVMLoad || opcode == LLVMIntToPtr || opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg) &&
           holds_shared_pointer(LLVMTypeOf(instruction));
}

static uint64_t size_of(const struct reach_graph *graph, LLVMTypeRef type)
{
    return LLVMABISizeOfType(LLVMGetModuleDataLayout(graph->pass->module), type);
}

static void add_references(struct reach_graph *graph, struct node *node, LLVMValueRef value, LLVMValueRef instruction)
{
    if (LLVMIsAGlobalValue(value)) {
        LIST_PUSH(graph->pass->arena, node->edges, (struct edge){value, instruction, false});
    } else if (LLVMIsAConstant(value)) {
        if (LLVMIsAConstantExpr(value) && LLVMGetConstOpcode(value) == LLVMIntToPtr)
            node->traits |= KERNEL_FOLLOWS_POINTERS;
        for (int i = 0; i < LLVMGetNumOperands(value); i++)
            add_references(graph, node, LLVMGetOperand(value, i), instruction);
    }
}

static void add_instruction(struct reach_graph *graph, struct node *node, LLVMValueRef instruction)
{
    struct pass *pass = graph->pass;
    node->instructions++;
    if (makes_pointer(instruction))
        node->traits |= KERNEL_FOLLOWS_POINTERS;
    if (is_synchronizing(instruction))
        node->traits |= KERNEL_SYNCHRONIZES;
    if (LLVMIsAAllocaInst(instruction))
        node->private_bytes += size_of(graph, LLVMGetAllocatedType(instruction));

    int operand_count = LLVMGetNumOperands(instruction);
    if (LLVMIsACallInst(instruction)) {
        LLVMValueRef callee = LLVMGetOperand(instruction, --operand_count);
        if (LLVMIsAGlobalValue(callee))
            LIST_PUSH(pass->arena, node->edges, (struct edge){callee, instruction, true});
    }
    for (int i = 0; i < operand_count; i++)
        add_references(graph, node, LLVMGetOperand(instruction, i), instruction);
}

static void add_function(struct reach_graph *graph, struct node *node, LLVMValueRef function)
{
    const char *name = ir_name(function);
    if (!bridge_materialize(function)) {
        PASS_FAIL(graph->pass, "the IR of %s is damaged", name);
    } else if (!LLVMIsDeclaration(function)) {
        for (unsigned i = 0; i < LLVMCountParams(function); i++) {
            LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(function, i));
            if (ir_is_pointer(type) && LLVMGetPointerAddressSpace(type) == SPACE_LOCAL)
                node->traits |= KERNEL_SEES_GROUPS | KERNEL_COOPERATES;
        }
        if (ir_attribute(graph->pass->arena, function, AUTORUN_ATTRIBUTE))
            node->traits |= KERNEL_AUTORUN | KERNEL_USES_CHANNELS | KERNEL_SEES_GROUPS | KERNEL_COOPERATES;
        FOR_FUNCTION_INSTRUCTIONS (instruction, function)
            add_instruction(graph, node, instruction);
    } else if (!LLVMGetIntrinsicID(function)) {
        node->traits = lower_traits(name) | library_traits(graph->pass->arena, name);
    }
}

static struct node *node_of(struct reach_graph *graph, LLVMValueRef global)
{
    struct node *node = map_get(&graph->nodes, global);
    if (node)
        return node;
    node = ARENA_NEW(graph->pass->arena, struct node, 1);
    map_put(graph->pass->arena, &graph->nodes, global, node);
    if (LLVMIsAFunction(global))
        add_function(graph, node, global);
    else if (!LLVMIsDeclaration(global))
        add_references(graph, node, LLVMGetOperand(global, 0), NULL);
    return node;
}

static void add_variable(struct reach_graph *graph, struct reach *reach, LLVMValueRef variable)
{
    LIST_PUSH(graph->pass->arena, reach->variables, variable);
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) == SPACE_LOCAL) {
        uint64_t alignment = LLVMGetAlignment(variable) ? LLVMGetAlignment(variable) : 1;
        reach->local_bytes = (reach->local_bytes + alignment - 1) / alignment * alignment;
        reach->local_bytes += size_of(graph, LLVMGlobalGetValueType(variable));
        reach->traits |= KERNEL_SEES_GROUPS | KERNEL_COOPERATES;
    } else if (!LLVMIsGlobalConstant(variable)) {
        /* The host can pass its address as an argument too. */
        reach->traits |= KERNEL_FOLLOWS_POINTERS;
    }
}

static struct node *visit(struct reach_graph *graph, struct reach *reach, struct edge edge)
{
    struct pass *pass = graph->pass;
    struct node *node = node_of(graph, edge.target);
    if (node->visit == graph->visit || pass->error)
        return node;

    node->visit = graph->visit;
    reach->traits |= node->traits;
    reach->private_bytes += node->private_bytes;
    if (LLVMIsAGlobalVariable(edge.target))
        add_variable(graph, reach, edge.target);

    node->inlined_instructions = node->instructions;
    for (size_t i = 0; i < node->edges.count; i++) {
        struct edge next = node->edges.items[i];
        /* A function whose address is taken is a block. It runs when it is called, or as a kernel of its own. */
        if (next.is_call || !LLVMIsAFunction(next.target))
            node->inlined_instructions += visit(graph, reach, next)->inlined_instructions;
    }
    if (node->inlined_instructions > MAX_INLINED_INSTRUCTIONS)
        PASS_FAIL(pass, "'%s' is too large: with its calls inlined it passes the limit of %d instructions",
                  ir_readable_name(pass->arena, edge.target), MAX_INLINED_INSTRUCTIONS);
    return node;
}

struct reach reach_from(struct reach_graph *graph, LLVMValueRef root)
{
    struct reach reach = {0};
    graph->visit++;
    reach.inlined_instructions = visit(graph, &reach, (struct edge){.target = root})->inlined_instructions;
    return reach;
}
