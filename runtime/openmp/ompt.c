/* Measures LLVM's libomp, and others that have the standard's tool interface. */
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "runtime/core/process.h"
#include "runtime/openmp/ompt_tasks.h"
#include "runtime/openmp/target.h"
#include "runtime/record/settings.h"
#include "runtime/record/tracer.h"
#include "runtime/record/warning.h"
#include "runtime/system/text.h"

/* For a region's data. Each team of a league starts one that the program does not have. */
enum {
    HIDDEN_REGION = 1
};

/* libomp's own code, which is no place to report. */
static const struct prof_module *runtime_module;

/* A call that ends a region's body may be a jump, and then seems to come from libomp. */
static const void *site_of(const struct omp_thread *self, const char *return_address)
{
    if (!return_address || (runtime_module && profrt_module_holds(runtime_module, return_address)))
        return self->member->address;
    return return_address - 1;
}

static void on_parallel_begin(union ompt_data *task, const void *frame, union ompt_data *parallel,
                              unsigned requested, int flags, const void *code)
{
    (void)task, (void)frame, (void)requested;
    struct omp_thread *self = profomp_self();
    if (self && self->member->is_league && !code) {
        parallel->value = HIDDEN_REGION;
        return;
    }
    parallel->pointer = self ? profomp_fork(self, site_of(self, code)) : NULL;
    if (parallel->pointer) {
        self->member->reported_code = code;
        self->member->is_league = flags & PARALLEL_LEAGUE;
    }
}

static void on_parallel_end(union ompt_data *parallel, union ompt_data *task, int flags,
                            const void *code)
{
    (void)task, (void)flags, (void)code;
    if (profomp_this_thread && parallel->value != HIDDEN_REGION)
        profomp_join(profomp_this_thread);
}

static void on_implicit_task(int scope, union ompt_data *parallel, union ompt_data *task,
                             unsigned size, unsigned number, int flags)
{
    (void)task;
    if (scope != SCOPE_BEGIN || (parallel && parallel->value == HIDDEN_REGION))
        return;
    const struct omp_team *team = parallel ? parallel->pointer : NULL;
    /* A league of one team comes without its data. The program's own initial task has no region. */
    if (!team && profomp_this_thread && profomp_this_thread->member->is_league)
        team = &profomp_this_thread->member->team;
    struct omp_thread *self = team ? profomp_self() : NULL;
    if (!self)
        return;
    profomp_begin_work(self, team, size);
    self->number = self->number ?: number;
    self->member->is_league = flags & TASK_INITIAL;
}

static void on_work(int kind, int scope, union ompt_data *parallel, union ompt_data *task,
                    uint64_t count, const void *code)
{
    (void)parallel, (void)task, (void)count;
    bool is_loop = kind == WORK_LOOP || kind == WORK_WORKSHARE ||
                   (kind >= WORK_LOOP_STATIC && kind <= WORK_LOOP_OTHER);
    enum construct construct = is_loop                        ? OMP_LOOP
                               : kind == WORK_SECTIONS        ? OMP_SECTIONS
                               : kind == WORK_SINGLE_EXECUTOR ? OMP_SINGLE
                                                              : NO_CONSTRUCT;
    struct omp_thread *self = profomp_self();
    if (!self || construct == NO_CONSTRUCT)
        return;
    if (scope == SCOPE_BEGIN)
        profomp_open_share(self, construct, site_of(self, code));
    else
        profrt_move_to(self->thread, profomp_close_share(self));
}

static void on_masked(int scope, union ompt_data *parallel, union ompt_data *task, const void *code)
{
    (void)parallel, (void)task;
    struct omp_thread *self = profomp_self();
    if (self && scope == SCOPE_BEGIN)
        profomp_enter(self, OMP_MASKED, site_of(self, code));
    else if (self)
        profomp_leave(self, OMP_MASKED);
}

static enum construct construct_of_wait(int kind)
{
    switch (kind) {
    case SYNC_BARRIER:
    case SYNC_BARRIER_EXPLICIT:
        return OMP_BARRIER;
    case SYNC_TASKWAIT:
        return OMP_TASKWAIT;
    case SYNC_TASKGROUP:
        return OMP_TASKGROUP_WAIT;
    default:
        return OMP_IMPLICIT_BARRIER;
    }
}

/* Before OpenMP 5.1 only its address tells it from a loop's: none on a worker, and the region's own
   on the master. */
static bool is_closing_barrier(const struct omp_member *member, int kind, const char *code)
{
    return kind == SYNC_BARRIER_IMPLICIT_PARALLEL || kind == SYNC_BARRIER_TEAMS ||
           (kind == SYNC_BARRIER_IMPLICIT &&
            (!code || (member->is_master && code == member->reported_code)));
}

static void on_wait(int kind, int scope, union ompt_data *parallel, union ompt_data *task,
                    const void *code)
{
    (void)parallel;
    /* A worker hears of a closing barrier's end late, perhaps as it exits. */
    struct omp_thread *self = scope == SCOPE_BEGIN ? profomp_self() : profomp_this_thread;
    if (!self)
        return;
    enum construct construct = construct_of_wait(kind);
    profomp_task_is_running(self, task);
    if (scope != SCOPE_BEGIN) {
        struct omp_wait wait = profomp_wait(self);
        if (!profomp_node_is(wait.node, construct))
            return;
        profrt_move_to(self->thread, wait.node->parent);
        if (construct_cause(construct) == WAIT_BARRIER)
            profomp_note_barrier(self, wait);
    } else if (is_closing_barrier(self->member, kind, code)) {
        profomp_end_work(self);
    } else {
        /* A cancelled loop, and gcc's single, report no end of their own. */
        bool is_barrier = construct_cause(construct) == WAIT_BARRIER;
        profomp_enter_under(self, is_barrier ? profomp_close_share(self) : profomp_current(self),
                            construct, site_of(self, code));
    }
}

static void on_task_create(union ompt_data *creator, const void *frame, union ompt_data *task,
                           int flags, int has_dependences, const void *code)
{
    (void)creator, (void)frame, (void)has_dependences;
    struct omp_thread *self = profomp_self();
    if (self && (flags & TASK_EXPLICIT))
        profomp_task_created(task, site_of(self, code));
}

static enum construct wait_for_mutex(int kind)
{
    return kind == MUTEX_CRITICAL  ? OMP_CRITICAL_WAIT
           : kind == MUTEX_ORDERED ? OMP_ORDERED_WAIT
           : kind == MUTEX_ATOMIC  ? OMP_ATOMIC_WAIT
                                   : OMP_LOCK_WAIT;
}

/* libomp reports omp_test_lock as it does omp_set_lock, and then nothing if the test fails. So a
   wait for a lock is entered only once the lock is held, as of the moment when it was asked for. */
static void on_mutex_acquire(int kind, unsigned hint, unsigned method, uint64_t mutex,
                             const void *code)
{
    (void)hint, (void)method, (void)mutex;
    struct omp_thread *self = profomp_self();
    if (self && wait_for_mutex(kind) == OMP_LOCK_WAIT)
        profrt_move_to(self->thread, profomp_current(self));
    else if (self)
        profomp_enter(self, wait_for_mutex(kind), site_of(self, code));
}

static void hold_lock(struct omp_thread *self, uint64_t mutex, const void *code)
{
    struct prof_node *caller = profomp_current(self);
    struct prof_node *wait = profomp_child(caller, OMP_LOCK_WAIT, site_of(self, code));
    if (!wait)
        return;
    profomp_count(wait);
    profrt_current = wait;
    if (profrt_tracer)
        profrt_tracer->moved(self->thread, caller, wait);
    struct omp_wait waited = profomp_wait(self);
    profrt_move_to(self->thread, caller);
    profomp_note_acquired(self, waited, mutex);
}

static void on_mutex_acquired(int kind, uint64_t mutex, const void *code)
{
    struct omp_thread *self = profomp_self();
    enum construct wait = wait_for_mutex(kind);
    if (!self)
        return;
    if (wait == OMP_LOCK_WAIT) {
        hold_lock(self, mutex, code);
    } else if (wait == OMP_ATOMIC_WAIT) {
        profomp_leave(self, wait);
    } else {
        struct omp_wait waited = profomp_wait(self);
        profomp_enter_under(self, profomp_outside(self, wait),
                            kind == MUTEX_CRITICAL ? OMP_CRITICAL : OMP_ORDERED,
                            site_of(self, code));
        profomp_note_acquired(self, waited, mutex);
    }
}

static void on_nest_lock(int scope, uint64_t mutex, const void *code)
{
    if (scope == SCOPE_BEGIN && profomp_this_thread)
        hold_lock(profomp_this_thread, mutex, code);
}

static void on_mutex_released(int kind, uint64_t mutex, const void *code)
{
    (void)code;
    struct omp_thread *self = profomp_this_thread;
    if (!self || kind == MUTEX_ATOMIC)
        return;
    if (kind == MUTEX_CRITICAL || kind == MUTEX_ORDERED)
        profomp_leave(self, kind == MUTEX_CRITICAL ? OMP_CRITICAL : OMP_ORDERED);
    else
        profrt_move_to(self->thread, profomp_current(self));
    profomp_note_released(self, mutex);
}

static int initialize(ompt_lookup *lookup, int device, union ompt_data *data)
{
    (void)device, (void)data;
    ompt_set_callback *set = (ompt_set_callback *)lookup("ompt_set_callback");
    if (!set)
        return 0;
    profomp_is_reported = true;
    /* Unless it is linked into the program. */
    runtime_module = profrt_module_at((const void *)lookup);
    if (runtime_module && profrt_module_holds(runtime_module, (const void *)getauxval(AT_ENTRY)))
        runtime_module = NULL;
    set(ON_PARALLEL_BEGIN, (ompt_function *)on_parallel_begin);
    set(ON_PARALLEL_END, (ompt_function *)on_parallel_end);
    set(ON_IMPLICIT_TASK, (ompt_function *)on_implicit_task);
    set(ON_WORK, (ompt_function *)on_work);
    set(ON_MASKED, (ompt_function *)on_masked);
    set(ON_SYNC_REGION_WAIT, (ompt_function *)on_wait);
    set(ON_TASK_CREATE, (ompt_function *)on_task_create);
    set(ON_TASK_SCHEDULE, (ompt_function *)profomp_task_scheduled);
    set(ON_MUTEX_ACQUIRE, (ompt_function *)on_mutex_acquire);
    set(ON_MUTEX_ACQUIRED, (ompt_function *)on_mutex_acquired);
    set(ON_NEST_LOCK, (ompt_function *)on_nest_lock);
    set(ON_MUTEX_RELEASED, (ompt_function *)on_mutex_released);
    profomp_follow_targets(set);
    return 1;
}

static void finalize(union ompt_data *data)
{
    (void)data;
}

extern void __tsan_init(void) __attribute__((weak, visibility("default")));
__attribute__((visibility("default"))) ompt_starter ompt_start_tool;

/* There is room for one tool, and the user's comes first. ThreadSanitizer needs one of its own. */
struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime)
{
    static struct ompt_tool tool = {.initialize = initialize, .finalize = finalize};
    ompt_starter *next = (ompt_starter *)dlsym(RTLD_NEXT, "ompt_start_tool");
    dlerror();
    struct ompt_tool *other = next ? next(version, runtime) : NULL;
    const char *libraries = getenv("OMP_TOOL_LIBRARIES");
    if (__tsan_init || !profrt_start() || !profrt_settings.openmp)
        return other;
    if (!other && !(libraries && *libraries))
        return &tool;
    profrt_warn_once_per_job("OpenMP's constructs are left out, so its waiting counts as work: "
                             "another tool uses the OpenMP runtime's tool interface");
    return other;
}
