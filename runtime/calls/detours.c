#include "runtime/calls/detours.h"

#include <string.h>

#include "runtime/calls/returns.h"
#include "runtime/format/pages.h"
#include "runtime/format/search.h"
#include "runtime/system/arena.h"

enum {
    LOWEST_ADDRESS = 0x10000,
    PLACES_TRIED = 256,
};

/* Signal handlers read the list at any time, so its entries stay, and are used again. */
static struct installed {
    struct installed *next;
    const void *segments; /* the library's; NULL once it is unloaded */
    uintptr_t start;
    _Atomic size_t size;
    struct writer landmarks;
} * _Atomic installed;

static uintptr_t page_mask(void)
{
    return -(uintptr_t)getpagesize();
}

static bool map_at(struct detours *detours, const struct prof_module *module, uintptr_t hint,
                   size_t size)
{
    long address = syscall(SYS_mmap, hint, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0L);
    if (address == -1)
        return false;
    uintptr_t low = (uintptr_t)address, high = low + size;
    if ((high > module->end ? high : module->end) - (low < module->start ? low : module->start) <
        patch_reach) {
        *detours =
            (struct detours){.start = (uint8_t *)low, .at = (uint8_t *)low, .end = (uint8_t *)high};
        return true;
    }
    pages_free((void *)address, size);
    return false;
}

/* Below the module if possible, and else as far above as will do, since the heap grows there. */
bool detours_open(struct detours *detours, const struct prof_module *module, size_t count)
{
    size_t size =
        (count * USUAL_ENTRY_SIZE + (size_t)8 * LONGEST_ENTRY + ~page_mask()) & page_mask();
    size_t step = patch_reach / PLACES_TRIED;
    uintptr_t start = module->start & page_mask();
    for (size_t i = 0; i < PLACES_TRIED && start >= LOWEST_ADDRESS + size + i * step; i++)
        if (map_at(detours, module, start - size - i * step, size))
            return true;
    for (size_t i = PLACES_TRIED - 1; i; i--)
        if (map_at(detours, module, start + i * step, size))
            return true;
    /* Only a function that is patched in place needs its detour near. */
    return map_at(detours, &(struct prof_module){.start = UINTPTR_MAX}, 0, size);
}

/* Other threads may be running the code, so it stays executable. */
static bool protect_code(const struct library *library, int also)
{
    FOR_EACH_SEGMENT (segment, &library->info) {
        uintptr_t start = library->info.dlpi_addr + segment->p_vaddr, page = start & page_mask();
        int protection = PROT_READ | PROT_EXEC | (segment->p_flags & PF_W ? PROT_WRITE : also);
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X &&
            syscall(SYS_mprotect, page, start + segment->p_memsz - page, protection))
            return false;
    }
    return true;
}

/* In one store where the bytes share a word, so that no thread sees half of an instruction. */
static void make_edit(const struct edit *edit)
{
    size_t lead = (uintptr_t)edit->place % sizeof(uint64_t);
    uint64_t *word = (uint64_t *)(edit->place - lead), value = *word;
    if (lead + edit->size > sizeof value) {
        memcpy((void *)edit->place, edit->bytes, edit->size);
    } else {
        memcpy((char *)&value + lead, edit->bytes, edit->size);
        __atomic_store_n(word, value, __ATOMIC_RELEASE);
    }
    __builtin___clear_cache((char *)edit->place, (char *)edit->place + edit->size);
}

static bool publish(const struct detours *detours, const struct library *library)
{
    struct installed *entry = installed;
    while (entry && entry->segments)
        entry = entry->next;
    if (!entry && (entry = profrt_allocate(sizeof *entry))) {
        entry->next = installed;
        installed = entry;
    }
    if (!entry)
        return false;
    entry->segments = library->info.dlpi_phdr;
    entry->start = (uintptr_t)detours->start;
    entry->landmarks = detours->landmarks;
    entry->size = (size_t)(detours->end - detours->start);
    return true;
}

bool detours_install(struct detours *detours, const struct library *library)
{
    size_t size = (size_t)(detours->end - detours->start);
    __builtin___clear_cache((char *)detours->start, (char *)detours->at);
    bool has_edits = detours->edits.size;
    bool is_ready = !detours->edits.failed && !detours->landmarks.failed &&
                    !syscall(SYS_mprotect, detours->start, size, PROT_READ | PROT_EXEC) &&
                    (!has_edits || protect_code(library, PROT_WRITE)) && publish(detours, library);
    const struct edit *edits = (const struct edit *)detours->edits.bytes;
    for (size_t i = 0; is_ready && i < detours->edits.size / sizeof *edits; i++)
        make_edit(&edits[i]);
    if (has_edits)
        protect_code(library, 0);
    format_writer_free(&detours->edits);
    if (!is_ready) {
        format_writer_free(&detours->landmarks);
        pages_free(detours->start, size);
    }
    return is_ready;
}

void detours_remove(const void *segments)
{
    for (struct installed *entry = installed; entry; entry = entry->next) {
        if (entry->segments == segments) {
            size_t size = entry->size;
            entry->size = 0;
            entry->segments = NULL;
            pages_free((void *)entry->start, size);
            format_writer_free(&entry->landmarks);
        }
    }
}

struct code_range undo_detour(uintptr_t *counter, uintptr_t *stack_pointer)
{
    if (is_return_stub(*counter)) {
        const struct function *function = function_behind(*counter);
        *stack_pointer += pushed_in_return_stub(*counter);
        *counter = *return_address_of(*counter);
        return function ? (struct code_range){function->address, function->size}
                        : (struct code_range){0};
    }
    for (const struct installed *entry = installed; entry; entry = entry->next) {
        uintptr_t offset = *counter - entry->start;
        if (offset >= entry->size)
            continue;
        const struct landmark *landmarks = (const struct landmark *)entry->landmarks.bytes;
        size_t count = COUNT_WHILE(i, entry->landmarks.size / sizeof *landmarks,
                                   landmarks[i].offset <= offset);
        if (count) {
            *counter = landmarks[count - 1].counter;
            *stack_pointer += landmarks[count - 1].pushed;
        }
        break;
    }
    return (struct code_range){0};
}
