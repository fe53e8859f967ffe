#include "abi/program/options.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "abi/fpga.h"

enum {
    BOTH_STAGES = STAGE_COMPILE | STAGE_LINK,
    UNSAFE_MATH_FLAGS = OPTION_UNSAFE_MATH | OPTION_MAD | OPTION_NO_SIGNED_ZEROS,
};

static const struct option_switch {
    const char *name;
    uint32_t flags;
    uint32_t stages;
    bool for_clang;
} switches[] = {
    {"-g", OPTION_DEBUG, BOTH_STAGES, false},
    {"-gline-tables-only", OPTION_DEBUG, BOTH_STAGES, false},
    {"-profiling", OPTION_DEBUG, BOTH_STAGES, false},
    {"-w", 0, STAGE_COMPILE, true},
    {"-cl-opt-disable", OPTION_NO_OPTIMIZE, BOTH_STAGES, false},
    {"-cl-single-precision-constant", 0, STAGE_COMPILE, true},
    {"-cl-denorms-are-zero", OPTION_DENORMS_ARE_ZERO, BOTH_STAGES, false},
    {"-cl-fp32-correctly-rounded-divide-sqrt", OPTION_CORRECT_DIVIDE_SQRT, BOTH_STAGES, true},
    {"-cl-mad-enable", OPTION_MAD, BOTH_STAGES, true},
    {"-cl-no-signed-zeros", OPTION_NO_SIGNED_ZEROS, BOTH_STAGES, true},
    /* Intel's runtime takes this spelling in a link. */
    {"-cl-no-signed-zeroes", OPTION_NO_SIGNED_ZEROS, BOTH_STAGES, false},
    {"-cl-unsafe-math-optimizations", UNSAFE_MATH_FLAGS, BOTH_STAGES, true},
    {"-cl-finite-math-only", OPTION_FINITE_MATH, BOTH_STAGES, true},
    {"-cl-fast-relaxed-math", OPTION_RELAXED_MATH | OPTION_FINITE_MATH | UNSAFE_MATH_FLAGS, BOTH_STAGES, true},
    {"-cl-uniform-work-group-size", OPTION_UNIFORM_GROUPS, STAGE_COMPILE, true},
    {"-cl-kernel-arg-info", OPTION_ARGUMENT_INFO, STAGE_COMPILE, false},
    {"-cl-no-subgroup-ifp", 0, BOTH_STAGES, false},
    {"-cl-strict-aliasing", 0, STAGE_COMPILE, false},
    {FPGA_OPTION, OPTION_FPGA, BOTH_STAGES, false},
    {"-create-library", OPTION_CREATE_LIBRARY, STAGE_LINK, false},
    {"-enable-link-options", OPTION_ENABLE_LINK_OPTIONS, STAGE_LINK, false},
};

static const char *const standards[] = {"CL1.0", "CL1.1", "CL1.2",    "CL2.0",    "CL3.0",
                                        "CL3.1", "CLC++", "CLC++1.0", "CLC++2021"};

struct splitter {
    const char *next;
    char *output;
};

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

/* Any other backslash stays, so that Windows paths and '\n' work. */
static bool is_escape(const char *at)
{
    return at[0] == '\\' && (at[1] == '"' || at[1] == '\\' || is_space(at[1]));
}

/* The space of -DSEPARATOR=' ' ends no word, and the quote of -DQUOTE='"' opens nothing. */
static bool is_character_value(const char *at)
{
    return at[0] == '=' && at[1] == '\'' && (at[2] == ' ' || at[2] == '"') && at[3] == '\'';
}

/* NULL at the end of the text, which also closes a quote. Single quotes mean nothing here: they are the compiler's. */
static char *next_word(struct splitter *splitter)
{
    const char *at = splitter->next;
    while (is_space(*at))
        at++;
    if (!*at)
        return NULL;
    char *word = splitter->output;
    for (bool is_quoted = false; *at && (is_quoted || !is_space(*at)); at++) {
        if (!is_quoted && is_character_value(at)) {
            memcpy(splitter->output, at, strlen("='c'"));
            splitter->output += strlen("='c'");
            at += strlen("'c'");
        } else if (is_escape(at)) {
            *splitter->output++ = *++at;
        } else if (*at == '"') {
            is_quoted = !is_quoted;
        } else {
            *splitter->output++ = *at;
        }
    }
    *splitter->output++ = '\0';
    splitter->next = at;
    return word;
}

static bool refuse(struct build_options *options, const char *cause, const char *word)
{
    snprintf(options->error, sizeof options->error, "%s: %.100s", cause, word);
    return false;
}

static bool take_standard(struct build_options *options, const char *name)
{
    for (size_t i = 0; i < sizeof standards / sizeof *standards; i++) {
        if (strcmp(name, standards[i]) == 0) {
            options->standard = standards[i];
            return true;
        }
    }
    return refuse(options, "unknown language version in -cl-std", name);
}

/* Joins "-D" and "X" into "-DX"; the value is the very next thing in the output. */
static bool take_preprocessor_option(struct build_options *options, struct splitter *splitter, char *word)
{
    if (!word[2]) {
        splitter->output--;
        if (!next_word(splitter) || (!word[2] && word[1] != 'I'))
            return refuse(options, "a value is missing after", word);
        if (!word[2])
            return true; /* -I "" names no directory */
    }
    options->words[options->word_count++] = word;
    return true;
}

/* These tell Intel's runtime the language and the target, which the program and the device settle here. */
static bool names_language_or_target(const char *word)
{
    return strcmp(word, "-x") == 0 || strcmp(word, "-triple") == 0 || strcmp(word, "-target-triple") == 0;
}

static bool take_option(struct build_options *options, struct splitter *splitter, char *word, enum option_stage stage)
{
    for (size_t i = 0; i < sizeof switches / sizeof *switches; i++) {
        if (strcmp(word, switches[i].name) == 0 && (switches[i].stages & stage)) {
            options->flags |= switches[i].flags;
            if (switches[i].for_clang)
                options->words[options->word_count++] = word;
            return true;
        }
    }
    if (stage == STAGE_LINK || word[0] != '-')
        return refuse(options, "unknown option", word);
    if (word[1] == 'D' || word[1] == 'U' || word[1] == 'I')
        return take_preprocessor_option(options, splitter, word);
    if (word[1] == 'W' && word[2] && !strchr(word, ',')) {
        options->words[options->word_count++] = word;
        return true;
    }
    if (strncmp(word, "-cl-std=", strlen("-cl-std=")) == 0)
        return take_standard(options, word + strlen("-cl-std="));
    if (names_language_or_target(word))
        return next_word(splitter) || refuse(options, "a value is missing after", word);
    if (strncmp(word, "-spir-std=", strlen("-spir-std=")) == 0)
        return true;
    if (strcmp(word, "-s") == 0) {
        options->source_name = next_word(splitter);
        return options->source_name || refuse(options, "a value is missing after", word);
    }
    return refuse(options, "unknown option", word);
}

bool options_parse(struct build_options *options, const char *text, enum option_stage stage)
{
    *options = (struct build_options){0};
    text = text ? text : "";
    /* One allocation holds the list and, behind it, the words. */
    size_t length = strlen(text);
    size_t most_words = length / 2 + 1;
    options->words = (const char **)malloc(most_words * sizeof *options->words + length + 1);
    if (!options->words)
        return refuse(options, "out of memory", "options");

    struct splitter splitter = {.next = text, .output = (char *)(options->words + most_words)};
    for (char *word; (word = next_word(&splitter));)
        if (*word && !take_option(options, &splitter, word, stage))
            return false;
    if ((options->flags & OPTION_ENABLE_LINK_OPTIONS) && !(options->flags & OPTION_CREATE_LIBRARY))
        return refuse(options, "-create-library is needed for", "-enable-link-options");
    return true;
}

void options_free(struct build_options *options)
{
    free((void *)options->words);
    options->words = NULL;
}
