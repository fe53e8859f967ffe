#include "runtime/command.h"

#include <stdlib.h>

#include "runtime/error.h"
#include "runtime/names.h"
#include "runtime/trace.h"

void *command_create(size_t size, const struct command_class *class, cl_command_type type)
{
    struct command *command = malloc(size);
    if (command)
        *command = (struct command){.class = class, .references = 1, .type = type, .cost_ns = COMMAND_COST_UNKNOWN};
    return command;
}

static cl_int run_nothing(const struct command *command, cl_command_queue queue)
{
    (void)command;
    (void)queue;
    return CL_SUCCESS;
}

struct command *command_create_empty(cl_command_type type)
{
    static const struct command_class empty = {run_nothing, NULL};
    struct command *command = command_create(sizeof *command, &empty, type);
    if (command)
        command->cost_ns = 0;
    return command;
}

cl_int command_run(const struct command *command, cl_command_queue queue)
{
    struct error_scope scope = {command->label ? command->label : command_type_name(command->type), queue, error_scope};
    uint64_t start_ns = trace_begin();
    error_scope = &scope;
    cl_int error = command->class->run(command, queue);
    error_scope = scope.outer;
    trace_end("command", scope.name, start_ns);
    return error;
}

void command_retain(struct command *command)
{
    atomic_fetch_add_explicit(&command->references, 1, memory_order_relaxed);
}

void command_release(struct command *command)
{
    if (!command || atomic_fetch_sub(&command->references, 1) != 1)
        return;
    if (command->class->finalize)
        command->class->finalize(command);
    free(command);
}
