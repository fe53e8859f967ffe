/*
 * Programs for the FPGA emulator. In portable IR a channel is a variable that holds a handle, or arrays of them, which
 * the library fills in. Kernels pass handles to the functions of builtins/pipe/channel.cl.
 */
#ifndef WEFTCL_COMPILER_FPGA_FPGA_H
#define WEFTCL_COMPILER_FPGA_FPGA_H

#include "abi/program/description.h"
#include "compiler/ir/pass.h"

/* String attributes. Program binaries hold these names, so they cannot change. */
#define CHANNEL_NAME_ATTRIBUTE "weft-channel"
#define CHANNEL_BYTES_ATTRIBUTE "weft-channel-bytes"
#define CHANNEL_DEPTH_ATTRIBUTE "weft-channel-depth"
#define CHANNEL_FILE_ATTRIBUTE "weft-channel-file"
#define CHANNEL_HOST_NAME_ATTRIBUTE "weft-channel-host-name"
/* Of a kernel. The second holds three numbers. */
#define AUTORUN_ATTRIBUTE "weft-autorun"
#define COMPUTE_UNITS_ATTRIBUTE "weft-compute-units"
/* Of a kernel's parameter. */
#define HOST_ACCESSIBLE_ATTRIBUTE "weft-host-accessible"

/* On a call of `__read_pipe_2` or `__write_pipe_2`, until fpga_lower_pipes(). */
#define BLOCKING_ATTRIBUTE "weft-blocking"

/* Makes a variable one that holds handles. */
void channel_declare(struct pass *pass, LLVMValueRef variable, const char *name, uint64_t packet_bytes);
void channel_set_number(struct pass *pass, LLVMValueRef variable, const char *attribute, uint64_t number);
bool is_channel(LLVMValueRef variable);
void mark_blocking(struct pass *pass, LLVMValueRef call);

/*
 * Needs:  a module fresh from Clang.
 * Leaves: the attributes above for the annotations of builtins/fpga.h.
 */
void fpga_read_annotations(struct pass *pass);

/*
 * Needs:  a module from either front end.
 * Leaves: calls of builtins/pipe/channel.cl wherever a kernel could wait for a pipe.
 */
void fpga_lower_pipes(struct pass *pass);

/* For a linked program whose variables have their final names. */
void fpga_describe_channels(struct pass *pass, struct program_description *program);
/* Sets the compute units of an autorun kernel, and refuses what cannot use channels. */
void fpga_describe_kernel(struct pass *pass, LLVMValueRef kernel, struct kernel_description *description);

#endif
