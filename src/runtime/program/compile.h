/* Gets a request answered: from the cache if that can be done, otherwise by a compiler. */
#ifndef WEFTCL_RUNTIME_PROGRAM_COMPILE_H
#define WEFTCL_RUNTIME_PROGRAM_COMPILE_H

#include "runtime/program/compiler_pool.h"

/* Differs between builds of the compiler, but not between copies of one. */
struct digest compiler_id(void);

/* Fills in the request's directory and checks. */
void compile_to_ir(struct request request, struct response *response);

/* All of these fill in the request's target. `pacer` may be NULL. */
void compile_to_object(struct request request, const struct portable_ir *program, const struct pacer *pacer,
                       struct response *response);
bool compile_find_object(struct request request, const struct portable_ir *program, struct response *response);

/* A note is what a process has learned about a request, kept in the cache for later ones. A miss leaves it as it is. */
bool compile_read_note(struct request request, const struct portable_ir *program, const char *topic, void *note,
                       size_t size);
void compile_write_note(struct request request, const struct portable_ir *program, const char *topic,
                        struct bytes note);

#endif
