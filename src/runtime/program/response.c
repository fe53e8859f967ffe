#include "runtime/program/response.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool response_decode(struct response *response, void *storage, struct bytes message)
{
    *response = (struct response){.wire = wire_reader(message), .storage = storage};
    wire_reply(&response->wire, &response->reply);
    if (wire_finished(&response->wire))
        return true;
    response_free(response);
    return false;
}

void response_copy(struct response *response, struct reply *reply)
{
    struct wire copy = {0};
    wire_reply(&copy, reply);
    if (!response_decode(response, copy.output, wire_written(&copy)))
        response_fail(response, "out of memory");
}

void response_fail(struct response *response, const char *format, ...)
{
    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    response_free(response);
    char *log;
    if (asprintf(&log, "error: %s\n", cause) >= 0)
        response->storage = log;
    response->reply.log = response->storage ? log : "error: out of memory\n";
}

void response_free(struct response *response)
{
    wire_free(&response->wire);
    free(response->storage);
    *response = (struct response){0};
}
