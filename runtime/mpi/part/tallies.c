#include "runtime/mpi/part/tallies.h"

#include "runtime/mpi/part/state.h"
#include "runtime/output/encode.h"

struct mpi_tallies *profrt_mpi_new_tallies(struct prof_thread *thread)
{
    struct mpi_tallies *tallies = profrt_allocate(sizeof *tallies);
    if (!tallies || !(tallies->log = profrt_sync_log(thread)))
        return NULL;
    return thread->part_data[profrt_mpi_part.slot] = tallies;
}

int64_t profrt_mpi_type_size(struct cached_type *cached, mpi_handle type)
{
    int64_t size = 0;
    if (type == mpi.no_type || mpi.Type_size_x(type, &size) != MPI_SUCCESS || size < 0)
        return 0;
    if (cached->handle == type)
        return size;
    int combiner = MPI_UNDEFINED;
    /* The older routine raises an error for a type that was made with large counts. */
    int64_t large[4];
    int small[3];
    if (mpi.Type_get_envelope_c)
        mpi.Type_get_envelope_c(type, large, large + 1, large + 2, large + 3, &combiner);
    else
        mpi.Type_get_envelope(type, small, small + 1, small + 2, &combiner);
    *cached = (struct cached_type){type, combiner == mpi.named_combiner ? size : -1};
    return size;
}

static void *new_tally(const struct mpi_call *call, struct prof_map *map, uint64_t key, size_t size)
{
    profrt_begin_work();
    void *tally = profrt_arena_allocate(&call->thread->arena, size);
    if (tally && !profrt_map_add(map, key, tally))
        tally = NULL;
    profrt_end_work();
    return tally;
}

struct peer_tally *profrt_mpi_find_peer(const struct mpi_call *call, uint64_t peer_and_direction)
{
    struct mpi_tallies *tallies = call->tallies;
    uint64_t key = site_finish_key(peer_and_direction);
    struct peer_tally *tally = profrt_map_find(&tallies->peers_by_key, key);
    if (!tally && (tally = new_tally(call, &tallies->peers_by_key, key, sizeof *tally))) {
        *tally = (struct peer_tally){tallies->peers, peer_and_direction, 0, 0};
        tallies->peers = tally;
    }
    return tally;
}

void profrt_mpi_tally_collective(const struct mpi_call *call, int members, uint64_t bytes,
                                 int64_t time, int64_t in_barrier)
{
    if (profrt_pauses.active)
        return;
    struct mpi_tallies *tallies = call->tallies;
    unsigned size_class = size_class_of(bytes);
    uint64_t key =
        profrt_pair_key(call->node->index, (uint64_t)members * SIZE_CLASS_COUNT + size_class);
    struct collective_tally *tally = profrt_map_find(&tallies->collectives_by_key, key);
    if (UNLIKELY(!tally)) {
        if (!(tally = new_tally(call, &tallies->collectives_by_key, key, sizeof *tally)))
            return;
        *tally = (struct collective_tally){.next = tallies->collectives,
                                           .node = call->node,
                                           .members = (unsigned)members,
                                           .size_class = size_class};
        tallies->collectives = tally;
    }
    tally->fastest = !tally->calls || time < tally->fastest ? time : tally->fastest;
    tally->time += time;
    tally->in_barriers += in_barrier;
    tally->calls++;
}

#define FOR_EACH_TALLIES(tallies)                                                            \
    FOR_EACH_THREAD (thread)                                                                 \
        for (struct mpi_tallies *tallies = thread->part_data[profrt_mpi_part.slot]; tallies; \
             (tallies) = NULL)

static uint64_t nanoseconds(const struct prof_encoding *encoding, int64_t ticks)
{
    return ticks > 0 ? (uint64_t)((double)ticks * encoding->nanoseconds_per_tick) : 0;
}

static void encode_peers(struct writer *out)
{
    size_t section = format_begin_section(out, SECTION_MPI_PEERS);
    FOR_EACH_TALLIES (tallies) {
        for (const struct peer_tally *tally = tallies->peers; tally; tally = tally->next) {
            format_put_number(out, tally->peer_and_direction);
            format_put_number(out, tally->messages);
            format_put_number(out, tally->bytes);
        }
    }
    format_end_section(out, section);
}

static void encode_sizes(struct writer *out)
{
    size_t section = format_begin_section(out, SECTION_MPI_SIZES);
    for (unsigned bin = 0; bin < SIZE_BIN_COUNT; bin++) {
        uint64_t entry[] = {bin, 0};
        FOR_EACH_TALLIES (tallies)
            entry[1] += tallies->messages_by_size[bin];
        if (entry[1])
            format_put_numbers(out, entry, 2);
    }
    format_end_section(out, section);
}

static void encode_collective(struct prof_encoding *encoding, const struct collective_tally *tally)
{
    const struct prof_node *node = tally->node;
    const uint64_t numbers[] = {
        profrt_encoded_region(encoding, node->region),
        profrt_encoded_region(encoding, node->caller ? node->caller : node->parent->region),
        tally->members,
        tally->size_class,
        tally->calls,
        nanoseconds(encoding, tally->time),
        nanoseconds(encoding, tally->fastest),
        profrt_mpi_job.adds_barriers ? 1 + nanoseconds(encoding, tally->in_barriers) : 0,
    };
    format_put_numbers(encoding->out, numbers, sizeof numbers / sizeof *numbers);
}

static void encode(struct prof_encoding *encoding)
{
    struct writer *out = encoding->out;
    encode_peers(out);
    encode_sizes(out);

    int64_t completions[MPI_CLASS_COUNT] = {0};
    size_t section = format_begin_section(out, SECTION_MPI_COLLECTIVES);
    FOR_EACH_TALLIES (tallies) {
        for (const struct collective_tally *tally = tallies->collectives; tally;
             tally = tally->next)
            if (tally->calls)
                encode_collective(encoding, tally);
        for (int class = 0; class < MPI_CLASS_COUNT; class += 1)
            completions[class] += tallies->completions[class];
    }
    format_end_section(out, section);

    section = format_begin_section(out, SECTION_MPI_COMPLETIONS);
    for (int class = 0; class < MPI_CLASS_COUNT; class += 1)
        format_put_number(out, nanoseconds(encoding, completions[class]));
    format_end_section(out, section);
}

/* The child is no member of the job. */
static void forked(void)
{
    FOR_EACH_THREAD (thread)
        thread->part_data[profrt_mpi_part.slot] = NULL;
    profrt_mpi_job.is_running = profrt_mpi_job.has_world = profrt_mpi_job.is_joined = false;
}

struct prof_part profrt_mpi_part = {.forked = forked, .encode = encode};

void profrt_mpi_start_tallies(void)
{
    static atomic_flag has_started = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_started))
        profrt_add_part(&profrt_mpi_part);
}
