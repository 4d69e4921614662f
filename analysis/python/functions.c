#include "analysis/python/functions.h"

#include "instrumentor/support/strings.h"
#include "runtime/format/jit_sections.h"
#include "runtime/format/python_sections.h"

static const char attachment_key;

struct functions {
    LIST_OF(struct code_frame) frames;
    struct index frame_by_key, started_timers;
};

bool is_python_module(const char *path)
{
    return !strcmp(path, PYTHON_MODULE);
}

bool has_python(const struct run *run)
{
    const struct functions *functions = run_attachment(run, &attachment_key);
    return functions && functions->frames.count;
}

static uint64_t key_of(uint64_t address)
{
    return hash_number(1, address & ~PYTHON_LINE_MASK);
}

static void read_function(struct functions *functions, const struct process *process,
                          struct cursor *in)
{
    uint64_t key = key_of(cursor_number(in));
    struct code_frame frame = {.routine = cursor_text(in)};
    frame.file = frame.routine_file = cursor_text(in);
    frame.routine_line = (uint32_t)cursor_number(in);
    for (uint64_t timer; (timer = cursor_number(in)) && !in->failed;)
        index_add(&functions->started_timers, hash_number(key, process_region(process, timer - 1)),
                  0);
    size_t count = functions->frames.count;
    if (!in->failed && index_add(&functions->frame_by_key, key, count) == count)
        APPEND(functions->frames, frame);
}

void python_functions_read(struct run *run)
{
    struct functions *functions = run_own(run, NEW_ARRAY(struct functions, 1));
    FOR_EACH (process, run->processes) {
        struct cursor in = process_content(process, SECTION_PYTHON_FUNCTIONS);
        while (cursor_left(&in))
            read_function(functions, process, &in);
        if (in.failed)
            APPEND(run->damage, format_text("Names of Python functions in process %d are damaged.",
                                            process->id));
    }
    run_own(run, functions->frames.items);
    run_own(run, functions->frame_by_key.slots);
    run_own(run, functions->started_timers.slots);
    run_attach(run, &attachment_key, functions);
}

struct code_frame python_frame_at(const struct run *run, uint64_t address)
{
    const struct functions *functions = run_attachment(run, &attachment_key);
    uint32_t at = functions ? index_find(&functions->frame_by_key, key_of(address)) : NONE;
    if (at == NONE)
        return (struct code_frame){address == PYTHON_COLLECTOR     ? ROW_OF_COLLECTOR
                                   : address == PYTHON_INTERPRETER ? "(Python interpreter)"
                                                                   : "(unknown Python function)",
                                   "", "", 0, 0};
    struct code_frame frame = functions->frames.items[at];
    frame.line = (uint32_t)(address & PYTHON_LINE_MASK);
    return frame;
}

bool python_starts_timer(const struct run *run, uint64_t address, uint32_t region)
{
    const struct functions *functions = run_attachment(run, &attachment_key);
    return index_find(&functions->started_timers, hash_number(key_of(address), region)) != NONE;
}
