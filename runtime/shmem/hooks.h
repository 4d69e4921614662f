/* What the hooks that hooks.awk writes are made of. */
#pragma once

#include <shmem.h>

#include "runtime/interpose/rebind.h"
#include "runtime/shmem/calls.h"

#define HOOK(type, name, parameters, arguments, before, after)        \
    static type hook_##name parameters                                \
    {                                                                 \
        static struct prof_region *_Atomic region;                    \
        struct shmem_call made = {profrt_shmem_enter(&region, #name), \
                                  __builtin_return_address(0)};       \
        before;                                                       \
        type hooked_result = real_##name arguments;                   \
        after;                                                        \
        return hooked_result;                                         \
    }

#define HOOK_WITHOUT_RESULT(type, name, parameters, arguments, before, after) \
    static void hook_##name parameters                                        \
    {                                                                         \
        static struct prof_region *_Atomic region;                            \
        struct shmem_call made = {profrt_shmem_enter(&region, #name),         \
                                  __builtin_return_address(0)};               \
        before;                                                               \
        real_##name arguments;                                                \
        after;                                                                \
    }

#define HOOK_ALL(...)                                    \
    SHMEM_ENTRY void profrt_hook_shmem(void)             \
    {                                                    \
        static struct rebinding list[] = {__VA_ARGS__};  \
        profrt_rebind(list, sizeof list / sizeof *list); \
    }

/* From version 1.5 on, a context numbers the PEs as its team does. */
#if SHMEM_MAJOR_VERSION > 1 || SHMEM_MINOR_VERSION >= 5
#define PE_IN_WORLD(context, pe)                                                            \
    ({                                                                                      \
        shmem_team_t own_team;                                                              \
        (context) == SHMEM_CTX_DEFAULT || !real_shmem_ctx_get_team ||                       \
                real_shmem_ctx_get_team(context, &own_team) || own_team == SHMEM_TEAM_WORLD \
            ? (pe)                                                                          \
            : real_shmem_team_translate_pe(own_team, pe, SHMEM_TEAM_WORLD);                 \
    })
#else
#define PE_IN_WORLD(context, pe) (pe)
#endif
