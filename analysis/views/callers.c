/* pprof --callers and --callees */
#include "analysis/analyses/merge.h"
#include "analysis/analyses/naming.h"
#include "analysis/analyses/neighbours.h"
#include "analysis/support/errors.h"
#include "analysis/views/view.h"

static void print_edges(const struct report *report, const edge_list *edges, uint32_t region,
                        bool callers)
{
    const struct run *run = report->run;
    printf("%s OF ", callers ? "CALLERS" : "CALLEES");
    print_region(run, region, true);
    printf("\n%12s %12s %15s  %s\n", "Inclusive", "Exclusive", "Calls",
           callers ? "Called from" : "Callee");
    size_t count = 0;
    bool has_uncounted = false;
    FOR_EACH (edge, *edges) {
        if ((callers ? edge->callee : edge->caller) != region || count++ >= report->row_limit)
            continue;
        has_uncounted |= !edge->calls;
        printf("%12s", as_amount(run, report->metric, edge->amount.inclusive).text);
        printf(" %12s %15s  ", as_amount(run, report->metric, edge->amount.exclusive).text,
               edge->calls ? with_commas((double)edge->calls).text : "-");
        print_region(run, callers ? edge->caller : edge->callee, true);
        printf("%s%s\n", edge->is_recursive ? " [recursive]" : "", figure_mark(edge->flags));
    }
    if (!count)
        puts("None.");
    print_left_out(report->row_limit, count);
    if (has_uncounted)
        explain_uncounted(run);
}

static void print_neighbours(const struct report *report, const char *name, bool callers)
{
    struct profile profile = merge_threads(report->run, &report->threads);
    if (!profile.nodes.count)
        fail("this profile has no call paths");
    edge_list edges = call_graph(&profile, report->metric);
    size_t found = 0;
    FOR_EACH (row, profile.rows) {
        if (region_is_named(&report->run->regions.items[row->region], name) &&
            found++ < report->row_limit) {
            fputs(found > 1 ? "\n" : "", stdout);
            print_edges(report, &edges, row->region, callers);
        }
    }
    if (!found)
        fail("no routine is named %s; 'pprof -l' lists the names, and a trivial routine needs "
             "--prof-all",
             name);
    print_left_out(report->row_limit, found);
    free(edges.items);
    profile_free(&profile);
}

static void print_callers(const struct report *report, const char *name)
{
    print_neighbours(report, name, true);
}

static void print_callees(const struct report *report, const char *name)
{
    print_neighbours(report, name, false);
}

static const struct view callers_view = {
    "callers", "ROUTINE", "who calls a routine, and what those calls took", print_callers};
static const struct view callees_view = {"callees", "ROUTINE", "what a routine calls",
                                         print_callees};
REGISTER(view, callers_view);
REGISTER(view, callees_view);
