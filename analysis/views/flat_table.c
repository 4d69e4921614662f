#include "analysis/views/flat_table.h"

#include <math.h>

struct line {
    uint32_t region, flags;
    double calls, child_calls, exclusive, inclusive, deviation;
    double key;
};

typedef LIST_OF(struct line) line_list;

void print_rule(void)
{
    puts("---------------------------------------------------------------------------------------");
}

static double per_call(double amount, double calls)
{
    return calls > 0 ? amount / calls : 0;
}

static double sort_key_of(const struct line *line, enum sort_key sort)
{
    const double keys[] = {
        [SORT_INCLUSIVE] = line->inclusive,
        [SORT_EXCLUSIVE] = line->exclusive,
        [SORT_CALLS] = line->calls,
        [SORT_CHILD_CALLS] = line->child_calls,
        [SORT_EXCLUSIVE_PER_CALL] = per_call(line->exclusive, line->calls),
        [SORT_INCLUSIVE_PER_CALL] = per_call(line->inclusive, line->calls),
        [SORT_DEVIATION] = line->deviation,
    };
    return keys[sort];
}

static int by_key(const void *left, const void *right)
{
    const struct line *a = left, *b = right;
    return a->key != b->key               ? COMPARE(b->key, a->key)
           : a->inclusive != b->inclusive ? COMPARE(b->inclusive, a->inclusive)
                                          : COMPARE(a->region, b->region);
}

/* As TAU prints it: whole milliseconds from 1 up, and h:mm:ss.mmm from a minute up. */
static struct figure as_milliseconds(double seconds, bool plain)
{
    struct figure figure;
    /* Less than a clock can show is left over from sharing times out. */
    double milliseconds = fabs(seconds) < 1e-11 ? 0 : seconds * 1e3,
           whole = floor(milliseconds + 1e-7);
    long long all = (long long)fmin(fabs(whole), 1e18);
    if (plain)
        snprintf(figure.text, sizeof figure.text, "%.3f", milliseconds);
    else if (whole < 1)
        snprintf(figure.text, sizeof figure.text, "%.3G", milliseconds);
    else if (whole < 60000)
        figure = with_commas(whole);
    else if (whole < 3600000)
        snprintf(figure.text, sizeof figure.text, "%lld:%02lld.%03lld", all / 60000,
                 all / 1000 % 60, all % 1000);
    else
        snprintf(figure.text, sizeof figure.text, "%lld:%02lld:%02lld.%03lld", all / 3600000,
                 all / 60000 % 60, all / 1000 % 60, all % 1000);
    return figure;
}

/* Whole counts keep every digit; a mean may have a fraction. */
static void print_count(double count, int width)
{
    if (count == floor(count) || count >= 1e5)
        printf(" %*.0f", width, count);
    else
        printf(" %*G", width, count);
}

static void print_line(const struct report *report, const struct line *line, double whole)
{
    printf("%5.1f", 100 * share_of(line->inclusive, whole));
    bool is_time = report->run->metrics.items[report->metric].is_time;
    if (is_time) {
        printf(" %12s", as_milliseconds(line->exclusive, report->plain_milliseconds).text);
        printf(" %12s", as_milliseconds(line->inclusive, report->plain_milliseconds).text);
    } else {
        print_count(line->exclusive, 12);
        print_count(line->inclusive, 12);
    }
    /* Samples find time, but not calls. */
    if (line->calls > 0 || line->inclusive == 0) {
        print_count(line->calls, 11);
        print_count(line->child_calls, 11);
        printf(" %10.0f ", per_call(line->inclusive, line->calls) * (is_time ? 1e6 : 1));
    } else {
        printf(" %11s %11s %10s ", "", "", "");
    }
    print_region(report->run, line->region, report->shows_locations);
    puts(figure_mark(line->flags));
}

static void print_lines(const struct report *report, line_list *lines)
{
    /* Threads have roots of different names, which together are the whole. */
    double whole = 0, roots = 0;
    FOR_EACH (line, *lines) {
        line->key = sort_key_of(line, report->sort) * (report->is_reversed ? -1 : 1);
        whole = fmax(whole, line->inclusive);
        roots += report->run->regions.items[line->region].kind == KIND_ROOT ? line->inclusive : 0;
    }
    SORT(*lines, by_key);
    print_rule();
    puts("%Time    Exclusive    Inclusive       #Call      #Subrs  Inclusive Name");
    if (report->run->metrics.items[report->metric].is_time)
        puts("              msec   total msec                          usec/call");
    else
        puts("            counts total counts                         count/call");
    print_rule();
    for (size_t i = 0; i < lines->count && i < report->row_limit; i++)
        print_line(report, &lines->items[i], fmax(whole, roots));
    print_left_out(report->row_limit, lines->count);
    free(lines->items);
}

void print_flat_table(const struct report *report, const struct profile *profile)
{
    line_list lines = {0};
    FOR_EACH (row, profile->rows) {
        const struct amount *amount = &row_amounts(profile, row)[report->metric];
        APPEND(lines,
               (struct line){row->region, row->flags, (double)row->calls, (double)row->child_calls,
                             amount->exclusive, amount->inclusive, 0, 0});
    }
    print_lines(report, &lines);
}

static double figure_of(const struct spread *spread, enum summary_kind kind)
{
    return (const double[]){spread->total, spread->mean, spread->min, spread->max}[kind];
}

void print_summary_table(const struct report *report, const struct totals *totals,
                         enum summary_kind kind)
{
    printf("\nFUNCTION SUMMARY (%s):\n",
           (const char *const[]){"total", "mean", "min", "max"}[kind]);
    line_list lines = {0};
    FOR_EACH (total, totals->regions) {
        const struct metric_total *metric = &total->metrics[report->metric];
        APPEND(lines, (struct line){
                          total->region, total->flags, figure_of(&total->calls, kind),
                          figure_of(&total->child_calls, kind), figure_of(&metric->exclusive, kind),
                          figure_of(&metric->inclusive, kind), metric->exclusive.deviation, 0});
    }
    print_lines(report, &lines);
}
