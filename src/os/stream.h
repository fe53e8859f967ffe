/* A file or named pipe that is read or written from its start, by calls that never wait. */
#ifndef WEFTCL_OS_STREAM_H
#define WEFTCL_OS_STREAM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as zeros. */
struct os_stream {
    bool is_open;
    intptr_t handle;
};

/*
 * Both open `path` if the stream is not open yet; writing empties the file then. They give the number of bytes moved,
 * which is 0 while there is no data, no room or no other end, or -1 with the cause in errno.
 */
ptrdiff_t os_stream_read(struct os_stream *stream, const char *path, void *data, size_t size);
ptrdiff_t os_stream_write(struct os_stream *stream, const char *path, const void *data, size_t size);

void os_stream_close(struct os_stream *stream);

#endif
