/*
 * The mapping holds, in order: a link for each symbol, the read-only sections, and from the next page on the writable
 * ones. A link is both the symbol's GOT entry and its PLT stub, so anything outside the mapping may be any distance
 * away.
 */
#include "runtime/jit/loader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/mapping.h"
#include "runtime/jit/elf.h"
#include "target/relocation.h"

#define MAX_MAPPED_BYTES (UINT64_C(1) << 40)

enum { SYMBOL_TYPE_MASK = 0xf, SYMBOL_FUNCTION = 2 };

struct load {
    struct loaded_object *object;
    struct elf elf; /* of the copy */
    struct elf_section symbols;
    size_t symbol_count;
    struct symbol_link *links;
    char *error;
};

static bool refuse(struct load *load, const char *cause, const char *name)
{
    snprintf(load->error, LOADER_ERROR_BYTES, "%s%s", cause, name);
    return false;
}

static uint64_t round_up(uint64_t value, uint64_t alignment)
{
    return (value + alignment - 1) & -alignment;
}

/* Where a section is loaded, or NULL. */
static uint8_t *section_start(const struct load *load, const struct elf_section *section)
{
    if (!(section->flags & ELF_ALLOCATED))
        return NULL;
    return load->object->pages + (section->address - (uintptr_t)load->object->pages);
}

/* Puts the sections of one sort at `*end`. Until there are pages this only measures. */
static bool place_sections(struct load *load, uint64_t writable, uint64_t *end)
{
    struct loaded_object *object = load->object;
    for (uint32_t i = 0; i < load->elf.header.section_count; i++) {
        struct elf_section section = elf_section(&load->elf, i);
        if ((section.flags & (ELF_ALLOCATED | ELF_WRITABLE)) != (ELF_ALLOCATED | writable))
            continue;
        uint64_t alignment = section.alignment ? section.alignment : 1;
        if ((section.flags & ELF_THREAD_LOCAL) || (alignment & (alignment - 1)) || alignment > MAX_MAPPED_BYTES ||
            section.size > MAX_MAPPED_BYTES || *end > MAX_MAPPED_BYTES)
            return refuse(load, "a section has a kind, size or alignment that cannot be loaded", "");
        /* Pages are aligned no further than to their size; the slack lets a section align itself. */
        uint64_t start = round_up(*end, alignment < OS_PAGE_BYTES ? alignment : OS_PAGE_BYTES);
        *end = start + section.size + (alignment > OS_PAGE_BYTES ? alignment : 0);
        if (!object->pages)
            continue;
        section.address = round_up((uintptr_t)object->pages + start, alignment);
        struct bytes content = elf_content(&load->elf, &section);
        memcpy(section_start(load, &section), content.data, content.size);
        memcpy(object->file + load->elf.header.sections_offset + i * sizeof section, &section, sizeof section);
    }
    return true;
}

static bool lay_out(struct load *load, uint64_t *code_bytes, uint64_t *total_bytes)
{
    uint64_t end = load->symbol_count * sizeof(struct symbol_link);
    if (!place_sections(load, 0, &end))
        return false;
    *code_bytes = end = round_up(end, arch_page_bytes());
    if (!place_sections(load, ELF_WRITABLE, &end))
        return false;
    *total_bytes = round_up(end, arch_page_bytes());
    return true;
}

static bool link_symbol(struct load *load, size_t index, const struct linker *linker)
{
    struct elf_symbol symbol;
    memcpy(&symbol, load->elf.file.data + load->symbols.offset + index * sizeof symbol, sizeof symbol);
    const char *name = elf_string(&load->elf, load->symbols.link, symbol.name);
    struct symbol_link *link = &load->links[index];
    if (symbol.section == ELF_UNDEFINED) {
        target_write_stub(link);
        link->is_foreign = true;
        link->address = (uintptr_t)linker->resolve(linker->state, name);
        return link->address || refuse(load, "undefined symbol ", name);
    }
    struct elf_section section = elf_section(&load->elf, symbol.section);
    uint8_t *start = section_start(load, &section);
    if (!start)
        return true;
    if (symbol.value > section.size || symbol.size > section.size - symbol.value)
        return refuse(load, "its section does not hold the symbol ", name);
    link->address = (uintptr_t)start + symbol.value;
    bool is_function = (symbol.info & SYMBOL_TYPE_MASK) == SYMBOL_FUNCTION;
    if (*name)
        linker->define(linker->state, &(struct loaded_symbol){name, start + symbol.value, symbol.size, is_function});
    return true;
}

static bool relocate(struct load *load, const struct elf_section *section, const struct elf_relocation *relocation)
{
    size_t size = target_relocation_bytes(relocation->type);
    if (!size)
        return true;
    if (relocation->symbol >= load->symbol_count || !load->links[relocation->symbol].address ||
        relocation->offset > section->size || size > section->size - relocation->offset)
        return refuse(load, "a relocation is malformed", "");

    const char *fault = target_relocate(relocation->type, section_start(load, section) + relocation->offset,
                                        &load->links[relocation->symbol], relocation->addend);
    return !fault || refuse(load, fault, "");
}

static bool relocate_sections(struct load *load)
{
    for (uint32_t i = 0; i < load->elf.header.section_count; i++) {
        struct elf_section table = elf_section(&load->elf, i);
        struct elf_section section = elf_section(&load->elf, table.info);
        if (table.type != ELF_RELOCATIONS || !(section.flags & ELF_ALLOCATED))
            continue;
        struct elf_relocation relocation;
        for (uint64_t at = 0; at + sizeof relocation <= table.size; at += sizeof relocation) {
            memcpy(&relocation, load->elf.file.data + table.offset + at, sizeof relocation);
            if (!relocate(load, &section, &relocation))
                return false;
        }
    }
    return true;
}

static bool open_copy(struct load *load, struct bytes file)
{
    if (!elf_open(&load->elf, file) || load->elf.header.type != ELF_RELOCATABLE ||
        load->elf.header.machine != target_elf_machine)
        return refuse(load, "it is no object file for this instruction set", "");
    for (uint32_t i = 0; i < load->elf.header.section_count && !load->symbol_count; i++) {
        load->symbols = elf_section(&load->elf, i);
        if (load->symbols.type == ELF_SYMBOL_TABLE)
            load->symbol_count = load->symbols.size / sizeof(struct elf_symbol);
    }
    if (!load->symbol_count)
        return refuse(load, "it has no symbols", "");
    load->object->file = malloc(file.size);
    if (!load->object->file)
        return refuse(load, "out of memory", "");
    load->object->file_bytes = file.size;
    load->elf.file.data = memcpy(load->object->file, file.data, file.size);
    return true;
}

bool loader_load(struct loaded_object *object, struct bytes file, const struct linker *linker,
                 char error[LOADER_ERROR_BYTES])
{
    struct load load = {.object = object};
    load.error = error;
    uint64_t code_bytes;
    uint64_t total_bytes;
    if (!open_copy(&load, file) || !lay_out(&load, &code_bytes, &total_bytes))
        return false;
    object->pages = os_map(total_bytes);
    if (!object->pages)
        return refuse(&load, "out of memory", "");
    object->mapped_bytes = total_bytes;
    load.links = (struct symbol_link *)object->pages;
    lay_out(&load, &code_bytes, &total_bytes);

    for (size_t i = 1; i < load.symbol_count; i++)
        if (!link_symbol(&load, i, linker))
            return false;
    if (!relocate_sections(&load))
        return false;
    __builtin___clear_cache((char *)object->pages, (char *)object->pages + code_bytes);
    return os_protect(object->pages, code_bytes, OS_READ_EXECUTE) ||
           refuse(&load, "the system does not allow executable memory", "");
}

void loader_unload(struct loaded_object *object)
{
    if (object->pages)
        os_unmap(object->pages, object->mapped_bytes);
    free(object->file);
    *object = (struct loaded_object){0};
}
