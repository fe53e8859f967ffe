/* The FPGA emulator's ICD entry: a library of its own, which loads the one beside it and lists only that platform. */
#include "api/fpga_entry.h"

#include <stdlib.h>

#include "api/dispatch.h"
#include "os/file.h"
#include "os/lock.h"
#include "os/module.h"
#include "runtime/opencl.h"

static fpga_entry_lookup *lookup;

static void load_library(void)
{
    char *folder = os_module_folder();
    char *path = folder ? os_path_join(folder, LIBRARY_NAME) : NULL;
    void *library = path ? os_module_load(path) : NULL;
    __typeof__(clGetExtensionFunctionAddress) *find =
        library ? (__typeof__(find))os_module_symbol(library, "clGetExtensionFunctionAddress") : NULL;
    lookup = find ? (fpga_entry_lookup *)find(FPGA_ENTRY_LOOKUP) : NULL;
    free(path);
    free(folder);
}

static void *find_function(const char *name, const void *caller)
{
    static struct os_once once;
    os_once(&once, load_library);
    return lookup ? lookup(name, caller) : NULL;
}

ICD_EXPORT void *CL_API_CALL clGetExtensionFunctionAddress(const char *func_name)
{
    return find_function(func_name, __builtin_return_address(0));
}
