#include "os/program.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/path.h"
#include "os/windows/spawn.h"

/* Tells a program that os_copy_start() has started it. */
#define COPY_MARK "WEFTCL_IS_COPY"

/* Microsoft's runtime has no line buffering. */
void os_output_unbuffer(void)
{
    _setmode(_fileno(stdout), _O_BINARY);
    setvbuf(stdout, NULL, _IONBF, 0);
}

void os_heap_retain(void)
{
}

bool os_program_is_runnable(const char *path)
{
    struct os_file_info info;
    return os_file_info(path, &info) && win32_status(info.is_folder ? ERROR_ACCESS_DENIED : ERROR_SUCCESS);
}

static DWORD await_status(HANDLE process)
{
    DWORD status = EXIT_FAILURE;
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &status);
    CloseHandle(process);
    return status;
}

void os_program_become(const char *path, char *const *arguments)
{
    HANDLE streams[] = {GetStdHandle(STD_INPUT_HANDLE), GetStdHandle(STD_OUTPUT_HANDLE),
                        GetStdHandle(STD_ERROR_HANDLE)};
    wchar_t *line = command_line((const char *const *)arguments);
    HANDLE process = line ? spawn(path, line, streams, 0) : NULL;
    free(line);
    if (process)
        exit((int)await_status(process));
}

static bool start(struct os_child *child, const char *program, wchar_t *line, HANDLE input, HANDLE errors)
{
    HANDLE ours, theirs;
    if (!program || !line || !win32_result(CreatePipe(&ours, &theirs, NULL, 0)))
        return false;
    HANDLE process = spawn(program, line, (HANDLE[]){input, theirs, errors}, 0);
    CloseHandle(theirs);
    if (!process) {
        CloseHandle(ours);
        return false;
    }
    *child = (struct os_child){(intptr_t)process, _fdopen(_open_osfhandle((intptr_t)ours, _O_RDONLY | _O_TEXT), "r")};
    return child->output != NULL;
}

/* Only on PATH: CreateProcess() would also take a program from the current folder. For free(). */
static char *find_program(const char *name)
{
    if (strpbrk(name, OS_PATH_SEPARATORS))
        return strdup(name);
    struct wide found;
    const wchar_t *path = _wgetenv(L"PATH");
    bool exists = path && SearchPathW(path, wide(name).text, L".exe", WIDE_PATH_LENGTH, found.text, NULL);
    return win32_result(exists) ? narrow(found.text) : NULL;
}

bool os_program_open(struct os_child *child, const char *const *arguments)
{
    HANDLE nothing = CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL,
                                 OPEN_EXISTING, 0, NULL);
    char *program = find_program(arguments[0]);
    wchar_t *line = command_line(arguments);
    bool started = start(child, program, line, nothing, nothing);
    free(line);
    free(program);
    CloseHandle(nothing);
    return started;
}

void os_program_close(struct os_child *child)
{
    fclose(child->output);
    await_status((HANDLE)child->id);
}

bool os_copy_start(struct os_child *copy)
{
    *copy = (struct os_child){0};
    if (getenv(COPY_MARK))
        return true;
    char *program = os_path_of_address(GetModuleHandleW(NULL));
    wchar_t *line = _wcsdup(GetCommandLineW());
    setenv(COPY_MARK, "1", true);
    bool started = start(copy, program, line, NULL, GetStdHandle(STD_ERROR_HANDLE));
    unsetenv(COPY_MARK);
    free(line);
    free(program);
    return started;
}

void os_copy_join(struct os_child *copy)
{
    fclose(copy->output);
    DWORD status = await_status((HANDLE)copy->id);
    if (status)
        exit((int)status);
}
