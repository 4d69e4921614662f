#include "runtime/record/metadata.h"

#include <stdatomic.h>
#include <string.h>

#include "runtime/probe/site.h"
#include "runtime/system/arena.h"
#include "runtime/system/lock.h"
#include "runtime/system/map.h"
#include "runtime/system/text.h"

enum {
    MOST_WARNINGS = 32
};

struct fact {
    struct fact *_Atomic next;
    const char *name;
    /* Values alternate between two buffers, so a snapshot sees a whole one and a fact that is set
       in every iteration takes no more memory. */
    char *_Atomic value;
    char *spare;
    size_t value_capacity, spare_capacity;
    enum metadata_scope scope;
};

static struct fact *_Atomic first;
static struct fact *_Atomic *tail = &first;
static struct prof_map by_name;

static struct fact *find_or_add(const char *name)
{
    uint64_t key = text_key(name);
    struct fact *fact = profrt_map_find(&by_name, key);
    if (fact)
        return fact;
    fact = profrt_allocate(sizeof *fact);
    if (!fact || !(fact->name = profrt_copy_text(name, strlen(name))) ||
        !profrt_map_add(&by_name, key, fact))
        return NULL;
    *tail = fact;
    tail = &fact->next;
    return fact;
}

void profrt_metadata_set(const char *name, const char *value, enum metadata_scope scope)
{
    size_t size = strlen(value) + 1;
    profrt_lock();
    struct fact *fact = find_or_add(name);
    if (fact) {
        size_t capacity = size <= fact->spare_capacity ? fact->spare_capacity : 2 * size;
        char *buffer = size <= fact->spare_capacity ? fact->spare : profrt_allocate(capacity);
        if (buffer) {
            fact->scope = scope;
            fact->spare = atomic_exchange(&fact->value, memcpy(buffer, value, size));
            fact->spare_capacity = fact->value_capacity;
            fact->value_capacity = capacity;
        }
    }
    profrt_unlock();
}

void profrt_metadata_add_warning(const char *message)
{
    static atomic_uint count;
    unsigned number = ++count;
    char name[32];
    if (number <= MOST_WARNINGS)
        profrt_metadata_set(profrt_format(name, sizeof name, "warning %u", number), message,
                            METADATA_OF_PROCESS);
}

void profrt_metadata_encode(struct writer *out, unsigned scopes)
{
    size_t section = format_begin_section(out, SECTION_METADATA);
    for (const struct fact *fact = first; fact; fact = fact->next) {
        const char *value = fact->value;
        if (value && (fact->scope & scopes)) {
            format_put_text(out, fact->name);
            format_put_bytes(out, value, strlen(value));
            format_put_text(out, "");
        }
    }
    format_end_section(out, section);
}
