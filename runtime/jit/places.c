#include "runtime/jit/places.h"

#include <sys/mman.h>

#include "runtime/core/part.h"
#include "runtime/format/jit_sections.h"
#include "runtime/output/encode.h"
#include "runtime/record/interpreter_code.h"

enum {
    BUCKETS = 1 << 14,
    MOST_BYTES = 256 << 20 /* of addresses; a page is used only when it is reached */
};

struct keyed_place *_Atomic newest_keyed_place;

static struct keyed_place *_Atomic buckets[BUCKETS];
static struct place *_Atomic seen;
static char *memory;
static atomic_size_t used;
static uint32_t module_number;
static uint64_t identity; /* as in the module, which a child of fork inherits */

void *places_allocate(size_t size)
{
    size = (size + 7) & ~(size_t)7;
    size_t start = atomic_fetch_add(&used, size);
    return start + size <= MOST_BYTES ? memory + start : NULL;
}

const struct method *method_new(const char *name, const char *file, uint32_t line)
{
    struct method *method = places_allocate(sizeof *method + strlen(name) + strlen(file) + 2);
    if (!method)
        return NULL;
    char *own_name = (char *)(method + 1), *own_file = stpcpy(own_name, name) + 1;
    stpcpy(own_file, file);
    *method = (struct method){own_name, own_file, line};
    return method;
}

/* Two threads may each add one, which does no harm. */
struct place *place_of_key(uint64_t key)
{
    struct keyed_place *_Atomic *bucket = &buckets[site_finish_key(key) % BUCKETS],
                                *found = *bucket;
    while (found && found->key != key)
        found = found->same_bucket;
    if (!found && (found = places_allocate(sizeof *found))) {
        found->key = key;
        while (!atomic_compare_exchange_weak(bucket, &found->same_bucket, found))
            continue;
        while (!atomic_compare_exchange_weak(&newest_keyed_place, &found->older, found))
            continue;
    }
    return found ? &found->place : NULL;
}

static void mark_seen(struct place *place)
{
    if (!place->is_seen && !atomic_exchange(&place->is_seen, true))
        while (!atomic_compare_exchange_weak(&seen, &place->next_seen, place))
            continue;
}

struct frame frame_at(struct place *place)
{
    mark_seen(place);
    return (struct frame){.offset = (uintptr_t)place, .module = module_number};
}

static void encode(struct prof_encoding *encoding)
{
    struct writer *out = encoding->out;
    size_t section = format_begin_section(out, SECTION_JIT_PLACES);
    format_put_number(out, identity);
    for (const struct place *place = seen; place; place = place->next_seen) {
        if (!place->method)
            continue;
        format_put_number(out, (uintptr_t)place);
        size_t count = 0;
        for (const struct place *each = place; each; each = each->caller)
            count++;
        format_put_number(out, count);
        for (const struct place *each = place; each; each = each->caller) {
            const struct method *method = each->method;
            format_put_text(out, method->name);
            format_put_text(out, method->file);
            FORMAT_PUT_NUMBERS(out, method->line, each->line);
        }
    }
    format_end_section(out, section);
}

bool places_start(void (*rewrite)(struct unwinder *, pid_t, struct stack *), const char *module)
{
    static struct prof_part part = {.encode = encode};
    if (!profrt_add_rewriter(rewrite, module, &module_number))
        return false;
    profrt_has_virtual_machine = true;
    identity = profrt_process.identity;
    memory = mmap(NULL, MOST_BYTES, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    used = memory == MAP_FAILED ? MOST_BYTES : 0;
    profrt_start_part(&part);
    return true;
}
