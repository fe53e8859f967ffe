#include "tool/command.h"

#include <errno.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/path.h"

void die(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("weftcl: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

char *text(const char *format, ...)
{
    char *result;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&result, format, arguments);
    va_end(arguments);
    if (length < 0)
        die(EXIT_FAILURE, "out of memory");
    return result;
}

char *folder_of(const char *path)
{
    int length = (int)(os_path_name(path) - path);
    while (length > 1 && os_path_is_separator(path[length - 1]))
        length--;
    return length ? text("%.*s", length, path) : text(".");
}

bool exists(const char *path)
{
    return os_file_info(path, &(struct os_file_info){0});
}

char *shell_word(const char *word)
{
    const char *quote = strchr(word, '\'');
    return quote ? text("'%.*s'\\'%s", (int)(quote - word), word, shell_word(quote + 1)) : text("'%s'", word);
}

static void print_help(const struct command *command)
{
    printf("usage: weftcl %s [FLAGS] %s\n\n%s.\n\n", command->name, command->operands ? command->operands : "",
           command->summary);
    for (const struct flag *flag = command->flags; flag->name; flag++)
        printf("  --%-16s%s\n", text("%s %s", flag->name, flag->value_name ? flag->value_name : ""), flag->help);
    printf("  --%-16s%s\n", "help", "show this text");
}

int command_run(const struct command *command, int count, char **words)
{
    if (command->forwards_flags)
        return command->run(words + 1);

    struct option options[COMMAND_MAX_FLAGS + 1] = {{"help", no_argument, NULL, 'h'}};
    for (int i = 0; command->flags[i].name; i++) {
        const struct flag *flag = &command->flags[i];
        options[i + 1] = (struct option){flag->name, flag->value_name ? required_argument : no_argument, NULL, i};
    }

    words[0] = text("weftcl %s", command->name);
    for (int found; (found = getopt_long(count, words, "h", options, NULL)) != -1;) {
        if (found == '?')
            die(EXIT_USAGE, "see `%s --help`", words[0]);
        if (found == 'h') {
            print_help(command);
            return EXIT_SUCCESS;
        }
        const struct flag *flag = &command->flags[found];
        if (flag->value_name && !*optarg)
            die(EXIT_USAGE, "--%s needs a value", flag->name);
        *flag->value = flag->value_name ? optarg : flag->name;
    }
    if (optind < count && !command->operands)
        die(EXIT_USAGE, "%s does not take \"%s\"; see `%s --help`", command->name, words[optind], words[0]);
    return command->run(words + optind);
}

const char *cause_of_failure(void)
{
    return strerror(errno);
}
