/* The functions of the library that the built-ins of device queues call. */
#ifndef WEFTCL_RUNTIME_DEVICE_QUEUE_ENQUEUE_H
#define WEFTCL_RUNTIME_DEVICE_QUEUE_ENQUEUE_H

#include "runtime/program/symbols.h"

extern const struct host_symbol device_queue_host_symbols[];

#endif
