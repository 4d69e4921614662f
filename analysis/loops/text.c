#include <math.h>
#include <string.h>

#include "analysis/loops/bottleneck.h"
#include "analysis/loops/dependences.h"
#include "analysis/loops/inner.h"
#include "analysis/loops/present.h"
#include "analysis/views/view.h"
#include "runtime/format/site_text.h"

enum {
    MOST_REFERENCES = 6,
    MOST_INNER_LOOPS = 5
};

/* Three digits or more, and "-" for a figure that is not known. */
static struct figure decimal(double value, const char *unit)
{
    struct figure figure = {"-"};
    if (isfinite(value))
        snprintf(figure.text, sizeof figure.text, "%.*f%s",
                 value >= 100 || value == 0 ? 0
                 : value >= 10              ? 1
                 : value >= 1               ? 2
                                            : 3,
                 value, unit);
    return figure;
}

static struct figure mean_trips(const struct event *trips)
{
    double mean = trips->count ? event_mean(trips) : NAN;
    return mean >= 100 || mean == round(mean) ? with_commas(round(mean)) : decimal(mean, "");
}

static struct figure width_of(unsigned bits, unsigned lanes)
{
    struct figure figure = {"vector"};
    if (bits || lanes)
        snprintf(figure.text, sizeof figure.text, bits ? "vector %u-bit" : "vector %u-wide",
                 bits ? bits : lanes);
    return figure;
}

static struct figure vectorisation_of(const struct hot_loop *loop)
{
    struct figure figure = width_of(loop->bits, loop->lanes);
    if (loop->vectorisation == VECTORISATION_PARTLY)
        memcpy(figure.text, "partly", strlen("partly"));
    else if (loop->vectorisation != VECTORISATION_VECTORISED)
        snprintf(figure.text, sizeof figure.text, "%s", vectorisation_name(loop->vectorisation));
    return figure;
}

static void print_loop_name(const struct loop_report *report, const struct hot_loop *loop)
{
    const char *name = report->run->regions.items[loop->figures.region].name;
    print_name(stdout, name + (starts_with(name, SITE_LOOP_PREFIX) ? strlen(SITE_LOOP_PREFIX) : 0));
    fputs(loop->is_driver ? " [drives other loops]" : "", stdout);
    fputs(loop->figures.is_time_estimated ? " [time estimated]" : "", stdout);
    fputs(loop->are_counts_scaled ? " [counts scaled]" : "", stdout);
}

static void print_note(const char *text)
{
    if (text)
        print_paragraph(stdout, "", text);
}

static void print_sources(const struct loop_report *report)
{
    putchar('\n');
    print_note(
        "A loop's figures include what it calls, but not other timed loops, MPI, I/O or "
        "waiting. Times are summed over the threads, so rates are those of one thread. Shares "
        "are of the time spent computing.");
    print_note(counting_method(report));
    if (report->counted && report->has_times) {
        char *runs = format_text("Timed run: %s. Counting run: %s.", basename(report->run->path),
                                 basename(report->counted->path));
        print_note(runs);
        free(runs);
    }
    FOR_EACH (remark, report->remarks)
        print_note(*remark);
}

static struct figure time_of(const struct hot_loop *loop)
{
    return isnan(loop->figures.seconds) ? decimal(NAN, "") : as_duration(loop->figures.seconds);
}

static void print_accesses(const struct source_loop *inner, int indent)
{
    for (int pattern = ACCESS_INDIRECT; pattern >= 0; pattern--) {
        size_t count = 0;
        FOR_EACH (access, inner->accesses) {
            if ((int)access->pattern != pattern || ++count > MOST_REFERENCES)
                continue;
            if (count == 1)
                printf("%*s%s:", indent, "", access_pattern_name(access->pattern));
            putchar(' ');
            print_name(stdout, access->text);
        }
        if (count > MOST_REFERENCES)
            printf(" and %zu more", count - MOST_REFERENCES);
        fputs(count ? "\n" : "", stdout);
    }
}

static void print_inner_loop(const struct hot_loop *loop, const struct source_loop *inner)
{
    bool is_included = strcmp(inner->file, loop->nest->file) != 0;
    printf("   %sloop at ", inner->depth ? "inner " : "");
    print_name(stdout, is_included ? basename(inner->file) : "line");
    printf("%c%u", is_included ? ':' : ' ', inner->line);
    if (inner->depth && !isnan(inner->sampled_share))
        printf(", %.0f%% of the samples", 100 * inner->sampled_share);
    printf(": %s%s",
           inner->verdict == VERDICT_VECTORISED ? width_of(inner->bits, inner->lanes).text
           : inner->verdict == VERDICT_SCALAR   ? "scalar"
           : *inner->reason                     ? "replaced"
                                                : "no report from the compiler",
           *inner->reason ? ": " : "");
    print_name(stdout, inner->reason);
    if (inner->verdict == VERDICT_VECTORISED && loop->vectorisation == VECTORISATION_SCALAR)
        fputs(", but the arithmetic ran as scalar code", stdout);
    else if (inner->verdict == VERDICT_SCALAR && loop->vectorisation == VECTORISATION_VECTORISED)
        fputs("; yet most of the arithmetic ran in vectors", stdout);
    putchar('\n');
    print_accesses(inner, 5);
}

static void print_inner_loops(const struct hot_loop *loop, bool shows_all)
{
    inner_loop_list ranked = ranked_inner_loops(loop);
    size_t shown =
        shows_all || ranked.count <= MOST_INNER_LOOPS + 1 ? ranked.count : MOST_INNER_LOOPS;
    for (size_t i = 0; i < shown; i++)
        print_inner_loop(loop, ranked.items[i]);
    if (shown < ranked.count)
        printf("   %zu more inner loops; -n 0 shows all%s.\n", ranked.count - shown,
               isnan(loop->nest->sampled_share) ? ", and PROF_SAMPLING=1 with -g ranks them" : "");
    free(ranked.items);
}

static void print_arrays(const struct hot_loop *loop)
{
    array_share_list arrays = array_shares(loop);
    FOR_EACH (array, FIRST_OF(arrays, MOST_REFERENCES)) {
        if (array->bytes_touched < 0.01)
            break;
        fputs(array == arrays.items ? "   cache lines by array: " : ", ", stdout);
        print_name(stdout, array->name);
        printf(" %.0f%%", 100 * array->bytes_touched);
    }
    fputs(arrays.count ? "\n" : "", stdout);
    free(arrays.items);
}

static void print_own_copies(const struct watched_loop *seen, const char *lead)
{
    struct index listed = {0};
    FOR_EACH (use, seen->uses) {
        if (!needs_own_copy(use) || !index_takes_new_text(&listed, use->name))
            continue;
        printf(listed.count == 1 ? "%swould have to be private: " : ", ", lead);
        print_name(stdout, use->name);
    }
    fputs(listed.count ? "\n" : "", stdout);
    index_free(&listed);
}

static void print_directive(const struct loop_report *report, const struct loop_level *level,
                            const char *lead)
{
    for (const char *at = level->directive; *at; at += *at == '\n') {
        char *line = must(strndup(at, strcspn(at, "\n")));
        fputs(lead, stdout);
        print_name(stdout, line);
        putchar('\n');
        at += strlen(line);
        free(line);
    }
    if (level->gain > 1)
        printf("%son %u threads, up to %.1fx for this loop and %.2fx for the run\n", lead,
               report->threads, level->gain, level->run_gain);
    else if (level->gain > 0)
        printf("%sbut each entry is too short to gain from threads\n", lead);
}

static void print_level(const struct loop_report *report, const struct loop_level *level)
{
    char *lead = format_text("%*s", 5 + 2 * (int)level->depth, "");
    printf("%sdependence at line %u: %s", lead + 2, level->line,
           dependence_name(level->dependence));
    if (level->seen) {
        char *coverage = coverage_text(level->seen);
        printf(" (%s)", coverage);
        free(coverage);
    }
    putchar('\n');
    FOR_EACH (explanation, FIRST_OF(level->explanations, MOST_REFERENCES))
        print_paragraph(stdout, lead, *explanation);
    if (level->is_outermost)
        print_directive(report, level, lead);
    else if (level->seen && !level->directive)
        print_own_copies(level->seen, lead);
    free(lead);
}

static void print_details(const struct loop_report *report, const struct hot_loop *loop,
                          bool shows_all)
{
    const struct region *region = &report->run->regions.items[loop->figures.region];
    const struct event *trips = &loop->figures.trips;
    printf("\n%zu. ", (size_t)(loop - report->loops.items) + 1);
    print_loop_name(report, loop);
    fputs(" (", stdout);
    print_location(report->run, region->file, region->line);
    if (trips->count)
        printf(")\n   trips: mean %s, min %s, max %s\n", mean_trips(trips).text,
               with_commas(trips->min).text, with_commas(trips->max).text);
    else
        puts(")\n   trips: not counted in a loop of this form");
    if (isfinite(loop->flops)) {
        printf("   %s operations", with_commas(loop->flops).text);
        if (isfinite(loop->vector_share))
            printf(", %.0f%% in vectors", 100 * loop->vector_share);
        if (isfinite(loop->bytes))
            printf("; %s loaded and stored", as_bytes(loop->bytes).text);
        putchar('\n');
    }
    if (loop->traffic[LEVEL_L2] > 0)
        printf("   about %s came from beyond L1, %s from beyond L2, and %s from memory\n",
               as_bytes(loop->traffic[LEVEL_L2]).text, as_bytes(loop->traffic[LEVEL_L3]).text,
               as_bytes(loop->traffic[LEVEL_MEMORY]).text);
    if (loop->bottleneck) {
        char *lead = format_text("   bound by %s: ", bottleneck_name(loop->bottleneck));
        print_paragraph(stdout, lead, loop->bottleneck_evidence);
        free(lead);
    }
    if (loop->is_driver && report->has_times)
        printf("   it is not ranked, since the timed loops that it runs take %.0f%% of its time\n",
               100 * (1 - loop->share * report->seconds / loop->figures.inclusive_seconds));
    print_arrays(loop);
    print_inner_loops(loop, shows_all);
    FOR_EACH (level, loop->levels)
        print_level(report, level);
    if (loop->levels.count && is_within_advised_loop(report, loop))
        puts(
            "   a loop that calls it could run in parallel, which is the better place for threads");
}

void print_loops(const struct loop_report *report, size_t limit)
{
    size_t shown = report->loops.count < limit ? report->loops.count : limit;
    printf("%3s %9s %6s %11s %10s  %-14s %-15s %-12s %7s %7s %6s  %s\n", "#", "Time", "Share",
           "Entries", "Mean trips", "Vectorisation", "Access", "Bound by", "GFLOP/s", "GB/s",
           "FLOP/B", "Loop");
    for (size_t i = 0; i < shown; i++) {
        const struct hot_loop *loop = &report->loops.items[i];
        const struct event *trips = &loop->figures.trips;
        printf("%3zu %9s %6s %11s %10s  %-14s %-15s %-12s %7s %7s %6s  ", i + 1, time_of(loop).text,
               as_percentage(loop->share).text, with_commas((double)loop->figures.entries).text,
               mean_trips(trips).text, vectorisation_of(loop).text,
               access_pattern_name(loop->pattern), bottleneck_name(loop->bottleneck) ?: "-",
               decimal(loop->flop_rate / 1e9, "").text, decimal(loop->byte_rate / 1e9, "").text,
               decimal(loop->intensity, "").text);
        print_loop_name(report, loop);
        putchar('\n');
    }
    print_left_out(shown, report->loops.count);
    for (size_t i = 0; i < shown; i++)
        print_details(report, &report->loops.items[i], limit == SIZE_MAX);
    FOR_EACH (write, FIRST_OF(report->watched.false_sharing, limit)) {
        char *text = false_sharing_text(write);
        putchar('\n');
        print_paragraph(stdout, "False sharing: ", text);
        free(text);
    }
    print_sources(report);
}

void print_ceilings(const struct ceilings *ceilings)
{
    fputs("CEILINGS of one core of ", stdout);
    print_name(stdout, ceilings->host);
    printf(", with %u thread%s running:\n", ceilings->threads, plural(ceilings->threads));
    for (unsigned width = 0; width < KERNEL_WIDTHS; width++)
        if (ceilings->flop_rates[width] > 0)
            printf("%8s GFLOP/s  %s%s peak, in double precision\n",
                   decimal(ceilings->flop_rates[width] / 1e9, "").text, width_name(width),
                   width ? " vector" : "");
    for (enum memory_level level = 0; level < LEVEL_COUNT; level++)
        if (ceilings->byte_rates[level] > 0)
            printf("%8s GB/s     %s bandwidth, over %s\n",
                   decimal(ceilings->byte_rates[level] / 1e9, "").text, level_name(level),
                   as_bytes(ceilings->working_sets[level]).text);
}

static void print_placement(const struct loop_report *report, const struct hot_loop *loop,
                            struct placement placement)
{
    printf("%3zu %9s %6s %7s %7s %7s  %-12s %7s %7s %7s %7s  ",
           (size_t)(loop - report->loops.items) + 1, time_of(loop).text,
           decimal(loop->intensity, "").text, decimal(loop->flop_rate / 1e9, "").text,
           decimal(loop->byte_rate / 1e9, "").text, as_percentage(placement.fraction_of_peak).text,
           placement.roof ? placement.roof : "-", decimal(placement.roof_rate / 1e9, "").text,
           decimal(placement.gain, "x").text, decimal(placement.gain_with_vectors, "x").text,
           decimal(placement.gain_to_top, "x").text);
    print_loop_name(report, loop);
    text_list warnings = placement_warnings(loop, &placement);
    FOR_EACH (warning, warnings)
        printf(" [%s]", *warning);
    text_list_free(&warnings);
    putchar('\n');
}

void print_roofline(const struct loop_report *report, const struct ceilings *ceilings, size_t limit)
{
    size_t shown = report->loops.count < limit ? report->loops.count : limit;
    printf("\n%3s %9s %6s %7s %7s %7s  %-12s %7s %7s %7s %7s  %s\n", "#", "Time", "FLOP/B",
           "GFLOP/s", "GB/s", "Of peak", "Roof", "GFLOP/s", "Gain", "Widest", "To top", "Loop");
    for (const struct hot_loop *loop = report->loops.items; loop < report->loops.items + shown;
         loop++)
        print_placement(report, loop, place_loop(loop, ceilings));
    print_left_out(shown, report->loops.count);
    putchar('\n');
    print_note("A loop's roof is the ceiling that its operations, or its bytes from one level "
               "of memory, would meet first. Gain is how much faster it would be there. Widest "
               "is the same with the widest vectors, and To top with its data in L1 as well.");
    print_sources(report);
    char *mismatch = ceilings_mismatch(report, ceilings);
    print_note(mismatch);
    free(mismatch);
}
