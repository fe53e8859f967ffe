#include "bridge/emitter.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace
{

class SelectivePasses final : public legacy::PassManager
{
  public:
    explicit SelectivePasses(const char *const *omitted) : omitted(omitted)
    {
    }

    void add(Pass *pass) override
    {
        const PassInfo *info = Pass::lookupPassInfo(pass->getPassID());
        for (const char *const *name = omitted; info && *name; name++) {
            if (info->getPassArgument() == *name) {
                delete pass;
                return;
            }
        }
        PassManager::add(pass);
    }

  private:
    const char *const *omitted;
};

} // namespace

struct emitter {
    TargetMachine &machine;
    const char *const *omitted;
    SmallString<0> output{};
    raw_svector_ostream stream{output};
    SelectivePasses passes{omitted};
};

emitter *bridge_emitter_create(LLVMTargetMachineRef machine, LLVMCodeGenFileType type, const char *const *omitted)
{
    auto *created = new emitter{*reinterpret_cast<TargetMachine *>(machine), omitted};
    if (created->machine.addPassesToEmitFile(created->passes, created->stream, nullptr,
                                             type == LLVMObjectFile ? CodeGenFileType::ObjectFile
                                                                    : CodeGenFileType::AssemblyFile))
        report_fatal_error("LLVM has no back end for this target");
    return created;
}

void bridge_emitter_dispose(emitter *emitter)
{
    delete emitter;
}

LLVMMemoryBufferRef bridge_emit(emitter *emitter, LLVMModuleRef module)
{
    emitter->output.clear();
    unwrap(module)->setDataLayout(emitter->machine.createDataLayout());
    emitter->passes.run(*unwrap(module));
    return wrap(MemoryBuffer::getMemBufferCopy(emitter->output).release());
}
