#include "runtime/pool.h"

#include "os/clock.h"
#include "os/thread.h"
#include "runtime/lender.h"
#include "runtime/log.h"
#include "runtime/placement.h"

enum { LOAD_PATIENCE_NS = 2000000000, RESIDENT_STACK_BYTES = 8 << 20 };

_Alignas(64) struct pool pool;
_Thread_local struct pool_thread pool_thread;

static void (*serve_work)(void);
static void (*forget_work_in_child)(void);

/* Held while oneTBB is being loaded, which a fork must not interrupt. */
static struct os_lock loading;

/* The threads to wake, start and borrow: decided under the lock, carried out after it. */
struct summons {
    int alarms;
    int new_residents;
    int loans;
    bool loads_lender;
};

static void resident_main(void *unused);
static void borrowed_main(void);
static void loader_main(void *unused);

static bool summon_resident(struct summons *summons)
{
    if (pool.sleeping_residents) {
        pool.sleeping_residents--;
        atomic_fetch_add(&pool.resident_alarm, 1);
        summons->alarms++;
    } else if (pool.residents < (pool.lender == LENDER_ABSENT ? pool.thread_limit : 1)) {
        pool.residents++;
        summons->new_residents++;
    } else {
        return false;
    }
    pool.summoned_residents++;
    pool.awake++;
    return true;
}

/* Whether the caller is to have oneTBB loaded. */
static bool claim_load(void)
{
    if (pool.lender != LENDER_UNTRIED || pool_thread.is_worker || pool_thread.is_helper)
        return false;
    pool.lender = LENDER_LOADING;
    pool.load_deadline_ns = os_now_ns() + LOAD_PATIENCE_NS;
    return true;
}

static bool summon_borrowed(struct summons *summons)
{
    summons->loads_lender |= claim_load();
    if (pool.lender != LENDER_READY || pool.borrowed >= pool.thread_limit - 1)
        return false;
    pool.borrowed++;
    pool.summoned_borrowed++;
    pool.awake++;
    summons->loans++;
    return true;
}

static struct summons plan_summons(int thread_limit)
{
    struct summons summons = {0};
    /* A borrowed thread may be long in coming, so commands never depend on one. */
    if (pool.ready_count && !pool.spinning && pool.sleeping_residents == pool.residents)
        summon_resident(&summons);

    int wanted = pool.ready_count + pool.vacancies - pool.spinning - pool.summoned_residents - pool.summoned_borrowed;
    while (wanted > 0 && pool.awake < thread_limit && (summon_borrowed(&summons) || summon_resident(&summons)))
        wanted--;
    return summons;
}

static void cancel_summons(int residents, int loans, bool lender_failed)
{
    os_lock(&pool.lock);
    pool.residents -= residents;
    pool.summoned_residents -= residents;
    pool.borrowed -= loans;
    pool.summoned_borrowed -= loans;
    pool.awake -= residents + loans;
    if (lender_failed) {
        pool.lender = LENDER_ABSENT;
        pool.load_deadline_ns = 0;
    }
    bool is_alone = residents && !pool.residents;
    os_unlock(&pool.lock);
    pool_thread.owes_work |= is_alone;
    if (is_alone)
        log_warning("no thread can be started, so commands and their callbacks run on the application's threads");
    else
        log_note("a worker thread could not be started");
}

static bool start_thread(void (*run)(void *))
{
    return os_thread_start(run, NULL, "weftcl", RESIDENT_STACK_BYTES);
}

/*
 * The load reads the environment, which the application may change between its calls. So only an application thread
 * starts it, and waits. The wait has an end because that thread may itself hold the dynamic loader's lock.
 */
static void await_load(void)
{
    while (pool.load_deadline_ns && os_now_ns() < pool.load_deadline_ns)
        os_thread_yield();
}

void pool_summon_and_unlock(int spare)
{
    struct summons summons = plan_summons(pool.thread_limit - spare);
    os_unlock(&pool.lock);

    for (int i = 0; i < summons.alarms; i++)
        os_wake_one(&pool.resident_alarm);
    int missing_residents = 0;
    for (int i = 0; i < summons.new_residents; i++)
        missing_residents += !start_thread(resident_main);
    int missing_loans = summons.loans ? summons.loans - (int)lender_request(borrowed_main, (unsigned)summons.loans) : 0;
    bool lender_failed = missing_loans || (summons.loads_lender && !start_thread(loader_main));
    if (missing_residents || lender_failed)
        cancel_summons(missing_residents, missing_loans, lender_failed);
    if (summons.loads_lender)
        await_load();
}

/* Entered and left with the lock. Any resident may answer any summons. */
static void answer_summons(void)
{
    while (!pool.summoned_residents) {
        unsigned alarm = atomic_load(&pool.resident_alarm);
        os_unlock(&pool.lock);
        os_wait(&pool.resident_alarm, alarm);
        os_lock(&pool.lock);
    }
    pool.summoned_residents--;
}

/* The thread that started this one may have been pinned by the host. */
static void use_all_cpus(void)
{
    struct os_cpu_set cpus;
    os_process_cpus(&cpus);
    os_thread_confine(&cpus, NULL);
}

static void resident_main(void *unused)
{
    (void)unused;
    use_all_cpus();
    placement_pin((unsigned)pool.thread_limit, NULL);
    os_lock(&pool.lock);
    for (;;) {
        answer_summons();
        serve_work();
        pool.sleeping_residents++;
    }
}

static void borrowed_main(void)
{
    struct os_cpu_set previous;
    bool pinned = placement_pin((unsigned)pool.thread_limit, &previous);
    os_lock(&pool.lock);
    pool.summoned_borrowed--;
    serve_work();
    pool.borrowed--;
    os_unlock(&pool.lock);
    if (pinned)
        os_thread_confine(&previous, NULL);
}

/* A thread of its own: the dynamic loader's lock may be held by an application thread that waits for a command. */
static void loader_main(void *unused)
{
    (void)unused;
    use_all_cpus();
    os_lock(&loading);
    bool loaded = lender_load((unsigned)pool.thread_limit - 1);
    os_unlock(&loading);
    pool.load_deadline_ns = 0;

    os_lock(&pool.lock);
    pool.lender = loaded ? LENDER_READY : LENDER_ABSENT;
    pool_summon_and_unlock(0);
}

void pool_expect_loop(void)
{
    os_lock(&pool.lock);
    bool loads = pool.thread_limit > 1 && claim_load();
    os_unlock(&pool.lock);
    if (!loads)
        return;
    if (!start_thread(loader_main))
        cancel_summons(0, 0, true);
    await_load();
}

void pool_occupy(void)
{
    os_lock(&pool.lock);
    if (pool.thread_limit > 1)
        pool.awake++;
    os_unlock(&pool.lock);
}

void pool_vacate(void)
{
    os_lock(&pool.lock);
    if (pool.thread_limit > 1)
        pool.awake--;
    pool_summon_and_unlock(0);
}

bool pool_is_short(void)
{
    os_lock(&pool.lock);
    bool is_short = pool.vacancies > 0 || pool.awake > pool.thread_limit;
    os_unlock(&pool.lock);
    return is_short;
}

static void before_fork(void)
{
    os_lock(&loading);
}

static void after_fork_in_parent(void)
{
    os_unlock(&loading);
}

/* oneTBB cannot start again once it has had threads. */
static void after_fork_in_child(void)
{
    enum lender_state lender = pool.lender == LENDER_UNTRIED ? LENDER_UNTRIED : LENDER_ABSENT;
    pool = (struct pool){.thread_limit = pool.thread_limit, .lender = lender};
    forget_work_in_child();
    os_unlock(&loading);
}

void pool_start(unsigned thread_count, void (*serve)(void), void (*forget_work)(void))
{
    serve_work = serve;
    forget_work_in_child = forget_work;
    pool.thread_limit = (int)thread_count;
    lender_start();
    os_on_fork(before_fork, after_fork_in_parent, after_fork_in_child);
}
