/* The functions of the library that kernels may call. */
#ifndef WEFTCL_RUNTIME_PROGRAM_SYMBOLS_H
#define WEFTCL_RUNTIME_PROGRAM_SYMBOLS_H

/* Tables of these end with a NULL name. */
struct host_symbol {
    const char *name;
    void *address;
};

/* NULL if there is none of this name. */
void *host_symbol_address(const char *name);

#endif
