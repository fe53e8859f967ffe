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
        response_fail_for_memory(response);
}

void response_fail(struct response *response, const char *format, ...)
{
    char cause[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    char *log;
    if (asprintf(&log, "error: %s\n", cause) < 0) {
        response_fail_for_memory(response);
        return;
    }
    response_free(response);
    *response = (struct response){.reply.log = log, .storage = log};
}

void response_fail_for_memory(struct response *response)
{
    response_free(response);
    *response = (struct response){.reply.log = "error: out of memory\n", .lacks_memory = true};
}

void response_free(struct response *response)
{
    wire_free(&response->wire);
    free(response->storage);
    *response = (struct response){0};
}
