/* Checks that several entry points of programs and kernels share. */
#ifndef WEFTCL_API_PROGRAM_CHECKS_H
#define WEFTCL_API_PROGRAM_CHECKS_H

#include "api/call.h"
#include "runtime/program/kernel.h"

/* Gives the program's executable, retained; or an error and NULL. */
static inline cl_int api_take_executable(cl_program program, struct module **module)
{
    *module = NULL;
    if (!object_is(program, OBJECT_PROGRAM))
        return api_invalid(OBJECT_PROGRAM, "program");
    *module = program_executable(program);
    return *module ? CL_SUCCESS : fail(CL_INVALID_PROGRAM_EXECUTABLE, "program has not been built");
}

static inline cl_int api_check_argument_index(cl_kernel kernel, cl_uint index)
{
    const struct kernel_description *description = kernel->compiled->description;
    if (index < description->argument_count)
        return CL_SUCCESS;
    return fail(CL_INVALID_ARG_INDEX, "arg_index is %u, but kernel %s has %u arguments", index, description->name,
                description->argument_count);
}

#endif
