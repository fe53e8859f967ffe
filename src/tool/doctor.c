/* Follows the path from the ICD loader to the device, and says where it breaks and how to mend it. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/module.h"
#include "os/path.h"
#include "os/program.h"
#include "os/registry.h"
#include "runtime/config.h"
#include "tool/clients.h"
#include "tool/command.h"
#include "tool/install.h"
#include "tool/json.h"
#include "tool/loader.h"
#include "tool/shell.h"

#include <CL/cl_ext.h>

enum level { LEVEL_OK, LEVEL_NOTE, LEVEL_WARNING, LEVEL_ERROR };

struct loader_traits {
    bool is_ocl_icd;
    bool reads_filenames;
    /* It joins a folder and a file's name with nothing between them. */
    bool needs_final_slash;
};

static const char *as_json;
static bool found_error;

/* `remedy` may be NULL. */
static void report(enum level level, const char *subject, const char *message, const char *remedy)
{
    static const char *const names[] = {"ok", "note", "warning", "error"};
    found_error |= level == LEVEL_ERROR;
    if (as_json) {
        json_open(NULL, '{');
        json_string("level", names[level]);
        json_string("subject", subject);
        json_string("message", message);
        json_string("remedy", remedy);
        json_close('}');
    } else {
        printf("%-8s %s: %s\n", names[level], subject, message);
        if (remedy)
            printf("%-8s to mend: %s\n", "", remedy);
    }
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* The step that selects this install, given the arguments that it would have in a shell. */
static const char *selection(const char *arguments)
{
    return os_registry_is_sole_source() ? "weftcl register" : shell_evaluation(arguments);
}

static bool is_folder(const char *path)
{
    struct os_file_info info;
    return os_file_info(path, &info) && info.is_folder;
}

static bool ends_with(const char *name, const char *suffix)
{
    size_t length = strlen(name), suffix_length = strlen(suffix);
    return length >= suffix_length && !strcmp(name + length - suffix_length, suffix);
}

static bool check_loads(enum level level, const char *subject, const char *path)
{
    if (os_module_load(path))
        return true;
    const char *cause = text("%s", os_module_error());
    const char *remedy = "install the file named there, or put its folder on LD_LIBRARY_PATH";
    if (strstr(cause, "version `"))
        remedy = "the library named there is too old: update it, or take an older copy of it off LD_LIBRARY_PATH";
    if (OS_HAS_REGISTRY)
        remedy = "install what it needs, such as Microsoft's Visual C++ runtime";
    report(level, subject, cause, remedy);
    return false;
}

static void check_install(void)
{
    const char *library = install_library();
    if (check_loads(LEVEL_ERROR, "library", library))
        report(LEVEL_OK, "library", library, NULL);

    config_open(install_beside_library("cl.cfg"));
    const char *chosen = config_text("WEFTCL_COMPILER");
    const char *compiler = chosen ? chosen : install_private_file("weftcl-compiler" OS_PROGRAM_SUFFIX);
    if (os_program_is_runnable(compiler))
        report(LEVEL_OK, "compiler", compiler, NULL);
    else
        report(LEVEL_ERROR, "compiler", text("%s: %s", compiler, cause_of_failure()),
               chosen ? "unset WEFTCL_COMPILER, also in cl.cfg" : "install weftcl again, keeping the files' modes");

    if (check_loads(LEVEL_WARNING, "threads", install_private_file("libweftcl-tbb" OS_MODULE_SUFFIX)))
        report(LEVEL_OK, "threads", "oneTBB loads", NULL);
}

static unsigned long release_number(const char *version)
{
    unsigned long number = 0;
    for (int part = 0; part < 3; part++) {
        char *end;
        number = number * 1000 + strtoul(version, &end, 10);
        version = *end == '.' ? end + 1 : end;
    }
    return number;
}

static struct loader_traits check_loader(void)
{
    char name[128] = "Khronos OpenCL ICD Loader", version[64] = "(old)";
    /* Every ocl-icd answers this, and the Khronos loader since 2022. */
    clGetICDLoaderInfoOCLICD_fn query =
        (clGetICDLoaderInfoOCLICD_fn)loader.clGetExtensionFunctionAddress("clGetICDLoaderInfoOCLICD");
    if (query) {
        query(CL_ICDL_NAME, sizeof name, name, NULL);
        query(CL_ICDL_VERSION, sizeof version, version, NULL);
    }
    bool is_ocl_icd = !strstr(name, "Khronos");
    report(LEVEL_OK, "loader", text("%s, %s %s", loader.path, is_ocl_icd ? "ocl-icd" : name, version), NULL);
    if (loader.bundled)
        report(LEVEL_WARNING, "loader", "the system has no libOpenCL.so.1, so other programs will not start",
               "run eval \"$(weftcl env)\", which offers them the bundled one, or install ocl-icd");
    return (struct loader_traits){is_ocl_icd, !is_ocl_icd || release_number(version) >= release_number("2.3.5"),
                                  !query};
}

/* A conda environment's loader reads that environment's folder and not the system's. */
static const char *default_vendors(void)
{
    const char *prefix = folder_of(folder_of(loader.path));
    return is_folder(text("%s/conda-meta", prefix)) ? text("%s%s", prefix, SYSTEM_VENDORS) : SYSTEM_VENDORS;
}

/* Returns the folder, .icd file or library that the loader takes its drivers from. */
static const char *check_variables(struct loader_traits traits)
{
    const char *vendors = variable("OCL_ICD_VENDORS"), *vendor_path = variable("OPENCL_VENDOR_PATH");
    const char *filenames = variable("OCL_ICD_FILENAMES");
    const char *remedy = "run eval \"$(weftcl env)\", which suits both loaders";
    bool both_name_the_same = vendors && filenames && !strcmp(vendors, filenames);

    const char *folder = vendor_path && traits.is_ocl_icd ? vendor_path : default_vendors();
    /* ocl-icd looks for a bare name in its folder first. */
    if (vendors && traits.is_ocl_icd && ends_with(vendors, ".icd") && !strchr(vendors, '/') &&
        exists(text("%s/%s", folder, vendors))) {
        vendors = text("%s/%s", folder, vendors);
        vendor_path = NULL;
    }

    if (filenames && !traits.reads_filenames && !both_name_the_same)
        report(LEVEL_WARNING, "OCL_ICD_FILENAMES", "is ignored by ocl-icd before 2.3.5", remedy);
    if (vendor_path && (vendors || !traits.is_ocl_icd))
        report(LEVEL_WARNING, "OPENCL_VENDOR_PATH",
               traits.is_ocl_icd ? "is ignored while OCL_ICD_VENDORS is set" : "is ignored by the Khronos loader",
               remedy);
    if (vendors && !traits.is_ocl_icd && !is_folder(vendors) && !both_name_the_same)
        report(LEVEL_WARNING, "OCL_ICD_VENDORS", "is not a folder, and the Khronos loader takes nothing else", remedy);

    return vendors ? vendors : folder;
}

static void check_icd_file(const char *path)
{
    const char *rewrite = text("weftcl register --dir %s", shell_word(folder_of(path)));
    bool is_ours = !strcmp(os_path_name(path), ICD_FILE_NAME);
    const char *remedy = is_ours ? rewrite : "correct the file, or remove it";
    size_t size;
    char *library = os_file_read(path, &size);
    if (!library) {
        report(LEVEL_WARNING, path, cause_of_failure(), remedy);
        return;
    }
    size_t length = strcspn(library, "\n");
    bool has_zero_byte = length < size && !library[length];
    library[length] = 0;
    if (has_zero_byte)
        report(LEVEL_WARNING, path, "has zero bytes, as UTF-16 does, and loaders read only UTF-8", remedy);
    else if (!*library)
        report(LEVEL_WARNING, path, "is empty", remedy);
    else if (strchr(library, '\r') || !strncmp(library, "\xef\xbb\xbf", 3))
        report(LEVEL_WARNING, path, "has a carriage return or byte order mark, which loaders take for part of the name",
               remedy);
    else if (isblank((unsigned char)library[0]) || isblank((unsigned char)library[length - 1]))
        report(LEVEL_WARNING, path, "has white space around the name, which loaders take for part of it", remedy);
    else if (library[0] == '/' && !exists(library))
        report(LEVEL_WARNING, path, text("is stale: it names %s, which does not exist", library), remedy);
    else if (check_loads(LEVEL_WARNING, path, library))
        report(LEVEL_OK, path, library, NULL);
}

static void check_folder_entry(void *folder, const char *name)
{
    if (ends_with(name, ".icd"))
        check_icd_file(text("%s/%s", (const char *)folder, name));
}

static void check_drivers(const char *source)
{
    if (ends_with(source, ".icd"))
        check_icd_file(source);
    else if (is_folder(source))
        os_folder_list(source, check_folder_entry, (void *)source);
    else if (strstr(source, ".so"))
        check_loads(LEVEL_WARNING, "OCL_ICD_VENDORS", source);
    else /* The loader in PyOpenCL's wheel does without the system's folder. */
        report(strcmp(source, SYSTEM_VENDORS) != 0 ? LEVEL_WARNING : LEVEL_NOTE, source,
               "the loader looks for drivers here, but there is no such folder", NULL);
}

static bool lacks_final_slash(struct loader_traits traits)
{
    const char *vendors = variable("OCL_ICD_VENDORS");
    return traits.needs_final_slash && vendors && is_folder(vendors) && !ends_with(vendors, "/");
}

static void check_device(const char *listed, cl_platform_id platform, const char *remedy)
{
    if (strcmp(listed, install_library()) != 0)
        report(LEVEL_WARNING, "platform", text("the loader finds another install, %s", listed), remedy);

    cl_device_id device;
    char name[256];
    if (loader.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS &&
        loader.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL) == CL_SUCCESS)
        report(LEVEL_OK, "device", name, NULL);
    else
        report(LEVEL_ERROR, "device", "there is none, because this CPU cannot run the chosen target",
               "unset WEFTCL_TARGET and CL_CONFIG_CPU_TARGET_ARCH, also in cl.cfg");
}

/* `absence` is how bad it is if this loader does not list weftcl. */
static void check_icd_files(struct loader_traits traits, enum level absence)
{
    const char *source = check_variables(traits);
    check_drivers(source);
    cl_platform_id platform;
    const char *listed = loader_weftcl(install_library(), false, &platform);
    const char *remedy = "eval \"$(weftcl env)\"";
    if (is_folder(source) || !variable("OCL_ICD_VENDORS"))
        remedy = text("weftcl register --dir %s, or %s", shell_word(source), remedy);
    if (!listed && lacks_final_slash(traits)) {
        report(absence, "OCL_ICD_VENDORS",
               "has no final slash, without which this old loader opens no file in the folder",
               text("export OCL_ICD_VENDORS=%s", shell_word(text("%s/", source))));
        if (exists(text("%s/%s", source, ICD_FILE_NAME)))
            return;
    }
    if (!listed) {
        report(absence, "platform", text("the loader reads %s and finds no weftcl there", source), remedy);
        return;
    }
    check_device(listed, platform, remedy);
}

static void check_registry_entry(const char *library, bool is_enabled)
{
    bool is_ours = !strcmp(os_path_name(library), LIBRARY_NAME);
    const char *remedy =
        is_ours ? "weftcl register" : "correct the value in HKLM\\" OS_REGISTRY_VENDORS ", or remove it";
    if (!is_enabled)
        report(is_ours ? LEVEL_WARNING : LEVEL_NOTE, library, "is turned off: its value is not a DWORD of 0",
               is_ours ? remedy : NULL);
    else if (os_path_is_absolute(library) && !exists(library))
        report(LEVEL_WARNING, library, "is stale: it is registered, but does not exist", remedy);
    else if (check_loads(LEVEL_WARNING, library, library))
        report(LEVEL_OK, "registry", library, NULL);
}

/* The same as check_icd_files(), on Windows. */
static void check_registry(enum level absence)
{
    os_registry_list_drivers(check_registry_entry);
    if (variable("OCL_ICD_VENDORS"))
        report(LEVEL_NOTE, "OCL_ICD_VENDORS", "is ignored on Windows", NULL);
    cl_platform_id platform;
    const char *listed = loader_weftcl(install_library(), false, &platform);
    if (variable("OCL_ICD_FILENAMES") && os_registry_is_sole_source())
        report(listed ? LEVEL_NOTE : LEVEL_WARNING, "OCL_ICD_FILENAMES", "is ignored in an elevated process", NULL);
    if (listed)
        check_device(listed, platform, selection("env"));
    else
        report(absence, "platform", "the loader finds no weftcl in the registry or in OCL_ICD_FILENAMES",
               selection("env"));
}

static bool is_weftcl(struct choice choice)
{
    return choice.device && !strncmp(choice.device, "weftcl", strlen("weftcl"));
}

static void report_choice(const char *client, const char *chooser, struct choice choice, const char *remedy)
{
    const char *message =
        text("%s gets %s (asked %s)", chooser, choice.device ? choice.device : "no device", choice.program);
    if (is_weftcl(choice))
        report(LEVEL_OK, client, message, NULL);
    else
        report(LEVEL_WARNING, client, message, remedy);
}

static void check_pyopencl(struct choice choice)
{
    const char *choosing = shell_named(NULL)->assignment("PYOPENCL_CTX", "weftcl");
    if (choice.program)
        report_choice("PyOpenCL", "create_some_context()", choice,
                      choice.device || variable("PYOPENCL_CTX") ? choosing : selection("env"));
}

static void check_sycl(struct choice choice)
{
    const char *remedy = text("%s, which sets SYCL_DEVICE_ALLOWLIST", shell_evaluation("env --keep-others"));
    const char *list = getenv("SYCL_DEVICE_ALLOWLIST");
    if (list && !strcmp(list, SYCL_ALLOWLIST))
        remedy = OS_HAS_REGISTRY ? selection("env")
                                 : "eval \"$(weftcl env)\", which suits every loader but hides other OpenCL drivers";
    if (variable("ONEAPI_DEVICE_SELECTOR"))
        remedy = text("unset ONEAPI_DEVICE_SELECTOR, or %s", remedy);
    if (choice.program)
        report_choice("SYCL", "a CPU selector", choice, remedy);
    else if (!list || (*list && !strstr(list, "weftcl")))
        report(LEVEL_NOTE, "SYCL", "there is no dpctl or sycl-ls to ask; DPC++'s own allow-list hides weftcl", remedy);
}

static int run_doctor(char **operands)
{
    (void)operands;
    install_library();
    if (as_json) {
        json_open(NULL, '{');
        json_open("findings", '[');
    }
    check_install();
    /* Before a loader or a driver in this process can change the environment. */
    struct choice pyopencl = clients_ask_pyopencl(), sycl = clients_ask_sycl();
    const char *failure = loader_open();
    if (failure) {
        report(LEVEL_ERROR, "loader", failure,
               OS_HAS_REGISTRY ? "install weftcl again, or name a loader in WEFTCL_LOADER"
                               : "install ocl-icd, or name a loader in WEFTCL_LOADER");
    } else {
        struct loader_traits traits = check_loader();
        /* dpnp brings a loader of its own, which may be the only one in use. */
        enum level absence = is_weftcl(sycl) ? LEVEL_WARNING : LEVEL_ERROR;
        if (OS_HAS_REGISTRY)
            check_registry(absence);
        else
            check_icd_files(traits, absence);
    }
    check_pyopencl(pyopencl);
    check_sycl(sycl);
    if (as_json) {
        json_close(']');
        json_bool("healthy", !found_error);
        json_close('}');
    }
    return found_error ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Say which runtime programs will get, and why if it is not this one",
    .flags = {{"json", NULL, "print the findings as JSON", &as_json}},
    .run = run_doctor,
};
