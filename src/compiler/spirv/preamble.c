/* What a module says before its types: what it needs, its entry points, and names and decorations for its ids. */
#include <string.h>

#include "abi/spirv/support.h"
#include "compiler/library/name.h"
#include "compiler/spirv/reader.h"

static bool is_listed(const char *const *names, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i], name) == 0)
            return true;
    return false;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void note_lack(struct reader *reader, const char *kind, const char *name)
{
    if (!reader->lack)
        reader->lack = arena_format(reader->arena, "the %s %.200s is not supported", kind, name);
}

static void read_capability(struct reader *reader)
{
    uint32_t capability = spv_next_word(reader);
    if (!spv_has_capability(reader, capability))
        note_lack(reader, "capability", grammar_name(reader->arena, &grammar_capabilities, capability));
}

static void read_extension(struct reader *reader)
{
    const char *name = spv_next_string(reader);
    if (!is_listed(spv_support(reader)->extensions, spv_support(reader)->extension_count, name))
        note_lack(reader, "extension", name);
}

static void read_import(struct reader *reader)
{
    const char *name = spv_next_string(reader);
    bool is_non_semantic = starts_with(name, "NonSemantic.");
    if (strcmp(name, "OpenCL.std") == 0) {
        spv_define(reader, ID_OPENCL_SET);
    } else if (is_listed(spirv_instruction_sets, spirv_instruction_set_count, name)) {
        spv_define(reader, ID_DEBUG_SET)->has_constant_operands = is_non_semantic;
        reader->has_lines = true;
    } else if (is_non_semantic || strcmp(name, "SPIRV.debug") == 0) {
        spv_define(reader, ID_NON_SEMANTIC_SET);
    } else {
        note_lack(reader, "instruction set", name);
    }
}

static void read_memory_model(struct reader *reader)
{
    if (spv_next_word(reader) != SpvAddressingModelPhysical64)
        spv_fail(reader->emitter, "the addressing model must be Physical64");
    if (spv_next_word(reader) != SpvMemoryModelOpenCL)
        spv_fail(reader->emitter, "the memory model must be OpenCL");
    reader->has_memory_model = true;
}

static void read_entry_point(struct reader *reader)
{
    if (spv_next_word(reader) != SpvExecutionModelKernel)
        spv_fail(reader->emitter, "the execution model must be Kernel");
    struct entry_point entry = {.function = spv_next_id(reader)};
    entry.name = spv_next_string(reader);
    LIST_PUSH(reader->arena, reader->entry_points, entry);
}

static void read_annotation(struct reader *reader, bool is_mode)
{
    struct id *target = spv_next_id(reader);
    struct decoration annotation = {.kind = spv_next_word(reader)};
    annotation.operands = reader->operands;
    spv_check_annotation(reader, target, annotation.kind, is_mode);
    if (is_mode)
        LIST_PUSH(reader->arena, target->modes, annotation);
    else
        LIST_PUSH(reader->arena, target->decorations, annotation);
}

static void read_group_decoration(struct reader *reader)
{
    struct id *group = spv_next_id(reader);
    while (spv_has_operand(reader)) {
        struct id *target = spv_next_id(reader);
        LIST_PUSH(reader->arena, target->groups, group);
        target->failure = target->failure ? target->failure : group->failure;
    }
}

static void read_name(struct reader *reader)
{
    struct id *target = spv_next_id(reader);
    const char *name = spv_next_string(reader);
    if (target->kind != ID_STRING)
        target->name = name;
}

bool spv_read_preamble(struct reader *reader)
{
    switch (reader->grammar->number) {
    case SpvOpCapability: read_capability(reader); break;
    case SpvOpExtension: read_extension(reader); break;
    case SpvOpExtInstImport: read_import(reader); break;
    case SpvOpMemoryModel: read_memory_model(reader); break;
    case SpvOpEntryPoint: read_entry_point(reader); break;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId: read_annotation(reader, true); break;
    case SpvOpDecorate:
    case SpvOpDecorateId:
    case SpvOpDecorateString: read_annotation(reader, false); break;
    case SpvOpGroupDecorate: read_group_decoration(reader); break;
    case SpvOpName: read_name(reader); break;
    case SpvOpString: {
        const char *text = spv_next_string(reader);
        spv_define(reader, ID_STRING)->name = text;
        break;
    }
    case SpvOpDecorationGroup:
    case SpvOpAliasDomainDeclINTEL:
    case SpvOpAliasScopeDeclINTEL:
    case SpvOpAliasScopeListDeclINTEL: spv_define(reader, ID_WITHOUT_MEANING); break;
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
    case SpvOpModuleProcessed:
    case SpvOpMemberName:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
    case SpvOpGroupMemberDecorate: break;
    default: return false;
    }
    return true;
}

/* With `first_operand`, only a decoration whose operands start with that word. */
static const struct decoration *find(const struct id *id, uint32_t kind, const uint32_t *first_operand)
{
    for (size_t i = 0; i <= id->groups.count; i++) {
        const struct id *holder = i ? id->groups.items[i - 1] : id;
        for (size_t j = 0; j < holder->decorations.count; j++) {
            const struct decoration *decoration = &holder->decorations.items[j];
            struct operands operands = decoration->operands;
            if (decoration->kind == kind &&
                (!first_operand || (operands.next < operands.end && *operands.next == *first_operand)))
                return decoration;
        }
    }
    return NULL;
}

bool spv_decoration(const struct id *id, uint32_t kind, struct operands *operands)
{
    const struct decoration *decoration = find(id, kind, NULL);
    if (decoration && operands)
        *operands = decoration->operands;
    return decoration;
}

uint32_t spv_decoration_word(struct reader *reader, const struct id *id, uint32_t kind, uint32_t absent)
{
    struct operands operands;
    return spv_decoration(id, kind, &operands) ? spv_word_of(reader, &operands) : absent;
}

bool spv_has_parameter_attribute(const struct id *id, SpvFunctionParameterAttribute attribute)
{
    return find(id, SpvDecorationFuncParamAttr, &(uint32_t){attribute});
}

bool spv_is_reserved(const char *name)
{
    return !*name || starts_with(name, "llvm.") || starts_with(name, BUILTIN_PREFIX) || strstr(name, "__weft_");
}

bool spv_link(struct reader *reader, const struct id *id, LLVMValueRef global)
{
    struct operands operands;
    if (!spv_decoration(id, SpvDecorationLinkageAttributes, &operands)) {
        LLVMSetLinkage(global, LLVMInternalLinkage);
        bool has_name = id->name && !spv_is_reserved(id->name);
        spv_set_name(global, has_name ? id->name : arena_format(reader->arena, "id.%u", id->number));
        return false;
    }
    const char *name = spv_string_of(reader, &operands);
    uint32_t linkage = spv_word_of(reader, &operands);
    /* DPC++ leaves the LLVM intrinsics that SPIR-V has no word for as imports. */
    bool is_intrinsic = linkage == SpvLinkageTypeImport && LLVMIsAFunction(global) && starts_with(name, "llvm.") &&
                        LLVMLookupIntrinsicID(name, strlen(name));
    if (spv_is_reserved(name) && !is_intrinsic)
        spv_fail(reader->emitter, "the name \"%s\" cannot be imported or exported", name);
    spv_claim_name(reader->emitter, global, name);
    /* Not linkonce_odr, which the linker would drop from a library that does not use it itself. */
    if (linkage == SpvLinkageTypeLinkOnceODR)
        LLVMSetLinkage(global, LLVMWeakODRLinkage);
    return linkage == SpvLinkageTypeImport;
}
