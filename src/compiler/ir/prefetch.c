#include "compiler/ir/prefetch.h"

#include <string.h>

#include "compiler/ir/emit.h"

#define DISTANCE_METADATA "weft.prefetch"

static unsigned distance_kind(const struct pass *pass)
{
    return LLVMGetMDKindIDInContext(pass->context, DISTANCE_METADATA, strlen(DISTANCE_METADATA));
}

void set_prefetch_distance(const struct pass *pass, LLVMValueRef access, int64_t bytes)
{
    LLVMMetadataRef value = LLVMValueAsMetadata(constant_i64(pass, bytes));
    LLVMSetMetadata(access, distance_kind(pass),
                    LLVMMetadataAsValue(pass->context, LLVMMDNodeInContext2(pass->context, &value, 1)));
}

int64_t prefetch_distance(const struct pass *pass, LLVMValueRef access)
{
    LLVMValueRef mark = LLVMGetMetadata(access, distance_kind(pass));
    return mark ? LLVMConstIntGetSExtValue(LLVMGetOperand(mark, 0)) : 0;
}

void emit_prefetch(const struct pass *pass, LLVMValueRef pointer, int64_t offset, int64_t bytes)
{
    enum { FOR_READING = 0, INTO_ALL_LEVELS = 3, DATA_CACHE = 1 };
    for (int64_t done = 0; done < bytes; done += pass->unit.cache_line_bytes) {
        LLVMValueRef arguments[] = {emit_offset(pass, pointer, offset + done), constant_i32(pass, FOR_READING),
                                    constant_i32(pass, INTO_ALL_LEVELS), constant_i32(pass, DATA_CACHE)};
        emit_intrinsic(pass, "llvm.prefetch", LLVMVoidTypeInContext(pass->context), arguments, ARRAY_LEN(arguments));
    }
}
