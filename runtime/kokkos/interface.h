/* What Kokkos looks up in a tool, from version 3.4 on. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct kokkos_space {
    char name[64]; /* not terminated if it is full */
};

struct kokkos_actions {
    void (*fence)(uint32_t device);
    void (*unused[31])(void);
};

struct kokkos_settings {
    bool requires_global_fencing;
};

typedef void kokkos_begin(const char *label, uint32_t device, uint64_t *id);
typedef void kokkos_end(uint64_t id);
typedef void kokkos_named(const char *name);
typedef void kokkos_plain(void);
typedef void kokkos_data(struct kokkos_space space, const char *label, const void *address,
                         uint64_t size);
typedef void kokkos_copy(struct kokkos_space to_space, const char *to, const void *to_address,
                         struct kokkos_space from_space, const char *from, const void *from_address,
                         uint64_t size);
typedef void kokkos_new_section(const char *name, uint32_t *id);
typedef void kokkos_section(uint32_t id);
typedef void kokkos_provide(uint32_t count, struct kokkos_actions actions);
typedef void kokkos_request(uint32_t count, struct kokkos_settings *settings);

/* X(type, name after kokkosp_) */
#define MEASURED_CALLBACKS(X)                             \
    X(kokkos_begin, begin_parallel_for)                   \
    X(kokkos_begin, begin_parallel_reduce)                \
    X(kokkos_begin, begin_parallel_scan)                  \
    X(kokkos_begin, begin_fence)                          \
    X(kokkos_end, end_parallel_for)                       \
    X(kokkos_end, end_parallel_reduce)                    \
    X(kokkos_end, end_parallel_scan)                      \
    X(kokkos_end, end_fence)                              \
    X(kokkos_named, push_profile_region)                  \
    X(kokkos_plain, pop_profile_region)                   \
    X(kokkos_named, profile_event)                        \
    X(kokkos_copy, begin_deep_copy)                       \
    X(kokkos_plain, end_deep_copy)                        \
    X(kokkos_data, allocate_data)                         \
    X(kokkos_data, deallocate_data)                       \
    X(kokkos_new_section, create_profile_section)         \
    X(kokkos_section, start_profile_section)              \
    X(kokkos_section, stop_profile_section)               \
    X(kokkos_provide, provide_tool_programming_interface) \
    X(kokkos_request, request_tool_settings)

#define OTHER_CALLBACKS(X)     \
    X(init_library)            \
    X(finalize_library)        \
    X(parse_args)              \
    X(print_help)              \
    X(declare_metadata)        \
    X(destroy_profile_section) \
    X(dual_view_sync)          \
    X(dual_view_modify)        \
    X(declare_input_type)      \
    X(declare_output_type)     \
    X(request_values)          \
    X(begin_context)           \
    X(end_context)             \
    X(declare_optimization_goal)

#define X(type, name) __attribute__((visibility("default"))) type kokkosp_##name;
MEASURED_CALLBACKS(X)
#undef X
