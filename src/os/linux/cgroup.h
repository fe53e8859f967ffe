/* The limits that control groups, of version 1 or 2, put on this process. */
#ifndef WEFTCL_OS_LINUX_CGROUP_H
#define WEFTCL_OS_LINUX_CGROUP_H

#include <stdint.h>

/* UINT64_MAX stands for no limit. */
struct cgroup_limits {
    uint64_t cpus;
    uint64_t memory_bytes;
};

/* `membership` is a file like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup. */
struct cgroup_limits cgroup_limits(const char *membership, const char *mount);

#endif
