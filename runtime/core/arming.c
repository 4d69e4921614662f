#include "runtime/core/arming.h"

#include "runtime/core/lock.h"
#include "runtime/core/pause.h"

/* The nodes with something to undo. The list ends in no NULL, so a link also says that one is in
 * it. */
static struct prof_node *armed = &profrt_no_node;

static void add_to_list(struct prof_node *node)
{
    if (!node->next_armed) {
        node->next_armed = armed;
        armed = node;
    }
}

static intptr_t words_between(const struct prof_node *caller, const struct prof_node *node)
{
    return ((intptr_t)node - (intptr_t)caller) / (intptr_t)sizeof(unsigned long);
}

/* A shortcut is never reassigned, because a probe that a signal has interrupted may be using it. */
static bool can_add_shortcut(struct prof_node *caller, const struct prof_node *node)
{
    if (!caller)
        return false;
    const struct __prof_shortcut *shortcut = profrt_shortcut(caller, node->key);
    intptr_t distance = words_between(caller, node);
    return !shortcut->__tag && distance == (int)distance &&
           (!shortcut->__calls || shortcut->__distance == distance);
}

void profrt_arm(struct prof_node *caller, struct prof_node *node)
{
    if (node->head.__counted_key && !can_add_shortcut(caller, node))
        return;
    profrt_lock();
    if (!profrt_pauses.active) {
        node->head.__counted_key = node->key;
        add_to_list(node);
        if (can_add_shortcut(caller, node)) {
            struct __prof_shortcut *shortcut = profrt_shortcut(caller, node->key);
            shortcut->__distance = (int)words_between(caller, node);
            shortcut->__tag = (unsigned)(node->key >> 32);
            add_to_list(caller);
        }
    }
    profrt_unlock();
}

void profrt_disarm_all(void)
{
    while (armed != &profrt_no_node) {
        struct prof_node *node = armed;
        armed = node->next_armed;
        node->next_armed = NULL;
        node->head.__counted_key = 0;
        for (int i = 0; i < PROF_SHORTCUTS; i++)
            node->head.__shortcuts[i].__tag = 0;
    }
}
