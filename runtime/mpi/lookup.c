#include "runtime/mpi/lookup.h"

#include <link.h>
#include <stdatomic.h>
#include <stddef.h>

typedef void *symbol_finder(void *library, const char *symbol);

#if defined(__x86_64__)
#define VERSION_OF_DLSYM "GLIBC_2.2.5"
#else
#define VERSION_OF_DLSYM "GLIBC_2.17"
#endif

/* This runs before the sanitizers have started, so it calls nothing that they replace. Where only
   a library needs this one, the C library comes before it. */
static symbol_finder *hidden_dlsym(void)
{
    static symbol_finder *_Atomic found;
    if (!found)
        found = (symbol_finder *)(dlvsym(RTLD_NEXT, "dlsym", VERSION_OF_DLSYM)
                                      ?: dlvsym(RTLD_DEFAULT, "dlsym", VERSION_OF_DLSYM));
    return found;
}

/* Not a tail call, which would make RTLD_NEXT start from this function's caller. */
void *real_dlsym(void *library, const char *symbol)
{
    void *volatile address = hidden_dlsym()(library, symbol);
    return address;
}

Dl_info object_at(const void *address)
{
    Dl_info object = {0};
    dladdr(address, &object);
    return object;
}

bool is_own(const void *address)
{
    extern const char __ehdr_start[] __attribute__((visibility("hidden")));
    extern const char __etext[] __attribute__((visibility("hidden")));
    return (const char *)address >= __ehdr_start && (const char *)address < __etext;
}

void *find_in(const char *path, const char *symbol)
{
    void *library = path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *address = library ? real_dlsym(library, symbol) : NULL;
    if (library)
        dlclose(library);
    return address;
}

struct search {
    size_t skipped;
    const char *path;
};

static int take_path(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    search->path = object->dlpi_name;
    return !search->skipped--;
}

/* An interpreter loads MPI with RTLD_LOCAL, out of sight of RTLD_NEXT. */
void *find_next(const char *symbol)
{
    void *address = real_dlsym(RTLD_NEXT, symbol);
    for (size_t i = 1; !address; i++) {
        struct search search = {.skipped = i};
        if (!dl_iterate_phdr(take_path, &search))
            break;
        address = find_in(search.path, symbol);
        address = is_own(address) ? NULL : address;
    }
    return address;
}

__attribute__((noinline)) static void *find_mpi_routine(void *library, const char *symbol)
{
    void *wanted = real_dlsym(library, symbol);
    if (!wanted)
        return NULL;
    void *next = find_next(symbol), *own = find_in(object_at(hidden_dlsym).dli_fname, symbol);
    dlerror();
    if (is_own(wanted) && !next)
        return real_dlsym(RTLD_NEXT, symbol); /* for its error */
    /* A library that adapts one MPI to another must get the other's routines, and not ours. */
    return wanted == next && is_own(own) ? own : wanted;
}

/* Python's ctypes, Julia and others ask MPI's own library for each routine, and are given ours.
   Any other request goes on by a jump, because its answer depends on who asks. */
__attribute__((visibility("default"))) void *dlsym(void *library, const char *symbol)
{
    bool is_mpi = (symbol[0] | 0x20) == 'm' && (symbol[1] | 0x20) == 'p' &&
                  (symbol[2] | 0x20) == 'i' && symbol[3] == '_';
    if (is_mpi && library != RTLD_NEXT && library != RTLD_DEFAULT)
        return find_mpi_routine(library, symbol);
    return hidden_dlsym()(library, symbol);
}
