/* What the ICD loader sees. */
#ifndef WEFTCL_API_DISPATCH_H
#define WEFTCL_API_DISPATCH_H

/* exports.def lists the same functions. */
#define ICD_EXPORT __attribute__((visibility("default")))

extern const void *const dispatch_table;

#endif
