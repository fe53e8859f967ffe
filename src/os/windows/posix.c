#include "os/windows/posix.h"

#include "os/lock.h"
#include "os/windows/win32.h"

int vasprintf(char **result, const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    *result = length < 0 ? NULL : malloc((size_t)length + 1);
    return *result ? vsnprintf(*result, (size_t)length + 1, format, arguments) : -1;
}

int asprintf(char **result, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(result, format, arguments);
    va_end(arguments);
    return length;
}

char *stpcpy(char *target, const char *source)
{
    size_t length = strlen(source);
    return (char *)memcpy(target, source, length + 1) + length;
}

char *strsep(char **rest, const char *separators)
{
    char *word = *rest;
    *rest = word ? strpbrk(word, separators) : NULL;
    if (*rest)
        *(*rest)++ = '\0';
    return word;
}

FILE *fopen(const char *path, const char *mode)
{
    return _wfopen(wide_path(path).text, wide(mode).text);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Takes `text`, and gives an equal one that lasts for good. */
static char *keep(char *text)
{
    static struct os_lock lock;
    static void *kept;
    os_lock(&lock);
    char **node = (char **)tsearch(text, &kept, compare_texts);
    char *lasting = node ? *node : NULL;
    os_unlock(&lock);
    if (lasting != text)
        free(text);
    return lasting;
}

char *getenv(const char *name)
{
    enum { LONGEST_VALUE = 32767 };
    wchar_t *value = calloc(LONGEST_VALUE + 1, sizeof *value);
    struct wide wide_name = wide(name);
    SetLastError(ERROR_SUCCESS);
    bool exists = value && (GetEnvironmentVariableW(wide_name.text, value, LONGEST_VALUE) ||
                            GetLastError() != ERROR_ENVVAR_NOT_FOUND);
    char *text = exists ? narrow(value) : NULL;
    free(value);
    return text ? keep(text) : NULL;
}

/* Through the C runtime, whose copy of the variables an ICD loader may read. An empty value unsets one. */
int setenv(const char *name, const char *value, int overwrites)
{
    if (!overwrites && getenv(name))
        return 0;
    return _wputenv_s(wide(name).text, wide(value).text) == 0 ? 0 : -1;
}

int unsetenv(const char *name)
{
    return setenv(name, "", true);
}
