#include "analysis/top/hang.h"

#include <math.h>

static bool is_waiting(const struct positions *positions, const struct position *position)
{
    bool can_wait = positions->are_ranks
                        ? position->state == POSITION_IN_MPI || position->state == POSITION_POLLING
                        : position->state == POSITION_ASLEEP;
    return can_wait && position->seconds >= LONG_WAIT;
}

static const struct position *peer_of(const struct positions *positions,
                                      const struct awaited *awaited)
{
    return !awaited->is_untranslated && awaited->peer >= 0 &&
                   (size_t)awaited->peer < positions->list.count
               ? &positions->list.items[awaited->peer]
               : NULL;
}

static const char *call_of(const struct position *position)
{
    return position->path.count ? position->path.items[position->path.count - 1].name : "";
}

static int by_rank(const void *left, const void *right)
{
    return COMPARE(*(const int *)left, *(const int *)right);
}

rank_list ranks_awaited_by(const struct positions *positions, const struct position *position)
{
    rank_list ranks = {0};
    bool needs_all =
        position->is_in_collective && (position->members == (int)positions->list.count ||
                                       !strcmp(call_of(position), "MPI_Finalize"));
    FOR_EACH (other, positions->list) {
        if (!needs_all)
            break;
        if (other->state != POSITION_IN_MPI || strcmp(call_of(other), call_of(position)) != 0)
            APPEND(ranks, other->number);
    }
    struct index seen = {0};
    FOR_EACH (awaited, position->awaited)
        if (peer_of(positions, awaited) &&
            index_add(&seen, hash_number(1, (uint64_t)awaited->peer), ranks.count) == ranks.count)
            APPEND(ranks, awaited->peer);
    index_free(&seen);
    SORT(ranks, by_rank);
    return ranks;
}

/* Of a call with several messages, it is not known which are still missing. */
static const struct position *sole_peer(const struct positions *positions,
                                        const struct position *position)
{
    if (!is_waiting(positions, position) || !position->awaited.count)
        return NULL;
    FOR_EACH (awaited, position->awaited)
        if (awaited->peer != position->awaited.items->peer)
            return NULL;
    return peer_of(positions, position->awaited.items);
}

static rank_list find_circle(const struct positions *positions)
{
    rank_list circle = {0};
    size_t *walk_of = NEW_ARRAY(size_t, positions->list.count);
    for (size_t walk = 1; walk <= positions->list.count && !circle.count; walk++) {
        const struct position *at = &positions->list.items[walk - 1];
        for (; at && !walk_of[at->number]; at = sole_peer(positions, at))
            walk_of[at->number] = walk;
        for (; at && walk_of[at->number] == walk; at = sole_peer(positions, at)) {
            APPEND(circle, at->number);
            walk_of[at->number] = SIZE_MAX;
        }
    }
    free(walk_of);
    return circle;
}

static bool awaits_known_peers(const struct positions *positions, const struct position *position)
{
    FOR_EACH (awaited, position->awaited)
        if (!peer_of(positions, awaited))
            return false;
    return position->awaited.count;
}

/* Those that do not wait themselves. Where every wait has known peers, only the ones among those.
 */
static rank_list find_others(const struct positions *positions)
{
    bool *is_awaited = NEW_ARRAY(bool, positions->list.count), may_be_any = false,
         any_silent = false;
    FOR_EACH (position, positions->list) {
        any_silent |= position->state == POSITION_SILENT;
        if (!is_waiting(positions, position))
            continue;
        may_be_any |= !awaits_known_peers(positions, position);
        FOR_EACH (awaited, position->awaited)
            if (peer_of(positions, awaited))
                is_awaited[awaited->peer] = true;
    }
    rank_list others = {0};
    FOR_EACH (position, positions->list)
        if (any_silent
                ? position->state == POSITION_SILENT
                : !is_waiting(positions, position) && (may_be_any || is_awaited[position->number]))
            APPEND(others, position->number);
    free(is_awaited);
    return others;
}

static uint64_t kind_of_wait(const struct position *position, bool with_tag)
{
    return hash_number(position->key, with_tag && position->awaited.count
                                          ? (uint64_t)position->awaited.items->tag
                                          : 0);
}

/* The suspects whose kind of wait the fewest ranks share. */
static rank_list rarest_of(const struct positions *positions, const rank_list *suspects,
                           bool with_tag)
{
    struct index first_of_kind = {0};
    size_t *counts = NEW_ARRAY(size_t, positions->list.count), fewest = SIZE_MAX;
    FOR_EACH (position, positions->list)
        counts[index_add(&first_of_kind, kind_of_wait(position, with_tag),
                         (size_t)position->number)]++;
    rank_list rarest = {0};
    FOR_EACH (rank, *suspects) {
        size_t count = counts[index_find(&first_of_kind,
                                         kind_of_wait(&positions->list.items[*rank], with_tag))];
        rarest.count = count < fewest ? 0 : rarest.count;
        if (count <= fewest)
            APPEND(rarest, *rank);
        fewest = count < fewest ? count : fewest;
    }
    index_free(&first_of_kind);
    free(counts);
    SORT(rarest, by_rank);
    return rarest;
}

static rank_list those_that_differ(const struct positions *positions, const rank_list *suspects)
{
    rank_list rarest = rarest_of(positions, suspects, false);
    if (rarest.count == suspects->count) {
        free(rarest.items);
        rarest = rarest_of(positions, suspects, true);
    }
    rarest.count = rarest.count == positions->list.count ? 0 : rarest.count;
    return rarest;
}

/* Those whose messages cannot come, since their peers have gone on to a collective. */
static rank_list ends_of_chains(const struct positions *positions)
{
    rank_list ends = {0};
    FOR_EACH (position, positions->list) {
        bool is_end = awaits_known_peers(positions, position);
        FOR_EACH (awaited, position->awaited)
            is_end = is_end && peer_of(positions, awaited)->is_in_collective;
        if (is_end)
            APPEND(ends, position->number);
    }
    return ends;
}

/* Of equally rare places, the others have got further than that where the trouble began. */
static void keep_hindmost(const struct positions *positions, rank_list *ranks)
{
    const struct position *all = positions->list.items, *hindmost = NULL;
    FOR_EACH (rank, *ranks)
        if (!hindmost || all[*rank].mpi_calls < hindmost->mpi_calls)
            hindmost = &all[*rank];
    size_t kept = 0;
    FOR_EACH (rank, *ranks)
        if (all[*rank].key == hindmost->key || all[*rank].mpi_calls == hindmost->mpi_calls)
            ranks->items[kept++] = *rank;
    ranks->count = kept;
}

static void judge_all_waiting(const struct positions *positions, struct hang *hang)
{
    hang->kind = HANG_OF_ALL;
    hang->culprits = those_that_differ(positions, &hang->waiting);
    keep_hindmost(positions, &hang->culprits);
    rank_list ends = ends_of_chains(positions);
    bool are_fewer = ends.count && (!hang->culprits.count || ends.count < hang->culprits.count);
    free(are_fewer ? hang->culprits.items : ends.items);
    hang->culprits = are_fewer ? ends : hang->culprits;
}

struct hang find_hang(const struct positions *positions)
{
    struct hang hang = {.seconds = INFINITY};
    size_t ended = 0;
    FOR_EACH (position, positions->list) {
        ended += position->state == POSITION_ENDED;
        if (is_waiting(positions, position)) {
            APPEND(hang.waiting, position->number);
            hang.seconds = fmin(hang.seconds, position->seconds);
        }
    }
    if (!hang.waiting.count)
        return hang;
    if (!positions->are_ranks) {
        hang.kind = hang.waiting.count + ended == positions->list.count ? HANG_OF_ALL : NO_HANG;
    } else if ((hang.circle = find_circle(positions)).count) {
        hang.kind = HANG_IN_CIRCLE;
        hang.culprits = those_that_differ(positions, &hang.circle);
    } else if (hang.waiting.count < positions->list.count) {
        hang.kind = HANG_ON_OTHERS;
        hang.culprits = find_others(positions);
    } else {
        judge_all_waiting(positions, &hang);
    }
    return hang;
}

void hang_free(struct hang *hang)
{
    free(hang->waiting.items);
    free(hang->circle.items);
    free(hang->culprits.items);
}
