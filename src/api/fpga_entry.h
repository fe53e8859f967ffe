/* How the FPGA emulator's ICD entry reaches the library. */
#ifndef WEFTCL_API_FPGA_ENTRY_H
#define WEFTCL_API_FPGA_ENTRY_H

/* As clGetExtensionFunctionAddress, which gives it under this name. `caller` is an address in the loader. */
#define FPGA_ENTRY_LOOKUP "weftclFindForFpgaEntry"
typedef void *fpga_entry_lookup(const char *name, const void *caller);

#endif
