#include "runtime/gpu/cover.h"

#include <string.h>
#include <sys/param.h>

#include "runtime/format/search.h"

static void forget_older_half(struct cover *cover)
{
    size_t half = COVER_CAPACITY / 2;
    uint64_t reached = cover->horizon ? cover->horizon : cover->first;
    for (size_t i = 0; i < half; reached = cover->recent[i++].end)
        cover->forgotten_gaps += cover->recent[i].start - reached;
    cover->horizon = reached;
    cover->count -= half;
    memmove(cover->recent, cover->recent + half, cover->count * sizeof *cover->recent);
}

static size_t first_reaching(const struct cover *cover, uint64_t time)
{
    return COUNT_WHILE(i, cover->count, cover->recent[i].end < time);
}

void cover_add(struct cover *cover, uint64_t start, uint64_t end)
{
    if (end <= start)
        return;
    if (cover->count == COVER_CAPACITY)
        forget_older_half(cover);
    if (cover->horizon && start < cover->first)
        cover->forgotten_gaps += cover->first - start;
    cover->first = cover->length ? MIN(cover->first, start) : start;
    cover->last = MAX(cover->last, end);
    if (start < cover->horizon) {
        uint64_t filled = MIN(MIN(end, cover->horizon) - start, cover->forgotten_gaps);
        cover->forgotten_gaps -= filled;
        cover->length += filled;
        start = cover->horizon;
        if (end <= start)
            return;
    }
    struct interval *recent = cover->recent;
    size_t from = first_reaching(cover, start), to = from;
    uint64_t known = 0;
    for (; to < cover->count && recent[to].start <= end; to++) {
        known += recent[to].end - recent[to].start;
        start = MIN(start, recent[to].start);
        end = MAX(end, recent[to].end);
    }
    memmove(recent + from + 1, recent + to, (cover->count - to) * sizeof *recent);
    recent[from] = (struct interval){start, end};
    cover->count += from + 1 - to;
    cover->length += end - start - known;
}
