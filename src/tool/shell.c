#include "tool/shell.h"

#include <stdlib.h>
#include <string.h>

#include "os/program.h"
#include "tool/command.h"

static char *assign_in_sh(const char *name, const char *value)
{
    return text("export %s=%s", name, shell_word(value));
}

/* PowerShell also takes the typographic single quotes, U+2018 to U+201B, for quotes. Each is escaped by doubling. */
static char *assign_in_powershell(const char *name, const char *value)
{
    char *line = text("$env:%s = '%*s'", name, 2 * (int)strlen(value), ""), *end = strchr(line, '\'') + 1;
    for (const char *at = value; *at; at++) {
        if (*at == '\'')
            *end++ = *at;
        if (!strncmp(at, "\xe2\x80", 2) && at[2] && strchr("\x98\x99\x9a\x9b", at[2]))
            end = (char *)memcpy(end, at, 3) + 3;
        *end++ = *at;
    }
    stpcpy(end, "'");
    return line;
}

/* For `for /f`, which runs each line without looking into it again. */
static char *assign_in_cmd(const char *name, const char *value)
{
    return text("set \"%s=%s\"", name, value);
}

static const struct shell shells[] = {
    {"sh", assign_in_sh, {"eval \"$(", ")\""}},
    {"powershell", assign_in_powershell, {"", " | Invoke-Expression"}},
    {"cmd", assign_in_cmd, {"for /f \"delims=\" %i in ('", " --shell cmd') do %i"}},
};

const struct shell *shell_named(const char *name)
{
    for (size_t i = 0; i < sizeof shells / sizeof *shells; i++)
        if (!strcmp(shells[i].name, name ? name : OS_SHELL))
            return &shells[i];
    die(EXIT_USAGE, "\"%s\" is not a shell that this knows; they are sh, powershell and cmd", name);
}

char *shell_evaluation(const char *arguments)
{
    const struct shell *shell = shell_named(NULL);
    return text("%sweftcl %s%s", shell->evaluation[0], arguments, shell->evaluation[1]);
}
