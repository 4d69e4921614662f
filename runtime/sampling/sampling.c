/* The part: takes each sample, and writes them with the process's record. */
#include <errno.h>
#include <unistd.h>

#include "runtime/core/clock.h"
#include "runtime/core/encode.h"
#include "runtime/core/part.h"
#include "runtime/core/pause.h"
#include "runtime/core/settings.h"
#include "runtime/core/system.h"
#include "runtime/core/text.h"
#include "runtime/format/sample_sections.h"
#include "runtime/ranks/ranks.h"
#include "runtime/sampling/sampler.h"
#include "runtime/sampling/scanner.h"

enum {
    LOWEST_RATE = 1,
    HIGHEST_RATE = 10000
};

extern __attribute__((visibility("default"))) struct prof_part profrt_part;

static const struct prof_region *thread_region;
static __thread struct sampler *own_sampler;

static void take_sample(enum interrupt_source source, const ucontext_t *context)
{
    struct sampler *sampler = own_sampler;
    if (!sampler && !(sampler = own_sampler = sampler_of(profrt_gettid())))
        return;
    scanner_start();
    sampler->interrupt_count++;
    struct cpu_time weight = interrupts_weight(&sampler->interrupts, source);
    if (weight.user + weight.system <= 0 || profrt_pauses.active ||
        atomic_flag_test_and_set(&sampler->tree_in_use))
        return;
    unwind_interrupted(&sampler->unwinder, context, &sampler->stack);
    struct stack_node *node =
        stack_tree_find(&sampler->tree, sampler_probe(sampler, __prof_current), &sampler->stack);
    if (node) {
        node->running += weight.user;
        node->in_kernel += weight.system > 0 ? weight.system : 0;
        node->count++;
        sampler->has_run = true;
    }
    atomic_flag_clear(&sampler->tree_in_use);
}

static bool start(void)
{
    double rate = profrt_settings.sampling_rate;
    if (!profrt_rank_has_detail())
        return false;
    if (rate < LOWEST_RATE || rate > HIGHEST_RATE) {
        rate = rate < LOWEST_RATE ? LOWEST_RATE : HIGHEST_RATE;
        profrt_warn_once_per_job("PROF_SAMPLING_RATE must be from %d to %d; using %d", LOWEST_RATE,
                                 HIGHEST_RATE, (int)rate);
    }
    thread_region = profrt_named_region(KIND_ROOT, "(thread)");
    if (!thread_region || !interrupts_install(rate, take_sample)) {
        profrt_warn_once_per_job("sampling is off: %s", profrt_error_text(errno));
        return false;
    }
    scanner_start();
    return true;
}

static void thread_starts(struct prof_thread *thread)
{
    void **kept = &thread->part_data[profrt_part.slot];
    profrt_lock();
    *kept = own_sampler = sampler_start_with_record(thread, *kept);
    profrt_unlock();
}

static void thread_ends(struct prof_thread *thread)
{
    struct sampler *sampler = thread->part_data[profrt_part.slot];
    profrt_lock();
    if (sampler)
        sampler_stop(sampler);
    profrt_unlock();
    own_sampler = NULL;
}

/* The child's scanner waits for the first sample, so a child that goes on to exec has none. */
static void forked(void)
{
    samplers_forked();
    scanner_forked();

    own_sampler = NULL;
    struct prof_thread *thread = profrt_thread();
    if (thread) {
        thread->part_data[profrt_part.slot] = NULL;
        if (!own_sampler)
            thread_starts(thread);
        thread->part_data[profrt_part.slot] = own_sampler;
    }
}

/* A thread with nothing but a root, which lasts for as long as the thread was watched. */
static void encode_bare_thread(struct prof_encoding *encoding, const struct sampler *sampler,
                               uint32_t index)
{
    int64_t watched = sampler->id ? profrt_nanoseconds(CLOCK_MONOTONIC) - sampler->began : 0;
    const uint64_t fields[] = {
        index,
        (uint32_t)sampler->last_id,
        sampler->occupants,
        0, /* flags */
        1, /* TIME is its one metric */
        0, /* no node is current */
        1, /* nodes */
        0, /* the root's parent and flags */
        profrt_encoded_region(encoding, thread_region),
        sampler->occupants,
        (uint64_t)watched,
    };
    size_t section = format_begin_section(encoding->out, SECTION_THREAD);
    format_put_numbers(encoding->out, fields, sizeof fields / sizeof *fields);
    format_end_section(encoding->out, section);
}

static void encode(struct prof_encoding *encoding)
{
    struct writer *out = encoding->out;
    uint32_t next_index = 0;
    FOR_EACH_THREAD (thread)
        next_index++;
    for (struct sampler *sampler = samplers; sampler; sampler = sampler->next) {
        const struct prof_thread *record = sampler->record;
        /* Libraries keep helper threads that only ever wait. */
        if (!record && !sampler->has_run)
            continue;
        uint32_t index = record ? record->index : next_index++;
        if (!record)
            encode_bare_thread(encoding, sampler, index);
        size_t section = format_begin_section(out, SECTION_SAMPLES);
        format_put_number(out, index);
        format_put_number(out, (record ? 0U : SAMPLES_WITHOUT_PROBES) |
                                   (scanner_sees_blocking() ? SAMPLES_SEE_BLOCKING : 0U));
        format_put_number(out, (uint64_t)sampler->earlier / 1000);
        stack_tree_encode(&sampler->tree, out);
        format_end_section(out, section);
    }
    modules_encode(out);
}

struct prof_part profrt_part = {.start = start,
                                .thread_starts = thread_starts,
                                .thread_ends = thread_ends,
                                .forked = forked,
                                .encode = encode};
