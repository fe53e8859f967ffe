#include "runtime/program/compiler_pool.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/clock.h"
#include "os/lock.h"
#include "os/process.h"
#include "os/thread.h"
#include "runtime/device.h"
#include "runtime/program/cache.h"
#include "runtime/settings.h"

#define SECOND_NS UINT64_C(1000000000)

enum {
    MAX_COMPILERS = 16,
    /* A compiler that uses no processor time for this long is stopped or blocked. */
    STALL_SECONDS = 15,
    PACING_NS = 8 * 1000 * 1000,
    /* An adopted compiler is ended when it has been idle for one to two times this long. */
    DISMISSAL_MS = 1000,
    DISMISSER_STACK_BYTES = 256 << 10,
};

/* All but `busy` belongs to the thread that set `busy`, or else to the holder of the pool's lock. */
struct compiler {
    bool busy;
    bool started;
    bool was_found_idle;
    struct os_process process;
    uint64_t request_count;
    struct slot {
        struct digest program;
        uint64_t last_request;
    } slots[COMPILER_SLOT_COUNT];
};

static struct {
    struct os_once once;
    struct os_lock lock;
    atomic_uint returns;
    atomic_uint awaited_count;
    bool has_dismisser;
    struct compiler compilers[MAX_COMPILERS];
} pool;

static void lock_pool(void)
{
    os_lock(&pool.lock);
}

static void unlock_pool(void)
{
    os_unlock(&pool.lock);
}

/* A compiler ends when its channel closes, so a forked child must not keep one open. */
static void leave_compilers_to_parent(void)
{
    for (size_t i = 0; i < MAX_COMPILERS; i++) {
        if (pool.compilers[i].started)
            os_process_disown(&pool.compilers[i].process);
        pool.compilers[i] = (struct compiler){0};
    }
    pool.has_dismisser = false;
    pool.awaited_count = 0;
    unlock_pool();
}

static void watch_forks(void)
{
    os_on_fork(lock_pool, unlock_pool, leave_compilers_to_parent);
}

static void enter_pool(void)
{
    os_once(&pool.once, watch_forks);
    lock_pool();
}

/* Stopping and starting need the pool's lock, which keeps a fork from copying a channel that it does not know of. */
static void stop(struct compiler *compiler, char *how, size_t how_size)
{
    if (compiler->started)
        os_process_stop(&compiler->process, how, how_size);
    *compiler = (struct compiler){.busy = compiler->busy};
}

/* A host that has adopted the compilers may be waiting for all of its children to end. */
static void dismiss_idle_compilers(void *unused)
{
    (void)unused;
    for (bool are_any_left = true; are_any_left;) {
        os_thread_sleep(DISMISSAL_MS);
        are_any_left = false;
        lock_pool();
        for (struct compiler *compiler = pool.compilers; compiler < pool.compilers + MAX_COMPILERS; compiler++) {
            if (!compiler->busy && compiler->was_found_idle)
                stop(compiler, NULL, 0);
            else if (!compiler->busy)
                compiler->was_found_idle = compiler->started;
            are_any_left |= compiler->busy || compiler->started;
        }
        pool.has_dismisser = are_any_left;
        unlock_pool();
    }
}

/* `response`, if not NULL, gets the cause of a failure. */
static bool start(struct compiler *compiler, struct response *response)
{
    char *failed_program = NULL;
    compiler->started = os_process_start(&compiler->process, settings.private_folder,
                                         (const char *const[]){settings.compiler_path, NULL}, &failed_program);
    if (!compiler->started && response)
        response_fail(response, "cannot start the compiler %s: %s",
                      failed_program ? failed_program : settings.compiler_path, strerror(errno));
    free(failed_program);
    if (compiler->started && compiler->process.is_adopted && !pool.has_dismisser)
        pool.has_dismisser = os_thread_start(dismiss_idle_compilers, NULL, "weftcl-idle", DISMISSER_STACK_BYTES);
    return compiler->started;
}

void compiler_pool_prepare(void)
{
    static atomic_flag done = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&done) || cache_exists())
        return;
    enter_pool();
    if (!pool.compilers[0].busy && !pool.compilers[0].started)
        start(&pool.compilers[0], NULL);
    unlock_pool();
}

void compiler_pool_trim(void)
{
    enter_pool();
    for (size_t i = 0; i < MAX_COMPILERS; i++)
        if (!pool.compilers[i].busy)
            stop(&pool.compilers[i], NULL, 0);
    unlock_pool();
}

unsigned compiler_pool_awaited_count(void)
{
    return pool.awaited_count;
}

static struct slot *slot_holding(struct compiler *compiler, const struct portable_ir *program)
{
    for (size_t i = 0; program && i < COMPILER_SLOT_COUNT; i++)
        if (digest_equal(compiler->slots[i].program, program->digest))
            return &compiler->slots[i];
    return NULL;
}

static struct slot *oldest_slot(struct compiler *compiler)
{
    struct slot *oldest = &compiler->slots[0];
    for (size_t i = 1; i < COMPILER_SLOT_COUNT; i++)
        if (compiler->slots[i].last_request < oldest->last_request)
            oldest = &compiler->slots[i];
    return oldest;
}

static struct compiler *best_idle_compiler(const struct portable_ir *program)
{
    /* One more than there are cores, so that a compile in the background never holds up a build. */
    size_t limit = device_root()->compute_units + 1;
    struct compiler *best = NULL;
    for (size_t i = 0; i < limit && i < MAX_COMPILERS; i++) {
        struct compiler *compiler = &pool.compilers[i];
        if (compiler->busy)
            continue;
        if (slot_holding(compiler, program))
            return compiler;
        if (!best || (compiler->started && !best->started))
            best = compiler;
    }
    return best;
}

/* NULL, with the cause in `response`, if none can be started. */
static struct compiler *take_compiler(const struct portable_ir *program, struct response *response)
{
    enter_pool();
    struct compiler *compiler;
    while (!(compiler = best_idle_compiler(program))) {
        unsigned returns = pool.returns;
        unlock_pool();
        os_wait(&pool.returns, returns);
        lock_pool();
    }
    if (compiler->started && !os_process_is_running(&compiler->process))
        stop(compiler, NULL, 0);
    compiler->was_found_idle = false;
    compiler->busy = compiler->started || start(compiler, response);
    if (!compiler->busy)
        compiler = NULL;
    unlock_pool();
    return compiler;
}

static void return_compiler(struct compiler *compiler)
{
    lock_pool();
    compiler->busy = false;
    pool.returns++;
    unlock_pool();
    os_wake_all(&pool.returns);
}

static uint64_t stall_ns(void)
{
    return (settings.build_timeout_s < STALL_SECONDS ? settings.build_timeout_s : STALL_SECONDS) * SECOND_NS;
}

static uint64_t stall_deadline(void)
{
    return os_now_ns() + stall_ns();
}

/* A request that a compiler is working on. */
struct watch {
    const struct pacer *pacer;
    uint64_t first_cpu_ns;
    uint64_t last_cpu_ns;
    bool is_abandoned;
};

/* In processor time, so that a build does not fail just because the machine is busy. */
static bool is_overdue(const struct watch *watch)
{
    return watch->last_cpu_ns > watch->first_cpu_ns + settings.build_timeout_s * SECOND_NS;
}

/* Counts waits rather than reading the clock, so that time spent suspended is not held against the compiler. */
static enum os_transfer await_first_byte(struct compiler *compiler, uint8_t *byte, struct watch *watch)
{
    uint64_t wait_ns = watch->pacer ? PACING_NS : SECOND_NS;
    bool is_paused = false;
    enum os_transfer result = OS_TIMED_OUT;
    for (uint64_t stalled_ns = 0; !is_overdue(watch) && stalled_ns < stall_ns();) {
        result = os_channel_receive(compiler->process.channel, byte, 1, os_now_ns() + wait_ns);
        if (result != OS_TIMED_OUT)
            break;
        uint64_t cpu_ns = os_process_cpu_ns(&compiler->process);
        stalled_ns = cpu_ns == watch->last_cpu_ns && !is_paused ? stalled_ns + wait_ns : 0;
        watch->last_cpu_ns = cpu_ns;
        enum pace pace = watch->pacer ? watch->pacer->decide(watch->pacer->state) : PACE_RUN;
        watch->is_abandoned = pace == PACE_ABANDON;
        if (watch->is_abandoned)
            break;
        if ((pace == PACE_PAUSE) != is_paused) {
            is_paused = !is_paused;
            os_process_pause(&compiler->process, is_paused);
        }
    }
    if (is_paused)
        os_process_pause(&compiler->process, false);
    return result;
}

static enum os_transfer receive_reply(struct compiler *compiler, struct response *response, struct watch *watch)
{
    struct os_channel channel = compiler->process.channel;
    uint64_t size = 0;
    enum os_transfer result = await_first_byte(compiler, (uint8_t *)&size, watch);
    if (result == OS_TRANSFERRED)
        result = os_channel_receive(channel, (uint8_t *)&size + 1, sizeof size - 1, stall_deadline());
    if (result != OS_TRANSFERRED)
        return result;

    uint8_t *message = size && size <= MESSAGE_MAX_BYTES ? malloc(size) : NULL;
    if (message && (result = os_channel_receive(channel, message, size, stall_deadline())) != OS_TRANSFERRED) {
        free(message);
        return result;
    }
    if (!message || !response_decode(response, message, (struct bytes){message, size})) {
        response_fail(response, "the compiler's reply is malformed, or too large for the memory that is left");
        response->reply.compiler_ends = true;
    }
    return OS_TRANSFERRED;
}

static void exchange(struct compiler *compiler, struct bytes message, const struct pacer *pacer,
                     struct response *response)
{
    uint64_t cpu_ns = os_process_cpu_ns(&compiler->process);
    struct watch watch = {pacer, cpu_ns, cpu_ns};
    enum os_transfer result = os_channel_send(compiler->process.channel, message.data, message.size, stall_deadline());
    /* A compiler that gave up while it was reading has still left its reason. */
    if (result != OS_TIMED_OUT)
        result = receive_reply(compiler, response, &watch);
    if (result == OS_TRANSFERRED && !response->reply.compiler_ends)
        return;

    char how[100];
    lock_pool();
    stop(compiler, how, sizeof how);
    unlock_pool();
    if (watch.is_abandoned)
        response_fail(response, "the compile was abandoned");
    else if (result == OS_CLOSED)
        response_fail(response, "the compiler %s %s before it answered", settings.compiler_path, how);
    else if (result == OS_TIMED_OUT && !is_overdue(&watch))
        response_fail(response, "the compiler is stuck: it made no progress and was killed");
    else if (result == OS_TIMED_OUT)
        response_fail(response,
                      "the compiler timed out after %llu s of processor time (WEFTCL_BUILD_TIMEOUT) and was killed",
                      (unsigned long long)settings.build_timeout_s);
    response->is_abandoned = watch.is_abandoned;
}

static void ask(struct compiler *compiler, struct request request, const struct portable_ir *program,
                const struct pacer *pacer, struct response *response)
{
    struct slot *slot = slot_holding(compiler, program);
    struct request_input refill = {.content = program ? program->content : (struct bytes){0}};
    if (program && !slot) {
        request.input_count = 1;
        request.inputs = &refill;
    }
    slot = slot ? slot : oldest_slot(compiler);
    request.slot = (uint32_t)(slot - compiler->slots);

    struct wire message = {0};
    uint64_t size = 0;
    wire_u64(&message, &size);
    wire_request(&message, &request);
    size = message.position - sizeof size;
    if (message.failed) {
        response_fail_for_memory(response);
    } else if (size > MESSAGE_MAX_BYTES) {
        response_fail(response, "the inputs exceed the limit of %d MiB", MESSAGE_MAX_BYTES >> 20);
    } else {
        memcpy(message.output, &size, sizeof size);
        exchange(compiler, wire_written(&message), pacer, response);
    }
    wire_free(&message);

    if (!program && !request.executable)
        return;
    *slot = (struct slot){0};
    if (compiler->started && response->reply.succeeded)
        *slot =
            (struct slot){program ? program->digest : digest_of(response->reply.content), ++compiler->request_count};
}

void compiler_pool_ask(struct request request, const struct portable_ir *program, const struct pacer *pacer,
                       struct response *response)
{
    *response = (struct response){0};
    struct compiler *compiler = take_compiler(program, response);
    if (!compiler)
        return;
    pool.awaited_count += pacer ? 0 : 1;
    ask(compiler, request, program, pacer, response);
    pool.awaited_count -= pacer ? 0 : 1;
    return_compiler(compiler);
    response->is_compiled = true;
}

bool compiler_pool_is_busy(void)
{
    bool is_busy = false;
    enter_pool();
    for (size_t i = 0; i < MAX_COMPILERS; i++)
        is_busy |= pool.compilers[i].busy;
    unlock_pool();
    return is_busy;
}
