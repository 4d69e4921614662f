#include "runtime/top/requests.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/part.h"
#include "runtime/format/own_io.h"
#include "runtime/format/scan.h"
#include "runtime/format/top_sections.h"
#include "runtime/output/run_directory.h"
#include "runtime/output/storage.h"
#include "runtime/record/identity.h"
#include "runtime/record/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/system.h"

/* Until then a job may have no run yet, so it is also asked beside the runs. */
#define LONGEST_START (60 * SECOND)

static struct top_turns own_turns, *_Atomic shared_turns;
static unsigned shared_lookers;
static void (*shared_answer)(void);

void profrt_share_top_turns(struct top_turns *turns, unsigned lookers, void (*answer)(void))
{
    shared_lookers = lookers;
    shared_answer = answer;
    shared_turns = turns;
}

void profrt_keep_own_top_turns(void)
{
    shared_turns = NULL;
}

/* Through the directory, since opening that makes NFS look again. 0 if there is none. */
static uint64_t request_in(const char *path)
{
    char text[32] = "";
    int directory = profrt_open(path, O_RDONLY | O_DIRECTORY);
    if (directory < 0)
        return 0;
    int file = (int)syscall(SYS_openat, directory, TOP_REQUEST, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file >= 0) {
        own_read(file, text, sizeof text - 1);
        profrt_close(file);
    }
    profrt_close(directory);
    return scan_field(&(const char *){text}, 10);
}

static uint64_t find_request(int64_t now)
{
    static char path[PATH_MAX];
    uint64_t request = request_in(profrt_run_directory());
    bool may_lack_run =
        now - profrt_clock.start_monotonic < LONGEST_START || profrt_settings.snapshot <= 0;
    return request || !may_lack_run ? request : request_in(profrt_beside_run(path, "."));
}

/* All of a job's processes together look at most 1,000 times a second. */
static int64_t watch(void)
{
    struct top_turns *shared = shared_turns, *turns = shared ?: &own_turns;
    int64_t lookers = shared ? shared_lookers : (unsigned)profrt_process.ranks;
    int64_t interval =
        (lookers > MILLISECONDS_BETWEEN_LOOKS ? lookers : MILLISECONDS_BETWEEN_LOOKS) * MILLISECOND;
    int64_t now = profrt_kernel_nanoseconds(CLOCK_MONOTONIC), due = turns->next_look;
    if (now < due)
        return due - now;
    /* The first turn only sets the time, so a brief process never looks. */
    if (!atomic_compare_exchange_strong(&turns->next_look, &due, now + interval) || !due ||
        !profrt_threads || profrt_leaves_no_record)
        return interval;
    uint64_t request = find_request(now);
    if (request && atomic_exchange(&turns->answered, request) != request)
        (shared ? shared_answer : profrt_take_snapshot)();
    return interval;
}

static void forked(void)
{
    profrt_keep_own_top_turns();
    own_turns.next_look = 0;
}

static void encode(struct prof_encoding *encoding)
{
    if (has_run_its_course(encoding->state))
        return;
    const struct top_turns *turns = shared_turns ?: &own_turns;
    size_t section = format_begin_section(encoding->out, SECTION_NOW);
    format_put_number(encoding->out, turns->answered);
    FOR_EACH_THREAD (thread) {
        int64_t ticks = encoding->now - thread->last_ticks;
        FORMAT_PUT_NUMBERS(encoding->out, thread->index,
                           ticks > 0 ? (uint64_t)((double)ticks * encoding->nanoseconds_per_tick)
                                     : 0);
    }
    format_end_section(encoding->out, section);
}

static struct prof_part top = {.forked = forked, .watch = watch, .encode = encode};
PROFRT_BUILT_IN_PART(top);
