/* The small pieces that every text view prints. */
#include "analysis/views/view.h"

#include "analysis/model/labels.h"
#include "analysis/model/path_text.h"
#include "analysis/python/functions.h"
#include "analysis/sampling/samples.h"
#include "runtime/format/constructs.h"

enum {
    LONGEST_WHOLE_PATH = 100
};

#define LEAST_SLEEP 0.1

static bool shortens_names;

void shorten_names(bool does)
{
    shortens_names = does;
}

static void print_place(const char *file, uint32_t line)
{
    print_name(stdout, file);
    if (*file && line)
        printf(":%u", line);
}

void print_location(const struct run *run, const char *file, uint32_t line)
{
    print_place(relative_to_run(run, file), line);
}

void print_with_place(const struct region *region)
{
    (shortens_names ? print_short_name : print_name)(stdout, region->name);
    if (*region->file && !strstr(region->name, CONSTRUCT_PLACE_MARK)) {
        fputs("  ", stdout);
        print_place(region->file, region->line);
    }
}

void print_region(const struct run *run, uint32_t region, bool with_location)
{
    struct region shown = run->regions.items[region];
    /* Call sites are told apart by nothing else. */
    shown.file = with_location || shown.kind == KIND_CALL ? relative_to_run(run, shown.file) : "";
    shown.name = *shown.file ? name_before_place(run, region) : shown.name;
    print_with_place(&shown);
}

void print_call_path(const char *path, size_t row_limit)
{
    bool is_whole = row_limit == SIZE_MAX || strlen(path) <= LONGEST_WHOLE_PATH;
    char *brief = is_whole ? NULL : brief_path(path);
    print_name(stdout, is_whole ? path : brief);
    free(brief);
}

const char *figure_mark(uint32_t flags)
{
    if (flags & CALLS_ESTIMATED && !(flags & INCLUSIVE_PARTIAL))
        return " [path estimated]";
    return flags & INCLUSIVE_PARTIAL
               ? flags & EXCLUSIVE_ESTIMATED ? " [estimated, folded]" : " [folded]"
           : flags & INCLUSIVE_ESTIMATED ? " [estimated]"
           : flags & EXCLUSIVE_ESTIMATED ? " [exclusive estimated]"
                                         : "";
}

const char *exclusive_mark(uint32_t flags)
{
    return flags & EXCLUSIVE_ESTIMATED ? figure_mark(flags & ~(uint32_t)INCLUSIVE_PARTIAL) : "";
}

struct figure sleep_mark(double part)
{
    struct figure mark = {""};
    if (part >= LEAST_SLEEP)
        snprintf(mark.text, sizeof mark.text, ", %.0f%% of it asleep", 100 * part);
    return mark;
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
    if (sampled_run_of(run) && has_python(run))
        puts("\n-: samples find time but not calls; prof run --calls counts those of chosen "
             "functions.");
    else if (sampled_run_of(run))
        puts(
            "\n-: samples find time but not calls. Where the callers have no probes, MPI calls and "
            "OpenMP\nconstructs are counted directly under (program).");
}
