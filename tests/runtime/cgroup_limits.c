/* Prints the limits of a made-up tree of control groups: cgroup-limits MEMBERSHIP MOUNT. No limit is -1. */
#include <inttypes.h>
#include <stdio.h>

#include "os/linux/cgroup.h"

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    struct cgroup_limits limits = cgroup_limits(argv[1], argv[2]);
    printf("%" PRId64 " %" PRId64 "\n", (int64_t)limits.cpus, (int64_t)limits.memory_bytes);
    return 0;
}
