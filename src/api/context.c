#include "runtime/context.h"

#include "api/call.h"
#include "api/platform.h"
#include "runtime/program/compiler_pool.h"

/* Gives their length, with the terminator. */
static cl_int check_properties(const cl_context_properties *properties, size_t *length)
{
    bool has_platform = false;
    bool has_user_sync = false;
    for (*length = 0; properties && properties[*length]; *length += 2) {
        cl_context_properties name = properties[*length];
        cl_context_properties value = properties[*length + 1];
        if (name == CL_CONTEXT_PLATFORM && !has_platform) {
            if (!platform_with_handle(value))
                return api_invalid(OBJECT_PLATFORM, "CL_CONTEXT_PLATFORM");
            has_platform = true;
        } else if (name == CL_CONTEXT_INTEROP_USER_SYNC && !has_user_sync) {
            if (value != CL_FALSE && value != CL_TRUE)
                return fail(CL_INVALID_PROPERTY, "CL_CONTEXT_INTEROP_USER_SYNC is neither CL_TRUE nor CL_FALSE");
            has_user_sync = true;
        } else {
            return fail(CL_INVALID_PROPERTY, "property 0x%04llX is not supported, or is repeated",
                        (unsigned long long)name);
        }
    }
    *length += properties != NULL;
    return CL_SUCCESS;
}

/* NULL if they name none of ours. */
static cl_platform_id named_platform(const cl_context_properties *properties)
{
    for (; properties && properties[0]; properties += 2)
        if (properties[0] == CL_CONTEXT_PLATFORM)
            return platform_with_handle(properties[1]);
    return NULL;
}

static cl_int check_devices(cl_platform_id platform, cl_uint num_devices, const cl_device_id *devices)
{
    if (!devices || !num_devices)
        return fail(CL_INVALID_VALUE, "devices is NULL or num_devices is 0");
    for (cl_uint i = 0; i < num_devices; i++) {
        if (!object_is(devices[i], OBJECT_DEVICE))
            return api_invalid(OBJECT_DEVICE, "an entry of devices");
        if (platform_of(devices[i]) != (platform ? platform : platform_of(devices[0])))
            return fail(CL_INVALID_DEVICE, "devices[%u] belongs to another platform", i);
    }
    return CL_SUCCESS;
}

/* `device_error` is what came of finding the devices. */
static cl_context create(const cl_context_properties *properties, cl_int device_error, cl_uint num_devices,
                         const cl_device_id *devices, context_notify *notify, void *user_data, cl_int *errcode_ret)
{
    size_t property_length;
    cl_int error = check_properties(properties, &property_length);
    if (error == CL_SUCCESS && !notify && user_data)
        error = fail(CL_INVALID_VALUE, "user_data is given without pfn_notify");
    if (error != CL_SUCCESS || device_error != CL_SUCCESS)
        return api_result(NULL, error != CL_SUCCESS ? error : device_error, errcode_ret);

    cl_context context = context_create(devices, num_devices, properties, property_length);
    if (!context)
        return api_result(NULL, fail_out_of_memory(), errcode_ret);
    compiler_pool_prepare();
    context->notify = notify;
    context->notify_data = user_data;
    return api_result(context, CL_SUCCESS, errcode_ret);
}

cl_context CL_API_CALL clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                                       const cl_device_id *devices, context_notify *pfn_notify, void *user_data,
                                       cl_int *errcode_ret)
{
    API_CALL(NULL);
    return create(properties, check_devices(named_platform(properties), num_devices, devices), num_devices, devices,
                  pfn_notify, user_data, errcode_ret);
}

cl_context CL_API_CALL clCreateContextFromType(const cl_context_properties *properties, cl_device_type device_type,
                                               context_notify *pfn_notify, void *user_data, cl_int *errcode_ret)
{
    API_CALL(NULL);
    cl_device_id device = NULL;
    cl_platform_id platform = named_platform(properties);
    cl_int error = platform_find_device(platform ? platform : platform_default(), device_type, &device);
    return create(properties, error, 1, &device, pfn_notify, user_data, errcode_ret);
}

cl_int CL_API_CALL clRetainContext(cl_context context)
{
    API_CALL(context);
    return api_retain(context, OBJECT_CONTEXT);
}

cl_int CL_API_CALL clReleaseContext(cl_context context)
{
    API_CALL(context);
    return api_release(context, OBJECT_CONTEXT);
}

cl_int CL_API_CALL clGetContextInfo(cl_context context, cl_context_info param_name, size_t param_value_size,
                                    void *param_value, size_t *param_value_size_ret)
{
    API_CALL(context);
    if (!object_is(context, OBJECT_CONTEXT))
        return api_invalid(OBJECT_CONTEXT, "context");

    struct info_out out = {param_value_size, param_value, param_value_size_ret};
    switch (param_name) {
    case CL_CONTEXT_REFERENCE_COUNT: return INFO_VALUE(out, cl_uint, object_reference_count(context));
    case CL_CONTEXT_NUM_DEVICES: return INFO_VALUE(out, cl_uint, context->device_count);
    case CL_CONTEXT_DEVICES:
        return info_bytes(out, (const void *)context->devices, context->device_count * sizeof(cl_device_id));
    case CL_CONTEXT_PROPERTIES:
        return info_bytes(out, context->properties, context->property_length * sizeof *context->properties);
    default: return info_unknown(param_name);
    }
}

cl_int CL_API_CALL clSetContextDestructorCallback(cl_context context, void(CL_CALLBACK *pfn_notify)(cl_context, void *),
                                                  void *user_data)
{
    API_CALL(context);
    if (!object_is(context, OBJECT_CONTEXT))
        return api_invalid(OBJECT_CONTEXT, "context");
    if (!pfn_notify)
        return fail(CL_INVALID_VALUE, "pfn_notify is NULL");
    return destructor_add(&context->destructors, (destructor_function *)pfn_notify, user_data) ? CL_SUCCESS
                                                                                               : fail_out_of_memory();
}
