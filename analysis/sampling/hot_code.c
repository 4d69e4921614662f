#include "analysis/sampling/hot_code.h"

#include "analysis/sampling/stack.h"
#include "runtime/format/sample_sections.h"

struct tally {
    struct hot_code code;
    struct index line_by_key;
    LIST_OF(uint64_t) last_stack_of_line; /* so that recursion counts a line once */
    uint64_t stack;
};

static struct hot_line *line_of(struct tally *tally, const struct code_frame *frame, double time)
{
    uint64_t key = hash_number(hash_text(1, frame->file), frame->line);
    uint32_t at = index_add(&tally->line_by_key, key, tally->code.lines.count);
    if (at == tally->code.lines.count) {
        APPEND(tally->code.lines,
               (struct hot_line){frame->file, frame->routine, frame->line, 0, 0});
        APPEND(tally->last_stack_of_line, (uint64_t)0);
    }
    struct hot_line *line = &tally->code.lines.items[at];
    if (tally->last_stack_of_line.items[at] != tally->stack)
        line->inclusive += time;
    tally->last_stack_of_line.items[at] = tally->stack;
    return line;
}

static void add_stack(struct tally *tally, const struct stack_frame *frame, const call_list *calls)
{
    struct hot_line *innermost = NULL;
    tally->stack++;
    FOR_EACH (call, *calls)
        innermost =
            call->frame && call->frame->line
                ? line_of(tally, call->frame, frame->running + frame->in_kernel + frame->blocked)
                : NULL;
    *(innermost ? &innermost->running : &tally->code.running_without_line) += frame->running;
    tally->code.samples += frame->count;
    tally->code.running += frame->running;
    tally->code.in_kernel += frame->in_kernel;
    tally->code.blocked += frame->blocked;
}

static void list_instructions(struct hot_code *code, const struct sampled_run *sampled,
                              const double *running_at_site)
{
    struct index routine_by_key = {0};
    FOR_EACH (site, sampled->sites) {
        double running = running_at_site[site - sampled->sites.items];
        if (running <= 0)
            continue;
        APPEND(code->instructions, (struct hot_instruction){site, running});
        const char *name = site->place.frame_count        ? site->place.frames->routine
                           : site->role == CODE_OF_KERNEL ? "(reading the clock)"
                                                          : "(measurement)";
        uint64_t key = hash_text(hash_text(1, name), site->module.path);
        uint32_t at = index_add(&routine_by_key, key, code->routines.count);
        if (at == code->routines.count)
            APPEND(code->routines, (struct hot_routine){name, site->module.path, 0});
        code->routines.items[at].running += running;
    }
    index_free(&routine_by_key);
}

static int instructions_by_time(const void *left, const void *right)
{
    const struct hot_instruction *a = left, *b = right;
    return a->running != b->running ? COMPARE(b->running, a->running) : COMPARE(a->site, b->site);
}

static int lines_by_time(const void *left, const void *right)
{
    const struct hot_line *a = left, *b = right;
    return a->running != b->running ? COMPARE(b->running, a->running)
                                    : COMPARE(b->inclusive, a->inclusive);
}

static int routines_by_time(const void *left, const void *right)
{
    const struct hot_routine *a = left, *b = right;
    return a->running != b->running ? COMPARE(b->running, a->running) : strcmp(a->name, b->name);
}

struct hot_code find_hot_code(const struct run *run, const thread_list *threads)
{
    const struct sampled_run *sampled = sampled_run_of(run);
    struct tally tally = {0};
    if (!sampled)
        return tally.code;
    double *running_at_site = NEW_ARRAY(double, sampled->sites.count);
    struct thread_samples samples = {0};
    call_list calls = {0};
    FOR_EACH (thread, *threads) {
        if (!thread_samples_load(&samples, run, *thread) ||
            samples.flags & SAMPLES_ONLY_FOR_ESTIMATES)
            continue;
        FOR_EACH (frame, samples.frames) {
            if (!frame->count)
                continue;
            const struct site *site = stack_calls(&calls, sampled, &samples, frame);
            if (site)
                running_at_site[site - sampled->sites.items] += frame->running;
            add_stack(&tally, frame, &calls);
        }
    }
    list_instructions(&tally.code, sampled, running_at_site);
    if (tally.code.in_kernel > 0)
        APPEND(tally.code.routines, (struct hot_routine){"(kernel)", "", tally.code.in_kernel});
    SORT(tally.code.instructions, instructions_by_time);
    SORT(tally.code.lines, lines_by_time);
    SORT(tally.code.routines, routines_by_time);
    free(calls.items);
    thread_samples_free(&samples);
    free(running_at_site);
    free(tally.last_stack_of_line.items);
    index_free(&tally.line_by_key);
    return tally.code;
}

void hot_code_free(struct hot_code *code)
{
    free(code->instructions.items);
    free(code->lines.items);
    free(code->routines.items);
}

struct code_module module_without_lines(const struct hot_code *code)
{
    struct index by_path = {0};
    double *seconds = NEW_ARRAY(double, code->instructions.count), most = 0;
    struct code_module module = {"", ""};
    FOR_EACH (instruction, code->instructions) {
        const struct site *site = instruction->site;
        if (site->place.frame_count && site->place.frames[site->place.frame_count - 1].line)
            continue;
        double *sum = &seconds[index_add(&by_path, hash_text(1, site->module.path), by_path.count)];
        if ((*sum += instruction->running) > most) {
            most = *sum;
            module = site->module;
        }
    }
    free(seconds);
    index_free(&by_path);
    return module;
}
