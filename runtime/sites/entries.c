/* The rarer ways into a site; see runtime/probe/entries.h. */
#include "runtime/probe/entries.h"

#include "runtime/api/instances.h"
#include "runtime/core/measure.h"

__thread int __prof_open_tails;

static __thread struct {
    prof_frame frame;
    const struct __prof_node *volatile giver; /* NULL once the frame has been taken */
} handed;

void __prof_hand_over(unsigned long frame)
{
    handed.frame = frame;
    handed.giver = __prof_current;
}

unsigned long __prof_take_over(unsigned long key, const char *descriptor)
{
    if (handed.giver != __prof_current)
        return __prof_enter(key, descriptor);
    prof_frame inherited = handed.frame;
    handed.giver = NULL;
    return inherited | (__prof_enter(key, descriptor) & FRAME_TIMED);
}

unsigned long __prof_reenter(unsigned long key, const char *descriptor)
{
    struct prof_node *parent = profrt_current_node(), *child = profrt_tree_find(parent, key);
    if (child == &profrt_no_node || child->thread != profrt_this_thread) {
        prof_frame frame = __prof_enter(key, descriptor);
        child = profrt_current_node();
        if (child->key == key && child->head.__calls)
            child->head.__calls--;
        return frame;
    }
    if (child->flags & NODE_UNTIMED) {
        __prof_current = &child->head;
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
