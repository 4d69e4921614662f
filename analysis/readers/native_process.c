/* A process's record, apart from its threads' figures. */
#include <limits.h>

#include "analysis/readers/native.h"
#include "runtime/format/constructs.h"

void native_read_regions(struct run *run, struct cursor *in, struct glossary *glossary)
{
    struct region region = {.file = ""};
    while (cursor_left(in)) {
        uint64_t kind_and_flag = cursor_index(in, (uint64_t)KIND_COUNT << 1);
        region.kind = (enum region_kind)(kind_and_flag >> 1);
        region.name = cursor_text(in);
        region.file = kind_and_flag & 1 ? region.file : cursor_text(in);
        region.line = (uint32_t)cursor_number(in);
        region.last_line = (uint32_t)cursor_number(in);
        if (!in->failed)
            APPEND(glossary->regions, run_add_region(run, region));
    }
}

static void read_glossary_section(struct run *run, const char *tag, struct cursor *in,
                                  struct glossary *glossary)
{
    if (!strcmp(tag, SECTION_REGIONS)) {
        native_read_regions(run, in, glossary);
    } else if (!strcmp(tag, SECTION_METADATA)) {
        while (cursor_left(in)) {
            const char *name = cursor_text(in);
            APPEND(glossary->facts, (struct fact){name, cursor_text(in)});
        }
    } else {
        APPEND(glossary->sections, (struct section){tag, *in});
    }
}

const struct glossary *native_read_shared(struct run *run, struct cursor payload)
{
    struct glossary *shared = run_own(run, NEW_ARRAY(struct glossary, 1));
    shared->record = payload;
    const char *tag;
    struct cursor content = {0};
    while (!content.failed && cursor_section(&payload, &tag, &content))
        read_glossary_section(run, tag, &content, shared);
    run_own(run, shared->regions.items);
    run_own(run, shared->facts.items);
    run_own(run, shared->sections.items);
    return payload.failed || content.failed ? NULL : shared;
}

/* Returns how many shared regions the record counts on. */
static uint64_t read_identity(struct cursor *in, struct process *process, int *ranks)
{
    process->identity = cursor_number(in);
    process->rank = (int)cursor_index(in, INT_MAX) - 1;
    *ranks = (int)cursor_index(in, INT_MAX);
    process->id = (int)cursor_number(in);
    process->parent_id = (int)cursor_number(in);
    process->is_forked = cursor_number(in);
    process->state = (enum process_state)cursor_index(in, STATE_COUNT);
    process->state_detail = (int)cursor_number(in);
    process->start = read_seconds(in);
    process->wall = read_seconds(in);
    process->user_time = read_seconds(in);
    process->system_time = read_seconds(in);
    process->peak_memory = (double)cursor_number(in);
    process->timed_call_cost = read_seconds(in);
    return cursor_number(in);
}

static void read_usage(struct cursor *in, struct process *process)
{
    process->read_calls = (double)cursor_number(in);
    process->write_calls = (double)cursor_number(in);
    process->bytes_read = (double)cursor_number(in);
    process->bytes_written = (double)cursor_number(in);
    process->page_faults = (double)cursor_number(in);
    process->cpu_wait = read_seconds(in);
}

static void note_missing_metric(struct run *run, const char *name, const char *cause)
{
    FOR_EACH (known, run->missing_metrics)
        if (!strcmp(known->name, name))
            return;
    if (run->missing_metrics.count < MAX_RUN_METRICS)
        APPEND(run->missing_metrics, (struct missing_metric){name, cause});
}

static void read_metrics(struct run *run, struct cursor *in, struct process *process)
{
    for (size_t count = 0; cursor_left(in);) {
        const char *name = cursor_text(in), *cause = cursor_text(in);
        if (*cause)
            note_missing_metric(run, name, cause);
        else if (count == MAX_METRICS || (count == 0) != !strcmp(name, "TIME"))
            cursor_fail(in);
        else if (!in->failed)
            process->metrics[count++] =
                run_add_metric(run, name, !strcmp(name, "TIME") || !strcmp(name, "CPU_TIME"));
    }
}

bool native_read_process(struct run *run, struct cursor payload, const struct glossary *shared)
{
    struct process process = {.own.record = payload};
    memset(process.metrics, 0xFF, sizeof process.metrics);
    int ranks = -1;
    uint64_t shared_regions = 0;
    const char *tag;
    struct cursor content = {0};
    while (!content.failed && cursor_section(&payload, &tag, &content)) {
        if (!strcmp(tag, SECTION_PROCESS))
            shared_regions = read_identity(&content, &process, &ranks);
        else if (!strcmp(tag, SECTION_USAGE))
            read_usage(&content, &process);
        else if (!strcmp(tag, SECTION_METRICS))
            read_metrics(run, &content, &process);
        else
            read_glossary_section(run, tag, &content, &process.own);
    }
    process.shared = shared_regions ? shared : NULL;
    if (payload.failed || content.failed || ranks < 0 || process.metrics[0] != 0 ||
        shared_regions != (process.shared ? shared->regions.count : 0)) {
        glossary_free(&process.own);
        return false;
    }
    ranks = ranks > process.rank ? ranks : process.rank + 1; /* some launchers give no size */
    run->ranks = ranks > run->ranks ? ranks : run->ranks;
    APPEND(run->processes, process);
    return true;
}

static int by_rank_and_start(const void *left, const void *right)
{
    const struct process *a = left, *b = right;
    return a->rank != b->rank     ? COMPARE(a->rank, b->rank)
           : a->start != b->start ? COMPARE(a->start, b->start)
                                  : COMPARE(a->identity, b->identity);
}

/* A snapshot may have outlived the record that replaced it. */
static void keep_latest_records(struct run *run)
{
    struct index by_identity = {0};
    size_t kept = 0;
    FOR_EACH (process, run->processes) {
        struct process *place =
            &run->processes.items[index_add(&by_identity, process->identity, kept)];
        if (place == run->processes.items + kept) {
            kept++;
        } else if (process->wall < place->wall) {
            glossary_free(&process->own);
            continue;
        } else {
            glossary_free(&place->own);
        }
        *place = *process;
    }
    run->processes.count = kept;
    index_free(&by_identity);
}

static void read_life(struct cursor *in, struct thread *thread)
{
    thread->start = read_seconds(in);
    thread->end = read_seconds(in);
    thread->cpu_time = read_seconds(in);
}

/* Moves each timeline and life from the process's sections to its thread. */
static void hand_out_sections(struct run *run, struct process *process)
{
    struct index by_number = {0};
    for (size_t i = process->first_thread; i < run->threads.count; i++)
        index_add(&by_number, run->threads.items[i].number, i);
    size_t kept = 0;
    FOR_EACH (section, process->own.sections) {
        bool is_life = !strcmp(section->tag, SECTION_LIFE);
        if (!is_life && strcmp(section->tag, SECTION_TIMELINE) != 0) {
            process->own.sections.items[kept++] = *section;
            continue;
        }
        uint32_t thread = index_find(&by_number, cursor_number(&section->content));
        if (thread != NONE && is_life)
            read_life(&section->content, &run->threads.items[thread]);
        else if (thread != NONE)
            run->threads.items[thread].timeline = section->content;
    }
    process->own.sections.count = kept;
    index_free(&by_number);
}

static int by_thread_number(const void *left, const void *right)
{
    return COMPARE(((const struct thread *)left)->number, ((const struct thread *)right)->number);
}

/* The runtime numbers threads as it meets them, which differs from run to run. */
static void renumber_threads(struct run *run, struct process *process)
{
    struct cursor in = process_content(process, SECTION_OPENMP_NUMBERS);
    if (!cursor_left(&in) || !process->thread_count)
        return;
    struct index wanted = {0}, taken = {0};
    while (cursor_left(&in)) {
        uint64_t index = cursor_number(&in);
        index_add(&wanted, index, cursor_index(&in, INT_MAX));
    }
    struct thread *threads = run->threads.items + process->first_thread,
                  *end = threads + process->thread_count;
    qsort(threads, process->thread_count, sizeof *threads, by_thread_number);
    for (const struct thread *thread = threads; thread < end; thread++) {
        uint32_t number = index_find(&wanted, thread->number);
        if (thread->number && number && number != NONE &&
            index_add(&taken, number, thread->number) == thread->number)
            index_add(&process->thread_numbers, thread->number, number);
    }
    uint32_t next = 1;
    for (struct thread *thread = threads; thread < end; thread++) {
        while (index_find(&taken, next) != NONE)
            next++;
        if (thread->number)
            thread->number = index_add(&process->thread_numbers, thread->number, next);
        next += thread->number == next;
    }
    qsort(threads, process->thread_count, sizeof *threads, by_thread_number);
    run_own(run, process->thread_numbers.slots);
    index_free(&wanted);
    index_free(&taken);
}

void native_finish(struct run *run)
{
    run->load = native_load_thread;
    keep_latest_records(run);
    SORT(run->processes, by_rank_and_start);
    FOR_EACH (process, run->processes) {
        process->first_thread = run->threads.count;
        size_t kept = 0;
        FOR_EACH (section, process->own.sections) {
            struct thread thread = {.process = process, .encoded = section->content};
            if (strcmp(section->tag, SECTION_THREAD) != 0)
                process->own.sections.items[kept++] = *section;
            else if (native_describe_thread(&thread))
                APPEND(run->threads, thread);
            else
                APPEND(run->damage, format_text("A thread of process %d is damaged.", process->id));
        }
        process->own.sections.count = kept;
        process->thread_count = run->threads.count - process->first_thread;
        hand_out_sections(run, process);
        renumber_threads(run, process);
    }
}
