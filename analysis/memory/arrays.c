#include "analysis/memory/arrays.h"

#include <math.h>

#include "analysis/memory/origin.h"
#include "analysis/memory/statement.h"
#include "analysis/support/text.h"
#include "runtime/format/tracked_events.h"

#define LEAST_MARGINS 0.005 /* of the resident size */

/* Takes over the name and the place. */
static struct array *row_for(struct arrays *arrays, uint64_t key, struct array wanted)
{
    key = hash_text(hash_text(hash_text(key, wanted.kind), wanted.name), wanted.place);
    uint32_t at = index_add(&arrays->by_key, key, arrays->rows.count);
    if (at == arrays->rows.count) {
        wanted.size = wanted.touched = NAN;
        return APPEND(arrays->rows, wanted);
    }
    free(wanted.name);
    free(wanted.place);
    return &arrays->rows.items[at];
}

static void add_bytes(double *sum, double bytes)
{
    if (!isnan(bytes))
        *sum = isnan(*sum) ? bytes : *sum + bytes;
}

static void add_plain_row(struct arrays *arrays, const char *name, double bytes)
{
    if (bytes > 0)
        add_bytes(
            &row_for(arrays, 1, (struct array){"", copy_text(name), copy_text(""), .node = NONE})
                 ->touched,
            bytes);
}

static void add_process(struct arrays *arrays, const struct run *run, const struct process *process)
{
    struct resident resident = resident_of(run, process);
    arrays->resident += resident.history.count ? process->peak_memory : 0;
    add_plain_row(arrays, "(code, mapped files and shared memory)", resident.mapped);
    add_plain_row(arrays, "(stacks and thread-local data)", resident.stacks);
    add_plain_row(arrays, "(prof's own tables)", resident.own);
    FOR_EACH (variable, resident.variables) {
        struct array *row =
            row_for(arrays, 1,
                    (struct array){
                        variable->kind,
                        copy_text(*variable->name ? variable->name : "(small or unnamed data)"),
                        variable->line ? format_text("%s:%u", relative_to_run(run, variable->file),
                                                     variable->line)
                                       : copy_text(variable->file),
                        .node = NONE});
        add_bytes(&row->size, variable->size);
        add_bytes(&row->touched, variable->touched);
    }
    if (arrays->largest_process && process->peak_memory <= arrays->largest_process->peak_memory) {
        resident_free(&resident);
        return;
    }
    resident_free(&arrays->largest);
    arrays->largest = resident;
    arrays->largest_process = process;
}

/* A line with several variables has a row for each of its calls, until they are told apart. */
static struct array *row_of_origin(struct arrays *arrays, const struct run *run,
                                   const struct origin *origin, const char *kind)
{
    const struct call *call = origin->call;
    char *name = origin->is_temporary        ? copy_text("(temporary)")
                 : *origin->names            ? copy_text(origin->names)
                 : origin->callee            ? format_text("(in %s)", origin->callee)
                 : call && call->frame->line ? format_text("(in %s)", call->frame->routine)
                                             : copy_text("(no line)");
    return row_for(arrays, origin->which,
                   (struct array){origin->is_temporary ? "temporary" : kind, name,
                                  origin_place(run, origin), .node = NONE,
                                  .is_users = origin->is_users,
                                  .file = call ? call->frame->file : "",
                                  .line = call ? call->frame->line : 0});
}

static void add_heap(struct arrays *arrays, const struct run *run, const struct thread *thread,
                     const struct profile *profile)
{
    struct thread_samples stacks = {0};
    call_list calls = {0};
    struct index row_by_stack = {0};
    call_stacks_load(&stacks, run, thread);
    /* The oldest come last. */
    for (size_t i = profile->stack_events.count; i--;) {
        const struct stack_event *each = &profile->stack_events.items[i];
        const char *name = run->regions.items[each->event.region].name;
        bool is_map = starts_with(name, EVENT_MAP_STEM);
        bool allocates = !strcmp(name, is_map ? EVENT_MAP : EVENT_HEAP_ALLOCATE),
             is_held = !strcmp(name, is_map ? EVENT_MAP_HELD : EVENT_HEAP_HELD);
        if (!allocates && !is_held &&
            strcmp(name, is_map ? EVENT_MAP_TOUCHED : EVENT_HEAP_TOUCHED) != 0)
            continue;
        uint32_t at = index_find(&row_by_stack, hash_number(1, each->stack));
        if (at == NONE) {
            stack_calls(&calls, samples_of_run(run), &stacks, &stacks.frames.items[each->stack]);
            struct origin origin = origin_of(run, &calls);
            const struct array *row = row_of_origin(arrays, run, &origin, is_map ? "mmap" : "heap");
            free(origin.names);
            at = index_add(&row_by_stack, hash_number(1, each->stack),
                           (size_t)(row - arrays->rows.items));
        }
        struct array *row = &arrays->rows.items[at];
        if (!row->thread)
            row->thread = thread, row->node = each->event.context;
        row->allocations += allocates ? (double)each->event.count : 0;
        add_bytes(allocates ? &row->allocated
                  : is_held ? &row->size
                            : &row->touched,
                  each->event.sum);
    }
    thread_samples_free(&stacks);
    free(calls.items);
    index_free(&row_by_stack);
}

void arrays_add(struct arrays *arrays, const struct run *run, const struct thread *thread,
                const struct profile *profile)
{
    if (thread == &run->threads.items[thread->process->first_thread])
        add_process(arrays, run, thread->process);
    if (profile->stack_events.count)
        add_heap(arrays, run, thread, profile);
}

/* A line's calls first ran in the order of its variables. If their numbers agree, each has its own
   name; otherwise they share a row. */
static void tell_variables_apart(struct arrays *arrays)
{
    struct arrays old = *arrays;
    struct index first_by_line = {0};
    uint32_t *first = NEW_ARRAY(uint32_t, old.rows.count);
    size_t *calls = NEW_ARRAY(size_t, old.rows.count), *taken = NEW_ARRAY(size_t, old.rows.count);
    for (size_t i = 0; i < old.rows.count; i++)
        calls[first[i] = index_add(
                  &first_by_line,
                  hash_text(hash_text(1, old.rows.items[i].name), old.rows.items[i].place), i)]++;
    arrays->rows = (__typeof__(arrays->rows)){0};
    arrays->by_key = (struct index){0};
    for (size_t i = 0; i < old.rows.count; i++) {
        struct array part = old.rows.items[i];
        size_t count = part.thread && *part.name != '(' ? count_names(part.name) : 1;
        if (count > 1 && calls[first[i]] % count == 0) {
            part.name = name_at(part.name, taken[first[i]]++ % count);
            free(old.rows.items[i].name);
        }
        struct array wanted = part;
        wanted.allocations = wanted.allocated = 0;
        struct array *row = row_for(arrays, 1, wanted);
        add_bytes(&row->size, part.size);
        add_bytes(&row->touched, part.touched);
        row->allocations += part.allocations;
        row->allocated += part.allocated;
    }
    void *lists[] = {first, calls, taken, old.rows.items, old.by_key.slots, first_by_line.slots};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        free(lists[i]);
}

static int by_weight(const void *left, const void *right)
{
    const struct array *a = left, *b = right;
    return COMPARE(fmax(array_weight(b), 0), fmax(array_weight(a), 0)) ?: COMPARE(fmax(b->size, 0), fmax(a->size, 0)) ?: strcmp(a->place, b->place) ?: strcmp(a->name, b->name);
}

/* What glibc adds to the row's blocks, if all are of their mean size. */
static double margins_of(const struct array *row)
{
    double mean = row->allocated / row->allocations;
    return row->size > 0 && mean >= 1 && strcmp(row->kind, "mmap") != 0
               ? row->size / mean * (fmax(32, 16 * ceil((mean + 8) / 16)) - mean)
               : 0;
}

void arrays_finish(struct arrays *arrays)
{
    tell_variables_apart(arrays);
    double margins = 0;
    FOR_EACH (row, arrays->rows)
        margins += margins_of(row);
    add_plain_row(arrays, "(the allocator's margins, estimated)",
                  margins >= LEAST_MARGINS * arrays->resident ? margins : 0);
    FOR_EACH (row, arrays->rows) {
        arrays->explained += row->size > 0 ? row->touched : fmax(row->touched, 0);
        arrays->without_lines += row->is_users && !row->line ? fmax(row->size, 0) : 0;
    }
    add_plain_row(arrays, "(not explained)", arrays->resident - arrays->explained);
    SORT(arrays->rows, by_weight);
}

void arrays_free(struct arrays *arrays)
{
    FOR_EACH (row, arrays->rows) {
        free(row->name);
        free(row->place);
    }
    free(arrays->rows.items);
    index_free(&arrays->by_key);
    resident_free(&arrays->largest);
}
