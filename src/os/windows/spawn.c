#include "os/windows/spawn.h"

#include <stdlib.h>
#include <string.h>

#include "os/lock.h"

/* Every child joins this job, which ends them when this process's handle to it closes. */
static HANDLE children;

static void create_job(void)
{
    /* A child that crashes must end, and not wait behind a dialog box. */
    DWORD flags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags = flags};
    children = CreateJobObjectW(NULL, NULL);
    SetInformationJobObject(children, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

/* Each word is quoted. Only backslashes before a quote are doubled. */
wchar_t *command_line(const char *const *words)
{
    size_t size = 1, length = 0;
    for (const char *const *word = words; *word; word++)
        size += 2 * strlen(*word) + strlen("\"\" ");
    char *line = malloc(size);
    if (!line)
        return NULL;
    for (; *words; words++) {
        line[length++] = '"';
        for (const char *c = *words; *c; c++) {
            char after_backslashes = c[strspn(c, "\\")];
            if (after_backslashes == '"' || after_backslashes == '\0')
                line[length++] = '\\';
            line[length++] = *c;
        }
        line[length++] = '"';
        line[length++] = ' ';
    }
    line[length] = '\0';
    wchar_t *result = calloc(size, sizeof *result);
    if (result)
        MultiByteToWideChar(CP_UTF8, 0, line, -1, result, (int)size);
    free(line);
    return result;
}

HANDLE spawn(const char *program, wchar_t *line, const HANDLE streams[STREAM_COUNT], DWORD flags)
{
    HANDLE self = GetCurrentProcess(), copies[STREAM_COUNT] = {0}, inherited[STREAM_COUNT];
    size_t count = 0;
    for (int i = 0; i < STREAM_COUNT; i++)
        if (streams[i] && streams[i] != INVALID_HANDLE_VALUE &&
            DuplicateHandle(self, streams[i], self, &copies[i], 0, TRUE, DUPLICATE_SAME_ACCESS))
            inherited[count++] = copies[i];

    void *attributes[32];
    SIZE_T size = sizeof attributes;
    STARTUPINFOEXW start = {
        .StartupInfo = {.cb = sizeof start,
                        .dwFlags = STARTF_USESTDHANDLES,
                        .hStdInput = copies[0],
                        .hStdOutput = copies[1],
                        .hStdError = copies[2]},
        .lpAttributeList = (LPPROC_THREAD_ATTRIBUTE_LIST)attributes,
    };
    PROCESS_INFORMATION child;
    bool started =
        win32_result(InitializeProcThreadAttributeList(start.lpAttributeList, 1, 0, &size) &&
                     (!count || UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                                          (void *)inherited, count * sizeof(HANDLE), NULL, NULL)) &&
                     CreateProcessW(wide_path(program).text, line, NULL, NULL, count > 0,
                                    flags | EXTENDED_STARTUPINFO_PRESENT | CREATE_SUSPENDED, NULL, NULL,
                                    &start.StartupInfo, &child));
    while (count)
        CloseHandle(inherited[--count]);
    if (!started)
        return NULL;

    static struct os_once once;
    os_once(&once, create_job);
    AssignProcessToJobObject(children, child.hProcess);
    ResumeThread(child.hThread);
    CloseHandle(child.hThread);
    return child.hProcess;
}
