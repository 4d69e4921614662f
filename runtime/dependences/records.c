#include "runtime/dependences/records.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/probe/fortran.h"
#include "runtime/system/arena.h"
#include "runtime/system/map.h"

static struct loop_record *_Atomic records;
static struct prof_map texts;

const char *profrt_keep_text(const char *text, const char *ends)
{
    size_t length = strcspn(text, ends);
    uint64_t key = site_finish_key(site_hash(SITE_HASH_START, text, length));
    char *kept = profrt_map_find(&texts, key);
    if (!kept && (kept = profrt_copy_text(text, length)))
        kept = profrt_map_keep(&texts, key, kept);
    return kept ? kept : "";
}

struct source_place profrt_place_of_hook(const struct hook *hook)
{
    return hook ? (struct source_place){profrt_keep_text(hook_text(hook, hook->file), ""),
                                        hook->line}
                : (struct source_place){"", 0};
}

struct loop_record *profrt_new_loop_record(const char *plan)
{
    struct loop_record *record = profrt_allocate(sizeof *record);
    size_t size = strcspn(plan, (char[]){FORTRAN_SITE_END, '\0'}) + 1;
    char *rest, *text = profrt_allocate(size);
    if (!record || !text)
        return NULL;
    fortran_site_decode(text, size, plan);
    record->plan = text;
    record->line = (uint32_t)strtoul(plan, &rest, 10);
    record->last_line = (uint32_t)strtoul(rest + 1, NULL, 10);
    record->next = records;
    while (!atomic_compare_exchange_weak(&records, &record->next, record))
        continue;
    return record;
}

static bool is_clause(enum use_kind kind)
{
    return kind == USE_PRIVATE || kind == USE_FIRSTPRIVATE || kind == USE_LASTPRIVATE ||
           kind == USE_REDUCTION;
}

void profrt_record_use(struct loop_record *record, struct use use)
{
    struct findings *findings = &record->findings;
    for (struct use *old = findings->uses; old < findings->uses + findings->use_count; old++) {
        if (old->kind != use.kind || old->name != use.name || old->operation != use.operation)
            continue;
        use.farthest = use.farthest > old->farthest ? use.farthest : old->farthest;
        if (use.distance < old->distance)
            *old = use;
        old->farthest = use.farthest;
        return;
    }
    if (!is_clause(use.kind) && use.kind != USE_FLOW &&
        findings->carried_count++ >= MOST_CARRIED_USES)
        return;
    if (findings->use_count == MOST_USES) {
        findings->has_lost_use = true;
        return;
    }
    findings->uses[findings->use_count] = use;
    findings->use_count++;
}

void profrt_record_traffic(struct loop_record *record, struct array_traffic traffic)
{
    struct findings *findings = &record->findings;
    struct array_traffic *end = findings->arrays + findings->array_count, *old = findings->arrays;
    if (findings->array_count >= MOST_ARRAYS - 1) {
        while (old < end && old->name != traffic.name)
            old++;
        if (old == end || !*traffic.name)
            traffic = (struct array_traffic){profrt_keep_text("", ""), profrt_place_of_hook(NULL),
                                             traffic.bytes_used, traffic.bytes_touched};
    }
    for (old = findings->arrays; old < end; old++) {
        if (old->name == traffic.name && old->used.line == traffic.used.line) {
            old->bytes_used += traffic.bytes_used;
            old->bytes_touched += traffic.bytes_touched;
            return;
        }
    }
    *end = traffic;
    findings->array_count++;
}

void profrt_encode_place(struct writer *out, struct source_place place)
{
    format_put_text(out, place.file ?: "");
    format_put_number(out, place.line);
}

static void encode_record(struct writer *out, const struct loop_record *record)
{
    const struct findings *findings = &record->findings;
    unsigned use_count = findings->use_count, array_count = findings->array_count;
    format_put_text(out, record->plan);
    FORMAT_PUT_NUMBERS(out, record->entries, record->watched_entries, record->compared_entries,
                       record->trips, record->whole_trips, record->cut_trips,
                       record->accesses_in_whole_trips, record->thinning, findings->has_lost_use,
                       use_count);
    for (const struct use *use = findings->uses; use < findings->uses + use_count; use++) {
        FORMAT_PUT_NUMBERS(out, use->kind, use->operation, use->is_guess, use->distance,
                           use->farthest);
        format_put_text(out, use->name);
        profrt_encode_place(out, use->from);
        profrt_encode_place(out, use->to);
    }
    format_put_number(out, array_count);
    for (const struct array_traffic *array = findings->arrays;
         array < findings->arrays + array_count; array++) {
        format_put_text(out, array->name);
        profrt_encode_place(out, array->used);
        FORMAT_PUT_NUMBERS(out, array->bytes_used, array->bytes_touched);
    }
}

void profrt_encode_loop_records(struct writer *out)
{
    size_t mark = format_begin_section(out, SECTION_DEPENDENCES);
    for (const struct loop_record *record = records; record; record = record->next)
        encode_record(out, record);
    format_end_section(out, mark);
}

void profrt_forget_loop_records(void)
{
    records = NULL;
}
