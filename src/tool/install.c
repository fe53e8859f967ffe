#include "tool/install.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "os/module.h"
#include "os/path.h"
#include "tool/command.h"

const char *install_tool_folder(void)
{
    const char *folder = os_module_folder();
    if (!folder)
        die(EXIT_FAILURE, "cannot tell where this program is installed: %s", strerror(errno));
    return folder;
}

const char *install_beside_library(const char *name)
{
    return text("%s/%s/%s", install_tool_folder(), LIBDIR_FROM_BINDIR, name);
}

const char *install_private_file(const char *name)
{
    return install_beside_library(text("weftcl/%s", name));
}

static const char *find_library(const char *name)
{
    const char *expected = install_beside_library(name);
    const char *path = os_path_real(expected);
    if (!path)
        die(EXIT_FAILURE, "%s: %s; install weftcl again", expected, strerror(errno));
    return path;
}

const char *install_library(void)
{
    return find_library(LIBRARY_NAME);
}

const char *install_fpga_entry(void)
{
    return find_library(FPGA_ENTRY_NAME);
}
