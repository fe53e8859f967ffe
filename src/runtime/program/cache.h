/* Keeps the compiler's replies on disk. Any fault makes a miss or a lost write, never an error. */
#ifndef WEFTCL_RUNTIME_PROGRAM_CACHE_H
#define WEFTCL_RUNTIME_PROGRAM_CACHE_H

#include "runtime/program/response.h"

/* Whether the folder is there and fit for use. */
bool cache_exists(void);

/* A miss leaves `response` empty. */
bool cache_load(struct digest key, struct response *response);
void cache_store(struct digest key, const struct response *response);

#endif
