/*
 * Runs autotuning on made-up times. `autotuning BASELINE_NS HOT_NS CANDIDATE_NS...` gives each variant's time for a
 * launch, and prints the winner's number and how many launches each ran. A second line is for a later process.
 */
#include <stdio.h>
#include <stdlib.h>

#include "runtime/program/background.h"
#include "runtime/tiering/autotuning.h"

enum { LAUNCHES = 100000, GROUPS = 100, BASELINE = 0, HOT = 1, CODE_COUNT = 2 + KERNEL_MAX_CANDIDATES };

static struct variant_code codes[CODE_COUNT];
static char cached_note[1024];
static size_t cached_size;

/* A candidate's width is its number. */
const struct variant_code *variant_from_cache(struct compiled_kernel *kernel, const struct kernel_variant *variant)
{
    (void)kernel;
    return &codes[variant->width ? variant->width : HOT];
}

bool background_compile(struct errand errand)
{
    errand.done(errand.state, variant_from_cache(errand.kernel, &errand.variant), 1000);
    return true;
}

bool variant_read_note(const struct compiled_kernel *kernel, const struct kernel_variant *variant, const char *topic,
                       void *note, size_t size)
{
    (void)kernel, (void)variant, (void)topic;
    memcpy(note, cached_note, cached_size);
    return size == cached_size;
}

void variant_write_note(const struct compiled_kernel *kernel, const struct kernel_variant *variant, const char *topic,
                        const void *note, size_t size)
{
    (void)kernel, (void)variant, (void)topic;
    memcpy(cached_note, note, cached_size = size);
}

static void run_process(int count, char **times)
{
    struct autotuning autotuning = {0};
    struct tuned_launch launch = {&(struct compiled_kernel){0}, &codes[BASELINE], &codes[HOT]};
    codes[HOT].autotuning = &autotuning;
    autotuning_recall(launch.kernel, &(struct kernel_variant){0});
    unsigned launches[CODE_COUNT] = {0};
    const struct variant_code *chosen = codes;
    for (int i = 0; i < LAUNCHES; i++) {
        chosen = autotuning_choose(&launch, &(bool){0});
        launches[chosen - codes]++;
        /* The application alternates between a small and a large job, and now and then is preempted. */
        uint64_t ns = strtoull(times[chosen - codes], NULL, 10) * (i % 2 ? 3 : 1) * (i % 17 == 5 ? 50 : 1);
        autotuning_record(&launch, chosen, ns, GROUPS);
    }
    codes[HOT].autotuning = NULL;
    printf("%td", chosen - codes);
    for (int i = 0; i < count; i++)
        printf(" %u", launches[i]);
    puts("");
}

int main(int argc, char **argv)
{
    for (int i = HOT + 1; i < argc - 1; i++)
        codes[i].variant.width = codes[HOT].needs.prospects.candidate_widths[i - HOT - 1] = (uint8_t)i;
    run_process(argc - 1, argv + 1);
    run_process(argc - 1, argv + 1);
    return EXIT_SUCCESS;
}
