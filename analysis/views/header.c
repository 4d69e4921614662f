
#include "analysis/analyses/condition.h"
#include "analysis/views/overview.h"
#include "runtime/format/gpu_sections.h"

static void print_fact(const char *label, const char *value)
{
    if (!*value)
        return;
    printf("%-10s", label);
    print_name(stdout, value);
    putchar('\n');
}

static void print_size(const struct run *run)
{
    size_t threads = 0;
    FOR_EACH (thread, run->threads)
        threads += thread->occupants ? thread->occupants : 1;
    printf("%-10s%s", "Wall time", as_duration(run_wall_time(run)).text);
    if (run->ranks)
        printf(", %d rank%s", run->ranks, plural(run->ranks));
    if (run->processes.count > 1 && run->processes.count > (size_t)run->ranks)
        printf(", %zu processes", run->processes.count);
    if (threads > run->processes.count)
        printf(", %zu threads", threads);
    if (threads > run->threads.count)
        printf(" (short-lived ones added up, into %zu)", run->threads.count);
    if (*run_fact(run, "host")) {
        printf(", %s ", run->ranks > 1 ? "the first on" : "on");
        print_name(stdout, run_fact(run, "host"));
    }
    if (run->processes.items[0].start >= 1)
        printf(", from %s", as_local_time((time_t)run->processes.items[0].start).text);

    putchar('\n');
}

void print_header(const struct report *report, const struct totals *totals)
{
    const struct run *run = report->run;
    print_crash(report->run);
    sentence_list sentences = run_condition(run, totals);
    FOR_EACH (sentence, sentences) {
        print_name(stdout, *sentence);
        putchar('\n');
    }
    fputs(sentences.count ? "\n" : "", stdout);
    text_list_free(&sentences);

    print_fact("Run", run->path);
    print_fact("Label", run_fact(run, "PROF_LABEL"));
    print_fact("Command", run_fact(run, "command"));
    print_size(run);
    if (report->sleepers)
        printf("%-10s%zu thread%s that only slept; see pprof --threads\n", "Left out",
               report->sleepers, plural((double)report->sleepers));
    double wall = run_wall_time(run);
    if (totals && wall > 0 && *run_fact(run, "prof version")) {
        double cost = measurement_cost(run, totals);
        printf(
            "%-10sabout %s (%.1f%%) in measurement overhead, for %s timed and %s counted calls\n",
            "Cost", as_duration(cost).text, 100 * cost / wall,
            with_commas((double)totals->timed_calls).text,
            with_commas((double)totals->untimed_calls).text);
    }
    if (starved_share(run) >= WORRYING_SHARE)
        printf("%-10sthe program had no CPU for %.0f%% of the time, which inflates every time\n",
               "Busy", 100 * starved_share(run));
    if (run->processes.count && process_section(run->processes.items, SECTION_GPU, NULL))
        print_fact("GPU", "kernels and copies are apart from these times: see pprof --gpu");
    if (run->metrics.count > 1 || strcmp(run->metrics.items[0].name, "TIME") != 0)
        print_fact("Metric", run->metrics.items[report->metric].name);
}
