/* Callbacks that the application wants run when an object is destroyed. */
#ifndef WEFTCL_RUNTIME_DESTRUCTOR_H
#define WEFTCL_RUNTIME_DESTRUCTOR_H

#include <stdbool.h>

/* Starts as zeros. Threads may add to it at the same time. */
struct destructor_list {
    struct destructor *_Atomic newest;
};

/* Callers cast their callback, whose first parameter is a handle of some type, to this. */
typedef void destructor_function(void *handle, void *user_data);

bool destructor_add(struct destructor_list *list, destructor_function *function, void *user_data);
/* Runs and frees them, newest first. */
void destructor_run_all(struct destructor_list *list, void *handle);

#endif
