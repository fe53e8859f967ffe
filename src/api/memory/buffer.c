/* Creating buffers and sub-buffers. */
#include <string.h>

#include "api/call.h"
#include "api/memory/checks.h"
#include "api/memory/device_address.h"
#include "runtime/context.h"

static cl_mem_flags effective_flags(cl_context context, cl_mem_flags flags)
{
    return object_is(context, OBJECT_CONTEXT) ? flags & ~context_device_class(context)->ignored_buffer_flags : flags;
}

static cl_mem create_buffer(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags, size_t size,
                            void *host_ptr, cl_int *errcode_ret)
{
    cl_mem buffer = NULL;
    const cl_mem_properties *rest = properties;
    cl_int error = device_address_skip_property(&rest);
    if (!error)
        error = check_creation(context, rest, effective_flags(context, flags), host_ptr);
    if (!error)
        error = check_allocation_size(size);
    if (!error)
        error = check_shared_range(host_ptr, size, "host_ptr", CL_INVALID_BUFFER_SIZE);
    if (!error)
        error = memory_create(context, CL_MEM_OBJECT_BUFFER, flags, size, host_ptr, &buffer);
    if (!error) {
        if (properties) {
            buffer->property_length = rest - properties + 1;
            memcpy(buffer->properties, properties, buffer->property_length * sizeof *properties);
        }
        if (flags & CL_MEM_COPY_HOST_PTR)
            transfer_copy_now(context, place_at(buffer, buffer->data), place_at(NULL, host_ptr), extent_of_bytes(size));
    }
    return api_result(buffer, error, errcode_ret);
}

CL_API_ENTRY cl_mem CL_API_CALL clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                                               cl_int *errcode_ret)
{
    API_CALL(context);
    return create_buffer(context, NULL, flags, size, host_ptr, errcode_ret);
}

CL_API_ENTRY cl_mem CL_API_CALL clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                                             cl_mem_flags flags, size_t size, void *host_ptr,
                                                             cl_int *errcode_ret)
{
    API_CALL(context);
    return create_buffer(context, properties, flags, size, host_ptr, errcode_ret);
}

/* DPC++ 2024 makes every buffer with this, whatever extensions the device lists. */
CL_API_ENTRY cl_mem CL_API_CALL clCreateBufferWithPropertiesINTEL(cl_context context,
                                                                  const cl_mem_properties_intel *properties,
                                                                  cl_mem_flags flags, size_t size, void *host_ptr,
                                                                  cl_int *errcode_ret)
{
    API_CALL(context);
    bool has_banks = object_is(context, OBJECT_CONTEXT) &&
                     device_has_extension(context->devices[0], CL_INTEL_MEM_CHANNEL_PROPERTY_EXTENSION_NAME);
    if (has_banks && properties && properties[0] == CL_MEM_CHANNEL_INTEL)
        properties += 2;
    return create_buffer(context, properties && *properties ? properties : NULL, flags, size, host_ptr, errcode_ret);
}

static cl_int check_sub_buffer(cl_mem buffer, cl_buffer_create_type type, const cl_buffer_region *region)
{
    if (!memory_is_buffer(buffer))
        return fail(CL_INVALID_MEM_OBJECT, "buffer is not a buffer");
    if (buffer->parent)
        return fail(CL_INVALID_MEM_OBJECT, "buffer is a sub-buffer itself");
    if (type != CL_BUFFER_CREATE_TYPE_REGION)
        return fail(CL_INVALID_VALUE, "buffer_create_type 0x%x is not CL_BUFFER_CREATE_TYPE_REGION", type);
    if (!region)
        return fail(CL_INVALID_VALUE, "buffer_create_info is NULL");
    if (region->size == 0)
        return fail(CL_INVALID_BUFFER_SIZE, "the size of the region is 0");

    struct place place;
    cl_int error = locate_in_buffer(buffer->object.context, buffer, "buffer", region->origin, region->size, &place);
    if (!error && region->origin % DEVICE_BASE_ALIGNMENT != 0)
        return fail(CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin %zu of the region is not a multiple of %d",
                    region->origin, DEVICE_BASE_ALIGNMENT);
    return error;
}

CL_API_ENTRY cl_mem CL_API_CALL clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags,
                                                  cl_buffer_create_type buffer_create_type,
                                                  const void *buffer_create_info, cl_int *errcode_ret)
{
    API_CALL(buffer);
    const cl_buffer_region *region = buffer_create_info;
    cl_mem part = NULL;
    cl_int error = check_sub_buffer(buffer, buffer_create_type, region);
    if (!error)
        error = check_flags(effective_flags(buffer->object.context, flags));
    if (!error)
        error = check_inherited_flags(flags, buffer);
    if (!error)
        error = memory_create_part(buffer, CL_MEM_OBJECT_BUFFER, flags, region->origin, region->size, &part);
    return api_result(part, error, errcode_ret);
}
