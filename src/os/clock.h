/* Time. */
#ifndef WEFTCL_OS_CLOCK_H
#define WEFTCL_OS_CLOCK_H

#include <stdint.h>

/* Never goes back. */
uint64_t os_now_ns(void);
/* The processor time that all threads of this process have used. */
uint64_t os_busy_ns(void);

#endif
