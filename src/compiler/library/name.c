/* Reads the part of the Itanium mangling that Clang uses for OpenCL C's built-in functions. */
#include "compiler/library/name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_MANGLED_LENGTH = 256 };

struct demangler {
    struct arena *arena;
    const char *next;
    /* The compound types so far, which `S_`, `S0_`, `S1_` and so on repeat. */
    LIST(const char *) seen;
};

static const char *read_type(struct demangler *in);

static bool skip(struct demangler *in, const char *text)
{
    size_t length = strlen(text);
    if (strncmp(in->next, text, length) != 0)
        return false;
    in->next += length;
    return true;
}

static unsigned long read_number(struct demangler *in, int base)
{
    char *end;
    unsigned long number = strtoul(in->next, &end, base);
    in->next = end;
    return number;
}

/* An identifier that follows its length. */
static char *read_identifier(struct demangler *in)
{
    size_t length = isdigit((unsigned char)*in->next) ? read_number(in, 10) : 0;
    if (length == 0 || length > strlen(in->next))
        return NULL;
    in->next += length;
    return arena_format(in->arena, "%.*s", (int)length, in->next - length);
}

static const char *read_basic_type(struct demangler *in)
{
    static const char *const types[][2] = {
        {"v", "void"}, {"b", "bool"}, {"c", "char"}, {"a", "char"},  {"h", "uchar"}, {"s", "short"}, {"t", "ushort"},
        {"i", "int"},  {"j", "uint"}, {"l", "long"}, {"m", "ulong"}, {"Dh", "half"}, {"f", "float"}, {"d", "double"},
    };
    for (size_t i = 0; i < ARRAY_LEN(types); i++)
        if (skip(in, types[i][0]))
            return types[i][1];
    return NULL;
}

/* Clang calls `read_only image2d_t` ocl_image2d_ro. */
static const char *read_named_type(struct demangler *in)
{
    char *name = read_identifier(in);
    if (!name || strncmp(name, "ocl_", 4) != 0)
        return name;
    name += 4;
    if (strcmp(name, "clkevent") == 0)
        return "clk_event_t";
    if (strcmp(name, "reserveid") == 0)
        return "reserve_id_t";
    char *access = strrchr(name, '_');
    if (access)
        *access = '\0';
    return arena_format(in->arena, "%s_t", name);
}

static const char *prefixed(struct demangler *in, const char *prefix, const char *type)
{
    return type ? arena_format(in->arena, "%s%s", prefix, type) : NULL;
}

/* What a pointer points to counts as a qualified type even in `private` memory, which is not spelled. */
static const char *read_pointer_type(struct demangler *in)
{
    if (skip(in, "U3AS"))
        in->next += isdigit((unsigned char)*in->next) != 0;
    in->next += strspn(in->next, "rVK");
    const char *target = read_type(in);
    LIST_PUSH(in->arena, in->seen, target);
    return prefixed(in, "*", target);
}

static const char *read_compound_type(struct demangler *in)
{
    if (skip(in, "P"))
        return read_pointer_type(in);
    if (skip(in, "U7_Atomic"))
        return prefixed(in, "atomic_", read_type(in));
    if (!skip(in, "Dv"))
        return read_named_type(in);
    unsigned long width = read_number(in, 10);
    const char *element = skip(in, "_") ? read_basic_type(in) : NULL;
    return element ? arena_format(in->arena, "%s%lu", element, width) : NULL;
}

static const char *read_repeated_type(struct demangler *in)
{
    size_t index = *in->next == '_' ? 0 : read_number(in, 36) + 1;
    return skip(in, "_") && index < in->seen.count ? in->seen.items[index] : NULL;
}

static const char *read_type(struct demangler *in)
{
    if (skip(in, "S"))
        return read_repeated_type(in);
    const char *type = read_basic_type(in);
    if (type)
        return type;
    type = read_compound_type(in);
    LIST_PUSH(in->arena, in->seen, type);
    return type;
}

const char *builtin_name(struct arena *arena, const char *mangled)
{
    struct demangler in = {.arena = arena, .next = mangled};
    const char *function = strlen(mangled) <= MAX_MANGLED_LENGTH && skip(&in, "_Z") ? read_identifier(&in) : NULL;
    if (!function)
        return NULL;

    const char *name = arena_format(arena, BUILTIN_PREFIX "%s", function);
    if (strcmp(in.next, "v") == 0)
        return name;
    while (*in.next) {
        const char *type = read_type(&in);
        if (!type)
            return NULL;
        /* Clang declares the value of a half's atomic_store() as atomic itself. */
        if (strncmp(type, "atomic_", strlen("atomic_")) == 0)
            type += strlen("atomic_");
        name = arena_format(arena, "%s.%s", name, type);
    }
    return name;
}

void builtin_rename(LLVMValueRef function, const char *name)
{
    LLVMValueRef namesake = LLVMGetNamedFunction(LLVMGetGlobalParent(function), name);
    if (namesake) {
        LLVMReplaceAllUsesWith(function, namesake);
        LLVMDeleteFunction(function);
    } else {
        LLVMSetValueName2(function, name, strlen(name));
    }
}

void builtin_reject_types(struct pass *pass, LLVMValueRef function)
{
    PASS_FAIL(pass, "the built-in function %s is called with the wrong types", symbol_name(function));
}
