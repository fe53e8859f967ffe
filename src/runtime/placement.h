/* Pins workers to cores, NUMA nodes or sockets, when the settings ask for that. */
#ifndef WEFTCL_RUNTIME_PLACEMENT_H
#define WEFTCL_RUNTIME_PLACEMENT_H

#include "os/machine.h"

/* Pins the calling worker. If it returns true, `previous` holds the CPUs that the thread had before. */
bool placement_pin(unsigned thread_count, struct os_cpu_set *previous);

#endif
