#include "analysis/analyses/activity.h"

#include "analysis/analyses/threading.h"
#include "analysis/support/text.h"

#define MOSTLY 0.8

enum wait_cause region_wait_cause(const struct region *region)
{
    if (region->kind != KIND_WAIT)
        return NOT_WAITING;
    enum wait_cause cause = construct_cause(construct_of(region));
    if (cause != NOT_WAITING || *region->name == '(') /* samples of any sleep in the kernel */
        return cause;
    /* TAU's waits have other names. */
    return strstr(region->name, "join") ? WAIT_JOIN : WAIT_BARRIER;
}

bool starts_mpi(const struct region *region)
{
    return region->kind == KIND_MPI && starts_with(region->name, "MPI_Init") &&
           !starts_with(region->name, "MPI_Initialized");
}

bool ends_mpi(const struct region *region)
{
    return region->kind == KIND_MPI && starts_with(region->name, "MPI_Finalize") &&
           !starts_with(region->name, "MPI_Finalized");
}

bool is_own_work(const struct region *region)
{
    return kind_activity(region->kind) == ACTIVITY_COMPUTE && region->kind != KIND_GPU_API &&
           region->kind != KIND_GPU_DEVICE;
}

struct thread_activity activity_of(const struct run *run, const struct thread *thread,
                                   const struct profile *profile)
{
    struct thread_activity activity = {.thread = thread};
    double root = 0, on_device = 0;
    if (!run->metrics.items[0].is_time)
        return activity;
    FOR_EACH (row, profile->rows) {
        const struct region *region = &run->regions.items[row->region];
        const struct amount *time = row_amounts(profile, row);
        activity.total += time->exclusive;
        activity.has_probes |= row->calls && region->kind != KIND_ROOT &&
                               region->kind != KIND_WAIT && region->kind != KIND_IO;
        if (region->kind == KIND_ROUTINE)
            continue;
        if (region->kind == KIND_MPI)
            *(starts_mpi(region) ? &activity.mpi_start
              : ends_mpi(region) ? &activity.mpi_end
                                 : &activity.mpi) += time->exclusive;
        enum wait_cause cause = region_wait_cause(region);
        activity.waiting += cause != NOT_WAITING ? time->exclusive : 0;
        activity.attending += cause == WAIT_JOIN || cause == WAIT_SIGNAL ? time->exclusive : 0;
        activity.asleep += region->kind == KIND_WAIT && cause == NOT_WAITING ? time->exclusive : 0;
        activity.io += region->kind == KIND_IO ? time->exclusive : 0;
        activity.gpu += region->kind == KIND_GPU_API ? time->exclusive : 0;
        activity.is_in_team |= region->kind == KIND_OPENMP;
        on_device += region->kind == KIND_GPU_DEVICE ? time->exclusive : 0;
        root += region->kind == KIND_ROOT ? time->inclusive : 0;
    }
    /* TAU's samples and parameter timers repeat time that other rows hold. */
    activity.total = on_device > 0 ? 0 : root > 0 ? root : activity.total;
    return activity;
}

bool is_dormant(const struct thread_activity *activity)
{
    return activity->thread->number && !activity->has_probes && activity->asleep > 0 &&
           activity->asleep + activity->attending >= MOSTLY * activity->total;
}

bool is_worker(const struct thread_activity *activity)
{
    return activity->total > 0 && !is_dormant(activity) &&
           activity->attending < MOSTLY * activity->total;
}
