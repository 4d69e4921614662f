#include "analysis/analyses/crash.h"

#include <signal.h>
#include <stdio.h>

#include "analysis/analyses/condition.h"
#include "analysis/analyses/naming.h"
#include "analysis/model/ending.h"
#include "analysis/model/profile.h"
#include "analysis/python/functions.h"
#include "analysis/symbols/symbols.h"
#include "runtime/format/crash.h"

static const struct process *first_to_die(const struct run *run)
{
    const struct process *first = NULL;
    FOR_EACH (process, run->processes) {
        if (process_ending(run, process) != RUN_SIGNALLED)
            continue;
        int worse = first ? is_fault(process->state_detail) - is_fault(first->state_detail) : 1;
        if (worse > 0 ||
            (worse == 0 && process->start + process->wall < first->start + first->wall))
            first = process;
    }
    return first;
}

static char *describe(const struct run *run, const struct crash *crash, uint64_t code,
                      uint64_t address)
{
    int signal = crash->process->state_detail;
    char *name = signal_name(signal), *who = process_name(run, crash->process);
    char thread[32] = "", fault[64] = "";
    if (crash->thread)
        snprintf(thread, sizeof thread, ", thread %u", crash->thread->number);
    if (code == CRASH_STACK_OVERFLOW)
        snprintf(fault, sizeof fault, ": stack overflow");
    else if (code > CRASH_CODE_BIAS && (signal == SIGSEGV || signal == SIGBUS))
        snprintf(fault, sizeof fault, ": bad address 0x%llx", (unsigned long long)address);
    char *description = format_text("%s stopped %s%s%s.", name, who, thread, fault);
    free(name);
    free(who);
    return description;
}

static void add_frame(struct crash *crash, struct crash_frame frame)
{
    struct crash_frame *last =
        crash->frames.count ? &crash->frames.items[crash->frames.count - 1] : NULL;
    if (last && last->line == frame.line && !strcmp(last->routine, frame.routine))
        last->repeats++;
    else
        APPEND(crash->frames, frame);
}

/* True if the executable's own frames have lines. */
static bool add_machine_frames(struct run *run, struct crash *crash, struct cursor *in)
{
    bool has_lines = false, is_past_program = false;
    for (int count = 0; cursor_left(in) && count < MOST_CRASH_FRAMES; count++) {
        const char *module = cursor_text(in);
        uint64_t offset = cursor_number(in);
        /* The toolkit's own frames matter only if the program was inside them. */
        is_past_program |= !*module;
        if (in->failed || !strcmp(module, "?") || (is_past_program && is_module_of_prof(module)))
            continue;
        if (is_python_module(module)) {
            struct code_frame frame = python_frame_at(run, offset);
            add_frame(crash, (struct crash_frame){frame.routine, frame.file, frame.line, false, 0});
            has_lines = is_past_program = true;
            continue;
        }
        struct code_module code = {*module ? module : process_fact(crash->process, "executable"),
                                   ""};
        struct code_place place = find_code(run, code, offset);
        for (const struct code_frame *frame = place.frames + place.frame_count;
             frame-- > place.frames;) {
            add_frame(crash,
                      (struct crash_frame){frame->routine, *frame->file ? frame->file : code.path,
                                           frame->line, false, 0});
            has_lines |= !*module && frame->line;
            if (!strcmp(frame->routine, "main"))
                return has_lines;
        }
    }
    return has_lines;
}

static size_t find_frame(const struct crash *crash, size_t count, const char *routine)
{
    size_t at = 0;
    while (at < count && strcmp(crash->frames.items[at].routine, routine) != 0)
        at++;
    return at;
}

/* Without debug information, or without the machine's stack, the probes still know the path and
   where each routine begins. What the machine's stack shows below the innermost of them is kept. */
static void use_probe_frames(struct run *run, struct crash *crash, bool has_lines)
{
    struct profile profile = {0};
    profile_load(&profile, run, crash->thread);
    LIST_OF(struct region) path = {0};
    for (uint32_t node = profile.current; node != NONE && node;
         node = profile.nodes.items[node].parent)
        APPEND(path, run->regions.items[profile.nodes.items[node].region]);
    FOR_EACH (region, path)
        if (!has_lines)
            crash->frames.count = find_frame(crash, crash->frames.count, region->name);
    size_t kept = crash->frames.count;
    FOR_EACH (region, path)
        if (find_frame(crash, kept, region->name) == kept)
            add_frame(crash,
                      (struct crash_frame){region->name, region->file, region->line, true, 0});
    free(path.items);
    profile_free(&profile);
}

struct crash find_crash(struct run *run)
{
    struct crash crash = {.process = first_to_die(run)};
    if (!crash.process)
        return crash;
    struct cursor in = process_content(crash.process, SECTION_CRASH);
    uint64_t thread = cursor_number(&in), code = cursor_number(&in), address = cursor_number(&in);
    for (size_t i = 0; i < crash.process->thread_count; i++)
        if (thread && run->threads.items[crash.process->first_thread + i].number ==
                          process_thread_number(crash.process, thread - 1))
            crash.thread = &run->threads.items[crash.process->first_thread + i];
    crash.description = describe(run, &crash, code, address);
    bool has_lines = add_machine_frames(run, &crash, &in);
    if ((!has_lines || crash.frames.count < 2) && crash.thread)
        use_probe_frames(run, &crash, has_lines);
    struct code_module program = {process_fact(crash.process, "executable"), ""};
    crash.why_no_lines = has_lines ? NULL : why_no_lines(run, program);
    save_code_names(run);
    return crash;
}

void crash_free(struct crash *crash)
{
    free(crash->description);
    free(crash->frames.items);
}
