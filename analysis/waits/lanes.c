#include "analysis/waits/lanes.h"

#include <math.h>

#include "analysis/analyses/activity.h"
#include "instrumentor/support/strings.h"

/* A loop that does nothing but poll spends about as long between its calls as in them. */
#define MOST_BETWEEN_POLLS 3

#define COMPLETIONS (SYNC_BIT(SYNC_RECEIVE) | SYNC_BIT(SYNC_COMPLETE) | SYNC_BIT(SYNC_NOTIFIED))

static enum path_role role_of_region(const struct region *region)
{
    if (region->kind == KIND_MPI)
        return starts_mpi(region) || ends_mpi(region) ? ROLE_MPI_EDGE
               : is_listed(region->name, "MPI_Test MPI_Testall MPI_Testany MPI_Testsome MPI_Probe "
                                         "MPI_Iprobe MPI_Mprobe MPI_Improbe MPI_Win_test")
                   ? ROLE_POLL
                   : ROLE_MPI;
    enum construct construct = construct_of(region);
    enum wait_cause cause = construct < THREAD_MUTEX ? construct_cause(construct) : NOT_WAITING;
    return cause == WAIT_BARRIER || cause == WAIT_IDLE ? ROLE_RESTING
           : cause == WAIT_LOCK                        ? ROLE_LOCK
                                                       : ROLE_WORK;
}

uint32_t lanes_path(struct lanes *lanes, uint32_t parent, uint32_t region)
{
    if (parent != NONE &&
        lanes->run->regions.items[lanes->paths.items[parent].region].kind == KIND_MPI)
        return parent;
    /* Threads share one root, so that a team's members have the same paths to compare. */
    bool is_root = parent == NONE && lanes->run->regions.items[region].kind == KIND_ROOT;
    uint32_t path =
        index_add(&lanes->path_index, (uint64_t)parent << 32 | (is_root ? 0 : region + 1),
                  lanes->paths.count);
    if (path == lanes->paths.count)
        APPEND(lanes->paths,
               (struct call_path){parent, region,
                                  role_of_region(&lanes->run->regions.items[region]), false});
    return path;
}

uint32_t lanes_place(struct lanes *lanes, struct call_place place)
{
    uint32_t at = index_add(&lanes->place_index, call_place_key(&place), lanes->places.count);
    if (at == lanes->places.count)
        APPEND(lanes->places, place);
    return at;
}

void lane_read_sites(struct lanes *lanes, struct lane *lane)
{
    site_list sites = {0};
    read_call_sites(&sites, lanes->run, lane->process, lane->thread_number);
    FOR_EACH (site, sites)
        APPEND(lane->sites, (struct lane_site){lanes_place(lanes, site->place), site->calls,
                                               1e9 * site->seconds, .factor = 1});
    free(sites.items);
}

struct spill *lanes_new_spill(struct lanes *lanes)
{
    return *APPEND(lanes->spills, NEW_ARRAY(struct spill, 1));
}

void add_piece(struct spill *spill, const void *calls, size_t size)
{
    spill_append(spill, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
    spill_append(spill, calls, size);
}

static bool load_piece(struct call_reader *reader)
{
    const struct lane *lane = reader->lane;
    uint64_t offset = lane->first_piece + reader->bytes_read;
    uint32_t size;
    if (offset >= lane->end_of_pieces)
        return false;
    spill_read(lane->spill, offset, &size, sizeof size);
    if (size >= reader->piece.capacity) /* exactly, since every lane holds one */
        reader->piece.items = must(realloc(reader->piece.items, reader->piece.capacity = size + 1));
    spill_read(lane->spill, offset + sizeof size, reader->piece.items, size);
    reader->bytes_read += sizeof size + size;
    reader->in = cursor_over(reader->piece.items, size);
    return true;
}

static inline int64_t read_time(struct call_reader *reader)
{
    reader->units += cursor_number(&reader->in);
    double elapsed = (double)reader->units * reader->lane->nanoseconds_per_unit;
    if (elapsed < 0x1p56)
        return reader->lane->origin + (int64_t)elapsed;
    cursor_fail(&reader->in);
    return 0;
}

/* Returns all of its time, that of rests included. */
static double read_work(struct call_reader *reader)
{
    const struct lane *lane = reader->lane;
    struct lane_call *call = &reader->call;
    double total = 0;
    call->work.count = 0;
    for (uint64_t node; (node = cursor_index(&reader->in, lane->paths.count + 1));) {
        struct work work = {lane->paths.items[node - 1],
                            (double)cursor_number(&reader->in) * lane->nanoseconds_per_unit};
        total += work.nanoseconds;
        if (call->follows_gap || role_of(reader->lanes, work.path) != ROLE_RESTING)
            APPEND(call->work, work);
    }
    return total;
}

static void read_syncs(const struct lane *lane, struct cursor *in, struct lane_call *call)
{
    call->samples.count = call->syncs.count = call->kinds = 0;
    for (enum sync_kind kind; (kind = (enum sync_kind)cursor_index(in, SYNC_KIND_COUNT));) {
        struct sync sync = {.kind = kind};
        sync.peer = (int32_t)((uint32_t)cursor_number(in) - 1);
        sync.object = (uint32_t)cursor_number(in);
        sync.number = cursor_number(in);
        if (kind != SYNC_SAMPLE) {
            APPEND(call->syncs, sync);
            call->kinds |= SYNC_BIT(kind);
        } else if (sync.object < lane->stacks.count && lane->stacks.items[sync.object] != NONE) {
            APPEND(call->samples,
                   (struct work){lane->stacks.items[sync.object], 1e3 * (double)sync.number});
        }
    }
}

/* Polls that found nothing become a part of the call that does, as if it had begun sooner. */
static void fold_polls(const struct lanes *lanes, struct lane_call *call)
{
    struct work longest = {NONE, 0};
    FOR_EACH (work, call->work)
        if (role_of(lanes, work->path) == ROLE_POLL && work->nanoseconds > longest.nanoseconds)
            longest = *work;
    if (longest.path == NONE)
        return;
    size_t kept = 0;
    FOR_EACH (work, call->work) {
        if (role_of(lanes, work->path) == ROLE_POLL ||
            (work->path == lanes->paths.items[longest.path].parent &&
             work->nanoseconds < MOST_BETWEEN_POLLS * longest.nanoseconds))
            call->start -= (int64_t)fmin(work->nanoseconds, (double)(call->start - call->begin));
        else
            call->work.items[kept++] = *work;
    }
    call->work.count = kept;
}

bool read_call(struct call_reader *reader)
{
    const struct lane *lane = reader->lane;
    struct lane_call *call = &reader->call;
    struct cursor *in = &reader->in;
    while (!cursor_left(in))
        if (in->failed || !load_piece(reader))
            return false;
    int64_t last_end = reader->units ? call->end : lane->origin;
    call->follows_gap = *in->next;
    call->begin = call->previous_end = read_time(reader);
    call->start = read_time(reader);
    call->end = read_time(reader);
    uint64_t node = cursor_index(in, lane->paths.count), site = cursor_number(in);
    call->site = site - 1 < lane->sites.count ? &lane->sites.items[site - 1] : NULL;
    double worked = read_work(reader);
    read_syncs(lane, in, call);
    if (in->failed || call->begin < last_end || call->start < call->begin ||
        call->end < call->start) {
        cursor_fail(in);
        call->end = last_end;
        return false;
    }
    call->path = lane->paths.items[node];
    if (call->follows_gap)
        call->begin = call->start - (int64_t)fmin(worked, (double)(call->start - last_end));
    else if (call->kinds & COMPLETIONS
                 ? !(call->kinds & ~COMPLETIONS)
                 : call->kinds && role_of(reader->lanes, call->path) == ROLE_POLL)
        fold_polls(reader->lanes, call);
    return true;
}

void call_reader_free(struct call_reader *reader)
{
    free(reader->piece.items);
    free(reader->call.work.items);
    free(reader->call.samples.items);
    free(reader->call.syncs.items);
}

void lanes_free(struct lanes *lanes)
{
    FOR_EACH (lane, lanes->all) {
        free(lane->paths.items);
        free(lane->stacks.items);
        free(lane->sites.items);
    }
    FOR_EACH (spill, lanes->spills) {
        spill_free(*spill);
        free(*spill);
    }
    free(lanes->spills.items);
    free(lanes->all.items);
    free(lanes->paths.items);
    free(lanes->places.items);
    text_list_free(&lanes->notes);
    index_free(&lanes->path_index);
    index_free(&lanes->place_index);
}
