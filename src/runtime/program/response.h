/* A reply of the compiler together with the memory that it points into. */
#ifndef WEFTCL_RUNTIME_PROGRAM_RESPONSE_H
#define WEFTCL_RUNTIME_PROGRAM_RESPONSE_H

#include "abi/program/message.h"

/* Starts as all zeros, and may be moved. */
struct response {
    struct reply reply;
    struct wire wire; /* its input is the encoded reply */
    void *storage;
    bool is_compiled;  /* by a compiler just now, and not read from the cache or a binary */
    bool lacks_memory; /* it failed because an allocation of this process did */
    bool is_abandoned; /* it failed because its pacer gave it up */
};

/* Takes over `storage`, which holds `message`. A malformed message gives false and leaves the response empty. */
bool response_decode(struct response *response, void *storage, struct bytes message);
/* A response with a copy of all that `reply` points to, or a failure. */
void response_copy(struct response *response, struct reply *reply);
/* Replaces the response by a failure with one line in its log. */
__attribute__((format(printf, 2, 3))) void response_fail(struct response *response, const char *format, ...);
void response_fail_for_memory(struct response *response);
void response_free(struct response *response);

#endif
