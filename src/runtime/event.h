/* Events: the state of one submitted command, or of something that the application will signal. */
#ifndef WEFTCL_RUNTIME_EVENT_H
#define WEFTCL_RUNTIME_EVENT_H

#include "os/lock.h"
#include "runtime/command.h"
#include "runtime/object.h"

typedef void CL_CALLBACK event_notify(cl_event event, cl_int status, void *user_data);

/* That one event waits for another. It lives in the one that waits, and is listed in the other. */
struct event_edge {
    struct event_edge *next;
    struct event_edge **link; /* what points to this */
    cl_event waiter;
    /* For an entry of a wait list, the event that it names. That is held, and while the edge is listed so is `waiter`.
     */
    cl_event source;
};

struct _cl_event {
    struct object object;
    cl_command_queue queue; /* held; NULL in a user event */
    cl_command_type type;
    atomic_int status;
    /* A latch that opens when the event has ended, has run its callbacks and has left its queue. */
    atomic_uint retired;

    struct os_lock lock; /* for changes of status, and the next three */
    struct event_callback *callbacks;
    struct event_edge *waiters;
    struct command *command; /* until it has run */

    /* The whole wait list is one blocker, which goes when all of its events are complete or one has failed. */
    atomic_uint blockers;
    cl_uint wait_count;
    atomic_uint incomplete_count;
    atomic_bool doomed;

    /* Under the queue's lock. */
    cl_event older, newer;
    uint64_t sequence;
    bool follows_all; /* it starts only as the oldest of its queue */
    bool is_quick;    /* cheap, and with neither a wait list nor callbacks */

    /* Its command has run elsewhere, with this result, and it is ready again only to be ended. */
    bool has_run;
    cl_int outcome;

    cl_event next_ready;
    cl_ulong queued_ns, start_ns, end_ns; /* with profiling */
    struct event_edge barrier_edge;
    struct event_edge edges[];
};

/* Events that have lost their last blocker, linked by `next_ready`. */
struct event_list {
    cl_event first, last;
};

void event_list_append(struct event_list *list, cl_event event);

cl_event event_create_user(cl_context context);
/* Starts with one blocker, the caller, and room for its wait list. On success it owns the command. */
cl_event event_create(cl_command_queue queue, struct command *command, cl_uint wait_count);

/* Blocks a new event until its wait list, which is not empty, is complete. If one of those fails, so does it, at once.
 */
void event_await_list(cl_event event, const cl_event *wait_list);
/* Blocks a new event until `barrier` has ended, in whatever way. */
void event_follow(cl_event event, cl_event barrier);
/* Takes one blocker away. If it was the last, the event joins `ready`. */
void event_unblock(cl_event event, struct event_list *ready);

/* Runs the command of an event that has no blockers, and ends the event, unless the command goes on elsewhere. */
void event_run(cl_event event, struct event_list *ready);
/* When such a command is done. The event joins `ready`. */
void event_resume(cl_event event, cl_int status, struct event_list *ready);
/* Ends an event. False if it had ended before. */
bool event_end(cl_event event, cl_int status, struct event_list *ready);
/* Retires the events whose callbacks this thread is inside, so that a callback that waits does not wait for itself. */
void event_retire_early(struct event_list *ready);
/* Whether its command has yet to end, and may touch those bytes. */
bool event_may_touch(cl_event event, struct span span);
/* In a forked child, fails an event whose command belongs to the parent. */
void event_abandon(cl_event event);

/* Calls back at once if the status has been reached. False if there is no memory. */
bool event_add_callback(cl_event event, cl_int status, event_notify *notify, void *user_data);
/* Whether this thread is inside one of the application's event callbacks. */
bool event_is_calling_back(void);

#endif
