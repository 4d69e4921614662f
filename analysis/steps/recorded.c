#include "analysis/steps/recorded.h"

#include <math.h>

enum {
    WIDEST_SHIFT = 56
};

void add_step_bin(struct step_bin *sum, const struct step_bin *bin)
{
    *sum = (struct step_bin){sum->count + bin->count, sum->spikes + bin->spikes,
                             sum->seconds + bin->seconds, sum->spike_seconds + bin->spike_seconds,
                             fmax(sum->longest, bin->longest)};
}

void skip_pairs(struct cursor *in)
{
    for (size_t count = 2 * cursor_count(in); count--;)
        cursor_number(in);
}

static struct stretch read_stretch(struct cursor *in)
{
    struct stretch stretch = {.count = cursor_number(in)};
    if (!stretch.count)
        return stretch;
    stretch.first = cursor_number(in);
    stretch.seconds = read_seconds(in);
    stretch.waiting = read_seconds(in);
    stretch.content = *in;
    skip_pairs(in);
    skip_pairs(in);
    return stretch;
}

static struct step_bin read_bin(struct cursor *in)
{
    uint64_t count = cursor_index(in, 1ULL << WIDEST_SHIFT);
    struct step_bin bin = {.count = (double)count, .spikes = (double)cursor_index(in, count + 1)};
    bin.seconds = read_seconds(in);
    bin.longest = count > 1 ? read_seconds(in) : bin.seconds;
    bin.spike_seconds = bin.spikes > 0 ? read_seconds(in) : 0;
    return bin;
}

bool recorded_steps_load(struct recorded_steps *steps, const struct thread *thread)
{
    const struct process *process = thread->process;
    struct cursor in = process_content(process, SECTION_STEPS);
    if (!cursor_left(&in) || read_thread_number(&in, process) != thread->number)
        return false;
    steps->owner = read_region(&in, process);
    steps->marker = read_region(&in, process);
    steps->count = cursor_number(&in);
    steps->bin_width = 1ULL << cursor_index(&in, WIDEST_SHIFT);
    steps->bins.count = steps->slowest.count = steps->periods.count = 0;
    for (size_t count = cursor_index(&in, STEP_BINS + 1); count--;)
        APPEND(steps->bins, read_bin(&in));
    for (size_t count = cursor_count(&in); count--;) {
        struct recorded_step step = {.number = cursor_number(&in)};
        step.seconds = read_seconds(&in);
        step.stretch = read_stretch(&in);
        APPEND(steps->slowest, step);
    }
    for (size_t count = cursor_count(&in); count--;)
        APPEND(steps->periods, read_stretch(&in));
    steps->reads_input = cursor_left(&in) && cursor_number(&in);
    return !in.failed && steps->bins.count;
}

void recorded_steps_free(struct recorded_steps *steps)
{
    free(steps->bins.items);
    free(steps->slowest.items);
    free(steps->periods.items);
}

bool is_time_step_loop(const struct run *run, uint32_t region)
{
    FOR_EACH (process, run->processes) {
        struct cursor in = process_content(process, SECTION_STEPS);
        cursor_number(&in);
        if (read_region(&in, process) == region && !in.failed)
            return true;
    }
    return false;
}
