#include "os/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool ensure_open(struct os_stream *stream, const char *path, int flags)
{
    if (!stream->is_open) {
        stream->handle = open(path, flags | O_NONBLOCK | O_CLOEXEC | O_NOCTTY, 0666);
        stream->is_open = stream->handle >= 0;
    }
    return stream->is_open;
}

ptrdiff_t os_stream_read(struct os_stream *stream, const char *path, void *data, size_t size)
{
    if (!ensure_open(stream, path, O_RDONLY))
        return errno == ENOENT ? 0 : -1;
    ssize_t count = read((int)stream->handle, data, size);
    return count < 0 && errno == EAGAIN ? 0 : count;
}

ptrdiff_t os_stream_write(struct os_stream *stream, const char *path, const void *data, size_t size)
{
    if (!ensure_open(stream, path, O_WRONLY | O_CREAT | O_TRUNC))
        return errno == ENXIO ? 0 : -1;
    ssize_t count = write((int)stream->handle, data, size);
    return count < 0 && errno == EAGAIN ? 0 : count;
}

void os_stream_close(struct os_stream *stream)
{
    if (stream->is_open)
        close((int)stream->handle);
    stream->is_open = false;
}
