/* Shows and clears the kernel cache. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/program/cache_folder.h"
#include "runtime/settings.h"
#include "tool/command.h"
#include "tool/install.h"
#include "tool/json.h"

struct usage {
    size_t entries;
    uint64_t bytes;
};

static const char *as_json;

static void count_entry(void *state, const char *path, const struct os_file_info *info)
{
    (void)path;
    struct usage *usage = state;
    usage->entries++;
    usage->bytes += cache_footprint(info->size);
}

static struct usage measure(const char *folder)
{
    struct usage usage = {0};
    if (folder && !cache_list(folder, count_entry, &usage) && errno != ENOENT)
        die(EXIT_FAILURE, "cannot read %s: %s", folder, cause_of_failure());
    return usage;
}

static int run_cache(char **operands)
{
    const char *action = operands[0] ? operands[0] : "show";
    bool clears = !strcmp(action, "clear");
    if ((!clears && strcmp(action, "show") != 0) || (operands[0] && operands[1]))
        die(EXIT_USAGE, "cache takes `show` or `clear`");

    settings_load(install_beside_library("."));
    const char *folder = settings.cache_folder;
    if (clears && folder)
        cache_shrink(folder, 0);
    struct usage usage = measure(folder);
    if (as_json) {
        json_open(NULL, '{');
        json_string("folder", folder);
        json_number("entries", (double)usage.entries);
        json_number("bytes", (double)usage.bytes);
        json_number("limit_bytes", (double)settings.cache_bytes);
        json_close('}');
    } else if (folder) {
        printf("%s\n%zu entries, %.1f of %.1f MiB\n", folder, usage.entries, (double)usage.bytes / (1 << 20),
               (double)settings.cache_bytes / (1 << 20));
    } else {
        puts("The cache is turned off, or there is no home folder for it.");
    }
    if (clears && usage.entries)
        die(EXIT_FAILURE, "%zu entries are left: the folder is in use or read-only", usage.entries);
    return EXIT_SUCCESS;
}

const struct command cache_command = {
    .name = "cache",
    .operands = "[show|clear]",
    .summary = "Show or clear the kernel cache",
    .flags = {{"json", NULL, "print its folder and size as JSON", &as_json}},
    .run = run_cache,
};
