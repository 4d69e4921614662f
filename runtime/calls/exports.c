#include "runtime/calls/exports.h"

#include "runtime/interpose/rebind.h"
#include "runtime/system/map.h"

/* By name as well as address, since memcpy and memmove may be one function. */
static struct prof_map entries, bodies;
static struct prof_map addresses; /* all of those, so that few names need be hashed */

static uint64_t key_of(const char *symbol, uintptr_t address)
{
    return profrt_pair_key(text_key(symbol), address);
}

static void remember(struct prof_map *map, uint64_t key, void *value)
{
    void **kept = profrt_map_obtain(map, key, sizeof value);
    if (kept)
        *kept = value;
}

void redirect_export(const struct dl_phdr_info *holder, const struct symbol *symbol, uintptr_t body,
                     void *entry)
{
    ElfW(Sym) changed = *symbol->dynamic;
    changed.st_info = ELF64_ST_INFO(ELF64_ST_BIND(changed.st_info), STT_FUNC);
    uintptr_t first_word;
    memcpy(&first_word, &changed, sizeof first_word);
    if (!profrt_overwrite(holder, &symbol->dynamic->st_value, (uintptr_t)entry - holder->dlpi_addr))
        return;
    if (symbol->is_indirect)
        profrt_overwrite(holder, (uintptr_t *)symbol->dynamic, first_word);
    if (body) {
        profrt_map_keep(&addresses, site_finish_key(body), entry);
        profrt_map_keep(&addresses, site_finish_key((uintptr_t)entry), entry);
        remember(&entries, key_of(symbol->name, body), entry);
        remember(&bodies, key_of(symbol->name, (uintptr_t)entry), (void *)body);
    }
}

static void *choose(const struct reference *reference)
{
    if (!profrt_map_find(&addresses, site_finish_key((uintptr_t)reference->target)))
        return reference->target;
    const struct prof_map *map = profrt_library_is_ours(reference->object) ? &bodies : &entries;
    void **other = profrt_map_find(map, key_of(reference->symbol, (uintptr_t)reference->target));
    return other ? *other : reference->target;
}

void redirect_references(void)
{
    profrt_rebind_all(choose);
}
