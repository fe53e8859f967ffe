#include "compiler/library/index.h"

#include <llvm-c/BitReader.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static int compare_with_entry(const void *name, const void *entry)
{
    return strcmp(name, library_bytes + ((const struct library_entry *)entry)->name_offset);
}

const struct library_entry *library_find(const char *name)
{
    return bsearch(name, library_entries, library_entry_count, sizeof *library_entries, compare_with_entry);
}

LLVMModuleRef library_open(struct pass *pass, const struct library_entry *entry)
{
    uLongf size = entry->size;
    char *bitcode = ARENA_NEW(pass->arena, char, size);
    const char *compressed = library_bytes + entry->module_offset;
    if (uncompress((Bytef *)bitcode, &size, (const Bytef *)compressed, entry->compressed_size) != Z_OK)
        return NULL;

    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode, size, "built-ins", false);
    LLVMModuleRef module;
    if (LLVMGetBitcodeModuleInContext2(pass->context, buffer, &module))
        return NULL;
    /* It was packed for no instruction set. */
    LLVMSetTarget(module, LLVMGetTarget(pass->module));
    LLVMSetDataLayout(module, LLVMGetDataLayoutStr(pass->module));
    return module;
}
