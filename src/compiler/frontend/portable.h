/*
 * Portable IR: what every front end leads to, and what program binaries hold. It is spir64 bitcode with built-ins named
 * as library/name.h says and with safe integer division. Nothing in it depends on a CPU or on how kernels are run.
 */
#ifndef WEFTCL_COMPILER_FRONTEND_PORTABLE_H
#define WEFTCL_COMPILER_FRONTEND_PORTABLE_H

#include "abi/program/message.h"
#include "compiler/ir/pass.h"

/* Turns the module of a front end into portable IR. */
void portable_prepare(struct pass *pass, bool is_checked);

/* Sets `pass->module`, whose functions are read when they are first needed. `bitcode` must outlive it. */
void portable_read_lazily(struct pass *pass, struct bytes bitcode);
/* Reads all but the functions that no kernel reaches, which are most of a unit that includes a large library. */
void portable_read_reached(struct pass *pass, struct bytes bitcode);

/* Sets `pass->module` to all the inputs, linked. */
void portable_link(struct pass *pass, const struct request_input *inputs, size_t count);

struct bytes portable_write(struct pass *pass);

#endif
