#include "compiler/frontend/signature.h"

#include <string.h>

#include "abi/kernel.h"
#include "abi/program/metadata.h"
#include "compiler/fpga/fpga.h"
#include "compiler/frontend/width_hint.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/module.h"
#include "compiler/ir/retarget.h"

static const char *metadata_text(struct pass *pass, LLVMValueRef kernel, const char *kind, unsigned index)
{
    LLVMValueRef operand = ir_metadata_operand(pass, kernel, kind, index);
    unsigned length;
    const char *text = operand ? LLVMGetMDString(operand, &length) : NULL;
    return text ? arena_format(pass->arena, "%.*s", (int)length, text) : "";
}

static uint32_t metadata_number(struct pass *pass, LLVMValueRef kernel, const char *kind, unsigned index)
{
    LLVMValueRef operand = LLVMIsAConstantInt(ir_metadata_operand(pass, kernel, kind, index));
    return operand ? (uint32_t)LLVMConstIntGetZExtValue(operand) : 0;
}

static enum argument_kind opaque_kind(LLVMTypeRef type)
{
    static const struct {
        const char *name;
        enum argument_kind kind;
    } kinds[] = {
        {"spirv.Image", ARGUMENT_IMAGE},
        {"spirv.Sampler", ARGUMENT_SAMPLER},
        {"spirv.Pipe", ARGUMENT_PIPE},
        {"spirv.Queue", ARGUMENT_QUEUE},
    };
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++)
        if (strcmp(LLVMGetTargetExtTypeName(type), kinds[i].name) == 0)
            return kinds[i].kind;
    return ARGUMENT_VALUE;
}

static enum argument_kind kind_of(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind: return LLVMGetIntTypeWidth(type) <= 64 ? ARGUMENT_INTEGER : ARGUMENT_VALUE;
    case LLVMTargetExtTypeKind: return opaque_kind(type);
    case LLVMPointerTypeKind:
        if (LLVMGetPointerAddressSpace(type) == SPACE_LOCAL)
            return ARGUMENT_LOCAL;
        return LLVMGetPointerAddressSpace(type) == SPACE_CONSTANT ? ARGUMENT_CONSTANT : ARGUMENT_GLOBAL;
    default: return ARGUMENT_VALUE;
    }
}

static enum argument_access access_of(const char *text)
{
    static const char *const names[ACCESS_COUNT] = {"none", "read_only", "write_only", "read_write"};
    for (int access = 0; access < ACCESS_COUNT; access++)
        if (strcmp(text, names[access]) == 0)
            return access;
    return ACCESS_NONE;
}

static uint32_t qualifiers_of(const char *text)
{
    return (strstr(text, "const") ? QUALIFIER_CONST : 0) | (strstr(text, "restrict") ? QUALIFIER_RESTRICT : 0) |
           (strstr(text, "volatile") ? QUALIFIER_VOLATILE : 0) | (strstr(text, "pipe") ? QUALIFIER_PIPE : 0);
}

static struct argument_description describe_argument(struct pass *pass, LLVMValueRef kernel, unsigned index)
{
    LLVMTargetDataRef layout = LLVMGetModuleDataLayout(pass->module);
    LLVMTypeRef by_value = ir_by_value_type(kernel, index);
    LLVMTypeRef type = by_value ? by_value : LLVMTypeOf(LLVMGetParam(kernel, index));
    uint64_t size = LLVMABISizeOfType(layout, type);
    LLVMAttributeRef aligned = by_value ? ir_parameter_attribute(kernel, index, "align") : NULL;
    uint64_t alignment = aligned ? LLVMGetEnumAttributeValue(aligned) : LLVMABIAlignmentOfType(layout, type);
    if (alignment > KERNEL_MEMORY_ALIGNMENT)
        PASS_FAIL(pass, "argument %u of kernel '%s' is aligned to more than the limit of %d bytes", index,
                  ir_name(kernel), KERNEL_MEMORY_ALIGNMENT);
    uint32_t qualifiers = qualifiers_of(metadata_text(pass, kernel, METADATA_ARGUMENT_QUALIFIERS, index));
    if (has_string_attribute(kernel, index + 1, HOST_ACCESSIBLE_ATTRIBUTE))
        qualifiers |= QUALIFIER_HOST_ACCESSIBLE;
    return (struct argument_description){
        .kind = by_value ? ARGUMENT_VALUE : kind_of(type),
        .size = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX,
        .alignment = (uint32_t)alignment,
        .access = access_of(metadata_text(pass, kernel, METADATA_ARGUMENT_ACCESS, index)),
        .qualifiers = qualifiers,
        .name = metadata_text(pass, kernel, METADATA_ARGUMENT_NAME, index),
        .type_name = metadata_text(pass, kernel, METADATA_ARGUMENT_TYPE, index),
    };
}

static const char *scalar_name(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(type)) {
    case LLVMHalfTypeKind: return "half";
    case LLVMFloatTypeKind: return "float";
    case LLVMIntegerTypeKind: break;
    default: return "double";
    }
    switch (LLVMGetIntTypeWidth(type)) {
    case 8: return "char";
    case 16: return "short";
    case 32: return "int";
    default: return "long";
    }
}

/* Each of these gives an attribute followed by a space, or the empty string. */
static const char *type_hint_text(struct pass *pass, LLVMValueRef kernel)
{
    LLVMValueRef hint = ir_metadata_operand(pass, kernel, METADATA_VECTOR_TYPE_HINT, 0);
    if (!hint)
        return "";
    LLVMTypeRef type = LLVMTypeOf(hint);
    const char *width = "";
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
        width = arena_format(pass->arena, "%u", LLVMGetVectorSize(type));
        type = LLVMGetElementType(type);
    }
    bool is_unsigned =
        LLVMGetTypeKind(type) == LLVMIntegerTypeKind && !metadata_number(pass, kernel, METADATA_VECTOR_TYPE_HINT, 1);
    return arena_format(pass->arena, "vec_type_hint(%s%s%s) ", is_unsigned ? "u" : "", scalar_name(type), width);
}

static const char *numbers_text(struct pass *pass, LLVMValueRef kernel, const char *kind)
{
    if (!ir_metadata_operand(pass, kernel, kind, 0))
        return "";
    const char *text = arena_format(pass->arena, "%s(%u", kind, metadata_number(pass, kernel, kind, 0));
    for (unsigned i = 1; ir_metadata_operand(pass, kernel, kind, i); i++)
        text = arena_format(pass->arena, "%s,%u", text, metadata_number(pass, kernel, kind, i));
    return arena_format(pass->arena, "%s) ", text);
}

static const char *attributes_text(struct pass *pass, LLVMValueRef kernel)
{
    char *text = arena_format(pass->arena, "%s%s%s%s%s", numbers_text(pass, kernel, METADATA_GROUP_SIZE),
                              numbers_text(pass, kernel, METADATA_GROUP_SIZE_HINT), type_hint_text(pass, kernel),
                              numbers_text(pass, kernel, METADATA_SUB_GROUP_SIZE),
                              numbers_text(pass, kernel, METADATA_WIDTH_HINT));
    if (*text)
        text[strlen(text) - 1] = '\0';
    return text;
}

static void describe_requirements(struct pass *pass, LLVMValueRef kernel, struct kernel_description *description)
{
    const char *uniform = ir_attribute(pass->arena, kernel, "uniform-work-group-size");
    if (uniform && strcmp(uniform, "true") == 0)
        description->flags |= KERNEL_UNIFORM_GROUPS;

    description->flags |= width_hint_of(pass, kernel) << KERNEL_WIDTH_HINT_SHIFT;

    /* SYCL leaves out trailing dimensions. */
    if (metadata_number(pass, kernel, METADATA_GROUP_SIZE, 0)) {
        for (unsigned i = 0; i < 3; i++) {
            uint32_t size = metadata_number(pass, kernel, METADATA_GROUP_SIZE, i);
            description->required_size[i] = size ? size : 1;
        }
    }

    uint32_t lanes = metadata_number(pass, kernel, METADATA_SUB_GROUP_SIZE, 0);
    if (lanes > KERNEL_MAX_WIDTH || (lanes & (lanes - 1)))
        PASS_FAIL(pass, "kernel '%s' requires sub-groups of %u; the size must be a power of two up to %d",
                  description->name, lanes, KERNEL_MAX_WIDTH);
    description->required_sub_group_size = lanes;
    description->required_sub_group_count = metadata_number(pass, kernel, METADATA_SUB_GROUP_COUNT, 0);
}

struct kernel_description signature_describe(struct pass *pass, LLVMValueRef kernel)
{
    struct kernel_description description = {
        .name = ir_name(kernel),
        .attributes = attributes_text(pass, kernel),
        .argument_count = LLVMCountParams(kernel),
        .arguments = ARENA_NEW(pass->arena, struct argument_description, LLVMCountParams(kernel)),
    };
    describe_requirements(pass, kernel, &description);
    for (unsigned i = 0; i < description.argument_count; i++)
        description.arguments[i] = describe_argument(pass, kernel, i);
    if (!lay_out_arguments(&description))
        PASS_FAIL(pass, "the arguments of kernel '%s' take more than the limit of %d bytes", description.name,
                  KERNEL_MAX_ARGUMENT_BYTES);
    return description;
}
