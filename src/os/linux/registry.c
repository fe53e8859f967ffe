/* There is none. These only let portable code link, which asks OS_HAS_REGISTRY first. */
#include "os/registry.h"

#include <errno.h>

bool os_registry_set_driver(const char *name, const char *path)
{
    (void)name;
    (void)path;
    errno = ENOTSUP;
    return false;
}

void os_registry_list_drivers(void (*visit)(const char *path, bool is_enabled))
{
    (void)visit;
}

bool os_registry_is_sole_source(void)
{
    return false;
}
