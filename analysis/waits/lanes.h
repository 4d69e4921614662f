/* What the analysis of waiting reads: for each thread a lane, which is the calls in which it met
   others, each with the work that came before. A trace gives all of them, and a default run some.
   Times are nanoseconds on a clock that the lanes share. */
#pragma once

#include "analysis/support/spill.h"
#include "analysis/waits/call_sites.h"
#include "runtime/format/sync_format.h"

enum path_role {
    ROLE_WORK,
    ROLE_MPI,
    ROLE_POLL,     /* MPI_Test, MPI_Probe and their kin, which wait in a later call's place */
    ROLE_MPI_EDGE, /* MPI_Init and MPI_Finalize */
    ROLE_LOCK,
    ROLE_RESTING, /* at a barrier, or idle */
};

/* A node of the call tree that all lanes share. What MPI calls back is a part of its call. */
struct call_path {
    uint32_t parent, region; /* a root's parent is NONE */
    enum path_role role;
    bool is_sampled; /* some lane has its time in its caller's */
};

struct lane_site {
    uint32_t place;
    double calls, nanoseconds; /* of all its calls, logged or not */
    /* For a lane with gaps; see weights.h. */
    double certain, sampled, factor;
};

struct lane {
    const struct process *process;
    uint32_t thread_number;
    uint32_t stream; /* of the trace, or NONE */
    const struct spill *spill;
    uint64_t first_piece, end_of_pieces;
    int64_t origin;
    double nanoseconds_per_unit;
    LIST_OF(uint32_t) paths; /* from its own numbers */
    LIST_OF(struct lane_site) sites;
    LIST_OF(uint32_t) stacks; /* the paths of its samples, or NONE; see add_sampled_paths */
    double sample_seconds;    /* what one of those stands for */
    double burst_nanoseconds; /* how long a burst of its log usually lasts */
};

struct lanes {
    struct run *run;
    LIST_OF(struct lane) all;        /* by process, then by thread */
    LIST_OF(struct call_path) paths; /* parents first */
    LIST_OF(struct call_place) places;
    bool is_traced, has_stacks;
    bool is_whole;   /* every call of every rank is there */
    double period;   /* between the bursts of the thinnest log; 0 if no log has gaps */
    text_list notes; /* what is missing, as sentences */

    LIST_OF(struct spill *) spills;
    struct index path_index, place_index;
};

struct work {
    uint32_t path;
    double nanoseconds;
};

/* The work lies between `begin` and `start`, in an unknown order. */
struct lane_call {
    int64_t begin, start, end;
    bool follows_gap;
    int64_t previous_end; /* of the call before it, even if that is in a gap */
    uint32_t path;
    struct lane_site *site;             /* or NULL */
    uint32_t kinds;                     /* a bit for the kind of each sync */
    LIST_OF(struct work) work, samples; /* the second since `previous_end` */
    LIST_OF(struct sync) syncs;
};

#define SYNC_BIT(kind) (1U << (kind))

/* Set `lanes` and `lane`, and zero the rest. A lane's last call has no syncs, and ends it. */
struct call_reader {
    const struct lanes *lanes;
    const struct lane *lane;
    struct lane_call call;
    uint64_t bytes_read, units;
    struct cursor in;
    LIST_OF(unsigned char) piece;
};

/* False at the end, or at a call that makes no sense. */
bool read_call(struct call_reader *reader);
void call_reader_free(struct call_reader *reader);

/* For those who make lanes. The calls of a piece are whole; doc/format/syncs.md has their layout.
 */
void add_piece(struct spill *spill, const void *calls, size_t size);
struct spill *lanes_new_spill(struct lanes *lanes);
uint32_t lanes_path(struct lanes *lanes, uint32_t parent, uint32_t region);
uint32_t lanes_place(struct lanes *lanes, struct call_place place);
void lane_read_sites(struct lanes *lanes, struct lane *lane);

void lanes_free(struct lanes *lanes);

static inline bool is_first_of_process(const struct lanes *lanes, const struct lane *lane)
{
    return lane == lanes->all.items || lane[-1].process != lane->process;
}

static inline enum path_role role_of(const struct lanes *lanes, uint32_t path)
{
    return lanes->paths.items[path].role;
}

/* Time on such a path in a gap may have been waiting, or not. */
static inline bool may_hide_waiting(const struct lanes *lanes, uint32_t path)
{
    return role_of(lanes, path) != ROLE_WORK && role_of(lanes, path) != ROLE_MPI_EDGE;
}
