#include "analysis/waits/causes.h"

#include <math.h>

#include "analysis/model/path_text.h"
#include "analysis/summary/evidence.h"

/* Of the run time. Less is the jitter of any machine, and MPI and OpenMP jitter more. */
#define LEAST_LOSS 0.025
#define LEAST_OVERHEAD 0.1
#define LEAST_SECONDS 0.0005
/* Of all the waiting, for a routine beside one that matters. */
#define LEAST_OF_WAITING 0.05
/* Of a routine's largest part, for another rank, thread or path. */
#define LEAST_OF_LARGEST 0.03

uint32_t routine_of_path(const struct lanes *lanes, uint32_t path)
{
    uint32_t sampled = NONE;
    if (role_of(lanes, path) != ROLE_WORK)
        return lanes->paths.items[path].region;
    for (uint32_t at = path; at != NONE; at = lanes->paths.items[at].parent) {
        uint32_t number = lanes->paths.items[at].region;
        const struct region *region = &lanes->run->regions.items[number];
        if (is_users_routine(lanes->run, number) || region->kind == KIND_TIMER ||
            region->kind == KIND_PHASE || region->kind == KIND_CALL || region->kind == KIND_KOKKOS)
            return number;
        sampled = sampled == NONE && (region->kind == KIND_SAMPLE || region->kind == KIND_ROUTINE)
                      ? number
                      : sampled;
    }
    return sampled == NONE ? lanes->paths.items[path].region : sampled;
}

static const char *text_of_path(const struct lanes *lanes, uint32_t path)
{
    LIST_OF(const char *) names = {0};
    do {
        APPEND(names, lanes->run->regions.items[lanes->paths.items[path].region].name);
        path = lanes->paths.items[path].parent;
    } while (path != NONE && lanes->paths.items[path].parent != NONE);
    char *text = joined_path(names.items, names.count);
    free(names.items);
    return run_own(lanes->run, text);
}

static int by_waiting(const void *left, const void *right)
{
    const struct cause *a = left, *b = right;
    return COMPARE(b->waiting, a->waiting) ?: COMPARE(a->process, b->process) ?: COMPARE(a->thread_number, b->thread_number) ?: COMPARE(a->region, b->region);
}

enum grouping {
    BY_THREAD,
    BY_PROCESS,
    BY_ROUTINE
};

/* The parts are sorted, so each sum begins as its largest part. */
static cause_list sum_causes(const cause_list *parts, enum grouping grouping)
{
    cause_list sums = {0};
    struct index by_key = {0};
    FOR_EACH (part, *parts) {
        uint64_t key = hash_number(
            hash_number(part->routine, grouping < BY_ROUTINE ? (uintptr_t)part->process : 0),
            grouping == BY_THREAD ? part->thread_number : 0);
        uint32_t at = index_add(&by_key, key, sums.count);
        if (at >= sums.count) {
            APPEND(sums, *part);
            continue;
        }
        struct cause *sum = &sums.items[at];
        sum->waiting += part->waiting;
        sum->direct += part->direct;
        sum->lost += part->lost;
        if (grouping == BY_PROCESS)
            sum->threads += part->waiting >= LEAST_OF_LARGEST * sum->of_thread;
        if (grouping == BY_ROUTINE && part->waiting >= LEAST_OF_LARGEST * sum->of_process) {
            sum->threads += part->threads;
            sum->processes++;
        }
    }
    FOR_EACH (sum, sums) {
        sum->of_thread = grouping == BY_THREAD ? sum->waiting : sum->of_thread;
        sum->of_process = grouping <= BY_PROCESS ? sum->waiting : sum->of_process;
    }
    SORT(sums, by_waiting);
    index_free(&by_key);
    return sums;
}

static void judge(struct waits *waits, const struct run *run)
{
    struct index mattering = {0};
    FOR_EACH (cause, waits->routines) {
        enum region_kind kind = run->regions.items[cause->routine].kind;
        cause->is_overhead = kind == KIND_MPI || kind == KIND_WAIT;
        cause->matters =
            cause->lost >= fmax(LEAST_SECONDS, (cause->is_overhead ? LEAST_OVERHEAD : LEAST_LOSS) *
                                                   waits->run_time) ||
            (mattering.count && !cause->is_overhead &&
             cause->waiting >= LEAST_OF_WAITING * waits->waiting);
        if (cause->matters)
            index_add(&mattering, cause->routine, (size_t)(cause - waits->routines.items));
    }
    cause_list *lists[] = {&waits->of_processes, &waits->of_paths};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        FOR_EACH (cause, *lists[i]) {
            uint32_t at = index_find(&mattering, cause->routine);
            const struct cause *whole =
                at < waits->routines.count ? &waits->routines.items[at] : NULL;
            cause->matters = whole && cause->waiting >= LEAST_OF_LARGEST * (i ? whole->of_thread
                                                                              : whole->of_process);
        }
    }
    index_free(&mattering);
}

void list_causes(struct waits *waits, const struct lanes *lanes, const struct origins *origins)
{
    struct cause *of_path = NEW_ARRAY(struct cause, lanes->paths.count);
    FOR_EACH (origin, origins->all) {
        const struct lane *lane = &lanes->all.items[origin->lane];
        struct cause *named = &of_path[origin->path];
        if (!(origin->total >= 1))
            continue;
        if (!named->path)
            *named = (struct cause){
                routine_of_path(lanes, origin->path), .path = text_of_path(lanes, origin->path),
                lanes->paths.items[origin->path].region, .processes = 1, .threads = 1};
        struct cause *cause = APPEND(waits->of_paths, *named);
        cause->waiting = origin->total / 1e9;
        cause->direct = origin->direct / 1e9;
        cause->lost = origin->lost / 1e9 / (double)lanes->all.count;
        cause->process = lane->process;
        cause->thread_number = lane->thread_number;
    }
    free(of_path);
    SORT(waits->of_paths, by_waiting);
    cause_list of_threads = sum_causes(&waits->of_paths, BY_THREAD);
    waits->of_processes = sum_causes(&of_threads, BY_PROCESS);
    waits->routines = sum_causes(&waits->of_processes, BY_ROUTINE);
    free(of_threads.items);
    judge(waits, lanes->run);
}
