/* What the ICD loader sees. */
#ifndef WEFTCL_API_DISPATCH_H
#define WEFTCL_API_DISPATCH_H

#ifdef _WIN32
#define ICD_EXPORT __declspec(dllexport)
#else
#define ICD_EXPORT __attribute__((visibility("default")))
#endif

extern const void *const dispatch_table;

#endif
