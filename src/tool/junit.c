/* A module of its own, so that the tool starts without libxml2: in a chroot with no /proc it could not find it. */
#include <ctype.h>
#include <stdlib.h>

#include <libxml/tree.h>

#include "tool/command.h"
#include "tool/report.h"

static xmlNodePtr add_element(xmlNodePtr parent, const char *name)
{
    return xmlNewChild(parent, NULL, BAD_CAST name, NULL);
}

static void set(xmlNodePtr element, const char *name, const char *value)
{
    /* A message may quote any bytes, and XML cannot hold them all, even escaped. */
    char *printable = text("%s", value);
    for (char *c = printable; *c; c++)
        *c = isprint((unsigned char)*c) ? *c : '?';
    xmlNewProp(element, BAD_CAST name, BAD_CAST printable);
}

static void add_suite(xmlNodePtr root, const struct report *report)
{
    xmlNodePtr suite = add_element(root, "testsuite");
    set(suite, "name", report->name);
    set(suite, "tests", text("%zu", report->outcome_count));
    set(suite, "failures", text("%zu", report_count(report, VERDICT_FAILED)));
    set(suite, "errors", text("%zu", report_count(report, VERDICT_NOT_RUN)));

    xmlNodePtr properties = add_element(suite, "properties");
    for (size_t i = 0; i < report->fact_count; i++) {
        xmlNodePtr property = add_element(properties, "property");
        set(property, "name", report->facts[i].name);
        set(property, "value", report->facts[i].value);
    }

    for (size_t i = 0; i < report->outcome_count; i++) {
        const struct outcome *outcome = &report->outcomes[i];
        xmlNodePtr test = add_element(suite, "testcase");
        set(test, "classname", report->name);
        set(test, "name", outcome->name);
        set(test, "time", text("%.3f", outcome->seconds));
        /* Never <skipped>, which CI systems count as success. */
        if (outcome->verdict != VERDICT_PASSED)
            set(add_element(test, outcome->verdict == VERDICT_FAILED ? "failure" : "error"), "message", outcome->cause);
    }
}

__attribute__((visibility("default"))) junit_writer write_junit;

void write_junit(const char *path, const struct report *reports, size_t count)
{
    xmlDocPtr document = xmlNewDoc(BAD_CAST "1.0");
    xmlNodePtr root = xmlNewNode(NULL, BAD_CAST "testsuites");
    xmlDocSetRootElement(document, root);
    for (size_t i = 0; i < count; i++)
        add_suite(root, &reports[i]);

    FILE *file = fopen(path, "w");
    if (!file || xmlDocFormatDump(file, document, 1) < 0 || fclose(file) != 0)
        die(EXIT_FAILURE, "cannot write %s: %m", path);
    xmlFreeDoc(document);
}
