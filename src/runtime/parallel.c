/*
 * A loop is cut into one contiguous share for each thread. A thread takes the same share in every loop if it can, so
 * its data stay in its cache and on its NUMA node. It eats its share from the front in shrinking pieces, and then
 * helps with the others'.
 */
#include "runtime/parallel.h"

#include <immintrin.h>

#include "os/clock.h"
#include "runtime/device.h"
#include "runtime/error.h"
#include "runtime/scheduler.h"
#include "runtime/scratch.h"
#include "runtime/settings.h"

enum {
    /* Less work than this does not repay the cache misses of bringing in a thread. */
    COST_PER_THREAD_NS = 3000,
    SMALLEST_PIECE_NS = 1000,
    LONG_LOOP_NS = 100000,
    /* A piece is this fraction of what is left of its share. */
    PIECE_DIVISOR = 6,
    /* Further threads join these in pairs and more. */
    MAX_SHARES = 128,
};

enum { MXCSR_FLAGS = 0x003f, MXCSR_DEFAULT = 0x1f80, MXCSR_FLUSH_DENORMALS = 0x8040 };

struct share {
    _Alignas(64) _Atomic uint64_t next;
    uint64_t end;
    atomic_bool claimed;
};

struct spread {
    struct shared_loop shared;
    const struct parallel_loop *loop;
    uint64_t smallest_piece;
    unsigned share_count;
    _Alignas(64) _Atomic uint64_t work_ns;
    struct share shares[MAX_SHARES];
};

/* Writing MXCSR is slow, and seldom needed. */
static unsigned enter_float_mode(const struct parallel_loop *loop)
{
    unsigned host = _mm_getcsr();
    unsigned wanted = MXCSR_DEFAULT | (loop->flush_denormals ? MXCSR_FLUSH_DENORMALS : 0) | (host & MXCSR_FLAGS);
    if (host != wanted)
        _mm_setcsr(wanted);
    return host;
}

static void leave_float_mode(unsigned host)
{
    if (_mm_getcsr() != host)
        _mm_setcsr(host);
}

static unsigned claim_share(struct spread *spread)
{
    static _Thread_local unsigned favourite;
    for (unsigned i = 0; i < spread->share_count; i++) {
        unsigned index = (favourite + i) % spread->share_count;
        if (!atomic_exchange_explicit(&spread->shares[index].claimed, true, memory_order_relaxed)) {
            favourite = index;
            break;
        }
    }
    return favourite;
}

static void drain_share(const struct spread *spread, struct share *share, void *scratch)
{
    uint64_t first = atomic_load_explicit(&share->next, memory_order_relaxed);
    while (first < share->end) {
        uint64_t left = share->end - first;
        uint64_t piece = left / PIECE_DIVISOR > spread->smallest_piece ? left / PIECE_DIVISOR : spread->smallest_piece;
        uint64_t end = piece < left ? first + piece : share->end;
        if (atomic_compare_exchange_weak_explicit(&share->next, &first, end, memory_order_relaxed,
                                                  memory_order_relaxed)) {
            spread->loop->run(spread->loop->state, first, end, scratch);
            first = atomic_load_explicit(&share->next, memory_order_relaxed);
        }
    }
}

static void take_part(struct spread *spread, void *scratch)
{
    uint64_t start_ns = os_now_ns();
    unsigned host_mode = enter_float_mode(spread->loop);
    unsigned own = claim_share(spread);
    for (unsigned i = 0; i < spread->share_count; i++)
        drain_share(spread, &spread->shares[(own + i) % spread->share_count], scratch);
    leave_float_mode(host_mode);
    atomic_fetch_add_explicit(&spread->work_ns, os_now_ns() - start_ns, memory_order_relaxed);
}

/* A helper that gets no scratch leaves the work to the owner, which has some. */
static void help(struct shared_loop *shared)
{
    struct spread *spread = (struct spread *)shared;
    void *scratch = scratch_take(spread->loop->scratch_bytes);
    if (scratch) {
        take_part(spread, scratch);
        scratch_return(scratch);
    }
}

static uint64_t smallest_piece(const struct parallel_loop *loop)
{
    if (settings.schedule == SCHEDULE_STATIC)
        return UINT64_MAX;
    return loop->count / (loop->cost_ns / SMALLEST_PIECE_NS) + 1;
}

__attribute__((noinline)) static uint64_t run_spread(const struct parallel_loop *loop, unsigned threads, void *scratch)
{
    struct spread spread;
    spread.shared = (struct shared_loop){.help = help, .vacancies = threads - 1};
    spread.loop = loop;
    spread.smallest_piece = smallest_piece(loop);
    spread.share_count = threads < MAX_SHARES ? threads : MAX_SHARES;
    atomic_init(&spread.work_ns, 0);

    uint64_t first = 0;
    for (unsigned i = 0; i < spread.share_count; i++) {
        uint64_t end = first + (loop->count - first) / (spread.share_count - i);
        spread.shares[i] = (struct share){.next = first, .end = end};
        first = end;
    }

    scheduler_share(&spread.shared, loop->cost_ns >= LONG_LOOP_NS);
    take_part(&spread, scratch);
    scheduler_withdraw(&spread.shared);
    return atomic_load(&spread.work_ns);
}

static uint64_t run_alone(const struct parallel_loop *loop, bool timed, void *scratch)
{
    uint64_t start_ns = timed ? os_now_ns() : 0;
    unsigned host_mode = enter_float_mode(loop);
    if (loop->count)
        loop->run(loop->state, 0, loop->count, scratch);
    leave_float_mode(host_mode);
    return timed ? os_now_ns() - start_ns : 0;
}

cl_int parallel_for(cl_device_id device, const struct parallel_loop *loop, uint64_t *work_ns)
{
    void *scratch = scratch_take(loop->scratch_bytes);
    if (!scratch)
        return fail(CL_OUT_OF_RESOURCES, "cannot allocate %zu bytes of local and private memory", loop->scratch_bytes);

    uint64_t threads = loop->cost_ns / COST_PER_THREAD_NS;
    if (threads > device->compute_units)
        threads = device->compute_units;
    if (threads > loop->count)
        threads = loop->count;
    uint64_t spent_ns = threads > 1 ? run_spread(loop, (unsigned)threads, scratch) : run_alone(loop, work_ns, scratch);

    scratch_return(scratch);
    if (work_ns)
        *work_ns = spent_ns;
    return CL_SUCCESS;
}
