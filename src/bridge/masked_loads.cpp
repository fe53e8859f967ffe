#include "bridge/masked_loads.h"

#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/CodeGen/TargetRegisterInfo.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

using namespace llvm;

namespace
{

class KeepMaskedLoads : public MachineFunctionPass
{
  public:
    explicit KeepMaskedLoads(StringRef mask_class_prefix) : MachineFunctionPass(id), prefix(mask_class_prefix)
    {
    }

    void getAnalysisUsage(AnalysisUsage &usage) const override
    {
        usage.setPreservesAll();
        MachineFunctionPass::getAnalysisUsage(usage);
    }

    // An access that has no description may be volatile, so no pass moves it into another instruction.
    bool runOnMachineFunction(MachineFunction &function) override
    {
        const MachineRegisterInfo &registers = function.getRegInfo();
        const auto is_mask = [&](const MachineOperand &operand) {
            return operand.isReg() && operand.getReg().isVirtual() &&
                   StringRef(
                       registers.getTargetRegisterInfo()->getRegClassName(registers.getRegClass(operand.getReg())))
                       .starts_with(prefix);
        };
        for (MachineBasicBlock &block : function)
            for (MachineInstr &instruction : block)
                if (instruction.canFoldAsLoad() && any_of(instruction.uses(), is_mask))
                    instruction.dropMemRefs(function);
        return true;
    }

  private:
    static inline char id;
    StringRef prefix;
};

} // namespace

void bridge_keep_masked_loads(const char *mask_class_prefix)
{
    // The pass that merges loads comes right after sinking.
    static const RegisterTargetPassConfigCallback callback(
        [mask_class_prefix](TargetMachine &machine, PassManagerBase &, TargetPassConfig *passes) {
            if (machine.getOptLevel() != CodeGenOptLevel::None)
                passes->insertPass(&MachineSinkingLegacyID, new KeepMaskedLoads(mask_class_prefix));
        });
}
