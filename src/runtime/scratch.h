/* Working memory that stays with a thread from one loop to the next. */
#ifndef WEFTCL_RUNTIME_SCRATCH_H
#define WEFTCL_RUNTIME_SCRATCH_H

#include <stddef.h>

/* At least `size` bytes, aligned to a page, or NULL. */
void *scratch_take(size_t size);
void scratch_return(void *scratch);

#endif
