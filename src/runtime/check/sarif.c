/*
 * WEFTCL_CHECK_REPORT: a SARIF 2.1.0 log with one result to a line. A process adds to it under a lock, by writing over
 * the closing brackets, so that the file is whole after each finding however the process ends.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "abi/program/digest.h"
#include "os/diagnosis.h"
#include "os/path.h"
#include "runtime/check/report.h"
#include "runtime/log.h"

#define OPENING "{\"version\":\"2.1.0\",\"runs\":[{\"tool\":{\"driver\":{\"name\":\"weftcl\","
#define CLOSING "\n]}]}\n"

static void put_text(FILE *file, const char *text)
{
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            putc('\\', file);
        putc(*text, file);
    }
}

/* In a message, braces would make a placeholder and square brackets a link. */
static void put_message(FILE *file, const char *text)
{
    for (; *text; text++) {
        if (strchr("[]\\", *text))
            fputs("\\\\", file);
        else if (strchr("{}", *text))
            putc(*text, file);
        put_text(file, (char[]){*text, '\0'});
    }
}

/* GitHub makes a file's absolute URI relative to the checkout. A name that is no file here stays as it is. */
static void put_uri(FILE *file, const char *name)
{
    char *real = os_path_real(name);
    const char *path = real ? real : name;
    bool is_absolute = os_path_is_absolute(path);
    if (is_absolute)
        fputs(os_path_is_separator(*path) ? "file://" : "file:///", file);
    if (is_absolute && !os_path_is_separator(*path)) {
        fprintf(file, "%.2s", path); /* a drive's letter and its colon */
        path += 2;
    }
    for (; *path; path++) {
        if (os_path_is_separator(*path))
            putc('/', file);
        else if (strchr("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~", *path))
            putc(*path, file);
        else
            fprintf(file, "%%%02X", (unsigned char)*path);
    }
    free(real);
}

static void put_opening(FILE *file)
{
    fputs(OPENING "\"version\":\"" WEFTCL_VERSION "\",\"rules\":[", file);
    for (int kind = 0; kind < FINDING_KIND_COUNT; kind++)
        fprintf(file, "%s{\"id\":\"%s\",\"shortDescription\":{\"text\":\"%s\"}}", kind ? "," : "",
                finding_rules[kind].name, finding_rules[kind].description);
    fputs("]}},\"results\":[", file);
}

static void put_result(FILE *file, const struct finding *finding, const char *fingerprint)
{
    fprintf(file, "\n{\"ruleId\":\"%s\",\"level\":\"error\",%s,\"message\":{\"text\":\"",
            finding_rules[finding->kind].name, fingerprint);
    put_message(file, finding->message);
    fputs("\\nSuppress with: ", file);
    put_message(file, finding->suppression);
    /* GitHub refuses a log in which a result has no file. */
    fputs("\"},\"locations\":[{\"physicalLocation\":{\"artifactLocation\":{\"uri\":\"", file);
    put_uri(file, *finding->file ? finding->file : "<unknown>");
    fputs("\"}", file);
    if (finding->line) {
        fprintf(file, ",\"region\":{\"startLine\":%" PRIu32 ",\"snippet\":{\"text\":\"", finding->line);
        put_text(file, finding->source);
        fputs("\"}}", file);
    }
    fputs("}}]}", file);
}

/* Through the open file, because closing any other would give up the lock. */
static char *read_all(FILE *file)
{
    long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *text = size >= 0 && fseek(file, 0, SEEK_SET) == 0 ? calloc((size_t)size + 1, 1) : NULL;
    if (text && fread(text, 1, (size_t)size, file) == (size_t)size && strlen(text) == (size_t)size)
        return text;
    free(text);
    return NULL;
}

static bool is_our_log(const char *text)
{
    return strncmp(text, OPENING, strlen(OPENING)) == 0 && strcmp(text + strlen(text) - strlen(CLOSING), CLOSING) == 0;
}

static void extend(FILE *file, const char *text, const struct finding *finding)
{
    char fingerprint[100] = "";
    if (finding) {
        struct digest digest = digest_of((struct bytes){(const uint8_t *)finding->identity, strlen(finding->identity)});
        snprintf(fingerprint, sizeof fingerprint, "\"partialFingerprints\":{\"weftcl/v1\":\"%016" PRIx64 "\"}",
                 digest.low);
    }
    size_t end = *text ? strlen(text) - strlen(CLOSING) : 0;
    if ((*text && strstr(text, fingerprint)) || fseek(file, (long)end, SEEK_SET) != 0)
        return;
    if (!*text)
        put_opening(file);
    else if (text[end - 1] != '[')
        putc(',', file);
    if (finding)
        put_result(file, finding, fingerprint);
    fputs(CLOSING, file);
}

void sarif_add(const char *path, const struct finding *finding)
{
    FILE *file = os_file_open_exclusively(path);
    if (!file) {
        log_warning("WEFTCL_CHECK_REPORT: cannot open %s: %s", path, strerror(errno));
        return;
    }
    char *text = read_all(file);
    if (text && (!*text || is_our_log(text)))
        extend(file, text, finding);
    else
        log_warning("WEFTCL_CHECK_REPORT: %s is left alone, as it is not a report of weftcl's", path);
    free(text);
    bool has_failed = ferror(file);
    if (fclose(file) != 0 || has_failed)
        log_warning("WEFTCL_CHECK_REPORT: cannot write %s: %s", path, strerror(errno));
}
