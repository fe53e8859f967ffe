#include "tool/clients.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/module.h"
#include "os/program.h"
#include "tool/command.h"
#include "tool/install.h"

/* The program of this install's own environment, active or not, or else the one on PATH. */
static const char *find_program(const char *name)
{
    const char *beside = text("%s/%s" OS_PROGRAM_SUFFIX, install_tool_folder(), name);
    return os_program_is_runnable(beside) ? beside : name;
}

/* The output's first line that starts with `sign` shows that the client is there, and one with `answer` its device. */
static struct choice ask(const char *const *command, const char *sign, const char *answer)
{
    struct os_child child;
    struct choice choice = {0};
    if (!os_program_open(&child, command))
        return choice;
    for (char line[1024]; fgets(line, sizeof line, child.output);) {
        line[strcspn(line, "\n")] = '\0';
        if (!strncmp(line, sign, strlen(sign)))
            choice.program = command[0];
        else if (!strncmp(line, answer, strlen(answer)))
            choice.device = text("%s", line + strlen(answer));
    }
    os_program_close(&child);
    return choice;
}

/* `choosing` sets `platform` and `device`. */
static struct choice ask_python(const char *module, const char *choosing)
{
    const char *chosen = getenv("WEFTCL_PYTHON");
    /* The empty entry of the path would import from the current folder. */
    const char *code = text("import sys; sys.path = [entry for entry in sys.path if entry]; import %s; "
                            "print('installed', flush=True); %s; print(f'chose {platform.name}, {device.name}')",
                            module, choosing);
    const char *python = chosen && *chosen ? chosen : find_program(OS_PYTHON);
    return ask((const char *[]){python, "-c", code, NULL}, "installed", "chose ");
}

struct choice clients_ask_pyopencl(void)
{
    return ask_python("pyopencl",
                      "device = pyopencl.create_some_context(False).devices[0]; platform = device.platform");
}

struct choice clients_ask_sycl(void)
{
    struct choice choice = ask_python("dpctl", "device = dpctl.select_cpu_device(); platform = device.sycl_platform");
    if (choice.program)
        return choice;
    return ask((const char *[]){find_program("sycl-ls"), "--verbose", NULL},
               "Platforms:", "cpu_selector()          : cpu, ");
}
