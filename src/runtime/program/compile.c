#include "runtime/program/compile.h"

#include <stdlib.h>

#include "abi/program/options.h"
#include "os/file.h"
#include "os/lock.h"
#include "os/module.h"
#include "runtime/program/cache.h"
#include "runtime/trace.h"

static struct digest known_id;

/* The first page of a program holds the linker's hash of all of it. */
static void add_program(struct wire *wire, const char *path)
{
    uint8_t head[4096];
    wire_raw(wire, head, path ? os_file_read_head(path, head, sizeof head) : 0);
}

/* WEFTCL_COMPILER may name a mere wrapper, so the installed compiler counts as well. */
static void identify_compiler(void)
{
    struct wire wire = {0};
    char *installed = os_path_join(settings.private_folder, "weftcl-compiler" OS_PROGRAM_SUFFIX);
    wire_string(&wire, &(const char *){WEFTCL_VERSION});
    add_program(&wire, installed);
    add_program(&wire, settings.compiler_path);
    known_id = digest_of(wire_written(&wire));
    free(installed);
    wire_free(&wire);
}

struct digest compiler_id(void)
{
    static struct os_once once;
    os_once(&once, identify_compiler);
    return known_id;
}

/* Combines a key with something else that the result depends on. */
static struct digest extend_key(struct digest key, struct digest more)
{
    struct digest both[] = {key, more};
    return digest_of((struct bytes){(const uint8_t *)both, sizeof both});
}

static bool request_key(struct request *request, struct digest *key)
{
    struct wire wire = {0};
    wire_request(&wire, request);
    *key = extend_key(compiler_id(), digest_of(wire_written(&wire)));
    bool encoded = !wire.failed;
    wire_free(&wire);
    return encoded;
}

static bool is_unchanged(const struct dependency *dependency)
{
    /* What was missing may be a folder, which cannot be read once it is there either. */
    if (!dependency->exists)
        return !os_file_info(dependency->path, &(struct os_file_info){0});
    size_t size;
    char *content = os_file_read(dependency->path, &size);
    bool unchanged = content && digest_equal(dependency->digest, digest_of((struct bytes){(uint8_t *)content, size}));
    free(content);
    return unchanged;
}

static bool load_current(struct digest key, struct response *response)
{
    bool current = cache_load(key, response);
    for (uint32_t i = 0; current && i < response->reply.dependency_count; i++)
        current = is_unchanged(&response->reply.dependencies[i]);
    if (!current)
        response_free(response);
    return current;
}

void compile_to_ir(struct request request, struct response *response)
{
    uint64_t start_ns = trace_begin();
    request.checks = settings.checks;
    struct digest key;
    bool keyed = request_key(&request, &key);

    /* A program is tied to the directory that it was built in only by included files or by debug information. */
    char *directory = os_current_folder();
    request.directory = directory ? directory : "";
    struct digest local_key = extend_key(key, digest_of(bytes_of_string(request.directory)));

    bool cached = keyed && (load_current(key, response) || load_current(local_key, response));
    if (!cached) {
        compiler_pool_ask(request, NULL, NULL, response);
        bool is_local = response->reply.dependency_count || (request.option_flags & OPTION_DEBUG);
        if (keyed && response->reply.succeeded && !response->reply.unrepeatable)
            cache_store(is_local ? local_key : key, response);
    }
    free(directory);
    trace_end("build", cached ? "cached program" : "compile program", start_ns);
}

static bool object_key(struct request *request, const struct portable_ir *program, struct digest *key)
{
    request->target = settings.target;
    bool keyed = request_key(request, key);
    *key = extend_key(*key, program->digest);
    return keyed;
}

bool compile_find_object(struct request request, const struct portable_ir *program, struct response *response)
{
    struct digest key;
    return object_key(&request, program, &key) && cache_load(key, response);
}

void compile_to_object(struct request request, const struct portable_ir *program, const struct pacer *pacer,
                       struct response *response)
{
    struct digest key;
    bool keyed = object_key(&request, program, &key);
    if (keyed && cache_load(key, response))
        return;
    uint64_t start_ns = trace_begin();
    compiler_pool_ask(request, program, pacer, response);
    if (request.kind == REQUEST_KERNEL)
        trace_end_variant(pacer ? "background" : "build", request.kernel, start_ns, &request.variant,
                          request.variant.width);
    else
        trace_end("build", "program variables", start_ns);
    if (keyed && response->reply.succeeded)
        cache_store(key, response);
}

static bool note_key(struct request *request, const struct portable_ir *program, const char *topic, struct digest *key)
{
    bool keyed = object_key(request, program, key);
    *key = extend_key(*key, digest_of(bytes_of_string(topic)));
    return keyed;
}

bool compile_read_note(struct request request, const struct portable_ir *program, const char *topic, void *note,
                       size_t size)
{
    struct digest key;
    struct response response = {0};
    bool found =
        note_key(&request, program, topic, &key) && cache_load(key, &response) && response.reply.content.size == size;
    if (found)
        memcpy(note, response.reply.content.data, size);
    response_free(&response);
    return found;
}

void compile_write_note(struct request request, const struct portable_ir *program, const char *topic, struct bytes note)
{
    struct digest key;
    struct response response;
    response_copy(&response, &(struct reply){.succeeded = true, .content = note});
    if (response.reply.succeeded && note_key(&request, program, topic, &key))
        cache_store(key, &response);
    response_free(&response);
}
