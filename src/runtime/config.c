#include "runtime/config.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "runtime/log.h"

#define SPACE " \t\r"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static struct {
    char *path;
    char *text;
    struct entry {
        const char *name;
        const char *value;
        unsigned line;
        /* The setting that it names, in that setting's case; NULL until that is asked for. */
        const char *setting;
    } *entries;
    size_t count;
} file;

static char *trim(char *text)
{
    text += strspn(text, SPACE);
    for (size_t length = strlen(text); length && strchr(SPACE, text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
}

/* Cuts the text at the first separator, and gives what follows it or NULL. */
static char *cut(char *text, char separator)
{
    char *found = strchr(text, separator);
    if (found)
        *found++ = '\0';
    return found;
}

static void cut_comment(char *line)
{
    bool is_quoted = false;
    for (char *at = line; *at; at++) {
        is_quoted ^= *at == '"';
        if (!is_quoted && strchr(SPACE, at[0]) && at[1] == '#') {
            *at = '\0';
            return;
        }
    }
}

static char *unquote(char *text)
{
    size_t length = strlen(text);
    if (length < 2 || text[0] != '"' || text[length - 1] != '"')
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

static char *skip_byte_order_mark(char *text)
{
    return strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? text + strlen(BYTE_ORDER_MARK) : text;
}

const char *config_first_line(const char *path)
{
    char *text = os_file_read(path, NULL);
    if (!text)
        return NULL;
    cut(text, '\n');
    const char *line = trim(skip_byte_order_mark(text));
    return memmove(text, line, strlen(line) + 1);
}

void config_open(const char *path)
{
    size_t size;
    file.text = os_file_read(path, &size);
    file.path = file.text ? strdup(path) : NULL;
    /* Every entry takes at least an equals sign and the end of a line. */
    file.entries = file.path ? calloc(size / 2 + 1, sizeof *file.entries) : NULL;
    if (!file.entries)
        return;

    unsigned number = 1;
    for (char *line = skip_byte_order_mark(file.text), *rest; line; line = rest, number++) {
        rest = cut(line, '\n');
        line = trim(line);
        if (!line[0] || line[0] == '#' || line[0] == ';' || strncmp(line, "//", 2) == 0)
            continue;
        cut_comment(line);
        char *value = cut(line, '=');
        if (value)
            file.entries[file.count++] = (struct entry){trim(line), unquote(trim(value)), number, NULL};
        else
            log_warning("%s:%u: ignoring a line that is not NAME = value", path, number);
    }
}

void config_recognize(const char *name)
{
    for (size_t i = 0; i < file.count; i++) {
        if (strcasecmp(file.entries[i].name, name) == 0)
            file.entries[i].setting = name;
    }
}

void config_warn_of_unknown_names(void)
{
    for (size_t i = 0; i < file.count; i++) {
        const struct entry *entry = &file.entries[i];
        if (!entry->setting)
            log_warning("%s:%u: ignoring %.100s: there is no such setting", file.path, entry->line, entry->name);
        else if (strcmp(entry->name, entry->setting) != 0)
            log_warning("%s:%u: ignoring %s: the setting is spelt %s", file.path, entry->line, entry->name,
                        entry->setting);
    }
}

const char *config_text(const char *name)
{
    config_recognize(name);
    const char *value = getenv(name);
    for (size_t i = file.count; i && !(value && value[0]); i--) {
        if (strcmp(file.entries[i - 1].name, name) == 0)
            value = file.entries[i - 1].value;
    }
    return value && value[0] ? value : NULL;
}

void config_reject(const char *name, const char *expected)
{
    log_warning("ignoring %s=%.100s: expected %s", name, config_text(name), expected);
}

/* Takes the next word of a list with commas, without the space around it. */
struct word {
    const char *start;
    size_t length;
};

static bool next_word(const char **list, struct word *word)
{
    if (!*list)
        return false;
    word->start = *list + strspn(*list, SPACE);
    word->length = strcspn(word->start, ",");
    *list = word->start[word->length] ? word->start + word->length + 1 : NULL;
    while (word->length && strchr(SPACE, word->start[word->length - 1]))
        word->length--;
    return true;
}

static int position_among(struct word word, const char *choices)
{
    struct word choice;
    for (int position = 0; next_word(&choices, &choice); position++) {
        if (choice.length == word.length && strncasecmp(choice.start, word.start, word.length) == 0)
            return position;
    }
    return -1;
}

static int sole_position(const char *text, const char *choices)
{
    struct word word;
    return next_word(&text, &word) && !text ? position_among(word, choices) : -1;
}

bool config_choice(const char *name, const char *choices, unsigned *value)
{
    const char *text = config_text(name);
    if (!text)
        return false;
    int position = sole_position(text, choices);
    if (position < 0) {
        char expected[LOG_LINE_BYTES];
        snprintf(expected, sizeof expected, "one of %s", choices);
        config_reject(name, expected);
        return false;
    }
    *value = (unsigned)position;
    return true;
}

bool config_choices(const char *name, const char *choices, unsigned *value)
{
    const char *text = config_text(name);
    unsigned chosen = 0;
    for (struct word word; next_word(&text, &word);) {
        int position = position_among(word, choices);
        if (position < 0)
            log_warning("ignoring \"%.*s\" in %s: expected some of %s", (int)word.length, word.start, name, choices);
        else
            chosen |= 1U << position;
    }
    if (chosen)
        *value = chosen;
    return chosen;
}

bool config_flag(const char *name, bool *value)
{
    unsigned position;
    if (!config_choice(name, "0, 1, false, true, off, on, no, yes", &position))
        return false;
    *value = position % 2;
    return true;
}

/* Gives what follows the number, or NULL if there is none or it is absurdly large. */
static const char *parse_number(const char *text, uint64_t *number)
{
    text += strspn(text, SPACE);
    size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > 18)
        return NULL;
    *number = strtoull(text, NULL, 10);
    return text + digits + strspn(text + digits, SPACE);
}

bool config_number(const char *name, uint64_t least, uint64_t most, uint64_t *value)
{
    const char *text = config_text(name);
    if (!text)
        return false;
    uint64_t number;
    const char *rest = parse_number(text, &number);
    if (!rest || *rest || number < least || number > most) {
        char expected[80];
        snprintf(expected, sizeof expected, "a number from %" PRIu64 " to %" PRIu64, least, most);
        config_reject(name, expected);
        return false;
    }
    *value = number;
    return true;
}

bool config_size(const char *name, uint64_t *value)
{
    const char *text = config_text(name);
    if (!text)
        return false;
    uint64_t number = 0;
    int unit = sole_position(parse_number(text, &number), ", B, K, KB, M, MB, G, GB");
    unsigned shift = unit < 0 ? 0 : (unsigned)unit / 2 * 10;
    if (unit < 0 || number == 0 || number > (uint64_t)INT64_MAX >> shift) {
        config_reject(name, "a size such as 4096, 256KB, 64MB or 2GB");
        return false;
    }
    *value = number << shift;
    return true;
}

bool config_dimensions(const char *name, uint64_t value[3])
{
    const char *text = config_text(name);
    if (!text)
        return false;
    uint64_t sizes[3] = {1, 1, 1};
    for (int dimension = 0; dimension < 3; dimension++) {
        text = parse_number(text, &sizes[dimension]);
        if (!text || !sizes[dimension] || sizes[dimension] > UINT32_MAX)
            break;
        if (!*text) {
            memcpy(value, sizes, sizeof sizes);
            return true;
        }
        if (*text++ != ',')
            break;
    }
    config_reject(name, "one to three sizes, such as 128 or 16,8,1");
    return false;
}
