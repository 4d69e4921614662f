/* What the nodes have gained adds up to the time that has passed, so the search stops when all of
   that is found. A program repeats itself, so it is mostly found among the calls' own callers, or
   just after the last find in the ring. */
#include "runtime/syncs/work.h"

#include <string.h>

#include "runtime/format/varint.h"

struct search {
    struct work_reader *reader;
    const struct prof_node *calling_back; /* a call whose callees are a part of it, or NULL */
    int64_t missing;
    unsigned char *out;
    const unsigned char *limit;
};

static bool has_room_for_nodes(struct work_reader *reader, struct prof_thread *thread)
{
    uint32_t count = thread->newest_node->index + 1;
    if (LIKELY(count <= reader->capacity))
        return true;
    profrt_begin_work();
    struct seen_node *seen = profrt_arena_allocate(&thread->arena, 2 * sizeof *seen * count);
    if (seen) {
        if (reader->seen)
            memcpy(seen, reader->seen, reader->capacity * sizeof *seen);
        reader->seen = seen;
        reader->capacity = 2 * count;
    }
    profrt_end_work();
    return seen;
}

static void join_ring(struct work_reader *reader, const struct prof_node *node)
{
    struct seen_node *seen = &reader->seen[node->index], *before = &reader->seen[reader->cursor];
    seen->node = node;
    seen->next = reader->ring_size++ ? before->next : node->index;
    if (reader->ring_size > 1)
        before->next = node->index;
    reader->cursor = node->index;
}

static inline bool look_at(struct search *search, const struct prof_node *node)
{
    struct work_reader *reader = search->reader;
    if (UNLIKELY(node->index >= reader->capacity))
        return false;
    struct seen_node *seen = &reader->seen[node->index];
    int64_t gain = node->amounts[0] - seen->ticks;
    if (!gain)
        return false;
    if (UNLIKELY(!seen->node))
        join_ring(reader, node);
    seen->ticks += gain;
    search->missing -= gain;
    if (gain > 0 && search->out < search->limit &&
        !(search->calling_back && profrt_tree_is_within(node->parent, search->calling_back)))
        search->out = put_varint(put_varint(search->out, node->index + 1), (uint64_t)gain);
    return true;
}

unsigned char *profrt_put_work(struct work_reader *reader, struct prof_thread *thread,
                               const struct prof_node *call, int64_t call_ticks, unsigned char *out,
                               const unsigned char *limit)
{
    if (!has_room_for_nodes(reader, thread))
        return NULL;
    int64_t now = thread->last_ticks - thread->paused_ticks;
    struct search search = {reader, call_ticks && call->child_count ? call : NULL,
                            now - reader->read_until - call_ticks, out,
                            limit - 2 * LONGEST_VARINT - 1};
    reader->read_until = now;
    reader->seen[call->index].ticks += call_ticks;
    for (const struct prof_node *node = call; node && search.missing; node = node->parent)
        look_at(&search, node);
    for (const struct prof_node *node = reader->last_call; node && search.missing;
         node = node->parent)
        look_at(&search, node);
    reader->last_call = call;
    for (uint32_t left = reader->ring_size, at = reader->cursor; left && search.missing; left--) {
        at = reader->seen[at].next;
        if (look_at(&search, reader->seen[at].node))
            reader->cursor = at;
    }
    for (const struct prof_node *node = thread->root; node && search.missing; node = node->next)
        look_at(&search, node);
    return search.out < search.limit ? put_varint(search.out, 0) : NULL;
}
