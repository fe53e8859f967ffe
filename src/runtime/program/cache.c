/*
 * An entry is one file, written under another name and renamed, so processes need no lock. Nothing is synced: an entry
 * that a power cut has damaged fails its checksum.
 */
#include "runtime/program/cache.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/error.h"
#include "runtime/program/cache_folder.h"
#include "runtime/settings.h"

/* The folder is measured about this often while as many bytes are written as it may hold. */
enum { SWEEPS_PER_FILL = 64 };

struct entry {
    struct digest key;
    struct digest checksum;
    struct bytes reply;
};

static void wire_entry(struct wire *wire, struct entry *entry)
{
    wire_digest(wire, &entry->key);
    wire_digest(wire, &entry->checksum);
    wire_bytes(wire, &entry->reply);
}

bool cache_exists(void)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    struct os_file_info info;
    if (!settings.cache_folder || !os_file_info(settings.cache_folder, &info) || !info.is_folder)
        return false;
    if (!info.is_private && !atomic_flag_test_and_set(&warned))
        log_warning("the cache is off: another user owns %s or can write to it", settings.cache_folder);
    return info.is_private;
}

static char *entry_path(struct digest key)
{
    char name[CACHE_NAME_LENGTH + 1];
    snprintf(name, sizeof name, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
    return os_path_join(settings.cache_folder, name);
}

static bool load_entry(const char *path, struct digest key, struct response *response)
{
    size_t size;
    char *file = os_file_read_private(path, &size);
    if (!file)
        return false;
    struct entry entry;
    struct wire wire = wire_reader((struct bytes){(const uint8_t *)file, size});
    wire_entry(&wire, &entry);
    if (wire_finished(&wire) && digest_equal(entry.key, key) && digest_equal(entry.checksum, digest_of(entry.reply)))
        return response_decode(response, file, entry.reply);
    log_note("the cache entry %s is damaged", path);
    free(file);
    return false;
}

bool cache_load(struct digest key, struct response *response)
{
    *response = (struct response){0};
    char *path = cache_exists() ? entry_path(key) : NULL;
    bool found = path && load_entry(path, key, response);
    if (found)
        os_file_touch(path);
    free(path);
    return found;
}

/*
 * No process knows how much the others have written, so each write draws a lot, weighted by its size. A sweep leaves a
 * quarter of the room free; the odds that this fills up before the next one are e^-16.
 */
static void make_room(struct digest key, uint64_t bytes)
{
    if (key.low % (settings.cache_bytes / SWEEPS_PER_FILL + 1) < bytes)
        cache_shrink(settings.cache_folder, settings.cache_bytes / 4 * 3 - bytes);
}

void cache_store(struct digest key, const struct response *response)
{
    if (!settings.cache_folder)
        return;
    struct wire wire = {0};
    wire_entry(&wire, &(struct entry){key, digest_of(response->wire.input), response->wire.input});
    uint64_t bytes = cache_footprint(wire.position);
    char *path = entry_path(key);
    if (path && !wire.failed && bytes <= settings.cache_bytes / 2) {
        bool usable = os_folder_create(settings.cache_folder, OS_OWNER_ONLY) && cache_exists();
        if (usable)
            make_room(key, bytes);
        if (!usable || !os_file_replace(path, wire.output, wire.position, OS_OWNER_ONLY))
            log_note("cannot write the cache entry %s: %s", path, strerror(errno));
    }
    free(path);
    wire_free(&wire);
}
