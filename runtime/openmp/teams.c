#include "runtime/openmp/teams.h"

static struct omp_member *push_member(struct omp_thread *self)
{
    struct omp_member *outer = self->member;
    if (UNLIKELY(!outer->inner)) {
        profrt_begin_work();
        outer->inner = profrt_arena_allocate(&self->thread->arena, sizeof *outer);
        profrt_end_work();
        if (!outer->inner)
            return NULL;
        outer->inner->outer = outer;
        outer->inner->depth = outer->depth + 1;
    }
    outer->inner->share = NULL;
    outer->inner->end = NULL;
    outer->inner->size = 0;
    outer->inner->is_league = false;
    return self->member = outer->inner;
}

static uint32_t name_of(const struct omp_team *team)
{
    return team->master_index << 6 | team->depth;
}

struct omp_team *profomp_fork(struct omp_thread *self, const void *address)
{
    struct omp_member *member = self->unrecorded ? NULL : push_member(self);
    if (!member) {
        self->unrecorded++;
        return NULL;
    }
    member->is_master = true;
    member->address = address;
    member->caller = profomp_current(self);
    struct prof_node *region = profomp_child(member->caller, OMP_PARALLEL, address);
    profomp_count(region);
    member->region = region ? region : member->caller;
    /* Left alone if it is unchanged, so that it stays in the workers' caches. */
    if (member->team.region != member->region || member->team.address != address)
        member->team =
            (struct omp_team){member->region, address, self, member->depth, self->thread->index};
    profomp_enter_under(self, member->region, OMP_FORK, address);
    if (region)
        profrt_note_call(self->thread, region);
    member->team_name = name_of(&member->team);
    profomp_note(self, member->region, self->thread->last_ticks,
                 (struct sync){SYNC_FORK, 0, member->team_name, 0});
    return &member->team;
}

void profomp_join(struct omp_thread *self)
{
    struct omp_member *member = self->member;
    if (self->unrecorded) {
        self->unrecorded--;
    } else if (member->is_master) {
        struct omp_wait wait = profomp_wait(self);
        profrt_move_to(self->thread, member->caller);
        profomp_note_barrier(self, wait);
        if (member->end)
            atomic_store_explicit(member->end, self->thread->last_ticks, memory_order_relaxed);
        self->member = member->outer;
    }
}

static struct prof_node *mirror(struct omp_thread *self, const struct prof_node *foreign)
{
    size_t slot = site_finish_key((uintptr_t)foreign) % MIRROR_SLOTS;
    if (self->mirrors[slot].foreign != foreign) {
        self->mirrors[slot].own = profrt_tree_mirror(self->thread, foreign);
        self->mirrors[slot].foreign = foreign;
    }
    return self->mirrors[slot].own;
}

int64_t profomp_barrier_ticks(const struct omp_rest *rest, int64_t now)
{
    int64_t end = atomic_load_explicit(rest->end, memory_order_relaxed);
    int64_t ticks = now - rest->since;
    if (UNLIKELY(profrt_pauses.ever))
        ticks -= profrt_paused_ticks(now) - rest->paused_ticks;
    /* An earlier end is that of an earlier region. */
    if (end >= rest->since && end - rest->since < ticks)
        ticks = end - rest->since;
    return ticks > 0 ? ticks : 0;
}

void profomp_end_rest(struct omp_thread *self)
{
    struct omp_rest *rest = &self->rest;
    struct prof_node *barrier = atomic_load_explicit(&rest->barrier, memory_order_relaxed);
    if (!barrier)
        return;
    atomic_store_explicit(&rest->barrier, NULL, memory_order_relaxed);
    int64_t ticks = profomp_barrier_ticks(rest, self->thread->last_ticks);
    rest->idle->amounts[0] -= ticks;
    barrier->amounts[0] += ticks;
    if (rest->site)
        rest->site->ticks += ticks;
}

static void begin_rest(struct omp_thread *self, struct prof_node *barrier)
{
    struct omp_rest *rest = &self->rest;
    rest->end = self->member->end;
    rest->since = self->thread->last_ticks;
    rest->paused_ticks = self->thread->paused_ticks;
    atomic_store_explicit(&rest->barrier, barrier, memory_order_release);
    if (barrier)
        rest->site = profomp_note(
            self, barrier, rest->since,
            (struct sync){SYNC_JOIN, (int32_t)self->member->size, self->member->team_name, 0});
}

void profomp_begin_work(struct omp_thread *self, const struct omp_team *team, unsigned size)
{
    bool is_master = team->master == self;
    struct omp_wait idle = profomp_wait(self);
    if (!is_master) {
        self->member = &self->outermost;
        self->task = &self->no_task;
        if (!push_member(self))
            return;
        self->member->is_master = false;
        self->member->address = team->address;
        self->member->region = mirror(self, team->region);
        if (profomp_node_is(self->member->region, OMP_PARALLEL))
            profomp_count(self->member->region);
    }
    if (size > 1)
        self->member->end = &team->master->ends[(size + 17 * team->depth) % END_SLOTS];
    self->member->size = size;
    profrt_move_to(self->thread, self->member->region);
    if (is_master)
        return;
    self->member->team_name = name_of(team);
    profomp_note(self, idle.node, idle.start,
                 (struct sync){SYNC_WAKE, (int32_t)size, name_of(team), 0});
    profomp_end_rest(self);
}

void profomp_end_work(struct omp_thread *self)
{
    struct omp_member *member = self->member;
    if (!member->region || self->unrecorded)
        return;
    member->share = NULL;
    if (member->is_master) {
        profomp_enter_under(self, member->region, OMP_JOIN_BARRIER, member->address);
        return;
    }
    struct prof_node *barrier = profomp_child(member->region, OMP_JOIN_BARRIER, member->address);
    profomp_count(barrier);
    if (!self->rest.idle)
        self->rest.idle = profomp_child(self->thread->root, OMP_IDLE, NULL);
    profomp_count(self->rest.idle);
    profomp_resume(self, self->rest.idle ? self->rest.idle : self->thread->root);
}

struct prof_node *profomp_close_share(struct omp_thread *self)
{
    struct omp_member *member = self->member;
    struct prof_node *node = profomp_current(self);
    if (node != member->share)
        return node;
    member->share = NULL;
    return member->share_caller;
}

void profomp_open_share(struct omp_thread *self, enum construct construct, const void *address)
{
    struct omp_member *member = self->member;
    member->share_caller = profomp_enter_under(self, profomp_close_share(self), construct, address);
    member->share = profrt_current_node();
    member->share_address = address;
}

void profomp_begin_task(struct omp_thread *self, const void *address)
{
    struct prof_node *region = self->member->region;
    profomp_enter_under(self, region ? region : profomp_current(self), OMP_TASK, address);
    profomp_end_rest(self);
}

void profomp_resume(struct omp_thread *self, struct prof_node *node)
{
    if (UNLIKELY(node->thread != self->thread))
        node = mirror(self, node);
    struct omp_member *member = self->member;
    profrt_move_to(self->thread, node);
    profomp_end_rest(self);
    if (node == self->rest.idle && member->end)
        begin_rest(self, profomp_child(member->region, OMP_JOIN_BARRIER, member->address));
}
