/* Absolute paths with no links in them. The results are for free(), or NULL with the cause in errno. */
#ifndef WEFTCL_OS_PATH_H
#define WEFTCL_OS_PATH_H

/* The file must exist. */
char *os_path_real(const char *path);
/* The loaded library whose code or data holds `address`. */
char *os_path_of_address(const void *address);

#endif
