/* Type declarations. Structures become LLVM's unnamed ones, so that equal types from two modules are one type. */
#include "compiler/ir/retarget.h"
#include "compiler/spirv/reader.h"

/* LLVM walks types recursively and counts their bits in 64 bits. */
enum { MAX_DEPTH = 255, MAX_WEIGHT = 1 << 20, MAX_INTEGER_BITS = 1024 };
static const uint64_t max_bytes = 1ULL << 40;

unsigned spv_address_space(struct reader *reader, uint32_t storage_class)
{
    switch (storage_class) {
    case SpvStorageClassCodeSectionINTEL:
    case SpvStorageClassFunction: return SPACE_PRIVATE;
    case SpvStorageClassInput:
    case SpvStorageClassDeviceOnlyINTEL:
    case SpvStorageClassHostOnlyINTEL:
    case SpvStorageClassCrossWorkgroup: return SPACE_GLOBAL;
    case SpvStorageClassUniformConstant: return SPACE_CONSTANT;
    case SpvStorageClassWorkgroup: return SPACE_LOCAL;
    case SpvStorageClassGeneric: return SPACE_GENERIC;
    default:
        spv_fail(reader->emitter, "the storage class %s is not supported",
                 grammar_name(reader->arena, &grammar_storage_classes, storage_class));
    }
}

/* Reads a type that the one being declared contains. */
static LLVMTypeRef next_member(struct reader *reader)
{
    const struct id *member = spv_next_type(reader);
    struct id *whole = reader->result;
    if (!LLVMTypeIsSized(member->llvm))
        spv_fail(reader->emitter, "the type %%%u has no size", member->number);
    if (whole->depth <= member->depth)
        whole->depth = member->depth + 1;
    whole->weight += member->weight + 1;
    if (whole->depth > MAX_DEPTH)
        spv_fail(reader->emitter, "types nest deeper than the limit of %d", MAX_DEPTH);
    if (whole->weight > MAX_WEIGHT)
        spv_fail(reader->emitter, "the type has more than the limit of %d members in all", MAX_WEIGHT);
    return member->llvm;
}

static void check_size(struct reader *reader, LLVMTypeRef element, uint64_t count)
{
    uint64_t size = LLVMABISizeOfType(reader->emitter->layout, element);
    if (count > max_bytes / (size ? size : 1))
        spv_fail(reader->emitter, "the type is larger than the limit of 1 TiB");
}

static LLVMTypeRef read_integer(struct reader *reader)
{
    uint32_t bits = spv_next_word(reader);
    if (bits < 2 || bits > MAX_INTEGER_BITS)
        spv_fail(reader->emitter, "integers of %u bits are not supported", bits);
    return spv_integer(reader->emitter, bits, 1);
}

static LLVMTypeRef read_float(struct reader *reader)
{
    uint32_t bits = spv_next_word(reader);
    if (spv_has_operand(reader))
        spv_fail(reader->emitter, "only IEEE 754 floats are supported");
    switch (bits) {
    case 16: return LLVMHalfTypeInContext(reader->emitter->context);
    case 32: return LLVMFloatTypeInContext(reader->emitter->context);
    case 64: return LLVMDoubleTypeInContext(reader->emitter->context);
    default: spv_fail(reader->emitter, "floats of %u bits are not supported", bits);
    }
}

static LLVMTypeRef read_vector(struct reader *reader)
{
    LLVMTypeRef element = next_member(reader);
    uint32_t length = spv_next_word(reader);
    if (!spv_bits(element) || element_count(element) != 1)
        spv_fail(reader->emitter, "a vector's components must be bools or numbers");
    if (length < 2 || (length > 4 && length != 8 && length != 16))
        spv_fail(reader->emitter, "vectors of %u components are not supported", length);
    return LLVMVectorType(element, length);
}

static LLVMTypeRef read_array(struct reader *reader)
{
    LLVMTypeRef element = next_member(reader);
    uint64_t length =
        reader->grammar->number == SpvOpTypeArray ? spv_constant(reader->emitter, spv_next_value(reader)) : 0;
    check_size(reader, element, length);
    return LLVMArrayType2(element, length);
}

static LLVMTypeRef read_struct(struct reader *reader)
{
    LIST(LLVMTypeRef) members = {0};
    while (spv_has_operand(reader))
        LIST_PUSH(reader->arena, members, next_member(reader));
    bool is_packed = spv_decoration(reader->result, SpvDecorationCPacked, NULL);
    LLVMTypeRef type = LLVMStructTypeInContext(reader->emitter->context, members.items, members.count, is_packed);
    check_size(reader, type, 1);
    return type;
}

static LLVMTypeRef read_function(struct reader *reader)
{
    LLVMTypeRef result = spv_next_type(reader)->llvm;
    if (!is_kind(result, LLVMVoidTypeKind) && !LLVMTypeIsSized(result))
        spv_fail(reader->emitter, "the return type has no size");
    LIST(LLVMTypeRef) parameters = {0};
    while (spv_has_operand(reader))
        LIST_PUSH(reader->arena, parameters, next_member(reader));
    return LLVMFunctionType(result, parameters.items, parameters.count, false);
}

static uint32_t next_access(struct reader *reader)
{
    uint32_t access = spv_has_operand(reader) ? spv_next_word(reader) : SpvAccessQualifierReadOnly;
    if (access > SpvAccessQualifierReadWrite)
        spv_fail(reader->emitter, "the access qualifier is unknown");
    return access;
}

static LLVMTypeRef read_image(struct reader *reader)
{
    enum { DIM, DEPTH, ARRAYED, MULTISAMPLED, SAMPLED, FORMAT, ACCESS, COUNT };
    unsigned properties[COUNT];
    spv_next_type(reader);
    for (int i = DIM; i < ACCESS; i++)
        properties[i] = spv_next_word(reader);
    properties[ACCESS] = next_access(reader);
    unsigned dim = properties[DIM];
    if ((dim > SpvDim3D && dim != SpvDimBuffer) || (properties[ARRAYED] && dim > SpvDim2D) ||
        (properties[DEPTH] == 1 && dim != SpvDim2D) || properties[MULTISAMPLED])
        spv_fail(reader->emitter, "this kind of image is not supported");
    LLVMTypeRef texel = LLVMVoidTypeInContext(reader->emitter->context);
    return LLVMTargetExtTypeInContext(reader->emitter->context, "spirv.Image", &texel, 1, properties, COUNT);
}

static LLVMTypeRef read_sampled_image(struct reader *reader)
{
    LLVMTypeRef members[] = {next_member(reader), spv_handle(reader->emitter, "spirv.Sampler")};
    return LLVMStructTypeInContext(reader->emitter->context, members, 2, false);
}

static LLVMTypeRef next_pointer_type(struct reader *reader)
{
    return LLVMPointerTypeInContext(reader->emitter->context, spv_address_space(reader, spv_next_word(reader)));
}

static void read_forward_pointer(struct reader *reader)
{
    reader->result = spv_next_id(reader);
    LLVMTypeRef type = next_pointer_type(reader);
    if (reader->result->llvm != type)
        spv_define(reader, ID_TYPE)->llvm = type;
}

static void read_pointer(struct reader *reader)
{
    LLVMTypeRef type = next_pointer_type(reader);
    struct id *pointer = reader->result, *pointee = spv_next_type(reader);
    bool was_announced = pointer->llvm == type && !pointer->pointee;
    if (!was_announced)
        spv_define(reader, ID_TYPE)->llvm = type;
    pointer->pointee = pointee;
}

bool spv_read_type(struct reader *reader)
{
    struct emitter *emitter = reader->emitter;
    LLVMTypeRef type;
    switch (reader->grammar->number) {
    case SpvOpTypeForwardPointer: read_forward_pointer(reader); return true;
    case SpvOpTypePointer: read_pointer(reader); return true;
    case SpvOpTypeVoid: type = LLVMVoidTypeInContext(emitter->context); break;
    case SpvOpTypeBool: type = spv_integer(emitter, 1, 1); break;
    case SpvOpTypeInt: type = read_integer(reader); break;
    case SpvOpTypeFloat: type = read_float(reader); break;
    case SpvOpTypeVector: type = read_vector(reader); break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray: type = read_array(reader); break;
    case SpvOpTypeStruct: type = read_struct(reader); break;
    case SpvOpTypeOpaque: type = LLVMStructCreateNamed(emitter->context, ""); break;
    case SpvOpTypeFunction: type = read_function(reader); break;
    case SpvOpTypeImage: type = read_image(reader); break;
    case SpvOpTypeSampledImage: type = read_sampled_image(reader); break;
    case SpvOpTypeSampler: type = spv_handle(emitter, "spirv.Sampler"); break;
    case SpvOpTypeEvent: type = spv_handle(emitter, "spirv.Event"); break;
    case SpvOpTypeDeviceEvent: type = spv_handle(emitter, "spirv.DeviceEvent"); break;
    case SpvOpTypeReserveId: type = spv_handle(emitter, "spirv.ReserveId"); break;
    case SpvOpTypeQueue: type = spv_handle(emitter, "spirv.Queue"); break;
    case SpvOpTypePipeStorage: type = LLVMPointerTypeInContext(emitter->context, SPACE_GLOBAL); break;
    case SpvOpTypePipe:
        type = LLVMTargetExtTypeInContext(emitter->context, "spirv.Pipe", NULL, 0, &(unsigned){next_access(reader)}, 1);
        break;
    default: return false;
    }
    spv_define(reader, ID_TYPE)->llvm = type;
    return true;
}
