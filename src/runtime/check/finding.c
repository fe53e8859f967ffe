/* Prints each finding once in the life of the process. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "abi/program/digest.h"
#include "os/file.h"
#include "os/lock.h"
#include "runtime/check/batch.h"

enum { TEXT_BYTES = 1024, QUOTED_BYTES = 200 };

static struct os_lock lock;
static struct printed {
    struct digest key;
    struct printed *next;
} *printed;

bool finding_is_new(struct check_batch *batch, const struct check_site *site, const struct check_object *object)
{
    if (batch->last_site == site && batch->last_object == object)
        return false;
    batch->last_site = site;
    batch->last_object = object;
    batch->run->has_findings = true;
    return true;
}

const char *finding_action(const struct check_site *site)
{
    if (site->action == CHECK_ATOMIC)
        return "atomic operation";
    return site->action == CHECK_READ ? "read" : "write";
}

/* The lock is held. */
static bool remember(const char *text)
{
    struct digest key = digest_of((struct bytes){(const uint8_t *)text, strlen(text)});
    for (const struct printed *at = printed; at; at = at->next)
        if (digest_equal(at->key, key))
            return false;
    struct printed *entry = malloc(sizeof *entry);
    if (entry) {
        *entry = (struct printed){key, printed};
        printed = entry;
    }
    return true;
}

/* The user's text must not be able to steer a terminal or to start a line. */
static void print_line(const char *prefix, char *text)
{
    for (char *at = text; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7f')
            *at = *at == '\t' ? ' ' : '?';
    fprintf(stderr, "%s%s\n", prefix, text);
}

/* SPIR-V has no source text, but the file that it names is often still there. */
static void print_source(const struct check_site *site)
{
    char *file = !*site->text && site->line ? os_file_read(site->file, NULL) : NULL;
    const char *text = file ? file : site->text;
    for (uint32_t line = 1; file && *text && line < site->line; text++)
        line += *text == '\n';
    text += strspn(text, " \t");

    char quoted[QUOTED_BYTES];
    if (snprintf(quoted, sizeof quoted, "%.*s", (int)strcspn(text, "\r\n"), text) > 0)
        print_line("    ", quoted);
    free(file);
}

void finding_print(const struct check_batch *batch, const struct check_site *site, const struct check_object *object,
                   struct work_item item, const char *problem, const char *details, ...)
{
    const char *kernel = batch->run->kernel->name;
    char subject[TEXT_BYTES] = "";
    if (object)
        snprintf(subject, sizeof subject, *object->name ? " %s '%s'" : " %s", object->kind, object->name);
    char headline[2 * TEXT_BYTES];
    snprintf(headline, sizeof headline, "%.500s:%" PRIu32 ": %s%s", *site->file ? site->file : "<unknown>", site->line,
             problem, subject);
    char text[4 * TEXT_BYTES];
    snprintf(text, sizeof text, "%s %" PRIu32 " %.500s %s", headline, site->action, kernel, site->text);

    os_lock(&lock);
    if (remember(text)) {
        char detail[TEXT_BYTES];
        va_list arguments;
        va_start(arguments, details);
        vsnprintf(detail, sizeof detail, details, arguments);
        va_end(arguments);
        snprintf(text, sizeof text, "%s: %s; kernel %.500s, work-item (%" PRIu64 ",%" PRIu64 ",%" PRIu64 ")", headline,
                 detail, kernel, item.id[0], item.id[1], item.id[2]);
        print_line("weftcl: ", text);
        print_source(site);
    }
    os_unlock(&lock);
}
