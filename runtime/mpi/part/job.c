#include "runtime/mpi/part/job.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

#include "runtime/core/process.h"
#include "runtime/mpi/part/alarm.h"
#include "runtime/mpi/part/gather.h"
#include "runtime/mpi/part/groups.h"
#include "runtime/mpi/part/placement.h"
#include "runtime/mpi/part/roll_call.h"
#include "runtime/mpi/part/sessions.h"
#include "runtime/mpi/part/slots.h"
#include "runtime/mpi/part/team.h"
#include "runtime/output/launch.h"
#include "runtime/output/run_directory.h"
#include "runtime/output/storage.h"
#include "runtime/record/metadata.h"
#include "runtime/record/settings.h"
#include "runtime/record/tracer.h"
#include "runtime/system/clock.h"
#include "runtime/system/text.h"

enum {
    RUN_TIME_PER_SAVE_TIME = 200,
    LONGEST_START = 30, /* seconds */
};

static atomic_bool is_aborted, has_exited, is_finalising;
static atomic_int abort_code;
static _Atomic int64_t announced;
static struct roll_verdict verdict_of_roll;
static bool has_called_roll;

static bool save_in_job(enum process_state state, int detail)
{
    /* MPI_Abort goes on to exit, or to raise a signal. */
    if (is_aborted) {
        state = STATE_ABORTED;
        detail = abort_code;
    }
    has_exited |= state == STATE_FINISHED;
    return profrt_mpi_save_in_slot(state, detail) || profrt_mpi_save_with_node(state, detail);
}

/* Inside MPI_Init the ranks share no file yet, and soon will. */
static bool put_off_snapshot(enum process_state state, int detail)
{
    (void)detail;
    return state == STATE_RUNNING &&
           profrt_nanoseconds(CLOCK_MONOTONIC) - announced < LONGEST_START * SECOND;
}

static void share_files(const struct roll_verdict *verdict)
{
    bool has_shared = profrt_job_saver == save_in_job;
    profrt_settle_in_run(basename(profrt_run_directory()), profrt_mpi_node.is_leader);
    profrt_job_saver = save_in_job;
    if (has_shared)
        return;
    profrt_storage_remove_own_file();
    if (profrt_process.ranks > 1)
        profrt_mpi_listen_for_alarm(verdict->nodes);
}

/* For ranks that send no messages: those of a job that has plain ones, or that has no world. */
static void join_by_verdict(const struct roll_verdict *verdict)
{
    if (profrt_mpi_job.identity)
        return;
    profrt_mpi_job.identity = verdict->identity ?: profrt_process.identity;
    if (profrt_mpi_node.board->has_one_job)
        profrt_mpi_move_to_run(verdict->run);
    profrt_mpi_claim_run(profrt_mpi_job.identity);
    share_files(verdict);
}

static int gather_at_finalize(mpi_handle self, int key, void *value, void *extra)
{
    (void)self, (void)key, (void)value, (void)extra;
    if (!profrt_mpi_job.is_joined)
        return MPI_SUCCESS;
    int error = errno;
    profrt_mpi_job.is_joined = false;
    is_finalising = true;
    profrt_busy++;
    profrt_mpi_barrier(); /* so that the records include the wait for the last rank */
    if (profrt_mpi_job.aligns_clocks)
        profrt_mpi_align_clocks();
    profrt_mpi_gather(has_exited ? STATE_FINISHED : STATE_FINALIZED);
    profrt_mpi_stop_listening();
    profrt_mpi_leave_team();
    profrt_busy--;
    errno = error;
    return MPI_SUCCESS;
}

/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, the oldest last. So the gathering
   follows the clean-up of libraries, which other ranks may be waiting for, and takes place by
   whatever name the program calls MPI_Finalize. */
static void arrange_gathering(void)
{
    int key;
    mpi.Comm_create_keyval(profrt_mpi_copy_nothing, gather_at_finalize, &key, NULL);
    mpi.Comm_set_attr(mpi.self, key, NULL);
    mpi.Comm_free_keyval(&key);
}

static void join_first_rank(const struct roll_verdict *verdict)
{
    struct {
        struct mpi_job job;
        char directory[PATH_MAX];
        bool can_write;
    } first = {.job = {.adds_barriers = profrt_settings.mpi_sync,
                       .aligns_clocks = profrt_settings.trace || verdict->nodes > 1,
                       .identity = profrt_mpi_job.identity ?: profrt_process.identity}};
    /* Where the launcher is not this MPI's, each of its ranks is a job by itself. */
    if (profrt_process.ranks == 1 && profrt_launch.ranks > 1)
        profrt_mpi_move_to_new_run();
    if (!profrt_process.rank) {
        profrt_mpi_claim_run(first.job.identity);
        first.can_write = profrt_mpi_can_make_run();
    }
    profrt_format(first.directory, sizeof first.directory, "%s", profrt_run_directory());
    profrt_mpi_form_team();
    profrt_mpi_broadcast(&first, sizeof first);
    profrt_mpi_job.adds_barriers = first.job.adds_barriers;
    profrt_mpi_job.aligns_clocks = first.job.aligns_clocks;
    profrt_mpi_job.identity = first.job.identity;
    profrt_mpi_job.is_joined = true;

    if (first.can_write)
        profrt_mpi_move_to_directory(first.directory);
    else
        profrt_mpi_move_to_run(basename(first.directory));
    share_files(verdict);
    arrange_gathering();
    if (profrt_mpi_job.aligns_clocks)
        profrt_mpi_align_clocks();
}

static void describe_library(void)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length;
    mpi.Get_library_version(version, &length);
    version[strcspn(version, ",\n")] = '\0';
    for (char *tab = version; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    profrt_metadata_set("mpi", version, METADATA_OF_JOB);
}

void profrt_mpi_announce_rank(void)
{
    static atomic_flag has_announced = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&has_announced))
        return;
    int error = errno;
    profrt_busy++;
    announced = profrt_nanoseconds(CLOCK_MONOTONIC);
    profrt_job_saver = put_off_snapshot;
    profrt_mpi_sign_roll();
    profrt_busy--;
    errno = error;
}

static void describe_job(void)
{
    mpi_handle world = profrt_mpi_world_group();
    mpi.Group_rank(world, &profrt_process.rank);
    mpi.Group_size(world, &profrt_process.ranks);
    mpi.Group_free(&world);
    profrt_process.forked = false; /* whoever started it, it is a rank now */
    describe_library();
}

static void begin_world(const struct roll_verdict *verdict)
{
    int threads = 0;
    mpi.Query_thread(&threads);
    profrt_mpi_job.has_concurrent_calls |= threads == mpi.thread_multiple;
    if (profrt_mpi_all_are_measured(verdict)) {
        join_first_rank(verdict);
        return;
    }
    join_by_verdict(verdict);
    if (verdict->identity == profrt_process.identity)
        profrt_mpi_ask_for_report();
    profrt_metadata_add_warning("the ranks did not gather one file, because some are not measured "
                                "or do not share PROF_DIR");
}

static bool world_has_just_begun(void)
{
    int is_initialised = 0, is_finalised = 0;
    mpi.Initialized(&is_initialised);
    mpi.Finalized(&is_finalised);
    return is_initialised && !is_finalised && !profrt_mpi_job.has_world;
}

void profrt_mpi_follow_start(bool is_world)
{
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    if (is_world && !world_has_just_begun())
        return;
    int error = errno;
    profrt_busy++;
    pthread_mutex_lock(&starting);
    profrt_mpi_job.has_world |= is_world;
    if (!has_called_roll) {
        describe_job();
        verdict_of_roll = profrt_mpi_call_roll();
        has_called_roll = true;
    }
    if (is_world)
        begin_world(&verdict_of_roll);
    else
        join_by_verdict(&verdict_of_roll);
    if (!profrt_mpi_job.is_running)
        profrt_mpi_start_groups();
    profrt_mpi_job.is_running = true;
    pthread_mutex_unlock(&starting);
    profrt_busy--;
    errno = error;
}

void profrt_mpi_follow_start_of_pe(int pe, int pes)
{
    if (has_called_roll)
        return;
    int error = errno;
    profrt_busy++;
    profrt_process.rank = pe;
    profrt_process.ranks = pes;
    profrt_process.forked = false;
    verdict_of_roll = profrt_mpi_call_roll();
    has_called_roll = true;
    join_by_verdict(&verdict_of_roll);
    profrt_busy--;
    errno = error;
}

void profrt_mpi_follow_end(void)
{
    if (!profrt_mpi_job.is_running || profrt_mpi_job.has_world || profrt_mpi_has_sessions())
        return;
    int error = errno;
    profrt_mpi_job.is_running = false;
    profrt_busy++;
    profrt_mpi_stop_listening();
    profrt_busy--;
    errno = error;
}

void profrt_mpi_abort_job(int code, const char *failed_routine)
{
    if (is_aborted)
        return;
    char note[160];
    if (failed_routine)
        profrt_metadata_add_warning(profrt_format(note, sizeof note,
                                                  "an error in %s made rank %d abort the job",
                                                  failed_routine, profrt_process.rank));
    abort_code = code;
    is_aborted = true;
    profrt_save(STATE_ABORTED, code);
}

void profrt_mpi_survive(void)
{
    is_aborted = false;
}

void profrt_mpi_save_in_case(void)
{
    static _Atomic int64_t next;
    int64_t start = profrt_nanoseconds(CLOCK_MONOTONIC);
    if (start < next)
        return;
    profrt_mpi_save_now();
    next = start + RUN_TIME_PER_SAVE_TIME * (profrt_nanoseconds(CLOCK_MONOTONIC) - start);
}

void profrt_mpi_note_early_exit(struct prof_encoding *encoding)
{
    if (encoding->state != STATE_FINISHED || !profrt_mpi_job.has_world || is_finalising)
        return;
    char note[80];
    size_t section = format_begin_section(encoding->out, SECTION_METADATA);
    format_put_text(encoding->out, "warning mpi");
    format_put_text(encoding->out,
                    profrt_format(note, sizeof note, "rank %d exited without calling MPI_Finalize",
                                  profrt_process.rank));
    format_end_section(encoding->out, section);
}
