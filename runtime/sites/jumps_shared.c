/* A jump or an exception may also end in a library that has no probes, so the functions that they
   pass through are interposed. */
#include <dlfcn.h>
#include <setjmp.h>
#include <stddef.h>

#include "runtime/core/part.h"
#include "runtime/sites/jumps.h"

/* A jump buffer holds the stack pointer, scrambled with a key of the process's. */
#if defined(__x86_64__)
enum {
    STACK_WORD = 6,
    ROTATION = 17
};
#else
enum {
    STACK_WORD = 13,
    ROTATION = 0
};
#endif

static uintptr_t key;
static bool key_is_known;

static uintptr_t stack_word(const void *buffer)
{
    uintptr_t word = ((const uintptr_t *)buffer)[STACK_WORD];
    return word >> ROTATION | word << (-ROTATION & 63);
}

__attribute__((noinline)) static uintptr_t stack_pointer(void)
{
    __asm__ volatile("");
    return (uintptr_t)__builtin_dwarf_cfa();
}

__attribute__((noinline)) static uintptr_t find_key(void)
{
    jmp_buf buffer;
    (void)_setjmp(buffer);
    return stack_word(buffer) ^ stack_pointer();
}

__attribute__((noinline)) static uintptr_t find_key_deeper(void)
{
    volatile uintptr_t room[64];
    room[0] = find_key();
    return room[0];
}

typedef void jump_function(void *buffer, int value);

#define JUMP(name)                                                                  \
    static jump_function *next_##name;                                              \
    __attribute__((weak)) void jump_##name(void *buffer, int value) __asm__(#name); \
    void jump_##name(void *buffer, int value)                                       \
    {                                                                               \
        if (key_is_known)                                                           \
            profrt_unwind_to(stack_word(buffer) ^ key);                             \
        (next_##name ?: (jump_function *)dlsym(RTLD_NEXT, #name))(buffer, value);   \
    }

#define JUMPS(X) X(longjmp) X(_longjmp) X(siglongjmp) X(__longjmp_chk)
JUMPS(JUMP)

/* A library with another layout gives two different keys, and then its jumps are not followed. */
static bool start(void)
{
#define FIND(name) next_##name = (jump_function *)dlsym(RTLD_NEXT, #name);
    JUMPS(FIND)
    key = find_key();
    key_is_known = key == find_key_deeper();
    return false;
}

static struct prof_part jumps = {.start = start};
PROFRT_BUILT_IN_PART(jumps);

typedef void *catch_function(void *exception);

static void *symbol_seen_from(const void *address, const char *name)
{
    Dl_info place;
    void *module =
        dladdr(address, &place) ? dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *symbol = module ? dlsym(module, name) : NULL;
    if (module)
        dlclose(module);
    return symbol;
}

/* A plug-in's C++ library may be in no scope but its own. It is the one that will end the catch. */
static catch_function *next_begin_catch(const void *caller)
{
    static catch_function *_Atomic global;
    if (!global)
        global = (catch_function *)dlsym(RTLD_NEXT, "__cxa_begin_catch");
    if (global)
        return global;
    return (catch_function *)symbol_seen_from(symbol_seen_from(caller, "__cxa_end_catch"),
                                              "__cxa_begin_catch");
}

__attribute__((weak)) catch_function __cxa_begin_catch;

void *__cxa_begin_catch(void *exception)
{
    profrt_unwind_to((uintptr_t)__builtin_dwarf_cfa());
    return next_begin_catch(__builtin_return_address(0))(exception);
}
