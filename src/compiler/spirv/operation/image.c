/* Image instructions. A sampled image is a structure of the image and the sampler. */
#include "compiler/spirv/operation/emit.h"

static unsigned image_property(struct emitter *emitter, LLVMValueRef image, unsigned index)
{
    LLVMTypeRef type = LLVMTypeOf(image);
    if (!spv_is_handle(type, "spirv.Image") || index >= LLVMGetTargetExtTypeNumIntParams(type))
        spv_fail(emitter, "an operand is not an image");
    return LLVMGetTargetExtTypeIntParam(type, index);
}

static unsigned dimensions(struct emitter *emitter, LLVMValueRef image)
{
    unsigned dim = image_property(emitter, image, 0);
    return dim == SpvDim3D ? 3 : dim == SpvDim2D ? 2 : 1;
}

static unsigned texel_length(struct emitter *emitter, LLVMValueRef image)
{
    return image_property(emitter, image, 1) == 1 ? 1 : 4;
}

static bool is_array(struct emitter *emitter, LLVMValueRef image)
{
    return image_property(emitter, image, 2);
}

static LLVMValueRef coordinate(struct emitter *emitter, LLVMValueRef image, LLVMValueRef given)
{
    unsigned length = dimensions(emitter, image) + is_array(emitter, image);
    if (spv_bits(LLVMTypeOf(given)) != 32 || element_count(LLVMTypeOf(given)) < length)
        spv_fail(emitter, "the coordinate has the wrong type");
    return spv_resize(emitter, given, length == 3 ? 4 : length);
}

/* Whether the image operands, which start at `mask_index`, ask for unsigned texels. */
static bool is_unsigned(struct emitter *emitter, const struct operation *operation, size_t mask_index)
{
    uint64_t mask = operation->count > mask_index ? spv_constant(emitter, operation->operands[mask_index]) : 0;
    if (mask & ~(uint64_t)(SpvImageOperandsLodMask | SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask |
                           SpvImageOperandsNontemporalMask))
        spv_fail(emitter, "an image operand is not supported");
    return mask & SpvImageOperandsZeroExtendMask;
}

static const char *access_name(struct emitter *emitter, const char *verb, LLVMTypeRef texel, bool is_unsigned_texel)
{
    bool is_integer = is_kind(element_type(texel), LLVMIntegerTypeKind);
    if (spv_bits(texel) != 32 && (is_integer || spv_bits(texel) != 16))
        spv_fail(emitter, "the texel has the wrong type");
    const char *suffix = is_integer ? (is_unsigned_texel ? "ui" : "i") : (spv_bits(texel) == 16 ? "h" : "f");
    return arena_format(emitter->arena, "%s_image%s", verb, suffix);
}

static LLVMValueRef read_texel(struct emitter *emitter, const struct operation *operation, LLVMValueRef *arguments,
                               size_t count)
{
    const char *name = access_name(emitter, "read", operation->type, is_unsigned(emitter, operation, 2));
    LLVMTypeRef type = spv_vector(element_type(operation->type), texel_length(emitter, arguments[0]));
    arguments[count - 1] = coordinate(emitter, arguments[0], arguments[count - 1]);
    return spv_resize(emitter, spv_call_builtin(emitter, type, name, "s", arguments, count),
                      element_count(operation->type));
}

static LLVMValueRef build_read(struct emitter *emitter, const struct operation *operation)
{
    return read_texel(emitter, operation, operation->operands, 2);
}

static LLVMValueRef part_of_pair(struct emitter *emitter, const struct operation *operation, unsigned index)
{
    LLVMTypeRef pair = LLVMTypeOf(operation->operands[0]);
    if (!spv_is_handle(spv_member_type(emitter, pair, 1), "spirv.Sampler"))
        spv_fail(emitter, "operand 1 is not a sampled image");
    return LLVMBuildExtractValue(emitter->builder, operation->operands[0], index, "");
}

static LLVMValueRef build_sample(struct emitter *emitter, const struct operation *operation)
{
    LLVMValueRef image = part_of_pair(emitter, operation, 0), sampler = part_of_pair(emitter, operation, 1);
    return read_texel(emitter, operation, VALUES(image, sampler, operation->operands[1]));
}

static LLVMValueRef build_image(struct emitter *emitter, const struct operation *operation)
{
    return part_of_pair(emitter, operation, 0);
}

LLVMValueRef spv_sampled_image(struct emitter *emitter, LLVMValueRef image, LLVMValueRef sampler)
{
    LLVMTypeRef members[] = {LLVMTypeOf(image), LLVMTypeOf(sampler)};
    LLVMValueRef pair = LLVMGetPoison(LLVMStructTypeInContext(emitter->context, members, 2, false));
    pair = LLVMBuildInsertValue(emitter->builder, pair, image, 0, "");
    return LLVMBuildInsertValue(emitter->builder, pair, sampler, 1, "");
}

static LLVMValueRef build_sampled_image(struct emitter *emitter, const struct operation *operation)
{
    return spv_sampled_image(emitter, operation->operands[0], operation->operands[1]);
}

static LLVMValueRef build_write(struct emitter *emitter, const struct operation *operation)
{
    LLVMValueRef *x = operation->operands;
    bool is_unsigned_texel = is_unsigned(emitter, operation, 3);
    x[1] = coordinate(emitter, x[0], x[1]);
    x[2] = spv_resize(emitter, x[2], texel_length(emitter, x[0]));
    return spv_call_builtin(emitter, operation->type,
                            access_name(emitter, "write", LLVMTypeOf(x[2]), is_unsigned_texel),
                            is_unsigned_texel ? "ssu" : "s", x, 3);
}

static LLVMValueRef build_size(struct emitter *emitter, const struct operation *operation)
{
    static const char *const names[] = {"get_image_width", "get_image_height", "get_image_depth"};
    LLVMValueRef image = operation->operands[0], result = LLVMConstNull(operation->type);
    unsigned count = dimensions(emitter, image);
    for (unsigned i = 0; i < count + is_array(emitter, image) && i < element_count(operation->type); i++) {
        LLVMValueRef size = spv_call_builtin(emitter, spv_integer(emitter, i < count ? 32 : 64, 1),
                                             i < count ? names[i] : "get_image_array_size", "s", &image, 1);
        result = spv_insert(emitter, result, spv_to_width(emitter, size, spv_bits(operation->type)), i);
    }
    return result;
}

/* SPIR-V numbers orders and formats from 0, and OpenCL C from these. */
enum { FIRST_CHANNEL_ORDER = 0x10b0, FIRST_CHANNEL_TYPE = 0x10d0 };

static LLVMValueRef build_channel_query(struct emitter *emitter, const struct operation *operation)
{
    LLVMValueRef code = spv_call_builtin(emitter, operation->type, operation->rule->name, "s", operation->operands, 1);
    return LLVMBuildSub(emitter->builder, code, spv_i32(emitter, operation->rule->code), "");
}

const struct rule spv_image_rules[] = {
    {SpvOpSampledImage, "*mh", build_sampled_image},
    {SpvOpImage, "m*", build_image},
    {SpvOpImageSampleExplicitLod, "n*sI?*.", build_sample},
    {SpvOpImageRead, "nmy?*.", build_read},
    {SpvOpImageWrite, "vmys?*.", build_write},
    {SpvOpImageQuerySize, "im", build_size},
    {SpvOpImageQuerySizeLod, "imI", build_size},
    {SpvOpImageQueryOrder, "Wm", build_channel_query, "get_image_channel_order", FIRST_CHANNEL_ORDER},
    {SpvOpImageQueryFormat, "Wm", build_channel_query, "get_image_channel_data_type", FIRST_CHANNEL_TYPE},
    {0},
};
