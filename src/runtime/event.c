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
    free(event);
}

/* There is nothing to flush, so every event starts as submitted. */
static cl_event create(void *owner, cl_command_type type, cl_uint wait_count)
{
    cl_event event = malloc(sizeof *event + wait_count * sizeof *event->edges);
    if (event) {
        *event = (struct _cl_event){.type = type, .status = CL_SUBMITTED, .blockers = 1, .wait_count = wait_count};
        object_init(event, OBJECT_EVENT, owner, destroy);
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

cl_event event_create(cl_command_queue queue, struct command *command, cl_uint wait_count)
{
    cl_event event = create(queue, command->type, wait_count);
    if (event) {
        event->queue = queue;
        event->command = command;
        event->queued_ns = profiling_time(queue);
    }
    return event;
}

void event_unblock(cl_event event, struct event_list *ready)
{
    /* Nobody can race with the last blocker. */
    if (atomic_load(&event->blockers) == 1 || atomic_fetch_sub(&event->blockers, 1) == 1)
        event_list_append(ready, event);
}

/* Tells `waiter` how an event of its wait list has ended. */
static void pass_on(cl_int status, cl_event waiter, struct event_list *ready)
{
    bool decides = status == CL_COMPLETE ? atomic_fetch_sub(&waiter->incomplete_count, 1) == 1
                                         : !atomic_exchange(&waiter->doomed, true);
    if (decides)
        event_unblock(waiter, ready);
}

/* Under the lock of `event`, which has not ended. */
static void list_edge(cl_event event, struct event_edge *edge)
{
    edge->link = &event->waiters;
    edge->next = event->waiters;
    if (edge->next)
        edge->next->link = &edge->next;
    event->waiters = edge;
}

void event_await_list(cl_event event, const cl_event *wait_list)
{
    atomic_fetch_add(&event->blockers, 1);
    atomic_init(&event->incomplete_count, event->wait_count);
    for (cl_uint i = 0; i < event->wait_count; i++) {
        cl_event source = wait_list[i];
        event->edges[i] = (struct event_edge){.waiter = event};
        os_lock(&source->lock);
        cl_int status = atomic_load(&source->status);
        if (status > CL_COMPLETE) {
            object_hold(event);
            object_hold(source);
            event->edges[i].source = source;
            list_edge(source, &event->edges[i]);
        }
        os_unlock(&source->lock);
        /* The caller is still a blocker, so nothing becomes ready. */
        if (status <= CL_COMPLETE)
            pass_on(status, event, &(struct event_list){0});
    }
}

void event_follow(cl_event event, cl_event barrier)
{
    os_lock(&barrier->lock);
    if (atomic_load(&barrier->status) > CL_COMPLETE) {
        atomic_fetch_add(&event->blockers, 1);
        event->barrier_edge.waiter = event;
        list_edge(barrier, &event->barrier_edge);
    }
    os_unlock(&barrier->lock);
}

/* A source that has ended has taken its edges with it, and drops their waiters itself. */
static void unlist_edge(const struct event_edge *edge)
{
    os_lock(&edge->source->lock);
    bool is_listed = atomic_load(&edge->source->status) > CL_COMPLETE;
    if (is_listed) {
        *edge->link = edge->next;
        if (edge->next)
            edge->next->link = edge->link;
    }
    os_unlock(&edge->source->lock);
    if (is_listed)
        object_drop(edge->waiter);
}

static void leave_wait_list(cl_event event)
{
    for (cl_uint i = 0; i < event->wait_count; i++) {
        const struct event_edge *edge = &event->edges[i];
        if (edge->source && atomic_load(&event->doomed))
            unlist_edge(edge);
        object_drop(edge->source);
    }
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
    for (struct event_edge *waiters = ending->waiters; waiters;) {
        /* The edge may be gone as soon as its event is unblocked. */
        struct event_edge edge = *waiters;
        if (edge.source) {
            pass_on(atomic_load(&event->status), edge.waiter, ready);
            object_drop(edge.waiter);
        } else {
            event_unblock(edge.waiter, ready);
        }
        waiters = edge.next;
    }
    latch_open(&event->retired);
}

/* Nothing but its queue knows such an event, so it has no callbacks and no waiters, and its status needs no lock. */
static bool is_anonymous(cl_event event)
{
    return event->is_quick && event->type != CL_COMMAND_BARRIER;
}

bool event_end(cl_event event, cl_int status, struct event_list *ready)
{
    if (is_anonymous(event)) {
        atomic_store_explicit(&event->status, status, memory_order_release);
        retire(&(struct ending){event}, ready);
        return true;
    }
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

static cl_int conclude(cl_event event, cl_int status)
{
    event->end_ns = profiling_time(event->queue);
    if (status != CL_SUCCESS && object_reference_count(event) == 0)
        log_warning("%s failed with %s, and the application holds no event for it; WEFTCL_LOG=1 shows the cause",
                    command_type_name(event->type), error_name(status));
    return status;
}

/* After CL_RUNNING the event belongs to another thread. */
static cl_int run_command(cl_event event)
{
    leave_wait_list(event);
    if (atomic_load(&event->doomed))
        return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    if (!is_anonymous(event)) {
        os_lock(&event->lock);
        struct event_callback *due = advance(event, CL_RUNNING);
        os_unlock(&event->lock);
        call_back(event, due, CL_RUNNING);
    }

    event->start_ns = profiling_time(event->queue);
    if (!event->command->class->start)
        return conclude(event, command_run(event->command, event->queue));
    event->command->class->start(event->command, event);
    return CL_RUNNING;
}

void event_resume(cl_event event, cl_int status, struct event_list *ready)
{
    event->outcome = conclude(event, status);
    event->has_run = true;
    event_list_append(ready, event);
}

void event_run(cl_event event, struct event_list *ready)
{
    cl_int status = event->has_run ? event->outcome : run_command(event);
    if (status == CL_RUNNING)
        return;
    os_lock(&event->lock);
    struct command *command = event->command;
    event->command = NULL;
    os_unlock(&event->lock);
    command_release(command);
    event_end(event, status, ready);
    object_drop(event); /* the queue's reference */
}

bool event_may_touch(cl_event event, struct span span)
{
    os_lock(&event->lock);
    bool may_touch = event->command && command_may_touch(event->command, span);
    os_unlock(&event->lock);
    return may_touch;
}

void event_abandon(cl_event event)
{
    atomic_store(&event->blockers, UINT_MAX);
    if (atomic_load(&event->status) > CL_COMPLETE)
        atomic_store(&event->status, CL_OUT_OF_RESOURCES);
    latch_open(&event->retired);
}
