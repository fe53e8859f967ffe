/* Prints the variables that select this install without registering it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/path.h"
#include "os/program.h"
#include "os/registry.h"
#include "tool/clients.h"
#include "tool/command.h"
#include "tool/install.h"
#include "tool/json.h"
#include "tool/loader.h"
#include "tool/shell.h"

static const char *as_json, *keeps_others, *shell_name;

static void print_variable(const char *name, const char *value)
{
    if (as_json)
        json_string(name, value);
    else
        puts(shell_named(shell_name)->assignment(name, value));
}

static const char *enclosed(const char *list)
{
    return text(OS_LIST_SEPARATOR "%s" OS_LIST_SEPARATOR, list);
}

static void print_search_path(const char *name, const char *entry)
{
    const char *rest = getenv(name);
    if (!rest || !*rest)
        print_variable(name, entry);
    else if (strstr(enclosed(rest), enclosed(entry)))
        print_variable(name, rest);
    else
        print_variable(name, text("%s" OS_LIST_SEPARATOR "%s", entry, rest));
}

static void print_selection(const char *library)
{
    for (const char *const *name = loader_selectors; *name; name++)
        print_variable(*name, library);
    /* DPC++ hides every CPU runtime but Intel's unless its allow-list is empty. */
    print_variable("SYCL_DEVICE_ALLOWLIST", "");
    /* What counts is the loader that other programs find, not one that was chosen for this command. */
    unsetenv("WEFTCL_LOADER");
    if (!loader_open() && loader.bundled)
        print_search_path("LD_LIBRARY_PATH", folder_of(loader.path));
}

/* The bundled loader is not offered: it ignores this variable, and would displace the loader that dpnp brings. */
static void print_addition(const char *library)
{
    print_search_path("OCL_ICD_FILENAMES", library);
    print_variable("SYCL_DEVICE_ALLOWLIST", SYCL_ALLOWLIST);
}

static int run_env(char **operands)
{
    (void)operands;
    const char *library = install_library();
    if (strstr(library, OS_LIST_SEPARATOR))
        die(EXIT_FAILURE, "%s has a %s, which no search path can hold; move the install, or use `weftcl register`",
            library, *OS_LIST_SEPARATOR == ':' ? "colon" : "semicolon");
    if (os_registry_is_sole_source())
        fputs("weftcl: the ICD loader ignores these in an elevated process; there, run `weftcl register`\n", stderr);
    /* A POSIX shell would keep a carriage return. */
    os_output_unbuffer();
    if (as_json)
        json_open(NULL, '{');
    /* No variable hides the drivers of a registry. */
    if (keeps_others || OS_HAS_REGISTRY)
        print_addition(library);
    else
        print_selection(library);
    print_search_path("PATH", install_tool_folder());
    if (as_json)
        json_close('}');
    return EXIT_SUCCESS;
}

const struct command env_command = {
    .name = "env",
    .summary = "Print shell lines that select this install, for eval \"$(weftcl env)\" or Invoke-Expression",
    .flags = {{"keep-others", NULL, "hide no other driver, and make this the CPU device of SYCL programs",
               &keeps_others},
              {"shell", "NAME", "sh, powershell or cmd; by default " OS_SHELL, &shell_name},
              {"json", NULL, "print the variables as a JSON object", &as_json}},
    .run = run_env,
};
