#include "runtime/program/kernel.h"

#include <stdlib.h>

#include "runtime/error.h"

static size_t argument_storage_bytes(const struct kernel_description *description)
{
    return description->argument_count * sizeof(struct binding) + description->argument_bytes;
}

static void destroy_kernel(void *handle)
{
    cl_kernel kernel = handle;
    cl_program program = kernel->program;
    for (uint32_t i = 0; i < kernel->compiled->description->argument_count; i++)
        object_unwatch(kernel->arguments.bindings[i].object);
    free(kernel);
    os_lock(&program->lock);
    program->kernel_count--;
    os_unlock(&program->lock);
    object_drop(program);
}

cl_int kernel_create(cl_program program, struct compiled_kernel *compiled, cl_kernel *kernel)
{
    const struct kernel_description *description = compiled->description;
    cl_kernel created = calloc(1, sizeof *created + argument_storage_bytes(description));
    if (!created)
        return fail_out_of_memory();
    os_lock(&program->lock);
    bool current = !program->builder && program->module == compiled->module;
    program->kernel_count += current;
    os_unlock(&program->lock);
    if (!current) {
        free(created);
        return fail(CL_INVALID_PROGRAM_EXECUTABLE, "program is being built again");
    }

    object_hold(program);
    created->program = program;
    created->compiled = compiled;
    created->arguments.bindings = (struct binding *)(created + 1);
    created->arguments.block = (uint8_t *)&created->arguments.bindings[description->argument_count];
    created->unset_count = description->argument_count;
    object_init(created, OBJECT_KERNEL, program->object.context, destroy_kernel);
    *kernel = created;
    return CL_SUCCESS;
}

cl_int kernel_clone(cl_kernel source, cl_kernel *kernel)
{
    cl_int error = kernel_create(source->program, source->compiled, kernel);
    if (error)
        return error;
    memcpy((*kernel)->arguments.bindings, source->arguments.bindings,
           argument_storage_bytes(source->compiled->description));
    (*kernel)->arguments.is_concurrent = source->arguments.is_concurrent;
    for (uint32_t i = 0; i < source->compiled->description->argument_count; i++)
        object_watch(source->arguments.bindings[i].object);
    (*kernel)->unset_count = source->unset_count;
    return CL_SUCCESS;
}

void kernel_bind(cl_kernel kernel, uint32_t index, const void *value, struct binding binding)
{
    const struct argument_description *argument = &kernel->compiled->description->arguments[index];
    if (value)
        memcpy(kernel->arguments.block + argument->offset, value, argument->size);
    kernel->unset_count -= !kernel->arguments.bindings[index].is_set;
    if (binding.object != kernel->arguments.bindings[index].object) {
        object_watch(binding.object);
        object_unwatch(kernel->arguments.bindings[index].object);
    }
    binding.is_set = true;
    kernel->arguments.bindings[index] = binding;
}
