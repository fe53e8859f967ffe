/* Devices, contexts, queues and events: the order of commands, lifetimes, and bad arguments. */
#include "client.h"

#include <CL/cl_egl.h>
#include <CL/cl_gl.h>

#define OUT_OF_ORDER CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE

static void count(void *counter)
{
    ++*(atomic_int *)counter;
}

static void bad_arguments(void)
{
    cl_device_id found;
    char byte;
    REFUSES(CL_DEVICE_NOT_FOUND, "", clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &found, NULL));
    REFUSES(CL_INVALID_DEVICE_TYPE, "", clGetDeviceIDs(platform, 1 << 20, 1, &found, NULL));
    REFUSES(CL_INVALID_VALUE, "", clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, &found, NULL));
    REFUSES(CL_INVALID_VALUE, "", clGetDeviceInfo(device, CL_DEVICE_NAME, 1, &byte, NULL));
    REFUSES(CL_INVALID_DEVICE, "", clGetDeviceInfo((cl_device_id)queue, CL_DEVICE_NAME, 0, NULL, NULL));
    REFUSES_TO_CREATE(CL_INVALID_PROPERTY, "",
                      clCreateContext((cl_context_properties[]){77, 1, 0}, 1, &device, NULL, NULL, &error));
    REFUSES_TO_CREATE(CL_INVALID_VALUE, "", clCreateContext(NULL, 1, &device, NULL, &byte, &error));

    REFUSES(CL_INVALID_VALUE, "clGetContextInfo: CL_INVALID_VALUE: param_value_size is 1",
            clGetContextInfo(context, CL_CONTEXT_DEVICES, 1, &byte, NULL));
    REFUSES(CL_INVALID_VALUE, "param_name", clGetCommandQueueInfo(queue, 1, 0, NULL, NULL));
    REFUSES(CL_INVALID_COMMAND_QUEUE, "on-device", clGetCommandQueueInfo(queue, CL_QUEUE_SIZE, 0, NULL, NULL));
    REFUSES(CL_INVALID_COMMAND_QUEUE, "command_queue", clFinish((cl_command_queue)context));
    REFUSES_TO_CREATE(CL_INVALID_VALUE, "properties", clCreateCommandQueue(context, device, 1 << 9, &error));
    REFUSES_TO_CREATE(CL_INVALID_DEVICE, "device", clCreateCommandQueue(context, NULL, 0, &error));
    REFUSES_TO_CREATE(
        CL_INVALID_VALUE, "CL_QUEUE_SIZE",
        clCreateCommandQueueWithProperties(context, device, (cl_queue_properties[]){CL_QUEUE_SIZE, 64, 0}, &error));

    cl_context other = clCreateContextFromType(NULL, CL_DEVICE_TYPE_DEFAULT, NULL, NULL, &error);
    cl_event foreign = clCreateUserEvent(other, &error);
    cl_event ours = user_event();
    REFUSES(CL_INVALID_EVENT_WAIT_LIST, "event_wait_list is NULL", clEnqueueMarkerWithWaitList(queue, 1, NULL, NULL));
    REFUSES(CL_INVALID_EVENT_WAIT_LIST, "entry 1",
            clEnqueueBarrierWithWaitList(queue, 2, (cl_event[]){ours, NULL}, NULL));
    REFUSES(CL_INVALID_CONTEXT, "another context", clEnqueueMarkerWithWaitList(queue, 1, &foreign, NULL));
    REFUSES(CL_INVALID_CONTEXT, "another context", clWaitForEvents(2, (cl_event[]){ours, foreign}));
    REFUSES(CL_INVALID_VALUE, "execution_status", clSetUserEventStatus(ours, CL_RUNNING));
    SUCCEEDS(clSetUserEventStatus(ours, CL_COMPLETE));
    REFUSES(CL_INVALID_OPERATION, "before", clSetUserEventStatus(ours, -1));
    REFUSES(CL_PROFILING_INFO_NOT_AVAILABLE, "PROFILING",
            clGetEventProfilingInfo(ours, CL_PROFILING_COMMAND_END, 0, NULL, NULL));
    REFUSES(CL_INVALID_VALUE, "cb_args", clEnqueueNativeKernel(queue, count, NULL, 8, 0, NULL, NULL, NO_EVENTS));
}

/* The ICD loader exports these calls whatever the device lists. */
static void unlisted_extensions(void)
{
    cl_mem buffer = zeroed_buffer(4);
    REFUSES_TO_CREATE(CL_INVALID_CONTEXT, "cl_khr_gl_sharing", clCreateFromGLBuffer(context, 0, 1, &error));
    REFUSES_TO_CREATE(CL_INVALID_CONTEXT, "cl_khr_gl_event", clCreateEventFromGLsyncKHR(context, NULL, &error));
    REFUSES_TO_CREATE(CL_INVALID_OPERATION, "cl_khr_egl_image",
                      clCreateFromEGLImageKHR(context, NULL, NULL, 0, NULL, &error));
    REFUSES(CL_INVALID_OPERATION, "cl_khr_egl_image", clEnqueueAcquireEGLObjectsKHR(queue, 1, &buffer, NO_EVENTS));
    REFUSES(CL_INVALID_OPERATION, "cl_khr_egl_image", clEnqueueReleaseEGLObjectsKHR(queue, 1, &buffer, NO_EVENTS));
    REFUSES_TO_CREATE(CL_INVALID_OPERATION, "cl_khr_egl_event",
                      clCreateEventFromEGLSyncKHR(context, NULL, NULL, &error));

    cl_uint made;
    cl_device_partition_property_ext equally[] = {CL_DEVICE_PARTITION_EQUALLY_EXT, 1, 0};
    REFUSES(CL_INVALID_VALUE, "", clCreateSubDevicesEXT(device, equally, 0, NULL, &made));
    SUCCEEDS(clRetainDeviceEXT(device));
    SUCCEEDS(clReleaseDeviceEXT(device));
}

static void in_order(void)
{
    atomic_int runs = 0;
    cl_event gate = user_event();
    cl_event first = enqueue_call(queue, count, &runs, gate);
    cl_event marker;
    SUCCEEDS(clEnqueueMarker(queue, &marker));
    cl_event second = enqueue_call(queue, count, &runs, NULL);
    CHECK(status_of(first) == CL_SUBMITTED && status_of(marker) == CL_SUBMITTED && runs == 0);
    SUCCEEDS(clSetUserEventStatus(gate, CL_COMPLETE));
    SUCCEEDS(clWaitForEvents(1, &second));
    CHECK(status_of(first) == CL_COMPLETE && status_of(marker) == CL_COMPLETE && runs == 2);
}

static void out_of_order(void)
{
    atomic_int runs = 0;
    cl_command_queue loose = queue_with(OUT_OF_ORDER);
    cl_event gate = user_event();
    cl_event held = enqueue_call(loose, count, &runs, gate);
    cl_event marker;
    SUCCEEDS(clEnqueueMarkerWithWaitList(loose, 0, NULL, &marker));
    cl_event overtaking = enqueue_call(loose, count, &runs, NULL);
    SUCCEEDS(clWaitForEvents(1, &overtaking));

    SUCCEEDS(clEnqueueBarrierWithWaitList(loose, 1, &held, NULL));
    cl_event behind;
    SUCCEEDS(clEnqueueMarkerWithWaitList(loose, 1, &overtaking, &behind));
    CHECK(runs == 1 && status_of(marker) == CL_SUBMITTED && status_of(behind) == CL_SUBMITTED);
    SUCCEEDS(clSetUserEventStatus(gate, CL_COMPLETE));
    SUCCEEDS(clFinish(loose));
    CHECK(runs == 2 && status_of(marker) == CL_COMPLETE && status_of(behind) == CL_COMPLETE);
}

static void CL_CALLBACK record_status(cl_event event, cl_int status, void *place)
{
    (void)event;
    *(atomic_int *)place = status;
}

/* The chain is too long for a recursive walk. */
static void failures_spread(void)
{
    atomic_int runs = 0;
    atomic_int seen = 99;
    cl_event gate = user_event();
    cl_event last = enqueue_call(queue, count, &runs, gate);
    for (int i = 0; i < 100000; i++) {
        cl_event next = enqueue_call(queue, count, &runs, last);
        SUCCEEDS(clReleaseEvent(last));
        last = next;
    }
    SUCCEEDS(clSetEventCallback(last, CL_COMPLETE, record_status, &seen));
    SUCCEEDS(clSetUserEventStatus(gate, -321));
    REFUSES(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "event_list[0]", clWaitForEvents(1, &last));
    CHECK(runs == 0 && seen < 0 && status_of(gate) == -321);

    int value;
    cl_mem buffer = zeroed_buffer(sizeof value);
    REFUSES(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "event_wait_list",
            clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 1, &gate, NULL));
    SUCCEEDS(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, NO_EVENTS));
}

static void CL_CALLBACK enqueue_again(cl_event event, cl_int status, void *remaining)
{
    (void)status;
    if (*(atomic_int *)remaining % 100 == 0)
        SUCCEEDS(clFinish(queue));
    SUCCEEDS(clReleaseEvent(event));
    if (--*(atomic_int *)remaining == 0)
        return;
    SUCCEEDS(clEnqueueMarker(queue, &event));
    SUCCEEDS(clSetEventCallback(event, CL_COMPLETE, enqueue_again, remaining));
}

static void callbacks(void)
{
    atomic_int runs = 0;
    atomic_int seen[] = {99, 99, 99};
    cl_event gate = user_event();
    cl_event event = enqueue_call(queue, count, &runs, gate);
    for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
        SUCCEEDS(clSetEventCallback(event, status, record_status, &seen[status]));
    CHECK(seen[CL_SUBMITTED] == CL_SUBMITTED && seen[CL_RUNNING] == 99 && seen[CL_COMPLETE] == 99);
    SUCCEEDS(clSetUserEventStatus(gate, CL_COMPLETE));
    await_value(&seen[CL_COMPLETE], CL_COMPLETE);
    CHECK(seen[CL_RUNNING] == CL_RUNNING && runs == 1);

    atomic_int remaining = 50000;
    SUCCEEDS(clSetEventCallback(event, CL_COMPLETE, enqueue_again, &remaining));
    await_value(&remaining, 0);
}

static void CL_CALLBACK count_destruction(cl_context destroyed, void *counter)
{
    (void)destroyed;
    count(counter);
}

static void lifetimes(void)
{
    atomic_int steps = 0;
    SUCCEEDS(clSetContextDestructorCallback(context, count_destruction, &steps));
    cl_event gate = user_event();
    SUCCEEDS(clReleaseEvent(enqueue_call(queue, count, &steps, gate)));
    SUCCEEDS(clReleaseCommandQueue(queue));
    SUCCEEDS(clReleaseContext(context));
    REFUSES(CL_INVALID_CONTEXT, "released more often", clReleaseContext(context));
    SUCCEEDS(clSetUserEventStatus(gate, CL_COMPLETE));
    await_value(&steps, 1);
    SUCCEEDS(clReleaseEvent(gate));
    await_value(&steps, 2);
}

static void CL_CALLBACK enqueue_barrier(cl_mem destroyed, void *counter)
{
    (void)destroyed;
    SUCCEEDS(clEnqueueBarrier(queue));
    count(counter);
}

/* The callback runs inside the second fill, so its own command must not wait for that. */
static void destructor_enqueues(void)
{
    atomic_int runs = 0;
    cl_event gate = user_event();
    cl_mem buffer = zeroed_buffer(4);
    SUCCEEDS(clEnqueueFillBuffer(queue, buffer, "x", 1, 0, 4, 1, &gate, NULL));
    SUCCEEDS(clEnqueueFillBuffer(queue, buffer, "y", 1, 0, 4, NO_EVENTS));
    SUCCEEDS(clSetMemObjectDestructorCallback(buffer, enqueue_barrier, &runs));
    SUCCEEDS(clReleaseMemObject(buffer));
    SUCCEEDS(clSetUserEventStatus(gate, CL_COMPLETE));
    await_value(&runs, 1);
    SUCCEEDS(clFinish(queue));
}

static void profiling(void)
{
    atomic_int runs = 0;
    cl_ulong times[7];
    SUCCEEDS(clGetHostTimer(device, &times[0]));
    cl_event gate = user_event();
    cl_event event = enqueue_call(queue_with(CL_QUEUE_PROFILING_ENABLE), count, &runs, gate);
    REFUSES(CL_PROFILING_INFO_NOT_AVAILABLE, "not complete",
            clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, NULL, NULL));
    SUCCEEDS(clSetUserEventStatus(gate, CL_COMPLETE));
    SUCCEEDS(clWaitForEvents(1, &event));
    for (cl_uint i = 0; i < 5; i++)
        SUCCEEDS(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED + i, sizeof *times, &times[1 + i], NULL));
    cl_ulong host_time;
    SUCCEEDS(clGetDeviceAndHostTimer(device, &times[6], &host_time));
    for (int i = 0; i < 6; i++)
        CHECK(times[i] <= times[i + 1]);
}

static cl_uint units_of(cl_device_id part)
{
    cl_uint units;
    SUCCEEDS(clGetDeviceInfo(part, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    return units;
}

#define PARTITION(...) ((cl_device_partition_property[]){__VA_ARGS__, 0})

static void sub_devices(void)
{
    cl_device_id parts[4];
    cl_uint made;
    CHECK(units_of(device) == 4);
    REFUSES(CL_DEVICE_PARTITION_FAILED, "",
            clCreateSubDevices(device, PARTITION(CL_DEVICE_PARTITION_EQUALLY, 4), 4, parts, NULL));
    REFUSES(CL_INVALID_VALUE, "",
            clCreateSubDevices(device, PARTITION(CL_DEVICE_PARTITION_EQUALLY, 1), 3, parts, NULL));
    REFUSES(CL_INVALID_DEVICE_PARTITION_COUNT, "",
            clCreateSubDevices(device, PARTITION(CL_DEVICE_PARTITION_BY_COUNTS, 3, 2, 0), 4, parts, NULL));
    SUCCEEDS(clCreateSubDevices(device, PARTITION(CL_DEVICE_PARTITION_BY_COUNTS, 1, 3, 0), 4, parts, &made));
    CHECK(made == 2 && units_of(parts[0]) == 1 && units_of(parts[1]) == 3);
    SUCCEEDS(clCreateSubDevices(parts[1], PARTITION(CL_DEVICE_PARTITION_EQUALLY, 2), 2, &parts[2], &made));
    CHECK(made == 1 && units_of(parts[2]) == 2);

    SUCCEEDS(clReleaseDevice(parts[1]));
    cl_device_id parent;
    SUCCEEDS(clGetDeviceInfo(parts[2], CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, NULL));
    CHECK(parent == parts[1] && units_of(parent) == 3);

    atomic_int runs = 0;
    device = parts[2];
    context = clCreateContext(NULL, 2, (cl_device_id[]){parts[0], parts[2]}, NULL, NULL, &error);
    enqueue_call(queue_with(0), count, &runs, NULL);
    await_value(&runs, 1);
}

static void CL_CALLBACK store_seven(void *block)
{
    int **pointers = block;
    if (!pointers[1])
        *pointers[0] = 7;
}

static void native_kernels(void)
{
    int value;
    cl_mem buffer = zeroed_buffer(sizeof value);
    cl_mem buffers[] = {buffer, NULL};
    cl_mem block[] = {buffer, buffer};
    const void *places[] = {&block[0], &block[1]};
    cl_command_queue local = queue_with(CL_QUEUE_THREAD_LOCAL_EXEC_ENABLE_INTEL);
    cl_event event;
    SUCCEEDS(clEnqueueNativeKernel(local, store_seven, block, sizeof block, 2, buffers, places, 0, NULL, &event));
    CHECK(status_of(event) == CL_COMPLETE && block[0] == buffer);
    SUCCEEDS(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, NO_EVENTS));
    CHECK(value == 7);
}

static void device_queues(void)
{
    cl_command_queue first = queue_with(OUT_OF_ORDER | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT);
    CHECK(queue_with(OUT_OF_ORDER | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT) == first);
    REFUSES(CL_INVALID_COMMAND_QUEUE, "on-device", clEnqueueBarrier(first));

    cl_command_queue second = queue_with(OUT_OF_ORDER | CL_QUEUE_ON_DEVICE);
    cl_command_queue found;
    SUCCEEDS(clSetDefaultDeviceCommandQueue(context, device, second));
    SUCCEEDS(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE_DEFAULT, sizeof found, &found, NULL));
    CHECK(found == second);
    SUCCEEDS(clReleaseCommandQueue(second));
    SUCCEEDS(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE_DEFAULT, sizeof found, &found, NULL));
    CHECK(!found);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        {"bad_arguments", bad_arguments},
        {"unlisted_extensions", unlisted_extensions},
        {"in_order", in_order},
        {"out_of_order", out_of_order},
        {"failures_spread", failures_spread},
        {"callbacks", callbacks},
        {"lifetimes", lifetimes},
        {"destructor_enqueues", destructor_enqueues},
        {"profiling", profiling},
        {"sub_devices", sub_devices},
        {"native_kernels", native_kernels},
        {"device_queues", device_queues},
        {0},
    };
    return run_case(argc, argv, cases);
}
