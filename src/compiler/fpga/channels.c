/* Channel variables, and what the library is told of them and of autorun kernels. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "abi/kernel.h"
#include "bridge/support.h"
#include "compiler/fpga/fpga.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/module.h"
#include "compiler/ir/walk.h"

enum { MAX_CHANNELS = 1 << 16, MAX_PACKET_BYTES = 16 << 20 };

void channel_set_number(struct pass *pass, LLVMValueRef variable, const char *attribute, uint64_t number)
{
    bridge_add_global_attribute(variable, attribute, arena_format(pass->arena, "%" PRIu64, number));
}

void channel_declare(struct pass *pass, LLVMValueRef variable, const char *name, uint64_t packet_bytes)
{
    if (packet_bytes > MAX_PACKET_BYTES)
        PASS_FAIL(pass, "the packets of %s are larger than the limit of %d MiB", name, MAX_PACKET_BYTES >> 20);
    bridge_add_global_attribute(variable, CHANNEL_NAME_ATTRIBUTE, name);
    channel_set_number(pass, variable, CHANNEL_BYTES_ATTRIBUTE, packet_bytes);
    LLVMSetGlobalConstant(variable, false);
    LLVMSetExternallyInitialized(variable, true);
    LLVMSetUnnamedAddress(variable, LLVMNoUnnamedAddr);
    /* Units that include one declaration mean one channel. */
    if (LLVMGetLinkage(variable) == LLVMExternalLinkage)
        LLVMSetLinkage(variable, LLVMWeakAnyLinkage);
}

bool is_channel(LLVMValueRef variable)
{
    return bridge_string_attribute(variable, CHANNEL_NAME_ATTRIBUTE);
}

void mark_blocking(struct pass *pass, LLVMValueRef call)
{
    LLVMAddCallSiteAttribute(
        call, LLVMAttributeFunctionIndex,
        LLVMCreateStringAttribute(pass->context, BLOCKING_ATTRIBUTE, strlen(BLOCKING_ATTRIBUTE), "", 0));
}

static const char *text_of(struct pass *pass, LLVMValueRef variable, const char *attribute)
{
    const char *text = ir_attribute(pass->arena, variable, attribute);
    return text ? text : "";
}

struct listing {
    struct pass *pass;
    LIST(struct channel_description) channels;
    struct channel_description next;
};

static void list_elements(struct listing *listing, LLVMTypeRef type, const char *name)
{
    struct pass *pass = listing->pass;
    if (is_kind(type, LLVMArrayTypeKind)) {
        for (uint64_t i = 0; i < LLVMGetArrayLength2(type) && !pass->error; i++)
            list_elements(listing, LLVMGetElementType(type), arena_format(pass->arena, "%s[%" PRIu64 "]", name, i));
    } else if (listing->channels.count == MAX_CHANNELS) {
        PASS_FAIL(pass, "the program has more than the limit of %d channels", MAX_CHANNELS);
    } else {
        const char *file = listing->next.file;
        listing->next.name = *file ? arena_format(pass->arena, "%s (the file %s)", name, file) : name;
        LIST_PUSH(pass->arena, listing->channels, listing->next);
        listing->next.index++;
    }
}

void fpga_describe_channels(struct pass *pass, struct program_description *program)
{
    struct listing listing = {pass};
    FOR_GLOBALS (variable, pass->module) {
        if (!is_channel(variable))
            continue;
        listing.next = (struct channel_description){
            .host_name = text_of(pass, variable, CHANNEL_HOST_NAME_ATTRIBUTE),
            .file = text_of(pass, variable, CHANNEL_FILE_ATTRIBUTE),
            .symbol = ir_name(variable),
            .packet_bytes = (uint32_t)strtoul(text_of(pass, variable, CHANNEL_BYTES_ATTRIBUTE), NULL, 10),
            .depth = (uint32_t)strtoul(text_of(pass, variable, CHANNEL_DEPTH_ATTRIBUTE), NULL, 10),
        };
        list_elements(&listing, LLVMGlobalGetValueType(variable), text_of(pass, variable, CHANNEL_NAME_ATTRIBUTE));
    }
    program->channel_count = (uint32_t)listing.channels.count;
    program->channels = listing.channels.items;
}

void fpga_describe_kernel(struct pass *pass, LLVMValueRef kernel, struct kernel_description *description)
{
    if ((description->traits & KERNEL_USES_CHANNELS) &&
        ((description->flags & KERNEL_HIDDEN) || (description->traits & KERNEL_ENQUEUES)))
        PASS_FAIL(pass, "'%s' uses a channel or pipe, which a constructor, a block or a kernel that enqueues cannot",
                  ir_readable_name(pass->arena, kernel));
    if (!(description->traits & KERNEL_AUTORUN))
        return;
    if (description->argument_count)
        PASS_FAIL(pass, "the autorun kernel '%s' cannot have arguments", description->name);
    const char *given = ir_attribute(pass->arena, kernel, COMPUTE_UNITS_ATTRIBUTE);
    char *counts = arena_format(pass->arena, "%s", given ? given : "1 1 1");
    for (int d = 0; d < 3; d++)
        description->compute_units[d] = (uint32_t)strtoul(counts, &counts, 10);
}
