#include "tool/matrix/leg.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "os/clock.h"
#include "tool/command.h"
#include "tool/install.h"
#include "tool/loader.h"

/* What the shell and timeout(1) report. */
enum { STATUS_TIMED_OUT = 124, STATUS_NOT_EXECUTABLE = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNAL = 128 };

enum { LEG_TIMEOUT_SECONDS = 1800 };

/* With no cache, every kernel is compiled in the leg. */
#define LEG_SETTINGS "WEFTCL_CACHE=0"

struct ending {
    int status;
    /* The last line that was no result, which after a crash is the one that explains it. */
    const char *last_words;
};

static const char *bochs_line(const struct leg *leg, const char *tool)
{
    const char *library = shell_word(install_beside_library(LIBRARY_NAME)), *icd_loader = shell_word(loader.path);
    const char *guest_line =
        text(LEG_SETTINGS " WEFTCL_LOADER=%s %s%s %s smoke --hot", icd_loader,
             leg->bochs.stands_in ? "WEFTCL_TARGET=" : "", leg->bochs.stands_in ? leg->target : "", tool);
    return text("%s %s %s %s %s %s %s %s*", shell_word(install_private_file("run-in-bochs.sh")), leg->bochs.model,
                shell_word(leg->bochs.hidden), shell_word(guest_line), tool, library, icd_loader,
                shell_word(install_private_file("")));
}

/* Returns the shell line that runs the leg, and notes in the report what it runs on. */
static const char *emulate(const struct leg *leg, enum emulator emulator, const char *sde, struct report *report)
{
    const char *tool = shell_word(text("%s/weftcl", install_tool_folder()));
    if (emulator == EMULATOR_SDE) {
        report_add_fact(report, "emulator", "Intel SDE");
        report_add_fact(report, "model", leg->sde_flag);
        return text("%s %s -- %s smoke --hot", shell_word(sde), leg->sde_flag, tool);
    }
    if (emulator == EMULATOR_QEMU) {
        report_add_fact(report, "emulator", "qemu-user");
        report_add_fact(report, "model", text("%.*s", (int)strcspn(leg->qemu_model, ","), leg->qemu_model));
        /* A program that qemu starts runs natively, so the compiler needs a qemu of its own. */
        return text("env QEMU=%s QEMU_CPU=%s WEFTCL_COMPILER=%s %s %s smoke --hot", target_qemu, leg->qemu_model,
                    shell_word(install_private_file("compiler-in-qemu.sh")), target_qemu, tool);
    }
    report_add_fact(report, "emulator", "Bochs");
    report_add_fact(report, "model", text("%s%s", leg->bochs.model, leg->bochs.stands_in ? " (stand-in)" : ""));
    return bochs_line(leg, tool);
}

static struct ending read_smoke(const char *shell_line, struct report *report)
{
    FILE *output = popen(shell_line, "r"); /* NOLINT(bugprone-command-processor): every path in it is quoted. */
    if (!output)
        die(EXIT_FAILURE, "cannot start a shell: %m");
    struct ending ending = {.last_words = ""};
    for (char line[1024]; fgets(line, sizeof line, output);) {
        line[strcspn(line, "\r\n")] = '\0';
        if (!*line)
            continue;
        if (!report_read_line(report, line))
            ending.last_words = text("%s", line);
        if (line[0] != '#')
            fprintf(stderr, "%s: %s\n", report->name, line);
    }
    int status = pclose(output);
    ending.status = WIFSIGNALED(status) ? STATUS_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
    return ending;
}

static void add_assertion(struct report *report, const char *fact, const char *expected)
{
    const char *value = report_fact(report, fact);
    bool holds = value && !strcmp(value, expected);
    report_add_outcome(report,
                       (struct outcome){fact, holds ? VERDICT_PASSED : VERDICT_FAILED, 0,
                                        holds ? NULL : text("is %s, not %s", value ? value : "unknown", expected)});
}

static struct outcome judge_ending(const struct report *report, struct ending ending)
{
    const char *announced = report_fact(report, "check_count");
    bool complete = announced && strtoul(announced, NULL, 10) == report->outcome_count;
    struct outcome outcome = {.name = "completion", .verdict = VERDICT_FAILED};
    if (complete && ending.status == (report_verdict(report) == VERDICT_PASSED ? EXIT_SUCCESS : EXIT_FAILURE))
        outcome.verdict = VERDICT_PASSED;
    else if (ending.status == STATUS_TIMED_OUT)
        outcome.cause = text("did not end in %d seconds", LEG_TIMEOUT_SECONDS);
    else if (ending.status > STATUS_SIGNAL)
        outcome.cause = text("%s after %zu checks", strsignal(ending.status - STATUS_SIGNAL), report->outcome_count);
    else
        outcome.cause = text("status %d after %zu checks: %s", ending.status, report->outcome_count, ending.last_words);
    return outcome;
}

void leg_run(const struct leg *leg, enum emulator emulator, const char *sde, struct report *report)
{
    *report = (struct report){.name = leg->name};
    const char *emulated = emulate(leg, emulator, sde, report);
    fprintf(stderr, "%s: starting %s as %s\n", leg->name, report_fact(report, "emulator"),
            report_fact(report, "model"));

    uint64_t start = os_now_ns();
    struct ending ending = read_smoke(
        text("ulimit -c 0; " LEG_SETTINGS " timeout --foreground %d %s </dev/null 2>&1", LEG_TIMEOUT_SECONDS, emulated),
        report);
    report_add_fact(report, "seconds", text("%.0f", (double)(os_now_ns() - start) / 1e9));

    if (!report_fact(report, "cpu") && (ending.status == STATUS_NOT_FOUND || ending.status == STATUS_NOT_EXECUTABLE)) {
        report_add_outcome(report, (struct outcome){"emulator", VERDICT_NOT_RUN, 0, ending.last_words});
        return;
    }
    report_add_outcome(report, judge_ending(report, ending));
    add_assertion(report, "instruction_set", leg->instruction_set);
    add_assertion(report, "target", leg->target);
    if (emulator == EMULATOR_QEMU)
        add_assertion(report, "compiler", "emulated");
}
