/* The API as Fortran's external subroutines, which module prof only declares. An argument is an
   address, and the lengths of the strings follow the last one. */
#include "runtime/api/fortran_text.h"

#include "runtime/api/events.h"
#include "runtime/api/instances.h"
#include "runtime/api/timers.h"
#include "runtime/include/prof.h"

SUBROUTINE(prof_start, TEXT(name))
{
    start_named(KIND_TIMER, fortran_text(name, name_length));
}

SUBROUTINE(prof_phase_start, TEXT(name))
{
    start_named(KIND_PHASE, fortran_text(name, name_length));
}

SUBROUTINE(prof_dynamic_start, TEXT(name))
{
    profrt_start_dynamic(KIND_TIMER, fortran_text(name, name_length));
}

SUBROUTINE(prof_dynamic_phase_start, TEXT(name))
{
    profrt_start_dynamic(KIND_PHASE, fortran_text(name, name_length));
}

SUBROUTINE(prof_stop, TEXT(name))
{
    stop_named(fortran_text(name, name_length));
}
SYNONYM(prof_phase_stop, prof_stop);
SYNONYM(prof_dynamic_stop, prof_stop);
SYNONYM(prof_dynamic_phase_stop, prof_stop);

SUBROUTINE(prof_timer_create, fortran_handle *timer, TEXT(name))
{
    *timer = profrt_name(KIND_TIMER, fortran_text(name, name_length));
}

SUBROUTINE(prof_phase_create, fortran_handle *timer, TEXT(name))
{
    *timer = profrt_name(KIND_PHASE, fortran_text(name, name_length));
}

SUBROUTINE(prof_event_create, fortran_handle *event, TEXT(name))
{
    *event = profrt_name(KIND_EVENT, fortran_text(name, name_length));
}

SUBROUTINE(prof_timer_start, const fortran_handle *timer)
{
    start_handle(*timer);
}

SUBROUTINE(prof_timer_stop, const fortran_handle *timer)
{
    stop_handle(*timer);
}

SUBROUTINE(prof_param, const char *key, const int32_t *value, fortran_length key_length)
{
    profrt_split(fortran_text(key, key_length), *value);
}

SUBROUTINE(prof_param_i8, const char *key, const int64_t *value, fortran_length key_length)
{
    profrt_split(fortran_text(key, key_length), *value);
}

/* The module's generic names take any of these types; FORTRAN 77 has the first. */
#define EVENT_SUBROUTINES(suffix, type)                                                           \
    SUBROUTINE(prof_event##suffix, const char *name, const type *value, fortran_length length)    \
    {                                                                                             \
        record_named(fortran_text(name, length), (double)*value);                                 \
    }                                                                                             \
    SUBROUTINE(prof_context_event##suffix, const char *name, const type *value,                   \
               fortran_length length)                                                             \
    {                                                                                             \
        profrt_record_event(profrt_name(KIND_EVENT, fortran_text(name, length)), true,            \
                            (double)*value);                                                      \
    }                                                                                             \
    SUBROUTINE(prof_event_record##suffix, const fortran_handle *event, const type *value)         \
    {                                                                                             \
        record_handle(*event, (double)*value);                                                    \
    }                                                                                             \
    SUBROUTINE(prof_context_event_record##suffix, const fortran_handle *event, const type *value) \
    {                                                                                             \
        profrt_record_event(*event, true, (double)*value);                                        \
    }

EVENT_SUBROUTINES(, double)
EVENT_SUBROUTINES(_r4, float)
EVENT_SUBROUTINES(_i4, int32_t)
EVENT_SUBROUTINES(_i8, int64_t)

SUBROUTINE(prof_metadata, const char *name, const char *value, fortran_length name_length,
           fortran_length value_length)
{
    char name_copy[LONGEST_NAME], value_copy[LONGEST_NAME];
    prof_metadata(profrt_terminate(name_copy, fortran_text(name, name_length)),
                  profrt_terminate(value_copy, fortran_text(value, value_length)));
}

#define SAME_AS_IN_C(name) \
    SUBROUTINE(name, void) \
    {                      \
        name();            \
    }

SAME_AS_IN_C(prof_pause)
SAME_AS_IN_C(prof_resume)
SAME_AS_IN_C(prof_dump)
SAME_AS_IN_C(prof_trace_begin)
SAME_AS_IN_C(prof_trace_end)

/* Those of TAU's subroutines that differ only in name; tau.c has the rest. */
SYNONYM(tau_start, prof_start);
SYNONYM(tau_stop, prof_stop);
SYNONYM(tau_pure_start, prof_start);
SYNONYM(tau_pure_stop, prof_stop);
SYNONYM(tau_static_timer_start, prof_start);
SYNONYM(tau_static_timer_stop, prof_stop);
SYNONYM(tau_static_phase_start, prof_phase_start);
SYNONYM(tau_static_phase_stop, prof_stop);
SYNONYM(tau_profile_start, prof_timer_start);
SYNONYM(tau_profile_stop, prof_timer_stop);
SYNONYM(tau_phase_start, prof_timer_start);
SYNONYM(tau_phase_stop, prof_timer_stop);
SYNONYM(tau_profile_param_1l, prof_param);
SYNONYM(tau_event, prof_event_record);
SYNONYM(tau_context_event, prof_context_event_record);
SYNONYM(tau_metadata, prof_metadata);
SYNONYM(tau_db_dump, prof_dump);
SYNONYM(tau_db_dump_incr, prof_dump);
SYNONYM(tau_db_dump_prefix, prof_dump);
SYNONYM(tau_online_dump, prof_dump);
SYNONYM(tau_disable_instrumentation, prof_pause);
SYNONYM(tau_enable_instrumentation, prof_resume);
