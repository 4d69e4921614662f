/* Gives threads their logs and call sites, and stores them. */
#include "runtime/core/part.h"

#include "runtime/output/encode.h"
#include "runtime/syncs/log.h"
#include "runtime/system/clock.h"

static struct prof_part part;

struct call_site *profrt_find_call_site(struct sync_log *log, const struct prof_node *node,
                                        const void *return_address)
{
    uint64_t key = profrt_pair_key((uintptr_t)return_address, node->index);
    struct call_site *site = profrt_map_find(&log->sites_by_key, key);
    if (site)
        return site;
    profrt_begin_work();
    site = profrt_arena_allocate(&log->thread->arena, sizeof *site);
    if (site && profrt_map_add(&log->sites_by_key, key, site)) {
        site->node = node;
        site->return_address = return_address;
        site->module = return_address ? profrt_module_at(site->return_address - 1) : NULL;
        site->number = log->last_site ? log->last_site->number + 1 : 0;
        *(log->last_site ? &log->last_site->next : &log->sites) = site;
        log->last_site = site;
    } else {
        site = NULL;
    }
    profrt_end_work();
    return site;
}

void profrt_sync_align(int64_t offset)
{
    if (!profrt_sync_origin)
        profrt_sync_origin = profrt_clock.start_monotonic + offset;
}

static void encode_sites(struct prof_encoding *encoding, const struct sync_log *log)
{
    struct writer *out = encoding->out;
    size_t section = format_begin_section(out, SECTION_CALL_SITES);
    format_put_number(out, log->thread->index);
    const struct prof_module *previous = NULL;
    for (const struct call_site *site = log->sites; site; site = site->next) {
        const struct prof_node *node = site->node;
        const struct prof_module *module = site->module;
        const struct prof_region *caller = node->caller ?: (node->parent ?: node)->region;
        FORMAT_PUT_NUMBERS(out, profrt_encoded_region(encoding, node->region),
                           profrt_encoded_region(encoding, caller), site->calls,
                           (uint64_t)((double)site->ticks * encoding->nanoseconds_per_tick),
                           module ? (uintptr_t)site->return_address - module->bias : 0);
        if (!module)
            continue;
        format_put_text(out, module == previous ? "" : module->path);
        format_put_text(out, module == previous ? "" : module->build_id);
        previous = module;
    }
    format_end_section(out, section);
}

static void encode_calls(struct writer *out, const struct sync_log *log)
{
    int64_t last_end = log->thread->start_ticks;
    for (size_t at = 0, size = log->size; at < size;) {
        const struct logged_call *held = (const struct logged_call *)(log->bytes + at);
        struct logged_call call = *held;
        if (call.size < sizeof call || call.size > size - at)
            break;
        FORMAT_PUT_NUMBERS(out, (uint64_t)(call.since - last_end),
                           (uint64_t)(call.start - call.since), (uint64_t)(call.end - call.start));
        format_put_bytes(out, held + 1, call.size - sizeof call);
        format_put_number(out, SYNC_NONE);
        last_end = call.end;
        at += call.size;
    }
}

/* A log that its thread thins out meanwhile is left out. */
static void encode_log(struct prof_encoding *encoding, const struct sync_log *log)
{
    struct writer *out = encoding->out;
    const struct prof_thread *thread = log->thread;
    unsigned thinnings = log->thinnings;
    size_t section = format_begin_section(out, SECTION_SYNCS);
    FORMAT_PUT_NUMBERS(out, thread->index, (uint64_t)profrt_clock.start_monotonic,
                       (uint64_t)profrt_sync_origin,
                       (uint64_t)(thread->start_ticks - profrt_clock.start_ticks),
                       log->period_shift, log->burst_length);
    format_put_real(out, encoding->nanoseconds_per_tick);
    size_t without_calls = out->size;
    encode_calls(out, log);
    if (thinnings % 2 || thinnings != log->thinnings)
        out->size = without_calls;
    format_end_section(out, section);
}

static void encode(struct prof_encoding *encoding)
{
    FOR_EACH_THREAD (thread) {
        const struct sync_log *log = thread->part_data[part.slot];
        if (log && log->sites) {
            encode_sites(encoding, log);
            encode_log(encoding, log);
        }
    }
}

/* Other parts keep pointers to the log. */
static void forked(void)
{
    profrt_sync_origin = 0;
    struct prof_thread *thread = profrt_this_thread;
    struct sync_log *log = thread ? thread->part_data[part.slot] : NULL;
    if (log) {
        *log = (struct sync_log){.thread = thread};
        profrt_start_sync_log(log);
    }
}

struct sync_log *profrt_sync_log(struct prof_thread *thread)
{
    profrt_lock();
    if (!part.encode) {
        part = (struct prof_part){.forked = forked, .encode = encode};
        profrt_add_part(&part);
    }
    struct sync_log *log = part.slot < MAX_PARTS ? thread->part_data[part.slot] : NULL;
    if (!log && part.slot < MAX_PARTS && (log = profrt_allocate(sizeof *log))) {
        log->thread = thread;
        profrt_start_sync_log(log);
        thread->part_data[part.slot] = log;
    }
    profrt_unlock();
    return log;
}
