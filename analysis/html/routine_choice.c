#include "analysis/html/routine_choice.h"

#include <math.h>

#include "analysis/support/text.h"

struct candidate {
    size_t row;
    double share;
};

static int by_share(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return COMPARE(b->share, a->share) ?: COMPARE(a->row, b->row);
}

static void keep_largest(const struct profile *profile, bool *is_kept, bool by_inclusive)
{
    double wholes[MAX_RUN_METRICS] = {0};
    FOR_EACH (row, profile->rows)
        for (size_t m = 0; m < profile->metric_count; m++)
            wholes[m] += row_amounts(profile, row)[m].exclusive;
    LIST_OF(struct candidate) candidates = {0};
    for (size_t row = 0; row < profile->rows.count; row++) {
        const struct amount *amounts = row_amounts(profile, &profile->rows.items[row]);
        double share = 0;
        for (size_t m = 0; m < profile->metric_count; m++)
            share = fmax(share, share_of(by_inclusive ? amounts[m].inclusive : amounts[m].exclusive,
                                         wholes[m]));
        if (!is_kept[row])
            APPEND(candidates, (struct candidate){row, share});
    }
    SORT(candidates, by_share);
    FOR_EACH (candidate, FIRST_OF(candidates, most_profile_rows(profile->metric_count) / 2))
        is_kept[candidate->row] = true;
    free(candidates.items);
}

struct routine_choice choose_routines(const struct profile *profile)
{
    bool *is_kept = NEW_ARRAY(bool, profile->rows.count);
    bool keeps_all = profile->rows.count <= most_profile_rows(profile->metric_count);
    if (!keeps_all) {
        keep_largest(profile, is_kept, false);
        keep_largest(profile, is_kept, true);
    }
    struct routine_choice choice = {0};
    FOR_EACH (row, profile->rows) {
        if (keeps_all || is_kept[row - profile->rows.items])
            APPEND(choice.kept, row);
        else
            APPEND(choice.left_out, row);
    }
    free(is_kept);
    return choice;
}

void routine_choice_free(struct routine_choice *choice)
{
    free(choice->kept.items);
    free(choice->left_out.items);
}

size_t profile_figure_count(const struct profile *profile)
{
    size_t most = most_profile_rows(profile->metric_count);
    return FIRST_OF(profile->rows, most).count * (3 + 2 * profile->metric_count) +
           FIRST_OF(profile->nodes, most).count * (4 + 9 * profile->metric_count);
}
