/* Records barriers, copies and fills. */
#include "api/command_buffer/record.h"

#include "api/call.h"
#include "api/memory/commands.h"

cl_int api_check_recording(const struct recording *recording)
{
    cl_command_buffer_khr buffer = recording->buffer;
    if (!object_is(buffer, OBJECT_COMMAND_BUFFER))
        return api_invalid(OBJECT_COMMAND_BUFFER, "command_buffer");
    if (recording->queue)
        return fail(CL_INVALID_COMMAND_QUEUE, "command_queue must be NULL");
    if (buffer->finalized)
        return fail(CL_INVALID_OPERATION, "command_buffer is finalized");
    if (!recording->wait_count != !recording->wait_list)
        return fail(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "num_sync_points_in_wait_list is %u, but the list is %s",
                    recording->wait_count, recording->wait_list ? "not NULL" : "NULL");

    os_lock(&buffer->lock);
    size_t count = buffer->replay->count;
    os_unlock(&buffer->lock);
    for (cl_uint i = 0; i < recording->wait_count; i++) {
        if (recording->wait_list[i] == 0 || recording->wait_list[i] > count)
            return fail(CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "sync_point_wait_list[%u] is not of command_buffer", i);
    }
    return CL_SUCCESS;
}

cl_int api_record(const struct recording *recording, struct command *command, cl_mutable_command_khr dispatch)
{
    cl_command_buffer_khr buffer = recording->buffer;
    os_lock(&buffer->lock);
    cl_sync_point_khr sync_point = command_buffer_append(buffer, command);
    if (dispatch) {
        dispatch->sync_point = sync_point;
        dispatch->next = buffer->dispatches;
        buffer->dispatches = dispatch;
    }
    os_unlock(&buffer->lock);
    if (!sync_point)
        return fail_out_of_memory();
    if (recording->sync_point)
        *recording->sync_point = sync_point;
    return CL_SUCCESS;
}

/* For the commands that take no properties and have no handle. */
static cl_int check_plain(const struct recording *recording, const cl_command_properties_khr *properties,
                          const cl_mutable_command_khr *mutable_handle)
{
    cl_int error = api_check_recording(recording);
    if (error != CL_SUCCESS)
        return error;
    if (properties && properties[0])
        return fail(CL_INVALID_VALUE, "this command takes no properties");
    return mutable_handle ? fail(CL_INVALID_VALUE, "mutable_handle must be NULL") : CL_SUCCESS;
}

/* `error` is what came of making the command. */
static cl_int record_plain(const struct recording *recording, cl_int error, struct command *command)
{
    if (error != CL_SUCCESS)
        return error;
    return command ? api_record(recording, command, NULL) : fail_out_of_memory();
}

cl_int CL_API_CALL clCommandBarrierWithWaitListKHR(cl_command_buffer_khr command_buffer, cl_command_queue command_queue,
                                                   const cl_command_properties_khr *properties, cl_uint wait_count,
                                                   const cl_sync_point_khr *wait_list, cl_sync_point_khr *sync_point,
                                                   cl_mutable_command_khr *mutable_handle)
{
    API_CALL(command_buffer);
    struct recording recording = {command_buffer, command_queue, wait_count, wait_list, sync_point};
    cl_int error = check_plain(&recording, properties, mutable_handle);
    return record_plain(&recording, error, error == CL_SUCCESS ? command_create_empty(CL_COMMAND_BARRIER) : NULL);
}

cl_int CL_API_CALL clCommandCopyBufferKHR(cl_command_buffer_khr command_buffer, cl_command_queue command_queue,
                                          const cl_command_properties_khr *properties, cl_mem src_buffer,
                                          cl_mem dst_buffer, size_t src_offset, size_t dst_offset, size_t size,
                                          cl_uint wait_count, const cl_sync_point_khr *wait_list,
                                          cl_sync_point_khr *sync_point, cl_mutable_command_khr *mutable_handle)
{
    API_CALL(command_buffer);
    struct recording recording = {command_buffer, command_queue, wait_count, wait_list, sync_point};
    cl_int error = check_plain(&recording, properties, mutable_handle);
    struct command *command = NULL;
    if (error == CL_SUCCESS)
        error = copy_buffer_command(command_buffer->object.context, src_buffer, dst_buffer, src_offset, dst_offset,
                                    size, &command);
    return record_plain(&recording, error, command);
}

cl_int CL_API_CALL clCommandCopyBufferRectKHR(cl_command_buffer_khr command_buffer, cl_command_queue command_queue,
                                              const cl_command_properties_khr *properties, cl_mem src_buffer,
                                              cl_mem dst_buffer, const size_t *src_origin, const size_t *dst_origin,
                                              const size_t *region, size_t src_row_pitch, size_t src_slice_pitch,
                                              size_t dst_row_pitch, size_t dst_slice_pitch, cl_uint wait_count,
                                              const cl_sync_point_khr *wait_list, cl_sync_point_khr *sync_point,
                                              cl_mutable_command_khr *mutable_handle)
{
    API_CALL(command_buffer);
    struct recording recording = {command_buffer, command_queue, wait_count, wait_list, sync_point};
    cl_int error = check_plain(&recording, properties, mutable_handle);
    struct command *command = NULL;
    if (error == CL_SUCCESS)
        error =
            copy_buffer_rect_command(command_buffer->object.context, src_buffer, dst_buffer,
                                     (struct rectangle){src_origin, src_row_pitch, src_slice_pitch},
                                     (struct rectangle){dst_origin, dst_row_pitch, dst_slice_pitch}, region, &command);
    return record_plain(&recording, error, command);
}

cl_int CL_API_CALL clCommandCopyBufferToImageKHR(cl_command_buffer_khr command_buffer, cl_command_queue command_queue,
                                                 const cl_command_properties_khr *properties, cl_mem src_buffer,
                                                 cl_mem dst_image, size_t src_offset, const size_t *dst_origin,
                                                 const size_t *region, cl_uint wait_count,
                                                 const cl_sync_point_khr *wait_list, cl_sync_point_khr *sync_point,
                                                 cl_mutable_command_khr *mutable_handle)
{
    API_CALL(command_buffer);
    struct recording recording = {command_buffer, command_queue, wait_count, wait_list, sync_point};
    cl_int error = check_plain(&recording, properties, mutable_handle);
    struct command *command = NULL;
    if (error == CL_SUCCESS)
        error = copy_buffer_to_image_command(command_buffer->object.context, src_buffer, dst_image, src_offset,
                                             dst_origin, region, &command);
    return record_plain(&recording, error, command);
}

cl_int CL_API_CALL clCommandCopyImageKHR(cl_command_buffer_khr command_buffer, cl_command_queue command_queue,
                                         const cl_command_properties_khr *properties, cl_mem src_image,
                                         cl_mem dst_image, const size_t *src_origin, const size_t *dst_origin,
                                         const size_t *region, cl_uint wait_count, const cl_sync_point_khr *wait_list,
                                         cl_sync_point_khr *sync_point, cl_mutable_command_khr *mutable_handle)
{
    API_CALL(command_buffer);
    struct recording recording = {command_buffer, command_queue, wait_count, wait_list, sync_point};
    cl_int error = check_plain(&recording, properties, mutable_handle);
    struct command *command = NULL;
    if (error == CL_SUCCESS)
        error = copy_image_command(command_buffer->object.context, src_image, dst_image, src_origin, dst_origin, region,
                                   &command);
    return record_plain(&recording, error, command);
}

cl_int CL_API_CALL clCommandCopyImageToBufferKHR(cl_command_buffer_khr command_buffer, cl_command_queue command_queue,
                                                 const cl_command_properties_khr *properties, cl_mem src_image,
                                                 cl_mem dst_buffer, const size_t *src_origin, const size_t *region,
                                                 size_t dst_offset, cl_uint wait_count,
                                                 const cl_sync_point_khr *wait_list, cl_sync_point_khr *sync_point,
                                                 cl_mutable_command_khr *mutable_handle)
{
    API_CALL(command_buffer);
    struct recording recording = {command_buffer, command_queue, wait_count, wait_list, sync_point};
    cl_int error = check_plain(&recording, properties, mutable_handle);
    struct command *command = NULL;
    if (error == CL_SUCCESS)
        error = copy_image_to_buffer_command(command_buffer->object.context, src_image, dst_buffer, src_origin, region,
                                             dst_offset, &command);
    return record_plain(&recording, error, command);
}

cl_int CL_API_CALL clCommandFillBufferKHR(cl_command_buffer_khr command_buffer, cl_command_queue command_queue,
                                          const cl_command_properties_khr *properties, cl_mem buffer,
                                          const void *pattern, size_t pattern_size, size_t offset, size_t size,
                                          cl_uint wait_count, const cl_sync_point_khr *wait_list,
                                          cl_sync_point_khr *sync_point, cl_mutable_command_khr *mutable_handle)
{
    API_CALL(command_buffer);
    struct recording recording = {command_buffer, command_queue, wait_count, wait_list, sync_point};
    cl_int error = check_plain(&recording, properties, mutable_handle);
    struct command *command = NULL;
    if (error == CL_SUCCESS)
        error =
            fill_buffer_command(command_buffer->object.context, buffer, pattern, pattern_size, offset, size, &command);
    return record_plain(&recording, error, command);
}

cl_int CL_API_CALL clCommandFillImageKHR(cl_command_buffer_khr command_buffer, cl_command_queue command_queue,
                                         const cl_command_properties_khr *properties, cl_mem image,
                                         const void *fill_color, const size_t *origin, const size_t *region,
                                         cl_uint wait_count, const cl_sync_point_khr *wait_list,
                                         cl_sync_point_khr *sync_point, cl_mutable_command_khr *mutable_handle)
{
    API_CALL(command_buffer);
    struct recording recording = {command_buffer, command_queue, wait_count, wait_list, sync_point};
    cl_int error = check_plain(&recording, properties, mutable_handle);
    struct command *command = NULL;
    if (error == CL_SUCCESS)
        error = fill_image_command(command_buffer->object.context, image, fill_color, origin, region, &command);
    return record_plain(&recording, error, command);
}

cl_int CL_API_CALL clCommandSVMMemcpyKHR(cl_command_buffer_khr command_buffer, cl_command_queue command_queue,
                                         const cl_command_properties_khr *properties, void *dst_ptr,
                                         const void *src_ptr, size_t size, cl_uint wait_count,
                                         const cl_sync_point_khr *wait_list, cl_sync_point_khr *sync_point,
                                         cl_mutable_command_khr *mutable_handle)
{
    API_CALL(command_buffer);
    struct recording recording = {command_buffer, command_queue, wait_count, wait_list, sync_point};
    cl_int error = check_plain(&recording, properties, mutable_handle);
    struct command *command = NULL;
    if (error == CL_SUCCESS)
        error = copy_pointer_command(CL_COMMAND_SVM_MEMCPY, dst_ptr, src_ptr, size, &command);
    return record_plain(&recording, error, command);
}

cl_int CL_API_CALL clCommandSVMMemFillKHR(cl_command_buffer_khr command_buffer, cl_command_queue command_queue,
                                          const cl_command_properties_khr *properties, void *svm_ptr,
                                          const void *pattern, size_t pattern_size, size_t size, cl_uint wait_count,
                                          const cl_sync_point_khr *wait_list, cl_sync_point_khr *sync_point,
                                          cl_mutable_command_khr *mutable_handle)
{
    API_CALL(command_buffer);
    struct recording recording = {command_buffer, command_queue, wait_count, wait_list, sync_point};
    cl_int error = check_plain(&recording, properties, mutable_handle);
    struct command *command = NULL;
    if (error == CL_SUCCESS)
        error = fill_pointer_command(CL_COMMAND_SVM_MEMFILL, svm_ptr, pattern, pattern_size, size, &command);
    return record_plain(&recording, error, command);
}
