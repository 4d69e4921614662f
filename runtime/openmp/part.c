/* Joins the runtime when the program first uses OpenMP, and writes the part's section. */
#include "runtime/core/part.h"

#include <pthread.h>

#include "runtime/core/process.h"
#include "runtime/openmp/teams.h"
#include "runtime/output/encode.h"
#include "runtime/record/settings.h"

__thread struct omp_thread *profomp_this_thread;

static struct prof_part part;

static void thread_ends(struct prof_thread *thread)
{
    struct omp_thread *self = thread->part_data[part.slot];
    if (self) {
        profomp_end_rest(self);
        self->member = &self->outermost;
        self->task = &self->no_task;
        self->outermost.share = NULL;
    }
    profomp_this_thread = NULL;
}

static void encode_sites(struct prof_encoding *encoding)
{
    struct writer *out = encoding->out;
    const struct prof_module *previous = NULL;
    for (const struct omp_site *site = profomp_sites; site; site = site->next) {
        if (!site->module)
            continue;
        format_put_number(out, profrt_encoded_region(encoding, site->region) + 1);
        format_put_number(out, site->outer ? profrt_encoded_region(encoding, site->outer) + 1 : 0);
        format_put_number(out, (uintptr_t)site->address - site->module->bias);
        format_put_text(out, site->module == previous ? "" : site->module->path);
        format_put_text(out, site->module == previous ? "" : site->module->build_id);
        previous = site->module;
    }
    format_put_number(out, 0);
}

/* What resting workers would move from idleness to a barrier, were they to wake now. */
static void encode_rests(struct prof_encoding *encoding)
{
    FOR_EACH_THREAD (thread) {
        const struct omp_thread *state = thread->part_data[part.slot];
        const struct prof_node *barrier = state ? state->rest.barrier : NULL;
        if (!barrier)
            continue;
        double ticks = (double)profomp_barrier_ticks(&state->rest, encoding->now);
        format_put_number(encoding->out, thread->index);
        format_put_number(encoding->out, state->rest.idle->index);
        format_put_number(encoding->out, barrier->index);
        format_put_number(encoding->out, (uint64_t)(ticks * encoding->nanoseconds_per_tick));
    }
}

static void encode(struct prof_encoding *encoding)
{
    size_t section = format_begin_section(encoding->out, SECTION_OPENMP);
    format_put_number(encoding->out, profomp_is_reported);
    encode_sites(encoding);
    encode_rests(encoding);
    format_end_section(encoding->out, section);

    section = format_begin_section(encoding->out, SECTION_OPENMP_NUMBERS);
    FOR_EACH_THREAD (thread) {
        const struct omp_thread *state = thread->part_data[part.slot];
        if (state && state->number)
            format_put_numbers(encoding->out, (uint64_t[]){thread->index, state->number}, 2);
    }
    format_end_section(encoding->out, section);
}

static void add_part(void)
{
    part = (struct prof_part){.thread_ends = thread_ends, .encode = encode};
    profrt_add_part(&part);
}

struct omp_thread *profomp_attach(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!profrt_start() || !profrt_settings.openmp)
        return NULL;
    pthread_once(&once, add_part);
    struct prof_thread *thread = profrt_thread();
    if (!thread || part.slot >= MAX_PARTS)
        return NULL;
    struct omp_thread *self = thread->part_data[part.slot];
    if (!self) {
        profrt_begin_work();
        self = profrt_arena_allocate(&thread->arena, sizeof *self);
        profrt_end_work();
        if (!self || !(self->log = profrt_sync_log(thread)))
            return NULL;
        self->thread = thread;
        self->member = &self->outermost;
        self->task = &self->no_task;
        thread->part_data[part.slot] = self;
    }
    return profomp_this_thread = self;
}
