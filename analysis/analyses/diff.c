#include "analysis/analyses/diff.h"

#include <math.h>
#include <stdio.h>

#include "analysis/analyses/naming.h"

#define SIGNIFICANCE 0.05
/* A change matters if it is both of these. */
#define LEAST_OF_TOTAL 0.005
#define LEAST_OF_ITSELF 0.02

enum {
    FIGURES_STRIDE = sizeof(struct series_figures) / sizeof(double)
};

static double size_of(const struct change *change)
{
    return fabs(change->after.mean - change->before.mean);
}

double relative_change(const struct change *change)
{
    return size_of(change) > 0 ? (change->after.mean - change->before.mean) / change->before.mean
                               : 0;
}

bool change_exceeds(const struct change *change, double fraction)
{
    /* Few repeats give the test little power, so a gap between them all is proof enough. */
    return (relative_change(change) > fraction && !(change->chance > SIGNIFICANCE)) ||
           change->after.min > (1 + fraction) * change->before.max;
}

static struct change change_of(const struct diff *diff, const double *values, size_t stride)
{
    size_t before = diff->before_count;
    return (struct change){
        .entry = NONE,
        .before = sample_of(values, before, stride),
        .after = sample_of(values + before * stride, diff->series->runs.count - before, stride),
        .chance = NAN};
}

static void judge(const struct diff *diff, struct change *change, double total,
                  double largest_chance)
{
    bool is_same = fabs(relative_change(change)) < LEAST_OF_ITSELF,
         is_slight = size_of(change) <= LEAST_OF_TOTAL * total;
    change->verdict = diff->broken && !(total > 0 && is_slight)  ? CHANGE_UNKNOWN
                      : is_same                                  ? CHANGE_SAME
                      : is_slight                                ? CHANGE_SLIGHT
                      : change->chance > largest_chance          ? CHANGE_NOISE
                      : change->after.mean > change->before.mean ? CHANGE_SLOWER
                                                                 : CHANGE_FASTER;
}

static struct change tested_change(const struct diff *diff, const double *values)
{
    struct change change = change_of(diff, values, 1);
    change.chance = chance_of_difference(change.before, change.after);
    judge(diff, &change, 0, SIGNIFICANCE);
    return change;
}

static int largest_first(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    return COMPARE(size_of(b), size_of(a)) ?: COMPARE(a->entry, b->entry);
}

/* Among many routines some would pass a test by luck, so the limit tightens with their number. */
static change_list changes_in(const struct diff *diff, const struct series_table *table,
                              bool keeps_slight)
{
    change_list changes = {0};
    LIST_OF(double) chances = {0};
    double total = diff->total.before.mean;
    for (uint32_t entry = 0; entry < table->entries.count; entry++) {
        const struct series_figures *figures = series_row(diff->series, table, entry);
        struct change change = change_of(diff, &figures->exclusive, FIGURES_STRIDE);
        struct change calls = change_of(diff, &figures->calls, FIGURES_STRIDE);
        change.entry = entry;
        change.calls_before = calls.before.mean;
        change.calls_after = calls.after.mean;
        if (fmax(change.before.mean, change.after.mean) > LEAST_OF_TOTAL * total)
            change.chance = chance_of_difference(change.before, change.after);
        if (!isnan(change.chance))
            APPEND(chances, change.chance);
        if (change.before.mean + change.after.mean + calls.before.mean + calls.after.mean > 0)
            APPEND(changes, change);
    }
    double limit = discovery_limit(chances.items, chances.count, SIGNIFICANCE);
    size_t kept = 0;
    FOR_EACH (change, changes) {
        judge(diff, change, total, limit);
        if (keeps_slight || change->verdict > CHANGE_SLIGHT)
            changes.items[kept++] = *change;
    }
    changes.count = kept;
    SORT(changes, largest_first);
    free(chances.items);
    return changes;
}

/* These differ between any two runs. */
static bool is_incidental(const char *fact)
{
    static const char *const names[] = {
        "PROF_DIR",           "PROF_RUN",         "pid",        "tid",     "Timestamp", "CPU MHz",
        "Starting Timestamp", "Ending Timestamp", "Local Time", "UTC Time"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strcmp(fact, names[i]))
            return true;
    return false;
}

static struct index facts_by_name(const struct series_run *run)
{
    struct index names = {0};
    FOR_EACH (fact, run->facts)
        index_add(&names, hash_text(1, fact->name), (size_t)(fact - run->facts.items));
    return names;
}

static char *lines_not_in(const char *text, const char *other)
{
    if (!text || !other || !strchr(text, '\n'))
        return text ? copy_text(text) : NULL;
    char *kept = NEW_ARRAY(char, 2 * strlen(text)), *out = kept;
    char *framed = format_text("\n%s\n", other);
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\n");
        char *line = format_text("\n%.*s\n", (int)length, text);
        if (!strstr(framed, line))
            out += sprintf(out, "%s%.*s", out == kept ? "" : " ", (int)length, text);
        free(line);
    }
    free(framed);
    return kept;
}

static void compare_fact(struct diff *diff, const char *name, const char *before, const char *after)
{
    if (!is_incidental(name) && (!before || !after || strcmp(before, after) != 0))
        APPEND(diff->facts, (struct fact_change){name, lines_not_in(before, after),
                                                 lines_not_in(after, before)});
}

static void compare_count(struct diff *diff, const char *name, int before, int after)
{
    if (before != after)
        APPEND(diff->facts,
               (struct fact_change){name, format_text("%d", before), format_text("%d", after)});
}

static void compare_facts(struct diff *diff)
{
    const struct series_run *before = diff->series->runs.items,
                            *after = before + diff->before_count;
    compare_count(diff, "ranks", before->ranks, after->ranks);
    compare_count(diff, "working threads", before->cores, after->cores);
    struct index in_before = facts_by_name(before), in_after = facts_by_name(after);
    FOR_EACH (fact, before->facts) {
        uint32_t at = index_find(&in_after, hash_text(1, fact->name));
        compare_fact(diff, fact->name, fact->value,
                     at == NONE ? NULL : after->facts.items[at].value);
    }
    FOR_EACH (fact, after->facts)
        if (index_find(&in_before, hash_text(1, fact->name)) == NONE)
            compare_fact(diff, fact->name, NULL, fact->value);
    index_free(&in_before);
    index_free(&in_after);
}

struct diff diff_of(const struct series *series, size_t before_count)
{
    struct diff diff = {.series = series, .before_count = before_count};
    double *totals = NEW_ARRAY(double, series->runs.count);
    for (size_t run = 0; run < series->runs.count; run++) {
        totals[run] = series->runs.items[run].total;
        if (!diff.broken && !series->runs.items[run].is_whole)
            diff.broken = &series->runs.items[run];
    }
    diff.total = tested_change(&diff, totals);
    free(totals);
    diff.routines = changes_in(&diff, &series->routines, true);
    if (series->has_paths)
        diff.paths = changes_in(&diff, &series->paths, false);
    compare_facts(&diff);
    return diff;
}

bool diff_of_routine(const struct diff *diff, const char *name, struct change *change)
{
    const struct series *series = diff->series;
    double *amounts = NEW_ARRAY(double, series->runs.count);
    bool is_exact = false;
    FOR_EACH (region, series->regions)
        is_exact |= !strcmp(region->name, name);
    for (size_t routine = 0; routine < series->regions.count; routine++)
        if (is_exact ? !strcmp(series->regions.items[routine].name, name)
                     : region_is_named(&series->regions.items[routine], name))
            for (size_t run = 0; run < series->runs.count; run++)
                amounts[run] += series_row(series, &series->routines, routine)[run].inclusive;
    *change = tested_change(diff, amounts);
    free(amounts);
    return change->before.mean > 0 && change->after.mean > 0;
}

void diff_free(struct diff *diff)
{
    FOR_EACH (fact, diff->facts) {
        free(fact->before);
        free(fact->after);
    }
    free(diff->facts.items);
    free(diff->routines.items);
    free(diff->paths.items);
}

const char *change_verdict_name(enum change_verdict verdict)
{
    return (const char *[]){"same", "slight", "noise", "slower", "faster", "unknown"}[verdict];
}
