/* The rules by which one access, and what the shadow holds of earlier trips, make a conflict. */
#include "runtime/dependences/accesses.h"

#include "runtime/dependences/sharing.h"
#include "runtime/system/lock.h"

#define INLINED static inline __attribute__((always_inline))

enum {
    AFTER_DECISION = 100000 /* accesses, to find the other variables of a loop that is carried */
};

struct access {
    uintptr_t address;
    size_t size;
    bool writes;
    enum operation operation; /* of the update that it is part of */
    const struct hook *hook;
};

/* A cell knows a hook by its zone and its place in that. Should the zones run out, the loop's mark
   stands for it. */
INLINED uint32_t packed(struct watch *watch, const struct hook *hook)
{
    uintptr_t zone = zone_of(hook);
    if (LIKELY(zone == watch->zones[0]))
        return (uintptr_t)hook % (1U << ZONE_BITS);
    for (uint32_t at = 1; at < MOST_ZONES; at++)
        if ((watch->zones[at] = watch->zones[at] ?: zone) == zone)
            return at << ZONE_BITS | (uintptr_t)hook % (1U << ZONE_BITS);
    return (uintptr_t)watch->mark % (1U << ZONE_BITS);
}

static const struct hook *unpacked(const struct watch *watch, uint32_t hook)
{
    return (const struct hook *)((watch->zones[hook >> ZONE_BITS] - 1) << ZONE_BITS |
                                 (hook % (1U << ZONE_BITS) & ~CELL_OPERATION));
}

__attribute__((noinline)) static void
note_first_conflict(struct watch *watch, struct variable *variable, enum conflict_kind kind)
{
    if (watch->decided_at || !profrt_is_decisive(&watch->variables, variable, kind))
        return;
    watch->decided_at = watch->trip;
    watch->cut_at =
        watch->accesses + (watch->allowance > AFTER_DECISION ? watch->allowance : AFTER_DECISION);
}

INLINED void note_conflict(struct watch *watch, struct variable *variable, enum conflict_kind kind,
                           uint32_t earlier_trip, uint32_t earlier_hook, const struct hook *hook)
{
    struct conflict *conflict = &variable->conflicts[kind];
    uint32_t distance = watch->trip - earlier_trip;
    if (UNLIKELY(!conflict->distance || distance < conflict->distance)) {
        note_first_conflict(watch, variable, kind);
        conflict->distance = distance;
        conflict->from = unpacked(watch, earlier_hook);
        conflict->to = hook;
    }
    conflict->farthest = distance > conflict->farthest ? distance : conflict->farthest;
}

/* A plain access to a sum that this trip has added to. It is the trip's own if no other has. */
INLINED void end_updates(struct watch *watch, struct variable *variable, struct cell *cell,
                         const struct hook *hook)
{
    if (UNLIKELY(cell->writer & CELL_OPERATION)) {
        if (cell->reader & CELL_SHARED)
            note_conflict(watch, variable, CONFLICT_FLOW, watch->trip - 1, cell->writer, hook);
        cell->first_read = cell->first_read ?: watch->trip;
        cell->reader = cell->writer &= ~CELL_OPERATION;
    }
}

INLINED void read_cell(struct watch *watch, struct variable *variable, struct cell *cell,
                       const struct hook *hook)
{
    if (cell->written == watch->trip) {
        variable->is_read_back = true;
        end_updates(watch, variable, cell, hook);
    } else if (cell->written) {
        note_conflict(watch, variable, CONFLICT_FLOW, cell->written, cell->writer, hook);
    } else if (!cell->first_read) {
        variable->is_read_first = true;
        cell->first_read = watch->trip;
        cell->reader = packed(watch, hook);
    }
}

INLINED void check_earlier_read(struct watch *watch, struct variable *variable, struct cell *cell,
                                const struct hook *hook)
{
    if (cell->first_read && cell->first_read != watch->trip)
        note_conflict(watch, variable, CONFLICT_ANTI, cell->first_read, cell->reader, hook);
}

INLINED void write_cell(struct watch *watch, struct variable *variable, struct cell *cell,
                        uintptr_t address, const struct hook *hook)
{
    if (cell->written == watch->trip) {
        end_updates(watch, variable, cell, hook);
    } else {
        check_earlier_read(watch, variable, cell, hook);
        if (cell->written)
            note_conflict(watch, variable,
                          cell->writer & CELL_OPERATION ? CONFLICT_OUTPUT : CONFLICT_REUSE,
                          cell->written, cell->writer, hook);
        if (variable->last_trip != watch->trip) {
            variable_starts_trip(variable, watch->trip);
            variable->trips_written++;
        }
        variable->written += address * (address | 1);
        cell->written = watch->trip;
    }
    cell->writer = packed(watch, hook);
}

INLINED void update_cell(struct watch *watch, struct variable *variable, struct cell *cell,
                         uintptr_t address, const struct access *access)
{
    enum operation before = cell->writer & CELL_OPERATION;
    if (cell->written ? before != access->operation : cell->first_read) {
        variable->is_used_plainly = true;
        read_cell(watch, variable, cell, access->hook);
        write_cell(watch, variable, cell, address, access->hook);
        return;
    }
    if (cell->written && cell->written != watch->trip) {
        note_conflict(watch, variable, CONFLICT_UPDATE, cell->written, cell->writer, access->hook);
        variable->operations |= 1U << access->operation;
        cell->reader = CELL_SHARED;
    }
    cell->written = watch->trip;
    cell->writer = packed(watch, access->hook) | access->operation;
}

INLINED bool is_outside(const struct watch *watch, const struct hook *hook)
{
    const struct loop_record *loop = watch->record;
    return hook->line < loop->line || hook->line > loop->last_line ||
           hook_text(hook, hook->file) != hook_text(watch->mark, watch->mark->file);
}

INLINED void use_cell(struct watch *watch, const struct shadow_line *line, uintptr_t address,
                      const struct access *access)
{
    struct cell *cell = &line->cells[address % CACHE_LINE_BYTES >> line->shift];
    struct variable *variable = owner_at(watch, line, address);
    if (!(variable->flags & NAMED_NO_CLAUSE) && is_outside(watch, access->hook)) {
        variable->is_used_outside = true;
        if (variable->flags & NAMED_INDEX && access->writes)
            note_conflict(watch, variable, CONFLICT_FLOW, watch->trip - 1,
                          packed(watch, access->hook), watch->mark);
    }
    if (variable->flags & NAMED_SETTLED)
        return;
    if (access->operation) {
        update_cell(watch, variable, cell, address, access);
        return;
    }
    variable->is_used_plainly = true;
    if (access->writes)
        write_cell(watch, variable, cell, address, access->hook);
    else
        read_cell(watch, variable, cell, access->hook);
}

__attribute__((noinline)) static struct shadow_line *
add_line(struct watch *watch, uintptr_t address, unsigned shift, const struct access *access)
{
    struct shadow_line *line = profrt_shadow_add(&watch->shadow, address / CACHE_LINE_BYTES, shift);
    watch->has_failed |= !line;
    if (line) {
        line->owner = (uint8_t)profrt_owner_of_line(&watch->variables, address);
        line->thinning = (uint8_t)shadow_thinning(&watch->shadow, access->writes);
        line->offset = address % CACHE_LINE_BYTES;
        struct variable *owner = owner_at(watch, line, address);
        if (owner->flags & NAMED_POINTEE && !*owner->name && !owner->first_use)
            owner->first_use = access->hook;
    }
    return line;
}

INLINED void use_in_line(struct watch *watch, uintptr_t address, size_t size,
                         const struct access *access)
{
    unsigned shift = (unsigned)__builtin_ctzl(address | size | 8);
    uintptr_t number = address / CACHE_LINE_BYTES;
    struct shadow_line *line = shadow_find(&watch->shadow, number);
    if (!line && (!shadow_takes(&watch->shadow, number, access->writes) ||
                  !(line = add_line(watch, address, shift, access))))
        return;
    if (UNLIKELY(shift < line->shift) && !profrt_shadow_refine(&watch->shadow, line, shift)) {
        watch->has_failed = true;
        return;
    }
    line->bytes_used += (uint32_t)size;
    for (uintptr_t end = address + size; address < end; address += 1U << line->shift)
        use_cell(watch, line, address, access);
}

INLINED void show_to(struct watch *watch, const struct access *access, uintptr_t stack)
{
    watch->accesses += 1 + access->size / 16;
    /* The frames of the routines that it calls are new in each trip. */
    if (access->address - stack < watch->variables.frame.start - stack)
        return;
    for (uintptr_t at = access->address, end = at + access->size, next; at < end; at = next) {
        next = (at | (CACHE_LINE_BYTES - 1)) + 1;
        use_in_line(watch, at, (next < end ? next : end) - at, access);
    }
}

/* A routine that the statement calls may read the same location, and that is no part of it. Nor is
   a second read by a sum or a product, which is through another name. */
INLINED enum operation operation_at(struct watcher *watcher, uintptr_t address, size_t size,
                                    bool writes, const struct hook *hook)
{
    if (watcher->update_count - 1 >= MOST_UPDATES)
        return OPERATION_NONE;
    struct update *update = &watcher->updates[watcher->update_count - 1];
    if (address - update->start >= update->size)
        return OPERATION_NONE;
    enum operation operation = operation_on_line(update->code, hook->line);
    if (writes || size != update->size || !operation || operation > OPERATION_PRODUCT)
        return operation;
    bool is_second = update->has_read;
    update->has_read = true;
    return is_second ? OPERATION_NONE : operation;
}

void profrt_show_access(uintptr_t address, size_t size, bool writes, const struct hook *hook)
{
    struct watcher *watcher = profrt_watcher;
    if (UNLIKELY(profrt_sharing_window % 2) && writes)
        profrt_show_shared_write(address, size, hook);
    if (!watcher || !watcher->on_count || watcher->is_busy)
        return;
    watcher->is_busy = true;
    const struct access access = {address, size, writes,
                                  operation_at(watcher, address, size, writes, hook), hook};
    uintptr_t stack = (uintptr_t)&access;
    for (unsigned i = watcher->on_count; i--;) {
        struct watch *watch = watcher->on[i];
        /* On another stack, as in a coroutine, nothing is known to be a callee's. */
        bool is_own_stack = watch->variables.frame.start - stack < 1U << 30;
        show_to(watch, &access, is_own_stack ? stack : watch->variables.frame.start);
        if (UNLIKELY(watch->accesses >= watch->cut_at))
            profrt_cut_trip(watcher, watch);
    }
    watcher->is_busy = false;
}

void profrt_show_update(uintptr_t start, size_t size, unsigned code)
{
    struct watcher *watcher = profrt_watcher;
    if (!watcher || !watcher->on_count)
        return;
    if (!code)
        watcher->update_count -= watcher->update_count > 0;
    else if (watcher->update_count++ < MOST_UPDATES)
        watcher->updates[watcher->update_count - 1] = (struct update){start, size, code, false};
}

void profrt_show_allocation(uintptr_t start, size_t size)
{
    struct watcher *watcher = profrt_watcher;
    if (!watcher || watcher->is_busy)
        return;
    watcher->is_busy = true;
    for (struct watch *watch = watcher->watches; watch < watcher->watches + watcher->depth; watch++)
        if (watch->is_on)
            profrt_shadow_forget(&watch->shadow, start, size);
    watcher->is_busy = false;
}
