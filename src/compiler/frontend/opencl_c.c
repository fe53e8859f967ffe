#include "compiler/frontend/opencl_c.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "abi/extensions.h"
#include "abi/program/options.h"
#include "compiler/fpga/fpga.h"
#include "compiler/frontend/headers.h"
#include "compiler/frontend/width_hint.h"
#include "compiler/ir/module.h"
#include "compiler/ir/retarget.h"
#include "compiler/ir/walk.h"

enum { MAX_SOURCE_BYTES = 256 << 20 };

#define SYSTEM_FOLDER "/<weftcl>/include"

/* Clang is asked for all that an optimizer can use, and runs none itself. */
static const char *const fixed_arguments[] = {
    "-triple",
    PORTABLE_TRIPLE,
    "-O2",
    "-fdeclare-opencl-builtins",
    "-cl-kernel-arg-info",
    "-no-enable-noundef-analysis",
    "-no-pointer-tbaa",
    "-fno-threadsafe-statics",
    "-fno-rtti",
    /* Otherwise products and quotients of `_Complex` call a library. */
    "-complex-range=improved",
    "-dwarf-version=5",
    "-fbracket-depth",
    "2048",
    "-ferror-limit",
    "20",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-D__OPENCL_VERSION__=310",
    "-DCL_VERSION_3_1=310",
    "-U__SPIR__",
    "-U__SPIR",
    "-U__SPIR64__",
    "-U__SPIR64",
    "-I.",
    "-isystem",
    SYSTEM_FOLDER,
};

/* Sources that are also compiled offline include these, whose content every program has already. */
static const struct clang_file empty_headers[] = {
    {SYSTEM_FOLDER "/opencl-c.h", "", 0},
    {SYSTEM_FOLDER "/opencl-c-base.h", "", 0},
};

/* The extension asks for this pragma. Intel's runtime does not. */
static const char half_pragma[] = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
static const struct clang_file half_header = {"/<weftcl>/half.h", half_pragma, sizeof half_pragma - 1};

struct compilation {
    struct arena *arena;
    const struct request *request;
    struct reply *reply;
    struct build_options options;
    LIST(const char *) arguments;
    LIST(struct clang_file) files;
    LIST(struct dependency) dependencies;
};

static void add_argument(struct compilation *compilation, const char *argument)
{
    LIST_PUSH(compilation->arena, compilation->arguments, argument);
}

static void add_language(struct compilation *compilation)
{
    const char *standard = compilation->options.standard ? compilation->options.standard : "CL1.2";
    add_argument(compilation, strstr(standard, "++") ? "-xclcpp" : "-xcl");
    /* Clang does not know 3.1, which is 3.0 with some extensions that the device has in every version. */
    if (strcmp(standard, "CL3.1") == 0) {
        standard = "CL3.0";
        add_argument(compilation, "-U__OPENCL_C_VERSION__");
        add_argument(compilation, "-D__OPENCL_C_VERSION__=310");
    }
    add_argument(compilation, arena_format(compilation->arena, "-cl-std=%s", standard));
}

/* Line tables cost little, and let any later step name a source line. */
static void add_debug_options(struct compilation *compilation)
{
    bool is_debugged = compilation->options.flags & OPTION_DEBUG;
    add_argument(compilation, is_debugged ? "-debug-info-kind=standalone" : "-debug-info-kind=line-tables-only");
    add_argument(compilation, is_debugged ? arena_format(compilation->arena, "-fdebug-compilation-dir=%s",
                                                         compilation->request->directory)
                                          : "-fdebug-compilation-dir=.");
    /* The checker names variables and quotes lines. */
    if (compilation->request->checks)
        add_argument(compilation, "-gembed-source");
    else if (!is_debugged)
        add_argument(compilation, "-discard-value-names");
}

static void add_file(struct compilation *compilation, const char *path, struct bytes content)
{
    char *text = ARENA_NEW(compilation->arena, char, content.size + 2);
    if (content.size)
        memcpy(text, content.data, content.size);
    /* On a last line with no end, such as a whole stringified program, Clang takes quadratic time to find columns. */
    text[content.size] = '\n';
    LIST_PUSH(compilation->arena, compilation->files, (struct clang_file){path, text, content.size + 1});
}

static void add_header(struct compilation *compilation, struct clang_file header)
{
    LIST_PUSH(compilation->arena, compilation->files, header);
    add_argument(compilation, "-include");
    add_argument(compilation, header.path);
}

static const char *joined(struct arena *arena, struct feature_list list, const char *prefix, const char *suffix)
{
    size_t length = 0;
    for (size_t i = 0; i < list.count; i++)
        length += strlen(prefix) + strlen(list.items[i].name) + strlen(suffix);
    char *text = ARENA_NEW(arena, char, length + 1);
    char *end = text;
    for (size_t i = 0; i < list.count; i++)
        end = stpcpy(stpcpy(stpcpy(end, prefix), list.items[i].name), suffix);
    return text;
}

/* Clang is slow to parse an argument, so each list goes in as a whole. */
static void add_features(struct compilation *compilation)
{
    struct arena *arena = compilation->arena;
    add_argument(compilation, arena_format(arena, "-cl-ext=-all%s%s", joined(arena, device_extensions, ",+", ""),
                                           joined(arena, language_features, ",+", "")));
    /* Clang defines a macro only for the extensions that it knows. */
    const char *macros = joined(arena, device_extensions, "#define ", " 1\n");
    if (compilation->options.flags & OPTION_FPGA)
        macros = arena_format(arena, "%s%s", macros, joined(arena, fpga_extensions, "#define ", " 1\n"));
    add_header(compilation, (struct clang_file){"/<weftcl>/macros.h", macros, strlen(macros)});
}

static void note_dependency(void *user, const char *path, const char *text, size_t bytes)
{
    struct compilation *compilation = user;
    for (size_t i = 0; i < compilation->dependencies.count; i++)
        if (strcmp(compilation->dependencies.items[i].path, path) == 0)
            return;
    struct dependency dependency = {.path = arena_format(compilation->arena, "%s", path), .exists = text != NULL};
    if (text)
        dependency.digest = digest_of((struct bytes){(const uint8_t *)text, bytes});
    LIST_PUSH(compilation->arena, compilation->dependencies, dependency);
}

static void note_builtin_macro(void *user, const char *name)
{
    struct compilation *compilation = user;
    if (strcmp(name, "__DATE__") == 0 || strcmp(name, "__TIME__") == 0 || strcmp(name, "__TIMESTAMP__") == 0)
        compilation->reply->unrepeatable = true;
}

static void note_log(void *user, const char *text, size_t bytes)
{
    struct compilation *compilation = user;
    compilation->reply->log = arena_format(compilation->arena, "%.*s", (int)bytes, text);
}

static LLVMModuleRef run_clang(struct compilation *compilation, LLVMContextRef context)
{
    size_t argument_count = compilation->arguments.count, file_count = compilation->files.count;
    if (compilation->options.flags & OPTION_FPGA)
        add_header(compilation, fpga_header);
    LLVMModuleRef module = bridge_clang_compile(&(struct clang_job){
        .context = context,
        .arguments = compilation->arguments.items,
        .argument_count = compilation->arguments.count,
        .directory = compilation->request->directory,
        .files = compilation->files.items,
        .file_count = compilation->files.count,
        .max_file_bytes = MAX_SOURCE_BYTES,
        .will_be_linked = !compilation->request->executable,
        .user = compilation,
        .on_read = note_dependency,
        .on_builtin_macro = note_builtin_macro,
        .on_log = note_log,
    });
    /* It has to come after any header that the next attempt adds. */
    compilation->arguments.count = argument_count;
    compilation->files.count = file_count;
    return module;
}

static const char *source_name(const struct compilation *compilation)
{
    const char *name = compilation->options.source_name;
    if (!name || !*name)
        name = compilation->request->inputs[0].name;
    if (!*name)
        return "<source>";
    /* Clang would take it for an option. */
    return *name == '-' ? arena_format(compilation->arena, "./%s", name) : name;
}

static bool mentions_intel_numbers(const char *log)
{
    return strstr(log, "bfloat") || strstr(log, "__bf16") || strstr(log, "intel_sigmoid");
}

static bool mentions_extensions(const char *log)
{
    return strstr(log, "_group_") || strstr(log, "intel_") || mentions_intel_numbers(log);
}

static LLVMModuleRef compile(struct compilation *compilation, LLVMContextRef context)
{
    const struct request *request = compilation->request;
    for (size_t i = 0; i < ARRAY_LEN(fixed_arguments); i++)
        add_argument(compilation, fixed_arguments[i]);
    add_language(compilation);
    add_debug_options(compilation);
    for (size_t i = 0; i < compilation->options.word_count; i++)
        add_argument(compilation, compilation->options.words[i]);

    add_file(compilation, source_name(compilation), request->inputs[0].content);
    for (uint32_t i = 1; i < request->input_count; i++)
        add_file(compilation, request->inputs[i].name, request->inputs[i].content);
    add_argument(compilation, "-main-file-name");
    add_argument(compilation, compilation->files.items[0].path);
    add_argument(compilation, compilation->files.items[0].path);

    add_features(compilation);
    add_header(compilation, base_header);
    add_header(compilation, half_header);
    for (size_t i = 0; i < ARRAY_LEN(empty_headers); i++)
        LIST_PUSH(compilation->arena, compilation->files, empty_headers[i]);

    /* Few sources need the extension header, which takes time to parse. The rest of those fail without it. */
    if (!strstr(compilation->files.items[0].text, "intel_sub_group_")) {
        LLVMModuleRef module = run_clang(compilation, context);
        if (module || !mentions_extensions(compilation->reply->log))
            return module;
    }
    add_header(compilation, extension_header);
    /* Again, since that one ends by disabling it. */
    add_header(compilation, half_header);
    LLVMModuleRef module = run_clang(compilation, context);
    if (module || !mentions_intel_numbers(compilation->reply->log))
        return module;
    add_header(compilation, intel_numbers_header);
    return run_clang(compilation, context);
}

/* The FPGA dialect has pipes in OpenCL C 1.x too, and Clang only from 2.0 on. */
static LLVMModuleRef compile_with_pipes(struct compilation *compilation, LLVMContextRef context)
{
    const char *standard = compilation->options.standard;
    if ((standard && strncmp(standard, "CL1.", strlen("CL1.")) != 0) || !strstr(compilation->reply->log, "pipe"))
        return NULL;
    compilation->options.standard = "CL3.0";
    compilation->arguments.count = compilation->files.count = 0;
    return compile(compilation, context);
}

/* A debugger calls a frame by its linkage name, if it has one. */
static void name_bodies_after_kernels(struct pass *pass)
{
    enum { NAME_OPERAND = 2, LINKAGE_NAME_OPERAND = 3 };
    FOR_FUNCTIONS (function, pass->module) {
        if (!ir_name_starts(function, KERNEL_BODY_PREFIX) || LLVMIsDeclaration(function) ||
            !LLVMGetSubprogram(function))
            continue;
        LLVMValueRef subprogram = LLVMMetadataAsValue(pass->context, LLVMGetSubprogram(function));
        LLVMReplaceMDNodeOperandWith(subprogram, LINKAGE_NAME_OPERAND,
                                     LLVMValueAsMetadata(LLVMGetOperand(subprogram, NAME_OPERAND)));
    }
}

/* Clang takes their 64 bits for a `long long`, which has 128 here, and may make malformed IR of that. */
static bool reads_counter(LLVMModuleRef module)
{
    return LLVMGetNamedFunction(module, "llvm.readcyclecounter") ||
           LLVMGetNamedFunction(module, "llvm.readsteadycounter");
}

void opencl_c_compile(struct pass *pass, const struct request *request, struct reply *reply)
{
    struct compilation compilation = {.arena = pass->arena, .request = request, .reply = reply};
    if (!options_parse(&compilation.options, request->options, STAGE_COMPILE))
        PASS_FAIL(pass, "%s", compilation.options.error);
    else if (request->inputs[0].content.size > MAX_SOURCE_BYTES)
        PASS_FAIL(pass, "the source is larger than the limit of %d MiB", MAX_SOURCE_BYTES >> 20);
    else
        pass->module = compile(&compilation, pass->context);
    if (!pass->module && !pass->error && pass->is_for_fpga)
        pass->module = compile_with_pipes(&compilation, pass->context);
    if (pass->module && pass->is_for_fpga)
        fpga_read_annotations(pass);
    if (pass->module && reads_counter(pass->module))
        ir_verify(pass);
    if (pass->module)
        width_hints_read(pass);
    if (pass->module && (compilation.options.flags & OPTION_DEBUG))
        name_bodies_after_kernels(pass);
    options_free(&compilation.options);

    reply->dependencies = compilation.dependencies.items;
    reply->dependency_count = (uint32_t)compilation.dependencies.count;
}
