#include "runtime/program/cache_folder.h"

#include <stdlib.h>
#include <string.h>

struct listing {
    const char *folder;
    cache_visitor *visit;
    void *state;
};

struct census {
    struct entry {
        char *path;
        uint64_t bytes;
        uint64_t used_ns;
    } *entries;
    size_t count;
    size_t capacity;
    uint64_t bytes;
};

static void visit_name(void *state, const char *name)
{
    const struct listing *listing = state;
    if (strspn(name, "0123456789abcdef") != CACHE_NAME_LENGTH)
        return;
    const char *suffix = name + CACHE_NAME_LENGTH;
    if (*suffix && strncmp(suffix, ".tmp", strlen(".tmp")) != 0)
        return;
    char *path = os_path_join(listing->folder, name);
    struct os_file_info info;
    if (path && os_file_info(path, &info) && !info.is_folder)
        listing->visit(listing->state, path, &info);
    free(path);
}

bool cache_list(const char *folder, cache_visitor *visit, void *state)
{
    return os_folder_list(folder, visit_name, &(struct listing){folder, visit, state});
}

static void count_entry(void *state, const char *path, const struct os_file_info *info)
{
    struct census *census = state;
    if (census->count == census->capacity) {
        size_t capacity = census->capacity * 2 + 64;
        struct entry *grown = realloc(census->entries, capacity * sizeof *grown);
        if (!grown)
            return;
        census->entries = grown;
        census->capacity = capacity;
    }
    census->entries[census->count++] = (struct entry){strdup(path), cache_footprint(info->size), info->modified_ns};
    census->bytes += cache_footprint(info->size);
}

static int oldest_first(const void *a, const void *b)
{
    uint64_t first = ((const struct entry *)a)->used_ns;
    uint64_t second = ((const struct entry *)b)->used_ns;
    return (first > second) - (first < second);
}

void cache_shrink(const char *folder, uint64_t bytes)
{
    struct census census = {0};
    cache_list(folder, count_entry, &census);
    if (census.bytes > bytes)
        qsort(census.entries, census.count, sizeof *census.entries, oldest_first);
    for (size_t i = 0; i < census.count; i++) {
        if (census.bytes > bytes && census.entries[i].path) {
            os_file_remove(census.entries[i].path);
            census.bytes -= census.entries[i].bytes;
        }
        free(census.entries[i].path);
    }
    free(census.entries);
}
