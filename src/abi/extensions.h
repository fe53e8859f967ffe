/* What the device offers. The device queries and the OpenCL C front end both read these lists. */
#ifndef WEFTCL_ABI_EXTENSIONS_H
#define WEFTCL_ABI_EXTENSIONS_H

#include <stddef.h>
#include <stdint.h>

struct feature {
    const char *name;
    uint32_t version; /* packed as by CL_MAKE_VERSION */
};

struct feature_list {
    const struct feature *items;
    size_t count;
};

/* "cl_khr_fp64" and so on. */
extern const struct feature_list device_extensions;
/* Those that only the FPGA emulator has. */
extern const struct feature_list fpga_extensions;
/* "__opencl_c_images" and so on. */
extern const struct feature_list language_features;

#endif
