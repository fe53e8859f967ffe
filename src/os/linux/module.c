#include "os/module.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

char *os_module_folder(void)
{
    static const char anchor = 0;
    Dl_info info;
    struct link_map *module;
    if (!dladdr1(&anchor, &info, (void **)&module, RTLD_DL_LINKMAP))
        return NULL;

    /* The program itself has no name in the loader's list. */
    char *path = realpath(module->l_name[0] ? module->l_name : (const char *)getauxval(AT_EXECFN), NULL);
    if (path)
        *strrchr(path, '/') = '\0';
    return path;
}

void *os_module_load(const char *path)
{
    return dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
}

void *os_module_symbol(void *module, const char *name)
{
    return dlsym(module, name);
}

const char *os_module_error(void)
{
    return dlerror();
}
