/* Mends how LLVM's back end treats masked loads. */
#ifndef WEFTCL_BRIDGE_MASKED_LOADS_H
#define WEFTCL_BRIDGE_MASKED_LOADS_H

#ifdef __cplusplus
extern "C" {
#endif

/*
 * From now on, a load under a mask stays an instruction of its own. Masks are the registers of the classes whose names
 * begin with `mask_class_prefix`, which must outlive all compiles.
 *
 * LLVM 22.1 merges such a load into an instruction that has the same mask, and goes wrong in two ways. A later pass may
 * take the load out again without its mask, so that inactive lanes fault. And a shuffle then reads memory where the
 * load would have given zero.
 */
void bridge_keep_masked_loads(const char *mask_class_prefix);

#ifdef __cplusplus
}
#endif

#endif
