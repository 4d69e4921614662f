#include "analysis/symbols/ranges.h"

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
    size_t low = 0, high = sorted->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sorted->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < sorted->items[low - 1].end ? &sorted->items[low - 1] : NULL;
}
