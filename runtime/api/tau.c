/* For code that was instrumented for TAU: the functions behind TAU.h, and the TAU_ subroutines
   that Fortran calls with no module. Their handle is a saved, zeroed array of two integers. */
#include <malloc.h>
#include <sys/resource.h>

#include "runtime/api/fortran_text.h"
#include "runtime/api/instances.h"
#include "runtime/api/timers.h"
#include "runtime/include/prof_tau.h"
#include "runtime/system/text.h"

static struct prof_name *instance_of(enum region_kind kind, struct name_text stem, long iteration)
{
    return iteration < 0
               ? profrt_name(kind, stem)
               : profrt_instance_name(kind, stem, profrt_iterations_around((uint64_t)iteration));
}

API_FUNCTION prof_handle prof_tau_create(const char *name, const char *type, int is_phase,
                                         long iteration)
{
    char both[LONGEST_NAME];
    profrt_format(both, sizeof both, "%s %s", c_text(name).bytes, type ? type : "");
    return instance_of(is_phase ? KIND_PHASE : KIND_TIMER, fortran_text(both, strlen(both)),
                       iteration);
}

API_FUNCTION void prof_tau_innermost_stop(void)
{
    const struct open_timer *timer = profrt_timers->top;
    if (timer->node && !stop_innermost(timer->key))
        profrt_stop_slowly(timer->key, c_text(timer->node->region->name));
}

API_FUNCTION prof_handle prof_tau_map(unsigned long key, prof_handle timer)
{
    static struct prof_map timers;
    uint64_t hash = profrt_pair_key(0, key);
    struct prof_name *_Atomic *slot =
        timer ? profrt_map_obtain(&timers, hash, sizeof *slot) : profrt_map_find(&timers, hash);
    if (slot && timer)
        *slot = timer;
    return slot ? *slot : NULL;
}

#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo
#pragma weak mallinfo
#endif
/* Weak, so that it does not pull the C library's allocator into a static link. */
#pragma weak mallinfo2

API_FUNCTION void prof_tau_note_heap(void)
{
    if (!mallinfo2)
        return;
    struct mallinfo2 heap = mallinfo2();
    prof_context_event("Heap Memory Used (KB)",
                       ((double)heap.uordblks + (double)heap.hblkhd) / 1024);
}

API_FUNCTION void prof_tau_note_footprint(void)
{
    struct rusage usage;
    if (!getrusage(RUSAGE_SELF, &usage))
        prof_context_event("Peak Memory Usage Resident Set Size (VmHWM) (KB)",
                           (double)usage.ru_maxrss);
}

/* A static one keeps its first name; a dynamic one takes the name that it is given each time. */
#define CREATOR(routine, kind, is_dynamic)                                \
    SUBROUTINE(routine, fortran_handle *handle, TEXT(name))               \
    {                                                                     \
        if ((is_dynamic) || !*handle)                                     \
            *handle = profrt_name(kind, fortran_text(name, name_length)); \
    }
CREATOR(tau_profile_timer, KIND_TIMER, false)
CREATOR(tau_profile_timer_dynamic, KIND_TIMER, true)
CREATOR(tau_phase_create_static, KIND_PHASE, false)
CREATOR(tau_phase_create_dynamic, KIND_PHASE, true)
CREATOR(tau_register_event, KIND_EVENT, false)
SYNONYM(tau_register_context_event, tau_register_event);

SUBROUTINE(tau_profile_timer_group, fortran_handle *handle, const char *name, const int *group,
           fortran_length length)
{
    (void)group;
    body_tau_profile_timer(handle, name, length);
}

SUBROUTINE(tau_profile_dynamic_iter, const int *iteration, fortran_handle *handle, TEXT(name))
{
    *handle = instance_of(KIND_TIMER, fortran_text(name, name_length), *iteration);
}

SUBROUTINE(tau_phase_dynamic_iter, const int *iteration, fortran_handle *handle, TEXT(name))
{
    *handle = instance_of(KIND_PHASE, fortran_text(name, name_length), *iteration);
}

SUBROUTINE(tau_dynamic_timer_start, const void *unused, TEXT(name))
{
    (void)unused;
    profrt_start_dynamic(KIND_TIMER, fortran_text(name, name_length));
}

SUBROUTINE(tau_dynamic_phase_start, const void *unused, TEXT(name))
{
    (void)unused;
    profrt_start_dynamic(KIND_PHASE, fortran_text(name, name_length));
}

SUBROUTINE(tau_dynamic_timer_stop, const void *unused, TEXT(name))
{
    (void)unused;
    stop_named(fortran_text(name, name_length));
}
SYNONYM(tau_dynamic_phase_stop, tau_dynamic_timer_stop);

SUBROUTINE(tau_track_memory_here, void)
{
    prof_tau_note_heap();
}

SUBROUTINE(tau_track_memory_footprint_here, void)
{
    prof_tau_note_footprint();
}

/* prof needs no set-up and has no groups, and variables turn its tracking on. */
SUBROUTINE(tau_profile_init, void)
{
}
#define IGNORED(name) SYNONYM(tau_##name, tau_profile_init)
#define IGNORED_SWITCH(name) \
    IGNORED(enable_##name);  \
    IGNORED(disable_##name)
#define IGNORED_TRACKING(name) \
    IGNORED(track_##name);     \
    IGNORED_SWITCH(tracking_##name)

IGNORED(profile_set_node);
IGNORED(profile_set_context);
IGNORED(profile_exit);
IGNORED(profile_snapshot);
IGNORED(profile_snapshot_1l);
IGNORED(register_thread);
IGNORED(db_purge);
IGNORED(report_statistics);
IGNORED(report_thread_statistics);
IGNORED(set_interrupt_interval);
IGNORED(alloc);
IGNORED(dealloc);
IGNORED(trace_sendmsg);
IGNORED(trace_recvmsg);
IGNORED(track_memory_footprint);
IGNORED(track_memory_headroom_here);
IGNORED(track_power_here);
IGNORED(track_load_here);
IGNORED_SWITCH(group);
IGNORED_SWITCH(group_name);
IGNORED_SWITCH(all_groups);
IGNORED_TRACKING(memory);
IGNORED_TRACKING(memory_headroom);
IGNORED_TRACKING(power);
IGNORED_TRACKING(load);
