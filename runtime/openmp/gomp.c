/* Measures libgomp's entry points. In a static program the linker's --wrap leads here. Otherwise
   each is exported as NAME@VERSION, a symbol that only the loader will bind to: a link still
   resolves against libgomp, keeps it under --as-needed, and fails as it would have. */
#include "runtime/openmp/gomp_bodies.h"
#include "runtime/openmp/gomp_tasks.h"

enum {
    TASKLOOP_NOGROUP = 1 << 11,
    TASKLOOP_REDUCES = 1 << 12,
    TASK_DETACHES = 1 << 13
};

static struct gomp_region begin_region(struct omp_thread *self, const struct gomp *gomp,
                                       gomp_body *body, void *data, enum construct share)
{
    return (struct gomp_region){.body = body,
                                .data = data,
                                .gomp = gomp,
                                .team = profomp_fork(self, (const void *)body),
                                .share = share};
}

/* Returns the node to go back to. A barrier ends a loop, sections or single. */
static inline struct prof_node *begin_wait(struct omp_thread *self, enum construct construct,
                                           const void *site)
{
    struct omp_member *member = self->member;
    if (construct == OMP_IMPLICIT_BARRIER && member->share)
        site = member->share_address;
    bool is_barrier = construct_cause(construct) == WAIT_BARRIER;
    return profomp_enter_under(self, is_barrier ? profomp_close_share(self) : profomp_current(self),
                               construct, site);
}

static inline void end_wait(struct omp_thread *self, enum construct construct,
                            struct prof_node *caller)
{
    struct omp_wait wait = profomp_wait(self);
    profrt_move_to(self->thread, caller);
    if (construct_cause(construct) == WAIT_BARRIER)
        profomp_note_barrier(self, wait);
}

/* libgomp is not told where a single ends: at the latest, where the next construct begins. */
static void decide_single(struct omp_thread *self, bool is_chosen, const void *site)
{
    if (is_chosen)
        profomp_open_share(self, OMP_SINGLE, site);
    else if (self->member->share)
        profrt_move_to(self->thread, profomp_close_share(self));
}

static atomic_bool locks_are_words;
static _Alignas(CACHE_LINE) atomic_uint lock_waiters;

/* Unless libgomp was built without futexes, a simple lock is one word, which goes from 0 to 1. The
   trial has room for the mutex that it would be otherwise. */
static void learn_lock_layout(const struct gomp *gomp)
{
    static atomic_bool is_known;
    if (is_known || gomp != profgomp_of_process)
        return;
    _Alignas(long) int trial[16] = {0}, taken[16] = {1};
    locks_are_words = gomp->omp_test_lock(trial) && !memcmp(trial, taken, sizeof trial);
    is_known = true;
}

static inline bool take_word_lock(atomic_int *lock)
{
    int free = 0;
    return locks_are_words && atomic_compare_exchange_strong_explicit(
                                  lock, &free, 1, memory_order_acquire, memory_order_relaxed);
}

#define REGION(construct, call)                                                  \
    struct gomp_region region = begin_region(self, gomp, body, data, construct); \
    body = profgomp_run_region, data = &region;                                  \
    call;                                                                        \
    profomp_join(self)

#define REDUCING_REGION(construct, call)                                         \
    struct gomp_region region = begin_region(self, gomp, body, data, construct); \
    region.reductions = *(void **)data;                                          \
    body = profgomp_run_region, data = &region;                                  \
    unsigned team_size = call;                                                   \
    profomp_join(self);                                                          \
    return team_size

#define SHARE(construct, call)                 \
    profomp_open_share(self, construct, site); \
    return call

#define SHARE_END(construct, call)                           \
    profrt_move_to(self->thread, profomp_close_share(self)); \
    call

#define WAIT(construct, call)                                     \
    struct prof_node *caller = begin_wait(self, construct, site); \
    call;                                                         \
    end_wait(self, construct, caller)

#define ANSWERING_WAIT(construct, call) \
    bool answer;                        \
    WAIT(construct, answer = (call));   \
    return answer

#define SINGLE(construct, call)           \
    bool is_chosen = call;                \
    decide_single(self, is_chosen, site); \
    return is_chosen

/* Those not chosen wait here for the values. The chosen one meets them when it has those. */
#define COPYING_SINGLE(construct, call)                                      \
    struct prof_node *caller = begin_wait(self, OMP_IMPLICIT_BARRIER, site); \
    void *values = call;                                                     \
    end_wait(self, values ? OMP_IMPLICIT_BARRIER : NO_CONSTRUCT, caller);    \
    decide_single(self, !values, site);                                      \
    return values

#define EXCLUSIVE(construct, call) \
    EXCLUSIVE_BY(construct, call, construct == OMP_ORDERED ? self->member->team_name << 2 : 0)
#define NAMED(construct, call) EXCLUSIVE_BY(construct, call, (uintptr_t)pointer)
#define EXCLUSIVE_BY(construct, call, lock)                                 \
    struct prof_node *caller = profomp_enter(self, construct##_WAIT, site); \
    call;                                                                   \
    struct omp_wait wait = profomp_wait(self);                              \
    profomp_enter_under(self, caller, construct, site);                     \
    profomp_note_acquired(self, wait, lock)

/* The time is read first, so that it comes before that at which the next thread has the lock. */
#define EXCLUSIVE_END(construct, call) \
    EXCLUSIVE_END_BY(construct, call, construct == OMP_ORDERED ? self->member->team_name << 2 : 0)
#define NAMED_END(construct, call) EXCLUSIVE_END_BY(construct, call, (uintptr_t)pointer)
#define EXCLUSIVE_END_BY(construct, call, lock) \
    profomp_leave(self, construct);             \
    call;                                       \
    profomp_note_released(self, lock)

#define WRAP_TASK(head)                                                                  \
    struct gomp_task task = {body, data, copy, size, alignment};                         \
    task = profgomp_wrap_task(&task, head, __builtin_alloca(profgomp_task_room(&task))); \
    body = task.body, data = task.data, copy = task.copy;                                \
    size = task.size, alignment = task.alignment

#define TASK(construct, call)                                   \
    WRAP_TASK(flags &TASK_DETACHES ? HEAD_EVENT : HEAD_UNUSED); \
    call

#define TASKLOOP(construct, call)                                                \
    site = SITE_CALL;                                                            \
    WRAP_TASK(flags &TASKLOOP_REDUCES ? HEAD_RANGE_AND_REDUCTIONS : HEAD_RANGE); \
    if (flags & TASKLOOP_NOGROUP) {                                              \
        call;                                                                    \
        return;                                                                  \
    }                                                                            \
    WAIT(construct, call)

#define LOCK(test, call)                                                     \
    learn_lock_layout(gomp);                                                 \
    if (!gomp->test(pointer)) {                                              \
        lock_waiters++;                                                      \
        struct prof_node *caller = profomp_enter(self, OMP_LOCK_WAIT, site); \
        call;                                                                \
        lock_waiters--;                                                      \
        struct omp_wait wait = profomp_wait(self);                           \
        profrt_move_to(self->thread, caller);                                \
        profomp_note_acquired(self, wait, (uintptr_t)pointer);               \
    }
#define NEST_LOCK LOCK

#define UNLOCK(unused, call)                             \
    profrt_move_to(self->thread, profomp_current(self)); \
    call;                                                \
    profomp_note_released(self, (uintptr_t)pointer)

#define GOMP_1_0 "GOMP_1.0"
#define GOMP_2_0 "GOMP_2.0"
#define GOMP_4_0 "GOMP_4.0"
#define GOMP_4_5 "GOMP_4.5"
#define GOMP_5_0 "GOMP_5.0"
#define OMP_3_0 "OMP_3.0"

#ifdef FOR_STATIC_LINK
#define EXPORT(name, version)
#else
#define EXPORT(name, version) __asm__(".symver __wrap_" #name "," #name "@" version);
#endif

#define DECLARE(name, result, parameters) \
    __attribute__((visibility("default"))) result __wrap_##name parameters

#define MEASURED_BODY(name, measure, construct, arguments)                      \
    {                                                                           \
        const struct gomp *gomp = profgomp_for(site);                           \
        struct omp_thread *self = gomp->reports_itself ? NULL : profomp_self(); \
        if (!self)                                                              \
            return gomp->name arguments;                                        \
        measure(construct, gomp->name arguments);                               \
    }

#define DEFINE(name, version, site_kind, measure, construct, result, parameters, arguments) \
    DECLARE(name, result, parameters);                                                      \
    result __wrap_##name parameters                                                         \
    {                                                                                       \
        const void *site = SITE_##site_kind;                                                \
        MEASURED_BODY(name, measure, construct, arguments)                                  \
    }                                                                                       \
    EXPORT(name, version)

#define SITE_BODY ((const void *)body)
#define SITE_CALL profgomp_call_site(__builtin_return_address(0))
#define WITH_BODY(name, version, measure, construct, shape) \
    GOMP_APPLY(DEFINE, name, version, BODY, measure, construct, SHAPE_##shape)
#define WITHOUT_BODY(name, version, measure, construct, shape) \
    GOMP_APPLY(DEFINE, name, version, CALL, measure, construct, SHAPE_##shape)

GOMP_CALLS_WITH_BODY(WITH_BODY)
GOMP_CALLS_WITHOUT_BODY(WITHOUT_BODY)

/* Some codes take a lock for each array element, so a free one is neither timed nor counted, and
   a simple one is taken here, at no more than libgomp's own cost. */
#define TAKE_LOCK(test) take_word_lock(pointer)
#define TAKE_NEST_LOCK(test) (locks_are_words && profgomp_of_process->test(pointer))
#define FREE_LOCK_FIRST(name, version, measure, test, shape)                              \
    DECLARE(name, void, (void *pointer));                                                 \
    __attribute__((noinline)) static void wait_in_##name(void *pointer, const void *site) \
        MEASURED_BODY(name, measure, test, (pointer)) void __wrap_##name(void *pointer)   \
    {                                                                                     \
        if (UNLIKELY(!TAKE_##measure(test)))                                              \
            wait_in_##name(pointer, SITE_CALL);                                           \
    }                                                                                     \
    EXPORT(name, version)

GOMP_LOCK_CALLS(FREE_LOCK_FIRST)

/* Nor is its release noted, unless some thread is waiting for a lock. */
#define QUIET_UNLOCK_FIRST(name, version, measure, unused, shape)                         \
    DECLARE(name, void, (void *pointer));                                                 \
    __attribute__((noinline)) static void note_##name(void *pointer, const void *site)    \
        MEASURED_BODY(name, measure, unused, (pointer)) void __wrap_##name(void *pointer) \
    {                                                                                     \
        if (LIKELY(profgomp_of_process && !lock_waiters))                                 \
            profgomp_of_process->name(pointer);                                           \
        else                                                                              \
            note_##name(pointer, SITE_CALL);                                              \
    }                                                                                     \
    EXPORT(name, version)

GOMP_UNLOCK_CALLS(QUIET_UNLOCK_FIRST)
