/* Shared libraries, and the files that are installed beside this one. */
#ifndef WEFTCL_OS_MODULE_H
#define WEFTCL_OS_MODULE_H

#include <stdbool.h>
#include <stdint.h>

/* Every oneTBB since 2021.1 has the same name, and the functions that the plug-in calls. */
#ifdef _WIN32
#define OS_TBB_NAME "tbb12.dll"
#define OS_PROGRAM_SUFFIX ".exe"
#define OS_MODULE_SUFFIX ".dll"
#define OS_EXPORT __declspec(dllexport)
#else
#define OS_TBB_NAME "libtbb.so.12"
#define OS_PROGRAM_SUFFIX ""
#define OS_MODULE_SUFFIX ".so"
#define OS_EXPORT __attribute__((visibility("default")))
#endif

/* The real, absolute folder of the library or program that holds this code, or NULL. For free(). */
char *os_module_folder(void);

/* Loads a library for good, keeping its symbols to itself. On failure os_module_error() says why. */
void *os_module_load(const char *path);
/* Whether the process has loaded a library of this name. If so, that stays for good. */
bool os_module_keep_loaded(const char *name);
/* Changes whenever a library is unloaded. */
uint64_t os_module_unloads(void);
void *os_module_symbol(void *module, const char *name);
const char *os_module_error(void);

#endif
