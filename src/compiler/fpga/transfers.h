/* Calls of the library that move a packet, in a kernel that is being compiled. */
#ifndef WEFTCL_COMPILER_FPGA_TRANSFERS_H
#define WEFTCL_COMPILER_FPGA_TRANSFERS_H

#include "compiler/ir/pass.h"

enum transfer_operand { TRANSFER_HANDLE, TRANSFER_PACKET, TRANSFER_BYTES, TRANSFER_BLOCKS };

bool is_transfer(LLVMValueRef instruction);

/*
 * Moves the packet in line where the channel's head allows it, and leaves the call for the other cases:
 *
 *     if (is_channel(handle) && next != limit && size == slot_bytes) { copy(next, packet); next += size; } else call
 *
 * Only for work-items that run one at a time. Gives the store of `next`, or NULL if it has left the call alone.
 */
LLVMValueRef inline_transfer(struct pass *pass, LLVMValueRef call);

#endif
