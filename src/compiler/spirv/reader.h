/*
 * The state of reading one SPIR-V module, and what the files of the reader ask of each other.
 *
 * The reader makes one pass in the module's order, after a look ahead at the functions' headers. It checks what it
 * needs to build sound IR and no more, because the modules that DPC++ emits are not all valid to the letter. Anything
 * wrong ends in spv_fail(), which isolate.c confines where it can; the arena owns all memory.
 */
#ifndef WEFTCL_COMPILER_SPIRV_READER_H
#define WEFTCL_COMPILER_SPIRV_READER_H

#include <llvm-c/DebugInfo.h>

#include "abi/spirv/module.h"
#include "abi/spirv/support.h"
#include "compiler/spirv/operation/emit.h"

/* The operands of an instruction that are still to be read. */
struct operands {
    const uint32_t *next;
    const uint32_t *end;
};

struct decoration {
    uint32_t kind;
    struct operands operands;
};

enum id_kind {
    ID_UNDEFINED,
    ID_TYPE,
    ID_VALUE,
    ID_FUNCTION,
    ID_LABEL,
    ID_STRING,
    ID_OPENCL_SET,
    ID_DEBUG_SET,
    ID_NON_SEMANTIC_SET,
    ID_DEBUG_INSTRUCTION,
    ID_WITHOUT_MEANING,
    ID_UNREADABLE,
    /* The kinds below become values anew wherever they are used. */
    ID_SAMPLER,
    ID_BUILT_IN_VECTOR,
    /* This one can only be moved and loaded from. */
    ID_BUILT_IN_POINTER,
};

struct id {
    uint32_t number;
    enum id_kind kind;
    const char *name; /* from OpName, or a string's text */
    LIST(struct decoration) decorations;
    LIST(struct id *) groups;
    const char *failure; /* why it cannot be defined or used */

    struct id *type;
    /* A value, function or block; a sampler's bits; or the i64 offset of a pointer into a built-in variable. */
    LLVMValueRef value;
    LLVMValueRef owner; /* the function outside which it means nothing */
    uint32_t built_in;
    bool is_imported;

    /* A type. */
    LLVMTypeRef llvm;
    struct id *pointee;
    unsigned depth;
    uint64_t weight;

    /* A function. */
    LIST(struct id *) parameters;
    LIST(struct decoration) modes;
    const uint32_t *body; /* what follows its OpFunction */

    /* Debug information. */
    struct decoration debug; /* the extended instruction */
    bool has_constant_operands;
    bool is_translated;
    LLVMMetadataRef metadata;
};

struct entry_point {
    struct id *function;
    const char *name;
};

struct phi {
    LLVMValueRef value;
    const uint32_t *instruction;
};

struct function_pointer {
    const struct id *function;
    LLVMValueRef placeholder;
};

struct reader {
    struct emitter *emitter;
    struct arena *arena;
    LLVMBuilderRef builder;
    const uint32_t *words;
    const uint32_t *end;
    const struct spirv_specialization *specializations;
    size_t specialization_count;
    struct map ids;
    LIST(struct entry_point) entry_points;
    bool has_memory_model;
    /* Constants that wait for a later variable, whose address DPC++ takes before declaring it; and all variables. */
    LIST(const uint32_t *) postponed, variables;
    LIST(struct function_pointer) function_pointers;

    /* The first capability, extension or instruction set that the module asks for in vain, as a message; or NULL. */
    const char *lack;
    const char *first_failure; /* of those that were confined */
    bool has_readable_body;

    /* The current instruction. */
    const uint32_t *instruction;
    const struct grammar_entry *grammar;
    struct operands operands;
    struct id *type;
    struct id *result;

    /* The current function. Its first LLVM block holds the variables, and `block` is NULL between blocks. */
    struct id *function;
    LLVMBasicBlockRef block;
    LIST(struct phi) phis;

    bool has_lines;
    LLVMDIBuilderRef debug_builder;
    LLVMMetadataRef unknown_file;
};

/* operand.c: these consume words of the current instruction. */

/* Makes the instruction at `at` the current one, and reads its result's id. Returns where the next starts. */
const uint32_t *spv_begin(struct reader *reader, const uint32_t *at);
/* Where the instruction after that at `at` starts. */
const uint32_t *spv_skip(const struct reader *reader, const uint32_t *at);
bool spv_has_operand(struct reader *reader);
uint32_t spv_next_word(struct reader *reader);
const char *spv_next_string(struct reader *reader);
struct id *spv_next_id(struct reader *reader);
struct id *spv_next_type(struct reader *reader);
LLVMValueRef spv_next_value(struct reader *reader);

/* These read a copy of other operands. */
uint32_t spv_word_of(struct reader *reader, struct operands *operands);
const char *spv_string_of(struct reader *reader, struct operands *operands);

struct id *spv_id(struct reader *reader, uint32_t number);
LLVMValueRef spv_value(struct reader *reader, const struct id *id);
/* The type of the current instruction's result. */
LLVMTypeRef spv_result_type(struct reader *reader);
/* Fails unless `type` is a pointer to something with a size. */
LLVMTypeRef spv_pointee(struct reader *reader, const struct id *type);
struct id *spv_define(struct reader *reader, enum id_kind kind);
void spv_define_value(struct reader *reader, LLVMValueRef value);

/* Each of these reads the current instruction, or returns false if it is not of its topic. */
bool spv_read_preamble(struct reader *reader);
bool spv_read_type(struct reader *reader);
bool spv_read_constant(struct reader *reader);
bool spv_read_address(struct reader *reader);
bool spv_read_memory(struct reader *reader);
bool spv_read_control(struct reader *reader);
bool spv_read_debug(struct reader *reader);

/* preamble.c */
/* Whether `id` has the decoration; if so, and `operands` is not NULL, its operands go there. */
bool spv_decoration(const struct id *id, uint32_t kind, struct operands *operands);
uint32_t spv_decoration_word(struct reader *reader, const struct id *id, uint32_t kind, uint32_t absent);
bool spv_has_parameter_attribute(const struct id *id, SpvFunctionParameterAttribute attribute);
/* Whether the compiler keeps a name for itself. */
bool spv_is_reserved(const char *name);
/* Names a function or variable and sets its linkage. Returns whether it is imported. */
bool spv_link(struct reader *reader, const struct id *id, LLVMValueRef global);

/* type.c */
unsigned spv_address_space(struct reader *reader, uint32_t storage_class);

/* constant.c */
void spv_read_postponed_constants(struct reader *reader);
/* Reads a literal of a scalar type. The result has the bits of `replacement` instead, unless that is NULL. */
LLVMValueRef spv_next_number(struct reader *reader, LLVMTypeRef type, const uint64_t *replacement);
LLVMValueRef spv_null(struct reader *reader, LLVMTypeRef type);

/* address.c */
LLVMValueRef spv_built_in_offset(struct reader *reader, const struct id *pointer);

/* memory.c */
void spv_read_global_variable(struct reader *reader);
void spv_read_pipe_storage(struct reader *reader);
void spv_initialize_global_variables(struct reader *reader);
/* From the Alignment decoration; 0 without one. */
uint32_t spv_alignment(struct reader *reader, const struct id *id);

/* compute.c: any other instruction that may stand in a block or in an OpSpecConstantOp. */
void spv_read_computation(struct reader *reader);

/* function.c */
void spv_declare_functions(struct reader *reader, const uint32_t *at);
/* Reads the function whose OpFunction is at `at`. Returns where the next instruction starts. */
const uint32_t *spv_read_function(struct reader *reader, const uint32_t *at);
void spv_pass_by_value(struct reader *reader, LLVMValueRef function, unsigned index, LLVMTypeRef type);

/* A function or kernel without parameters, in place of one whose header could not be read. */
LLVMValueRef spv_add_stand_in(struct reader *reader, const struct id *function, LLVMCallConv convention);

/* function_pointer.c */
void spv_read_function_pointer(struct reader *reader);
void spv_read_pointer_call(struct reader *reader);
/* Last of all, since it leaves the constants of ids dangling. */
void spv_resolve_function_pointers(struct reader *reader);

/* isolate.c */
const struct spirv_support *spv_support(const struct reader *reader);
bool spv_has_capability(const struct reader *reader, uint32_t capability);
/* Records a failure that has been confined, and returns its full message. */
const char *spv_note_failure(struct reader *reader, const char *failure);
/* `read` reads `reader->instruction`. If it fails, `owner`, or else the result, becomes ID_UNREADABLE. */
bool spv_try_declaration(struct reader *reader, void (*read)(void *reader), struct id *owner);
void spv_require_readable(struct reader *reader, const struct id *id);
/* A decoration or execution mode of a capability that is not supported may change what its target means. */
void spv_check_annotation(struct reader *reader, struct id *target, uint32_t kind, bool is_mode);

/* control.c */
void spv_read_label(struct reader *reader);
void spv_fill_phis(struct reader *reader);

/* kernel.c */
void spv_add_kernels(struct reader *reader);

/* debug.c */
/* Gives `function` a subprogram if the module has lines, taking its place from the first one at or after `at`. */
void spv_begin_lines(struct reader *reader, LLVMValueRef function, const uint32_t *at);

#endif
