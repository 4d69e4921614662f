#include "analysis/top/positions.h"

#include <fnmatch.h>
#include <limits.h>

#include "analysis/analyses/activity.h"
#include "analysis/summary/evidence.h"
#include "analysis/top/asking.h"
#include "runtime/format/top_sections.h"

/* A thread that has passed a probe within this many seconds is on the move, and its latest sample
   says more than the node that happened to be current. */
#define SETTLED 0.1
#define LEAST_POLLING 0.3 /* of its recent time */

enum {
    POLLING_SAMPLES = 30
};

struct reading {
    struct positions *positions;
    struct thread_paths paths;
    past_sample_list samples;
    struct past_sample latest;
    struct index spot_by_key;
    call_path path;
};

/* Past the thread's number; empty if it has no such section. */
static struct cursor section_of(const struct thread *thread, const char *tag)
{
    for (const struct section *section = NULL;
         (section = process_section(thread->process, tag, section));) {
        struct cursor in = section->content;
        if (read_thread_number(&in, thread->process) == thread->number)
            return in;
    }
    return (struct cursor){0};
}

static double seconds_since_probe(const struct thread *thread)
{
    struct cursor in = process_content(thread->process, SECTION_NOW);
    for (cursor_number(&in); cursor_left(&in);) {
        uint32_t number = read_thread_number(&in, thread->process);
        double seconds = read_seconds(&in);
        if (number == thread->number)
            return seconds;
    }
    return 0;
}

static void load_thread(struct reading *reading, const struct thread *thread)
{
    thread_paths_load(&reading->paths, reading->positions->run, thread);
    struct cursor in = section_of(thread, SECTION_RECENT);
    reading->latest.frame = cursor_left(&in) ? (uint32_t)cursor_number(&in) : NONE;
    read_past_samples(&in, &reading->samples);
}

static const struct region *region_at(const struct reading *reading, uint32_t node)
{
    return &reading->paths.run->regions.items[reading->paths.profile.nodes.items[node].region];
}

static bool is_asleep(const struct stack_frame *frame)
{
    return frame && frame->blocked > frame->running + frame->in_kernel;
}

/* Since it last ran, as far as the samples reach. */
static double seconds_asleep(const struct reading *reading)
{
    double seconds = 0;
    FOR_EACH (sample, reading->samples) {
        if (sample->frame != reading->latest.frame)
            break;
        seconds += sample->seconds;
    }
    return seconds;
}

static void add_spots(struct reading *reading, const struct thread *thread)
{
    struct positions *positions = reading->positions;
    FOR_EACH (sample, reading->samples) {
        const struct stack_frame *frame = frame_of(&reading->paths, sample);
        if (!frame || (thread->number && is_asleep(frame))) /* a helper has nothing to do */
            continue;
        struct recent_spot spot = {
            trace_call_path(&reading->path, &reading->paths, frame->probe, frame), .caller = NONE};
        FOR_EACH (step, reading->path)
            if (step->region != NONE && is_users_routine(positions->run, step->region))
                spot.caller = step->region == spot.region ? NONE : step->region;
        uint64_t key = hash_number(hash_number(1, spot.region), spot.caller);
        uint32_t at = index_add(&reading->spot_by_key, key, positions->spots.count);
        struct recent_spot *sum = at == positions->spots.count ? APPEND(positions->spots, spot)
                                                               : &positions->spots.items[at];
        sum->seconds += sample->seconds;
        sum->positions += sum->last_seen_in != thread->process;
        sum->last_seen_in = thread->process;
        positions->sampled += sample->seconds;
    }
}

static bool is_poll(const struct region *region)
{
    return region->kind == KIND_MPI &&
           !fnmatch("MPI_@(Test*|I?(m)probe|Win_test|Request_get_status*)", region->name,
                    FNM_EXTMATCH);
}

/* One of its samples in a poll, if polls have taken much of its latest time. */
static const struct stack_frame *find_polling(const struct reading *reading)
{
    const struct stack_frame *found = NULL;
    double in_polls = 0, all = 0;
    FOR_EACH (sample, FIRST_OF(reading->samples, (size_t)POLLING_SAMPLES)) {
        const struct stack_frame *frame = frame_of(&reading->paths, sample);
        all += sample->seconds;
        if (frame && is_poll(region_at(reading, frame->probe))) {
            found = found ?: frame;
            in_polls += sample->seconds;
        }
    }
    return in_polls >= LEAST_POLLING * all ? found : NULL;
}

static uint64_t count_mpi_calls(const struct reading *reading)
{
    uint64_t calls = 0;
    FOR_EACH (row, reading->paths.profile.rows) {
        const struct region *region = &reading->paths.run->regions.items[row->region];
        if (region->kind == KIND_MPI && !is_poll(region) && strcmp(region->name, "MPI_Wtime") != 0)
            calls += row->calls;
    }
    return calls;
}

static const struct stack_frame *latest_frame_at(const struct reading *reading, uint32_t node)
{
    const struct stack_frame *frame = frame_of(&reading->paths, &reading->latest);
    FOR_EACH (sample, reading->samples)
        if (!frame || frame->probe != node)
            frame = frame_of(&reading->paths, sample);
    return frame && frame->probe == node ? frame : NULL;
}

static void read_awaited(struct position *position)
{
    struct cursor in = section_of(position->thread, SECTION_AWAITED);
    uint64_t members = cursor_left(&in) ? cursor_index(&in, INT_MAX) : 0;
    position->is_in_collective = members;
    position->members = members ? (int)members - 1 : 0;
    while (cursor_left(&in)) {
        uint64_t flags = cursor_number(&in);
        struct awaited awaited = {.is_sent = flags & AWAITED_IS_SENT,
                                  .is_untranslated = flags & AWAITED_IS_UNTRANSLATED};
        awaited.peer = (int)cursor_index(&in, INT_MAX) - 1;
        awaited.tag = (int)((int64_t)cursor_index(&in, INT_MAX + 2UL) - 1);
        if (!in.failed)
            APPEND(position->awaited, awaited);
    }
}

static struct position position_of(struct reading *reading, const struct thread *thread)
{
    const struct profile *profile = &reading->paths.profile;
    struct position position = {thread, .seconds = seconds_since_probe(thread)};
    enum process_state state = thread->process->state;
    if (!profile->nodes.count || has_run_its_course(state) || state == STATE_REPLACED) {
        position.state = POSITION_ENDED;
        return position;
    }
    position.mpi_calls = count_mpi_calls(reading);
    const struct stack_frame *frame = frame_of(&reading->paths, &reading->latest), *poll;
    uint32_t node = profile->current == NONE ? 0 : profile->current;
    bool is_settled = position.seconds >= SETTLED && profile->current != NONE;
    if (frame && !is_settled)
        node = frame->probe;
    frame = latest_frame_at(reading, node);
    if (!is_settled && (poll = find_polling(reading))) {
        position.state = POSITION_POLLING;
        frame = poll;
        node = poll->probe;
    } else if (region_at(reading, node)->kind == KIND_MPI) {
        position.state = POSITION_IN_MPI;
        position.is_in_collective = ends_mpi(region_at(reading, node));
        if (is_settled && !position.is_in_collective)
            read_awaited(&position);
    } else {
        position.state = is_asleep(frame) ? POSITION_ASLEEP : POSITION_COMPUTING;
        position.seconds = is_asleep(frame) ? seconds_asleep(reading) : 0;
    }
    trace_call_path(&position.path, &reading->paths, node, frame);
    /* Which of a library's routines it is passing through says nothing. */
    while (position.state == POSITION_COMPUTING && position.path.count > 1 &&
           position.path.items[position.path.count - 1].region == NONE)
        position.path.count--;
    return position;
}

static void position_free(struct position *position)
{
    free(position->path.items);
    free(position->awaited.items);
}

static void add_position(struct positions *positions, struct position position, int number)
{
    position.number = number;
    position.key = hash_number(1, position.state);
    FOR_EACH (step, position.path) {
        bool is_moving = position.state == POSITION_COMPUTING &&
                         step == position.path.items + position.path.count - 1;
        position.key = hash_number(hash_text(position.key, step->name), is_moving ? 0 : step->line);
    }
    APPEND(positions->list, position);
}

static bool has_ended(const struct reading *reading, const struct thread *thread)
{
    return thread->number && reading->paths.profile.current == NONE && !reading->samples.count;
}

/* A rank is where its first thread is, unless another waits in MPI. */
static void read_process(struct reading *reading, const struct process *process, uint64_t request)
{
    struct positions *positions = reading->positions;
    bool is_silent = process->state == STATE_RUNNING && request_seen_by(process) < request;
    struct position of_rank = {0};
    for (size_t i = 0; i < process->thread_count; i++) {
        const struct thread *thread = &positions->run->threads.items[process->first_thread + i];
        load_thread(reading, thread);
        if (has_ended(reading, thread))
            continue;
        if (!is_silent)
            add_spots(reading, thread);
        struct position position = position_of(reading, thread);
        position.state = is_silent ? POSITION_SILENT : position.state;
        if (!positions->are_ranks) {
            add_position(positions, position, (int)thread->number);
        } else if (!of_rank.thread ||
                   (of_rank.state == POSITION_ASLEEP && position.state == POSITION_IN_MPI)) {
            position_free(&of_rank);
            of_rank = position;
        } else {
            position_free(&position);
        }
    }
    if (of_rank.thread)
        add_position(positions, of_rank, process->rank);
}

static void add_missing_ranks(struct positions *positions, int end)
{
    while (positions->are_ranks && (int)positions->list.count < end)
        add_position(positions, (struct position){.state = POSITION_SILENT},
                     (int)positions->list.count);
}

/* A script's rank may have run several programs, one after another. */
static bool stands_for_rank(const struct run *run, const struct process *process)
{
    const struct process *end = run->processes.items + run->processes.count;
    for (const struct process *later = process + 1; later < end && later->rank == process->rank;
         later++)
        if (process_is_rank(later) &&
            (later->state == STATE_RUNNING || process->state != STATE_RUNNING))
            return false;
    return process_is_rank(process);
}

static int by_seconds(const void *left, const void *right)
{
    return COMPARE(((const struct recent_spot *)right)->seconds,
                   ((const struct recent_spot *)left)->seconds);
}

/* Only a second look tells a rank that polls in vain from one that gets on between its polls. */
static void time_polling(struct positions *positions, progress_list *progress)
{
    FOR_EACH (position, positions->list) {
        if (!position->thread)
            continue;
        while (progress->count <= (size_t)position->number)
            APPEND(*progress, (struct progress){.mpi_calls = UINT64_MAX});
        struct progress *seen = &progress->items[position->number];
        double wall = position->thread->process->wall;
        if (seen->mpi_calls != position->mpi_calls)
            *seen = (struct progress){position->mpi_calls, wall};
        if (position->state == POSITION_POLLING)
            position->seconds = wall - seen->since;
    }
}

struct positions positions_of(struct run *run, uint64_t request, progress_list *progress)
{
    struct positions positions = {run, .are_ranks = run->ranks > 1};
    struct reading reading = {&positions, .paths = {0}};
    FOR_EACH (process, run->processes) {
        if (positions.are_ranks &&
            (!stands_for_rank(run, process) || process->rank < (int)positions.list.count))
            continue;
        add_missing_ranks(&positions, process->rank);
        read_process(&reading, process, request);
    }
    add_missing_ranks(&positions, run->ranks);
    if (positions.are_ranks)
        time_polling(&positions, progress);
    SORT(positions.spots, by_seconds);
    thread_paths_free(&reading.paths);
    index_free(&reading.spot_by_key);
    free(reading.samples.items);
    free(reading.path.items);
    return positions;
}

void positions_free(struct positions *positions)
{
    FOR_EACH (position, positions->list)
        position_free(position);
    free(positions->list.items);
    free(positions->spots.items);
}
