/*
 * One library can be named by OCL_ICD_FILENAMES, by OCL_ICD_VENDORS or an .icd file, and by the wheel's entry beside
 * PyOpenCL. The Khronos loader skips a library that it has; ocl-icd asks it for its platforms each time. So the second
 * time it gets a function that lists none.
 *
 * Only ocl-icd is treated so, since other callers may ask as often as they like. It reads its sources once, on one
 * thread, and for each looks up clIcdGetPlatformIDsKHR and then clGetPlatformInfo, which no other loader does.
 */
#include "api/repeats.h"

#include <stdlib.h>
#include <string.h>

#include <CL/cl_ext.h>

#include "os/module.h"
#include "os/path.h"

static cl_int CL_API_CALL list_no_platforms(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    (void)num_entries, (void)platforms;
    if (num_platforms)
        *num_platforms = 0;
    return CL_PLATFORM_NOT_FOUND_KHR;
}

static bool is_in_loader(const void *code)
{
    char *path = os_path_of_address(code);
    bool found = path && strstr(path, "/libOpenCL");
    free(path);
    return found;
}

void *repeats_filter(struct lookup *last, const char *name, void *function, const void *caller)
{
    if (!function)
        return NULL;
    if (strcmp(name, "clGetPlatformInfo") == 0)
        last->was_followed_by_info = true;
    if (strcmp(name, "clIcdGetPlatformIDsKHR") != 0)
        return function;

    uint64_t unloads = os_module_unloads();
    if (last->caller == caller && last->unloads == unloads && last->was_followed_by_info && is_in_loader(caller))
        return (void *)list_no_platforms;
    *last = (struct lookup){caller, unloads};
    return function;
}
