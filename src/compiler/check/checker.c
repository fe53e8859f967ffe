#include "compiler/check/checker.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "bridge/ir.h"
#include "bridge/support.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/module.h"
#include "os/path.h"

struct source_line {
    const char *start;
    size_t length;
    LLVMValueRef string; /* made when it is first needed */
};

struct source_file {
    LLVMValueRef path;
    LIST(struct source_line) lines;
};

static unsigned kind_id(struct checker *checker, const char *kind)
{
    return LLVMGetMDKindIDInContext(checker->pass->context, kind, (unsigned)strlen(kind));
}

void check_mark(struct checker *checker, LLVMValueRef instruction, const char *kind)
{
    LLVMContextRef context = checker->pass->context;
    LLVMSetMetadata(instruction, kind_id(checker, kind),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, NULL, 0)));
}

bool check_is_marked(struct checker *checker, LLVMValueRef instruction, const char *kind)
{
    return LLVMGetMetadata(instruction, kind_id(checker, kind)) != NULL;
}

LLVMValueRef check_query(struct checker *checker, const char *name)
{
    return ir_query(checker->pass, name, integer_type(checker->pass, 64), NULL, 0);
}

LLVMBasicBlockRef check_open_before(struct pass *pass, LLVMValueRef instruction)
{
    LLVMBasicBlockRef head = LLVMGetInstructionParent(instruction);
    LLVMBasicBlockRef tail = bridge_split_block(instruction);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    LLVMPositionBuilderAtEnd(pass->builder, head);
    return tail;
}

void check_continue_if(struct pass *pass, LLVMValueRef condition, LLVMBasicBlockRef other)
{
    LLVMBasicBlockRef next = append_block(pass);
    LLVMBuildCondBr(pass->builder, condition, next, other);
    LLVMPositionBuilderAtEnd(pass->builder, next);
}

LLVMValueRef check_only_if(struct pass *pass, LLVMValueRef condition, LLVMValueRef instruction, LLVMValueRef otherwise)
{
    LLVMBasicBlockRef join = bridge_split_block(LLVMGetNextInstruction(instruction));
    LLVMBasicBlockRef body = check_open_before(pass, instruction);
    LLVMBasicBlockRef head = LLVMGetInsertBlock(pass->builder);
    LLVMValueRef branch = LLVMBuildCondBr(pass->builder, condition, body, join);
    if (LLVMGetFirstUse(instruction)) {
        position_at_start(pass, join);
        LLVMValueRef result = LLVMBuildPhi(pass->builder, LLVMTypeOf(instruction), "");
        LLVMReplaceAllUsesWith(instruction, result);
        LLVMAddIncoming(result, (LLVMValueRef[]){instruction, otherwise}, (LLVMBasicBlockRef[]){body, head}, 2);
    }
    return branch;
}

LLVMValueRef check_first_step(struct checker *checker)
{
    LLVMValueRef step = LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(checker->kernel));
    while (LLVMGetPreviousInstruction(step) && !LLVMIsAAllocaInst(LLVMGetPreviousInstruction(step)))
        step = LLVMGetPreviousInstruction(step);
    return step;
}

LLVMValueRef check_constant(struct checker *checker, LLVMValueRef value)
{
    LLVMValueRef global = LLVMAddGlobal(checker->pass->module, LLVMTypeOf(value), "check");
    LLVMSetInitializer(global, value);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

LLVMValueRef check_string(struct checker *checker, const char *text, size_t length)
{
    return check_constant(checker, LLVMConstStringInContext2(checker->pass->context, text, length, false));
}

LLVMValueRef check_name(struct checker *checker, const char *symbol)
{
    /* SYCL names a kernel by the mangled name of a type. */
    static const char type_name[] = "typeinfo name for ";
    char *demangled = bridge_demangle(symbol);
    const char *name = demangled;
    if (strncmp(name, type_name, strlen(type_name)) == 0)
        name += strlen(type_name);
    LLVMValueRef string = check_string(checker, name, strlen(name));
    LLVMDisposeMessage(demangled);
    return string;
}

static const char *file_text(struct arena *arena, LLVMMetadataRef file, const char *(*get)(LLVMMetadataRef, unsigned *))
{
    unsigned length = 0;
    const char *text = file ? get(file, &length) : NULL;
    return arena_format(arena, "%.*s", (int)length, length ? text : "");
}

/* `#line 7` or, as a preprocessor writes it, `# 7`. */
static bool is_line_directive(const char *line)
{
    line += strspn(line, " \t");
    if (*line != '#')
        return false;
    line += 1 + strspn(line + 1, " \t");
    return strncmp(line, "line", strlen("line")) == 0 || (*line >= '0' && *line <= '9');
}

static struct source_file *source_file_of(struct checker *checker, LLVMMetadataRef file)
{
    struct arena *arena = checker->pass->arena;
    const void *key = file ? (const void *)file : checker;
    struct source_file *source = map_get(&checker->source_files, key);
    if (source)
        return source;
    source = ARENA_NEW(arena, struct source_file, 1);
    map_put(arena, &checker->source_files, key, source);

    const char *path = file_text(arena, file, LLVMDIFileGetFilename);
    const char *directory = file_text(arena, file, LLVMDIFileGetDirectory);
    if (os_path_is_absolute(directory) && !os_path_is_absolute(path) && *path != '<')
        path = arena_format(arena, "%s/%s", directory, path);
    source->path = check_string(checker, path, strlen(path));

    for (const char *at = file_text(arena, file, LLVMDIFileGetSource); *at;) {
        /* The numbers do not count this text's lines. The library looks for the file that they belong to. */
        if (is_line_directive(at)) {
            source->lines.count = 0;
            break;
        }
        size_t length = strcspn(at, "\r\n");
        LIST_PUSH(arena, source->lines, (struct source_line){at, length, NULL});
        at += length + (at[length] == '\r');
        at += *at == '\n';
    }
    return source;
}

LLVMValueRef check_site(struct checker *checker, LLVMValueRef instruction, enum check_action action)
{
    struct pass *pass = checker->pass;
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    unsigned number = location ? LLVMDILocationGetLine(location) : 0;
    struct source_file *source =
        source_file_of(checker, location ? LLVMDIScopeGetFile(LLVMDILocationGetScope(location)) : NULL);

    struct source_line unknown = {.start = ""};
    struct source_line *line = number && number <= source->lines.count ? &source->lines.items[number - 1] : &unknown;
    if (!line->string)
        line->string = check_string(checker, line->start, line->length);
    if (!checker->kernel_name)
        checker->kernel_name = check_name(checker, ir_name(checker->kernel));
    LLVMValueRef fields[] = {checker->kernel_name, source->path, line->string, constant_i32(pass, number),
                             constant_i32(pass, action)};
    return LLVMConstStructInContext(pass->context, fields, ARRAY_LEN(fields), false);
}
