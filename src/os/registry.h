/* The list of OpenCL drivers in the Windows registry. */
#ifndef WEFTCL_OS_REGISTRY_H
#define WEFTCL_OS_REGISTRY_H

#ifdef _WIN32

#include <stdbool.h>

#define OS_HAS_REGISTRY 1
#define OS_REGISTRY_VENDORS "SOFTWARE\\Khronos\\OpenCL\\Vendors"

/* Makes `path` the only driver whose file is called `name`; NULL leaves none. A failure leaves its cause in errno. */
bool os_registry_set_driver(const char *name, const char *path);

#else

#define OS_HAS_REGISTRY 0

#endif

#endif
