/* Only for files: Windows' named pipes have no place among them. */
#include "os/stream.h"

#include <errno.h>

#include "os/windows/win32.h"

static bool ensure_open(struct os_stream *stream, const char *path, DWORD access, DWORD creation)
{
    if (!stream->is_open) {
        HANDLE file = CreateFileW(wide_path(path).text, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                  NULL, creation, FILE_ATTRIBUTE_NORMAL, NULL);
        *stream = (struct os_stream){win32_result(file != INVALID_HANDLE_VALUE), (intptr_t)file};
    }
    return stream->is_open;
}

ptrdiff_t os_stream_read(struct os_stream *stream, const char *path, void *data, size_t size)
{
    if (!ensure_open(stream, path, GENERIC_READ, OPEN_EXISTING))
        return errno == ENOENT ? 0 : -1;
    DWORD count;
    return win32_result(ReadFile((HANDLE)stream->handle, data, (DWORD)size, &count, NULL)) ? (ptrdiff_t)count : -1;
}

ptrdiff_t os_stream_write(struct os_stream *stream, const char *path, const void *data, size_t size)
{
    if (!ensure_open(stream, path, GENERIC_WRITE, CREATE_ALWAYS))
        return -1;
    DWORD count;
    return win32_result(WriteFile((HANDLE)stream->handle, data, (DWORD)size, &count, NULL)) ? (ptrdiff_t)count : -1;
}

void os_stream_close(struct os_stream *stream)
{
    if (stream->is_open)
        CloseHandle((HANDLE)stream->handle);
    stream->is_open = false;
}
