#include "bridge/variables.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

LLVMDbgRecordRef bridge_take_declaration(LLVMValueRef slot)
{
    const auto declarations = findDVRDeclares(unwrap(slot));
    if (declarations.empty())
        return nullptr;
    declarations.front()->removeFromParent();
    return wrap(declarations.front());
}

LLVMDbgRecordRef bridge_declare_as_local(LLVMValueRef global, LLVMValueRef user)
{
    SmallVector<DIGlobalVariableExpression *> places;
    unwrap<GlobalVariable>(global)->getDebugInfo(places);
    const DILocation *location = unwrap<Instruction>(user)->getDebugLoc();
    if (places.empty() || !location)
        return nullptr;
    const DIGlobalVariable *old = places.front()->getVariable();
    while (location->getInlinedAt() && location->getScope()->getSubprogram() != old->getScope())
        location = location->getInlinedAt();
    LLVMContext &context = old->getContext();
    DISubprogram *scope = location->getScope()->getSubprogram();
    auto *variable = DILocalVariable::get(context, scope, old->getName(), old->getFile(), old->getLine(),
                                          old->getType(), 0, DINode::FlagZero, 0, nullptr);
    return wrap(DbgVariableRecord::createDVRDeclare(
        unwrap(global), variable, DIExpression::get(context, {}),
        DILocation::get(context, old->getLine(), 0, scope, location->getInlinedAt())));
}

void bridge_place_declaration(LLVMDbgRecordRef declaration, LLVMValueRef slot, uint64_t offset)
{
    auto *record = cast<DbgVariableRecord>(unwrap(declaration));
    auto *instruction = unwrap<Instruction>(slot);
    record->setRawLocation(ValueAsMetadata::get(instruction));
    record->setExpression(
        DIExpression::prepend(record->getExpression(), DIExpression::DerefBefore, static_cast<int64_t>(offset)));
    instruction->getParent()->insertDbgRecordAfter(record, instruction);
}
