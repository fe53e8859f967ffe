#include "bridge/support.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>

using namespace llvm;

LLVMAttributeRef bridge_string_attribute(LLVMValueRef global, const char *name)
{
    if (auto *variable = dyn_cast<GlobalVariable>(unwrap(global)))
        return wrap(variable->getAttribute(name));
    return wrap(unwrap<Function>(global)->getFnAttribute(name));
}

char *bridge_demangle(const char *name)
{
    return LLVMCreateMessage(demangle(name).c_str());
}

void bridge_on_exhaustion(void (*handler)(void))
{
    std::set_new_handler(handler);
    install_bad_alloc_error_handler([](void *, const char *, bool) { std::get_new_handler()(); });
}

void bridge_add_global_attribute(LLVMValueRef variable, const char *name, const char *value)
{
    unwrap<GlobalVariable>(variable)->addAttribute(name, value);
}
