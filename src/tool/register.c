/* Adds this install to the drivers that an ICD loader reads, or takes it out. Only weftcl's own entry is touched. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/registry.h"
#include "tool/command.h"
#include "tool/install.h"

static const char *in_system, *in_prefix, *in_folder, *for_fpga;

/* NULL stands for the Windows registry. */
static const char *chosen_folder(void)
{
    if (!!in_system + !!in_prefix + !!in_folder > 1)
        die(EXIT_USAGE, "give only one of --system, --prefix and --dir");
    if (in_folder)
        return in_folder;
    if (in_prefix)
        return text("%s%s", in_prefix, SYSTEM_VENDORS);
    return OS_HAS_REGISTRY ? NULL : SYSTEM_VENDORS;
}

static int report(bool succeeded, const char *verb, const char *entry)
{
    if (!succeeded) {
        bool needs_rights = errno == EACCES && !in_prefix && !in_folder;
        die(EXIT_FAILURE, "cannot %s %s: %s%s", verb, entry, strerror(errno),
            needs_rights ? "; run it as an administrator, or use --prefix, --dir or `weftcl env`" : "");
    }
    printf("%sed %s\n", verb, entry);
    return EXIT_SUCCESS;
}

static int run_register(char **operands)
{
    (void)operands;
    const char *folder = chosen_folder(), *library = for_fpga ? install_fpga_entry() : install_library();
    if (!folder)
        return report(os_registry_set_driver(for_fpga ? FPGA_ENTRY_NAME : LIBRARY_NAME, library), "register",
                      "HKLM\\" OS_REGISTRY_VENDORS);
    if (strchr(library, '\n'))
        die(EXIT_FAILURE, "%s has a line break, which no .icd file can hold; move the install", library);
    const char *entry = text("%s/%s", folder, for_fpga ? FPGA_ICD_FILE_NAME : ICD_FILE_NAME),
               *line = text("%s\n", library);
    bool written =
        os_folder_create(folder, OS_EVERYONE_READS) && os_file_replace(entry, line, strlen(line), OS_EVERYONE_READS);
    return report(written, "register", entry);
}

static int run_unregister(char **operands)
{
    (void)operands;
    const char *folder = chosen_folder();
    if (!folder)
        return report(os_registry_set_driver(for_fpga ? FPGA_ENTRY_NAME : LIBRARY_NAME, NULL), "unregister",
                      "HKLM\\" OS_REGISTRY_VENDORS);
    const char *entry = text("%s/%s", folder, for_fpga ? FPGA_ICD_FILE_NAME : ICD_FILE_NAME);
    bool removed = os_file_remove(entry);
    if (removed || errno != ENOENT)
        return report(removed, "unregister", entry);
    printf("nothing to unregister: there is no %s\n", entry);
    return EXIT_SUCCESS;
}

#define PLACE_FLAGS                                                                                     \
    {                                                                                                   \
        {"system", NULL, "for the whole system (the default)", &in_system},                             \
        {"prefix", "PREFIX", "in PREFIX" SYSTEM_VENDORS ", as a conda environment has it", &in_prefix}, \
        {"dir", "FOLDER", "in FOLDER, for use with OCL_ICD_VENDORS", &in_folder},                       \
        {"fpga", NULL, "the FPGA emulator's entry, not the CPU's", &for_fpga},                          \
    }

const struct command register_command = {
    .name = "register",
    .summary = "Make the ICD loader find this install",
    .flags = PLACE_FLAGS,
    .run = run_register,
};

const struct command unregister_command = {
    .name = "unregister",
    .summary = "Take weftcl out of the ICD loader's drivers",
    .flags = PLACE_FLAGS,
    .run = run_unregister,
};
