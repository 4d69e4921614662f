/* The measured ranks of one node share a board in memory. Through it one of them, the leader, deals
   with the shared file system for all, so that its work grows with the nodes and not the ranks. */
#pragma once

#include <limits.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "runtime/top/requests.h"

enum {
    MOST_MEMBERS = 2048
};

/* What the roll call found; the same on all members. */
struct roll_verdict {
    bool has_all;
    bool needs_confirming;  /* the ranks that were counted may be those of several jobs */
    unsigned nodes;         /* of those that share PROF_DIR */
    uint64_t identity;      /* for the job, if its ranks do not gather */
    char run[NAME_MAX + 1]; /* the leader's */
};

struct node_member {
    atomic_int ranks; /* 0 until MPI has started; `rank` is set before it */
    int rank;
    atomic_uint answered;  /* the last alarm that it has dealt with */
    uint64_t offset, size; /* of its latest record in the board's file, under that file's lock */
};

struct node_board {
    atomic_uint has_leader, count, has_verdict;
    struct roll_verdict verdict;
    bool has_one_job; /* if not, the members use no more of the board */
    int leaders_rank;
    atomic_uint alarms, has_told_others, have_others_answered;
    _Atomic int64_t last_round;
    struct top_turns top_turns;
    uint64_t end, stored, flushed; /* under the lock: of the file, and counts of records */
    struct node_member members[MOST_MEMBERS];
};

struct node {
    struct node_board *board; /* NULL before joining */
    struct node_member *self;
    bool is_leader;
};

extern struct node profrt_mpi_node;

/* Before the real MPI_Init. Without shared memory, the rank gets a board of its own. */
void profrt_mpi_join_node(void);

/* Lets no more ranks join. */
void profrt_mpi_close_node(void);

/* The rest is async-signal-safe. */

static inline unsigned member_count(const struct node_board *board)
{
    unsigned count = board->count;
    return count < MOST_MEMBERS ? count : MOST_MEMBERS;
}

/* Opens the board's file, and keeps out the other members until it is unlocked; -1 if it cannot. */
int profrt_mpi_lock_node(void);

/* Sleep on a word of the board if it has this value, and wake all who do. */
void profrt_mpi_wait_on_node(atomic_uint *word, unsigned value, int64_t nanoseconds);
void profrt_mpi_wake_node(atomic_uint *word);
