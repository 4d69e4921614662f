/* Caliper's marks as timers. Caliper has no interface by which an outside tool is loaded, so we
   stand in for the functions behind its macros, and call each of them as well. */
#include "runtime/api/ranges.h"
#include "runtime/attach/attach.h"
#include "runtime/interpose/rebind.h"

enum {
    CALI_ATTR_NESTED = 256 /* an attribute whose values are regions */
};

/* Caliper keeps a stack for each of these, and so they own the ranges. */
static const char regions, phases, communications;

static void push(const char *owner, const char *name)
{
    profrt_push_range(owner, profrt_range_timer(owner == &phases ? KIND_PHASE : KIND_TIMER, name));
}

#define NAMED_MARK(what, owner)                                                                 \
    static void (*real_cali_begin_##what)(const char *), (*real_cali_end_##what)(const char *); \
    static void hook_cali_begin_##what(const char *name)                                        \
    {                                                                                           \
        real_cali_begin_##what(name);                                                           \
        push(&(owner), name);                                                                   \
    }                                                                                           \
    static void hook_cali_end_##what(const char *name)                                          \
    {                                                                                           \
        profrt_pop_range(&(owner));                                                             \
        real_cali_end_##what(name);                                                             \
    }
NAMED_MARK(region, regions)
NAMED_MARK(phase, phases)
NAMED_MARK(comm_region, communications)

/* A C++ object owns its range, since a loop's may be ended twice. */
#define CONSTRUCTOR(symbol)                                   \
    static void (*real_##symbol)(void *, const char *);       \
    static void hook_##symbol(void *object, const char *name) \
    {                                                         \
        real_##symbol(object, name);                          \
        push(object, name);                                   \
    }
#define ENDING(symbol)                      \
    static void (*real_##symbol)(void *);   \
    static void hook_##symbol(void *object) \
    {                                       \
        profrt_pop_range(object);           \
        real_##symbol(object);              \
    }
CONSTRUCTOR(_ZN4cali8FunctionC1EPKc)
ENDING(_ZN4cali8FunctionD1Ev)
CONSTRUCTOR(_ZN4cali15ScopeAnnotationC1EPKc)
ENDING(_ZN4cali15ScopeAnnotationD1Ev)
CONSTRUCTOR(_ZN4cali4LoopC1EPKc)
ENDING(_ZN4cali4Loop3endEv)
ENDING(_ZN4cali4LoopD1Ev)

/* C's loops are marked by an attribute's id, as all marks are in an older Caliper. */
static void (*real_cali_begin_string)(uint64_t, const char *), (*real_cali_end)(uint64_t);
static void (*real_cali_safe_end_string)(uint64_t, const char *);
static int (*real_cali_attribute_properties)(uint64_t);

/* It is here only to have the real one found. */
static int hook_cali_attribute_properties(uint64_t attribute)
{
    return real_cali_attribute_properties(attribute);
}

static void hook_cali_begin_string(uint64_t attribute, const char *name)
{
    real_cali_begin_string(attribute, name);
    if (real_cali_attribute_properties(attribute) & CALI_ATTR_NESTED)
        push((const char *)(attribute + 1), name);
}

static void hook_cali_end(uint64_t attribute)
{
    profrt_pop_range((const char *)(attribute + 1));
    real_cali_end(attribute);
}

static void hook_cali_safe_end_string(uint64_t attribute, const char *name)
{
    profrt_pop_range((const char *)(attribute + 1));
    real_cali_safe_end_string(attribute, name);
}

const char *profrt_attach(const char *variable)
{
    (void)variable;
    static struct rebinding marks[] = {
        REBINDING(cali_attribute_properties, 0),
        REBINDING(cali_begin_region, 0),
        REBINDING(cali_end_region, 0),
        REBINDING(cali_begin_phase, 0),
        REBINDING(cali_end_phase, 0),
        REBINDING(cali_begin_comm_region, 0),
        REBINDING(cali_end_comm_region, 0),
        REBINDING(cali_begin_string, REBIND_WITH_FIRST),
        REBINDING(cali_end, 0),
        REBINDING(cali_safe_end_string, 0),
        REBINDING(_ZN4cali8FunctionC1EPKc, 0),
        REBINDING(_ZN4cali8FunctionD1Ev, 0),
        REBINDING(_ZN4cali15ScopeAnnotationC1EPKc, 0),
        REBINDING(_ZN4cali15ScopeAnnotationD1Ev, 0),
        REBINDING(_ZN4cali4LoopC1EPKc, 0),
        REBINDING(_ZN4cali4Loop3endEv, 0),
        REBINDING(_ZN4cali4LoopD1Ev, 0),
    };
    static atomic_flag is_done = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_done))
        profrt_rebind(marks, sizeof marks / sizeof *marks);
    return NULL;
}
