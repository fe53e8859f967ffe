/* Puts a finding into words. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/path.h"
#include "runtime/check/batch.h"

enum { QUOTED_BYTES = 200 };

bool finding_is_new(struct check_batch *batch, const struct check_site *site, const struct check_object *object)
{
    size_t hash = ((uintptr_t)site / sizeof *site) ^ ((uintptr_t)object / sizeof *object);
    struct recent_finding *recent = &batch->recent[hash % RECENT_FINDINGS];
    if (recent->site == site && recent->object == object)
        return false;
    *recent = (struct recent_finding){site, object};
    return true;
}

const char *finding_action(const struct check_site *site)
{
    if (site->action == CHECK_ATOMIC)
        return "atomic operation";
    return site->action == CHECK_READ ? "read" : "write";
}

/* The bytes of the UTF-8 character here, or 0 if it is malformed or a control character. */
static size_t printable_length(const unsigned char *text)
{
    static const uint32_t least[] = {0, ' ', 0xa0, 0x800, 0x10000};
    if (*text < 0x80)
        return *text >= ' ' && *text != 0x7f ? 1 : 0;
    if (*text < 0xc0 || *text >= 0xf8)
        return 0;
    size_t length = *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;
    uint32_t code = *text & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    return code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

/* The user's text must not be able to steer a terminal, to start a line or to spoil a JSON file. */
__attribute__((format(printf, 3, 4))) static const char *format_plain(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    for (char *at = text; *at;) {
        size_t length = printable_length((const unsigned char *)at);
        if (!length)
            *at = *at == '\t' ? ' ' : '?';
        at += length ? length : 1;
    }
    return text;
}

#define FORMAT_PLAIN(size, ...) format_plain((char[size]){0}, size, __VA_ARGS__)

/* SPIR-V has no source text, but the file that it names is often still there. */
static const char *quote_source(const struct check_site *site, char quoted[QUOTED_BYTES])
{
    char *file = !*site->text && site->line ? os_file_read(site->file, NULL) : NULL;
    const char *text = file ? file : site->text;
    for (uint32_t line = 1; file && *text && line < site->line; text++)
        if (*text == '\n')
            line++;
    text += strspn(text, " \t");
    format_plain(quoted, QUOTED_BYTES, "%.*s", (int)strcspn(text, "\r\n"), text);
    free(file);
    return quoted;
}

/* A name without a line may be one that a compiler made up, so then an argument's number is given as well. */
struct phrase finding_name(const struct check_site *site, const struct check_object *object)
{
    struct phrase name = {""};
    if (!object)
        return name;
    char number[24] = "";
    if (object->argument != CHECK_NO_ARGUMENT && (!*object->name || !site->line))
        snprintf(number, sizeof number, " %" PRIu64, object->argument);
    snprintf(name.text, sizeof name.text, *object->name ? " %s%s '%.500s'" : " %s%s", object->kind, number,
             object->name);
    return name;
}

struct phrase finding_line(const struct check_site *site)
{
    struct phrase line = {""};
    if (site->line)
        snprintf(line.text, sizeof line.text, " on line %" PRIu32, site->line);
    return line;
}

void finding_print(const struct check_batch *batch, enum finding_kind kind, const struct check_site *site,
                   const struct check_object *object, struct work_item item, const char *problem, const char *details,
                   ...)
{
    char detail[FINDING_NAME_BYTES];
    va_list arguments;
    va_start(arguments, details);
    vsnprintf(detail, sizeof detail, details, arguments);
    va_end(arguments);

    struct phrase name = finding_name(site, object);
    const char *subject = name.text;
    const char *rule = finding_rules[kind].name;
    const char *file = *site->file ? site->file : "<unknown>";
    /* The folder differs from one checkout to the next. */
    const char *file_name = os_path_name(file);
    struct finding finding = {
        .kind = kind,
        .file = site->file,
        .line = site->line,
        .place = site->line ? FORMAT_PLAIN(FINDING_NAME_BYTES, "%.500s:%" PRIu32 ": ", file, site->line) : "",
        .identity = FORMAT_PLAIN(FINDING_TEXT_BYTES, "%" PRIu32 " %" PRIu32 " %s%s %.500s %.500s %s", site->line,
                                 site->action, problem, subject, file, site->kernel, site->text),
        .message = FORMAT_PLAIN(FINDING_TEXT_BYTES, "%s%s%s%s; kernel %.500s, " WORK_ITEM_FORMAT, problem, subject,
                                *detail ? ": " : "", detail, site->kernel, item.id[0], item.id[1], item.id[2]),
        .source = quote_source(site, (char[QUOTED_BYTES]){0}),
        .signature =
            FORMAT_PLAIN(4 * FINDING_TEXT_BYTES, "%s %.500s %s:%" PRIu32, rule, site->kernel, file, site->line),
        .suppression = FORMAT_PLAIN(FINDING_TEXT_BYTES, "%s %.500s %s%s:%" PRIu32, rule, site->kernel,
                                    file_name > file ? "*" : "", file_name > file ? file_name - 1 : file, site->line),
    };
    if (report_finding(&finding))
        batch->run->has_findings = true;
}

void finding_print_race(const struct check_batch *batch, const struct check_site *site,
                        const struct check_object *object, struct work_item item, struct race race)
{
    const uint64_t *other = race.earlier_item.id;
    finding_print(batch, FINDING_RACE, site, object, item, "race on",
                  "%s of %" PRIu64 " bytes at offset %" PRIu64 ", with no %s after the %s by " WORK_ITEM_FORMAT "%s",
                  finding_action(site), race.bytes, race.offset, race.missing, finding_action(race.earlier_site),
                  other[0], other[1], other[2], finding_line(race.earlier_site).text);
}
