/* Absolute paths with no links in them. The results are for free(), or NULL with the cause in errno. */
#ifndef WEFTCL_OS_PATH_H
#define WEFTCL_OS_PATH_H

#include <stdbool.h>
#include <string.h>

/* Between the folders of a path, and between the paths of a list such as PATH. */
#ifdef _WIN32
#define OS_PATH_SEPARATORS "/\\"
#define OS_LIST_SEPARATOR ";"
#else
#define OS_PATH_SEPARATORS "/"
#define OS_LIST_SEPARATOR ":"
#endif

static inline bool os_path_is_separator(char character)
{
    return character && strchr(OS_PATH_SEPARATORS, character);
}

/* What follows the last separator. */
static inline const char *os_path_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && !os_path_is_separator(name[-1]))
        name--;
    return name;
}

bool os_path_is_absolute(const char *path);

/* The file must exist. */
char *os_path_real(const char *path);
/* The loaded library whose code or data holds `address`. */
char *os_path_of_address(const void *address);

#endif
