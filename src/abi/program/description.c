#include "abi/program/description.h"

#include "abi/kernel.h"

bool lay_out_arguments(struct kernel_description *kernel)
{
    uint64_t end = 0;
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        struct argument_description *argument = &kernel->arguments[i];
        uint64_t offset = (end + argument->alignment - 1) & -(uint64_t)argument->alignment;
        end = offset + argument->size;
        if (end > KERNEL_MAX_ARGUMENT_BYTES)
            return false;
        argument->offset = (uint32_t)offset;
    }
    kernel->argument_bytes = (uint32_t)end;
    return true;
}

static bool is_power_of_two_up_to(uint32_t value, uint32_t limit)
{
    return value && !(value & (value - 1)) && value <= limit;
}

static bool has_valid_size(const struct argument_description *argument)
{
    switch (argument->kind) {
    case ARGUMENT_VALUE: return true;
    case ARGUMENT_INTEGER: return is_power_of_two_up_to(argument->size, sizeof(uint64_t));
    default: return argument->size == sizeof(uint64_t);
    }
}

static void wire_argument(struct wire *wire, struct argument_description *argument)
{
    wire_u32(wire, &argument->kind);
    wire_u32(wire, &argument->size);
    wire_u32(wire, &argument->alignment);
    wire_u32(wire, &argument->access);
    wire_u32(wire, &argument->qualifiers);
    wire_string(wire, &argument->name);
    wire_string(wire, &argument->type_name);
    if (wire->reading)
        wire_require(wire, argument->kind < ARGUMENT_KIND_COUNT && argument->access < ACCESS_COUNT &&
                               has_valid_size(argument) &&
                               is_power_of_two_up_to(argument->alignment, KERNEL_MEMORY_ALIGNMENT));
}

static void wire_kernel(struct wire *wire, struct kernel_description *kernel)
{
    wire_string(wire, &kernel->name);
    wire_string(wire, &kernel->attributes);
    wire_u32(wire, &kernel->traits);
    wire_u32(wire, &kernel->flags);
    for (int d = 0; d < 3; d++)
        wire_u32(wire, &kernel->required_size[d]);
    wire_u32(wire, &kernel->required_sub_group_size);
    wire_u32(wire, &kernel->required_sub_group_count);
    for (int d = 0; d < 3; d++)
        wire_u32(wire, &kernel->compute_units[d]);
    wire_u64(wire, &kernel->local_bytes);
    wire_u64(wire, &kernel->private_bytes);
    wire_u64(wire, &kernel->instruction_count);
    WIRE_ARRAY(wire, kernel->arguments, kernel->argument_count, wire_argument);
    if (wire->reading && !wire->failed)
        wire_require(wire,
                     lay_out_arguments(kernel) && (!kernel_width_hint(kernel) ||
                                                   is_power_of_two_up_to(kernel_width_hint(kernel), KERNEL_MAX_WIDTH)));
}

static void wire_variable(struct wire *wire, struct variable_description *variable)
{
    wire_string(wire, &variable->name);
    wire_string(wire, &variable->host_name);
    wire_u64(wire, &variable->size);
}

static void wire_channel(struct wire *wire, struct channel_description *channel)
{
    wire_string(wire, &channel->name);
    wire_string(wire, &channel->host_name);
    wire_string(wire, &channel->file);
    wire_string(wire, &channel->symbol);
    wire_u32(wire, &channel->index);
    wire_u32(wire, &channel->packet_bytes);
    wire_u32(wire, &channel->depth);
}

void wire_description(struct wire *wire, struct program_description *program)
{
    WIRE_ARRAY(wire, program->kernels, program->kernel_count, wire_kernel);
    WIRE_ARRAY(wire, program->variables, program->variable_count, wire_variable);
    WIRE_ARRAY(wire, program->channels, program->channel_count, wire_channel);
}
