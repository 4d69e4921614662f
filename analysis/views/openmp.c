/* pprof --openmp */
#include "analysis/analyses/threading.h"
#include "analysis/views/view.h"

static void print_place(const struct report *report, uint32_t region, uint32_t routine)
{
    print_region(report->run, region, report->shows_locations);
    if (routine != NONE) {
        fputs(" in ", stdout);
        print_region(report->run, routine, false);
    }
    putchar('\n');
}

static void print_division(const struct threading *threading)
{
    double whole = threading->work + threading->waiting;
    printf("TIME OF %s THREAD%s\n", with_commas((double)threading->thread_count).text,
           threading->thread_count == 1 ? "" : "S");
    printf("%12s %6.1f%%  work\n", as_duration(threading->work).text,
           100 * share_of(threading->work, whole));
    for (enum wait_cause cause = 0; cause < WAIT_CAUSE_COUNT; cause++) {
        double time = threading->waiting_by_cause[cause];
        if (time > 0)
            printf("%12s %6.1f%%  waiting: %s\n", as_duration(time).text,
                   100 * share_of(time, whole), wait_cause_name(cause));
    }
    double elapsed = threading->serial + threading->parallel;
    if (threading->parallel > 0)
        printf("Serial: %s, or %.1f%% of the first thread's %s, is outside parallel regions.\n",
               as_duration(threading->serial).text, 100 * share_of(threading->serial, elapsed),
               as_duration(elapsed).text);
}

static void print_regions(const struct report *report, const struct threading *threading)
{
    if (!threading->regions.count) {
        puts("\nNo OpenMP region was recorded.");
        return;
    }
    printf("\nPARALLEL REGIONS (work and waiting are sums over threads)\n"
           "%10s %11s %7s %10s %10s %9s  Region\n",
           "Elapsed", "Times run", "Threads", "Work", "Waiting", "Imbalance");
    for (size_t i = 0; i < threading->regions.count && i < report->row_limit; i++) {
        const struct parallel_region *region = &threading->regions.items[i];
        printf("%10s %11s %7u %10s %10s %8.1f%%  ", as_duration(region->elapsed).text,
               with_commas((double)region->instances).text, region->threads,
               as_duration(region->work).text, as_duration(region->waiting).text,
               100 * region->imbalance);
        print_place(report, region->region, region->routine);
    }
    print_left_out(report->row_limit, threading->regions.count);
}

static void print_waits(const struct report *report, const struct threading *threading)
{
    if (!threading->waits.count)
        return;
    printf("\nWAITS\n%10s %11s %7s %10s  Place\n", "Time", "Calls", "Threads", "Per call");
    for (size_t i = 0; i < threading->waits.count && i < report->row_limit; i++) {
        const struct wait_site *wait = &threading->waits.items[i];
        printf("%10s %11s %7u %10s  ", as_duration(wait->time).text,
               with_commas((double)wait->calls).text, wait->threads,
               wait->calls ? as_duration(wait->time / (double)wait->calls).text : "");
        print_place(report, wait->region, wait->routine);
    }
    print_left_out(report->row_limit, threading->waits.count);
}

static void print_threading(const struct report *report, const char *value)
{
    (void)value;
    struct threading threading = threading_of(report->run, &report->threads);
    if (threading.work + threading.waiting > 0) {
        print_division(&threading);
        print_regions(report, &threading);
        print_waits(report, &threading);
    } else {
        puts("This profile has no times by call path, which this view needs.");
    }
    threading_free(&threading);
}

static const struct view openmp_view = {
    "openmp", NULL, "threads' work and waiting, by parallel region and by cause", print_threading};
REGISTER(view, openmp_view);
