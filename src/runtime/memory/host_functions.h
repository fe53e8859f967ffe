/* The functions of the library that the image and pipe built-ins call. */
#ifndef WEFTCL_RUNTIME_MEMORY_HOST_FUNCTIONS_H
#define WEFTCL_RUNTIME_MEMORY_HOST_FUNCTIONS_H

/* The address for an undefined symbol of a kernel's object file, or NULL. */
void *memory_host_function(const char *symbol);

#endif
