/* The API from C++, and TAU's macros. */
#include <TAU.h>

#include "axes.h"

static void scopes(long count)
{
    for (long i = 0; i < count; i++) {
        PROF_SCOPE(named("scope", i));
    }
}

static void nested_scopes(long count)
{
    PROF_SCOPE(named("scope", count));
    if (count)
        nested_scopes(count - 1);
}

static void tau_timers(long count)
{
    for (long i = 0; i < count; i++) {
        TAU_PROFILE_TIMER_DYNAMIC(timer, std::string(named("timer", i)), "void (int)", TAU_USER);
        TAU_PROFILE_START(timer);
        TAU_PROFILE_STOP(timer);
    }
}

static void tau_iterations(long count)
{
    for (long i = 0; i < count; i++) {
        TAU_PHASE_CREATE_DYNAMIC_AUTO(phase, "step", "", TAU_USER);
        TAU_PHASE_START(phase);
        TAU_PHASE_STOP(phase);
    }
}

static void tau_mappings(long count)
{
    for (long i = 0; i < count; i++) {
        TAU_MAPPING_CREATE(named("timer", i), "", i, "", 0);
        TAU_MAPPING_OBJECT(timer);
        TAU_MAPPING_LINK(timer, i);
        TAU_MAPPING_PROFILE(timer);
    }
}

static void tau_events(long count)
{
    for (long i = 0; i < count; i++)
        TAU_TRIGGER_CONTEXT_EVENT(named("event", i), i);
}

int main(int argc, char **argv)
{
    static const axis axes[] = {AXIS(scopes),
                                AXIS(nested_scopes),
                                AXIS(tau_timers),
                                AXIS(tau_iterations),
                                AXIS(tau_mappings),
                                AXIS(tau_events),
                                {}};
    return run_axis(axes, argc, argv);
}
