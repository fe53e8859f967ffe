/* Exercises src/os through its headers alone, so that the Windows side is held to what the Linux side does. */
#undef NDEBUG
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "os/clock.h"
#include "os/file.h"
#include "os/format.h"
#include "os/lock.h"
#include "os/machine.h"
#include "os/mapping.h"
#include "os/module.h"
#include "os/process.h"
#include "os/thread.h"

enum { THREADS = 4, INCREMENTS = 20000, MESSAGE_BYTES = 1 << 20, CHILD_STATUS = 7 };

static const char awkward_word[] = "a \"b\\\" \xc3\xa9\\";

static struct os_lock lock;
static unsigned total;
static atomic_uint finished;
static char message[MESSAGE_BYTES];

static void count_name(void *count, const char *name)
{
    assert(!strcmp(name, "\xc3\xa9.txt"));
    ++*(int *)count;
}

static void check_files(void)
{
    const char *folder = "a b/c", *path = "a b/c/\xc3\xa9.txt";
    assert(!os_file_read(path, NULL) && errno == ENOENT);
    assert(os_folder_create(folder, OS_OWNER_ONLY) && os_folder_create(folder, OS_OWNER_ONLY));
    assert(os_file_replace(path, "old", 3, OS_OWNER_ONLY) && os_file_replace(path, "a\r\nb", 4, OS_OWNER_ONLY));

    size_t size;
    char head[2], *content = os_file_read(path, &size);
    assert(size == 4 && !strcmp(content, "a\r\nb") && os_file_read_head(path, head, 2) == 2);
    free(content);
    struct os_file_info info;
    assert(os_file_touch(path) && os_file_info(path, &info) && info.size == 4 && !info.is_folder && info.is_private);
    int count = 0;
    assert(os_folder_list(folder, count_name, &count) && count == 1);
    assert(!os_file_remove(folder) && os_file_remove(path) && os_file_remove(folder));
}

static void check_memory(void)
{
    unsigned char *pages = os_map_huge(OS_HUGE_PAGE_BYTES), *block = os_aligned_alloc(256, 10);
    assert((uintptr_t)pages % OS_HUGE_PAGE_BYTES == 0 && (uintptr_t)block % 256 == 0);
    const unsigned char return_42[] = {0xb8, 42, 0, 0, 0, 0xc3};
    memcpy(pages + 64, return_42, sizeof return_42);
    assert(os_protect(pages, OS_PAGE_BYTES, OS_READ_EXECUTE) && ((int (*)(void))(pages + 64))() == 42);
    os_unmap(pages, OS_HUGE_PAGE_BYTES);
    os_aligned_free(block);
}

static void increment(void *unused)
{
    (void)unused;
    for (int i = 0; i < INCREMENTS; i++) {
        os_lock(&lock);
        total++;
        os_unlock(&lock);
    }
    finished++;
    os_wake_all(&finished);
}

static void check_threads(void)
{
    for (int i = 0; i < THREADS; i++)
        assert(os_thread_start(increment, NULL, "test", 1 << 20));
    for (unsigned seen; (seen = finished) < THREADS;)
        os_wait(&finished, seen);
    assert(total == THREADS * INCREMENTS);

    struct os_cpu_set cpus, previous;
    os_process_cpus(&cpus);
    assert(os_thread_confine(&cpus, &previous) && !memcmp(&cpus, &previous, sizeof cpus));
    assert(os_cpu_count() > 0 && os_memory_bytes() > 0);
}

static int echo(const char *word)
{
    struct os_channel parent = {0};
    assert(!strcmp(word, awkward_word) && os_parent_channel(&parent));
    assert(os_channel_receive(parent, message, sizeof message, OS_NO_DEADLINE) == OS_TRANSFERRED);
    assert(os_channel_send(parent, message, sizeof message, OS_NO_DEADLINE) == OS_TRANSFERRED);
    return CHILD_STATUS;
}

static void check_process(const char *private_folder)
{
    char *folder = os_module_folder(), *self = os_path_join(folder, "os-check" OS_PROGRAM_SUFFIX);
    struct os_process child;
    char *failed = NULL;
    os_process_keep_environment();
    assert(!os_process_start(&child, private_folder, (const char *[]){"absent", NULL}, &failed) && errno == ENOENT);
    assert(os_process_start(&child, private_folder, (const char *[]){self, awkward_word, NULL}, &failed));
    assert(!failed && os_process_is_running(&child));
    assert(os_channel_receive(child.channel, message, 1, os_now_ns() + 1000000) == OS_TIMED_OUT);

    message[MESSAGE_BYTES - 1] = 'x';
    assert(os_channel_send(child.channel, message, sizeof message, OS_NO_DEADLINE) == OS_TRANSFERRED);
    message[MESSAGE_BYTES - 1] = 0;
    assert(os_channel_receive(child.channel, message, sizeof message, OS_NO_DEADLINE) == OS_TRANSFERRED);
    assert(message[MESSAGE_BYTES - 1] == 'x');
    assert(os_channel_receive(child.channel, message, 1, OS_NO_DEADLINE) == OS_CLOSED);
    os_process_stop(&child, NULL, 0);
    free(self);
    free(folder);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return echo(argv[1]);
    check_files();
    check_memory();
    check_threads();
    check_process(getenv("PRIVATE_FOLDER"));
    assert(!os_module_load("absent" OS_MODULE_SUFFIX) && *os_module_error());
    char text[16];
    os_format_double(text, sizeof text, "%.2f", 1.5);
    puts(text);
    return EXIT_SUCCESS;
}
