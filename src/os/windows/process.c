/* The channel is a named pipe, since anonymous ones go one way and cannot time out. The child has it as its input. */
#include "os/process.h"

#include <stdio.h>
#include <stdlib.h>

#include "os/clock.h"
#include "os/windows/spawn.h"

enum { PIPE_BUFFER_BYTES = 1 << 16, MAX_TRANSFER_BYTES = 1 << 30 };

uint64_t os_process_id(void)
{
    return GetCurrentProcessId();
}

bool os_process_is_fork(void)
{
    return false;
}

static bool create_channel(HANDLE *ours, HANDLE *theirs)
{
    wchar_t name[96];
    swprintf(name, sizeof name / sizeof *name, L"\\\\.\\pipe\\weftcl-%lu-%llu", GetCurrentThreadId(), os_now_ns());
    *ours = CreateNamedPipeW(name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                             PIPE_REJECT_REMOTE_CLIENTS, 1, PIPE_BUFFER_BYTES, PIPE_BUFFER_BYTES, 0, NULL);
    if (!win32_result(*ours != INVALID_HANDLE_VALUE))
        return false;
    *theirs = CreateFileW(name, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING, FILE_FLAG_OVERLAPPED, NULL);
    if (win32_result(*theirs != INVALID_HANDLE_VALUE))
        return true;
    CloseHandle(*ours);
    return false;
}

void os_process_keep_environment(void)
{
    /* CreateProcess copies it under the lock that a change takes. */
}

bool os_process_start(struct os_process *process, const char *private_folder, const char *const *arguments,
                      char **failed_program)
{
    (void)private_folder;
    (void)failed_program;
    HANDLE ours, theirs;
    if (!create_channel(&ours, &theirs))
        return false;
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE), streams[] = {theirs, errors, errors};
    wchar_t *line = command_line(arguments);
    HANDLE child = line ? spawn(arguments[0], line, streams, CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW) : NULL;
    free(line);
    CloseHandle(theirs);
    if (!child) {
        CloseHandle(ours);
        return false;
    }
    *process = (struct os_process){.id = (intptr_t)child, .channel.handle = (intptr_t)ours};
    return true;
}

bool os_process_is_running(const struct os_process *process)
{
    return WaitForSingleObject((HANDLE)process->id, 0) == WAIT_TIMEOUT;
}

static uint64_t nanoseconds(FILETIME time)
{
    return ((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * 100;
}

uint64_t os_process_cpu_ns(const struct os_process *process)
{
    FILETIME created, ended, system, user;
    if (!GetProcessTimes((HANDLE)process->id, &created, &ended, &system, &user))
        return 0;
    return nanoseconds(system) + nanoseconds(user);
}

void os_process_pause(const struct os_process *process, bool is_paused)
{
    /* Win32 can suspend only single threads. */
    typedef LONG NTAPI process_call(HANDLE);
    FARPROC call = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), is_paused ? "NtSuspendProcess" : "NtResumeProcess");
    ((process_call *)(void (*)(void))call)((HANDLE)process->id);
}

void os_process_stop(struct os_process *process, char *how, size_t how_size)
{
    DWORD status = 0;
    TerminateProcess((HANDLE)process->id, ERROR_PROCESS_ABORTED);
    WaitForSingleObject((HANDLE)process->id, INFINITE);
    GetExitCodeProcess((HANDLE)process->id, &status);
    os_process_disown(process);
    if (how)
        snprintf(how, how_size, "exited with status %#lx", status);
}

void os_process_disown(struct os_process *process)
{
    CloseHandle((HANDLE)process->channel.handle);
    CloseHandle((HANDLE)process->id);
}

bool os_parent_channel(struct os_channel *channel)
{
    HANDLE input = GetStdHandle(STD_INPUT_HANDLE);
    channel->handle = (intptr_t)input;
    return GetFileType(input) == FILE_TYPE_PIPE;
}

static DWORD milliseconds_until(uint64_t deadline)
{
    uint64_t now = os_now_ns(), left = deadline > now ? (deadline - now) / 1000000 + 1 : 0;
    return left < INFINITE ? (DWORD)left : INFINITE;
}

static enum os_transfer transfer(struct os_channel channel, char *data, size_t size, bool sends, uint64_t deadline)
{
    HANDLE pipe = (HANDLE)channel.handle;
    while (size) {
        OVERLAPPED pending = {0};
        DWORD count = size < MAX_TRANSFER_BYTES ? (DWORD)size : MAX_TRANSFER_BYTES;
        bool done = sends ? WriteFile(pipe, data, count, NULL, &pending) : ReadFile(pipe, data, count, NULL, &pending);
        if (!done && GetLastError() != ERROR_IO_PENDING)
            return OS_CLOSED;
        if (!done && WaitForSingleObject(pipe, milliseconds_until(deadline)) == WAIT_TIMEOUT)
            CancelIoEx(pipe, &pending);
        if (!GetOverlappedResult(pipe, &pending, &count, TRUE))
            return GetLastError() == ERROR_OPERATION_ABORTED ? OS_TIMED_OUT : OS_CLOSED;
        data += count;
        size -= count;
    }
    return OS_TRANSFERRED;
}

enum os_transfer os_channel_send(struct os_channel channel, const void *data, size_t size, uint64_t deadline)
{
    return transfer(channel, (char *)data, size, true, deadline);
}

enum os_transfer os_channel_receive(struct os_channel channel, void *data, size_t size, uint64_t deadline)
{
    return transfer(channel, data, size, false, deadline);
}
