#include "analysis/summary/survey.h"

#include <math.h>

#include "analysis/support/text.h"

/* A thread with less of the busiest one's work than this is a helper. */
#define LEAST_WORK 0.02
/* More than loading libraries and starting MPI take. */
#define MANY_SYSTEM_CALLS 2000
#define MANY_BYTES 50e6
/* What I/O may cost, at most, before something else must be to blame. */
#define LONGEST_SYSTEM_CALL 200e-6
#define SLOWEST_DISK 100e6 /* bytes a second */
#define USUAL_WRITE 2e-6   /* seconds, for a few bytes */
#define WRITES_PER_MPI_CALL 10

static double span_of(const struct thread_activity *activity)
{
    return activity->total - activity->mpi_start - activity->mpi_end;
}

/* A team's thread is idle before it is made and until its process ends, and others' start-up of
   MPI is not its waiting. */
static void stretch_to(struct thread_activity *member, const struct thread_activity *first)
{
    double waiting = fmax(0, member->waiting + span_of(first) - member->total);
    member->total += waiting - member->waiting;
    member->waiting = waiting;
}

static void choose_workers(struct survey *survey, const activity_list *all)
{
    double most = 0;
    FOR_EACH (activity, *all)
        most = fmax(most, useful_time(activity));
    const struct thread_activity *first = NULL;
    FOR_EACH (activity, *all) {
        const struct thread *thread = activity->thread;
        first = first && first->thread->process == thread->process ? first : activity;
        bool is_rank = activity == first && process_is_rank(thread->process);
        if (!is_worker(activity) ||
            !(is_rank || activity->is_in_team || useful_time(activity) >= LEAST_WORK * most))
            continue;
        struct thread_activity *worker = APPEND(survey->workers, *activity);
        if (activity != first && activity->is_in_team)
            stretch_to(worker, first);
    }
    if (!survey->workers.count && all->count && all->items[0].total > 0)
        APPEND(survey->workers, all->items[0]);
}

static void choose_peers(struct survey *survey)
{
    const struct thread_activity *busiest = survey->workers.items;
    FOR_EACH (worker, survey->workers)
        busiest = useful_time(worker) > useful_time(busiest) ? worker : busiest;
    bool has_ranks = survey->mpi.ranks.count > 1 || survey->run->ranks > 1;
    FOR_EACH (worker, survey->workers) {
        const struct process *process = worker->thread->process;
        bool is_first = worker == survey->workers.items || worker[-1].thread->process != process;
        if (has_ranks ? is_first && !process->is_forked : process == busiest->thread->process)
            APPEND(survey->peers, *worker);
    }
    double waited = 0, wall = 0;
    FOR_EACH (peer, survey->peers) {
        if (!survey->slowest || useful_time(peer) > useful_time(survey->slowest))
            survey->slowest = peer;
        survey->span =
            fmax(survey->span, has_ranks || survey->mpi.ranks.count ? span_of(peer)
                                                                    : peer->thread->process->wall);
        waited += peer->thread->process->cpu_wait;
        wall += peer->thread->process->wall;
    }
    survey->starved = wall > 0 ? fmin(0.95, waited / wall) : 0;
}

static bool has_threading(const struct run *run)
{
    FOR_EACH (region, run->regions)
        if (construct_of(region) != NO_CONSTRUCT)
            return true;
    return false;
}

struct survey survey_of(struct run *run)
{
    struct survey survey = {.run = run};
    bool has_ranks = run->processes.items[run->processes.count - 1].rank >= 0;
    activity_list activities = {0};
    struct profile profile = {0};
    FOR_EACH (thread, run->threads) {
        if (has_ranks && thread->process->rank < 0)
            continue;
        profile_load(&profile, run, thread);
        struct thread_activity activity = activity_of(run, thread, &profile);
        if (is_dormant(&activity))
            continue;
        APPEND(survey.threads, thread);
        APPEND(activities, activity);
        totals_add(&survey.totals, thread, &profile);
        mpi_summary_add(&survey.mpi, run, thread, &profile);
    }
    profile_free(&profile);
    totals_finish(&survey.totals, run);
    mpi_summary_finish(&survey.mpi, run);
    if (has_threading(run))
        survey.threading = threading_of(run, &survey.threads);
    survey.memory = memory_use_of(run, &survey.threads);
    survey.io = io_use_of(run, &survey.threads);
    choose_workers(&survey, &activities);
    choose_peers(&survey);
    free(activities.items);
    return survey;
}

void survey_free(struct survey *survey)
{
    totals_free(&survey->totals);
    mpi_summary_free(&survey->mpi);
    threading_free(&survey->threading);
    memory_use_free(&survey->memory);
    io_use_free(&survey->io);
    free(survey->threads.items);
    free(survey->workers.items);
    free(survey->peers.items);
}

double blocked_time(const struct thread_activity *activity)
{
    const struct process *process = activity->thread->process;
    double on_cpu = process->user_time + process->system_time;
    if (activity->asleep > 0 || process->thread_count > 1 || on_cpu <= 0)
        return activity->asleep;
    return fmax(0,
                useful_time(activity) - activity->io - activity->gpu - on_cpu - process->cpu_wait);
}

double kernel_time(const struct survey *survey, const struct thread_activity *activity)
{
    const struct process *process = activity->thread->process;
    double each = process->system_time / (double)process->thread_count / (1 - survey->starved);
    return fmin(useful_time(activity), fmax(0, each - (activity->total - useful_time(activity))));
}

/* kernel_time gives MPI all that it could have used, which hides the writes of a rank that also
   waits. Writes that are too many to be MPI's still take their time. */
static double least_writing_time(const struct survey *survey,
                                 const struct thread_activity *activity)
{
    const struct process *process = activity->thread->process;
    if (activity->thread->number || !survey->mpi.ranks.count)
        return 0;
    double of_mpi =
        WRITES_PER_MPI_CALL * survey->mpi.total.all.calls / (double)survey->mpi.ranks.count;
    return fmin(fmin(useful_time(activity), process->system_time / (1 - survey->starved)),
                (process->write_calls - of_mpi) * USUAL_WRITE);
}

double untracked_io_time(const struct survey *survey, const struct thread_activity *activity)
{
    const struct process *process = activity->thread->process;
    double calls = process->read_calls + process->write_calls;
    double bytes = process->bytes_read + process->bytes_written;
    if (survey->io.is_tracked || (calls < MANY_SYSTEM_CALLS && bytes < MANY_BYTES))
        return 0;
    return fmin(fmax(kernel_time(survey, activity), least_writing_time(survey, activity)) +
                    blocked_time(activity),
                calls * LONGEST_SYSTEM_CALL + bytes / SLOWEST_DISK);
}

/* The system's libraries have no lines, or paths that are relative or below /usr. */
static bool is_users_source(const struct region *region)
{
    return region->line && *region->file == '/' && !starts_with(region->file, "/usr/");
}

uint32_t routine_around(const struct run *run, const struct profile *profile, uint32_t node)
{
    uint32_t unplaced = NONE;
    for (; node != NONE; node = profile->nodes.items[node].parent) {
        uint32_t number = profile->nodes.items[node].region;
        const struct region *region = &run->regions.items[number];
        if (region->kind == KIND_ROUTINE ||
            (region->kind == KIND_SAMPLE && is_users_source(region)))
            return number;
        if (unplaced == NONE && (region->kind == KIND_TIMER || region->kind == KIND_PHASE))
            unplaced = number;
    }
    return unplaced;
}

uint32_t routine_using(const struct survey *survey, const struct thread *thread, uint32_t region)
{
    if (region == NONE || survey->run->regions.items[region].kind == KIND_ROUTINE)
        return region;
    struct profile profile = {0};
    profile_load(&profile, survey->run, thread);
    double *seconds = NEW_ARRAY(double, survey->run->regions.count);
    uint32_t routine = NONE;
    for (uint32_t i = 0; i < profile.nodes.count; i++) {
        uint32_t user = profile.nodes.items[i].region == region
                            ? routine_around(survey->run, &profile, i)
                            : NONE;
        if (user == NONE)
            continue;
        seconds[user] += node_amounts(&profile, i)->inclusive;
        routine = routine == NONE || seconds[user] > seconds[routine] ? user : routine;
    }
    free(seconds);
    profile_free(&profile);
    return routine;
}

uint32_t hottest_region(const struct survey *survey, const struct thread *thread)
{
    struct profile profile = {0};
    profile_load(&profile, survey->run, thread);
    uint32_t hottest = NONE;
    double most = 0;
    FOR_EACH (row, profile.rows) {
        if (is_own_work(&survey->run->regions.items[row->region]) &&
            row_amounts(&profile, row)->exclusive > most) {
            most = row_amounts(&profile, row)->exclusive;
            hottest = row->region;
        }
    }
    profile_free(&profile);
    return hottest;
}
