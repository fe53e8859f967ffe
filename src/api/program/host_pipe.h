/* cl_intel_program_scope_host_pipe. */
#ifndef WEFTCL_API_PROGRAM_HOST_PIPE_H
#define WEFTCL_API_PROGRAM_HOST_PIPE_H

#include "api/info.h"

/* CL_PROGRAM_NUM_HOST_PIPES_INTEL and CL_PROGRAM_HOST_PIPE_NAMES_INTEL. */
cl_int program_pipe_query(cl_program program, cl_program_info name, struct info_out out);

#endif
