/* TAU's table of atomic events. */
#include "analysis/model/path_text.h"
#include "analysis/views/flat_table.h"
#include "runtime/format/site_text.h"

struct named_event {
    char *name;
    const struct event *event;
};

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct named_event *)left)->name,
                  ((const struct named_event *)right)->name);
}

/* Every timed loop has an event. In a short table they come last, and the busiest first. */
static int trips_last(const void *left, const void *right)
{
    const struct named_event *a = left, *b = right;
    bool a_counts_trips = starts_with(a->name, SITE_TRIPS_PREFIX);
    return COMPARE(a_counts_trips, starts_with(b->name, SITE_TRIPS_PREFIX))
               ?: (a_counts_trips ? COMPARE(b->event->sum, a->event->sum) : 0) ?: by_name(a, b);
}

void print_event_table(const struct report *report, const struct profile *profile,
                       const struct event *events, size_t count)
{
    LIST_OF(struct named_event) named = {0};
    for (const struct event *event = events; event < events + count; event++) {
        const char *name = report->run->regions.items[event->region].name;
        char *path =
            event->context == NONE ? NULL : path_text(report->run, profile, event->context);
        APPEND(named, (struct named_event){
                          path ? format_text("%s : %s", name, path) : copy_text(name), event});
        free(path);
    }
    SORT(named, report->is_brief ? trips_last : by_name);
    print_rule();
    puts("NumSamples   MaxValue   MinValue  MeanValue  Std. Dev.  Event Name");
    print_rule();
    FOR_EACH (each, named) {
        const struct event *event = each->event;
        if ((size_t)(each - named.items) < report->row_limit) {
            printf("%10llu %10.4G %10.4G %10.4G %10.4G  ", (unsigned long long)event->count,
                   event->max, event->min, event_mean(event), event_deviation(event));
            print_name(stdout, each->name);
            putchar('\n');
        }
        free(each->name);
    }
    print_left_out(report->row_limit, count);
    free(named.items);
}
