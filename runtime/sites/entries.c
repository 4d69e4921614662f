/* The rarer ways into a site; see runtime/probe/probe.h. */
#include "runtime/api/instances.h"
#include "runtime/core/measure.h"

enum {
    MOST_OPEN_TAIL_CALLS = 256
};

static __thread prof_frame handed;
__thread const void *volatile __prof_giver; /* its node; NULL once the frame has been taken */

void __prof_hand_over(unsigned long frame)
{
    handed = frame;
    __prof_giver = profrt_current;
}

unsigned long __prof_take_over(__prof_count *count, unsigned long key, const char *descriptor)
{
    prof_frame inherited = 0;
    if (__prof_giver && __prof_giver == profrt_current) {
        inherited = handed;
        __prof_giver = NULL;
    }
    if (count && *count >= 0)
        return inherited;
    prof_frame own =
        profrt_start_site(count, key, profrt_name_by_descriptor, descriptor, __builtin_dwarf_cfa());
    return inherited ? inherited | (own & FRAME_TIMED) : own;
}

unsigned long __prof_before_tail_call(unsigned long frame)
{
    if (profrt_open_tail_calls < MOST_OPEN_TAIL_CALLS) {
        profrt_open_tail_calls += !(frame & FRAME_IN_TAIL_CALL);
        return frame | FRAME_IN_TAIL_CALL;
    }
    __prof_exit(frame);
    return 0;
}

unsigned long __prof_reenter(unsigned long key, const char *descriptor)
{
    struct prof_node *parent = profrt_current_node(), *child = profrt_tree_find(parent, key);
    if (child == &profrt_no_node || child->thread != profrt_this_thread) {
        prof_frame frame = __prof_enter(key, descriptor);
        child = profrt_current_node();
        if (child->key == key) {
            child->calls -= child->calls > 0;
            child->stack = (uintptr_t)__builtin_dwarf_cfa();
        }
        return frame;
    }
    child->stack = (uintptr_t)__builtin_dwarf_cfa();
    if (child->flags & NODE_UNTIMED) {
        profrt_current = child;
        return (prof_frame)parent;
    }
    profrt_move_to(child->thread, child);
    return (prof_frame)parent | FRAME_TIMED;
}

unsigned long __prof_enter_dynamic(unsigned long key, const char *descriptor)
{
    (void)key;
    const struct prof_region *stem =
        profrt_thread() ? profrt_region_of_descriptor(descriptor) : NULL;
    return profrt_enter_instance(stem && !stem->excluded ? stem : NULL);
}
