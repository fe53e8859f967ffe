/* The names of error codes and command types, for messages and traces. */
#ifndef WEFTCL_RUNTIME_NAMES_H
#define WEFTCL_RUNTIME_NAMES_H

#include "runtime/opencl.h"

const char *error_name(cl_int code);
const char *command_type_name(cl_command_type type);

#endif
