/* Writes the JSON form of the Trace Event Format, one complete span to a line. */
#include "runtime/trace.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/lock.h"
#include "os/process.h"
#include "os/thread.h"
#include "runtime/log.h"

static struct {
    struct os_lock lock;
    FILE *file;
    uint64_t origin_ns;
    uint64_t process;
} trace;

static void close_trace(void)
{
    os_lock(&trace.lock);
    if (trace.file) {
        fputs("\n]}\n", trace.file);
        bool failed = ferror(trace.file);
        if (fclose(trace.file) != 0 || failed)
            log_warning("WEFTCL_TRACE: the trace is incomplete: %s", strerror(errno));
        trace.file = NULL;
    }
    os_unlock(&trace.lock);
}

/* Or else the child would write the buffered spans a second time. */
static void flush_before_fork(void)
{
    os_lock(&trace.lock);
    if (trace.file)
        fflush(trace.file);
}

static void resume_in_parent(void)
{
    os_unlock(&trace.lock);
}

static void stop_in_child(void)
{
    trace.file = NULL;
    os_unlock(&trace.lock);
}

static FILE *create_file(const char *pattern)
{
    const char *marker = strstr(pattern, "%p");
    if (!marker)
        return os_file_create(pattern);
    char path[FILENAME_MAX];
    snprintf(path, sizeof path, "%.*s%" PRIu64 "%s", (int)(marker - pattern), pattern, trace.process, marker + 2);
    return os_file_create(path);
}

void trace_open(void)
{
    if (!settings.trace_path)
        return;
    trace.process = os_process_id();
    trace.origin_ns = os_now_ns();
    trace.file = create_file(settings.trace_path);
    if (!trace.file) {
        log_warning("WEFTCL_TRACE: cannot write %s: %s", settings.trace_path, strerror(errno));
        return;
    }
    fprintf(trace.file,
            "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
            "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%" PRIu64
            ",\"tid\":0,\"ts\":0,\"args\":{\"name\":\"weftcl\"}}",
            trace.process);
    atexit(close_trace);
    os_on_fork(flush_before_fork, resume_in_parent, stop_in_child);
}

static void write_escaped(const char *text)
{
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\')
            fprintf(trace.file, "\\u%04x", *text);
        else
            fputc(*text, trace.file);
    }
}

/* In microseconds, without floating point, which the host's locale might write with a comma. */
static void write_time(const char *key, uint64_t nanoseconds)
{
    fprintf(trace.file, ",\"%s\":%" PRIu64 ".%03" PRIu64, key, nanoseconds / 1000, nanoseconds % 1000);
}

static void write_variant(const struct kernel_variant *variant, unsigned width)
{
    const char *kind = variant->flags & VARIANT_CANDIDATE ? "candidate"
                       : variant->flags & VARIANT_HOT     ? "hot"
                       : variant->flags & VARIANT_GENERAL ? "general"
                                                          : "fitted";
    fprintf(trace.file, ",\"args\":{\"variant\":\"%s\"", kind);
    if (width)
        fprintf(trace.file, ",\"width\":%u", width);
    fputc('}', trace.file);
}

void trace_write_span(const char *category, const char *name, uint64_t start_ns, const struct kernel_variant *variant,
                      unsigned width)
{
    uint64_t end_ns = os_now_ns();
    static _Thread_local uint64_t thread;
    if (!thread)
        thread = os_thread_id();

    os_lock(&trace.lock);
    if (trace.file) {
        fprintf(trace.file, ",\n{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"", category);
        write_escaped(name);
        fprintf(trace.file, "\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64, trace.process, thread);
        write_time("ts", start_ns - trace.origin_ns);
        write_time("dur", end_ns - start_ns);
        if (variant)
            write_variant(variant, width);
        fputc('}', trace.file);
    }
    os_unlock(&trace.lock);
}
