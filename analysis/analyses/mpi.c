#include "analysis/analyses/mpi.h"

#include <math.h>
#include <regex.h>

#include "analysis/analyses/activity.h"
#include "analysis/support/text.h"
#include "instrumentor/support/errors.h"

const char *mpi_class_name(enum mpi_class class)
{
    static const char *const names[] = {"point-to-point", "collective", "one-sided", "MPI-IO",
                                        "other"};
    return names[class];
}

static void compile_pattern(regex_t *compiled, const char *of_mpi, const char *of_shmem)
{
    /* TAU's names end in parentheses. */
    char *whole =
        format_text("^(MPI[_ ](%s)(_init)?(_c)?%s%s%s)( *\\(.*)?$", of_mpi,
                    of_shmem ? "|sh(mem)?(.*_)?(" : "", of_shmem ?: "", of_shmem ? ")" : "");
    if (regcomp(compiled, whole, REG_EXTENDED | REG_ICASE | REG_NOSUB))
        fail("out of memory");
    free(whole);
}

enum mpi_class mpi_class_of(const char *routine)
{
    static const char *const patterns[] = {
        [MPI_CLASS_POINT_TO_POINT] = "[ip]?[bsrm]?(send|recv|probe)(recv)?(_replace)?|"
                                     "(wait|test|start)(all|any|some)?|pready.*|parrived|cancel",
        [MPI_CLASS_COLLECTIVE] = "i?(neighbor_)?(all)?(barrier|bcast|gather|scatter|toall|reduce|"
                                 "reduce_scatter|scan|exscan)(v|w|_block)?|collective sync *",
        [MPI_CLASS_ONE_SIDED] =
            "win_.*|r?(put|get|accumulate|get_accumulate)|fetch_and_op|compare_and_swap",
        [MPI_CLASS_IO] = "file_.*",
    };
    /* OpenSHMEM's allocations end with a barrier. */
    static const char *const of_shmem[MPI_CLASS_OTHER] = {
        [MPI_CLASS_POINT_TO_POINT] = "(wait|test)(_.*)?|lock",
        [MPI_CLASS_COLLECTIVE] =
            "(barrier|sync|to)(_all)?|reduce|(in|ex)scan|(m|c|re)alloc.*|align|free|"
            "(broadcast|f?collect|alltoalls?)(mem|[0-9]+)?",
        [MPI_CLASS_ONE_SIDED] = "i?b?(put|get)(mem|[0-9]+)?(_signal)?(_nbi)?|p|g|atomic_.*|c?swap|"
                                "f?add|f?inc|fetch|set|quiet|fence"};
    static regex_t compiled[MPI_CLASS_OTHER];
    static size_t compiled_count;
    for (; compiled_count < MPI_CLASS_OTHER; compiled_count++)
        compile_pattern(compiled + compiled_count, patterns[compiled_count],
                        of_shmem[compiled_count]);
    enum mpi_class class = 0;
    while (class < MPI_CLASS_OTHER && regexec(compiled + class, routine, 0, NULL, 0))
        class += 1;
    return class;
}

struct mpi_routine *mpi_find_routine(const struct mpi_summary *summary, uint32_t region)
{
    uint32_t position =
        region < summary->routine_of_region.count ? summary->routine_of_region.items[region] : NONE;
    return position == NONE ? NULL : &summary->routines.items[position];
}

static struct mpi_routine *routine_for(struct mpi_summary *summary, const struct run *run,
                                       uint32_t region)
{
    while (summary->routine_of_region.count <= region)
        APPEND(summary->routine_of_region, NONE);
    uint32_t *position = &summary->routine_of_region.items[region];
    if (*position == NONE) {
        *position = (uint32_t)summary->routines.count;
        APPEND(summary->routines,
               (struct mpi_routine){.region = region,
                                    .class = mpi_class_of(run->regions.items[region].name)});
    }
    return &summary->routines.items[*position];
}

static struct mpi_usage *usage_for(struct mpi_summary *summary, const struct process *process)
{
    size_t count = summary->ranks.count;
    if (!count || summary->ranks.items[count - 1].process != process)
        APPEND(summary->ranks, (struct mpi_rank){.process = process});
    return &summary->ranks.items[summary->ranks.count - 1].usage;
}

/* The class whose bytes an event counts; MPI_CLASS_OTHER if it counts none. */
static enum mpi_class class_of_event(const char *name)
{
    if (!strcmp(name, EVENT_SIZE_SENT) || !strcmp(name, EVENT_SIZE_RECEIVED))
        return MPI_CLASS_POINT_TO_POINT;
    if (!strcmp(name, EVENT_FILE_WRITTEN) || !strcmp(name, EVENT_FILE_READ))
        return MPI_CLASS_IO;
    if (!starts_with(name, EVENT_SIZE_FOR))
        return MPI_CLASS_OTHER;
    name += strlen(EVENT_SIZE_FOR);
    return !strcmp(name, "put") || !strcmp(name, "get") || !strcmp(name, "accumulate")
               ? MPI_CLASS_ONE_SIDED
               : MPI_CLASS_COLLECTIVE;
}

static void add_sizes(struct mpi_summary *summary, const struct run *run, struct mpi_usage *usage,
                      const struct profile *profile)
{
    FOR_EACH (event, profile->events) {
        const char *name = run->regions.items[event->region].name;
        enum mpi_class class = class_of_event(name);
        if (class == MPI_CLASS_OTHER)
            continue;
        if (!strcmp(name, EVENT_SIZE_RECEIVED)) {
            usage->bytes_received += event->sum;
        } else {
            usage->classes[class].bytes += event->sum;
            usage->messages += class == MPI_CLASS_POINT_TO_POINT ? (double)event->count : 0;
        }
        struct mpi_routine *routine =
            event->context == NONE
                ? NULL
                : mpi_find_routine(summary, profile->nodes.items[event->context].region);
        if (routine)
            event_add(&routine->sizes, event);
    }
}

void mpi_summary_add(struct mpi_summary *summary, const struct run *run,
                     const struct thread *thread, const struct profile *profile)
{
    struct mpi_usage *usage = NULL;
    FOR_EACH (row, profile->rows) {
        if (run->regions.items[row->region].kind != KIND_MPI ||
            (!row->calls && thread->process->is_forked))
            continue;
        struct mpi_routine *routine = routine_for(summary, run, row->region);
        /* Exclusive, because TAU nests one MPI timer in another. */
        double time = run->metrics.items[0].is_time ? row_amounts(profile, row)->exclusive : 0;
        usage = usage ? usage : usage_for(summary, thread->process);
        usage->classes[routine->class].time += time;
        usage->classes[routine->class].calls += (double)row->calls;
        const struct region *region = &run->regions.items[row->region];
        if (routine->class == MPI_CLASS_OTHER && (starts_mpi(region) || ends_mpi(region)))
            usage->start_and_end += time;
        usage->start += starts_mpi(region) ? time : 0;
        routine->time += time;
        routine->flags |= row->flags;
        for (size_t m = 0; m < profile->metric_count; m++) {
            routine->amounts[m].exclusive += row_amounts(profile, row)[m].exclusive;
            routine->amounts[m].inclusive += row_amounts(profile, row)[m].inclusive;
        }
        routine->calls += (double)row->calls;
    }
    if (usage)
        add_sizes(summary, run, usage, profile);
}

/* By its name a wait is point-to-point, but the runtime knows what else it waited for. */
static void move_completions(struct mpi_rank *rank)
{
    struct cursor in = process_content(rank->process, SECTION_MPI_COMPLETIONS);
    struct mpi_amounts *classes = rank->usage.classes;
    for (int class = 0; class < MPI_CLASS_COUNT && cursor_left(&in); class += 1) {
        double time = fmin(read_seconds(&in), classes[MPI_CLASS_POINT_TO_POINT].time);
        classes[MPI_CLASS_POINT_TO_POINT].time -= time;
        classes[class].time += time;
    }
}

static void add_amounts(struct mpi_amounts *total, const struct mpi_amounts *more)
{
    total->time += more->time;
    total->calls += more->calls;
    total->bytes += more->bytes;
}

static int by_falling_time(const void *left, const void *right)
{
    const struct mpi_routine *a = left, *b = right;
    return a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(a->region, b->region);
}

void mpi_summary_finish(struct mpi_summary *summary)
{
    FOR_EACH (rank, summary->ranks) {
        move_completions(rank);
        for (struct cursor in = process_content(rank->process, SECTION_MPI_SIZES);
             cursor_left(&in);) {
            size_t bin = cursor_index(&in, SIZE_BIN_COUNT);
            summary->messages_by_size[bin] += (double)cursor_number(&in);
        }
    }

    struct mpi_usage *total = &summary->total;
    FOR_EACH (rank, summary->ranks) {
        struct mpi_usage *usage = &rank->usage;
        for (int class = 0; class < MPI_CLASS_COUNT; class += 1) {
            add_amounts(&usage->all, &usage->classes[class]);
            add_amounts(&total->classes[class], &usage->classes[class]);
        }
        add_amounts(&total->all, &usage->all);

        total->start_and_end += usage->start_and_end;

        total->messages += usage->messages;
        total->bytes_received += usage->bytes_received;
    }
    SORT(summary->routines, by_falling_time);
    for (uint32_t i = 0; i < summary->routines.count; i++)
        summary->routine_of_region.items[summary->routines.items[i].region] = i;
}

void mpi_summary_free(struct mpi_summary *summary)
{
    free(summary->ranks.items);
    free(summary->routines.items);
    free(summary->waits.items);
    free(summary->routine_of_region.items);
}
