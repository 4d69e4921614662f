/* TAU's macros, over prof's API, so that code instrumented for TAU builds unchanged. doc/api.md
   lists what has no effect. A macro ends in a semicolon where TAU's does, since code relies on it.
   PROF_DISABLE compiles them all away. */
#ifndef PROF_TAU_MACROS_H
#define PROF_TAU_MACROS_H

#ifdef __GNUC__
#pragma GCC system_header
#define PROF_TAU_UNUSED __attribute__((__unused__))
#else
#define PROF_TAU_UNUSED
#endif

/* TAU's header brings these in too. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "prof_tau.h"

/* prof has no groups, so these only have to exist. */
typedef unsigned long TauGroup_t;
/* clang-format off */
enum {
    TAU_DEFAULT = 1, TAU_MESSAGE, TAU_PETE, TAU_VIZ, TAU_ASSIGN, TAU_IO, TAU_FIELD, TAU_LAYOUT,
    TAU_SPARSE, TAU_DOMAINMAP, TAU_UTILITY, TAU_REGION, TAU_PARTICLE, TAU_MESHES, TAU_SUBFIELD,
    TAU_COMMUNICATION, TAU_BLITZ, TAU_FFT, TAU_USER, TAU_USER1, TAU_USER2, TAU_USER3, TAU_USER4
};
/* clang-format on */

/* In C++, a name may be a std::string. */
#ifdef __cplusplus
extern "C++" {
#include <cxxabi.h>
#include <string>
#include <typeinfo>

namespace prof
{
PROF_UNPROBED inline const char *tau_text(const char *text)
{
    return text;
}
PROF_UNPROBED inline const char *tau_text(const std::string &text)
{
    return text.c_str();
}
inline std::string tau_type_name(const char *mangled)
{
    char *plain = abi::__cxa_demangle(mangled, 0, 0, 0);
    std::string name(plain ? plain : mangled);
    free(plain);
    return name;
}
} /* namespace prof */
}
#define PROF_TAU_TEXT(text) ::prof::tau_text(text)
#else
#define PROF_TAU_TEXT(text) (text)
#endif

#define PROF_TAU_NOTHING ((void)0)
#define PROF_TAU_NEW(name, type, is_phase, iteration) \
    prof_tau_create(PROF_TAU_TEXT(name), PROF_TAU_TEXT(type), is_phase, iteration)
#define PROF_TAU_ONCE(variable, value) ((variable) ? (void)0 : (void)((variable) = (value)))
#define PROF_TAU_STATIC(variable, value)   \
    static void *variable PROF_TAU_UNUSED; \
    PROF_TAU_ONCE(variable, value)
#define PROF_TAU_COUNTED(variable, name, type, is_phase) \
    static long variable##_count;                        \
    void *variable PROF_TAU_UNUSED = PROF_TAU_NEW(name, type, is_phase, ++variable##_count)

/* Timers and phases by handle. */
#define TAU_PROFILE_TIMER(timer, name, type, group) \
    PROF_TAU_STATIC(timer, PROF_TAU_NEW(name, type, 0, -1));
#define TAU_PROFILE_TIMER_DYNAMIC(timer, name, type, group) \
    void *timer PROF_TAU_UNUSED = PROF_TAU_NEW(name, type, 0, -1);
#define TAU_PROFILE_CREATE_DYNAMIC_AUTO(timer, name, type, group) \
    PROF_TAU_COUNTED(timer, name, type, 0);
#define TAU_PROFILE_DECLARE_TIMER(timer) static void *timer;
#define TAU_PROFILE_CREATE_TIMER(timer, name, type, group) \
    PROF_TAU_ONCE(timer, PROF_TAU_NEW(name, type, 0, -1));
#define TAU_PROFILE_START(timer) prof_timer_start((prof_handle)(timer));
#define TAU_PROFILE_STOP(timer) prof_timer_stop((prof_handle)(timer));
#define TAU_PROFILER_CREATE(timer, name, type, group) timer = PROF_TAU_NEW(name, type, 0, -1);
#define TAU_PROFILER_START(timer) TAU_PROFILE_START(timer)
#define TAU_PROFILER_STOP(timer) TAU_PROFILE_STOP(timer)

#define TAU_PHASE_CREATE_STATIC(phase, name, type, group) \
    PROF_TAU_STATIC(phase##_tau, PROF_TAU_NEW(name, type, 1, -1))
#define TAU_PHASE_CREATE_DYNAMIC(phase, name, type, group) \
    void *phase##_tau PROF_TAU_UNUSED = PROF_TAU_NEW(name, type, 1, -1)
#define TAU_PHASE_CREATE_DYNAMIC_AUTO(phase, name, type, group) \
    PROF_TAU_COUNTED(phase##_tau, name, type, 1);
#define TAU_PHASE_START(phase) prof_timer_start((prof_handle)phase##_tau)
#define TAU_PHASE_STOP(phase) prof_timer_stop((prof_handle)phase##_tau)

/* Those that several files share. */
#define PROF_TAU_GLOBAL(function, name, type, is_phase)                  \
    prof_handle function(void)                                           \
    {                                                                    \
        PROF_TAU_STATIC(handle, PROF_TAU_NEW(name, type, is_phase, -1)); \
        return (prof_handle)handle;                                      \
    }
#define TAU_GLOBAL_TIMER(timer, name, type, group) PROF_TAU_GLOBAL(tau_timer_##timer, name, type, 0)
#define TAU_GLOBAL_TIMER_EXTERNAL(timer) extern prof_handle tau_timer_##timer(void);
#define TAU_GLOBAL_TIMER_START(timer) prof_timer_start(tau_timer_##timer());
#define TAU_GLOBAL_TIMER_STOP() prof_tau_innermost_stop();
#define TAU_GLOBAL_PHASE(phase, name, type, group) PROF_TAU_GLOBAL(tau_phase_##phase, name, type, 1)
#define TAU_GLOBAL_PHASE_EXTERNAL(phase) extern prof_handle tau_phase_##phase(void)
#define TAU_GLOBAL_PHASE_START(phase) prof_timer_start(tau_phase_##phase());
#define TAU_GLOBAL_PHASE_STOP(phase) prof_timer_stop(tau_phase_##phase());

/* To the end of the scope, in C++ only. */
#ifdef __cplusplus
#define PROF_TAU_SCOPE(declaration) \
    declaration;                    \
    ::prof::scope prof_tau_scope((prof_handle)prof_tau_handle);
#define TAU_MAPPING_PROFILE(timer) ::prof::scope timer##_scope((prof_handle)timer);
#define TAU_CT(object) ::prof::tau_type_name(typeid(object).name())
#define TAU_TYPE_STRING(variable, text) static std::string variable(text);
#else
#define PROF_TAU_SCOPE(declaration)
#endif
#define TAU_PROFILE(name, type, group) \
    PROF_TAU_SCOPE(PROF_TAU_STATIC(prof_tau_handle, PROF_TAU_NEW(name, type, 0, -1)))
#define TAU_PHASE(name, type, group) \
    PROF_TAU_SCOPE(PROF_TAU_STATIC(prof_tau_handle, PROF_TAU_NEW(name, type, 1, -1)))
#define TAU_DYNAMIC_PROFILE(name, type, group) \
    PROF_TAU_SCOPE(PROF_TAU_COUNTED(prof_tau_handle, name, type, 0))
#define TAU_DYNAMIC_PHASE(name, type, group) \
    PROF_TAU_SCOPE(PROF_TAU_COUNTED(prof_tau_handle, name, type, 1))

/* Timers that are found by a number. */
#define TAU_MAPPING_CREATE(name, type, key, group, thread) \
    prof_tau_map((unsigned long)(key), PROF_TAU_NEW(name, type, 0, -1));
#define TAU_MAPPING_REGISTER(name, key) TAU_MAPPING_CREATE(name, "", key, "", 0)
#define TAU_MAPPING(statement, key)                                                     \
    {                                                                                   \
        prof_handle prof_tau_mapped = prof_tau_map(key, prof_timer_create(#statement)); \
        prof_timer_start(prof_tau_mapped);                                              \
        statement;                                                                      \
        prof_timer_stop(prof_tau_mapped);                                               \
    }
#define TAU_MAPPING_TIMER_CREATE(timer, name, type, key, group) \
    TAU_PROFILER_CREATE(timer, name, type, group)
#define TAU_MAPPING_OBJECT(timer) void *timer;
#define TAU_MAPPING_LINK(timer, key) timer = prof_tau_map((unsigned long)(key), 0);
#define TAU_MAPPING_PROFILE_TIMER(timer, object, thread) void *timer = object;
#define TAU_MAPPING_PROFILE_START(timer, thread) TAU_PROFILE_START(timer)
#define TAU_MAPPING_PROFILE_STOP(thread) TAU_GLOBAL_TIMER_STOP()
#define TAU_MAPPING_PROFILE_STOP_TIMER(timer, thread) TAU_PROFILE_STOP(timer)

/* By name. */
#define TAU_START(name) prof_start(PROF_TAU_TEXT(name))
#define TAU_STOP(name) prof_stop(PROF_TAU_TEXT(name))
#define TAU_STATIC_TIMER_START(name) TAU_START(name)
#define TAU_STATIC_TIMER_STOP(name) TAU_STOP(name)
#define TAU_STATIC_PHASE_START(name) prof_phase_start(PROF_TAU_TEXT(name))
#define TAU_STATIC_PHASE_STOP(name) prof_phase_stop(PROF_TAU_TEXT(name))
#define TAU_DYNAMIC_TIMER_START(name) prof_dynamic_start(PROF_TAU_TEXT(name));
#define TAU_DYNAMIC_TIMER_STOP(name) prof_dynamic_stop(PROF_TAU_TEXT(name));
#define TAU_DYNAMIC_PHASE_START(name) prof_dynamic_phase_start(PROF_TAU_TEXT(name));
#define TAU_DYNAMIC_PHASE_STOP(name) prof_dynamic_phase_stop(PROF_TAU_TEXT(name));
#define TAU_PROFILE_PARAM1L(value, key) prof_param(PROF_TAU_TEXT(key), (long)(value))

/* Events. */
#define TAU_REGISTER_EVENT(event, name) \
    PROF_TAU_STATIC(event, prof_event_create(PROF_TAU_TEXT(name)));
#define TAU_REGISTER_CONTEXT_EVENT(event, name) TAU_REGISTER_EVENT(event, name)
#define TAU_EVENT_SET_NAME(event, name) event = prof_event_create(PROF_TAU_TEXT(name));
#define TAU_EVENT(event, value) prof_event_record((prof_handle)(event), (double)(value));
#define TAU_EVENT_THREAD(event, value, thread) TAU_EVENT(event, value)
#define TAU_CONTEXT_EVENT(event, value) \
    prof_context_event_record((prof_handle)(event), (double)(value));
#define TAU_CONTEXT_EVENT_THREAD(event, value, thread) TAU_CONTEXT_EVENT(event, value)
#define TAU_TRIGGER_EVENT(name, value) prof_event(PROF_TAU_TEXT(name), (double)(value))
#define TAU_TRIGGER_CONTEXT_EVENT(name, value) \
    prof_context_event(PROF_TAU_TEXT(name), (double)(value))
#define TAU_TRIGGER_CONTEXT_EVENT_THREAD(name, value, thread) TAU_TRIGGER_CONTEXT_EVENT(name, value)
#define TAU_TRACK_MEMORY_HERE() prof_tau_note_heap()
#define TAU_TRACK_MEMORY_FOOTPRINT_HERE() prof_tau_note_footprint()

/* Facts and control. */
#define TAU_METADATA(name, value) prof_metadata(PROF_TAU_TEXT(name), PROF_TAU_TEXT(value));
#define TAU_CONTEXT_METADATA(name, value) TAU_METADATA(name, value)
#define TAU_PHASE_METADATA(name, value) TAU_METADATA(name, value)
#define TAU_METADATA_ITERATION(name, iteration, value) TAU_METADATA(name, value)
#define TAU_DISABLE_INSTRUMENTATION() prof_pause();
#define TAU_ENABLE_INSTRUMENTATION() prof_resume();
#define TAU_DB_DUMP() prof_dump();
#define TAU_DB_DUMP_INCR() prof_dump();
#define TAU_DB_DUMP_PREFIX(prefix) prof_dump();
#define TAU_DB_MERGED_DUMP() prof_dump();
#define TAU_ONLINE_DUMP() prof_dump()
#define TAU_PROFILE_STMT(statement) statement;
#define TAU_NEW(expression, size) (expression)
#define TAU_DELETE(expression, pointer) expression

#include "TAU_ignored.h"

#endif
