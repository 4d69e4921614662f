/* Puts a hook in place of a shared library's function, in a process that is already running. So a
   tracker needs no rebuild and no preloading, and costs nothing until it is turned on. */
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

#pragma GCC visibility push(hidden)

enum rebinding_flag {
    REBIND_WITH_FIRST = 1, /* only if the library that defines the list's first name defines it */
    REBIND_IN_TABLES = 2,  /* also in that library's own tables of function pointers */
};

struct rebinding {
    const char *name;
    void *hook;
    void *original; /* the address of a function pointer, which is set before the hook can run */
    unsigned flags;

    /* Results. A name that is an alias of an earlier one shares that one's hook. */
    bool is_bound;
    bool is_in_program; /* the executable has a definition of its own, which is left alone */
};

/* For a function with a hook_NAME and a real_NAME. */
#define REBINDING(name, flags)                                \
    {                                                         \
#name, hook_##name, &real_##name, flags, false, false \
    }

/* Covers the libraries that are loaded now and those loaded later. Calls that a library makes to
   its own functions directly, not through the dynamic linker, are not seen. */
void profrt_rebind(struct rebinding *list, size_t count);

/* One loaded object's reference to a function of another. */
struct reference {
    const char *object, *symbol;
    bool is_weak;
    void *target;
};

/* Points each reference that exists now at what `choose` returns for it. */
void profrt_rebind_each(void *(*choose)(const struct reference *reference));

/* The same, with an object's references to its own functions. */
void profrt_rebind_all(void *(*choose)(const struct reference *reference));

ElfW(Sym) * profrt_dynamic_symbols(const struct dl_phdr_info *info, size_t *count);

/* Changes a word of a loaded object, even a read-only one. False if the system forbids it. */
bool profrt_overwrite(const struct dl_phdr_info *info, uintptr_t *word, uintptr_t value);

#pragma GCC visibility pop
