/*
 * What portable code takes for granted in glibc, and Windows's C runtime lacks or does in the ANSI code page. Meson
 * includes this ahead of every C file.
 */
#ifndef WEFTCL_OS_WINDOWS_POSIX_H
#define WEFTCL_OS_WINDOWS_POSIX_H

#ifndef __cplusplus

#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Microsoft's is a double, but malloc() gives 16 bytes and __int128 needs them. */
#define max_align_t __int128

#define strcasecmp _stricmp
#define strncasecmp _strnicmp

#define asprintf posix_asprintf
#define vasprintf posix_vasprintf
#define stpcpy posix_stpcpy
#define strsep posix_strsep
__attribute__((format(printf, 2, 3))) int asprintf(char **result, const char *format, ...);
__attribute__((format(printf, 2, 0))) int vasprintf(char **result, const char *format, va_list arguments);
char *stpcpy(char *target, const char *source);
char *strsep(char **rest, const char *separators);

/* In UTF-8. The variables are those of the process, whichever C runtime the host has. */
#define fopen posix_fopen
#define getenv posix_getenv
#define setenv posix_setenv
#define unsetenv posix_unsetenv
FILE *fopen(const char *path, const char *mode);
char *getenv(const char *name);
int setenv(const char *name, const char *value, int overwrites);
int unsetenv(const char *name);

/* Microsoft's runtime has none, and mingw-w64's tree is not balanced. These agree with its <search.h>. */
#define tsearch posix_tsearch
#define tfind posix_tfind
#define tdelete posix_tdelete
typedef int tree_order(const void *, const void *);
void *tsearch(const void *key, void **root, tree_order *compare);
void *tfind(const void *key, void *const *root, tree_order *compare);
void *tdelete(const void *key, void **root, tree_order *compare);

#endif

#endif
