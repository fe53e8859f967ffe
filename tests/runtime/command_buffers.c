/* cl_khr_command_buffer and its mutable dispatch. */
#include <string.h>

#include "client.h"

#define NO_SYNC 0, NULL, NULL, NULL

enum { COUNT = 8, BYTES = COUNT * sizeof(int), STATE_FINALIZED = 2 };

static const char add_source[] = "kernel void add(global int *a, int n) { a[get_global_id(0)] += n; }";

static cl_command_buffer_khr buffer_with(cl_command_buffer_flags_khr flags)
{
    cl_command_buffer_properties_khr properties[] = {CL_COMMAND_BUFFER_FLAGS_KHR, flags, 0};
    cl_command_buffer_khr buffer = EXTENSION(clCreateCommandBufferKHR)(1, &queue, properties, &error);
    SUCCEEDS(error);
    return buffer;
}

static cl_int enqueue(cl_command_buffer_khr buffer, cl_event after)
{
    return EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, buffer, after != NULL, after ? &after : NULL, NULL);
}

static cl_int record_launch(cl_command_buffer_khr buffer, cl_kernel kernel, size_t size, cl_mutable_command_khr *handle)
{
    return EXTENSION(clCommandNDRangeKernelKHR)(buffer, NULL, NULL, kernel, 1, NULL, &size, NULL, 0, NULL, NULL,
                                                handle);
}

static bool holds(cl_mem memory, const int expected[COUNT])
{
    int values[COUNT];
    SUCCEEDS(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, BYTES, values, NO_EVENTS));
    return memcmp(values, expected, BYTES) == 0;
}

static void replays(void)
{
    cl_mem a = zeroed_buffer(BYTES);
    cl_mem b = zeroed_buffer(BYTES);
    cl_kernel add = kernel_from(add_source);
    cl_command_buffer_khr buffer = buffer_with(0);
    SUCCEEDS(clSetKernelArg(add, 0, sizeof a, &a));
    SUCCEEDS(
        EXTENSION(clCommandFillBufferKHR)(buffer, NULL, NULL, a, &(int){1000}, sizeof(int), 0, sizeof(int), NO_SYNC));
    for (int n = 1; n <= 40; n++) {
        SUCCEEDS(clSetKernelArg(add, 1, sizeof n, &n));
        SUCCEEDS(record_launch(buffer, add, 2, NULL));
    }
    cl_sync_point_khr point;
    SUCCEEDS(EXTENSION(clCommandBarrierWithWaitListKHR)(buffer, NULL, NULL, 0, NULL, &point, NULL));
    SUCCEEDS(EXTENSION(clCommandCopyBufferKHR)(buffer, NULL, NULL, a, b, 0, 8, 8, 1, &point, NULL, NULL));
    SUCCEEDS(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    CHECK(holds(b, (int[COUNT]){0}));

    cl_event gate = user_event();
    SUCCEEDS(enqueue(buffer, gate));
    SUCCEEDS(enqueue(buffer, NULL));
    SUCCEEDS(clReleaseKernel(add));
    SUCCEEDS(clReleaseMemObject(a));
    SUCCEEDS(EXTENSION(clReleaseCommandBufferKHR)(buffer));
    SUCCEEDS(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(holds(b, (int[COUNT]){0, 0, 1820, 1640}));
}

/* A row of four pixels travels through every other kind of command. */
static void images_and_pointers(void)
{
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 1};
    cl_image_format format = {CL_R, CL_SIGNED_INT32};
    cl_mem first = clCreateImage(context, 0, &format, &shape, NULL, &error);
    cl_mem second = clCreateImage(context, 0, &format, &shape, NULL, &error);
    int host[COUNT] = {1, 2};
    cl_mem a = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, host, &error);
    cl_mem b = zeroed_buffer(BYTES);
    const size_t origin[] = {0, 0, 0};
    const size_t row[] = {4, 1, 1};

    cl_command_buffer_khr buffer = buffer_with(0);
    SUCCEEDS(
        EXTENSION(clCommandSVMMemFillKHR)(buffer, NULL, NULL, &host[2], &(int){3}, sizeof(int), sizeof(int), NO_SYNC));
    SUCCEEDS(EXTENSION(clCommandSVMMemcpyKHR)(buffer, NULL, NULL, &host[3], &host[1], sizeof(int), NO_SYNC));
    SUCCEEDS(EXTENSION(clCommandCopyBufferToImageKHR)(buffer, NULL, NULL, a, first, 0, origin, row, NO_SYNC));
    SUCCEEDS(
        EXTENSION(clCommandFillImageKHR)(buffer, NULL, NULL, first, (int[4]){9}, origin, (size_t[]){1, 1, 1}, NO_SYNC));
    SUCCEEDS(EXTENSION(clCommandCopyImageKHR)(buffer, NULL, NULL, first, second, origin, origin, row, NO_SYNC));
    SUCCEEDS(EXTENSION(clCommandCopyImageToBufferKHR)(buffer, NULL, NULL, second, a, origin, row, 16, NO_SYNC));
    SUCCEEDS(EXTENSION(clCommandCopyBufferRectKHR)(buffer, NULL, NULL, a, b, (size_t[]){16, 0, 0}, origin,
                                                   (size_t[]){8, 2, 1}, 8, 0, 16, 0, NO_SYNC));
    SUCCEEDS(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    SUCCEEDS(enqueue(buffer, NULL));
    CHECK(holds(b, (int[COUNT]){9, 2, 0, 0, 3, 2}));
}

static cl_int update(cl_command_buffer_khr buffer, cl_mutable_dispatch_config_khr config)
{
    cl_command_buffer_update_type_khr type = CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR;
    return EXTENSION(clUpdateMutableCommandsKHR)(buffer, 1, &type, (const void *[]){&config});
}

static void updates(void)
{
    cl_mem a = zeroed_buffer(BYTES);
    cl_kernel add = kernel_from(add_source);
    cl_command_buffer_khr buffer = buffer_with(CL_COMMAND_BUFFER_MUTABLE_KHR | CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR);
    cl_mutable_command_khr launch;
    SUCCEEDS(record_launch(buffer, add, 2, &launch));
    SUCCEEDS(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    cl_command_buffer_state_khr state;
    SUCCEEDS(EXTENSION(clGetCommandBufferInfoKHR)(buffer, CL_COMMAND_BUFFER_STATE_KHR, sizeof state, &state, NULL));
    CHECK(state == STATE_FINALIZED);
    REFUSES(CL_INVALID_OPERATION, "lacks arguments", enqueue(buffer, NULL));

    int n = 1;
    cl_mutable_dispatch_arg_khr arguments[] = {{1, sizeof n, &n}, {0, sizeof a, &a}, {7, sizeof n, &n}};
    SUCCEEDS(update(buffer, (cl_mutable_dispatch_config_khr){launch, .num_args = 2, .arg_list = arguments}));
    cl_event gate = user_event();
    SUCCEEDS(enqueue(buffer, gate));

    /* The run that waits keeps what it was enqueued with, and an update that fails changes nothing. */
    n = 10;
    size_t offset = 1;
    size_t size = 3;
    SUCCEEDS(
        update(buffer, (cl_mutable_dispatch_config_khr){launch, .num_args = 1, .arg_list = arguments,
                                                        .global_work_offset = &offset, .global_work_size = &size}));
    n = 100;
    size = 7;
    REFUSES(CL_INVALID_ARG_INDEX, "7",
            update(buffer, (cl_mutable_dispatch_config_khr){launch, .num_args = 3, .arg_list = arguments,
                                                            .global_work_size = &size}));
    REFUSES(CL_INVALID_OPERATION, "work_dim", update(buffer, (cl_mutable_dispatch_config_khr){launch, .work_dim = 2}));
    SUCCEEDS(EXTENSION(clGetMutableCommandInfoKHR)(launch, CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR, sizeof size, &size,
                                                   NULL));
    CHECK(size == 3);
    SUCCEEDS(enqueue(buffer, NULL));
    SUCCEEDS(clSetUserEventStatus(gate, CL_COMPLETE));
    CHECK(holds(a, (int[COUNT]){1, 11, 10, 10}));
    SUCCEEDS(EXTENSION(clReleaseCommandBufferKHR)(buffer));
}

static void bad_arguments(void)
{
    clCommandBarrierWithWaitListKHR_fn barrier = EXTENSION(clCommandBarrierWithWaitListKHR);
    cl_command_buffer_khr buffer = buffer_with(0);
    REFUSES(CL_INVALID_COMMAND_BUFFER_KHR, "", barrier(NULL, NULL, NULL, NO_SYNC));
    REFUSES(CL_INVALID_COMMAND_QUEUE, "command_queue", barrier(buffer, queue, NULL, NO_SYNC));
    REFUSES(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "[0]",
            barrier(buffer, NULL, NULL, 1, &(cl_sync_point_khr){1}, NULL, NULL));
    REFUSES(CL_INVALID_KERNEL_ARGS, "argument 0", record_launch(buffer, kernel_from(add_source), 1, NULL));
    REFUSES(CL_INVALID_OPERATION, "not finalized", enqueue(buffer, NULL));
    SUCCEEDS(EXTENSION(clFinalizeCommandBufferKHR)(buffer));
    REFUSES(CL_INVALID_OPERATION, "finalized", barrier(buffer, NULL, NULL, NO_SYNC));
    REFUSES(CL_INVALID_OPERATION, "MUTABLE", update(buffer, (cl_mutable_dispatch_config_khr){0}));
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        {"replays", replays},
        {"images_and_pointers", images_and_pointers},
        {"updates", updates},
        {"bad_arguments", bad_arguments},
        {0},
    };
    return run_case(argc, argv, cases);
}
