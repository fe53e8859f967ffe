#include "runtime/event.h"

#include <limits.h>
#include <stdlib.h>

#include "os/clock.h"
#include "runtime/latch.h"
#include "runtime/log.h"
#include "runtime/names.h"
#include "runtime/queue.h"

struct event_callback {
    struct event_callback *next;
    cl_int status;
    event_notify *notify;
    void *user_data;
};

/* An event that has its final status but has not retired. */
struct ending {
    cl_event event;
    struct event_edge *waiters;
    struct ending *outer;
};

/* Those whose callbacks this thread is running. */
static _Thread_local struct ending *endings;
static _Thread_local unsigned callback_depth;

void event_list_append(struct event_list *list, cl_event event)
{
    event->next_ready = NULL;
    *(list->first ? &list->last->next_ready : &list->first) = event;
    list->last = event;
}

static void destroy(void *handle)
{
    cl_event event = handle;
    while (event->callbacks) {
        struct event_callback *next = event->callbacks->next;
        free(event->callbacks);
        event->callbacks = next;
    }
    object_drop(event->queue);
    free(event);
}

/* There is nothing to flush, so every event starts as submitted. */
static cl_event create(cl_context context, cl_command_type type, size_t edge_count)
{
    cl_event event = malloc(sizeof *event + edge_count * sizeof *event->edges);
    if (event) {
        *event = (struct _cl_event){.type = type, .status = CL_SUBMITTED, .blockers = 1};
        object_init(event, OBJECT_EVENT, context, destroy);
    }
    return event;
}

cl_event event_create_user(cl_context context)
{
    return create(context, CL_COMMAND_USER, 0);
}

static cl_ulong profiling_time(cl_command_queue queue)
{
    return queue->flags & CL_QUEUE_PROFILING_ENABLE ? os_now_ns() : 0;
}

cl_event event_create(cl_command_queue queue, struct command *command, size_t edge_count)
{
    cl_event event = create(queue->object.context, command->type, edge_count);
    if (event) {
        object_hold(queue);
        event->queue = queue;
        event->command = command;
        event->queued_ns = profiling_time(queue);
    }
    return event;
}

void event_add_waiter(cl_event event, struct event_edge *edge)
{
    os_lock(&event->lock);
    cl_int status = atomic_load(&event->status);
    if (status > CL_COMPLETE) {
        atomic_fetch_add(&edge->waiter->blockers, 1);
        edge->next = event->waiters;
        event->waiters = edge;
    } else if (status < CL_COMPLETE && edge->passes_errors) {
        atomic_store(&edge->waiter->doomed, true);
    }
    os_unlock(&event->lock);
}

void event_unblock(cl_event event, struct event_list *ready)
{
    if (atomic_fetch_sub(&event->blockers, 1) == 1)
        event_list_append(ready, event);
}

static void call_back(cl_event event, struct event_callback *callbacks, cl_int reached)
{
    while (callbacks) {
        struct event_callback callback = *callbacks;
        free(callbacks);
        callback_depth++;
        callback.notify(event, reached < CL_COMPLETE ? reached : callback.status, callback.user_data);
        callback_depth--;
        callbacks = callback.next;
    }
}

bool event_is_calling_back(void)
{
    return callback_depth != 0;
}

/* Under the event's lock. Gives the callbacks that have become due, oldest first. */
static struct event_callback *advance(cl_event event, cl_int status)
{
    atomic_store_explicit(&event->status, status, memory_order_release);
    struct event_callback *due = NULL;
    for (struct event_callback **link = &event->callbacks; *link;) {
        struct event_callback *callback = *link;
        if (status <= callback->status) {
            *link = callback->next;
            callback->next = due;
            due = callback;
        } else {
            link = &callback->next;
        }
    }
    return due;
}

bool event_add_callback(cl_event event, cl_int status, event_notify *notify, void *user_data)
{
    struct event_callback *callback = malloc(sizeof *callback);
    if (!callback)
        return false;
    os_lock(&event->lock);
    cl_int reached = atomic_load(&event->status);
    bool is_due = reached <= status;
    *callback = (struct event_callback){is_due ? NULL : event->callbacks, status, notify, user_data};
    if (!is_due)
        event->callbacks = callback;
    os_unlock(&event->lock);
    if (is_due)
        call_back(event, callback, reached);
    return true;
}

static void retire(struct ending *ending, struct event_list *ready)
{
    cl_event event = ending->event;
    if (!event)
        return;
    ending->event = NULL;
    if (event->queue)
        queue_retire(event, ready);
    bool failed = atomic_load(&event->status) < CL_COMPLETE;
    for (struct event_edge *waiters = ending->waiters; waiters;) {
        /* The edge may be gone as soon as its event is unblocked. */
        struct event_edge edge = *waiters;
        if (failed && edge.passes_errors)
            atomic_store(&edge.waiter->doomed, true);
        event_unblock(edge.waiter, ready);
        waiters = edge.next;
    }
    latch_open(&event->retired);
}

bool event_end(cl_event event, cl_int status, struct event_list *ready)
{
    os_lock(&event->lock);
    if (atomic_load(&event->status) <= CL_COMPLETE) {
        os_unlock(&event->lock);
        return false;
    }
    struct ending ending = {event, event->waiters, NULL};
    struct event_callback *due = advance(event, status);
    os_unlock(&event->lock);

    if (due) {
        ending.outer = endings;
        endings = &ending;
        call_back(event, due, status);
        endings = ending.outer;
    }
    retire(&ending, ready);
    return true;
}

void event_retire_early(struct event_list *ready)
{
    for (struct ending *ending = endings; ending; ending = ending->outer)
        retire(ending, ready);
}

static cl_int run_command(cl_event event)
{
    os_lock(&event->lock);
    struct event_callback *due = advance(event, CL_RUNNING);
    os_unlock(&event->lock);
    call_back(event, due, CL_RUNNING);

    event->start_ns = profiling_time(event->queue);
    cl_int status = command_run(event->command, event->queue);
    event->end_ns = profiling_time(event->queue);

    if (status != CL_SUCCESS && object_reference_count(event) == 0)
        log_warning("%s failed with %s, and the application holds no event for it; WEFTCL_LOG=1 shows the cause",
                    command_type_name(event->type), error_name(status));
    return status;
}

void event_run(cl_event event, struct event_list *ready)
{
    cl_int status = atomic_load(&event->doomed) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : run_command(event);
    command_release(event->command);
    event->command = NULL;
    event_end(event, status, ready);
    object_drop(event); /* the queue's reference */
}

void event_abandon(cl_event event)
{
    event->lock = (struct os_lock){0};
    atomic_store(&event->blockers, UINT_MAX);
    if (atomic_load(&event->status) > CL_COMPLETE)
        atomic_store(&event->status, CL_OUT_OF_RESOURCES);
    latch_open(&event->retired);
}
