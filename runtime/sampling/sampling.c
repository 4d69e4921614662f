/* The part: takes each sample, and writes them with the process's record. It always runs, for the
   estimates and to tell sleep from work. PROF_SAMPLING asks readers to show the samples too. */
#include <errno.h>
#include <unistd.h>

#include "runtime/core/fork.h"
#include "runtime/core/part.h"
#include "runtime/core/pause.h"
#include "runtime/core/process.h"
#include "runtime/format/sample_sections.h"
#include "runtime/output/encode.h"
#include "runtime/ranks/ranks.h"
#include "runtime/record/metrics.h"
#include "runtime/record/settings.h"
#include "runtime/record/warning.h"
#include "runtime/sampling/sampler.h"
#include "runtime/sampling/scanner.h"
#include "runtime/system/clock.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"
#include "runtime/system/tools.h"
#include "runtime/top/recent.h"

enum {
    LOWEST_RATE = 1,
    HIGHEST_RATE = 10000
};

static struct prof_part sampling;
static const struct prof_region *thread_region;
static bool wants_detail;
static __thread struct sampler *own_sampler;
static __thread bool has_ended;

static void add_weight(struct stack_node *node, const struct sample_weight *weight)
{
    node->running += weight->user;
    node->in_kernel += weight->system;
    for (unsigned m = 1; weight->has_counts && m < profrt_metrics.count; m++)
        node->counts[m] += weight->counts[m];
    node->count++;
}

static void record_sample(enum interrupt_source source, const ucontext_t *context)
{
    struct sampler *sampler = own_sampler;
    if (profrt_process.is_sealed)
        return;
    /* The watcher may find a thread just before or after its record, and take it for another. */
    if (!sampler &&
        (profrt_busy || has_ended || !(sampler = own_sampler = sampler_of(profrt_gettid()))))
        return;
    /* A child of fork that computes has not gone on to exec, and may never call a probe. */
    if (profrt_process.needs_attention && profrt_this_thread)
        profrt_attend_to_process();
    sampler->interrupt_count++;
    if (atomic_flag_test_and_set(&sampler->is_in_use))
        return;
    struct sample_weight weight = interrupts_weight(&sampler->interrupts, source);
    if ((weight.user + weight.system > 0 || weight.has_counts) && !profrt_pauses.active) {
        unwind_interrupted(&sampler->unwinder, context, &sampler->stack);
        struct stack_node *node = stack_tree_find(
            &sampler->tree, sampler_probe(sampler, profrt_current), &sampler->stack);
        if (node) {
            add_weight(node, &weight);
            profrt_history_add(&sampler->history, node->index | WITHOUT_PROCESSOR, weight.wait);
            profrt_history_add(&sampler->history, node->index,
                               weight.user + weight.system - weight.wait);
        }
        sampler->has_run = true;
        if (!profrt_process.has_samples)
            profrt_process.has_samples = true;
    }
    atomic_flag_clear(&sampler->is_in_use);
}

/* The page faults and cache misses of taking a sample are not the program's. */
static void take_sample(enum interrupt_source source, const ucontext_t *context)
{
    struct prof_thread *thread = profrt_this_thread;
    struct prof_node *node = profrt_current;
    bool has_counters = thread && thread->counter_set && node->thread == thread && !profrt_busy;
    if (has_counters)
        profrt_counters_charge(thread, profrt_pauses.active ? NULL : node);
    record_sample(source, context);
    if (has_counters)
        profrt_counters_charge(thread, NULL);
}

static bool start(void)
{
    double rate = profrt_settings.sampling_rate;
    wants_detail = profrt_settings.sampling && profrt_rank_has_detail();
    if (rate <= 0 || profrt_is_under_valgrind() || (!wants_detail && profrt_is_traced()))
        return false;
    if (rate < LOWEST_RATE || rate > HIGHEST_RATE) {
        rate = rate < LOWEST_RATE ? LOWEST_RATE : HIGHEST_RATE;
        profrt_warn_once_per_job("PROF_SAMPLING_RATE must be 0, or from %d to %d; using %d",
                                 LOWEST_RATE, HIGHEST_RATE, (int)rate);
    }
    thread_region = profrt_named_region(KIND_ROOT, "(thread)");
    if (!thread_region || !interrupts_install(rate, take_sample)) {
        profrt_warn_once_per_job("sampling is off: %s", profrt_error_text(errno));
        return false;
    }
    scanner_set_rate(rate);
    return true;
}

static int64_t watch(void)
{
    profrt_begin_racing();
    int64_t pause = scanner_scan(wants_detail);
    profrt_end_racing();
    return pause;
}

static void thread_starts(struct prof_thread *thread)
{
    void **kept = &thread->part_data[sampling.slot];
    profrt_lock();
    *kept = own_sampler = sampler_start_with_record(thread, *kept);
    thread->history = own_sampler ? &own_sampler->history : NULL;
    profrt_unlock();
}

static void thread_ends(struct prof_thread *thread)
{
    struct sampler *sampler = thread->part_data[sampling.slot];
    profrt_lock();
    if (sampler)
        sampler_stop(sampler);
    profrt_unlock();
    own_sampler = NULL;
    has_ended = true;
}

static void forked(void)
{
    samplers_forked();
    scanner_forked();

    own_sampler = NULL;
    struct prof_thread *thread = profrt_thread();
    if (thread) {
        thread->part_data[sampling.slot] = NULL;
        if (!own_sampler)
            thread_starts(thread);
        thread->part_data[sampling.slot] = own_sampler;
    }
}

/* A thread with nothing but a root, which lasts for as long as the thread was watched. */
static void encode_bare_thread(struct prof_encoding *encoding, const struct sampler *sampler,
                               uint32_t index)
{
    int64_t watched = sampler->id ? profrt_kernel_nanoseconds(CLOCK_MONOTONIC) - sampler->began : 0;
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
        if (record ? !profrt_thread_is_in_profile(record) : !sampler->has_run)
            continue;
        uint32_t index = record ? record->index : next_index++;
        if (!record)
            encode_bare_thread(encoding, sampler, index);
        size_t section = format_begin_section(out, SECTION_SAMPLES);
        format_put_number(out, index);
        uint32_t metric_mask = sampler->sampled_metrics;
        format_put_number(out, (record ? 0U : SAMPLES_WITHOUT_PROBES) |
                                   (scanner_sees_blocking() ? SAMPLES_SEE_BLOCKING : 0U) |
                                   (wants_detail ? 0U : SAMPLES_ONLY_FOR_ESTIMATES) |
                                   (metric_mask ? SAMPLES_OF_COUNTERS : 0U));
        format_put_number(out, (uint64_t)sampler->earlier / 1000);
        if (metric_mask)
            format_put_number(out, metric_mask);
        stack_tree_encode(&sampler->tree, metric_mask, out);
        format_end_section(out, section);
        profrt_encode_recent(encoding, index, &sampler->history);
    }
    modules_encode(out);
}

static struct prof_part sampling = {.start = start,
                                    .thread_starts = thread_starts,
                                    .thread_ends = thread_ends,
                                    .forked = forked,
                                    .watch = watch,
                                    .avoid_signal_stacks = interrupts_avoid_signal_stacks,
                                    .encode = encode};
PROFRT_BUILT_IN_PART(sampling);
