#include "analysis/support/number_ranges.h"

#include <stdio.h>
#include <string.h>

static void write_last_range(struct number_ranges *ranges)
{
    char *end = strchr(ranges->text, '\0');
    if (!ranges->count || ranges->written++ > MOST_RANGES)
        return;
    end = stpcpy(end, *ranges->text ? ", " : "");
    if (ranges->written > MOST_RANGES)
        stpcpy(end, "...");
    else if (ranges->first == ranges->last)
        sprintf(end, "%ld", ranges->first);
    else
        sprintf(end, "%ld-%ld", ranges->first, ranges->last);
}

void add_range(struct number_ranges *ranges, long first, long last)
{
    if (first > last)
        return;
    if (!ranges->count || first != ranges->last + 1) {
        write_last_range(ranges);
        ranges->first = first;
    }
    ranges->last = last;
    ranges->count += last - first + 1;
}

void finish_ranges(struct number_ranges *ranges)
{
    write_last_range(ranges);
}
