/* Variables and their types, for a debugger. A variable whose type cannot be understood is left out. */
#include <spirv/unified1/OpenCLDebugInfo100.h>
#include <string.h>

#include "compiler/spirv/debug.h"

/* Expands to a string and its length, as two arguments. */
#define TEXT(text) text, strlen(text)

enum { MAX_DEPTH = 64, POINTER_BITS = 64 };

static LLVMMetadataRef type_of(struct reader *reader, struct id *type, unsigned depth);

static size_t operand_count(const struct id *instruction)
{
    return instruction->debug.operands.end - instruction->debug.operands.next;
}

static LLVMMetadataRef basic_type(struct reader *reader, const struct id *type)
{
    /* DWARF's DW_ATE_ values. */
    static const LLVMDWARFTypeEncoding encodings[] = {
        [OpenCLDebugInfo100Unspecified] = 7, [OpenCLDebugInfo100Address] = 1,      [OpenCLDebugInfo100Boolean] = 2,
        [OpenCLDebugInfo100Float] = 4,       [OpenCLDebugInfo100Signed] = 5,       [OpenCLDebugInfo100SignedChar] = 6,
        [OpenCLDebugInfo100Unsigned] = 7,    [OpenCLDebugInfo100UnsignedChar] = 8,
    };
    uint64_t encoding = spv_debug_number(reader, type, 2);
    if (encoding >= ARRAY_LEN(encodings))
        return NULL;
    return LLVMDIBuilderCreateBasicType(reader->debug_builder, TEXT(spv_debug_text(reader, type, 0)),
                                        spv_debug_constant(reader, type, 1), encodings[encoding], LLVMDIFlagZero);
}

static LLVMMetadataRef array_of(struct reader *reader, LLVMMetadataRef element, uint64_t count)
{
    if (!element)
        return NULL;
    LLVMMetadataRef range = LLVMDIBuilderGetOrCreateSubrange(reader->debug_builder, 0, (int64_t)(count & INT64_MAX));
    return LLVMDIBuilderCreateArrayType(reader->debug_builder, count * LLVMDITypeGetSizeInBits(element), 0, element,
                                        &range, 1);
}

static LLVMMetadataRef array_type(struct reader *reader, const struct id *type, unsigned depth)
{
    enum { SUBRANGE_COUNT = 2 };
    LLVMMetadataRef result = type_of(reader, spv_debug_id(reader, type, 0), depth);
    for (size_t i = operand_count(type) < MAX_DEPTH ? operand_count(type) : 0; i-- > 1;) {
        /* DPC++ gives a DebugTypeSubrange in place of a constant. */
        const struct id *length = spv_debug_id(reader, type, i);
        result = array_of(reader, result,
                          length->kind == ID_DEBUG_INSTRUCTION ? spv_debug_constant(reader, length, SUBRANGE_COUNT)
                                                               : spv_debug_constant(reader, type, i));
    }
    return result;
}

/* A base class becomes a member without a name. */
static LLVMMetadataRef member_of(struct reader *reader, const struct id *member, unsigned depth)
{
    bool is_base = member->debug.kind == OpenCLDebugInfo100DebugTypeInheritance;
    if (!is_base && member->debug.kind != OpenCLDebugInfo100DebugTypeMember)
        return NULL;
    /* OpenCL.DebugInfo.100 has one more operand before the offset. */
    size_t extra = !member->has_constant_operands;
    LLVMMetadataRef type = type_of(reader, spv_debug_id(reader, member, is_base ? extra : 1), depth);
    uint64_t offset = spv_debug_constant(reader, member, (is_base ? 1 : 5) + extra);
    uint64_t bits = is_base && type ? LLVMDITypeGetSizeInBits(type) : spv_debug_constant(reader, member, 6 + extra);
    if (!type || bits == 0)
        return NULL; /* a static member has no size */
    const char *name = is_base ? "" : spv_debug_text(reader, member, 0);
    return LLVMDIBuilderCreateMemberType(reader->debug_builder, NULL, TEXT(name), NULL, 0, bits, 0, offset,
                                         LLVMDIFlagZero, type);
}

static LLVMMetadataRef composite_type(struct reader *reader, const struct id *type, unsigned depth)
{
    enum { NAME, SIZE = 7, FIRST_MEMBER = 9 };
    LIST(LLVMMetadataRef) members = {0};
    for (size_t i = FIRST_MEMBER; i < operand_count(type); i++) {
        LLVMMetadataRef member = member_of(reader, spv_debug_id(reader, type, i), depth);
        if (member)
            LIST_PUSH(reader->arena, members, member);
    }
    return LLVMDIBuilderCreateStructType(reader->debug_builder, NULL, TEXT(spv_debug_text(reader, type, NAME)), NULL, 0,
                                         spv_debug_constant(reader, type, SIZE), 0, LLVMDIFlagZero, NULL, members.items,
                                         members.count, 0, NULL, "", 0);
}

static LLVMMetadataRef translate_type(struct reader *reader, const struct id *type, unsigned depth)
{
    struct id *first = spv_debug_id(reader, type, 0);
    switch (type->debug.kind) {
    case OpenCLDebugInfo100DebugTypeBasic: return basic_type(reader, type);
    case OpenCLDebugInfo100DebugTypeArray: return array_type(reader, type, depth);
    case OpenCLDebugInfo100DebugTypeComposite: return composite_type(reader, type, depth);
    case OpenCLDebugInfo100DebugTypeVector:
        return array_of(reader, type_of(reader, first, depth), spv_debug_number(reader, type, 1));
    case OpenCLDebugInfo100DebugTypePointer:
        return LLVMDIBuilderCreatePointerType(reader->debug_builder, type_of(reader, first, depth), POINTER_BITS, 0, 0,
                                              "", 0);
    case OpenCLDebugInfo100DebugTypeQualifier:
    case OpenCLDebugInfo100DebugTypeTemplate: return type_of(reader, first, depth);
    case OpenCLDebugInfo100DebugTypedef:
    case OpenCLDebugInfo100DebugTypeEnum: return type_of(reader, spv_debug_id(reader, type, 1), depth);
    default: return NULL;
    }
}

/* A type that is met again inside itself is NULL there, which makes a pointer to it a pointer to void. */
static LLVMMetadataRef type_of(struct reader *reader, struct id *type, unsigned depth)
{
    if (type->kind != ID_DEBUG_INSTRUCTION || depth > MAX_DEPTH)
        return NULL;
    if (!type->is_translated) {
        type->is_translated = true;
        type->metadata = translate_type(reader, type, depth + 1);
    }
    return type->metadata;
}

void spv_declare_variable(struct reader *reader, const struct id *declaration)
{
    enum { NAME, TYPE, SOURCE, LINE };
    const struct id *variable = spv_debug_id(reader, declaration, 0), *storage = spv_debug_id(reader, declaration, 1);
    if (storage->kind != ID_VALUE || storage->owner != reader->function->value)
        return;
    LLVMValueRef slot = LLVMIsAAddrSpaceCastInst(storage->value) ? LLVMGetOperand(storage->value, 0) : storage->value;
    LLVMMetadataRef type = LLVMIsAAllocaInst(slot) ? type_of(reader, spv_debug_id(reader, variable, TYPE), 0) : NULL;
    /* An optimizer may have split the variable. */
    if (!type ||
        LLVMDITypeGetSizeInBits(type) > 8 * LLVMABISizeOfType(reader->emitter->layout, LLVMGetAllocatedType(slot)))
        return;

    LLVMMetadataRef scope = LLVMGetSubprogram(reader->function->value);
    LLVMMetadataRef described = LLVMDIBuilderCreateAutoVariable(
        reader->debug_builder, scope, TEXT(spv_debug_text(reader, variable, NAME)), LLVMDIScopeGetFile(scope),
        spv_debug_number(reader, variable, LINE), type, false, LLVMDIFlagZero, 0);
    LLVMDIBuilderInsertDeclareRecordBefore(reader->debug_builder, slot, described,
                                           LLVMDIBuilderCreateExpression(reader->debug_builder, NULL, 0),
                                           LLVMGetCurrentDebugLocation2(reader->builder), slot);
}
