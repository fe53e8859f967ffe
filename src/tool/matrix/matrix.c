/* Runs `smoke` as each CPU that a release must work on. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tool/command.h"
#include "tool/json.h"
#include "tool/loader.h"
#include "tool/matrix/leg.h"

static const char *as_json, *junit_path, *sde;

static const char *find_on_path(const char *program)
{
    char *folders = text("%s", getenv("PATH") ? getenv("PATH") : "");
    for (const char *folder; (folder = strsep(&folders, ":"));) {
        const char *path = text("%s/%s", folder, program);
        if (access(path, X_OK) == 0)
            return path;
    }
    return NULL;
}

static const struct leg *find_leg(const char *name)
{
    const char *known = "";
    for (size_t i = 0; i < TARGET_MAX_LEGS && target_legs[i].name; i++) {
        if (!strcmp(name, target_legs[i].name))
            return &target_legs[i];
        known = text("%s %s", known, target_legs[i].name);
    }
    die(EXIT_USAGE, "\"%s\" is not in the matrix; the CPUs are%s", name, known);
}

/* Wrong values and addresses prove nothing on an emulator that gathers wrongly. An illegal instruction does. */
static bool may_be_emulators_fault(const struct report *report)
{
    for (size_t i = 0; i < report->outcome_count; i++) {
        const char *cause = report->outcomes[i].cause;
        if (cause && !strstr(cause, WRONG_RESULT) && !strstr(cause, strsignal(SIGSEGV)))
            return false;
    }
    return report_verdict(report) == VERDICT_FAILED && report_fact(report, "cpu_fault");
}

static void run_on_best_emulator(const struct leg *leg, struct report *report)
{
    enum emulator emulator = sde && leg->sde_flag ? EMULATOR_SDE : leg->qemu_model ? EMULATOR_QEMU : EMULATOR_BOCHS;
    leg_run(leg, emulator, sde, report);
    if (emulator == EMULATOR_QEMU && may_be_emulators_fault(report)) {
        const char *note = text("repeated in Bochs, because in this qemu %s", report_fact(report, "cpu_fault"));
        fprintf(stderr, "%s: %s\n", leg->name, note);
        leg_run(leg, EMULATOR_BOCHS, sde, report);
        report_add_fact(report, "note", note);
    }
}

static const char *cell(const struct report *report, const char *fact)
{
    return report_fact(report, fact) ? report_fact(report, fact) : "-";
}

static void print_table(const struct report *reports, size_t count)
{
#define ROW "%-12s %-8s %-10s %-28s %-12s %-15s %7s\n"
    printf(ROW, "CPU", "result", "emulator", "model", "instructions", "compiled for", "seconds");
    for (const struct report *report = reports; report < reports + count; report++)
        printf(ROW, report->name, verdict_name(report_verdict(report)), cell(report, "emulator"), cell(report, "model"),
               cell(report, "instruction_set"), cell(report, "target"), cell(report, "seconds"));
#undef ROW

    for (const struct report *report = reports; report < reports + count; report++) {
        if (report_fact(report, "note"))
            printf("%s: %s\n", report->name, report_fact(report, "note"));
        for (size_t i = 0; i < report->outcome_count; i++) {
            if (report->outcomes[i].cause)
                printf("%s: %s: %s\n", report->name, report->outcomes[i].name, report->outcomes[i].cause);
        }
    }
}

static void print_json(const struct report *reports, size_t count, bool passed)
{
    json_open(NULL, '{');
    json_bool("passed", passed);
    json_open("legs", '[');
    for (size_t i = 0; i < count; i++)
        report_print_json(&reports[i]);
    json_close(']');
    json_close('}');
}

static int run_matrix(char **names)
{
    bool chosen[TARGET_MAX_LEGS] = {0};
    for (char **name = names; *name; name++)
        chosen[find_leg(*name) - target_legs] = true;
    if (!sde)
        sde = find_on_path("sde64");
    const char *failure = loader_open();
    if (failure)
        die(EXIT_FAILURE, "%s", failure);

    static struct report reports[TARGET_MAX_LEGS];
    size_t count = 0, passed = 0;
    for (size_t i = 0; i < TARGET_MAX_LEGS && target_legs[i].name; i++) {
        if (chosen[i] || !*names) {
            run_on_best_emulator(&target_legs[i], &reports[count]);
            passed += report_verdict(&reports[count++]) == VERDICT_PASSED;
        }
    }

    if (as_json) {
        print_json(reports, count, passed == count);
    } else {
        print_table(reports, count);
        printf("%zu passed, %zu failed\n", passed, count - passed);
    }
    if (junit_path)
        report_write_junit(junit_path, reports, count);
    return passed == count ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command matrix_command = {
    .name = "matrix",
    .operands = "[CPU...]",
    .summary = "Run `smoke` on each emulated CPU that a release must work on",
    .flags = {{"sde", "PROGRAM", "Intel SDE; by default sde64 on PATH, or else qemu-user and Bochs", &sde},
              {"json", NULL, "print the results as JSON", &as_json},
              {"junit", "FILE", "also write them as JUnit XML", &junit_path}},
    .run = run_matrix,
};
