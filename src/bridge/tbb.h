/* The interface of the oneTBB plug-in. */
#ifndef WEFTCL_BRIDGE_TBB_H
#define WEFTCL_BRIDGE_TBB_H

#ifdef __cplusplus
extern "C" {
#endif

#define TBB_BRIDGE_SYMBOL "weftcl_tbb_bridge"

struct tbb_bridge {
    /* The worker threads that oneTBB allows this process. */
    unsigned (*worker_limit)(void);
    /* NULL on failure. An arena is never destroyed. */
    void *(*create_arena)(unsigned workers);
    /* Zero on failure. */
    int (*enqueue)(void *arena, void (*run)(void));
};

#ifdef __cplusplus
}
#endif

#endif
