/* Reads and writes. Without tracking, the kernel's counts of calls and bytes still show small ones.
 */
#include <math.h>

#include "analysis/summary/summary.h"
#include "analysis/summary/traffic.h"

#define SMALL_TRANSFER 4096 /* less than a page */
#define MANY_TRANSFERS 200
#define SHOWN_BYTES 10e6
#define LEAST_SMALL_SHARE 0.1
#define LEAST_IO_SHARE 0.2

static void count_system_calls(const struct survey *survey, struct io_figures *sums)
{
    FOR_EACH (thread, survey->threads) {
        const struct process *process = (*thread)->process;
        if (*thread != &survey->run->threads.items[process->first_thread])
            continue;
        sums[IO_READ].calls += (uint64_t)process->read_calls;
        sums[IO_WRITE].calls += (uint64_t)process->write_calls;
        sums[IO_READ].bytes += process->bytes_read;
        sums[IO_WRITE].bytes += process->bytes_written;
    }
}

static void describe(const struct survey *survey, struct summary_section *section)
{
    static const char *const keys[][2] = {{"read", "read_rate"}, {"written", "write_rate"}};
    struct io_figures counted[IO_OPERATION_COUNT] = {0};
    count_system_calls(survey, counted);
    bool is_tracked = survey->io.is_tracked;
    /* Starting a program, or MPI, reads a few megabytes. */
    bool is_shown = is_tracked || survey->is_io_estimated ||
                    counted[IO_READ].bytes + counted[IO_WRITE].bytes >
                        SHOWN_BYTES * (double)survey->process_count;
    for (int i = IO_READ; i <= IO_WRITE && is_shown; i++) {
        const struct io_figures *figures = is_tracked ? &survey->io.total[i] : &counted[i];
        add_figure(&section->result, keys[i][0], keys[i][0], UNIT_BYTES, figures->bytes,
                   format_text("in %s %scall%s%s%s", with_commas((double)figures->calls).text,
                               is_tracked ? "" : "system ", plural((double)figures->calls),
                               is_tracked ? ", " : "",
                               is_tracked ? as_duration(figures->seconds).text : ""));
        if (figures->seconds > 0)
            add_figure(&section->result, keys[i][1], "  rate within its calls",
                       UNIT_BYTES_PER_SECOND, io_mean_bandwidth(figures), NULL);
    }
    if (!is_tracked)
        section->unmeasured = (struct unmeasured){"I/O times", "PROF_TRACK_IO=1"};
}

static const struct summary_part io_part = {"io", "I/O, summed over processes", 40, describe};
REGISTER(summary_part, io_part);

static struct finding small_transfers(bool are_reads, double saving)
{
    return (struct finding){are_reads ? "small-reads" : "small-writes",
                            are_reads ? "Small reads" : "Small writes", saving,
                            .advice = "Gather the data in a buffer, and move it in blocks of 64 kB "
                                      "or more with no flush between them."};
}

static struct finding costly_io(double saving)
{
    return (struct finding){
        "io", "Costly I/O", saving,
        .advice = "Move less or less often, use a binary format, or use a faster file system."};
}

static void find_in_tracked(const struct survey *survey, const struct thread *thread,
                            finding_list *findings)
{
    traffic_list traffic = traffic_of(survey, thread);
    struct traffic small = traffic_total(&traffic, CHANNEL_FILES, SMALL_TRANSFER - 1);
    bool are_small = small.transfers >= MANY_TRANSFERS &&
                     is_notable(survey, small.seconds, LEAST_SMALL_SHARE, false);
    struct traffic io = are_small ? small : traffic_total(&traffic, CHANNEL_FILES, INFINITY);
    free(traffic.items);
    if (io.call == NONE || !(are_small || is_notable(survey, io.seconds, LEAST_IO_SHARE, false)))
        return;
    bool are_reads = 2 * io.reads > io.transfers;
    const struct region *call = &survey->run->regions.items[io.call];
    struct finding *finding = APPEND(*findings, are_small ? small_transfers(are_reads, io.seconds)
                                                          : costly_io(io.seconds));
    finding->routine = io.routine;
    finding->region = io.call;
    finding->evidence =
        format_text("%s transfers of %s on average, mostly %s, take %s: a rate of %s. Most of the "
                    "time is in %s.",
                    with_commas(io.transfers).text,
                    figure_text(UNIT_BYTES, io.bytes / fmax(1, io.transfers)).text,
                    are_reads ? "reads" : "writes", as_duration(io.seconds).text,
                    figure_text(UNIT_BYTES_PER_SECOND, io.bytes / io.seconds).text, call->name);
    finding->view = call->kind == KIND_MPI ? "mpi" : "io";
}

static void find_in_counts(const struct survey *survey, const struct thread_activity *worker,
                           finding_list *findings)
{
    const struct process *process = worker->thread->process;
    bool are_reads = process->read_calls > process->write_calls;
    double calls = are_reads ? process->read_calls : process->write_calls;
    double bytes = are_reads ? process->bytes_read : process->bytes_written;
    double saving = untracked_io_time(survey, worker);
    bool are_small = bytes < SMALL_TRANSFER / 2.0 * calls;
    if (!is_notable(survey, saving, are_small ? LEAST_SMALL_SHARE : LEAST_IO_SHARE, false))
        return;
    struct finding *finding =
        APPEND(*findings, are_small ? small_transfers(are_reads, saving) : costly_io(saving));
    finding->routine =
        routine_using(survey, worker->thread, hottest_region(survey, worker->thread));
    finding->region = NONE;
    finding->evidence = format_text(
        "The kernel counted %s %s of %s on average, and about %s went by in it or blocked. The "
        "routine is a guess, the one with the most time: PROF_TRACK_IO=1 gives the call paths.",
        with_commas(calls).text, are_reads ? "reads" : "writes",
        figure_text(UNIT_BYTES, bytes / calls).text, as_duration(saving).text);
    finding->view = "flat";
}

static void find(const struct survey *survey, finding_list *findings)
{
    const struct thread_activity *longest = survey->slowest, *busiest = survey->slowest;
    FOR_EACH (worker, survey->workers) {
        longest = worker->io > longest->io ? worker : longest;
        busiest = untracked_io_time(survey, worker) > untracked_io_time(survey, busiest) ? worker
                                                                                         : busiest;
    }
    if (longest->io > 0 || survey->mpi.total.classes[MPI_CLASS_IO].time > 0)
        find_in_tracked(survey, longest->thread, findings);
    else
        find_in_counts(survey, busiest, findings);
}

static const struct finder io_finder = {find};
REGISTER(finder, io_finder);
