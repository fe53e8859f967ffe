/* An array that the linker gathers from constants in many files. */
#ifndef WEFTCL_OS_SECTION_H
#define WEFTCL_OS_SECTION_H

/*
 * OS_IN_SECTION goes on each element. OS_SECTION_ENDS, at file scope, defines the pointers `first` and `end`. Windows's
 * linkers mark no ends, but sort a section's parts by what follows the dollar sign.
 */
#ifdef _WIN32
#define OS_IN_SECTION(name) __attribute__((used, section(#name "$m")))
#define OS_SECTION_ENDS(name, type, first, end)                                 \
    __attribute__((section(#name "$a"))) static const type name##_before = {0}; \
    __attribute__((section(#name "$z"))) static const type name##_after = {0};  \
    /* Volatile, or the C compiler would take the two for unrelated objects. */ \
    static const type *volatile first = &name##_before + 1, *volatile end = &name##_after
#else
#define OS_IN_SECTION(name) __attribute__((used, retain, section(#name)))
#define OS_SECTION_ENDS(name, type, first, end)                 \
    extern const type name##_start[] __asm__("__start_" #name); \
    extern const type name##_stop[] __asm__("__stop_" #name);   \
    static const type *const first = name##_start, *const end = name##_stop
#endif

#endif
