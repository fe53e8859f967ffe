#include "runtime/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "runtime/context.h"
#include "runtime/names.h"

_Thread_local struct error_scope *error_scope;

static cl_context context_of(const struct object *object)
{
    return object && object->dispatch == object_dispatch && object->kind != OBJECT_DESTROYED ? object->context : NULL;
}

void error_report(cl_int code, const char *cause, ...)
{
    char line[LOG_LINE_BYTES];
    int length =
        snprintf(line, sizeof line, "%.200s: %s: ", error_scope ? error_scope->name : "OpenCL", error_name(code));
    va_list arguments;
    va_start(arguments, cause);
    vsnprintf(line + length, sizeof line - (size_t)length, cause, arguments);
    va_end(arguments);
    log_flatten(line);

    log_note("%s", line);
    cl_context context = error_scope ? context_of(error_scope->handle) : NULL;
    if (context && context->notify)
        context->notify(line, NULL, 0, context->notify_data);
}
