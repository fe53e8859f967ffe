#include "bridge/retarget.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace
{

class Flattener final : public ValueMapTypeRemapper, public ValueMaterializer
{
  public:
    explicit Flattener(Module &destination) : destination(destination)
    {
    }

    Type *remapType(Type *type) override
    {
        if (Type *known = types.lookup(type))
            return known;
        Type *flat = flatten(type);
        return types[type] = flat;
    }

    Value *materialize(Value *value) override
    {
        if (auto *cast = dyn_cast<ConstantExpr>(value); cast && cast->getOpcode() == Instruction::AddrSpaceCast)
            return map(cast->getOperand(0));
        if (auto *numbers = dyn_cast<ConstantDataSequential>(value);
            numbers && numbers->getElementType()->isBFloatTy()) {
            Type *bits = remapType(numbers->getElementType());
            if (isa<ConstantDataArray>(numbers))
                return ConstantDataArray::getRaw(numbers->getRawDataValues(), numbers->getNumElements(), bits);
            return ConstantDataVector::getRaw(numbers->getRawDataValues(), numbers->getNumElements(), bits);
        }
        if (auto *number = dyn_cast<ConstantFP>(value); number && number->getType()->getScalarType()->isBFloatTy())
            return ConstantInt::get(remapType(number->getType()), number->getValue().bitcastToAPInt());
        if (auto *alias = dyn_cast<GlobalAlias>(value))
            return map(alias->getAliasee());
        auto *object = dyn_cast<GlobalObject>(value);
        if (!object)
            return nullptr;
        pending.push_back(object);
        return declare(*object);
    }

    Constant *map(Constant *constant)
    {
        return MapValue(constant, values, RF_None, this, this);
    }

    bool definePending()
    {
        while (!pending.empty()) {
            GlobalObject *object = pending.pop_back_val();
            if (errorToBool(object->materialize()))
                return false;
            if (object->isDeclaration())
                continue;
            if (auto *function = dyn_cast<Function>(object))
                define(*function, *cast<Function>(values[object]));
            else
                define(*cast<GlobalVariable>(object), *cast<GlobalVariable>(values[object]));
        }
        return true;
    }

    void copyNamedMetadata(const Module &source, StringRef name)
    {
        if (const NamedMDNode *list = source.getNamedMetadata(name))
            for (const MDNode *node : list->operands())
                destination.getOrInsertNamedMetadata(name)->addOperand(MapMetadata(node, values, RF_None, this, this));
    }

  private:
    Type *flatten(Type *type)
    {
        if (type->isPointerTy() || type->isTargetExtTy())
            return PointerType::get(type->getContext(), 0);
        if (type->isBFloatTy())
            return Type::getInt16Ty(type->getContext());
        SmallVector<Type *> parts;
        for (Type *part : type->subtypes())
            parts.push_back(remapType(part));
        if (ArrayRef(parts) == type->subtypes())
            return type;
        if (auto *function = dyn_cast<FunctionType>(type))
            return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
        if (auto *record = dyn_cast<StructType>(type))
            return StructType::get(type->getContext(), parts, record->isPacked());
        if (auto *vector = dyn_cast<VectorType>(type))
            return VectorType::get(parts[0], vector->getElementCount());
        return ArrayType::get(parts[0], type->getArrayNumElements());
    }

    AttributeList flatten(AttributeList attributes)
    {
        for (const unsigned index : attributes.indexes())
            for (const Attribute attribute : attributes.getAttributes(index))
                if (attribute.isTypeAttribute())
                    attributes = attributes.replaceAttributeTypeAtIndex(destination.getContext(), index,
                                                                        attribute.getKindAsEnum(),
                                                                        remapType(attribute.getValueAsType()));
        return attributes;
    }

    // Clang tells a debugger the address space of each variable, in a way that gdb does not follow.
    static DIExpression *flatten(DIExpression *location)
    {
        const ArrayRef<uint64_t> steps = location->getElements();
        const bool hasSpace = steps.size() >= 4 && steps[0] == dwarf::DW_OP_constu && steps[2] == dwarf::DW_OP_swap &&
                              steps[3] == dwarf::DW_OP_xderef;
        return hasSpace ? DIExpression::get(location->getContext(), steps.drop_front(4)) : location;
    }

    GlobalObject *declare(GlobalObject &object)
    {
        Type *type = remapType(object.getValueType());
        if (auto *variable = dyn_cast<GlobalVariable>(&object)) {
            auto *copy = new GlobalVariable(destination, type, variable->isConstant(), object.getLinkage(), nullptr,
                                            object.getName(), nullptr, GlobalValue::NotThreadLocal, 0);
            copy->copyAttributesFrom(variable);
            return copy;
        }
        auto &function = cast<Function>(object);
        SmallVector<Type *> overloads;
        if (Intrinsic::getIntrinsicSignature(function.getIntrinsicID(), cast<FunctionType>(type), overloads))
            return Intrinsic::getOrInsertDeclaration(&destination, function.getIntrinsicID(), overloads);
        Function *copy = Function::Create(cast<FunctionType>(type), object.getLinkage(), object.getName(), destination);
        copy->setAttributes(flatten(function.getAttributes()));
        return copy;
    }

    void define(GlobalVariable &variable, GlobalVariable &copy)
    {
        copy.setInitializer(map(variable.getInitializer()));
        SmallVector<std::pair<unsigned, MDNode *>> attachments;
        variable.getAllMetadata(attachments);
        for (auto [kind, node] : attachments) {
            node = MapMetadata(node, values, RF_None, this, this);
            if (auto *place = dyn_cast<DIGlobalVariableExpression>(node))
                node = DIGlobalVariableExpression::get(node->getContext(), place->getVariable(),
                                                       flatten(place->getExpression()));
            copy.addMetadata(kind, *node);
        }
    }

    void define(Function &function, Function &copy)
    {
        for (auto [from, to] : zip(function.args(), copy.args())) {
            to.setName(from.getName());
            values[&from] = &to;
        }
        SmallVector<ReturnInst *> returns;
        CloneFunctionInto(&copy, &function, values, CloneFunctionChangeType::ClonedModule, returns, "", nullptr, this,
                          this);
        copy.setAttributes(flatten(function.getAttributes()));
        copy.setCallingConv(CallingConv::C);
        for (Instruction &instruction : make_early_inc_range(instructions(copy))) {
            for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange()))
                record.setExpression(flatten(record.getExpression()));
            if (auto *call = dyn_cast<CallBase>(&instruction)) {
                call->setCallingConv(CallingConv::C);
            } else if (isa<AddrSpaceCastInst>(instruction)) {
                instruction.replaceAllUsesWith(instruction.getOperand(0));
                instruction.eraseFromParent();
            }
        }
    }

    Module &destination;
    ValueToValueMapTy values;
    DenseMap<Type *, Type *> types;
    SmallVector<GlobalObject *> pending;
};

} // namespace

LLVMBool bridge_copy_flattened(LLVMModuleRef destination, const LLVMValueRef *roots, size_t root_count)
{
    if (root_count == 0)
        return true;
    Module &source = *unwrap<GlobalValue>(roots[0])->getParent();
    if (errorToBool(source.materializeMetadata()))
        return false;

    Flattener flattener(*unwrap(destination));
    flattener.copyNamedMetadata(source, "llvm.module.flags");
    flattener.copyNamedMetadata(source, "llvm.dbg.cu");
    for (LLVMValueRef root : ArrayRef(roots, root_count))
        flattener.map(unwrap<GlobalValue>(root));
    return flattener.definePending();
}

LLVMBool bridge_materialize(LLVMValueRef function)
{
    return !errorToBool(unwrap<Function>(function)->materialize());
}

LLVMBool bridge_materialize_reached(LLVMModuleRef module)
{
    Module &whole = *unwrap(module);
    SmallVector<Constant *> work;
    SmallPtrSet<Constant *, 32> reached;
    const auto reach = [&](Value *value) {
        auto *constant = dyn_cast_if_present<Constant>(value);
        if (constant && !isa<ConstantData>(constant) && reached.insert(constant).second)
            work.push_back(constant);
    };
    for (GlobalValue &value : whole.global_values())
        if (!isa<Function>(value) || cast<Function>(value).getCallingConv() == CallingConv::SPIR_KERNEL)
            reach(&value);
    while (!work.empty()) {
        Constant *constant = work.pop_back_val();
        if (auto *function = dyn_cast<Function>(constant)) {
            if (errorToBool(function->materialize()))
                return false;
            for (Instruction &instruction : instructions(function))
                for_each(instruction.operand_values(), reach);
        }
        for_each(constant->operand_values(), reach);
    }
    SmallVector<Function *> unread;
    for (Function &function : whole) {
        if (function.isMaterializable()) {
            function.deleteBody();
            unread.push_back(&function);
        }
    }
    // The reader knows the functions by their addresses until it has ended.
    if (errorToBool(whole.materializeAll()))
        return false;
    for (Function *function : unread) {
        function->removeDeadConstantUsers();
        function->eraseFromParent();
    }
    return true;
}
