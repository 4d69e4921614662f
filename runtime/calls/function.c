#include "runtime/calls/function.h"

#include <sys/auxv.h>

#include "runtime/system/map.h"

struct function *_Atomic all_functions;

struct function *function_record(const struct prof_module *module, const char *symbol,
                                 uintptr_t address)
{
    static struct prof_map known;
    static struct function *_Atomic *tail = &all_functions;
    uint64_t module_key = profrt_pair_key(text_key(module->path), text_key(module->build_id));
    /* An indirect function's address may lie in another module. */
    uintptr_t offset = profrt_module_holds(module, (void *)address) ? address - module->bias : 0;
    uint64_t key = profrt_pair_key(profrt_pair_key(module_key, offset), text_key(symbol));
    if (known.count == MOST_FUNCTIONS)
        return NULL;
    size_t count = known.count;
    struct function *function = profrt_map_obtain(&known, key, sizeof *function);
    if (!function)
        return NULL;
    function->module = module;
    function->address = address;
    if (known.count > count) {
        function->index = (uint32_t)count;
        function->is_silent = true;
        *tail = function;
        tail = &function->next;
    }
    return function;
}

uintptr_t resolve_indirect(const struct function *function)
{
    return ((uintptr_t(*)(unsigned long))function->address)(getauxval(AT_HWCAP));
}
