/* OMPT knows a `target` construct only by an address, to which clang gives no line, and a variable
   not at all. The program tells LLVM's libomptarget both, so this stands before its entries. They
   take only integers and pointers. It is part of gpu.so. */
#include <dlfcn.h>
#include <limits.h>
#include <string.h>

#include "runtime/format/scan.h"
#include "runtime/gpu/records.h"
#include "runtime/interpose/rebind.h"
#include "runtime/openmp/target_constructs.h"
#include "runtime/system/loaded_elf.h"
#include "runtime/system/loader.h"
#include "runtime/system/text.h"

/* Its text is ";file;routine;line;column;;". */
struct location {
    int32_t unused[4];
    const char *text;
};

/* The entries before LLVM 15 take these from `count` on as arguments, one to a word. */
struct clauses {
    uint32_t version, count;
    void **bases, **addresses;
    const int64_t *sizes, *kinds;
    const char **names; /* each ";name;file;line;column;;"; NULL without debugging information */
};

static const char *name_variable(const void *data, const void *address, size_t *length)
{
    const struct clauses *clauses = data;
    for (uint32_t i = 0; clauses->names && i < clauses->count; i++) {
        const char *name = clauses->names[i];
        if (clauses->addresses[i] == address && name && *name++ == ';' &&
            !scan_has_prefix(name, "unknown;")) {
            *length = strcspn(name, ";");
            return name;
        }
    }
    return NULL;
}

__attribute__((noinline)) static void enter(enum target_kind kind, const struct location *location,
                                            const struct clauses *clauses, const char *caller)
{
    char file[PATH_MAX];
    struct offload_place place = {.address = caller - 1};
    const char *text = location && location->text ? location->text : "";
    const char *routine = *text ? strchr(text + 1, ';') : NULL;
    const char *line = routine ? strchr(routine + 1, ';') : NULL;
    if (line++ && (place.line = (uint32_t)scan_digits(&line, 10)))
        place.file = profrt_format(file, sizeof file, "%.*s", (int)(routine - text - 1), text + 1);
    gpu_records_start();
    profrt_offload.enter(&target_constructs[kind], place);
    offload_name_variables(name_variable, clauses);
}

/* A kernel's entry returns 0 if a device has run it. */
static int leave(enum target_kind kind, int result)
{
    if (kind == TARGET_KERNEL && !result && !gpu_records_cuda && !offload_has_devices())
        gpu_note_failure("OpenMP's kernels and copies are missing, because libomptarget did not "
                         "report them; that takes OMPT and LLVM 17 or later");
    profrt_offload.leave();
    return result;
}

static int (*real___tgt_target_kernel)(const struct location *, int64_t, int32_t, int32_t, void *,
                                       const struct clauses *);

static int hook___tgt_target_kernel(const struct location *location, int64_t device, int32_t teams,
                                    int32_t threads, void *kernel, const struct clauses *clauses)
{
    enter(TARGET_KERNEL, location, clauses, __builtin_return_address(0));
    return leave(TARGET_KERNEL,
                 real___tgt_target_kernel(location, device, teams, threads, kernel, clauses));
}

/* `head` and `tail` are the parameters before and after the clauses, and their arguments follow. */
#define UNPACKED(...) __VA_ARGS__
#define HOOK(name, kind, head, head_arguments, tail, tail_arguments)                               \
    static int (*real_##name)(const struct location *, UNPACKED head, uint32_t, void **, void **,  \
                              const int64_t *, const int64_t *, const char **, UNPACKED tail);     \
    static int hook_##name(const struct location *location, UNPACKED head, uint32_t count,         \
                           void **bases, void **addresses, const int64_t *sizes,                   \
                           const int64_t *kinds, const char **names, UNPACKED tail)                \
    {                                                                                              \
        const struct clauses clauses = {0, count, bases, addresses, sizes, kinds, names};          \
        enter(kind, location, &clauses, __builtin_return_address(0));                              \
        return leave(kind, real_##name(location, UNPACKED head_arguments, count, bases, addresses, \
                                       sizes, kinds, names, UNPACKED tail_arguments));             \
    }

#define DEPENDENCES int32_t n, void *list, int32_t other_n, void *other_list
#define DATA_HOOKS(name, kind)                                                                 \
    HOOK(__tgt_target_data_##name##_mapper, kind, (int64_t device), (device), (void *mappers), \
         (mappers))                                                                            \
    HOOK(__tgt_target_data_##name##_nowait_mapper, kind, (int64_t device), (device),           \
         (void *mappers, DEPENDENCES), (mappers, n, list, other_n, other_list))
#define KERNEL_HOOK(name, ...) \
    HOOK(name, TARGET_KERNEL, (int64_t device, void *kernel), (device, kernel), __VA_ARGS__)

DATA_HOOKS(begin, TARGET_ENTER_DATA)
DATA_HOOKS(end, TARGET_EXIT_DATA)
DATA_HOOKS(update, TARGET_UPDATE)
KERNEL_HOOK(__tgt_target_mapper, (void *mappers), (mappers))
KERNEL_HOOK(__tgt_target_teams_mapper, (void *mappers, int32_t teams, int32_t threads),
            (mappers, teams, threads))
KERNEL_HOOK(__tgt_target_nowait_mapper, (void *mappers, DEPENDENCES),
            (mappers, n, list, other_n, other_list))
KERNEL_HOOK(__tgt_target_teams_nowait_mapper,
            (void *mappers, int32_t teams, int32_t threads, DEPENDENCES),
            (mappers, teams, threads, n, list, other_n, other_list))

/* libomptarget joins OMPT by opening "libomp.so", which distributions keep off the library path.
   So it is given an empty library of that name, which leads to the one that is loaded. */
static void name_libomp(void)
{
    const char *path = profrt_part_path("libomp-alias");
    if (path && profrt_has_library((const char *const[]){"libomp.so.5", NULL}))
        dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    dlerror();
}

void profrt_hook_libomptarget(void)
{
    static struct rebinding list[] = {REBINDING(__tgt_target_kernel, 0),
                                      REBINDING(__tgt_target_mapper, 0),
                                      REBINDING(__tgt_target_nowait_mapper, 0),
                                      REBINDING(__tgt_target_teams_mapper, 0),
                                      REBINDING(__tgt_target_teams_nowait_mapper, 0),
                                      REBINDING(__tgt_target_data_begin_mapper, 0),
                                      REBINDING(__tgt_target_data_begin_nowait_mapper, 0),
                                      REBINDING(__tgt_target_data_end_mapper, 0),
                                      REBINDING(__tgt_target_data_end_nowait_mapper, 0),
                                      REBINDING(__tgt_target_data_update_mapper, 0),
                                      REBINDING(__tgt_target_data_update_nowait_mapper, 0)};
    name_libomp();
    profrt_rebind(list, sizeof list / sizeof *list);
}
