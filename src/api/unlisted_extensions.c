/*
 * The device does not list these extensions, but the ICD loader exports their calls and forwards them unchecked.
 * Those of OpenGL give the code for a context that was not created from an OpenGL context.
 */
#include "api/call.h"

#include <CL/cl_egl.h>
#include <CL/cl_gl.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

static cl_int refuse(cl_int code, const char *extension)
{
    return fail(code, "the device does not support %s", extension);
}

cl_mem CL_API_CALL clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint bufobj, cl_int *errcode_ret)
{
    API_CALL(context);
    return api_result(NULL, refuse(CL_INVALID_CONTEXT, "cl_khr_gl_sharing"), errcode_ret);
}

cl_mem CL_API_CALL clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint miplevel,
                                         cl_GLuint texture, cl_int *errcode_ret)
{
    API_CALL(context);
    return api_result(NULL, refuse(CL_INVALID_CONTEXT, "cl_khr_gl_sharing"), errcode_ret);
}

cl_int CL_API_CALL clEnqueueAcquireGLObjects(cl_command_queue command_queue, cl_uint num_objects,
                                             const cl_mem *mem_objects, cl_uint num_events_in_wait_list,
                                             const cl_event *event_wait_list, cl_event *event)
{
    API_CALL(command_queue);
    return refuse(CL_INVALID_CONTEXT, "cl_khr_gl_sharing");
}

cl_int CL_API_CALL clGetGLObjectInfo(cl_mem memobj, cl_gl_object_type *gl_object_type, cl_GLuint *gl_object_name)
{
    API_CALL(memobj);
    return refuse(CL_INVALID_GL_OBJECT, "cl_khr_gl_sharing");
}

cl_int CL_API_CALL clGetGLTextureInfo(cl_mem memobj, cl_gl_texture_info param_name, size_t param_value_size,
                                      void *param_value, size_t *param_value_size_ret)
{
    API_CALL(memobj);
    return refuse(CL_INVALID_GL_OBJECT, "cl_khr_gl_sharing");
}

cl_int CL_API_CALL clGetGLContextInfoKHR(const cl_context_properties *properties, cl_gl_context_info param_name,
                                         size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    API_CALL(NULL);
    return refuse(CL_INVALID_OPERATION, "cl_khr_gl_sharing");
}

cl_event CL_API_CALL clCreateEventFromGLsyncKHR(cl_context context, cl_GLsync sync, cl_int *errcode_ret)
{
    API_CALL(context);
    return api_result(NULL, refuse(CL_INVALID_CONTEXT, "cl_khr_gl_event"), errcode_ret);
}

cl_mem CL_API_CALL clCreateFromEGLImageKHR(cl_context context, CLeglDisplayKHR egldisplay, CLeglImageKHR eglimage,
                                           cl_mem_flags flags, const cl_egl_image_properties_khr *properties,
                                           cl_int *errcode_ret)
{
    API_CALL(context);
    return api_result(NULL, refuse(CL_INVALID_OPERATION, "cl_khr_egl_image"), errcode_ret);
}

cl_int CL_API_CALL clEnqueueAcquireEGLObjectsKHR(cl_command_queue command_queue, cl_uint num_objects,
                                                 const cl_mem *mem_objects, cl_uint num_events_in_wait_list,
                                                 const cl_event *event_wait_list, cl_event *event)
{
    API_CALL(command_queue);
    return refuse(CL_INVALID_OPERATION, "cl_khr_egl_image");
}

cl_event CL_API_CALL clCreateEventFromEGLSyncKHR(cl_context context, CLeglSyncKHR sync, CLeglDisplayKHR display,
                                                 cl_int *errcode_ret)
{
    API_CALL(context);
    return api_result(NULL, refuse(CL_INVALID_OPERATION, "cl_khr_egl_event"), errcode_ret);
}

cl_int CL_API_CALL clCreateSubDevicesEXT(cl_device_id in_device, const cl_device_partition_property_ext *properties,
                                         cl_uint num_entries, cl_device_id *out_devices, cl_uint *num_devices)
{
    API_CALL(in_device);
    return refuse(CL_INVALID_VALUE, "cl_ext_device_fission");
}
