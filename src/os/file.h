/* Files and folders. Paths are UTF-8; a failure leaves its cause in errno. Returned strings are for free(). */
#ifndef WEFTCL_OS_FILE_H
#define WEFTCL_OS_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct os_file_info {
    uint64_t size;
    uint64_t modified_ns; /* since 1970 */
    bool is_folder;
    /* This user owns it and no other can write to it. */
    bool is_private;
};

enum os_audience { OS_OWNER_ONLY, OS_EVERYONE_READS };

char *os_path_join(const char *folder, const char *name);
char *os_current_folder(void);
/* The user's folder for caches, which may not exist yet, or NULL if there is no home. */
char *os_cache_folder(void);

bool os_file_info(const char *path, struct os_file_info *info);
/* The whole of a regular file, and a terminating zero that `size` does not count. `size` may be NULL. */
char *os_file_read(const char *path, size_t *size);
/* The same, but fails unless the file that it opened is private. */
char *os_file_read_private(const char *path, size_t *size);
/* Reads up to `size` bytes from the start of a regular file, and says how many; 0 on failure. */
size_t os_file_read_head(const char *path, void *data, size_t size);
/* Readers see the old file or the new one, never a part. A killed writer leaves a file named PATH.tmpXXXXXX. */
bool os_file_replace(const char *path, const void *data, size_t size, enum os_audience audience);
/* An empty file to write to, which child processes do not inherit. */
FILE *os_file_create(const char *path);
/* The same for the end of a private file, which is created if need be. Refuses a symbolic link. */
FILE *os_file_append(const char *path);
bool os_file_touch(const char *path);
/* Removes a file or an empty folder. */
bool os_file_remove(const char *path);

/* Creates the missing parents too. An existing folder is a success. */
bool os_folder_create(const char *path, enum os_audience audience);
/* Calls `visit` with each name but "." and "..". */
bool os_folder_list(const char *path, void (*visit)(void *state, const char *name), void *state);

#endif
