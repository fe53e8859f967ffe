/* The results of `smoke` on one CPU: as lines that `matrix` reads back, as JSON and as JUnit XML. */
#ifndef WEFTCL_TOOL_REPORT_H
#define WEFTCL_TOOL_REPORT_H

#include <stdbool.h>
#include <stddef.h>

enum { REPORT_MAX_FACTS = 16, REPORT_MAX_OUTCOMES = 64 };

/* Starts the cause of a check that ran to its end. */
#define WRONG_RESULT "wrong result"

enum verdict { VERDICT_PASSED, VERDICT_FAILED, VERDICT_NOT_RUN };

struct outcome {
    const char *name;
    enum verdict verdict;
    double seconds;
    /* Why it did not pass, or NULL. */
    const char *cause;
};

struct report {
    const char *name;
    /* Print each fact and outcome when it is added. */
    bool prints;
    size_t fact_count;
    struct fact {
        const char *name;
        const char *value;
    } facts[REPORT_MAX_FACTS];
    size_t outcome_count;
    struct outcome outcomes[REPORT_MAX_OUTCOMES];
};

const char *verdict_name(enum verdict verdict);

void report_add_fact(struct report *report, const char *name, const char *value);
void report_add_outcome(struct report *report, struct outcome outcome);
/* Adds what a printed line stands for. False if it is some other line. */
bool report_read_line(struct report *report, const char *line);

/* The value of a fact, or NULL. */
const char *report_fact(const struct report *report, const char *name);
size_t report_count(const struct report *report, enum verdict verdict);
/* The worst outcome. A report with none was not run. */
enum verdict report_verdict(const struct report *report);

void report_print_json(const struct report *report);

/* Exits if the file cannot be written. */
void report_write_junit(const char *path, const struct report *reports, size_t count);

#endif
