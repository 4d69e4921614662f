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

void print_event_table(const struct report *report, const struct profile *profile,
                       const struct event *events, size_t count)
{
    LIST_OF(struct named_event) named = {0};
    size_t trips = 0;
    for (const struct event *event = events; event < events + count; event++) {
        const char *name = report->run->regions.items[event->region].name;
        if (starts_with(name, SITE_TRIPS_PREFIX)) {
            trips++;
            continue;
        }
        char *path =
            event->context == NONE ? NULL : path_text(report->run, profile, event->context);
        APPEND(named, (struct named_event){
                          path ? format_text("%s : %s", name, path) : copy_text(name), event});
        free(path);
    }
    SORT(named, by_name);
    if (named.count) {
        print_rule();
        puts("NumSamples   MaxValue   MinValue  MeanValue  Std. Dev.  Event Name");
        print_rule();
    }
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
    print_left_out(report->row_limit, named.count);
    if (trips)
        puts("Loops' trips are in prof loops, and in pprof --events.");
    free(named.items);
}
