#include "bridge/emitter.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

struct emitter {
    TargetMachine &machine;
    SmallString<0> output{};
    raw_svector_ostream stream{output};
    legacy::PassManager passes{};
};

emitter *bridge_emitter_create(LLVMTargetMachineRef machine, LLVMCodeGenFileType type)
{
    auto *created = new emitter{*reinterpret_cast<TargetMachine *>(machine)};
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
