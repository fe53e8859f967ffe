#include "runtime/fpga/fiber.h"

#include <assert.h>

#include "os/arch/arch.h"
#include "os/mapping.h"
#include "runtime/error.h"

enum {
    /* As much as a small kernel has on any thread. A large one brings its own stack; see launch/run.c. */
    STACK_BYTES = 1 << 20,
    GUARD_BYTES = 64 << 10,
    /* Below the frame address of fiber_call(), for its own variables. */
    CALLER_FRAME_BYTES = 4096,
};

struct fiber *fiber_running;

/* Of the thread that runs fibers. Asking for the last two at each switch would double its time. */
static struct arch_stack *own_stack;
static struct error_scope **own_error_scope;
static bool flushes_denormals;

/* A transfer of the host is over so soon that mapping a stack for each would take most of its time. */
static void *_Atomic spare_mapping;

static KERNEL_CALL void begin(void *state)
{
    struct fiber *fiber = state;
    cl_int status = fiber->run(fiber);
    if (fiber->status == CL_SUCCESS)
        fiber->status = status;
    fiber->state = FIBER_ENDED;
    arch_stack_switch(&fiber->stack, own_stack);
}

bool fiber_prepare(struct fiber *fiber)
{
    char *mapping = atomic_exchange(&spare_mapping, NULL);
    if (!mapping) {
        mapping = os_map(STACK_BYTES);
        if (!mapping)
            return false;
        os_protect(mapping, GUARD_BYTES, OS_NO_ACCESS);
    }
    fiber->mapping = mapping;
    fiber->stack = arch_stack_prepare(mapping + GUARD_BYTES, mapping + STACK_BYTES, begin, fiber);
    return true;
}

void fiber_claim_thread(void)
{
    own_error_scope = &error_scope;
    flushes_denormals = false;
    float_mode_enter(flushes_denormals);
}

void fiber_resume(struct fiber *fiber)
{
    fiber_running = fiber;
    *own_error_scope = fiber->error_scope;
    if (flushes_denormals != fiber->flushes_denormals) {
        flushes_denormals = fiber->flushes_denormals;
        float_mode_enter(flushes_denormals);
    }
    arch_stack_switch(&own_stack, fiber->stack);
    fiber->error_scope = *own_error_scope;
    *own_error_scope = NULL;
    fiber_running = NULL;
    if (fiber->state != FIBER_ENDED)
        return;
    /* A sanitizer still has its marks on the frames that were dropped. */
    void *unused = fiber->status == CL_SUCCESS ? atomic_exchange(&spare_mapping, fiber->mapping) : fiber->mapping;
    if (unused)
        os_unmap(unused, STACK_BYTES);
}

struct call {
    void (*function)(void *state);
    void *state;
};

static KERNEL_CALL void begin_call(void *state)
{
    const struct call *call = state;
    call->function(call->state);
    fiber_abandon(CL_SUCCESS);
}

/* As setjmp() would, which on Windows cannot leave a kernel's frames. */
__attribute__((noinline)) void fiber_call(void (*function)(void *state), void *state)
{
    struct fiber *fiber = fiber_running;
    if (fiber->status != CL_SUCCESS)
        return;
    struct call call = {function, state};
    char *top = (char *)__builtin_frame_address(0) - CALLER_FRAME_BYTES;
    fiber->top = top;
    arch_stack_switch(&fiber->caller, arch_stack_prepare(top - STACK_BYTES / 2, top, begin_call, &call));
    fiber->top = NULL;
}

void fiber_abandon(cl_int status)
{
    struct fiber *fiber = fiber_running;
    fiber->status = status;
    arch_stack_switch(&fiber->stack, fiber->caller);
}

void fiber_suspend(enum fiber_state state)
{
    struct fiber *fiber = fiber_running;
    assert(fiber && fiber->top);
    fiber->state = state;
    arch_stack_switch(&fiber->stack, own_stack);
    if (fiber->status != CL_SUCCESS)
        fiber_abandon(fiber->status);
}

void fiber_list_remove(struct fiber *fiber)
{
    struct fiber_list *list = fiber->list;
    struct fiber *previous = NULL;
    for (struct fiber *other = list->first; other != fiber; other = other->next)
        previous = other;
    *(previous ? &previous->next : &list->first) = fiber->next;
    if (list->last == fiber)
        list->last = previous;
    fiber->list = NULL;
}
