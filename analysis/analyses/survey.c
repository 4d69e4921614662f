#include "analysis/analyses/survey.h"

#include <math.h>

#include "analysis/analyses/condition.h"
#include "analysis/analyses/merge.h"
#include "analysis/analyses/mpi_waiting.h"
#include "analysis/sampling/samples.h"
#include "analysis/support/text.h"

/* More than loading libraries and starting MPI take. */
#define MANY_SYSTEM_CALLS 2000
#define MANY_BYTES 50e6
/* What I/O may cost, at most, before something else must be to blame. */
#define LONGEST_SYSTEM_CALL 200e-6
#define SLOWEST_DISK 100e6 /* bytes a second */
#define USUAL_WRITE 2e-6   /* seconds, for a few bytes */
#define WRITES_PER_MPI_CALL 10

static void note_activity(void *state, const struct thread *thread, const struct profile *profile)
{
    struct survey *survey = state;
    survey->process_count +=
        !survey->activities.count ||
        survey->activities.items[survey->activities.count - 1].thread->process != thread->process;
    APPEND(survey->activities, activity_of(survey->run, thread, profile));
    memory_use_add(&survey->memory, survey->run, thread, profile);
}

static void add_mpi(void *state, const struct thread *thread, const struct profile *profile)
{
    struct survey *survey = state;
    mpi_summary_add(&survey->mpi, survey->run, thread, profile);
}

static void find_workers(struct survey *survey, bool has_totals)
{
    thread_list others = {0};
    choose_workers(survey->run, &survey->activities);
    FOR_EACH (activity, survey->activities) {
        if (activity->is_worker)
            add_activity(&survey->whole, APPEND(survey->workers, *activity));
        else
            APPEND(others, activity->thread);
    }
    /* Without times, no thread can be told from another. */
    if (has_totals && survey->workers.count)
        survey->bystanders = totals_of(survey->run, &others);
    free(others.items);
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
    FOR_EACH (peer, survey->peers) {
        if (!survey->slowest || useful_time(peer) > useful_time(survey->slowest))
            survey->slowest = peer;
        survey->span = fmax(survey->span, has_ranks || survey->mpi.ranks.count
                                              ? peer->total - peer->mpi_start - peer->mpi_end
                                              : peer->thread->process->wall);
    }
    survey->starved = fmin(0.95, starved_share(survey->run));
}

double time_of_share(const struct survey *survey, double share)
{
    const struct thread_activity *whole = &survey->whole;
    return survey->span *
           share_of(share * whole->total, whole->total - whole->mpi_start - whole->mpi_end);
}

/* Of its process's CPU time. A library's sleeping threads have none of it. */
static double part_of_cpu_time(const struct survey *survey, const struct thread *thread)
{
    const struct process *process = thread->process;
    double all = survey->cpu_times[process - survey->run->processes.items];
    return thread->cpu_time > 0 ? thread->cpu_time / all : 1 / (double)process->thread_count;
}

double kernel_time(const struct survey *survey, const struct thread_activity *activity)
{
    const struct process *process = activity->thread->process;
    double each =
        process->system_time * part_of_cpu_time(survey, activity->thread) / (1 - survey->starved);
    return fmin(computing_time(activity),
                fmax(0, each - (activity->total - computing_time(activity) - activity->asleep)));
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
    return fmin(fmin(computing_time(activity), process->system_time / (1 - survey->starved)),
                (process->write_calls - of_mpi) * USUAL_WRITE / (1 - survey->starved));
}

double untracked_io_time(const struct survey *survey, const struct thread_activity *activity)
{
    const struct process *process = activity->thread->process;
    double calls = process->read_calls + process->write_calls;
    double bytes = process->bytes_read + process->bytes_written;
    if (survey->io.is_tracked || (calls < MANY_SYSTEM_CALLS && bytes < MANY_BYTES))
        return 0;
    return fmin(fmax(kernel_time(survey, activity), least_writing_time(survey, activity)) +
                    activity->asleep,
                calls * LONGEST_SYSTEM_CALL / (1 - survey->starved) + bytes / SLOWEST_DISK);
}

/* Processes that prof does not know as ranks may still be seen inside an MPI library. */
static bool has_samples_in_mpi(const struct run *run)
{
    const struct sampled_run *sampled = sampled_run_of(run);
    for (size_t i = 0; sampled && i < sampled->modules.count; i++)
        if (after_any(basename(sampled->modules.items[i].path), "libmpi.so libmpich"))
            return true;
    return false;
}

static void note_what_is_missed(struct survey *survey)
{
    const struct run *run = survey->run;
    bool has_threads = false;
    FOR_EACH (worker, survey->workers)
        has_threads |=
            worker > survey->workers.items && worker[-1].thread->process == worker->thread->process;
    bool has_waits = false;
    FOR_EACH (region, run->regions)
        has_waits |= region_wait_cause(region) != NOT_WAITING;
    bool is_foreign = !run->processes.items->identity;
    survey->misses_waits =
        has_threads && (is_foreign ? !has_waits : !strcmp(run_fact(run, "PROF_OPENMP"), "0"));
    survey->misses_mpi = !survey->mpi.ranks.count &&
                         (run->ranks > 1 || (run->processes.count > 1 && has_samples_in_mpi(run)));
}

static void divide_time(struct survey *survey)
{
    const struct thread_activity *whole = &survey->whole;
    double *shares = survey->shares;
    FOR_EACH (worker, survey->workers) {
        double guessed_io = untracked_io_time(survey, worker),
               asleep_in_io = fmin(worker->asleep, guessed_io);
        survey->is_io_estimated |= guessed_io > 0;
        shares[BOUND_COMPUTE] += fmax(0, computing_time(worker) - (guessed_io - asleep_in_io));
        shares[BOUND_IO] += worker->io + guessed_io;
        shares[BOUND_BLOCKED] += worker->asleep - asleep_in_io;
    }
    double in_files = fmin(1, share_of(survey->mpi.total.classes[MPI_CLASS_IO].time, whole->mpi));
    shares[BOUND_MPI] = (1 - in_files) * (whole->mpi + whole->behind_mpi);
    shares[BOUND_IO] += in_files * (whole->mpi + whole->behind_mpi);
    shares[BOUND_THREADS] = whole->waiting;
    shares[BOUND_GPU] = whole->gpu;
    shares[BOUND_MPI_START] = whole->mpi_start + whole->mpi_end;
    for (enum bound bound = 0; bound < BOUND_COUNT; bound++)
        shares[bound] /= whole->total;
    note_what_is_missed(survey);
    if (!survey->io.is_tracked && shares[BOUND_IO] == 0)
        shares[BOUND_IO] = NAN;
    if (survey->misses_mpi)
        shares[BOUND_COMPUTE] = shares[BOUND_MPI] = shares[BOUND_MPI_START] = NAN;
    if (survey->misses_waits)
        shares[BOUND_COMPUTE] = shares[BOUND_THREADS] = NAN;
}

struct survey survey_of(struct run *run, thread_list threads, unsigned parts)
{
    struct survey survey = {run, threads,
                            .threading = NEW_ARRAY(struct threading, run->metrics.count),
                            .io.is_tracked = has_io_events(run)};
    survey.cpu_times = NEW_ARRAY(double, run->processes.count);
    FOR_EACH (thread, run->threads)
        survey.cpu_times[thread->process - run->processes.items] += thread->cpu_time;
    struct merging merging = {.run = run};
    visitor_list visitors = {0};
    size_t threaded = parts & SURVEY_THREADING && has_threading(run) ? run->metrics.count : 0;
    for (size_t metric = 0; metric < threaded; metric++)
        APPEND(visitors, threading_begin(run, metric));
    APPEND(visitors, (struct visitor){note_activity, &survey});
    if (parts & SURVEY_RESOURCES)
        survey.memory = memory_use_begin(run, &threads);
    if (parts & SURVEY_PATHS ||
        (parts & SURVEY_RESOURCES && (survey.memory.tracks_heap || survey.io.is_tracked)))
        APPEND(visitors, (struct visitor){merging_add, &merging});
    if (parts & SURVEY_TOTALS)
        APPEND(visitors, (struct visitor){totals_add, &survey.totals});
    if (parts & SURVEY_MPI)
        APPEND(visitors, (struct visitor){add_mpi, &survey});

    visit_threads(run, &threads, visitors.items, visitors.count);

    for (size_t metric = 0; metric < threaded; metric++)
        survey.threading[metric] = threading_finish(visitors.items[metric]);
    free(visitors.items);
    totals_finish(&survey.totals, run);
    survey.merged = merging_finish(&merging);
    mpi_summary_finish(&survey.mpi);
    if (parts & SURVEY_RESOURCES) {
        memory_use_finish(&survey.memory, run, &survey.merged);
        survey.io = io_use_of(run, &survey.merged);
    }
    find_workers(&survey, parts & SURVEY_TOTALS);
    choose_peers(&survey);
    if (parts & SURVEY_MPI) {
        mpi_find_waiting(&survey.mpi, run);
        divide_time(&survey);
    }
    return survey;
}

void survey_free(struct survey *survey)
{
    totals_free(&survey->totals);
    totals_free(&survey->bystanders);
    profile_free(&survey->merged);
    mpi_summary_free(&survey->mpi);
    for (size_t metric = 0; metric < survey->run->metrics.count; metric++)
        threading_free(&survey->threading[metric]);
    memory_use_free(&survey->memory);
    io_use_free(&survey->io);
    free(survey->threading);
    free(survey->cpu_times);
    free(survey->activities.items);
    free(survey->workers.items);
    free(survey->peers.items);
}

static struct amount amount_in(const struct totals *totals, uint32_t region, size_t metric)
{
    const struct region_total *total = totals_find(totals, region);
    return total ? (struct amount){total->metrics[metric].exclusive.total,
                                   total->metrics[metric].inclusive.total}
                 : (struct amount){0};
}

struct amount working_amount(const struct survey *survey, uint32_t region, size_t metric)
{
    struct amount all = amount_in(&survey->totals, region, metric),
                  others = amount_in(&survey->bystanders, region, metric);
    return (struct amount){all.exclusive - others.exclusive, all.inclusive - others.inclusive};
}

double whole_amount(const struct survey *survey, size_t metric)
{
    return !metric && survey->workers.count
               ? survey->whole.total
               : survey->totals.whole[metric] - survey->bystanders.whole[metric];
}

static int hottest_first(const void *left, const void *right)
{
    const struct hot_spot *a = left, *b = right;
    return COMPARE(b->amount, a->amount) ?: COMPARE(a->region, b->region);
}

hot_spot_list hot_spots_of(const struct survey *survey, size_t metric, double least)
{
    hot_spot_list spots = {0};
    FOR_EACH (total, survey->totals.regions) {
        double amount = working_amount(survey, total->region, metric).exclusive;
        double share = fmin(1, share_of(amount, whole_amount(survey, metric)));
        if (share < least)
            continue;
        const struct region_total *others = totals_find(&survey->bystanders, total->region);
        double asleep = metric || !is_own_work(&survey->run->regions.items[total->region])
                            ? 0
                            : total->asleep - (others ? others->asleep : 0);
        APPEND(spots,
               (struct hot_spot){total->region, flags_for_metric(total->flags, (uint32_t)metric),
                                 amount, share, fmin(1, asleep / amount)});
    }
    SORT(spots, hottest_first);
    return spots;
}
