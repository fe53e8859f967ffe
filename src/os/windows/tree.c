/* tsearch() and its kin, as a treap: a search tree by key that is also a heap by a pseudo-random rank. */
#include <stdatomic.h>
#include <stdint.h>

#include "os/windows/posix.h"

struct node {
    const void *key; /* first, where callers look for it */
    void *lower;
    void *higher;
    uint64_t rank;
};

static uint64_t next_rank(void)
{
    static _Atomic uint64_t count;
    uint64_t rank = atomic_fetch_add_explicit(&count, 1, memory_order_relaxed);
    for (int round = 0; round < 3; round++)
        rank = (rank ^ rank >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return rank;
}

/* The link that holds `key`, or the empty one where it would be. */
static void **link_to(const void *key, void **link, tree_order *compare)
{
    for (struct node *node; (node = *link);) {
        int order = compare(key, node->key);
        if (order == 0)
            break;
        link = order < 0 ? &node->lower : &node->higher;
    }
    return link;
}

void *tfind(const void *key, void *const *root, tree_order *compare)
{
    return *link_to(key, (void **)root, compare);
}

void *tsearch(const void *key, void **root, tree_order *compare)
{
    struct node *added = tfind(key, root, compare);
    if (added || !(added = malloc(sizeof *added)))
        return added;
    *added = (struct node){.key = key, .rank = next_rank()};

    void **link = root;
    struct node *node;
    while ((node = *link) && node->rank > added->rank)
        link = compare(key, node->key) < 0 ? &node->lower : &node->higher;
    *link = added;

    /* The subtree that it displaces is split between its two sides. */
    void **lower = &added->lower, **higher = &added->higher;
    while (node) {
        if (compare(key, node->key) < 0) {
            *higher = node;
            higher = &node->lower;
            node = node->lower;
        } else {
            *lower = node;
            lower = &node->higher;
            node = node->higher;
        }
    }
    *lower = *higher = NULL;
    return added;
}

/* The result only says whether the key was there. */
void *tdelete(const void *key, void **root, tree_order *compare)
{
    void **link = link_to(key, root, compare);
    struct node *removed = *link;
    if (!removed)
        return NULL;
    struct node *lower = removed->lower, *higher = removed->higher;
    free(removed);
    while (lower && higher) {
        if (lower->rank > higher->rank) {
            *link = lower;
            link = &lower->higher;
            lower = lower->higher;
        } else {
            *link = higher;
            link = &higher->lower;
            higher = higher->lower;
        }
    }
    *link = lower ? lower : higher;
    return (void *)root;
}
