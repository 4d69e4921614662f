#include "analysis/symbols/ranges.h"

#include "runtime/format/search.h"

static int by_start(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->value, b->value);
}

void ranges_sort(range_list *ranges)
{
    SORT(*ranges, by_start);
}

const struct range *ranges_find(const range_list *sorted, uint64_t address)
{
    size_t low = COUNT_WHILE(i, sorted->count, sorted->items[i].start <= address);
    return low && address < sorted->items[low - 1].end ? &sorted->items[low - 1] : NULL;
}
