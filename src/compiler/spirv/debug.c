/* Source lines, from OpLine or from any of the debug instruction sets. What cannot be understood is left out. */
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <string.h>

#include "compiler/frontend/ir.h"
#include "compiler/spirv/reader.h"

struct place {
    struct id *file; /* a string */
    uint32_t line;
    uint32_t column;
};

static uint32_t word_at(struct operands operands, size_t index)
{
    return index < (size_t)(operands.end - operands.next) ? operands.next[index] : 0;
}

static uint32_t constant_at(struct reader *reader, struct operands operands, size_t index)
{
    const struct id *id = spv_id(reader, word_at(operands, index));
    bool is_number = id->kind == ID_VALUE && LLVMIsAConstantInt(id->value) && spv_bits(id->type->llvm) <= 64;
    return is_number ? LLVMConstIntGetZExtValue(id->value) : 0;
}

/* Whether the instruction at `at` gives a place. */
static bool find_place(struct reader *reader, const uint32_t *at, struct place *place)
{
    enum { SET = 2, NUMBER, SOURCE, FIRST_LINE, LAST_LINE, FIRST_COLUMN };
    struct operands operands = {at + 1, at + (*at >> SpvWordCountShift)};
    uint32_t opcode = *at & SpvOpCodeMask;
    if (opcode == SpvOpLine) {
        *place = (struct place){spv_id(reader, word_at(operands, 0)), word_at(operands, 1), word_at(operands, 2)};
    } else if (opcode == SpvOpExtInst && spv_id(reader, word_at(operands, SET))->kind == ID_DEBUG_SET &&
               word_at(operands, NUMBER) == NonSemanticShaderDebugInfo100DebugLine) {
        *place = (struct place){spv_id(reader, word_at(operands, SOURCE)), constant_at(reader, operands, FIRST_LINE),
                                constant_at(reader, operands, FIRST_COLUMN)};
        /* DPC++ names the string itself. */
        if (place->file->kind == ID_DEBUG_INSTRUCTION)
            place->file = spv_id(reader, word_at(place->file->debug.operands, 0));
    } else {
        return false;
    }
    return place->file->kind == ID_STRING;
}

static LLVMMetadataRef file_of(struct reader *reader, struct id *string)
{
    if (!string->metadata)
        string->metadata = LLVMDIBuilderCreateFile(reader->debug_builder, string->name, strlen(string->name), "", 0);
    return string->metadata;
}

static void begin_unit(struct reader *reader)
{
    struct emitter *emitter = reader->emitter;
    reader->debug_builder = LLVMCreateDIBuilder(emitter->module);
    reader->unknown_file = LLVMDIBuilderCreateFile(reader->debug_builder, "SPIR-V", strlen("SPIR-V"), "", 0);
    LLVMDIBuilderCreateCompileUnit(reader->debug_builder, LLVMDWARFSourceLanguageC_plus_plus, reader->unknown_file, "",
                                   0, true, "", 0, 0, "", 0, LLVMDWARFEmissionFull, 0, false, false, "", 0, "", 0);
    static const char flag[] = "Debug Info Version";
    LLVMAddModuleFlag(emitter->module, LLVMModuleFlagBehaviorWarning, flag, strlen(flag),
                      LLVMValueAsMetadata(spv_i32(emitter, LLVMDebugMetadataVersion())));
}

static void move_to(struct reader *reader, LLVMMetadataRef scope, struct place place)
{
    if (place.file && file_of(reader, place.file) != LLVMDIScopeGetFile(scope))
        scope = LLVMDIBuilderCreateLexicalBlockFile(reader->debug_builder, scope, file_of(reader, place.file), 0);
    LLVMSetCurrentDebugLocation2(reader->builder, LLVMDIBuilderCreateDebugLocation(reader->emitter->context, place.line,
                                                                                   place.column, scope, NULL));
}

void spv_begin_lines(struct reader *reader, LLVMValueRef function, const uint32_t *at)
{
    if (!reader->has_lines)
        return;
    if (!reader->debug_builder)
        begin_unit(reader);
    struct place place = {0};
    for (struct place found; !place.line && (*at & SpvOpCodeMask) != SpvOpFunctionEnd; at += *at >> SpvWordCountShift)
        if (find_place(reader, at, &found))
            place = found;

    LLVMMetadataRef file = place.file ? file_of(reader, place.file) : reader->unknown_file;
    LLVMMetadataRef type = LLVMDIBuilderCreateSubroutineType(reader->debug_builder, file, NULL, 0, LLVMDIFlagZero);
    const char *name = ir_name(function);
    LLVMMetadataRef subprogram =
        LLVMDIBuilderCreateFunction(reader->debug_builder, file, name, strlen(name), "", 0, file, place.line, type,
                                    false, true, place.line, LLVMDIFlagZero, true);
    LLVMSetSubprogram(function, subprogram);
    move_to(reader, subprogram, place);
}

bool spv_read_debug(struct reader *reader)
{
    struct place place;
    LLVMMetadataRef subprogram = reader->function ? LLVMGetSubprogram(reader->function->value) : NULL;
    if (subprogram && find_place(reader, reader->instruction, &place) && place.line)
        move_to(reader, subprogram, place);

    uint32_t opcode = reader->grammar->number;
    if (opcode != SpvOpExtInst && opcode != SpvOpExtInstWithForwardRefsKHR)
        return opcode == SpvOpLine || opcode == SpvOpNoLine || opcode == SpvOpNop;
    const struct id *set = spv_id(reader, word_at(reader->operands, 0));
    if (set->kind == ID_DEBUG_SET && reader->result->kind == ID_UNDEFINED &&
        reader->operands.end - reader->operands.next >= 2) {
        struct id *id = spv_define(reader, ID_DEBUG_INSTRUCTION);
        id->debug =
            (struct decoration){word_at(reader->operands, 1), {reader->operands.next + 2, reader->operands.end}};
        id->has_constant_operands = set->has_constant_operands;
    }
    return set->kind == ID_DEBUG_SET || set->kind == ID_NON_SEMANTIC_SET;
}
