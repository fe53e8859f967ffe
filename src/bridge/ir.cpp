#include "bridge/ir.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;

static LLVMBasicBlockRef header_of(const Loop *loop)
{
    return loop ? wrap(loop->getHeader()) : nullptr;
}

unsigned bridge_describe_blocks(LLVMValueRef function, bool with_trip_counts, bridge_block *blocks)
{
    Function &f = *unwrap<Function>(function);
    DominatorTree dominators(f);
    LoopInfo loops(dominators);
    unsigned count = 0;
    for (BasicBlock *block : ReversePostOrderTraversal<Function *>(&f)) {
        const DomTreeNode *dominator = dominators.getNode(block)->getIDom();
        const Loop *loop = loops.getLoopFor(block);
        blocks[count++] = {wrap(block),
                           dominator ? wrap(dominator->getBlock()) : nullptr,
                           header_of(loop),
                           loop ? header_of(loop->getParentLoop()) : nullptr,
                           0,
                           0};
    }
    if (with_trip_counts && !loops.empty()) {
        const TargetLibraryInfoImpl library_facts(f.getParent()->getTargetTriple());
        TargetLibraryInfo library(library_facts);
        AssumptionCache assumptions(f);
        ScalarEvolution evolution(f, library, assumptions, dominators, loops);
        for (bridge_block &block : MutableArrayRef(blocks, count))
            if (block.block == block.loop_header) {
                const Loop *loop = loops.getLoopFor(unwrap(block.block));
                block.trip_count = evolution.getSmallConstantTripCount(loop);
                block.max_trip_count = evolution.getSmallConstantMaxTripCount(loop);
            }
    }
    return count;
}

LLVMBasicBlockRef bridge_split_block(LLVMValueRef first)
{
    auto *instruction = unwrap<Instruction>(first);
    return wrap(instruction->getParent()->splitBasicBlock(instruction));
}

LLVMBasicBlockRef bridge_split_predecessors(LLVMBasicBlockRef block, LLVMBasicBlockRef *predecessors, unsigned count)
{
    return wrap(SplitBlockPredecessors(unwrap(block), {reinterpret_cast<BasicBlock **>(predecessors), count}, ""));
}

void bridge_copy_blocks(const LLVMBasicBlockRef *blocks, unsigned count, LLVMValueRef into, LLVMBasicBlockRef *copies)
{
    Function &target = *unwrap<Function>(into);
    ValueToValueMapTy map;
    for (Argument &parameter : unwrap(blocks[0])->getParent()->args())
        map[&parameter] = target.getArg(parameter.getArgNo());
    SmallVector<BasicBlock *> made;
    for (unsigned i = 0; i < count; i++) {
        made.push_back(CloneBasicBlock(unwrap(blocks[i]), map, "", &target));
        map[unwrap(blocks[i])] = made.back();
        copies[i] = wrap(made.back());
    }
    BasicBlock &entry = target.getEntryBlock();
    for (BasicBlock *block : made) {
        for (PHINode &phi : block->phis())
            phi.removeIncomingValueIf([&](unsigned i) { return !map.count(phi.getIncomingBlock(i)); }, false);
        for (Instruction &instruction : *block)
            for (Value *operand : instruction.operands())
                if (auto *slot = dyn_cast<AllocaInst>(operand); slot && !map.count(slot)) {
                    Instruction *copy = slot->clone();
                    copy->insertInto(&entry, entry.begin());
                    map[slot] = copy;
                }
    }
    // A debugger loses sight of a variable whose value stays behind.
    for (BasicBlock *block : made)
        for (Instruction &instruction : *block)
            for (DbgVariableRecord &record : make_early_inc_range(filterDbgVars(instruction.getDbgRecordRange())))
                if (any_of(record.location_ops(), [&](Value *v) { return isa<Instruction>(v) && !map.count(v); }))
                    record.eraseFromParent();
    remapInstructionsInBlocks(made, map);
}

LLVMValueRef bridge_demote_to_stack(LLVMValueRef instruction)
{
    return wrap(DemoteRegToStack(*unwrap<Instruction>(instruction)));
}

void bridge_promote_slots(LLVMValueRef function)
{
    // Collected first, because promoting one erases instructions that follow it.
    SmallVector<AllocaInst *> slots;
    for (Instruction &instruction : unwrap<Function>(function)->getEntryBlock()) {
        if (!isa<AllocaInst>(instruction))
            break;
        slots.push_back(cast<AllocaInst>(&instruction));
    }
    for (AllocaInst *slot : slots) {
        if (!isAllocaPromotable(slot))
            continue;
        SmallVector<Instruction *> accesses;
        for (User *user : slot->users())
            accesses.push_back(cast<Instruction>(user));
        SSAUpdater updater;
        LoadAndStorePromoter(accesses, updater).run(accesses);
        slot->eraseFromParent();
    }
}

void bridge_delete_body(LLVMValueRef function)
{
    unwrap<Function>(function)->deleteBody();
}

bool bridge_inline_call(LLVMValueRef call)
{
    InlineFunctionInfo info;
    return InlineFunction(*unwrap<CallBase>(call), info, false, nullptr, false).isSuccess();
}

uint64_t bridge_possible_bits(LLVMValueRef value, LLVMTargetDataRef layout)
{
    return computeKnownBits(unwrap(value), *unwrap(layout)).getMaxValue().getZExtValue();
}

LLVMValueRef bridge_underlying_object(LLVMValueRef pointer)
{
    return wrap(getUnderlyingObjectAggressive(getUnderlyingObject(unwrap(pointer), 0)));
}

void bridge_expand_constant_users(LLVMValueRef global)
{
    auto *constant = unwrap<Constant>(global);
    convertUsersOfConstantsToInstructions(constant);
}

void bridge_drop_dead_users(LLVMValueRef global)
{
    unwrap<Constant>(global)->removeDeadConstantUsers();
}

void bridge_mark_foreign(LLVMValueRef global)
{
    unwrap<GlobalValue>(global)->setDSOLocal(false);
}

void bridge_lower_atomic(LLVMValueRef instruction)
{
    if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(unwrap(instruction)))
        lowerAtomicCmpXchgInst(exchange);
    else
        lowerAtomicRMWInst(unwrap<AtomicRMWInst>(instruction));
}

void bridge_copy_flags(LLVMValueRef from, LLVMValueRef to)
{
    if (auto *instruction = dyn_cast<Instruction>(unwrap(to)))
        instruction->copyIRFlags(unwrap(from));
}

void bridge_drop_promises(LLVMValueRef instruction)
{
    unwrap<Instruction>(instruction)->dropPoisonGeneratingAnnotations();
    unwrap<Instruction>(instruction)->dropUBImplyingAttrsAndMetadata();
}

void bridge_clear_fast_math(LLVMValueRef instruction)
{
    unwrap<Instruction>(instruction)->copyFastMathFlags(FastMathFlags());
}

bool bridge_is_same_operation(LLVMValueRef a, LLVMValueRef b)
{
    return unwrap<Instruction>(a)->isSameOperationAs(unwrap<Instruction>(b)) &&
           unwrap(a)->hasSameSubclassOptionalData(unwrap(b));
}

bool bridge_may_write_memory(LLVMValueRef instruction)
{
    return unwrap<Instruction>(instruction)->mayWriteToMemory();
}

bool bridge_may_read_memory(LLVMValueRef instruction)
{
    return unwrap<Instruction>(instruction)->mayReadFromMemory();
}

bool bridge_is_elementwise_intrinsic(unsigned intrinsic)
{
    return isTriviallyScalarizable(intrinsic, nullptr);
}

bool bridge_intrinsic_takes_scalar(unsigned intrinsic, unsigned operand)
{
    return isVectorIntrinsicWithScalarOpAtArg(intrinsic, operand, nullptr);
}

LLVMValueRef bridge_call_intrinsic(LLVMBuilderRef builder, unsigned intrinsic, LLVMTypeRef result,
                                   const LLVMValueRef *arguments, unsigned count)
{
    SmallVector<Value *> values;
    for (LLVMValueRef argument : ArrayRef(arguments, count))
        values.push_back(unwrap(argument));
    return wrap(unwrap(builder)->CreateIntrinsic(unwrap(result), intrinsic, values));
}

LLVMValueRef bridge_constant_splat(LLVMValueRef element, unsigned count)
{
    return wrap(ConstantVector::getSplat(ElementCount::getFixed(count), unwrap<Constant>(element)));
}

double bridge_branch_chance(LLVMValueRef branch)
{
    uint64_t first = 0;
    uint64_t second = 0;
    if (!extractBranchWeights(*unwrap<Instruction>(branch), first, second) || first + second == 0)
        return 0.5;
    return static_cast<double>(first) / static_cast<double>(first + second);
}

void bridge_mark_loop(LLVMValueRef latch_branch, const char *property)
{
    auto *branch = unwrap<Instruction>(latch_branch);
    LLVMContext &context = branch->getContext();
    MDNode *mark = MDNode::get(context, MDString::get(context, property));
    MDNode *old = branch->getMetadata(LLVMContext::MD_loop);
    branch->setMetadata(LLVMContext::MD_loop, makePostTransformationMetadata(context, old, {}, {mark}));
}
