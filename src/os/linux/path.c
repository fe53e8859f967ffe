#include "os/path.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

char *os_path_real(const char *path)
{
    return realpath(path, NULL);
}

char *os_path_of_address(const void *address)
{
    Dl_info info;
    if (dladdr(address, &info))
        return os_path_real(info.dli_fname);
    errno = EFAULT;
    return NULL;
}

bool os_path_is_absolute(const char *path)
{
    return *path == '/';
}
