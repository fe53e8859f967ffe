/* Written without libxml2, which would bring 36 MB of ICU into each package. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tool/command.h"
#include "tool/report.h"

static void print_attribute(FILE *file, const char *name, const char *value)
{
    fprintf(file, " %s=\"", name);
    /* A message may quote any bytes, and XML cannot hold them all, even escaped. */
    for (const unsigned char *c = (const unsigned char *)value; *c; c++)
        fprintf(file, strchr("<>&\"", *c) ? "&#%d;" : "%c", isprint(*c) ? *c : '?');
    fputc('"', file);
}

static void print_case(FILE *file, const char *suite, const struct outcome *outcome)
{
    fprintf(file, "    <testcase time=\"%.3f\"", outcome->seconds);
    print_attribute(file, "classname", suite);
    print_attribute(file, "name", outcome->name);
    fputc('>', file);
    /* Never <skipped>, which CI systems count as success. */
    if (outcome->verdict != VERDICT_PASSED) {
        fputs(outcome->verdict == VERDICT_FAILED ? "<failure" : "<error", file);
        print_attribute(file, "message", outcome->cause);
        fputs("/>", file);
    }
    fputs("</testcase>\n", file);
}

static void print_suite(FILE *file, const struct report *report)
{
    fputs("  <testsuite", file);
    print_attribute(file, "name", report->name);
    fprintf(file, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n    <properties>\n", report->outcome_count,
            report_count(report, VERDICT_FAILED), report_count(report, VERDICT_NOT_RUN));
    for (size_t i = 0; i < report->fact_count; i++) {
        fputs("      <property", file);
        print_attribute(file, "name", report->facts[i].name);
        print_attribute(file, "value", report->facts[i].value);
        fputs("/>\n", file);
    }
    fputs("    </properties>\n", file);
    for (size_t i = 0; i < report->outcome_count; i++)
        print_case(file, report->name, &report->outcomes[i]);
    fputs("  </testsuite>\n", file);
}

void report_write_junit(const char *path, const struct report *reports, size_t count)
{
    FILE *file = fopen(path, "w");
    if (file) {
        fputs("<?xml version=\"1.0\"?>\n<testsuites>\n", file);
        for (size_t i = 0; i < count; i++)
            print_suite(file, &reports[i]);
        fputs("</testsuites>\n", file);
    }
    if (!file || ferror(file) || fclose(file) != 0)
        die(EXIT_FAILURE, "cannot write %s: %m", path);
}
