/* How each routine is spread over the threads: its extremes, and its amount in each thread. */
#include <math.h>

#include "analysis/exporters/digits.h"
#include "analysis/html/page.h"
#include "analysis/html/routine_choice.h"
#include "analysis/support/text.h"

enum {
    /* The hottest routines get a figure for each thread, and the rest one for each group. */
    FINE_FIGURES = 500000,
    COARSE_FIGURES = 130000,
    MOST_COLUMNS = 16384,
    MOST_ROUTINES = 1200,
    FEWEST_FINE = 4
};

static const struct spread *spread_in(const struct region_total *total, size_t metric,
                                      bool is_inclusive)
{
    return is_inclusive ? &total->metrics[metric].inclusive : &total->metrics[metric].exclusive;
}

typedef LIST_OF(struct region_total) total_list;

static json_t *extremes_json(const struct page *page, total_list totals, size_t m,
                             bool is_inclusive)
{
#define COLUMN(member) JSON_COLUMN(total, totals, spread_in(total, m, is_inclusive)->member)
    return JSON_OF(
        {"min", COLUMN(min)}, {"mean", COLUMN(mean)}, {"max", COLUMN(max)},
        {"deviation", COLUMN(deviation)},
        {"imbalance",
         JSON_COLUMN(total, totals, spread_imbalance(spread_in(total, m, is_inclusive)))},
        {"holder",
         JSON_EACH(total, totals,
                   thread_index_json(page->run, spread_in(total, m, is_inclusive)->holder))});
#undef COLUMN
}

static json_t *gather_spread(struct page *page)
{
    if (page->all.survey.threads.count < 2)
        return NULL;
    struct routine_choice choice = choose_routines(&page->all.survey.merged);
    total_list totals = {0};
    FOR_EACH (row, choice.kept)
        APPEND(totals, *totals_find(&page->all.survey.totals, (*row)->region));
    json_t *json =
        JSON_OF({"region", JSON_REGIONS(page, total, totals, total->region)},
                {"exclusive", JSON_BY_METRIC(m, page->run, extremes_json(page, totals, m, false))},
                {"inclusive", JSON_BY_METRIC(m, page->run, extremes_json(page, totals, m, true))});
    routine_choice_free(&choice);
    free(totals.items);
    return json;
}

/* One routine across the threads. */
struct strip {
    uint32_t region;
    double weight;
    size_t group, columns;
    size_t column, filled; /* the one being added to, and the threads that it has */
    struct amount *sums;   /* by column, then by metric */
};
typedef LIST_OF(struct strip) strip_list;

struct filling {
    strip_list strips;
    LIST_OF(uint32_t) masks; /* by thread: the metrics that it measured */
};

static const char filling_key;

static int by_weight(const void *left, const void *right)
{
    const struct strip *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->region, b->region);
}

/* By the largest amount in any thread, so that a routine that is hot in one is not averaged away.
   Inclusive amounts count a little, for the drivers that do nothing themselves. */
static strip_list hottest_first(const struct page *page)
{
    const struct totals *totals = &page->all.survey.totals;
    strip_list strips = {0};
    FOR_EACH (total, totals->regions) {
        double weight = 0;
        for (size_t m = 0; m < page->run->metrics.count; m++)
            weight = fmax(
                weight, (total->metrics[m].exclusive.max + 0.02 * total->metrics[m].inclusive.max) /
                            totals->whole[m]);
        APPEND(strips, (struct strip){.region = total->region, .weight = weight});
    }
    SORT(strips, by_weight);
    strips.count = strips.count < MOST_ROUTINES ? strips.count : MOST_ROUTINES;
    return strips;
}

static void size_strips(struct page *page, strip_list *strips)
{
    size_t threads = page->all.survey.threads.count, metrics = page->run->metrics.count;
    size_t fine_group = group_size(threads, MOST_COLUMNS);
    size_t fine = FEWEST_FINE + FINE_FIGURES * fine_group / (2 * metrics * threads);
    fine = fine < strips->count ? fine : strips->count;
    size_t coarse = strips->count - fine;
    size_t coarse_group = coarse ? group_size(threads, COARSE_FIGURES / (2 * metrics * coarse)) : 1;
    coarse_group = coarse_group > fine_group ? coarse_group : fine_group;
    FOR_EACH (strip, *strips) {
        strip->group = strip < strips->items + fine ? fine_group : coarse_group;
        strip->columns = 1 + (threads - 1) / strip->group;
        strip->sums = NEW_ARRAY(struct amount, strip->columns * metrics);
    }
    if (fine_group > 1)
        page_note(page, "ranks",
                  format_text("Each figure is the mean of %zu or more neighbouring %s.", fine_group,
                              page_noun(page)));
    if (coarse && coarse_group > fine_group)
        page_note(page, "ranks",
                  format_text("The %zu hottest routines are shown in full. For the others, each "
                              "figure is the mean of %zu neighbouring %s.",
                              fine, coarse_group, page_noun(page)));
    if (strips->count < page->all.survey.totals.regions.count)
        page_note(
            page, "ranks",
            format_text(
                "The coldest %s routines are left out.",
                with_commas((double)(page->all.survey.totals.regions.count - strips->count)).text));
}

/* {unit, values}: whole multiples of a power of ten, with six digits in the largest. They are the
   page's commonest figures, so they come as the text of one array. A mean of no thread is null. */
static json_t *means_json(const struct page *page, const struct strip *strip, const uint32_t *masks,
                          size_t metric, bool is_inclusive)
{
    const struct survey *survey = &page->all.survey;
    double most = spread_in(totals_find(&survey->totals, strip->region), metric, is_inclusive)->max;
    double unit = most > 0 && isfinite(most) ? pow(10, floor(log10(most)) - 5) : 1;
    char *means;
    size_t size;
    FILE *out = must(open_memstream(&means, &size));
    for (size_t column = 0, thread = 0; column < strip->columns; column++) {
        double count = 0;
        for (; thread < (column + 1) * strip->group && thread < survey->threads.count; thread++)
            count += masks[thread] >> metric & 1;
        const struct amount *sum = &strip->sums[column * page->run->metrics.count + metric];
        double multiple = round((is_inclusive ? sum->inclusive : sum->exclusive) / count / unit);
        putc_unlocked(column ? ',' : '[', out);
        if (fabs(multiple) < 1e15)
            put_whole(out, (uint64_t)fmax(0, multiple));
        else
            fputs("null", out);
    }
    fputc(']', out);
    fclose(out);
    return JSON_OF({"unit", json_figure(unit)}, {"values", json_text_taken(means)});
}

static json_t *strip_json(struct page *page, const struct strip *strip, const uint32_t *masks)
{
    return JSON_OF(
        {"region", page_region(page, strip->region)}, {"group", json_figure((double)strip->group)},
        {"exclusive", JSON_BY_METRIC(m, page->run, means_json(page, strip, masks, m, false))},
        {"inclusive", JSON_BY_METRIC(m, page->run, means_json(page, strip, masks, m, true))});
}

static void add_to_strips(void *state, const struct thread *thread, const struct profile *profile)
{
    struct filling *filling = state;
    APPEND(filling->masks, profile->rows.count ? thread->metric_mask : 0);
    FOR_EACH (strip, filling->strips) {
        const struct row *row = profile_find_row(profile, strip->region);
        struct amount *sums = strip->sums + strip->column * profile->metric_count;
        for (size_t m = 0; row && m < profile->metric_count; m++) {
            sums[m].exclusive += row_amounts(profile, row)[m].exclusive;
            sums[m].inclusive += row_amounts(profile, row)[m].inclusive;
        }
        if (++strip->filled == strip->group) {
            strip->filled = 0;
            strip->column++;
        }
    }
}

static struct visitor prepare_strips(struct page *page)
{
    struct filling *filling = run_own(page->run, NEW_ARRAY(struct filling, 1));
    filling->strips = hottest_first(page);
    size_strips(page, &filling->strips);
    run_attach(page->run, &filling_key, filling);
    return (struct visitor){add_to_strips, filling};
}

static json_t *gather_strips(struct page *page)
{
    const struct filling *filling = run_attachment(page->run, &filling_key);
    if (!filling)
        return NULL;
    json_t *array = filling->strips.count ? JSON_EACH(strip, filling->strips,
                                                      strip_json(page, strip, filling->masks.items))
                                          : NULL;
    FOR_EACH (strip, filling->strips)
        free(strip->sums);
    free(filling->strips.items);
    free(filling->masks.items);
    return array;
}

static const struct page_section spread_section = {"spread", .gather = gather_spread};
static const struct page_section strips_section = {"strips", gather_strips, prepare_strips};
REGISTER(page_section, spread_section);
REGISTER(page_section, strips_section);
