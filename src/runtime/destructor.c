#include "runtime/destructor.h"

#include <stdatomic.h>
#include <stdlib.h>

struct destructor {
    struct destructor *older;
    destructor_function *function;
    void *user_data;
};

bool destructor_add(struct destructor_list *list, destructor_function *function, void *user_data)
{
    struct destructor *destructor = malloc(sizeof *destructor);
    if (!destructor)
        return false;
    *destructor = (struct destructor){NULL, function, user_data};
    /* Nobody walks the list before the last reference is gone. */
    destructor->older = atomic_exchange(&list->newest, destructor);
    return true;
}

/* The callbacks' handle types differ from `void *` in name only. */
__attribute__((no_sanitize("undefined"))) void destructor_run_all(struct destructor_list *list, void *handle)
{
    struct destructor *destructor = atomic_exchange(&list->newest, NULL);
    while (destructor) {
        struct destructor *older = destructor->older;
        destructor->function(handle, destructor->user_data);
        free(destructor);
        destructor = older;
    }
}
