#include "runtime/dependences/variables.h"

#include <stdlib.h>

#include "runtime/dependences/blocks.h"
#include "runtime/format/caches.h"
#include "runtime/probe/fortran.h"

#define FOR_EACH_NAMED(each, variables)                                  \
    for (struct variable *each = (variables)->items + FIRST_NAMED_OWNER; \
         (each) < (variables)->items + (variables)->count; (each)++)

void profrt_variables_open(struct variables *variables, struct frame frame)
{
    variables->frame = frame;
    variables->count = FIRST_NAMED_OWNER;
    variables->has_lost_name = false;
    variables->items[OWNER_OTHER] = variables->items[OWNER_FRAME] =
        (struct variable){.flags = NAMED_NO_CLAUSE | NAMED_ARRAY, .name = ""};
}

void profrt_variables_add(struct variables *variables, uintptr_t start, size_t size,
                          const char *text, unsigned more_flags)
{
    unsigned flags = more_flags | (unsigned)strtoul((char[]){text[0], text[1], '\0'}, NULL, 16);
    if (!start || (!size && !(flags & NAMED_POINTEE)))
        return;
    if (variables->count == MOST_VARIABLES)
        variables->has_lost_name = true;
    else
        variables->items[variables->count++] = (struct variable){
            start, size, flags | (flags & NAMED_POINTEE ? NAMED_NO_CLAUSE | NAMED_ARRAY : 0),
            .name = text + 2};
}

static bool holds(const struct variable *variable, uintptr_t address)
{
    return address - variable->start < variable->size;
}

static bool is_in_frame(const struct variables *variables, uintptr_t address)
{
    return address >= variables->frame.start && address < variables->frame.end;
}

/* A pointer is taken to lead to the end of its block, or else as far as the next variable. */
static void find_extent(struct variables *variables, struct variable *pointee)
{
    struct heap_block block;
    uintptr_t end = pointee->start + (1UL << 32);
    if (profrt_find_heap_block(pointee->start, &block))
        end = block.end;
    else if (is_in_frame(variables, pointee->start))
        end = variables->frame.end;
    else
        pointee->is_guess = true;
    FOR_EACH_NAMED (other, variables) {
        if (!(other->flags & NAMED_POINTEE) && holds(other, pointee->start))
            end = pointee->start;
        else if (other->start > pointee->start && other->start < end &&
                 (other->flags & NAMED_POINTEE || !is_in_frame(variables, other->start)))
            end = other->start;
    }
    pointee->size = end - pointee->start;
}

void profrt_variables_complete(struct variables *variables)
{
    FOR_EACH_NAMED (variable, variables) {
        FOR_EACH_NAMED (other, variables) {
            if (other == variable || variable->flags & NAMED_POINTEE ||
                !holds(variable, other->start))
                continue;
            /* A private copy would part it from its other name. */
            variable->flags |= NAMED_NO_CLAUSE;
            other->flags |= NAMED_NO_CLAUSE;
        }
    }
    FOR_EACH_NAMED (variable, variables)
        if (!variable->size)
            find_extent(variables, variable);
}

unsigned profrt_owner_of(struct variables *variables, uintptr_t address)
{
    const struct variable *found = NULL;
    FOR_EACH_NAMED (variable, variables) {
        if (!holds(variable, address))
            continue;
        if (!(variable->flags & NAMED_POINTEE))
            return (unsigned)(variable - variables->items);
        found = !found || (found->is_guess && !variable->is_guess) ? variable : found;
    }
    if (found && !found->is_guess)
        return (unsigned)(found - variables->items);
    if (is_in_frame(variables, address))
        return OWNER_FRAME;
    struct heap_block block;
    if (variables->count < MOST_VARIABLES && profrt_find_heap_block(address, &block)) {
        variables->items[variables->count] =
            (struct variable){block.start, block.end - block.start,
                              NAMED_POINTEE | NAMED_NO_CLAUSE | NAMED_ARRAY, .name = ""};
        return variables->count++;
    }
    return found ? (unsigned)(found - variables->items) : OWNER_OTHER;
}

static bool lies_within_line(uintptr_t edge, uintptr_t line)
{
    return edge - line - 1 < CACHE_LINE_BYTES - 1;
}

unsigned profrt_owner_of_line(struct variables *variables, uintptr_t address)
{
    uintptr_t line = address - address % CACHE_LINE_BYTES;
    unsigned owner = profrt_owner_of(variables, address);
    FOR_EACH_NAMED (variable, variables)
        if (lies_within_line(variable->start, line) ||
            lies_within_line(variable->start + variable->size, line))
            return OWNER_VARIES;
    return lies_within_line(variables->frame.end, line) ? OWNER_VARIES : owner;
}

/* A clause changes only what the loop's own text calls by that name, and what it hands on. */
static bool takes_clause(const struct variable *variable)
{
    return !(variable->flags & NAMED_NO_CLAUSE) &&
           (!variable->is_used_outside || variable->flags & NAMED_PASSED);
}

static bool is_temporary(const struct variables *variables, const struct variable *variable)
{
    return variable == &variables->items[OWNER_FRAME] && !variables->has_lost_name;
}

bool profrt_is_decisive(const struct variables *variables, const struct variable *variable,
                        enum conflict_kind kind)
{
    return kind == CONFLICT_REUSE ? !is_temporary(variables, variable) && !takes_clause(variable)
                                  : kind != CONFLICT_UPDATE;
}

static const char *kept_name(const struct variable *variable)
{
    return profrt_keep_text(variable->name, (char[]){FORTRAN_SITE_END, '\0'});
}

static void record_conflict(struct loop_record *record, const struct variable *variable,
                            enum use_kind kind, enum conflict_kind conflict_kind)
{
    const struct conflict *conflict = &variable->conflicts[conflict_kind];
    bool reduces = conflict_kind == CONFLICT_UPDATE && kind != USE_FLOW;
    profrt_record_use(
        record, (struct use){kind, reduces ? __builtin_ctz(variable->operations) : OPERATION_NONE,
                             kept_name(variable), variable->is_guess, conflict->distance,
                             conflict->farthest, profrt_place_of_hook(conflict->from),
                             profrt_place_of_hook(conflict->to)});
    record->is_carried |=
        kind == USE_FLOW || kind == USE_ANTI || kind == USE_OUTPUT || kind == USE_SCRATCH;
}

static void judge_reuse(struct variable *variable, struct loop_record *record, uint32_t whole_trips)
{
    bool is_live = variable->flags & NAMED_LIVE, is_array = variable->flags & NAMED_ARRAY;
    variable_starts_trip(variable, 0);
    bool is_regular = !variable->is_irregular && variable->trips_written >= whole_trips;
    if (!takes_clause(variable)) {
        bool is_scratch = whole_trips && variable->is_read_back;
        record_conflict(record, variable, is_scratch ? USE_SCRATCH : USE_OUTPUT, CONFLICT_REUSE);
    } else if (!whole_trips) {
        return;
    } else if (is_array && is_live && !variable->is_read_back) {
        record_conflict(record, variable, USE_OUTPUT, CONFLICT_REUSE);
    } else if (is_live && !is_regular) {
        record_conflict(record, variable, is_array ? USE_SCRATCH : USE_OUTPUT, CONFLICT_REUSE);
    } else {
        record_conflict(record, variable, is_live ? USE_LASTPRIVATE : USE_PRIVATE, CONFLICT_REUSE);
        /* The last copy replaces all of an array, and so must start with what no trip writes. */
        if (variable->is_read_first || variable->flags & NAMED_COMPOSITE || (is_live && is_array))
            record_conflict(record, variable, USE_FIRSTPRIVATE, CONFLICT_REUSE);
    }
}

static void judge(struct variables *variables, struct variable *variable,
                  struct loop_record *record, uint32_t whole_trips)
{
    static const enum use_kind kinds[] = {USE_FLOW, USE_ANTI, USE_OUTPUT};
    if (variable->flags & NAMED_SETTLED && variable->is_used_outside &&
        !(variable->flags & NAMED_PASSED))
        record_conflict(record, variable, USE_SCRATCH, CONFLICT_REUSE);
    for (enum conflict_kind kind = 0; kind <= CONFLICT_OUTPUT; kind++) {
        if (variable->conflicts[kind].distance) {
            record_conflict(record, variable, kinds[kind], kind);
            return;
        }
    }
    if (variable->operations) {
        bool is_whole = takes_clause(variable) && !variable->is_used_plainly &&
                        !(variable->flags & NAMED_COMPOSITE) &&
                        !(variable->operations & (variable->operations - 1));
        record_conflict(record, variable, is_whole ? USE_REDUCTION : USE_SHARED_REDUCTION,
                        CONFLICT_UPDATE);
    }
    if (variable->conflicts[CONFLICT_REUSE].distance && !is_temporary(variables, variable))
        judge_reuse(variable, record, whole_trips);
}

void profrt_judge_variables(struct variables *variables, struct loop_record *record,
                            uint32_t whole_trips)
{
    for (struct variable *variable = variables->items;
         variable < variables->items + variables->count; variable++) {
        judge(variables, variable, record, whole_trips);
        if (variable->bytes_used && variable->flags & NAMED_ARRAY &&
            variable != &variables->items[OWNER_FRAME])
            profrt_record_traffic(
                record, (struct array_traffic){kept_name(variable),
                                               profrt_place_of_hook(variable->first_use),
                                               variable->bytes_used, variable->bytes_touched});
    }
}
