/* pprof --mpi: time, sizes, rates and waiting. */
#include "analysis/analyses/mpi.h"
#include "analysis/views/view.h"

enum {
    BRIEF_RANKS = 16
};

static struct figure bytes_or_blank(double bytes, bool is_known)
{
    return is_known ? as_bytes(bytes) : (struct figure){""};
}

static struct figure rate_of(double bytes, double seconds)
{
    return bytes > 0 && seconds > 0 ? as_rate(bytes / seconds) : (struct figure){""};
}

static void print_share(const struct mpi_summary *mpi, const char *name, double time)
{
    printf("%-20s %10s %6.1f%%", name, as_duration(time / (double)mpi->ranks.count).text,
           100 * share_of(time, mpi->total.wall));
}

static void print_part(const struct mpi_summary *mpi, const char *name, double time)
{
    print_share(mpi, name, time);
    putchar('\n');
}

static void print_classes(const struct mpi_summary *mpi)
{
    const struct mpi_usage *total = &mpi->total;
    printf("MPI takes %.1f%% of the time on %s rank%s.\n\n",
           100 * share_of(total->all.time, total->wall), with_commas((double)mpi->ranks.count).text,
           plural((double)mpi->ranks.count));
    printf("%-20s %10s %7s %15s %10s %12s\n", "Class", "Time/rank", "Of run", "Calls", "Bytes",
           "Rate/rank");
    for (enum mpi_class class = 0; class < MPI_CLASS_COUNT; class += 1) {
        const struct mpi_amounts *amounts = &total->classes[class];
        if (amounts->calls == 0)
            continue;
        print_share(mpi, mpi_class_name(class), amounts->time);
        printf(" %15s %10s %12s\n", with_commas(amounts->calls).text,
               bytes_or_blank(amounts->bytes, class != MPI_CLASS_OTHER).text,
               rate_of(amounts->bytes, amounts->time).text);
        if (class == MPI_CLASS_COLLECTIVE && mpi->knows_waiting) {
            print_part(mpi, "  waiting", total->waiting);
            print_part(mpi, "  transfer", amounts->time - total->waiting);
        } else if (class == MPI_CLASS_OTHER) {
            print_part(mpi, "  start and end", total->start_and_end);
        }
    }
}

static void print_routines(const struct report *report, const struct mpi_summary *mpi)
{
    printf("\nROUTINES, summed over ranks, with the sizes of what they sent and received:\n"
           "%10s %13s %10s %10s %10s %10s %10s %12s  Name\n",
           "Time", "Calls", "Waiting", "Bytes", "Min", "Mean", "Max", "Rate");
    for (size_t i = 0; i < mpi->routines.count && i < report->row_limit; i++) {
        const struct mpi_routine *routine = &mpi->routines.items[i];
        const struct event *sizes = &routine->sizes;
        printf("%10s %13s %10s ", as_duration(routine->time).text, with_commas(routine->calls).text,
               routine->waiting > 0 ? as_duration(routine->waiting).text : "");
        const double figures[] = {sizes->sum, sizes->min, event_mean(sizes), sizes->max};
        for (size_t column = 0; column < COUNT_OF(figures); column++)
            printf("%10s ", bytes_or_blank(figures[column], sizes->count).text);
        printf("%12s  ", rate_of(sizes->sum, routine->time).text);
        print_region(report->run, routine->region, false);
        putchar('\n');
    }
    print_left_out(report->row_limit, mpi->routines.count);
}

static void print_waits(const struct report *report, const struct mpi_summary *mpi)
{
    printf("\nWAITING in collectives, summed over ranks (%s):\n%10s %10s %13s %12s  Name\n",
           mpi->waiting_is_measured ? "measured by barriers" : "estimated from the fastest calls",
           "Waiting", "Transfer", "Calls", "Latest rank");
    for (size_t i = 0; i < mpi->waits.count && i < report->row_limit; i++) {
        const struct mpi_wait *wait = &mpi->waits.items[i];
        printf("%10s %10s %13s %12d  ", as_duration(wait->waiting).text,
               as_duration(wait->time - wait->waiting).text, with_commas(wait->calls).text,
               process_node(wait->latest));
        print_region(report->run, wait->region, false);
        if (report->run->regions.items[wait->caller].kind != KIND_ROOT) {
            fputs(" in ", stdout);
            print_region(report->run, wait->caller, report->shows_locations);
        }
        putchar('\n');
    }
    print_left_out(report->row_limit, mpi->waits.count);
}

static void print_rank(const struct mpi_rank *rank, bool knows_waiting)
{
    const struct mpi_usage *usage = &rank->usage;
    printf("%7d %6.1f%%", process_node(rank->process),
           100 * share_of(usage->all.time, usage->wall));
    for (int class = 0; class < MPI_CLASS_COUNT; class += 1)
        printf(" %14s", as_duration(usage->classes[class].time).text);
    printf(" %10s %10s %10s\n", knows_waiting ? as_duration(usage->waiting).text : "",
           as_bytes(usage->classes[MPI_CLASS_POINT_TO_POINT].bytes).text,
           as_bytes(usage->bytes_received).text);
}

static int by_falling_mpi_time(const void *left, const void *right)
{
    const struct mpi_rank *a = left, *b = right;
    return COMPARE(b->usage.all.time, a->usage.all.time);
}

static void print_ranks(const struct report *report, struct mpi_summary *mpi)
{
    size_t count = mpi->ranks.count;
    size_t limit =
        report->is_brief && report->row_limit > BRIEF_RANKS ? BRIEF_RANKS : report->row_limit;
    if (count > limit)
        SORT(mpi->ranks, by_falling_mpi_time);
    printf("\nRANKS%s:\n%7s %7s", count > limit ? " with the most and the least MPI time" : "",
           "Rank", "In MPI");
    for (enum mpi_class class = 0; class < MPI_CLASS_COUNT; class += 1)
        printf(" %14s", mpi_class_name(class));
    printf(" %10s %10s %10s\n", "Waiting", "Sent", "Received");
    for (size_t i = 0; i < count; i++)
        if (i < limit - limit / 2 || i + limit / 2 >= count)
            print_rank(&mpi->ranks.items[i], mpi->knows_waiting);
    print_left_out(limit, count);
}

static void print_mpi(const struct report *report, const char *value)
{
    (void)value;
    struct mpi_summary mpi = mpi_summary_of(report->run, &report->threads);
    if (mpi.ranks.count) {
        print_classes(&mpi);
        print_routines(report, &mpi);
        if (mpi.waits.count)
            print_waits(report, &mpi);
        print_ranks(report, &mpi);
    } else {
        puts("No MPI call was recorded.");
    }
    mpi_summary_free(&mpi);
}

static const struct view mpi_view = {"mpi", NULL, "MPI time, message sizes, rates and waiting",
                                     print_mpi};
REGISTER(view, mpi_view);
