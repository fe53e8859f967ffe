/* The one platform, and the answers that it shares with its devices. */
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
};

extern struct _cl_platform_id the_platform;

/* The first device of that type, or the code for a bad type or for there being none. */
cl_int platform_find_device(cl_device_type type, cl_device_id *device);

/* As one string with spaces, and as an array of cl_name_version. */
cl_int info_feature_names(struct info_out out, struct feature_list list);
cl_int info_feature_versions(struct info_out out, struct feature_list list);

#endif
