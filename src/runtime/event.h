/* Events: the state of one submitted command, or of something that the application will signal. */
#ifndef WEFTCL_RUNTIME_EVENT_H
#define WEFTCL_RUNTIME_EVENT_H

#include "os/lock.h"
#include "runtime/command.h"
#include "runtime/object.h"

typedef void CL_CALLBACK event_notify(cl_event event, cl_int status, void *user_data);

/* One entry of a wait list. It lives in the event that waits. */
struct event_edge {
    struct event_edge *next;
    cl_event waiter;
    bool passes_errors;
};

struct _cl_event {
    struct object object;
    cl_command_queue queue; /* held; NULL in a user event */
    cl_command_type type;
    atomic_int status;
    /* A latch that opens when the event has ended, has run its callbacks and has left its queue. */
    atomic_uint retired;

    struct os_lock lock; /* for changes of status, and the next two */
    struct event_callback *callbacks;
    struct event_edge *waiters;

    struct command *command; /* until it has run */
    atomic_uint blockers;
    atomic_bool doomed;

    /* Under the queue's lock. */
    cl_event older, newer;
    uint64_t sequence;
    bool follows_all; /* it starts only as the oldest of its queue */
    bool is_quick;    /* cheap, and with neither a wait list nor callbacks */

    cl_event next_ready;
    cl_ulong queued_ns, start_ns, end_ns; /* with profiling */
    struct event_edge edges[];
};

/* Events that have lost their last blocker, linked by `next_ready`. */
struct event_list {
    cl_event first, last;
};

void event_list_append(struct event_list *list, cl_event event);

cl_event event_create_user(cl_context context);
/* Starts with one blocker, the caller, and room for `edge_count` edges. On success it owns the command. */
cl_event event_create(cl_command_queue queue, struct command *command, size_t edge_count);

/* Blocks `edge->waiter` until `event` has ended. */
void event_add_waiter(cl_event event, struct event_edge *edge);
/* Takes one blocker away. If it was the last, the event joins `ready`. */
void event_unblock(cl_event event, struct event_list *ready);

/* Runs the command of an event that has no blockers, and ends the event. */
void event_run(cl_event event, struct event_list *ready);
/* Ends an event. False if it had ended before. */
bool event_end(cl_event event, cl_int status, struct event_list *ready);
/* Retires the events whose callbacks this thread is inside, so that a callback that waits does not wait for itself. */
void event_retire_early(struct event_list *ready);
/* In a forked child, fails an event whose command belongs to the parent. */
void event_abandon(cl_event event);

/* Calls back at once if the status has been reached. False if there is no memory. */
bool event_add_callback(cl_event event, cl_int status, event_notify *notify, void *user_data);
/* Whether this thread is inside one of the application's event callbacks. */
bool event_is_calling_back(void);

#endif
