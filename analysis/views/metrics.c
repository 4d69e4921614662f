/* Metrics and formulas side by side, each as an exclusive and an inclusive column. */
#include <math.h>

#include "analysis/views/overview.h"

enum {
    NARROWEST_COLUMN = 15
};

static int column_width(const char *name)
{
    int half = (int)strnlen(name, 200) / 2;
    return half > NARROWEST_COLUMN ? half : NARROWEST_COLUMN;
}

static void print_headings(const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        printf("%*s", 2 * column_width(names[i]) + 1 - (int)strnlen(names[i], 200), "");
        print_name(stdout, names[i]);
        putchar(' ');
    }
    putchar('\n');
    for (size_t i = 0; i < count; i++)
        printf("%*s %*s ", column_width(names[i]), "exclusive", column_width(names[i]),
               "inclusive");
    puts(" Name");
}

static void print_figures(const struct run *run, const struct region_total *total,
                          const struct formula *formulas, size_t formula_count)
{
    double values[2][MAX_RUN_METRICS];
    for (size_t m = 0; m < run->metrics.count; m++) {
        const struct metric_total *metric = &total->metrics[m];
        values[0][m] = metric->threads ? metric->exclusive.total : NAN;
        values[1][m] = metric->threads ? metric->inclusive.total : NAN;
        for (int side = 0; side < 2; side++)
            printf("%*s ", column_width(run->metrics.items[m].name),
                   metric->threads ? as_amount(run, m, values[side][m]).text : "-");
    }
    for (const struct formula *formula = formulas; formula < formulas + formula_count; formula++) {
        for (int side = 0; side < 2; side++) {
            double value = formula_value(formula, values[side], total->calls.total);
            if (isnan(value))
                printf("%*s ", column_width(formula->name), "-");
            else
                printf("%*.4g ", column_width(formula->name), value);
        }
    }
}

void print_metrics(const struct report *report, const struct totals *totals,
                   const struct formula *formulas, size_t formula_count)
{
    const struct run *run = report->run;
    LIST_OF(const char *) names = {0};
    FOR_EACH (metric, run->metrics)
        APPEND(names, metric->name);
    for (size_t i = 0; i < formula_count; i++)
        APPEND(names, formulas[i].name);
    printf("\nMETRICS%s:\n", totals->thread_count > 1 ? ", summed over threads" : "");
    print_headings(names.items, names.count);
    const struct region_total **order = totals_by_exclusive(totals, report->metric);
    for (size_t i = 0; i < totals->regions.count && i < report->row_limit; i++) {
        print_figures(run, order[i], formulas, formula_count);
        putchar(' ');
        print_region(run, order[i]->region, report->shows_locations);
        puts(figure_mark(order[i]->flags));
    }
    print_left_out(report->row_limit, totals->regions.count);
    free(order);
    free(names.items);
}
