/*
 * Confining a failure to what depends on it. A SYCL compiler puts unrelated kernels into one module, and one that needs
 * what the reader lacks must not take the others with it.
 *
 * A function that cannot be read becomes a stand-in that holds the reason, and frontend/executable.c leaves out the
 * kernels that reach one. A declaration that cannot be read fails whatever uses it, but only in a module that asks for
 * a capability or extension that is not supported: any other such module is malformed.
 */
#include <string.h>

#include "abi/spirv/support.h"
#include "bridge/support.h"
#include "compiler/ir/module.h"
#include "compiler/ir/walk.h"
#include "compiler/spirv/reader.h"
#include "compiler/spirv/spirv.h"

const char *spv_attempt(struct emitter *emitter, void (*step)(void *state), void *state)
{
    jmp_buf outer;
    memcpy(outer, emitter->failure, sizeof outer);
    if (!setjmp(emitter->failure))
        step(state);
    memcpy(emitter->failure, outer, sizeof outer);
    return ir_take_error(emitter->pass);
}

void spv_give_up_function(struct emitter *emitter, LLVMValueRef function, const char *reason)
{
    if (!ir_attribute(emitter->arena, function, SPIRV_UNREADABLE_ATTRIBUTE))
        LLVMAddTargetDependentFunctionAttr(function, SPIRV_UNREADABLE_ATTRIBUTE, reason);
    if (LLVMIsDeclaration(function))
        bridge_empty_function(function);
}

void spv_empty_unreadable_functions(struct emitter *emitter)
{
    LLVMClearInsertionPosition(emitter->builder);
    FOR_FUNCTIONS (function, emitter->module)
        if (ir_attribute(emitter->arena, function, SPIRV_UNREADABLE_ATTRIBUTE))
            bridge_empty_function(function);
}

const char *spv_note_failure(struct reader *reader, const char *failure)
{
    /* What the module asked for in vain is the likely cause. */
    if (reader->lack && !strstr(failure, reader->lack))
        failure = arena_format(reader->arena, "%s (%s)", failure, reader->lack);
    if (!reader->first_failure)
        reader->first_failure = failure;
    return failure;
}

bool spv_try_declaration(struct reader *reader, void (*read)(void *reader), struct id *owner)
{
    if (!reader->lack) {
        read(reader);
        return true;
    }
    reader->grammar = NULL;
    reader->result = NULL;
    const char *failure = spv_attempt(reader->emitter, read, reader);
    if (!failure)
        return true;
    struct id *id = owner ? owner : reader->result;
    /* An unknown opcode may define an id too, which then stays undefined. */
    if (!id && reader->grammar) {
        PASS_FAIL(reader->emitter->pass, "%s", failure);
        longjmp(reader->emitter->failure, 1);
    }
    failure = spv_note_failure(reader, failure);
    if (id) {
        id->kind = ID_UNREADABLE;
        id->failure = id->failure ? id->failure : failure;
    }
    return false;
}

void spv_require_readable(struct reader *reader, const struct id *id)
{
    if (!id->failure)
        return;
    PASS_FAIL(reader->emitter->pass, "%s", id->failure);
    longjmp(reader->emitter->failure, 1);
}

const struct spirv_support *spv_support(const struct reader *reader)
{
    return reader->emitter->pass->is_for_fpga ? &spirv_fpga_support : &spirv_support;
}

bool spv_has_capability(const struct reader *reader, uint32_t capability)
{
    for (size_t i = 0; i < spv_support(reader)->capability_count; i++)
        if (spv_support(reader)->capabilities[i] == capability)
            return true;
    return false;
}

static bool is_understood(const struct reader *reader, const struct grammar_needs *needs, uint32_t number)
{
    for (size_t i = 0; i < needs->count; i++)
        if (needs->entries[i].number == number && (needs->entries[i].capability == GRAMMAR_NO_CAPABILITY ||
                                                   spv_has_capability(reader, needs->entries[i].capability)))
            return true;
    return false;
}

void spv_check_annotation(struct reader *reader, struct id *target, uint32_t kind, bool is_mode)
{
    bool is_outside_grammar =
        !is_mode && (kind == SPIRV_DECORATION_HOST_ACCESS || kind == SPIRV_DECORATION_ARGUMENT_ATTRIBUTE);
    if (!reader->lack || target->failure || is_outside_grammar ||
        is_understood(reader, is_mode ? &grammar_mode_needs : &grammar_decoration_needs, kind))
        return;
    target->failure = spv_note_failure(reader, arena_format(reader->arena, "SPIR-V: the %s number %u is not supported",
                                                            is_mode ? "execution mode" : "decoration", kind));
}
