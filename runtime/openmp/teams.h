/* What OpenMP's events do to a thread's tree, whichever runtime reports them. Each event reads the
   clock once: it moves the thread straight from one node to the next.

   Neither runtime tells a worker when a region's closing barrier ends. So a worker that reaches it
   goes idle at once, the master notes when the region ended, and the time between the two is moved
   from idleness to the barrier when the worker next wakes. */
#pragma once

#include "runtime/core/measure.h"
#include "runtime/core/pause.h"
#include "runtime/openmp/sites.h"
#include "runtime/record/tracer.h"
#include "runtime/syncs/syncs.h"

enum {
    CACHE_LINE = 64,
    END_SLOTS = 64,
    MIRROR_SLOTS = 64
};

/* What the master tells its workers. */
struct omp_team {
    const struct prof_node *region; /* in the master's tree */
    const void *address;
    struct omp_thread *master;
    unsigned depth;
    uint32_t master_index;
};

/* A thread's part in one team. Level 0 is the thread outside any region. */
struct omp_member {
    struct omp_member *outer, *inner;
    unsigned depth;
    bool is_master;
    bool is_league;           /* of teams, which counts as a region */
    struct prof_node *region; /* NULL at level 0 */
    struct prof_node *caller; /* where the master goes on afterwards */
    const void *address;
    uint32_t team_name; /* for syncs, as is the next; its master and its depth */
    unsigned size;
    const void *reported_code; /* the address as OMPT gave it to the master */
    _Atomic int64_t *end;      /* where the master notes the region's end */

    /* The loop, sections or single that is open, or was last. */
    struct prof_node *share, *share_caller;
    const void *share_address;

    char apart[CACHE_LINE]; /* since workers read what follows */
    struct omp_team team;
    char apart_from_next[CACHE_LINE];
};

/* A worker that has reached a closing barrier. */
struct omp_rest {
    struct prof_node *_Atomic barrier; /* NULL unless it is resting */
    struct prof_node *idle;
    struct call_site *site; /* the barrier's, or NULL */
    const _Atomic int64_t *end;
    int64_t since, paused_ticks;
};

/* A task on a thread's stack of them; see ompt_tasks.c. The bottom entry holds none. */
struct omp_running_task {
    struct omp_running_task *outer, *inner;
    const void *task, *interrupted;
    struct prof_node *return_to;
};

struct omp_thread {
    struct prof_thread *thread;
    struct sync_log *log;
    struct omp_member *member; /* the innermost */
    struct omp_running_task *task, no_task;
    struct omp_rest rest;
    unsigned unrecorded; /* regions begun after memory ran out */
    unsigned number;     /* in the first team that it worked in, unless it started that; else 0 */
    struct {
        const struct prof_node *foreign;
        struct prof_node *own;
    } mirrors[MIRROR_SLOTS];
    struct omp_member outermost;
    /* By depth and size: a later team that shares both wakes the same workers before it ends. */
    _Atomic int64_t ends[END_SLOTS];
};

extern __thread struct omp_thread *profomp_this_thread;
struct omp_thread *profomp_attach(void);

/* NULL if nothing is to be recorded. */
static inline struct omp_thread *profomp_self(void)
{
    return LIKELY(profomp_this_thread) ? profomp_this_thread : profomp_attach();
}

static inline struct prof_node *profomp_current(const struct omp_thread *self)
{
    struct prof_node *node = profrt_current_node();
    return LIKELY(node->thread == self->thread) ? node : profrt_tree_mirror(self->thread, node);
}

static inline void profomp_count(struct prof_node *node)
{
    if (!node || UNLIKELY(profrt_pauses.active))
        return;
    node->calls++;
    if (UNLIKELY(profrt_tracer))
        profrt_tracer->counted(node->thread, node);
}

/* Counts a call of a construct under `parent`, and makes it current. Returns `parent`. */
static inline struct prof_node *profomp_enter_under(struct omp_thread *self,
                                                    struct prof_node *parent,
                                                    enum construct construct, const void *address)
{
    struct prof_node *child = profomp_child(parent, construct, address);
    profomp_count(child);
    profrt_move_to(self->thread, child ? child : parent);
    return parent;
}

static inline struct prof_node *profomp_enter(struct omp_thread *self, enum construct construct,
                                              const void *address)
{
    return profomp_enter_under(self, profomp_current(self), construct, address);
}

/* Notes a sync of the call at `node`, which the thread's last move has ended. */
static inline struct call_site *profomp_note(struct omp_thread *self, const struct prof_node *node,
                                             int64_t start, struct sync sync)
{
    int64_t now = self->thread->last_ticks;
    struct call_site *site = count_at_site(self->log, node, NULL, now - start);
    if (syncs_are_due(self->log, now))
        profrt_note_sync(self->log, site, start, sync);
    return site;
}

/* A wait began with the move before the one that ends it; tasks that ran in it are work. */
struct omp_wait {
    const struct prof_node *node;
    int64_t start;
};

static inline struct omp_wait profomp_wait(const struct omp_thread *self)
{
    return (struct omp_wait){profomp_current(self), self->thread->last_ticks};
}

static inline void profomp_note_barrier(struct omp_thread *self, struct omp_wait wait)
{
    const struct omp_member *member = self->member;
    if (member->size > 1)
        profomp_note(self, wait.node, wait.start,
                     (struct sync){SYNC_TEAM_BARRIER, (int32_t)member->size, member->team_name, 0});
}

static inline struct sync profomp_lock_sync(enum sync_kind kind, uintptr_t lock)
{
    return (struct sync){kind, -1, (uint32_t)(lock >> 2), 0};
}

static inline void profomp_note_acquired(struct omp_thread *self, struct omp_wait wait,
                                         uintptr_t lock)
{
    profomp_note(self, wait.node, wait.start, profomp_lock_sync(SYNC_ACQUIRE, lock));
}

/* Just after a move. */
static inline void profomp_note_released(struct omp_thread *self, uintptr_t lock)
{
    profomp_note(self, profomp_current(self), self->thread->last_ticks,
                 profomp_lock_sync(SYNC_RELEASE, lock));
}

/* These two are for constructs that cannot lie within themselves. */
static inline struct prof_node *profomp_outside(const struct omp_thread *self,
                                                enum construct construct)
{
    struct prof_node *node = profomp_current(self);
    return profomp_node_is(node, construct) ? node->parent : node;
}

static inline void profomp_leave(struct omp_thread *self, enum construct construct)
{
    profrt_move_to(self->thread, profomp_outside(self, construct));
}

/* On the master. The team is NULL if the region cannot be recorded, and lasts until profomp_join.
 */
struct omp_team *profomp_fork(struct omp_thread *self, const void *address);
void profomp_join(struct omp_thread *self);

/* On every thread of the team: its work begins, and it reaches the closing barrier. */
void profomp_begin_work(struct omp_thread *self, const struct omp_team *team, unsigned size);
void profomp_end_work(struct omp_thread *self);

/* A loop, sections or single. Closing returns the node outside it, and does not move there. */
void profomp_open_share(struct omp_thread *self, enum construct construct, const void *address);
struct prof_node *profomp_close_share(struct omp_thread *self);

/* Tasks appear directly under their region, wherever the thread was when it took them up. */
void profomp_begin_task(struct omp_thread *self, const void *address);
void profomp_resume(struct omp_thread *self, struct prof_node *node);

/* The ticks of a resting worker's idleness, up to `now`, that belong to the barrier. */
int64_t profomp_barrier_ticks(const struct omp_rest *rest, int64_t now);

/* After a move, gives the barrier its part of the rest that has just ended. */
void profomp_end_rest(struct omp_thread *self);
