#include "compiler/spirv/operation/emit.h"

#include <string.h>

#include "compiler/library/name.h"

bool spv_is_handle(LLVMTypeRef type, const char *name)
{
    return is_kind(type, LLVMTargetExtTypeKind) && strcmp(LLVMGetTargetExtTypeName(type), name) == 0;
}

LLVMTypeRef spv_vector(LLVMTypeRef element, unsigned length)
{
    return length == 1 ? element : LLVMVectorType(element, length);
}

unsigned spv_bits(LLVMTypeRef type)
{
    switch (LLVMGetTypeKind(element_type(type))) {
    case LLVMIntegerTypeKind: return LLVMGetIntTypeWidth(element_type(type));
    case LLVMHalfTypeKind: return 16;
    case LLVMFloatTypeKind: return 32;
    case LLVMDoubleTypeKind: return 64;
    default: return 0;
    }
}

LLVMTypeRef spv_integer(struct emitter *emitter, unsigned bits, unsigned length)
{
    return spv_vector(LLVMIntTypeInContext(emitter->context, bits), length);
}

LLVMTypeRef spv_handle(struct emitter *emitter, const char *name)
{
    return LLVMTargetExtTypeInContext(emitter->context, name, NULL, 0, NULL, 0);
}

LLVMValueRef spv_i32(struct emitter *emitter, uint32_t value)
{
    return constant_of(spv_integer(emitter, 32, 1), value);
}

uint64_t spv_constant(struct emitter *emitter, LLVMValueRef value)
{
    if (!LLVMIsAConstantInt(value) || spv_bits(LLVMTypeOf(value)) > 64)
        spv_fail(emitter, "an operand must be an integer constant");
    return LLVMConstIntGetZExtValue(value);
}

LLVMValueRef spv_extract(struct emitter *emitter, LLVMValueRef value, unsigned index)
{
    if (!is_kind(LLVMTypeOf(value), LLVMVectorTypeKind))
        return value;
    return LLVMBuildExtractElement(emitter->builder, value, spv_i32(emitter, index), "");
}

LLVMValueRef spv_insert(struct emitter *emitter, LLVMValueRef value, LLVMValueRef element, unsigned index)
{
    if (!is_kind(LLVMTypeOf(value), LLVMVectorTypeKind))
        return element;
    return LLVMBuildInsertElement(emitter->builder, value, element, spv_i32(emitter, index), "");
}

LLVMValueRef spv_resize(struct emitter *emitter, LLVMValueRef vector, unsigned length)
{
    LLVMTypeRef type = LLVMTypeOf(vector);
    if (element_count(type) == length)
        return vector;
    LLVMValueRef result = LLVMConstNull(spv_vector(element_type(type), length));
    for (unsigned i = 0; i < length && i < element_count(type); i++)
        result = spv_insert(emitter, result, spv_extract(emitter, vector, i), i);
    return result;
}

LLVMValueRef spv_to_width(struct emitter *emitter, LLVMValueRef value, unsigned bits)
{
    LLVMTypeRef type = spv_integer(emitter, bits, element_count(LLVMTypeOf(value)));
    return LLVMBuildIntCast2(emitter->builder, value, type, false, "");
}

LLVMValueRef spv_is_nonzero(struct emitter *emitter, LLVMValueRef value)
{
    return LLVMBuildIsNotNull(emitter->builder, value, "");
}

LLVMValueRef spv_to_space(struct emitter *emitter, LLVMValueRef pointer, unsigned space)
{
    return LLVMBuildAddrSpaceCast(emitter->builder, pointer, LLVMPointerTypeInContext(emitter->context, space), "");
}

const char *spv_sized_name(struct emitter *emitter, const char *name, LLVMTypeRef type)
{
    return element_count(type) == 1 ? name : arena_format(emitter->arena, "%s%u", name, element_count(type));
}

static const char *spell_image(struct emitter *emitter, LLVMTypeRef image)
{
    if (LLVMGetTargetExtTypeNumIntParams(image) < 3)
        return NULL;
    unsigned dimensions = LLVMGetTargetExtTypeIntParam(image, 0);
    if (dimensions == SpvDimBuffer)
        return "image1d_buffer_t";
    return arena_format(emitter->arena, "image%ud%s%s_t", dimensions + 1,
                        LLVMGetTargetExtTypeIntParam(image, 2) ? "_array" : "",
                        LLVMGetTargetExtTypeIntParam(image, 1) == 1 ? "_depth" : "");
}

static const char *spell_handle(struct emitter *emitter, LLVMTypeRef type)
{
    static const char *const names[][2] = {
        {"spirv.Sampler", "sampler_t"}, {"spirv.Event", "event_t"},          {"spirv.DeviceEvent", "clk_event_t"},
        {"spirv.Queue", "queue_t"},     {"spirv.ReserveId", "reserve_id_t"},
    };
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (spv_is_handle(type, names[i][0]))
            return names[i][1];
    return spv_is_handle(type, "spirv.Image") ? spell_image(emitter, type) : NULL;
}

const char *spv_try_spell(struct emitter *emitter, LLVMTypeRef type, bool is_signed)
{
    static const char *const integers[] = {"uchar", "ushort", "uint", "ulong"};
    static const char *const floats[] = {NULL, "half", "float", "double"};
    unsigned bits = spv_bits(type);
    if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
        return spell_handle(emitter, type);
    int rank = __builtin_ctz(bits / 8);
    const char *name = is_kind(element_type(type), LLVMIntegerTypeKind) ? integers[rank] + is_signed : floats[rank];
    return spv_sized_name(emitter, name, type);
}

const char *spv_spell(struct emitter *emitter, LLVMTypeRef type, bool is_signed)
{
    const char *name = spv_try_spell(emitter, type, is_signed);
    if (!name)
        spv_fail(emitter, "it is not defined for this type");
    return name;
}

void spv_set_name(LLVMValueRef value, const char *name)
{
    LLVMSetValueName2(value, name, strlen(name));
}

void spv_claim_name(struct emitter *emitter, LLVMValueRef global, const char *name)
{
    LLVMValueRef holder = LLVMGetNamedFunction(emitter->module, name);
    if (!holder)
        holder = LLVMGetNamedGlobal(emitter->module, name);
    if (holder && LLVMGetLinkage(holder) != LLVMInternalLinkage)
        spv_fail(emitter, "the name \"%s\" is taken twice", name);
    if (holder)
        spv_set_name(holder, arena_format(emitter->arena, "%s.local", name));
    spv_set_name(global, name);
}

LLVMValueRef spv_add_function(struct emitter *emitter, LLVMTypeRef type, LLVMCallConv convention)
{
    LLVMValueRef function = LLVMAddFunction(emitter->module, "", type);
    LLVMSetFunctionCallConv(function, convention);
    add_attribute(emitter->pass, function, LLVMAttributeFunctionIndex, "convergent", 0);
    add_attribute(emitter->pass, function, LLVMAttributeFunctionIndex, "nounwind", 0);
    return function;
}

LLVMValueRef spv_declare(struct emitter *emitter, const char *name, LLVMTypeRef type)
{
    LLVMValueRef function = LLVMGetNamedFunction(emitter->module, name);
    if (!function || LLVMGetLinkage(function) == LLVMInternalLinkage) {
        function = spv_add_function(emitter, type, LLVMSPIRFUNCCallConv);
        spv_claim_name(emitter, function, name);
    }
    return function;
}

LLVMValueRef spv_call(struct emitter *emitter, LLVMTypeRef result, const char *name, LLVMValueRef *arguments,
                      size_t count)
{
    LLVMTypeRef *types = ARENA_NEW(emitter->arena, LLVMTypeRef, count);
    for (size_t i = 0; i < count; i++)
        types[i] = LLVMTypeOf(arguments[i]);
    LLVMTypeRef type = LLVMFunctionType(result, types, count, false);
    LLVMValueRef call = LLVMBuildCall2(emitter->builder, type, spv_declare(emitter, name, type), arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
    return call;
}

LLVMValueRef spv_call_overload(struct emitter *emitter, LLVMTypeRef result, const char *name, const char *spelling,
                               const char *pointee, LLVMValueRef *arguments, size_t count)
{
    name = arena_format(emitter->arena, BUILTIN_PREFIX "%s", name);
    for (size_t i = 0; i < count; i++) {
        if (*spelling == '*')
            name = arena_format(emitter->arena, "%s.*%s", name, pointee);
        else
            name = arena_format(emitter->arena, "%s.%s", name,
                                spv_spell(emitter, LLVMTypeOf(arguments[i]), *spelling == 's'));
        spelling += spelling[1] != '\0';
    }
    return spv_call(emitter, result, name, arguments, count);
}

LLVMValueRef spv_call_builtin(struct emitter *emitter, LLVMTypeRef result, const char *name, const char *spelling,
                              LLVMValueRef *arguments, size_t count)
{
    return spv_call_overload(emitter, result, name, spelling, NULL, arguments, count);
}

const char *spv_group_name(struct emitter *emitter, LLVMValueRef scope)
{
    switch (spv_constant(emitter, scope)) {
    case SpvScopeWorkgroup: return "work_group";
    case SpvScopeSubgroup: return "sub_group";
    default: spv_fail(emitter, "the execution scope must be Workgroup or Subgroup");
    }
}
