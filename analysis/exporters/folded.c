/* Folded stacks, as flame graph tools read them: "main;solve;kernel 1234", summed over threads. */
#include <math.h>

#include "analysis/analyses/merge.h"
#include "analysis/exporters/exporter.h"
#include "analysis/exporters/stacks.h"

/* The format has no escapes. */
static void put_frame(FILE *out, const char *name)
{
    for (; *name; name++)
        putc_unlocked(*name == ';' ? ':' : (unsigned char)*name < ' ' ? ' ' : *name, out);
}

static void write_folded(struct run *run, FILE *out)
{
    thread_list threads = all_threads(run);
    struct profile sum = merge_threads(run, &threads);
    double unit = run->metrics.items[0].is_time ? 1e6 : 1;
    for (struct stacks stacks = {.profile = &sum}; next_stack(&stacks);) {
        double weight = round(stacks.amounts[0].exclusive * unit);
        if (weight <= 0)
            continue;
        for (size_t i = stacks.regions.count; i--;) {
            put_frame(out, run->regions.items[stacks.regions.items[i]].name);
            putc_unlocked(i ? ';' : ' ', out);
        }
        fprintf(out, "%.0f\n", weight);
    }
    profile_free(&sum);
    free(threads.items);
}

static const struct exporter folded = {"folded", "call stacks in microseconds, for flame graphs",
                                       .write_stream = write_folded};
REGISTER(exporter, folded);
