/* LLVM's analyses and utilities that its C API lacks. */
#ifndef WEFTCL_BRIDGE_IR_H
#define WEFTCL_BRIDGE_IR_H

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct bridge_block {
    LLVMBasicBlockRef block;
    LLVMBasicBlockRef dominator;    /* the immediate one */
    LLVMBasicBlockRef loop_header;  /* of the innermost loop */
    LLVMBasicBlockRef outer_header; /* for a header: that of the loop around its own */
    unsigned trip_count;            /* for a header, if asked for and constant */
    unsigned max_trip_count;        /* likewise */
};

/* Lists the reachable blocks in reverse post-order and returns their number. */
unsigned bridge_describe_blocks(LLVMValueRef function, bool with_trip_counts, struct bridge_block *blocks);

/* Moves `first` and what follows it to a new block, which the old one then branches to. */
LLVMBasicBlockRef bridge_split_block(LLVMValueRef first);

/* Leads some predecessors of a block through a new one. */
LLVMBasicBlockRef bridge_split_predecessors(LLVMBasicBlockRef block, LLVMBasicBlockRef *predecessors, unsigned count);

/*
 * Appends copies of blocks to a function with the same parameters. Stack slots that they use are copied to its entry
 * block, and phis forget the predecessors that stay behind.
 */
void bridge_copy_blocks(const LLVMBasicBlockRef *blocks, unsigned count, LLVMValueRef into, LLVMBasicBlockRef *copies);

/* Passes a value to its uses through a new stack slot. */
LLVMValueRef bridge_demote_to_stack(LLVMValueRef instruction);

/* Turns stack slots that are only loaded and stored into values. Unlike mem2reg, it looks only where each is alive. */
void bridge_promote_slots(LLVMValueRef function);

/* Makes a declaration of a function. */
void bridge_delete_body(LLVMValueRef function);

bool bridge_inline_call(LLVMValueRef call);

/* The variable or parameter that a pointer is derived from, or else some pointer on the way. */
LLVMValueRef bridge_underlying_object(LLVMValueRef pointer);

/* The bits that may be set in an integer of up to 64 bits, unless it is poison, as in an inactive lane. */
uint64_t bridge_possible_bits(LLVMValueRef value, LLVMTargetDataRef layout);

/* Turns the constant expressions that use a global into instructions. */
void bridge_expand_constant_users(LLVMValueRef global);
/* Destroys the constant expressions that use a global and are not used themselves. */
void bridge_drop_dead_users(LLVMValueRef global);

/* Makes code reach a global through the GOT, since another object defines it. */
void bridge_mark_foreign(LLVMValueRef global);

/* Replaces an `atomicrmw` or `cmpxchg` with a plain load and store. */
void bridge_lower_atomic(LLVMValueRef instruction);

/* Copies wrap, exactness and fast-math flags, if `to` is an instruction. */
void bridge_copy_flags(LLVMValueRef from, LLVMValueRef to);

/* Drops the flags, attributes and metadata that can make a result poison. */
void bridge_drop_promises(LLVMValueRef instruction);

/* LLVMSetFastMathFlags() can only add flags. */
void bridge_clear_fast_math(LLVMValueRef instruction);

/* Whether two instructions differ only in their operands. */
bool bridge_is_same_operation(LLVMValueRef a, LLVMValueRef b);

bool bridge_may_write_memory(LLVMValueRef instruction);
bool bridge_may_read_memory(LLVMValueRef instruction);

/* Whether an intrinsic works lane by lane on vectors, and which of its operands stay scalar if so. */
bool bridge_is_elementwise_intrinsic(unsigned intrinsic);
bool bridge_intrinsic_takes_scalar(unsigned intrinsic, unsigned operand);

LLVMValueRef bridge_call_intrinsic(LLVMBuilderRef builder, unsigned intrinsic, LLVMTypeRef result,
                                   const LLVMValueRef *arguments, unsigned count);

LLVMValueRef bridge_constant_splat(LLVMValueRef element, unsigned count);

/* How often a conditional branch takes its first side, going by its weights; else 0.5. */
double bridge_branch_chance(LLVMValueRef branch);

/* Adds a property such as "llvm.loop.unroll.full" to the loop that a branch closes. */
void bridge_mark_loop(LLVMValueRef latch_branch, const char *property);

#ifdef __cplusplus
}
#endif

#endif
