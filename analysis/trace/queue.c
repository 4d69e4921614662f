#include "analysis/trace/queue.h"

void queue_push(time_queue *queue, struct queued item)
{
    RESERVE(*queue, queue->count + 1);
    size_t at = queue->count++;
    for (; at && queue->items[(at - 1) / 2].time > item.time; at = (at - 1) / 2)
        queue->items[at] = queue->items[(at - 1) / 2];
    queue->items[at] = item;
}

struct queued queue_pop(time_queue *queue)
{
    struct queued *items = queue->items, first = items[0], last = items[--queue->count];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < queue->count; at = child) {
        child += child + 1 < queue->count && items[child + 1].time < items[child].time;
        if (last.time <= items[child].time)
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return first;
}
