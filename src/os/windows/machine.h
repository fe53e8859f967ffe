/* What only the Windows side needs to know of the machine. */
#ifndef WEFTCL_OS_WINDOWS_MACHINE_H
#define WEFTCL_OS_WINDOWS_MACHINE_H

#include "os/windows/win32.h"

/* Before Windows 11 a new thread stays in its creator's processor group. This gives each group its share of them. */
void assign_processor_group(HANDLE thread);

#endif
