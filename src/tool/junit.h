/*
 * The plug-in that writes JUnit XML with libxml2. The command itself needs only glibc: where /proc is not mounted, a
 * program cannot find libraries relative to itself, but a plug-in can.
 */
#ifndef WEFTCL_TOOL_JUNIT_H
#define WEFTCL_TOOL_JUNIT_H

#include <stdio.h>

#include "os/module.h"
#include "tool/report.h"

#define JUNIT_PLUGIN "libweftcl-junit" OS_MODULE_SUFFIX

/* False if the file cannot be written. */
OS_EXPORT bool junit_write(FILE *file, const struct report *reports, size_t count);

#endif
