/* pprof --callers and --callees */
#include "analysis/analyses/call_graph.h"
#include "analysis/analyses/merge.h"
#include "analysis/analyses/naming.h"
#include "analysis/views/view.h"
#include "instrumentor/support/errors.h"

/* The edges of each region, chained in their order. */
struct chains {
    edge_list edges;
    uint32_t *first, *next; /* by region and by edge: 1 + an edge's position, or 0 */
};

static struct chains chain_edges(const struct run *run, edge_list edges, bool callers)
{
    struct chains chains = {edges, NEW_ARRAY(uint32_t, run->regions.count),
                            NEW_ARRAY(uint32_t, edges.count)};
    for (uint32_t i = (uint32_t)edges.count; i--;) {
        uint32_t region = callers ? edges.items[i].callee : edges.items[i].caller;
        if (region == NONE)
            continue;
        chains.next[i] = chains.first[region];
        chains.first[region] = i + 1;
    }
    return chains;
}

static void print_edges(const struct report *report, const struct chains *chains, uint32_t region,
                        bool callers)
{
    const struct run *run = report->run;
    printf("%s OF ", callers ? "CALLERS" : "CALLEES");
    print_region(run, region, true);
    printf("%s\n%12s %12s %15s  %s\n", report->threads.count > 1 ? ", summed over threads" : "",
           "Inclusive", "Exclusive", "Calls", callers ? "Called from" : "Callee");
    size_t count = 0;
    bool has_uncounted = false;
    for (uint32_t at = chains->first[region]; at; at = chains->next[at - 1]) {
        const struct edge *edge = &chains->edges.items[at - 1];
        if (count++ >= report->row_limit)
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
    if (!profile.nodes.count) {
        puts("This profile has no call paths.");
        profile_free(&profile);
        return;
    }
    struct chains chains = chain_edges(report->run, call_graph(&profile, report->metric), callers);
    size_t found = 0;
    FOR_EACH (row, profile.rows) {
        if (region_is_named(&report->run->regions.items[row->region], name) &&
            found++ < report->row_limit) {
            fputs(found > 1 ? "\n" : "", stdout);
            print_edges(report, &chains, row->region, callers);
        }
    }
    if (!found)
        fail("no routine is named %s; 'pprof -l' lists the names, and a trivial routine needs "
             "--prof-all",
             name);
    print_left_out(report->row_limit, found);
    free(chains.edges.items);
    free(chains.first);
    free(chains.next);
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

static const struct view callers_view = {"callers", "ROUTINE",
                                         "who calls a routine, and what those calls took",
                                         print_callers, .follows_metric = true};
static const struct view callees_view = {"callees", "ROUTINE", "what a routine calls",
                                         print_callees, .follows_metric = true};
REGISTER(view, callers_view);
REGISTER(view, callees_view);
