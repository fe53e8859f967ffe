/* Where the system keeps its ICD loader and its list of OpenCL drivers. A failure leaves its cause in errno. */
#ifndef WEFTCL_OS_REGISTRY_H
#define WEFTCL_OS_REGISTRY_H

#include <stdbool.h>

/* Without a registry the drivers are listed in .icd files. */
#ifdef _WIN32
#define OS_HAS_REGISTRY true
#define OS_LOADER_NAME "OpenCL.dll"
#else
#define OS_HAS_REGISTRY false
#define OS_LOADER_NAME "libOpenCL.so.1"
#endif

#define OS_REGISTRY_VENDORS "SOFTWARE\\Khronos\\OpenCL\\Vendors"

/* Makes `path` the only driver whose file is called `name`; NULL leaves none. */
bool os_registry_set_driver(const char *name, const char *path);
void os_registry_list_drivers(void (*visit)(const char *path, bool is_enabled));
/* True in an elevated process, where the loader ignores OCL_ICD_FILENAMES. */
bool os_registry_is_sole_source(void);

#endif
