/* The allocator's functions. new and ALLOCATE call malloc, and are counted there. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/auxv.h>

#include "runtime/core/part.h"
#include "runtime/interpose/callers.h"
#include "runtime/interpose/rebind.h"
#include "runtime/memory/heap.h"
#include "runtime/memory/leaks.h"
#include "runtime/memory/maps.h"
#include "runtime/memory/resident.h"
#include "runtime/record/settings.h"
#include "runtime/record/warning.h"
#include "runtime/system/module.h"
#include "runtime/system/text.h"

#define HOOK_INLINE static inline __attribute__((always_inline))

/* One of the allocator's functions may call another. The innermost counts, so each hook notes the
   number of allocations before its call, and records only if that has not changed. */
#define RECORDED(call, size)                                                       \
    ({                                                                             \
        uint64_t before = profrt_heap_thread.allocations;                          \
        void *allocated = (call);                                                  \
        if (LIKELY(allocated && before == profrt_heap_thread.allocations))         \
            heap_note_allocation(allocated, size,                                  \
                                 is_outside_program(__builtin_return_address(0))); \
        allocated;                                                                 \
    })

/* Before the real call, after which another thread may be given the address. */
HOOK_INLINE struct block take_block(void *address)
{
    struct block *entry = address ? shadow_find((uintptr_t)address) : NULL, block = {0};
    if (LIKELY(entry && entry->site)) {
        block = *entry;
        *entry = (struct block){0};
        if (UNLIKELY(block.size >= LARGE_BLOCK))
            profrt_heap_note_touches((uintptr_t)address, block);
    }
    return block;
}

/* Up to three words go through, which covers every form in the lists below. */
#define ALLOCATOR(name, size)                              \
    static void *(*real_##name)(size_t, size_t, size_t);   \
    static void *hook_##name(size_t a, size_t b, size_t c) \
    {                                                      \
        return RECORDED(real_##name(a, b, c), size);       \
    }

#define DEALLOCATOR(name)                                      \
    static void (*real_##name)(void *, size_t, size_t);        \
    static void hook_##name(void *address, size_t b, size_t c) \
    {                                                          \
        struct block block = take_block(address);              \
        real_##name(address, b, c);                            \
        if (LIKELY(block.site))                                \
            heap_note_free(block);                             \
    }

/* clang-format off */
/* X(name, the argument that is its size) */
#define C_ALLOCATORS(X) \
    X(malloc, a) X(calloc, a * b) X(memalign, b) X(aligned_alloc, b) X(valloc, a) X(pvalloc, a)
#define C_DEALLOCATORS(X) X(free) X(free_sized) X(free_aligned_sized)

/* A replacement such as jemalloc serves these itself. */
#define FORMS_OF_NEW(X, stem)                                                  \
    X(stem##m, a) X(stem##mRKSt9nothrow_t, a) X(stem##mSt11align_val_t, a)     \
    X(stem##mSt11align_val_tRKSt9nothrow_t, a)
#define FORMS_OF_DELETE(X, stem)                                               \
    X(stem##Pv) X(stem##Pvm) X(stem##PvRKSt9nothrow_t) X(stem##PvSt11align_val_t) \
    X(stem##PvmSt11align_val_t) X(stem##PvSt11align_val_tRKSt9nothrow_t)

/* Those, and the calls that jemalloc, mimalloc and tcmalloc add. A program may mix them with malloc
   and free. Their other names are aliases, which need no hook. */
#define FURTHER_ALLOCATORS(X) \
    FORMS_OF_NEW(X, _Znw) FORMS_OF_NEW(X, _Zna) X(mallocx, a) \
    X(strdup, strlen(allocated) + 1) X(strndup, strlen(allocated) + 1) \
    X(mi_malloc, a) X(mi_zalloc, a) X(mi_calloc, a * b) X(mi_mallocn, a * b) \
    X(mi_malloc_small, a) X(mi_zalloc_small, a) X(mi_malloc_aligned, a) X(mi_zalloc_aligned, a) \
    X(mi_calloc_aligned, a * b) X(mi_new, a) X(mi_new_aligned, a) X(mi_new_n, a * b) \
    X(tc_malloc_skip_new_handler, a)
#define FURTHER_DEALLOCATORS(X) \
    FORMS_OF_DELETE(X, _Zdl) FORMS_OF_DELETE(X, _Zda) X(dallocx) X(sdallocx) X(mi_free) \
    X(mi_cfree) X(mi_free_size) X(mi_free_aligned) X(mi_free_size_aligned) X(tc_free_sized)
#define FURTHER_RESIZERS(X) X(rallocx) X(mi_realloc) X(mi_realloc_aligned) X(mi_rezalloc)

C_ALLOCATORS(ALLOCATOR)
C_DEALLOCATORS(DEALLOCATOR)
FURTHER_ALLOCATORS(ALLOCATOR)
FURTHER_DEALLOCATORS(DEALLOCATOR)
/* clang-format on */

static int (*real_posix_memalign)(void **, size_t, size_t);
static int hook_posix_memalign(void **result, size_t alignment, size_t size)
{
    int error;
    RECORDED((error = real_posix_memalign(result, alignment, size)) ? NULL : *result, size);
    return error;
}

/* A free and an allocation, unless it fails and leaves the old block as it was. */
HOOK_INLINE void *finish_resize(void *old, struct block block, void *moved, size_t size)
{
    if (block.site && !moved && size)
        *shadow_find((uintptr_t)old) = block;
    else if (block.site)
        heap_note_free(block);
    return moved;
}

#define RESIZER(name)                                                                      \
    static void *(*real_##name)(void *, size_t, size_t);                                   \
    static void *hook_##name(void *old, size_t size, size_t c)                             \
    {                                                                                      \
        struct block block = take_block(old);                                              \
        return RECORDED(finish_resize(old, block, real_##name(old, size, c), size), size); \
    }
RESIZER(realloc)
FURTHER_RESIZERS(RESIZER)

/* jemalloc's resize in place. It returns the usable size, which is too small if it has failed. */
static size_t (*real_xallocx)(void *, size_t, size_t, int);
static size_t hook_xallocx(void *address, size_t size, size_t extra, int flags)
{
    size_t usable = real_xallocx(address, size, extra, flags);
    if (usable >= size) {
        size_t wanted = extra < usable - size ? size + extra : usable;
        RECORDED(finish_resize(address, take_block(address), address, wanted), wanted);
    }
    return usable;
}

static void *(*real_reallocarray)(void *, size_t, size_t);
static void *hook_reallocarray(void *old, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes))
        return real_reallocarray(old, count, size);
    struct block block = take_block(old);
    return RECORDED(finish_resize(old, block, real_reallocarray(old, count, size), bytes), bytes);
}

#define PLAIN(name, ...) REBINDING(name, 0),
#define WITH_MALLOC(name, ...) REBINDING(name, REBIND_WITH_FIRST),
/* clang-format off */
static struct rebinding rebindings[] = {
    C_ALLOCATORS(PLAIN) C_DEALLOCATORS(PLAIN) PLAIN(posix_memalign) PLAIN(realloc)
    PLAIN(reallocarray) FURTHER_ALLOCATORS(WITH_MALLOC) FURTHER_DEALLOCATORS(WITH_MALLOC)
    FURTHER_RESIZERS(WITH_MALLOC) WITH_MALLOC(xallocx)
};
/* clang-format on */

/* The C library's blocks start at least 32 bytes apart; another allocator's may be 8. */
static unsigned grain_bits(void)
{
    void *allocator = dlsym(RTLD_DEFAULT, "malloc");
    Dl_info where;
    bool is_libc = dladdr(allocator, &where) && strstr(where.dli_fname, "/libc.so");
    return is_libc ? 5 : FINEST_GRAIN_BITS;
}

/* Used here by a name of its own, since a preloaded part's profrt_part would hide this one. */
static struct prof_part part;
extern struct prof_part profrt_part __attribute__((alias("part")));

static bool start(void)
{
    const struct prof_module *program = profrt_module_at((const void *)getauxval(AT_ENTRY));
    if (program)
        profrt_program_range =
            (struct address_range){program->start, program->end - program->start};
    if (!profrt_heap_start(&part.slot) || !profrt_shadow_start(grain_bits())) {
        profrt_warn_once_per_job("memory tracking is off: %s", profrt_error_text(ENOMEM));
        return false;
    }
    profrt_find_static_data();
    profrt_follow_callers();
    profrt_rebind(rebindings, sizeof rebindings / sizeof *rebindings);
    if (!rebindings->is_in_program)
        profrt_maps_start();
    if (!rebindings->is_bound)
        profrt_warn_once_per_job("the heap's figures are partial: this system does not let the "
                                 "allocator's entry be changed");
    else if (rebindings->is_in_program)
        profrt_warn_once_per_job("the program defines malloc itself, so the heap's figures cover "
                                 "only what it passes on to a shared library's allocator");
    return true;
}

static void forked(void)
{
    profrt_heap_forked();
    profrt_maps_forked();
    profrt_resident_forked();
}

static void list_events(const struct prof_thread *thread,
                        void (*add)(const struct prof_event *event, void *context), void *context)
{
    profrt_heap_list_events(thread, add, context);
    profrt_maps_list_events(thread, add, context);
}

static void finish_last(void)
{
    profrt_find_static_data();
    if (profrt_settings.track_leaks)
        profrt_record_leaks();
}

static struct prof_part part = {
    .start = start,
    .thread_starts = profrt_heap_thread_starts,
    .thread_ends = profrt_heap_thread_ends,
    .forked = forked,
    .watch = profrt_resident_watch,
    .finish_last = finish_last,
    .refresh = profrt_heap_refresh,
    .list_events = list_events,
    .encode = profrt_resident_encode,
};
