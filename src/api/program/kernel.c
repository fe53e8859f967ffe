/* Creates and releases kernels. */
#include "api/call.h"
#include "api/program/checks.h"
#include "runtime/program/baseline.h"

static cl_int create_named(cl_program program, const struct module *module, const char *name, cl_kernel *kernel)
{
    if (!name)
        return fail(CL_INVALID_VALUE, "kernel_name is NULL");
    for (uint32_t i = 0; i < module->description->kernel_count; i++) {
        const struct kernel_description *description = &module->description->kernels[i];
        if (!(description->flags & KERNEL_HIDDEN) && strcmp(description->name, name) == 0) {
            baseline_anticipate(&module->kernels[i]);
            return kernel_create(program, &module->kernels[i], kernel);
        }
    }
    return fail(CL_INVALID_KERNEL_NAME, "kernel_name: the program has no kernel %s", name);
}

cl_kernel CL_API_CALL clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
    API_CALL(program);
    struct module *module;
    cl_kernel kernel = NULL;
    cl_int error = api_take_executable(program, &module);
    if (module)
        error = create_named(program, module, kernel_name, &kernel);
    module_release(module);
    return api_result(kernel, error, errcode_ret);
}

static cl_int create_all(cl_program program, const struct module *module, cl_kernel *kernels)
{
    cl_uint count = 0;
    for (uint32_t i = 0; i < module->description->kernel_count; i++) {
        if (module->description->kernels[i].flags & KERNEL_HIDDEN)
            continue;
        cl_int error = kernel_create(program, &module->kernels[i], &kernels[count]);
        if (error) {
            while (count)
                object_release(kernels[--count]);
            return error;
        }
        count++;
    }
    return CL_SUCCESS;
}

cl_int CL_API_CALL clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels,
                                            cl_uint *num_kernels_ret)
{
    API_CALL(program);
    struct module *module;
    cl_int error = api_take_executable(program, &module);
    if (!module)
        return error;
    cl_uint count = module->description->kernel_count - module_count_kernels(module, KERNEL_HIDDEN);
    if (kernels && num_kernels < count)
        error = fail(CL_INVALID_VALUE, "num_kernels is %u, but the program has %u", num_kernels, count);
    else if (kernels)
        error = create_all(program, module, kernels);
    if (!error && num_kernels_ret)
        *num_kernels_ret = count;
    module_release(module);
    return error;
}

cl_kernel CL_API_CALL clCloneKernel(cl_kernel source_kernel, cl_int *errcode_ret)
{
    API_CALL(source_kernel);
    if (!object_is(source_kernel, OBJECT_KERNEL))
        return api_result(NULL, api_invalid(OBJECT_KERNEL, "source_kernel"), errcode_ret);
    cl_kernel kernel = NULL;
    cl_int error = kernel_clone(source_kernel, &kernel);
    return api_result(kernel, error, errcode_ret);
}

cl_int CL_API_CALL clRetainKernel(cl_kernel kernel)
{
    API_CALL(kernel);
    return api_retain(kernel, OBJECT_KERNEL);
}

cl_int CL_API_CALL clReleaseKernel(cl_kernel kernel)
{
    API_CALL(kernel);
    return api_release(kernel, OBJECT_KERNEL);
}
