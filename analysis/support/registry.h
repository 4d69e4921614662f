/* Lists that the linker gathers, so that a command, a format or a view is one self-contained file.
   The list of `struct command` is named `command`; its order is that of the files' names. */
#pragma once

#if __has_attribute(no_reorder)
#define IN_SOURCE_ORDER __attribute__((no_reorder))
#else
#define IN_SOURCE_ORDER
#endif

#define REGISTER(type, entry)                                          \
    static const struct type *const registered_##entry IN_SOURCE_ORDER \
        __attribute__((used, section("registry_" #type))) = &(entry)

#define DECLARE_REGISTRY(type)                                                       \
    extern const struct type *const __start_registry_##type[] __attribute__((weak)); \
    extern const struct type *const __stop_registry_##type[] __attribute__((weak))

#define FOR_EACH_REGISTERED(type, entry)                                         \
    for (const struct type *const *entry##_at = __start_registry_##type, *entry; \
         entry##_at < __stop_registry_##type && ((entry) = *entry##_at); entry##_at++)
