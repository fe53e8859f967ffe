/* What only weftcl's own programs ask of the system, and the library never does. A failure leaves its cause in errno.
 */
#ifndef WEFTCL_OS_PROGRAM_H
#define WEFTCL_OS_PROGRAM_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#ifdef _WIN32
#define OS_SHELL "powershell"
#define OS_PYTHON "python"
#else
#define OS_SHELL "sh"
#define OS_PYTHON "python3"
#endif

/* Standard output then changes no byte, and holds back no whole line. */
void os_output_unbuffer(void);
/* One heap that grows in large steps and keeps what is freed, where the system allows that. */
void os_heap_retain(void);

bool os_program_is_runnable(const char *path);
/* This process gives way to that program, and ends as it does. `arguments` ends with NULL. Returns only on failure. */
void os_program_become(const char *path, char *const *arguments);

struct os_child {
    intptr_t id;
    FILE *output;
};

/* Starts a program, which is looked for on PATH, to read its output. It has no input, and its errors are dropped. */
bool os_program_open(struct os_child *child, const char *const *arguments);
void os_program_close(struct os_child *child);

/*
 * Returns in two processes, as fork() does; in the copy there is no `output`. It may get here by running the program
 * again from its start, so nothing before this call may have an effect outside the process.
 */
bool os_copy_start(struct os_child *copy);
/* Waits for the copy. If that has failed or died, this process ends in the same way. */
void os_copy_join(struct os_child *copy);

#endif
