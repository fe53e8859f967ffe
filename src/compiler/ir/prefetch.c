#include "compiler/ir/prefetch.h"

#include "compiler/ir/emit.h"

#define DISTANCE_METADATA "weft.prefetch"

void set_prefetch_distance(const struct pass *pass, LLVMValueRef access, int64_t bytes)
{
    set_number_mark(pass, access, DISTANCE_METADATA, bytes);
}

int64_t prefetch_distance(const struct pass *pass, LLVMValueRef access)
{
    int64_t bytes;
    return number_mark(pass, access, DISTANCE_METADATA, &bytes) ? bytes : 0;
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
