/* Runs self-checking kernels on this install, and tells what CPU they ran on and what they were compiled for. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/clock.h"
#include "os/program.h"
#include "target/target.h"
#include "tool/command.h"
#include "tool/report.h"
#include "tool/smoke/device.h"

static const char *as_json, *junit_path, *also_hot;

static void describe_cpu(struct report *report)
{
    struct target cpu = target_host();
    report_add_fact(report, "cpu", text("%s", cpu.name));
    report_add_fact(report, "instruction_set", target_instruction_set(&cpu));
    const char *fault = target_host_fault(&cpu);
    if (fault)
        report_add_fact(report, "cpu_fault", fault);
}

static const struct check *const check_lists[] = {arithmetic_checks, memory_checks, group_checks, fpga_checks, NULL};

static void require_check(const char *name)
{
    const char *known = "";
    for (const struct check *const *list = check_lists; *list; list++) {
        for (const struct check *check = *list; check->name; check++) {
            if (!strcmp(name, check->name))
                return;
            known = text("%s %s", known, check->name);
        }
    }
    die(EXIT_USAGE, "\"%s\" is not a check; the checks are%s", name, known);
}

/* With no names, all. Returns how many there are. */
static size_t select_checks(char **names, const struct check *selected[REPORT_MAX_OUTCOMES])
{
    for (char **name = names; *name; name++)
        require_check(*name);
    size_t count = 0;
    for (const struct check *const *list = check_lists; *list; list++) {
        for (const struct check *check = *list; check->name; check++) {
            bool chosen = !*names;
            for (char **name = names; *name; name++)
                chosen |= !strcmp(*name, check->name);
            if (chosen)
                selected[count++] = check;
        }
    }
    return count;
}

static void run_checks(struct report *report, const struct check **checks, size_t count, const char *suffix)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t start = os_now_ns();
        const char *cause = device_run_check(checks[i]);
        report_add_outcome(report, (struct outcome){text("%s%s", checks[i]->name, suffix),
                                                    cause ? VERDICT_FAILED : VERDICT_PASSED,
                                                    (double)(os_now_ns() - start) / 1e9, cause});
    }
}

static void describe_and_run(struct report *report, const struct check **checks, size_t count)
{
    describe_cpu(report);
    device_open();
    report_add_fact(report, "loader", loader.path);
    report_add_fact(report, "device", device_text(CL_DEVICE_NAME));
    report_add_fact(report, "target", strrchr(device_text(CL_DEVICE_VERSION), ' ') + 1);
    report_add_fact(report, "check_count", text("%zu", also_hot ? 2 * count : count));
    run_checks(report, checks, count, "");
}

/* The library reads its settings once, so each tier needs a process. If the child dies, so does this process. */
static void describe_and_run_in_child(struct report *report, const struct check **checks, size_t count)
{
    struct os_child copy;
    if (!os_copy_start(&copy))
        die(EXIT_FAILURE, "cannot start a process: %s", cause_of_failure());
    if (!copy.output) {
        report->prints = true;
        describe_and_run(report, checks, count);
        exit(EXIT_SUCCESS);
    }
    for (char line[1024]; fgets(line, sizeof line, copy.output);) {
        line[strcspn(line, "\n")] = '\0';
        report_read_line(report, line);
    }
    os_copy_join(&copy);
}

static int run_smoke(char **names)
{
    const struct check *checks[REPORT_MAX_OUTCOMES];
    size_t count = select_checks(names, checks);
    /* A crash must not take the lines before it along. */
    os_output_unbuffer();

    struct report report = {.name = "smoke", .prints = !as_json};
    if (also_hot) {
        describe_and_run_in_child(&report, checks, count);
        setenv("WEFTCL_SPECIALIZE", "always", true);
        device_open();
        run_checks(&report, checks, count, "/hot");
    } else {
        describe_and_run(&report, checks, count);
    }

    if (as_json)
        report_print_json(&report);
    else
        printf("%zu passed, %zu failed\n", report_count(&report, VERDICT_PASSED),
               report_count(&report, VERDICT_FAILED));
    if (junit_path)
        report_write_junit(junit_path, &report, 1);
    return report_verdict(&report) == VERDICT_PASSED ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command smoke_command = {
    .name = "smoke",
    .operands = "[CHECK...]",
    .summary = "Run self-checking kernels on this install, through the ICD loader",
    .flags = {{"hot", NULL, "run each check again, compiled as a kernel that has run for long", &also_hot},
              {"json", NULL, "print the results as JSON", &as_json},
              {"junit", "FILE", "also write them as JUnit XML", &junit_path}},
    .run = run_smoke,
};
