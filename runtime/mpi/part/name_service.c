/* Each rank publishes a name, and rank 0, which publishes its own before it looks for theirs,
   publishes the verdict. A rank that sees no rank 0 withdraws its name and then looks once more. So
   either it learns that a verdict will come, or rank 0 can never count it. */
#include "runtime/mpi/part/name_service.h"

#include <string.h>

#include "runtime/core/process.h"
#include "runtime/mpi/part/library.h"
#include "runtime/system/clock.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

enum {
    MOST_RANKS = 2048, /* one process of the launcher's answers them all, from a list */
    VERDICT = -1,      /* in place of a rank */
    PATIENCE = 1,      /* seconds, for ranks that have left MPI_Init to get here */
    VERDICT_PATIENCE = 120,
    FIRST_PAUSE = 200000, /* nanoseconds */
    LONGEST_PAUSE = 200000000,
};

#define YES "yes"
#define NO "no"

struct name {
    char text[48];
};

static struct name name_of(uint64_t job, int rank)
{
    struct name name;
    profrt_format(name.text, sizeof name.text, "prof-%016lx-%x", job, (unsigned)rank);
    return name;
}

static bool publish(struct name name, const char *value)
{
    return mpi.Publish_name(name.text, mpi.no_info, value) == MPI_SUCCESS;
}

static int64_t in_seconds(int seconds)
{
    return profrt_nanoseconds(CLOCK_MONOTONIC) + seconds * SECOND;
}

/* Is the name there by the deadline, with the value YES? It looks at least once. */
static bool is_affirmed(struct name name, int64_t deadline)
{
    char value[MPI_MAX_PORT_NAME] = "";
    for (long pause = FIRST_PAUSE; mpi.Lookup_name(name.text, mpi.no_info, value) != MPI_SUCCESS;
         pause += pause < LONGEST_PAUSE ? pause : 0) {
        if (in_seconds(0) >= deadline)
            return false;
        profrt_sleep(pause);
    }
    return !strcmp(value, YES);
}

static bool decide(uint64_t job)
{
    int64_t deadline = in_seconds(PATIENCE);
    bool has_all = true;
    for (int rank = 1; has_all && rank < profrt_process.ranks; rank++)
        has_all = is_affirmed(name_of(job, rank), deadline);
    return publish(name_of(job, VERDICT), has_all ? YES : NO) && has_all;
}

static bool learn(uint64_t job)
{
    if (!is_affirmed(name_of(job, 0), in_seconds(PATIENCE))) {
        mpi.Unpublish_name(name_of(job, profrt_process.rank).text, mpi.no_info, YES);
        if (!is_affirmed(name_of(job, 0), 0))
            return false;
    }
    return is_affirmed(name_of(job, VERDICT), in_seconds(VERDICT_PATIENCE));
}

bool profrt_mpi_all_publish_names(uint64_t job)
{
    if (profrt_process.ranks > MOST_RANKS)
        return false;
    /* A name that is missing is an error, which MPI 3 raises on the one and MPI 4 on the other. */
    mpi_handle raisers[] = {mpi.world, mpi.self};
    mpi_handle handlers[2] = {0};
    for (int i = 0; i < 2; i++) {
        mpi.Comm_get_errhandler(raisers[i], handlers + i);
        mpi.Comm_set_errhandler(raisers[i], mpi.errors_return);
    }
    bool has_all = publish(name_of(job, profrt_process.rank), YES) &&
                   (profrt_process.rank ? learn(job) : decide(job));
    for (int i = 0; i < 2; i++) {
        mpi.Comm_set_errhandler(raisers[i], handlers[i]);
        mpi.Errhandler_free(handlers + i);
    }
    return has_all;
}
