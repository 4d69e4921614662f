/* The small pieces that every text view prints. */
#include "analysis/views/view.h"

#include "runtime/format/constructs.h"

#include "analysis/sampling/samples.h"

void print_location(const struct run *run, const char *file, uint32_t line)
{
    print_name(stdout, relative_to_run(run, file));
    if (*file && line)
        printf(":%u", line);
}

void print_region(const struct run *run, uint32_t region, bool with_location)
{
    const struct region *named = &run->regions.items[region];
    print_name(stdout, named->name);
    /* Call sites are told apart by nothing else. */
    if (*named->file && !strstr(named->name, CONSTRUCT_PLACE_MARK) &&
        (with_location || named->kind == KIND_CALL)) {
        fputs("  ", stdout);
        print_location(run, named->file, named->line);
    }
}

const char *figure_mark(uint32_t flags)
{
    return flags & INCLUSIVE_PARTIAL
               ? flags & EXCLUSIVE_ESTIMATED ? " [estimated, folded]" : " [folded]"
           : flags & INCLUSIVE_ESTIMATED ? " [estimated]"
           : flags & EXCLUSIVE_ESTIMATED ? " [exclusive estimated]"
                                         : "";
}

struct figure as_amount(const struct run *run, size_t metric, double amount)
{
    return run->metrics.items[metric].is_time ? as_duration(amount) : with_commas(amount);
}

void print_left_out(size_t shown, size_t count)
{
    if (count > shown)
        printf("%s more row%s left out; -n 0 shows all.\n",
               with_commas((double)(count - shown)).text, plural((double)(count - shown)));
}

void explain_uncounted(const struct run *run)
{
    if (sampled_run_of(run))
        puts(
            "\n-: samples find time but not calls. Where the callers have no probes, MPI calls and "
            "OpenMP\nconstructs are counted directly under (program).");
}
