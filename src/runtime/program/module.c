#include "runtime/program/module.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/error.h"
#include "runtime/jit/host_symbol.h"
#include "runtime/program/compile.h"
#include "runtime/settings.h"

/* A kernel that fails at every launch must not fill the memory. */
enum { MAX_LATE_LINES = 64 };

struct late_line {
    struct late_line *earlier;
    unsigned number;
    char *text;
};

static struct module_host host;

void module_start(struct module_host services)
{
    host = services;
}

struct module *module_create(enum binary_type type, uint32_t option_flags, const char *options,
                             struct response *response)
{
    struct module *module = malloc(sizeof *module);
    if (!module) {
        response_free(response);
        return NULL;
    }
    *module = (struct module){
        .references = 1,
        .type = type,
        .option_flags = option_flags,
        .options = strdup(options),
        .response = *response,
        .ir = {response->reply.content, digest_of(response->reply.content)},
    };
    *response = (struct response){0};
    if (module->options)
        return module;
    module_release(module);
    return NULL;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct variable *)a)->description->name, ((const struct variable *)b)->description->name);
}

struct variable *module_variable_with_symbol(const struct module *module, const char *symbol)
{
    struct variable key = {.description = &(struct variable_description){.name = symbol}};
    return bsearch(&key, module->variables, module->description->variable_count, sizeof key, by_name);
}

const struct variable *module_find_variable(const struct module *module, const char *name)
{
    for (uint32_t i = 0; *name && i < module->description->variable_count; i++)
        if (strcmp(module->variables[i].description->host_name, name) == 0)
            return &module->variables[i];
    return module_variable_with_symbol(module, name);
}

void *module_resolve(const struct module *module, const char *symbol)
{
    const struct variable *variable = module_variable_with_symbol(module, symbol);
    if (variable)
        return variable->address;
    for (const struct host_symbol *own = module->class->symbols; own && own->name; own++)
        if (strcmp(own->name, symbol) == 0)
            return own->address;
    return host.symbol_address(symbol);
}

static void *resolve_for_data(void *module, const char *symbol)
{
    return module_resolve(module, symbol);
}

static void define_variable(void *module, const struct loaded_symbol *symbol)
{
    struct variable *variable = module_variable_with_symbol(module, symbol->name);
    if (variable && symbol->size >= variable->description->size)
        variable->address = symbol->address;
}

static bool load_data(struct module *module, struct bytes file)
{
    char error[LOADER_ERROR_BYTES];
    if (!loader_load(&module->data, file, &(struct linker){resolve_for_data, define_variable, module}, error)) {
        module_log(module, "error: cannot load the program's variables: %s\n", error);
        return false;
    }
    for (uint32_t i = 0; i < module->description->variable_count; i++) {
        if (!module->variables[i].address) {
            module_log(module, "error: the variable %s has no storage\n", module->variables[i].description->name);
            return false;
        }
        module->variable_bytes += module->variables[i].description->size;
    }
    debugger_add(&module->data_entry, &module->data);
    return true;
}

static bool create_variables(struct module *module, const struct binary_shortcut *saved)
{
    const struct program_description *description = module->description;
    if (!description->variable_count)
        return true;
    for (uint32_t i = 0; i < description->variable_count; i++)
        module->variables[i].description = &description->variables[i];
    qsort(module->variables, description->variable_count, sizeof *module->variables, by_name);

    for (uint32_t i = 0; saved && i < saved->code_count; i++)
        if (saved->codes[i].kernel == description->kernel_count)
            return load_data(module, saved->codes[i].object);
    struct response response;
    compile_to_object((struct request){.kind = REQUEST_DATA, .option_flags = module->option_flags}, &module->ir, NULL,
                      &response);
    if (!response.reply.succeeded)
        module_log(module, "%s", response.reply.log);
    bool loaded = response.reply.succeeded && load_data(module, response.reply.content);
    response_free(&response);
    return loaded;
}

static bool run_kernels_with(struct module *module, enum kernel_flag flag)
{
    for (uint32_t i = 0; i < module->description->kernel_count; i++) {
        const struct kernel_description *kernel = &module->description->kernels[i];
        if ((kernel->flags & flag) && host.run_kernel(&module->kernels[i]) != CL_SUCCESS) {
            module_log(module, "error: cannot run %s\n", kernel->name);
            return false;
        }
    }
    return true;
}

bool module_activate(struct module *module, const struct device_class *class, const struct binary_shortcut *saved)
{
    const struct program_description *description = &module->response.reply.description;
    module->kernels = calloc(description->kernel_count + 1, sizeof *module->kernels);
    module->variables = calloc(description->variable_count + 1, sizeof *module->variables);
    if (!module->kernels || !module->variables) {
        module_log(module, "error: out of memory\n");
        return false;
    }
    module->class = class;
    module->description = description;
    for (uint32_t i = 0; i < description->kernel_count; i++)
        compiled_kernel_init(&module->kernels[i], module, &description->kernels[i]);

    if (saved && memcmp(&saved->target, &settings.target, sizeof settings.target) != 0)
        saved = NULL;
    if (!create_variables(module, saved))
        return false;
    for (uint32_t i = 0; saved && i < saved->code_count; i++) {
        const struct binary_code *code = &saved->codes[i];
        if (code->kernel < description->kernel_count)
            variant_load(&module->kernels[code->kernel], &code->variant, code->object);
    }
    module->constructed = run_kernels_with(module, KERNEL_CONSTRUCTOR);
    return module->constructed && class->load(module);
}

void module_release(struct module *module)
{
    if (!module || atomic_fetch_sub_explicit(&module->references, 1, memory_order_acq_rel) != 1)
        return;
    if (module->constructed) {
        if (module->class->unload)
            module->class->unload(module);
        /* Their launches take references, which must not bring the count to zero again. */
        module_retain(module);
        run_kernels_with(module, KERNEL_DESTRUCTOR);
    }
    for (uint32_t i = 0; module->description && i < module->description->kernel_count; i++)
        compiled_kernel_free(&module->kernels[i]);
    debugger_remove(&module->data_entry);
    loader_unload(&module->data);
    for (struct late_line *line = module->late_log, *earlier; line; line = earlier) {
        earlier = line->earlier;
        free(line->text);
        free(line);
    }
    free(module->variables);
    free(module->kernels);
    free(module->options);
    response_free(&module->response);
    free(module);
}

uint32_t module_count_kernels(const struct module *module, enum kernel_flag flag)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->description->kernel_count; i++)
        count += (module->description->kernels[i].flags & flag) != 0;
    return count;
}

void module_log(struct module *module, const char *format, ...)
{
    struct late_line *earlier = module->late_log;
    struct late_line *line = earlier && earlier->number >= MAX_LATE_LINES ? NULL : malloc(sizeof *line);
    if (!line)
        return;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&line->text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        free(line);
        return;
    }
    do {
        line->earlier = earlier;
        line->number = earlier ? earlier->number + 1 : 1;
    } while (!atomic_compare_exchange_weak(&module->late_log, &earlier, line));
}

const char *module_last_log(const struct module *module)
{
    const struct late_line *line = module->late_log;
    return line ? line->text : "out of memory";
}

char *module_read_log(const struct module *module, const char *prefix)
{
    const struct late_line *last = module ? module->late_log : NULL;
    struct bytes start = bytes_of_string(prefix);
    size_t length = start.size;
    for (const struct late_line *line = last; line; line = line->earlier)
        length += strlen(line->text);
    char *text = calloc(length + 1, 1);
    if (!text)
        return NULL;
    for (const struct late_line *line = last; line; line = line->earlier) {
        struct bytes piece = bytes_of_string(line->text);
        length -= piece.size;
        memcpy(text + length, piece.data, piece.size);
    }
    return memcpy(text, start.data, start.size);
}

/* Stops at `capacity`, since other threads may add variants meanwhile. Without `codes` it only counts. */
static uint32_t list_codes(const struct module *module, struct binary_code *codes, uint32_t capacity)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < module->description->kernel_count; i++) {
        for (int list = 0; list < VARIANT_LIST_COUNT; list++) {
            for (const struct variant_code *code = module->kernels[i].variants[list]; code && count < capacity;
                 code = code->next, count++)
                if (codes)
                    codes[count] = (struct binary_code){i, code->variant, {code->object.file, code->object.file_bytes}};
        }
    }
    return count;
}

static void save_shortcut(const struct module *module, struct wire *wire)
{
    uint32_t count = list_codes(module, NULL, UINT32_MAX);
    struct binary_shortcut shortcut = {*module->description, settings.target, count, NULL};
    shortcut.codes = calloc(count + 1, sizeof *shortcut.codes);
    wire_require(wire, shortcut.codes);
    if (!shortcut.codes)
        return;
    list_codes(module, shortcut.codes, count);
    if (module->data.file)
        shortcut.codes[shortcut.code_count++] = (struct binary_code){
            .kernel = module->description->kernel_count, .object = {module->data.file, module->data.file_bytes}};
    wire_shortcut(wire, &shortcut);
    free(shortcut.codes);
}

void module_save(const struct module *module, struct wire *binary)
{
    struct wire shortcut = {0};
    if (module->description)
        save_shortcut(module, &shortcut);
    wire_require(binary, !shortcut.failed);
    binary_write(binary, &(struct program_binary){module->type, module->option_flags, module->options,
                                                  module->ir.content, compiler_id(), wire_written(&shortcut)});
    wire_free(&shortcut);
}
