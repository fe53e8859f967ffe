#include "tool/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/module.h"
#include "tool/command.h"
#include "tool/install.h"
#include "tool/json.h"
#include "tool/junit.h"

const char *verdict_name(enum verdict verdict)
{
    static const char *const names[] = {"passed", "failed", "not run"};
    return names[verdict];
}

void report_add_fact(struct report *report, const char *name, const char *value)
{
    if (report->prints)
        printf("# %s: %s\n", name, value);
    if (!report_fact(report, name) && report->fact_count < REPORT_MAX_FACTS)
        report->facts[report->fact_count++] = (struct fact){name, value};
}

void report_add_outcome(struct report *report, struct outcome outcome)
{
    if (report->outcome_count == REPORT_MAX_OUTCOMES)
        die(EXIT_FAILURE, "a report holds at most %d results", REPORT_MAX_OUTCOMES);
    report->outcomes[report->outcome_count++] = outcome;
    if (report->prints)
        printf("%-7s %-18s %7.3f s%s%s\n", verdict_name(outcome.verdict), outcome.name, outcome.seconds,
               outcome.cause ? "  " : "", outcome.cause ? outcome.cause : "");
}

bool report_read_line(struct report *report, const char *line)
{
    char verdict[8], name[32], seconds[16];
    int rest = 0;
    if (sscanf(line, "# %31[a-z_]: %n", name, &rest) == 1 && rest) {
        report_add_fact(report, text("%s", name), text("%s", line + rest));
        return true;
    }
    if (sscanf(line, "%7s %31s %15[0-9.] s %n", verdict, name, seconds, &rest) != 3 || !rest)
        return false;
    bool passed = !strcmp(verdict, verdict_name(VERDICT_PASSED));
    report_add_outcome(report, (struct outcome){text("%s", name), passed ? VERDICT_PASSED : VERDICT_FAILED,
                                                strtod(seconds, NULL), passed ? NULL : text("%s", line + rest)});
    return true;
}

const char *report_fact(const struct report *report, const char *name)
{
    for (size_t i = 0; i < report->fact_count; i++) {
        if (!strcmp(report->facts[i].name, name))
            return report->facts[i].value;
    }
    return NULL;
}

size_t report_count(const struct report *report, enum verdict verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < report->outcome_count; i++)
        count += report->outcomes[i].verdict == verdict;
    return count;
}

enum verdict report_verdict(const struct report *report)
{
    if (report_count(report, VERDICT_FAILED))
        return VERDICT_FAILED;
    return report_count(report, VERDICT_NOT_RUN) || !report->outcome_count ? VERDICT_NOT_RUN : VERDICT_PASSED;
}

void report_print_json(const struct report *report)
{
    json_open(NULL, '{');
    json_string("name", report->name);
    json_string("verdict", verdict_name(report_verdict(report)));
    for (size_t i = 0; i < report->fact_count; i++)
        json_string(report->facts[i].name, report->facts[i].value);
    json_open("checks", '[');
    for (size_t i = 0; i < report->outcome_count; i++) {
        const struct outcome *outcome = &report->outcomes[i];
        json_open(NULL, '{');
        json_string("name", outcome->name);
        json_string("verdict", verdict_name(outcome->verdict));
        json_number("seconds", outcome->seconds);
        json_string("cause", outcome->cause);
        json_close('}');
    }
    json_close(']');
    json_close('}');
}

void report_write_junit(const char *path, const struct report *reports, size_t count)
{
    void *plugin = os_module_load(install_private_file(JUNIT_PLUGIN));
    __typeof__(junit_write) *write_xml = plugin ? os_module_symbol(plugin, "junit_write") : NULL;
    if (!write_xml)
        die(EXIT_FAILURE, "cannot write %s: %s; install weftcl again", path, os_module_error());
    FILE *file = fopen(path, "w");
    if (!file || !write_xml(file, reports, count) || ferror(file) || fclose(file) != 0)
        die(EXIT_FAILURE, "cannot write %s: %s", path, cause_of_failure());
}
