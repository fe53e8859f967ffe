/* The files of the kernel cache, for the library and the `weftcl` command. */
#ifndef WEFTCL_RUNTIME_PROGRAM_CACHE_FOLDER_H
#define WEFTCL_RUNTIME_PROGRAM_CACHE_FOLDER_H

#include "os/file.h"

/* An entry is named by its key in hexadecimal. */
enum { CACHE_NAME_LENGTH = 32 };

typedef void cache_visitor(void *state, const char *path, const struct os_file_info *info);

/* Visits the entries and what killed writers left behind, but nothing else that the folder holds. */
bool cache_list(const char *folder, cache_visitor *visit, void *state);
/* Removes the entries that were used longest ago until the rest take at most `bytes`. */
void cache_shrink(const char *folder, uint64_t bytes);

/* What a file of this size counts for. */
static inline uint64_t cache_footprint(uint64_t size)
{
    const uint64_t block = 4096;
    return (size / block + 1) * block;
}

#endif
