#include "runtime/sampling/rewriters.h"

#include "runtime/ranks/ranks.h"
#include "runtime/record/identity.h"
#include "runtime/record/settings.h"
#include "runtime/system/text.h"

bool profrt_add_rewriter(void (*rewrite)(struct unwinder *, pid_t, struct stack *),
                         const char *name, uint32_t *module)
{
    if (rewrite_stack || !profrt_settings.sampling || profrt_settings.sampling_rate <= 0 ||
        !profrt_rank_has_detail())
        return false;
    struct module *added = (struct module *)module_add_named(name);
    if (added) {
        profrt_format(added->build_id, sizeof added->build_id, "%016lx", profrt_process.identity);
        *module = added->number;
        rewrite_stack = rewrite;
    }
    return added;
}

uint32_t profrt_module_number(struct unwinder *unwinder, const void *address)
{
    const struct module *module =
        module_at(&unwinder->memory, (uintptr_t)address, unwinder->own_rules);
    return module ? module->number : UINT32_MAX;
}
