#include "tool/smoke/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "os/registry.h"
#include "tool/command.h"
#include "tool/install.h"
#include "tool/report.h"

enum { UNWRITTEN_BYTE = 0x35, LAUNCHES_PER_CHECK = 2 };

/* The second group size of each pair is no multiple of any vector, or is smaller than one. */
static const struct shape_sizes {
    size_t global[2];
    size_t local[LAUNCHES_PER_CHECK][2];
} shapes[] = {
    [SHAPE_LINE] = {{ITEMS, 1}, {{64, 1}, {20, 1}}},
    [SHAPE_POWER_OF_TWO_GROUPS] = {{ITEMS, 1}, {{64, 1}, {4, 1}}},
    [SHAPE_PLANE] = {{COLUMNS, ROWS}, {{COLUMNS, 2}, {5, 3}}},
};

static const char prelude[] = "#define ID get_global_id(0)\n"
                              "float unit(uint word) { return (word >> 8) * 0x1p-24f; }\n";

static bool is_on_fpga;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_mem arguments[3];
static uint32_t input[INPUT_WORDS];

static void require(cl_int error, const char *call)
{
    if (error != CL_SUCCESS)
        die(EXIT_FAILURE, "%s failed with error %d; see `weftcl doctor`", call, error);
}

static void create_arguments(void)
{
    /* Xorshift repeats no word, which the sorting checks rely on. */
    uint32_t state = 2463534242;
    for (size_t i = 0; i < INPUT_WORDS; i++) {
        state ^= state << 13;
        state ^= state >> 17;
        input[i] = state ^= state << 5;
    }

    cl_int error;
    cl_mem_flags copied = CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR;
    arguments[0] = loader.clCreateBuffer(context, copied, sizeof input, input, &error);
    require(error, "clCreateBuffer");
    arguments[1] = loader.clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(union output), NULL, &error);
    require(error, "clCreateBuffer");
    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    cl_image_desc description = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = COLUMNS, .image_height = ROWS};
    arguments[2] = loader.clCreateImage(context, copied, &format, &description, input, &error);
    require(error, "clCreateImage");
}

static void use_device(bool wants_fpga)
{
    is_on_fpga = wants_fpga;
    const char *library = install_library();
    cl_platform_id platform;
    const char *listed = loader_weftcl(library, wants_fpga, &platform);
    if (!listed || strcmp(listed, library) != 0)
        die(EXIT_FAILURE, "%s does not load %s; %s", loader.path, library,
            os_registry_is_sole_source() ? "in an elevated process that takes `weftcl register`"
                                         : "see `weftcl doctor`");

    cl_int error;
    require(loader.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
    context = loader.clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    require(error, "clCreateContext");
    queue = loader.clCreateCommandQueueWithProperties(context, device, NULL, &error);
    require(error, "clCreateCommandQueueWithProperties");
    create_arguments();
}

void device_open(void)
{
    const char *library = install_library();
    for (const char *const *name = loader_selectors; *name; name++)
        setenv(*name, library, true);
    setenv("CL_CONFIG_DEVICES", "cpu,fpga-emu", true);
    const char *failure = loader_open();
    if (failure)
        die(EXIT_FAILURE, "%s", failure);
    use_device(false);
}

const char *device_text(cl_device_info name)
{
    char value[256];
    require(loader.clGetDeviceInfo(device, name, sizeof value, value, NULL), "clGetDeviceInfo");
    return text("%s", value);
}

static const char *build_failure(cl_program program, cl_int error)
{
    static char log[1 << 16];
    log[0] = '\0';
    loader.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    return text("error %d: %.*s", error, (int)strcspn(log, "\n"), log);
}

static bool is_close(double value, double expected, double tolerance)
{
    return fabs(value - expected) <= tolerance * (1 + fabs(expected));
}

static const char *difference(const union output *out, const union output *expected, enum comparison comparison)
{
    for (size_t i = 0; i < sizeof out->words / sizeof *out->words; i++) {
        if (comparison == COMPARE_BITS && out->words[i] != expected->words[i])
            return text("word %zu is %#x, not %#x", i, out->words[i], expected->words[i]);
        if (comparison == COMPARE_FLOATS && !is_close(out->floats[i], expected->floats[i], 1e-5))
            return text("float %zu is %.9g, not %.9g", i, out->floats[i], expected->floats[i]);
        if (comparison == COMPARE_DOUBLES && !is_close(out->doubles[i / 2], expected->doubles[i / 2], 1e-13))
            return text("double %zu is %.17g, not %.17g", i / 2, out->doubles[i / 2], expected->doubles[i / 2]);
    }
    return NULL;
}

static cl_int run_kernel(cl_kernel kernel, const size_t global[2], const size_t local[2], union output *out)
{
    cl_uint dimensions = global[1] > 1 ? 2 : 1;
    cl_int error = loader.clEnqueueWriteBuffer(queue, arguments[1], CL_TRUE, 0, sizeof *out, out, 0, NULL, NULL);
    if (!error)
        error = loader.clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, 0, NULL, NULL);
    return error ? error : loader.clEnqueueReadBuffer(queue, arguments[1], CL_TRUE, 0, sizeof *out, out, 0, NULL, NULL);
}

static const char *launch_and_compare(const struct check *check, cl_program program, cl_kernel kernel,
                                      const size_t local[2])
{
    static union output out, expected;
    memset(&out, UNWRITTEN_BYTE, sizeof out);
    expected = out;

    size_t sub_group_size;
    cl_int error = loader.clGetKernelSubGroupInfo(kernel, device, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE,
                                                  2 * sizeof *local, local, sizeof(size_t), &sub_group_size, NULL);
    if (!error)
        error = run_kernel(kernel, shapes[check->shape].global, local, &out);
    if (error)
        return build_failure(program, error);

    struct launch launch = {input, (uint32_t)(local[0] * local[1]), (uint32_t)sub_group_size};
    for (uint32_t id = 0; id < ITEMS; id++)
        check->expect(&launch, id, &expected);
    const char *wrong = difference(&out, &expected, check->comparison);
    return wrong ? text(WRONG_RESULT " in groups of %zux%zu: %s", local[0], local[1], wrong) : NULL;
}

const char *device_run_check(const struct check *check)
{
    if (check->is_for_fpga != is_on_fpga)
        use_device(check->is_for_fpga);
    cl_int error;
    const char *sources[] = {prelude, check->source};
    cl_program program = loader.clCreateProgramWithSource(context, 2, sources, NULL, &error);
    require(error, "clCreateProgramWithSource");
    const char *options =
        text("-cl-std=CL3.0 -DCOLUMNS=%d -DROWS=%d -DITEMS=%d -DINPUT_WORDS=%d", COLUMNS, ROWS, ITEMS, INPUT_WORDS);
    error = loader.clBuildProgram(program, 1, &device, options, NULL, NULL);
    cl_kernel kernel = error ? NULL : loader.clCreateKernel(program, "check", &error);
    if (error)
        return build_failure(program, error);

    cl_uint count;
    require(loader.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL), "clGetKernelInfo");
    for (cl_uint i = 0; i < count; i++)
        require(loader.clSetKernelArg(kernel, i, sizeof(cl_mem), &arguments[i]), "clSetKernelArg");

    const char *failure = NULL;
    for (int i = 0; i < LAUNCHES_PER_CHECK && !failure; i++)
        failure = launch_and_compare(check, program, kernel, shapes[check->shape].local[i]);
    return failure;
}
