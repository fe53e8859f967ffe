/* The files of the install that this program belongs to. They are found relative to it, so it can be moved. */
#ifndef WEFTCL_TOOL_INSTALL_H
#define WEFTCL_TOOL_INSTALL_H

#define ICD_FILE_NAME "weftcl.icd"
#define FPGA_ICD_FILE_NAME "weftcl-fpga.icd"
#define SYSTEM_VENDORS "/etc/OpenCL/vendors"

const char *install_tool_folder(void);
/* A file in the library's folder, whether it exists or not. */
const char *install_beside_library(const char *name);
/* A file in the library's private folder, whether it exists or not. */
const char *install_private_file(const char *name);
/* The real path of the library. Exits if it is missing. */
const char *install_library(void);
/* The same for the FPGA emulator's ICD entry. */
const char *install_fpga_entry(void);

#endif
