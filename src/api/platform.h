/* The platforms, one for each kind of device, and the answers that they share with their devices. */
#ifndef WEFTCL_API_PLATFORM_H
#define WEFTCL_API_PLATFORM_H

#include "abi/extensions.h"
#include "api/info.h"
#include "runtime/object.h"

#define PLATFORM_VENDOR "The weftcl project"
#define PLATFORM_PROFILE "FULL_PROFILE"
#define PLATFORM_VERSION_TEXT "OpenCL 3.1 weftcl " WEFTCL_VERSION
#define PLATFORM_VERSION CL_MAKE_VERSION(3, 1, 0)

struct _cl_platform_id {
    struct object object;
    const char *name;
    cl_device_id device; /* NULL if the CPU cannot run the target */
};

cl_platform_id platform_of(cl_device_id device);
/* NULL unless it is one of ours. Safe on any number. */
cl_platform_id platform_with_handle(cl_context_properties handle);
/* For a call that names none. */
cl_platform_id platform_default(void);

/* The clIcdGetPlatformIDsKHR of the FPGA emulator's own ICD entry. */
cl_int CL_API_CALL platform_list_fpga(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms);

/* The first device of that type, or the code for a bad type or for there being none. */
cl_int platform_find_device(cl_platform_id platform, cl_device_type type, cl_device_id *device);

/* As one string with spaces, and as an array of cl_name_version. */
cl_int info_feature_names(struct info_out out, struct feature_list list);
cl_int info_feature_versions(struct info_out out, struct feature_list list);

#endif
