/*
 * Strides that values which vary probably have nonetheless. `clamp(i % n + left, 0, w) + i / n * pitch` mostly steps by
 * one from lane to lane, although no scalar test says when.
 *
 * A guess proves nothing. Its user compares the lanes at run time, so a wrong one costs only that comparison.
 */
#ifndef WEFTCL_COMPILER_ANALYSIS_GUESS_H
#define WEFTCL_COMPILER_ANALYSIS_GUESS_H

#include "compiler/analysis/shape.h"

/* For shapes_analyze(), once the shapes are known. */
void guess_strides(struct shapes *shapes);

/* False if there is no guess. A value that does not vary gives the stride of its shape. */
bool guessed_stride(const struct shapes *shapes, LLVMValueRef value, int64_t *stride);

/* Passes a guess on to a load that gives a value back after a barrier. */
void record_guess(const struct pass *pass, LLVMValueRef load, int64_t stride);

/* The 32-bit integer of which an index is an extension, or else the index itself. */
LLVMValueRef narrow_index(const struct pass *pass, LLVMValueRef index);

#endif
