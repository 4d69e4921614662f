/* A spill holds the pieces of its lanes, then a directory of them, and last where that begins. */
#include "analysis/waits/digest.h"

#include <math.h>

#include "analysis/trace/clocks.h"
#include "analysis/trace/records.h"
#include "runtime/format/writer.h"

enum {
    PIECE_SIZE = 4096,
    DEEPEST_STACK = 1 << 24,
};

enum lane_flag {
    LANE_IS_DAMAGED = 1,
    LANE_HAS_GAPS = 2,
    LANE_HAS_SYNCS = 4,
};

struct local_path {
    uint32_t parent, region;
    uint32_t last_region, last_child; /* the call that it made last */
    int64_t gain;                     /* since the last call of the lane */
};

struct open_call {
    uint32_t path;
    int64_t start;
};

struct digest {
    struct record_reader records;
    struct spill *spill;
    LIST_OF(struct local_path) paths;
    struct index path_index, meetings_index;
    LIST_OF(uint64_t) meetings; /* for a trace of version 1, which does not count them */
    LIST_OF(struct open_call) stack;
    LIST_OF(uint32_t) gainers;
    LIST_OF(unsigned char) piece;
    uint32_t last_gainer;
    int64_t time, first_time, written_time, resumed_time;
    uint64_t order;
    unsigned flags;

    /* The call whose syncs are being gathered. Sends come inside it, and the others after it. */
    struct open_call left, call;
    bool has_ended, has_site;
    uint32_t site;
    LIST_OF(struct sync) syncs;
};

/* Recursion folds into the routine's outermost call, and MPI's callbacks into its call. */
static uint32_t child_path(struct digest *digest, uint32_t parent, uint32_t region)
{
    if (parent != NONE && digest->paths.items[parent].last_region == region)
        return digest->paths.items[parent].last_child;
    uint64_t key = (uint64_t)parent << 32 | region;
    uint32_t path = index_find(&digest->path_index, key);
    if (path == NONE) {
        const struct region *regions = digest->records.trace->run->regions.items;
        for (path = parent; path != NONE && digest->paths.items[path].region != region &&
                            regions[digest->paths.items[path].region].kind != KIND_MPI;)
            path = digest->paths.items[path].parent;
        if (path == NONE) {
            path = (uint32_t)digest->paths.count;
            APPEND(digest->paths, (struct local_path){parent, region, NONE, NONE, 0});
        }
        index_add(&digest->path_index, key, path);
    }
    if (parent != NONE) {
        digest->paths.items[parent].last_region = region;
        digest->paths.items[parent].last_child = path;
    }
    return path;
}

static uint32_t current_path(const struct digest *digest)
{
    return digest->stack.count ? digest->stack.items[digest->stack.count - 1].path : NONE;
}

static inline void pass_time(struct digest *digest, int64_t time)
{
    uint32_t path = current_path(digest);
    if (time > digest->time && path != NONE) {
        if (!digest->paths.items[path].gain)
            APPEND(digest->gainers, path);
        digest->paths.items[path].gain += time - digest->time;
        digest->last_gainer = path;
    }
    digest->time = time;
}

static void end_piece(struct digest *digest)
{
    add_piece(digest->spill, digest->piece.items, digest->piece.count);
    digest->piece.count = 0;
}

static void write_call(struct digest *digest)
{
    struct local_path *own = &digest->paths.items[digest->call.path];
    int64_t length = digest->time - digest->call.start;
    length = length < own->gain ? length : own->gain;
    own->gain -= length;
    int64_t since =
        digest->resumed_time > digest->written_time ? digest->resumed_time : digest->written_time;
    length = length < digest->time - since ? length : digest->time - since;
    RESERVE(digest->piece, digest->piece.count + (8 + 2 * digest->gainers.count) * LONGEST_VARINT +
                               digest->syncs.count * LONGEST_SYNC);
    unsigned char *out = digest->piece.items + digest->piece.count;
    out = put_varint(out, (uint64_t)(since - digest->written_time));
    out = put_varint(put_varint(out, (uint64_t)(digest->time - length - since)), (uint64_t)length);
    out =
        put_varint(put_varint(out, digest->call.path), digest->has_site ? digest->site + 1ULL : 0);
    FOR_EACH (path, digest->gainers) {
        int64_t *gain = &digest->paths.items[*path].gain;
        if (*gain)
            out = put_varint(put_varint(out, *path + 1), (uint64_t)*gain);
        *gain = 0;
    }
    *out++ = 0;
    FOR_EACH (sync, digest->syncs)
        out = put_sync(out, *sync);
    *out++ = SYNC_NONE;
    digest->piece.count = (size_t)(out - digest->piece.items);
    digest->flags |= digest->syncs.count ? LANE_HAS_SYNCS : 0;
    digest->gainers.count = digest->syncs.count = 0;
    digest->has_ended = digest->has_site = false;
    digest->written_time = digest->time;
    if (digest->piece.count > PIECE_SIZE)
        end_piece(digest);
}

static void end_call(struct digest *digest)
{
    if (!digest->has_ended)
        digest->call = digest->left;
    digest->has_ended = true;
}

static void leave_to(struct digest *digest, uint64_t depth)
{
    if (depth >= digest->stack.count)
        return;
    digest->left = digest->stack.items[digest->stack.count - 1];
    digest->stack.count = depth;
    if (digest->syncs.count)
        end_call(digest);
}

static void enter(struct digest *digest, uint64_t number)
{
    const struct trace_process *owner = digest->records.stream->owner;
    if (number >= owner->regions.count || digest->stack.count == DEEPEST_STACK) {
        record_reader_fail(&digest->records);
        return;
    }
    if (!digest->stack.count)
        digest->resumed_time = digest->time;
    APPEND(digest->stack, (struct open_call){child_path(digest, current_path(digest),
                                                        owner->regions.items[number]),
                                             digest->time});
}

static void add_sync(struct digest *digest, const uint64_t *operands)
{
    struct sync sync = {(enum sync_kind)operands[0], (int32_t)((uint32_t)operands[1] - 1),
                        (uint32_t)operands[2], operands[3]};
    if (operands[0] == SYNC_NONE || operands[0] >= SYNC_KIND_COUNT)
        return;
    if (sync.kind == SYNC_SITE) {
        if (digest->has_site)
            write_call(digest);
        double length =
            fmin((double)sync.number * digest->records.stream->owner->clock.nanoseconds_per_tick,
                 0x1p60);
        digest->call = (struct open_call){sync.number ? digest->last_gainer : digest->left.path,
                                          digest->time - (int64_t)ceil(length)};
        digest->site = (uint32_t)sync.peer;
        digest->has_ended = digest->has_site = true;
        return;
    }
    end_call(digest);
    FOR_EACH (send, digest->syncs) {
        if (sync.kind != SYNC_HELD_SEND)
            break;
        if (send->kind == SYNC_SEND && send->peer == sync.peer && send->object == sync.object) {
            *send = sync;
            return;
        }
    }
    APPEND(digest->syncs, sync);
}

static void add_old_collective(struct digest *digest, const uint64_t *operands)
{
    const struct trace *trace = digest->records.trace;
    uint32_t communicator = index_find(&trace->communicator_index, operands[0]);
    if (communicator == NONE)
        return;
    uint32_t at = index_add(&digest->meetings_index, communicator, digest->meetings.count);
    if (at == digest->meetings.count)
        APPEND(digest->meetings, 0);
    end_call(digest);
    const char *name =
        trace->run->regions.items[digest->paths.items[digest->call.path].region].name;
    bool is_root = operands[1] == (uint64_t)digest->records.stream->owner->process->rank + 1;
    enum sync_kind kind = strstr(name, "can") || strstr(name, "Neighbor") ? SYNC_MEET_SOME
                          : !operands[1]                                  ? SYNC_MEET_ALL
                          : strstr(name, "Bcast") || strstr(name, "Scatter")
                              ? is_root ? SYNC_MEET_AS_SOURCE : SYNC_MEET_SOURCE
                          : is_root ? SYNC_MEET_ALL
                                    : SYNC_MEET_SOME;
    APPEND(digest->syncs,
           (struct sync){kind, (int32_t)trace->communicators.items[communicator].ranks.count,
                         sync_object(operands[0], 0), ++digest->meetings.items[at]});
}

static void take_record(struct digest *digest, const struct record *record)
{
    const uint64_t *operands = record->operands;
    bool follows_call = record->code == RECORD_RECEIVE || record->code == RECORD_COLLECTIVE ||
                        record->code == RECORD_SYNC;
    if (digest->has_ended && (record->time > digest->time || !follows_call))
        write_call(digest);
    pass_time(digest, record->time);
    if (record->code >= RECORD_ENTER)
        enter(digest, record->code - RECORD_ENTER);
    else if (record->code == RECORD_LEAVE)
        leave_to(digest, digest->stack.count - 1);
    else if (record->code == RECORD_UNWIND)
        leave_to(digest, operands[0]);
    else if (record->code == RECORD_RESUME || record->code == RECORD_REOPEN)
        enter(digest, operands[0]);
    digest->flags |= record->code == RECORD_REOPEN ? LANE_HAS_GAPS : 0;
    if (record->code >= RECORD_ENTER || !digest->paths.count)
        return;
    if (record->code == RECORD_SYNC) {
        add_sync(digest, operands);
    } else if (record->code == RECORD_COLLECTIVE && digest->records.stream->owner->version == 1) {
        add_old_collective(digest, operands);
    } else if (record->code == RECORD_SEND || record->code == RECORD_RECEIVE) {
        struct sync sync = {SYNC_SEND, (int32_t)(uint32_t)operands[1],
                            sync_object(operands[0], (int)(uint32_t)operands[2]), 0};
        if (record->code == RECORD_RECEIVE) {
            end_call(digest);
            sync.kind = SYNC_RECEIVE;
            sync.number = digest->order += trace_unfold_sign(operands[5]);
        }
        APPEND(digest->syncs, sync);
    }
}

static void digest_stream(struct trace *trace, struct trace_stream *stream, struct spill *spill,
                          struct writer *directory)
{
    struct digest digest = {.records = {.trace = trace, stream}, spill};
    uint64_t first_piece = spill_size(spill);
    struct record record;
    bool has_record = record_next(&digest.records, &record);
    digest.time = digest.first_time = digest.written_time = has_record ? record.time : 0;
    for (; has_record; has_record = record_next(&digest.records, &record))
        take_record(&digest, &record);
    if (digest.has_ended)
        write_call(&digest);
    if (digest.paths.count) {
        int64_t end = trace_time_of(&stream->owner->clock, stream->owner->end_ticks);
        if (digest.stack.count && !stream->is_damaged && end > digest.time)
            pass_time(&digest, end);
        digest.syncs.count = 0;
        digest.call = (struct open_call){0, digest.time};
        write_call(&digest);
        end_piece(&digest);
    }
    FORMAT_PUT_NUMBERS(directory, (uint64_t)(stream - trace->streams.items),
                       digest.flags | (stream->is_damaged ? LANE_IS_DAMAGED : 0), first_piece,
                       spill_size(spill), (uint64_t)digest.first_time, digest.paths.count);
    FOR_EACH (path, digest.paths)
        FORMAT_PUT_NUMBERS(directory, path->parent + 1, path->region);
    record_reader_free(&digest.records);
    index_free(&digest.path_index);
    index_free(&digest.meetings_index);
    free(digest.meetings.items);
    free(digest.paths.items);
    free(digest.stack.items);
    free(digest.gainers.items);
    free(digest.piece.items);
    free(digest.syncs.items);
}

/* Shares are runs of streams with about as many chunks each. */
void digest_share(struct trace *trace, size_t share, size_t shares, struct spill *spill)
{
    struct writer directory = {0};
    size_t chunks_before = 0;
    FOR_EACH (stream, trace->streams) {
        if (!stream->is_device &&
            (chunks_before + stream->chunks.count / 2) * shares / trace->chunk_count == share)
            digest_stream(trace, stream, spill, &directory);
        chunks_before += stream->chunks.count;
    }
    uint64_t offset = spill_size(spill);
    spill_append(spill, directory.failed ? must(NULL) : directory.bytes, directory.size);
    spill_append(spill, &offset, sizeof offset);
    format_writer_free(&directory);
}

static void read_lane(struct lanes *lanes, struct trace *trace, const struct spill *spill,
                      struct cursor *in)
{
    struct trace_stream *stream = &trace->streams.items[cursor_index(in, trace->streams.count)];
    uint64_t flags = cursor_number(in);
    struct lane lane = {stream->owner->process, stream->number,
                        (uint32_t)(stream - trace->streams.items), spill,
                        .nanoseconds_per_unit = 1};
    lane.first_piece = cursor_number(in);
    lane.end_of_pieces = cursor_number(in);
    lane.origin = (int64_t)cursor_number(in);
    for (size_t count = cursor_count(in); count; count--) {
        uint64_t parent = cursor_index(in, lane.paths.count + 1);
        uint32_t region = (uint32_t)cursor_index(in, lanes->run->regions.count);
        APPEND(lane.paths, lanes_path(lanes, parent ? lane.paths.items[parent - 1] : NONE, region));
    }
    if (flags & LANE_IS_DAMAGED)
        trace_note_damage(trace, stream);
    lanes->is_whole &= !(flags & (LANE_IS_DAMAGED | LANE_HAS_GAPS));
    if (lane.paths.count && (flags & LANE_HAS_SYNCS ||
                             (!lane.thread_number && !is_outside_job(lanes->run, lane.process))))
        lane_read_sites(lanes, APPEND(lanes->all, lane));
    else
        free(lane.paths.items);
}

void add_digested(struct lanes *lanes, struct trace *trace, const struct spill *spill)
{
    uint64_t offset, end = spill_size(spill) - sizeof offset;
    spill_read(spill, end, &offset, sizeof offset);
    size_t size = offset < end ? end - offset : 0;
    unsigned char *directory = NEW_ARRAY(unsigned char, size);
    spill_read(spill, offset, directory, size);
    for (struct cursor in = cursor_over(directory, size); cursor_left(&in);)
        read_lane(lanes, trace, spill, &in);
    free(directory);
}
