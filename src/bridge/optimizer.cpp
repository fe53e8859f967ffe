#include "bridge/optimizer.h"

#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>

using namespace llvm;

namespace
{

class Optimizer
{
  public:
    explicit Optimizer(TargetMachine *machine) : builder(machine, PipelineTuningOptions(), std::nullopt, &callbacks)
    {
        optnone.registerCallbacks(callbacks);
        builder.registerLoopAnalyses(loops);
        builder.registerFunctionAnalyses(functions);
        builder.registerCGSCCAnalyses(components);
        builder.registerModuleAnalyses(modules);
        builder.crossRegisterProxies(loops, functions, components, modules);
    }

    Error run(Function &function, StringRef pipeline)
    {
        return run<FunctionPassManager>(function, functions, pipeline);
    }
    Error run(Module &module, StringRef pipeline)
    {
        return run<ModulePassManager>(module, modules, pipeline);
    }

  private:
    template <class Passes, class Unit, class Analyses> Error run(Unit &unit, Analyses &analyses, StringRef pipeline)
    {
        Passes passes;
        if (Error error = builder.parsePassPipeline(passes, pipeline))
            return error;
        passes.run(unit, analyses);
        // Our own passes change the IR unseen, so no result may outlive the call. Outer results refer to inner ones.
        modules.clear();
        components.clear();
        functions.clear();
        loops.clear();
        return Error::success();
    }

    OptNoneInstrumentation optnone{false};
    PassInstrumentationCallbacks callbacks;
    PassBuilder builder;
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager components;
    ModuleAnalysisManager modules;
};

std::unique_ptr<Optimizer> &optimizerOf(LLVMTargetMachineRef machine)
{
    static std::map<LLVMTargetMachineRef, std::unique_ptr<Optimizer>> optimizers;
    return optimizers[machine];
}

} // namespace

LLVMErrorRef bridge_optimize(LLVMTargetMachineRef machine, LLVMModuleRef module, LLVMValueRef function,
                             const char *pipeline)
{
    std::unique_ptr<Optimizer> &optimizer = optimizerOf(machine);
    if (!optimizer)
        optimizer = std::make_unique<Optimizer>(reinterpret_cast<TargetMachine *>(machine));
    return wrap(function ? optimizer->run(*unwrap<Function>(function), pipeline)
                         : optimizer->run(*unwrap(module), pipeline));
}

void bridge_forget_optimizer(LLVMTargetMachineRef machine)
{
    optimizerOf(machine).reset();
}
