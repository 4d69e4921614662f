/* pprof --unprobed */
#include "analysis/symbols/unprobed.h"

#include "analysis/support/text.h"
#include "analysis/views/view.h"

static void print_unprobed(const struct report *report, const char *value)
{
    (void)value;
    if (!*run_fact(report->run, "executable")) {
        puts("This profile does not name its program.");
        return;
    }
    struct unprobed_routines found = find_unprobed_routines(report->run);
    size_t count = found.routines.count;
    if (count)
        printf("%zu trivial routine%s got no probe; the time is in the callers. --prof-all probes "
               "them too.\n",
               count, plural((double)count));
    else if (!found.problems.count)
        puts("No routine was left without a probe for being trivial.");
    for (size_t i = 0; i < count && i < report->row_limit; i++) {
        fputs("  ", stdout);
        print_name(stdout, found.routines.items[i].name);
        fputs("  ", stdout);
        print_location(report->run, found.routines.items[i].file, found.routines.items[i].line);
        putchar('\n');
    }
    print_left_out(report->row_limit, count);
    FOR_EACH (problem, found.problems) {
        print_name(stdout, *problem);
        puts(", so its routines are not listed.");
    }
    free(found.routines.items);
    free(found.problems.items);
}

static const struct view unprobed_view = {"unprobed", NULL,
                                          "the trivial routines that got no probe", print_unprobed,
                                          .follows_metric = false};
REGISTER(view, unprobed_view);
