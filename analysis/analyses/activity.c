#include "analysis/analyses/activity.h"

#include <math.h>

#include "analysis/support/text.h"

#define MOSTLY 0.8
/* A thread with less of the busiest one's work than this is a helper. */
#define LEAST_WORK 0.02
#define LEAST_RUNNING 0.02

enum construct construct_of(const struct region *region)
{
    if (region->kind != KIND_OPENMP && region->kind != KIND_WAIT)
        return NO_CONSTRUCT;
    const char *mark = strstr(region->name, CONSTRUCT_PLACE_MARK);
    size_t length = mark ? (size_t)(mark - region->name) : strlen(region->name);
    for (enum construct each = 0; each < CONSTRUCT_COUNT; each++)
        if (!strncmp(construct_label(each), region->name, length) && !construct_label(each)[length])
            return each;
    return NO_CONSTRUCT;
}

const char *wait_cause_name(enum wait_cause cause)
{
#define X(constant, words) words,
    static const char *const names[] = {WAIT_CAUSES(X)};
#undef X
    return names[cause];
}

enum wait_cause region_wait_cause(const struct region *region)
{
    if (region->kind != KIND_WAIT)
        return NOT_WAITING;
    enum wait_cause cause = construct_cause(construct_of(region));
    if (cause != NOT_WAITING || *region->name == '(') /* samples of any sleep in the kernel */
        return cause;
    /* TAU's waits have other names. */
    static const struct {
        const char *word;
        enum wait_cause cause;
    } foreign[] = {{"pthread_join", WAIT_JOIN}, {"barrier", WAIT_BARRIER},     {"idle", WAIT_IDLE},
                   {"taskwait", WAIT_TASKS},    {"pthread_cond", WAIT_SIGNAL}, {"lock", WAIT_LOCK},
                   {"mutex", WAIT_LOCK},        {"critical", WAIT_LOCK}};
    size_t length = strcspn(region->name, "[");
    for (size_t i = 0; i < COUNT_OF(foreign); i++) {
        const char *found = strcasestr(region->name, foreign[i].word);
        if (found && found < region->name + length)
            return foreign[i].cause;
    }
    return WAIT_BARRIER;
}

bool starts_mpi(const struct region *region)
{
    return region->kind == KIND_MPI &&
           (starts_with(region->name, "MPI_Init") || starts_with(region->name, "shmem_init") ||
            !strcmp(region->name, "start_pes")) &&
           !starts_with(region->name, "MPI_Initialized");
}

bool ends_mpi(const struct region *region)
{
    return region->kind == KIND_MPI &&
           (starts_with(region->name, "MPI_Finalize") || !strcmp(region->name, "shmem_finalize")) &&
           !starts_with(region->name, "MPI_Finalized");
}

bool is_own_work(const struct region *region)
{
    return kind_activity(region->kind) == ACTIVITY_COMPUTE && region->kind != KIND_GPU_API &&
           region->kind != KIND_GPU_DEVICE;
}

static void add_region(struct thread_activity *activity, const struct region *region,
                       double seconds)
{
    enum wait_cause cause = region_wait_cause(region);
    if (cause != NOT_WAITING) {
        activity->waiting += seconds;
        activity->waits[cause] += seconds;
    } else if (region->kind == KIND_MPI) {
        *(starts_mpi(region) ? &activity->mpi_start
          : ends_mpi(region) ? &activity->mpi_end
                             : &activity->mpi) += seconds;
    }
    activity->asleep += region->kind == KIND_WAIT && cause == NOT_WAITING ? seconds : 0;
    activity->io += region->kind == KIND_IO ? seconds : 0;
    activity->gpu += region->kind == KIND_GPU_API ? seconds : 0;
    activity->is_in_team |= region->kind == KIND_OPENMP || construct_of(region) == OMP_JOIN_BARRIER;
}

bool hardly_ran(const struct thread *thread)
{
    return thread->cpu_time < LEAST_RUNNING * (thread->end - thread->start);
}

/* Where samples show none, a thread slept for what the kernel did not count. The kernel's time of
   waiting for a CPU is known only of a process's first thread. */
static void infer_sleep(struct thread_activity *activity)
{
    const struct process *process = activity->thread->process;
    double on_cpu = process->user_time + process->system_time;
    if (activity->asleep == 0 && process->thread_count == 1 && on_cpu > 0)
        activity->asleep = fmax(0, computing_time(activity) - on_cpu - process->cpu_wait);
    else if (activity->asleep == 0 && hardly_ran(activity->thread))
        activity->asleep = fmax(0, computing_time(activity) - activity->thread->cpu_time);
}

struct thread_activity activity_of(const struct run *run, const struct thread *thread,
                                   const struct profile *profile)
{
    struct thread_activity activity = {.thread = thread};
    double root = 0, all = 0, on_device = 0;
    if (!run->metrics.items[0].is_time)
        return activity;
    uint64_t routine_calls = 0;
    const struct amount *time = profile->row_amounts.items;
    for (size_t i = 0; i < profile->rows.count; i++, time += profile->metric_count) {
        const struct row *row = &profile->rows.items[i];
        const struct region *region = &run->regions.items[row->region];
        all += time->exclusive;
        if (region->kind == KIND_ROUTINE && row->asleep == 0) { /* as nearly all rows are */
            routine_calls += row->calls;
            continue;
        }
        activity.has_probes |= row->calls && region->kind != KIND_ROOT &&
                               region->kind != KIND_WAIT && region->kind != KIND_IO;
        activity.asleep += is_own_work(region) ? fmin(row->asleep, time->exclusive) : 0;
        add_region(&activity, region, time->exclusive);
        on_device += region->kind == KIND_GPU_DEVICE ? time->exclusive : 0;
        root += region->kind == KIND_ROOT ? time->inclusive : 0;
    }
    activity.has_probes |= routine_calls > 0;
    /* TAU's samples and parameter timers repeat time that other rows hold. */
    activity.total = on_device > 0 ? 0 : root > 0 ? root : all;
    infer_sleep(&activity);
    return activity;
}

void add_activity(struct thread_activity *sum, const struct thread_activity *more)
{
    sum->total += more->total;
    sum->mpi += more->mpi;
    sum->mpi_start += more->mpi_start;
    sum->mpi_end += more->mpi_end;
    sum->behind_mpi += more->behind_mpi;
    sum->io += more->io;
    sum->gpu += more->gpu;
    sum->asleep += more->asleep;
    sum->waiting += more->waiting;
    for (int cause = 0; cause < WAIT_CAUSE_COUNT; cause++)
        sum->waits[cause] += more->waits[cause];
}

double waiting_time(const struct thread_activity *activity)
{
    return activity->waiting + activity->behind_mpi + activity->asleep;
}

static bool leads_rank(const struct thread_activity *activity)
{
    return !activity->thread->number && process_is_rank(activity->thread->process);
}

static double outside_mpi_and_waits(const struct thread_activity *activity)
{
    return activity->total - activity->mpi - activity->mpi_start - activity->mpi_end -
           activity->waiting - activity->behind_mpi;
}

double useful_time(const struct thread_activity *activity)
{
    return fmax(0, outside_mpi_and_waits(activity) -
                       (leads_rank(activity) || activity->is_in_team ? 0 : activity->asleep));
}

double computing_time(const struct thread_activity *activity)
{
    return fmax(0,
                outside_mpi_and_waits(activity) - activity->io - activity->gpu - activity->asleep);
}

/* Asleep, or waiting for other threads to finish or to call it; not in competition with them. */
static double resting_time(const struct thread_activity *activity)
{
    return activity->asleep + activity->waits[WAIT_JOIN] + activity->waits[WAIT_SIGNAL];
}

static bool mostly_rests(const struct thread_activity *activity)
{
    return !activity->is_in_team && resting_time(activity) >= MOSTLY * activity->total;
}

bool is_dormant(const struct thread_activity *activity)
{
    return activity->thread->number && !activity->has_probes &&
           (activity->asleep > 0 || hardly_ran(activity->thread)) && mostly_rests(activity);
}

static double active_time(const struct thread_activity *from, const struct thread_activity *end)
{
    double seconds = 0;
    for (; from < end; from++)
        seconds += mostly_rests(from) ? 0 : from->total;
    return seconds;
}

/* A team's thread is idle before it is made and until its process ends. The first thread's start
   and end of MPI are not its waiting. */
static void stretch_to(struct thread_activity *member, const struct thread_activity *first)
{
    double more = fmax(first->total - first->mpi_start - first->mpi_end - member->total,
                       -member->waits[WAIT_IDLE]);
    member->total += more;
    member->behind_mpi = fmin(member->waits[WAIT_IDLE] + more, first->mpi);
    member->waits[WAIT_IDLE] += more - member->behind_mpi;
    member->waiting += more - member->behind_mpi;
}

void choose_workers(const struct run *run, activity_list *activities)
{
    struct thread_activity *const last = activities->items + activities->count;
    double most = 0, active_in_run = active_time(activities->items, last);
    FOR_EACH (activity, *activities)
        most =
            fmax(most, is_outside_job(run, activity->thread->process) ? 0 : useful_time(activity));
    bool has_worker = false;
    for (struct thread_activity *first = activities->items, *end = first; first < last;
         first = end) {
        while (end < last && end->thread->process == first->thread->process)
            end++;
        for (struct thread_activity *each = first; each < end; each++) {
            if (each->total <= 0 || is_outside_job(run, each->thread->process) ||
                each->thread->flags & THREAD_OF_RUNTIME)
                continue;
            /* A first thread that rests while nothing else goes on is where the time goes. */
            if (mostly_rests(each))
                each->is_worker = each == first &&
                                  2 * (leads_rank(each) ? active_time(first, end) : active_in_run) <
                                      resting_time(each);
            else
                each->is_worker =
                    leads_rank(each) || each->is_in_team || useful_time(each) >= LEAST_WORK * most;
            if (each != first && each->is_in_team)
                stretch_to(each, first);
            has_worker |= each->is_worker;
        }
    }
    if (!has_worker && activities->count)
        activities->items->is_worker = activities->items->total > 0;
}
