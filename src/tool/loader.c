#include "tool/loader.h"

#include <stdlib.h>
#include <string.h>

#include "os/module.h"
#include "os/path.h"
#include "os/registry.h"
#include "tool/command.h"
#include "tool/install.h"

enum { MAX_PLATFORMS = 64 };

struct loader loader;

const char *const loader_selectors[] = {"OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", NULL};

static void *load_first(void)
{
    const char *chosen = getenv("WEFTCL_LOADER");
    if (chosen && *chosen)
        return os_module_load(chosen);
    void *module = os_module_load(install_beside_library(OS_LOADER_NAME));
    if (!module)
        module = os_module_load(OS_LOADER_NAME);
    loader.bundled = !module;
    return module ? module : os_module_load(install_private_file("loader/" OS_LOADER_NAME));
}

const char *loader_open(void)
{
    void *module = load_first();
    if (!module)
        return text("cannot load an ICD loader: %s", os_module_error());

    static const struct {
        const char *name;
        void *slot;
    } functions[] = {
#define LIST_FUNCTION(name) {#name, &loader.name},
        LOADER_FUNCTIONS(LIST_FUNCTION)
#undef LIST_FUNCTION
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        void *address = os_module_symbol(module, functions[i].name);
        if (!address)
            return text("the ICD loader is older than OpenCL 2.1: %s", os_module_error());
        memcpy(functions[i].slot, &address, sizeof address);
    }
    loader.path = os_path_of_address((void *)loader.clGetPlatformIDs);
    return NULL;
}

static bool is_weftcl(const char *library)
{
    const char *name = os_path_name(library);
    /* The zip has a copy under the name of Intel's library, where the tarball has a link. */
    return !strncmp(name, LIBRARY_NAME, strlen(LIBRARY_NAME)) ||
           (!strcmp(name, "intelocl64.dll") && exists(text("%s/%s", folder_of(library), LIBRARY_NAME)));
}

const char *loader_weftcl(const char *preferred, bool wants_fpga, cl_platform_id *platform)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count;
    if (loader.clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) != CL_SUCCESS)
        return NULL;

    const char *other = NULL;
    for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
        /* Every handle starts with its driver's dispatch table, which tells the file that it came from. */
        const char *library = os_path_of_address(*(void **)platforms[i]);
        if (!library || !is_weftcl(library))
            continue;
        *platform = platforms[i];
        cl_device_id device;
        bool is_fpga = loader.clGetDeviceIDs(*platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &device, NULL) == CL_SUCCESS;
        if (!strcmp(library, preferred) && is_fpga == wants_fpga)
            return library;
        other = library;
    }
    return other;
}
