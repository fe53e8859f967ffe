#include "runtime/program/background.h"

#include <math.h>
#include <stdlib.h>

#include "os/clock.h"
#include "os/thread.h"
#include "runtime/device.h"
#include "runtime/pool.h"
#include "runtime/program/activity.h"
#include "runtime/program/allowance.h"
#include "runtime/program/module.h"

enum {
    STACK_BYTES = 512 << 10,
    /* While errands wait for their turn, the thread looks again after each of these. */
    FIRST_WAIT_MS = 8,
    LONGEST_WAIT_MS = 128,
    /* A kernel is expected to run as long again as it has, and for this long besides. */
    EXPECTED_EXTRA_WORK_NS = 150 * 1000 * 1000,
    /* No compile is overdue before this. */
    GRACE_NS = 150 * 1000 * 1000,
};

/* A kernel's first code saves a launch the whole compile, if the kernel is launched at all. */
static const double first_code_reward = 0.5;
/* Of a compile's expected time, however long it has run. */
static const double least_share_left = 0.25;
/* Of a compile's expected time. Beyond it the compile is overdue, and is taken to need as long again. */
static const double overdue_ratio = 1.25;
/* Of the reward that would repay a compile: below it, one that has begun is given up for another. */
static const double hopeless_share = 0.5;
/* With this reward, a compile that is overdue pays even if it needs twice as long as is now expected. */
static const double ample_reward = 2;

#define UNFINISHED_NOTE "unfinished"

struct job {
    struct job *next;
    struct errand errand;
    atomic_bool is_awaited;
    /* These belong to the thread. */
    bool is_running;
    uint64_t compile_ns;
    uint64_t noted_work_ns;
    struct activity activity;
    double reward;
};

static struct {
    struct os_once once;
    struct os_lock lock;
    struct job *waiting; /* the newest first */
    struct job *current;
    atomic_uint endings;
    bool has_thread;
    struct allowance allowance; /* belongs to the thread */
} background;

static void lock_jobs(void)
{
    os_lock(&background.lock);
}

static void unlock_jobs(void)
{
    os_unlock(&background.lock);
}

/* The child's next errand starts a thread, which takes up the parent's. */
static void restart_in_child(void)
{
    struct job *job = background.current;
    if (job) {
        *job = (struct job){background.waiting, job->errand};
        background.waiting = job;
        job->errand.kernel->module->waiting_errands++;
    }
    background.current = NULL;
    background.has_thread = false;
    background.allowance = (struct allowance){0};
    unlock_jobs();
}

static void watch_forks(void)
{
    os_on_fork(lock_jobs, unlock_jobs, restart_in_child);
}

static struct usage read_usage(void)
{
    return (struct usage){os_now_ns(), os_busy_ns(), device_root()->compute_units, compiler_pool_awaited_count(),
                          pool_is_short()};
}

/* Should the process end during the compile, the note says how far the kernel got. It is renewed as that grows. */
static void note_progress(struct job *job)
{
    uint64_t work_ns = job->errand.kernel->work_ns;
    if (job->errand.rival && work_ns > job->noted_work_ns + job->noted_work_ns / 2) {
        job->noted_work_ns = work_ns;
        variant_write_note(job->errand.kernel, &job->errand.variant, UNFINISHED_NOTE, &work_ns, sizeof work_ns);
    }
}

static double expected_compile_ns(const struct errand *errand)
{
    const struct kernel_needs *rival = &errand->rival->needs;
    bool doubles = errand->variant.width == 2 * rival->width;
    double like_rival_ns = (double)variant_compile_ns(errand->kernel, errand->rival);
    /* A short time says more about the machine's load than about the code. */
    uint64_t measured_ns = errand->rival->autotuning->own_compile_ns;
    if (measured_ns > GRACE_NS)
        like_rival_ns = fmax(like_rival_ns, (double)measured_ns);
    return like_rival_ns * fmax(doubles ? 2 : 1, rival->prospects.growth);
}

static bool is_overdue(const struct job *job)
{
    return job->errand.rival && job->errand.gain < BACKGROUND_URGENT_GAIN &&
           (double)job->compile_ns > fmax(GRACE_NS, overdue_ratio * expected_compile_ns(&job->errand));
}

/* What the code is expected to save, for each nanosecond that its compile has still to take. */
static double reward_of(struct job *job)
{
    const struct errand *errand = &job->errand;
    if (!errand->rival)
        return first_code_reward;
    double whole_ns = expected_compile_ns(errand), spent_ns = (double)job->compile_ns;
    double left_ns = is_overdue(job) ? spent_ns : fmax(whole_ns - spent_ns, least_share_left * whole_ns);
    uint64_t work_ns = errand->kernel->work_ns;
    double chance = activity_update(&job->activity, work_ns, background.allowance.updated_ns);
    return chance * errand->gain * (double)(work_ns + EXPECTED_EXTRA_WORK_NS) / left_ns;
}

static enum urgency urgency_of(const struct job *job)
{
    if (job->errand.gain >= BACKGROUND_URGENT_GAIN)
        return URGENCY_HIGH;
    bool is_new_candidate = (job->errand.variant.flags & VARIANT_CANDIDATE) && !job->compile_ns;
    return is_new_candidate || (is_overdue(job) && job->reward < ample_reward) ? URGENCY_LOW : URGENCY_USUAL;
}

static bool is_permitted(const struct job *job)
{
    bool is_timely = job == background.current || !job->errand.rival || urgency_of(job) == URGENCY_HIGH ||
                     allowance_favours_start(&background.allowance, activity_keeps_rhythm(&job->activity));
    return is_timely && job->reward >= background.allowance.price &&
           allowance_permits(&background.allowance, job->is_running, urgency_of(job));
}

/* Code for a kernel that nobody has launched, or that has come to rest, must not hold up that of one that runs. */
static bool displaces(const struct job *job, const struct job *current)
{
    bool is_doubtful = !current->errand.rival || current->reward < hopeless_share * background.allowance.price;
    return job->errand.rival && is_doubtful && background.allowance.price > 0 && job->reward > current->reward;
}

/* The current job also goes on for the sake of one that waits behind it, unless there is no end in sight. */
static enum pace pace_of(struct job *current)
{
    if (current->is_awaited)
        return PACE_RUN;
    current->reward = reward_of(current);
    enum pace pace = is_permitted(current) ? PACE_RUN : PACE_PAUSE;
    lock_jobs();
    for (struct job *job = background.waiting; job && pace != PACE_ABANDON; job = job->next) {
        job->reward = reward_of(job);
        if (is_permitted(job) && displaces(job, current))
            pace = PACE_ABANDON;
        else if (is_permitted(job) && (urgency_of(current) != URGENCY_LOW || urgency_of(job) == URGENCY_HIGH))
            pace = PACE_RUN;
    }
    unlock_jobs();
    return pace;
}

static void account(struct job *job)
{
    uint64_t before_ns = background.allowance.updated_ns;
    allowance_update(&background.allowance, read_usage(), job->is_running);
    if (job->is_running)
        job->compile_ns += background.allowance.updated_ns - before_ns;
}

static void set_running(struct job *job, bool is_running)
{
    if (is_running && !job->is_running)
        pool_occupy();
    if (!is_running && job->is_running)
        pool_vacate();
    job->is_running = is_running;
}

static enum pace decide_pace(void *state)
{
    struct job *job = state;
    note_progress(job);
    account(job);
    enum pace pace = pace_of(job);
    set_running(job, pace == PACE_RUN);
    return pace;
}

static void finish(struct job *job, const struct variant_code *code)
{
    if (job->errand.done)
        job->errand.done(job->errand.state, code, job->compile_ns);
    module_release(job->errand.kernel->module);
    free(job);
}

/* Only errands keep its module alive. */
static bool is_abandoned(const struct job *job)
{
    const struct module *module = job->errand.kernel->module;
    return module->references == module->waiting_errands;
}

static struct job *unlink_job(struct job **link)
{
    struct job *job = *link;
    *link = job->next;
    job->errand.kernel->module->waiting_errands--;
    return job;
}

/* The job to run or, with `background.current` left NULL, to drop. NULL if there is none yet. */
static struct job *take_job(void)
{
    struct job **best = NULL;
    for (struct job **link = &background.waiting; *link; link = &(*link)->next) {
        if (is_abandoned(*link))
            return unlink_job(link);
        (*link)->reward = reward_of(*link);
        /* Of equals the newest wins: the application itself will get to the oldest first. */
        if (is_permitted(*link) && (!best || (*link)->reward > (*best)->reward))
            best = link;
    }
    if (best)
        background.current = unlink_job(best);
    return background.current;
}

static void run_job(struct job *job)
{
    decide_pace(job);
    const struct variant_code *code =
        variant_compile(job->errand.kernel, &job->errand.variant, &(struct pacer){decide_pace, job});
    account(job);
    set_running(job, false);
    lock_jobs();
    background.current = NULL;
    background.endings++;
    unlock_jobs();
    os_wake_all(&background.endings);
    finish(job, code);
}

static void serve_jobs(void *unused)
{
    (void)unused;
    pool_thread.is_helper = true;
    allowance_resume(&background.allowance, read_usage());
    unsigned wait_ms = FIRST_WAIT_MS;
    for (lock_jobs(); background.waiting; lock_jobs()) {
        struct job *job = take_job();
        bool runs = background.current;
        unlock_jobs();
        if (runs)
            run_job(job);
        else if (job)
            finish(job, NULL);
        else
            os_thread_sleep(wait_ms);
        wait_ms = job ? FIRST_WAIT_MS : wait_ms < LONGEST_WAIT_MS ? wait_ms + 1 : wait_ms;
        allowance_update(&background.allowance, read_usage(), false);
    }
    background.has_thread = false;
    unlock_jobs();
}

/* Twice as far as the earlier process got, so that a program which always runs equally long does not try again. */
static bool is_too_early(const struct errand *errand)
{
    uint64_t reached_ns = 0;
    variant_read_note(errand->kernel, &errand->variant, UNFINISHED_NOTE, &reached_ns, sizeof reached_ns);
    errand->kernel->patience_ns = 2 * reached_ns;
    return errand->kernel->work_ns < 2 * reached_ns;
}

/* An errand keeps its module, whose autorun kernels must stop when the program is released. */
static bool may_outlive_program(const struct module *module)
{
    for (uint32_t i = 0; i < module->description->kernel_count; i++)
        if (module->description->kernels[i].traits & KERNEL_AUTORUN)
            return false;
    return true;
}

bool background_compile(struct errand errand)
{
    const struct variant_code *code = errand.rival ? variant_from_cache(errand.kernel, &errand.variant) : NULL;
    if (!code && errand.rival && is_too_early(&errand))
        return false;
    struct job *job = code || !may_outlive_program(errand.kernel->module) ? NULL : malloc(sizeof *job);
    if (!job) {
        if (errand.done)
            errand.done(errand.state, code, 0);
        return true;
    }
    module_retain(errand.kernel->module);
    os_once(&background.once, watch_forks);
    lock_jobs();
    *job = (struct job){background.waiting, errand};
    if (!background.has_thread)
        background.has_thread = os_thread_start(serve_jobs, NULL, "weftcl-compile", STACK_BYTES);
    bool is_queued = background.has_thread;
    if (is_queued) {
        background.waiting = job;
        errand.kernel->module->waiting_errands++;
    }
    unlock_jobs();
    if (!is_queued)
        finish(job, NULL);
    return true;
}

static bool is_first_code_of(const struct job *job, const struct compiled_kernel *kernel)
{
    return job && job->errand.kernel == kernel && !job->errand.rival;
}

void background_settle(struct compiled_kernel *kernel, bool awaits)
{
    lock_jobs();
    struct job **link = &background.waiting;
    while (*link && !is_first_code_of(*link, kernel))
        link = &(*link)->next;
    struct job *dropped = *link ? unlink_job(link) : NULL;
    while (awaits && is_first_code_of(background.current, kernel)) {
        background.current->is_awaited = true;
        unsigned endings = background.endings;
        unlock_jobs();
        os_wait(&background.endings, endings);
        lock_jobs();
    }
    unlock_jobs();
    if (dropped)
        finish(dropped, NULL);
}
