#include "runtime/mpi/part/alarm.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/process.h"
#include "runtime/mpi/part/entries.h"
#include "runtime/mpi/part/node.h"
#include "runtime/mpi/part/node_file.h"
#include "runtime/mpi/part/state.h"
#include "runtime/output/run_directory.h"
#include "runtime/output/storage.h"
#include "runtime/system/clock.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

/* In the run, once a rank has died. Each node that has saved since then has an entry in it. */
#define ALARM_DIRECTORY ".alarm-%016lx"
#define NEVER_ANSWERS UINT_MAX
#define PATIENCE (2 * SECOND)

static unsigned node_count = 1;
static atomic_bool is_listening;

/* Why this thread is taking a snapshot. */
static __thread enum {
    ON_SCHEDULE,
    FOR_NEIGHBOUR,
    FOR_OTHER_NODE,
    AT_ONCE
} occasion;

static int64_t now(void)
{
    return profrt_nanoseconds(CLOCK_MONOTONIC);
}

/* All the nodes together look at most 1,000 times a second. */
static int64_t between_looks(void)
{
    return (node_count < 250 ? 250 : node_count) * MILLISECOND;
}

/* Through the run's directory, since opening that makes NFS look again. -1 if there is no alarm. */
static int open_alarm(void)
{
    int run = profrt_open(profrt_run_directory(), O_RDONLY | O_DIRECTORY);
    if (run < 0)
        return -1;
    char name[32];
    profrt_format(name, sizeof name, ALARM_DIRECTORY, profrt_mpi_job.identity);
    int alarm = (int)syscall(SYS_openat, run, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    profrt_close(run);
    return alarm;
}

static void answer_other_nodes(int alarm)
{
    char name[16];
    profrt_mpi_add_entry(
        alarm, profrt_format(name, sizeof name, "%d", profrt_mpi_node.board->leaders_rank), ".");
}

static void save_for(int reason)
{
    occasion = reason;
    profrt_save(STATE_RUNNING, 0);
    occasion = ON_SCHEDULE;
}

void profrt_mpi_save_now(void)
{
    save_for(AT_ONCE);
}

/* Returns whether there was an alarm. */
static bool look_for_other_nodes(void)
{
    int alarm = open_alarm();
    if (alarm < 0)
        return false;
    if (!profrt_mpi_node.board->has_told_others) {
        save_for(FOR_OTHER_NODE);
        answer_other_nodes(alarm);
    }
    profrt_close(alarm);
    return true;
}

static void *listen_for_alarms(void *unused)
{
    struct node *node = &profrt_mpi_node;
    bool looks = node->is_leader && node_count > 1;
    profrt_block_signals(); /* the C library has let that of the samples through again */
    profrt_begin_endless_work();
    for (unsigned heard = 0; is_listening;) {
        /* The time limit also ends a listener that missed being stopped. */
        profrt_mpi_wait_on_node(&node->board->alarms, heard, looks ? between_looks() : 60 * SECOND);
        unsigned before = heard;
        heard = node->board->alarms;
        if (heard != before && is_listening && node->self->answered < heard) {
            save_for(FOR_NEIGHBOUR);
            for (unsigned was = node->self->answered;
                 was < heard && !atomic_compare_exchange_weak(&node->self->answered, &was, heard);)
                continue;
        }
        looks = looks && is_listening && !look_for_other_nodes();
    }
    return unused;
}

static void save_for_top(void)
{
    save_for(FOR_OTHER_NODE);
}

void profrt_mpi_listen_for_alarm(unsigned nodes)
{
    pthread_t listener;
    node_count = nodes ?: 1;
    if (profrt_mpi_node.is_leader && node_count > 1)
        profrt_make_run_directory(); /* NFS would remember its absence */
    is_listening = true;
    profrt_share_top_turns(&profrt_mpi_node.board->top_turns, node_count, save_for_top);
    uint64_t signals = profrt_block_signals();
    if (pthread_create(&listener, NULL, listen_for_alarms, NULL))
        profrt_mpi_stop_listening();
    else
        pthread_detach(listener);
    profrt_restore_signals(signals);
}

void profrt_mpi_stop_listening(void)
{
    if (atomic_exchange(&is_listening, false)) {
        profrt_keep_own_top_turns();
        profrt_mpi_node.self->answered = NEVER_ANSWERS;
        profrt_mpi_wake_node(&profrt_mpi_node.board->alarms);
    }
}

/* Has each of the others store its record, and writes them all. This rank's own listener cannot
   answer meanwhile, so it answers for all alarms until then. */
static bool save_whole_node(bool is_last)
{
    struct node *node = &profrt_mpi_node;
    struct node_board *board = node->board;
    unsigned answered = atomic_exchange(&node->self->answered, NEVER_ANSWERS);
    unsigned alarm = ++board->alarms;
    profrt_mpi_wake_node(&board->alarms);
    int64_t deadline = now() + PATIENCE;
    for (unsigned other = 0; other < member_count(board) && now() < deadline;) {
        if (board->members[other].answered < alarm) {
            profrt_sleep(MILLISECOND);
        } else {
            other++;
            deadline = now() + PATIENCE; /* a crowded node is given time while it makes progress */
        }
    }
    if (!is_last && answered != NEVER_ANSWERS && is_listening)
        node->self->answered = alarm;
    return profrt_mpi_write_node_file();
}

static bool count_answer(const char *name, void *count)
{
    (void)name;
    ++*(unsigned *)count;
    return true;
}

static bool have_all_answered(int alarm)
{
    unsigned count = 0;
    profrt_mpi_visit_entries(alarm, count_answer, &count);
    return count >= node_count;
}

/* The first of a node's ranks to die speaks for it. The others wait too, since their end would
   bring on the launcher's kill. */
static bool save_whole_job(void)
{
    static char path[PATH_MAX];
    struct node_board *board = profrt_mpi_node.board;
    bool speaks = node_count > 1 && !atomic_exchange(&board->has_told_others, true);
    if (speaks)
        profrt_make_directories(profrt_format(path, sizeof path, "%s/" ALARM_DIRECTORY,
                                              profrt_run_directory(), profrt_mpi_job.identity));
    bool is_saved = save_whole_node(true);
    int64_t deadline = now() + 2 * PATIENCE + 2 * between_looks();
    if (speaks) {
        int alarm = open_alarm();
        answer_other_nodes(alarm);
        while (alarm >= 0 && !have_all_answered(alarm) && now() < deadline)
            profrt_sleep(between_looks() / 8);
        profrt_close(alarm);
        board->have_others_answered = true;
    }
    while (node_count > 1 && !board->have_others_answered && now() < deadline)
        profrt_sleep(MILLISECOND);
    return is_saved;
}

/* The ranks' snapshots fall due at about the same time, and the first takes them all. */
static bool claim_round(void)
{
    int64_t time = now(), last = profrt_mpi_node.board->last_round;
    return time - last >= (profrt_next_snapshot(time) - time) / 4 &&
           atomic_compare_exchange_strong(&profrt_mpi_node.board->last_round, &last, time);
}

bool profrt_mpi_save_with_node(enum process_state state, int detail)
{
    static bool is_dying;
    bool is_ending = state != STATE_RUNNING && state != STATE_FINALIZED && state != STATE_REPLACED;
    /* A neighbour's request must not hide how this rank ended. */
    if (is_dying && state == STATE_RUNNING && occasion != ON_SCHEDULE)
        return true;
    if (!profrt_mpi_store_record(state, detail))
        return false;
    if (is_ending && is_listening && !is_dying) {
        is_dying = true;
        return save_whole_job();
    }
    if (state != STATE_RUNNING || occasion == AT_ONCE)
        return profrt_mpi_add_to_node_file();
    if (occasion == FOR_OTHER_NODE || (occasion == ON_SCHEDULE && claim_round()))
        return save_whole_node(false);
    return true;
}
