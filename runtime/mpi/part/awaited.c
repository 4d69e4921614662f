#include "runtime/mpi/part/awaited.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "runtime/format/top_sections.h"
#include "runtime/mpi/part/requests.h"
#include "runtime/system/system.h"

enum {
    MOST_REQUESTS = 256
};

/* The call may return at any moment, and the program then free what its arguments point to. So the
   kernel does the reading, and the result counts only if the call is still going afterwards. */
struct peeking {
    const struct mpi_tallies *tallies;
    const struct mpi_routine *routine;
    mpi_word words[MOST_WORDS];
    struct writer *out;
    bool has_failed;
};

static bool peek(const void *address, void *bytes, size_t size)
{
    struct iovec to = {bytes, size}, from = {(void *)address, size};
    return syscall(SYS_process_vm_readv, profrt_gettid(), &to, 1UL, &from, 1UL, 0UL) == (long)size;
}

static const char *address_at(const struct peeking *peeking, int at)
{
    return (const char *)peeking->words[at]; // NOLINT(performance-no-int-to-ptr)
}

static int peek_int(struct peeking *peeking, int at)
{
    int value = (int)peeking->words[at];
    if (peeking->routine->binding != BINDING_C)
        peeking->has_failed |= !peek(address_at(peeking, at), &value, sizeof value);
    return value;
}

/* False unless an earlier call has met the communicator. Open MPI would have to be asked about a
   Fortran handle, but its world is 0. */
static bool peek_group(struct peeking *peeking, struct mpi_group *group)
{
    int at = peeking->routine->communicator;
    mpi_handle handle = (mpi_handle)peeking->words[at] & mpi.handle_mask;
    if (peeking->routine->binding != BINDING_C) {
        handle = (uint32_t)peek_int(peeking, at);
        handle = !handle && mpi.from_fortran[HANDLE_COMMUNICATOR] ? mpi.world : handle;
    }
    const struct cached_group *cached = &peeking->tallies->groups[cache_slot(handle)];
    return handle == mpi.world
               ? peek(&profrt_mpi_world, group, sizeof *group)
               : cached->handle == handle && cached->generation == profrt_mpi_group_generation &&
                     peek(cached->group, group, sizeof *group);
}

static void put_message(const struct peeking *peeking, unsigned flags, int peer, int tag)
{
    FORMAT_PUT_NUMBERS(peeking->out, flags, peer < 0 ? 0 : (uint64_t)peer + 1,
                       tag < 0 ? 0 : (uint64_t)tag + 1);
}

static void put_own_message(struct peeking *peeking, unsigned flags, int peer_at)
{
    int peer = peek_int(peeking, peer_at), tag = peek_int(peeking, peer_at + 1), translated = 0;
    struct mpi_group group = {0};
    if (peer == mpi.no_process)
        return;
    bool is_known = peer < 0 || (peek_group(peeking, &group) && peer < group.peer_count);
    if (is_known && group.world_ranks) {
        is_known = peek(group.world_ranks + peer, &translated, sizeof translated) && translated > 1;
        peer = is_known ? translated - 2 : peer;
    }
    put_message(peeking, flags | (is_known ? 0 : AWAITED_IS_UNTRANSLATED), peer, tag);
}

static void put_requests(struct peeking *peeking)
{
    const struct mpi_routine *routine = peeking->routine;
    int count = routine->request ? peek_int(peeking, 0) : 1;
    bool is_fortran = routine->binding != BINDING_C;
    size_t size = is_fortran || mpi.handle_mask == UINT32_MAX ? sizeof(int) : sizeof(mpi_handle);
    bool is_index = is_fortran && mpi.from_fortran[HANDLE_REQUEST];
    for (int i = 0; i < count && i < MOST_REQUESTS; i++) {
        mpi_handle handle = 0;
        struct pending pending;
        if (!peek(address_at(peeking, routine->request) + (size_t)i * size, &handle, size) ||
            !(is_index ? profrt_mpi_glimpse_fortran((int)handle, &pending)
                       : profrt_mpi_glimpse(handle_key(handle), &pending)) ||
            !pending.maker)
            continue;
        if (class_of(&pending) == MPI_CLASS_POINT_TO_POINT)
            put_message(peeking, pending.maker->shape == SHAPE_SEND ? AWAITED_IS_SENT : 0,
                        pending.peer, pending.tag);
    }
}

static void put_call(struct peeking *peeking)
{
    const struct mpi_routine *routine = peeking->routine;
    enum shape shape = routine->shape;
    struct mpi_group group = {0};
    bool is_collective = shape >= SHAPE_BARRIER && !routine->is_among_neighbours;
    if (is_collective && !peek_group(peeking, &group))
        group.size = 0;
    format_put_number(peeking->out, is_collective ? 1 + (uint64_t)group.size : 0);
    if ((shape == SHAPE_RECEIVE || shape == SHAPE_EXCHANGE) && routine->message == ABSENT)
        put_own_message(peeking, 0, routine->communicator - 2);
    if (shape == SHAPE_MATCH || shape == SHAPE_PROBE)
        put_own_message(peeking, 0, 0);
    if (shape == SHAPE_SEND || shape == SHAPE_EXCHANGE)
        put_own_message(peeking, AWAITED_IS_SENT, routine->type + 1);
    if (shape == SHAPE_COMPLETE_ALL || shape == SHAPE_COMPLETE_ANY || shape == SHAPE_COMPLETE_SOME)
        put_requests(peeking);
}

/* What the thread has left may be long gone from its stack, unless no probe has passed since. */
static void encode_thread(struct writer *out, const struct prof_thread *thread,
                          const struct mpi_tallies *tallies)
{
    struct mpi_call call;
    int64_t start = thread->last_ticks;
    if (!peek(tallies->latest_call, &call, sizeof call) || call.start != start ||
        call.tallies != tallies || call.thread != thread)
        return;
    struct peeking peeking = {tallies, call.routine, .out = out};
    if (*(volatile int64_t *)&thread->last_ticks != start ||
        !peek(call.words, peeking.words, (size_t)call.entry->word_count * sizeof *call.words))
        return;
    size_t size = out->size, section = format_begin_section(out, SECTION_AWAITED);
    format_put_number(out, thread->index);
    put_call(&peeking);
    format_end_section(out, section);
    if (peeking.has_failed || *(volatile int64_t *)&thread->last_ticks != start)
        out->size = size;
}

void profrt_mpi_encode_awaited(struct prof_encoding *encoding)
{
    if (has_run_its_course(encoding->state))
        return;
    FOR_EACH_THREAD (thread)
        if (thread->part_data[profrt_mpi_part.slot])
            encode_thread(encoding->out, thread, thread->part_data[profrt_mpi_part.slot]);
}
