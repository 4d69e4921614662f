/* The macros of TAU.h that have no effect here. */
#ifndef PROF_TAU_IGNORED_H
#define PROF_TAU_IGNORED_H

/* prof sets itself up, and saves the profile however the program ends. */
#define TAU_PROFILE_SET_NODE(node) PROF_TAU_NOTHING;
#define TAU_PROFILE_SET_CONTEXT(context) PROF_TAU_NOTHING;
#define TAU_PROFILE_SET_THREAD(thread) PROF_TAU_NOTHING;
#define TAU_PROFILE_EXIT(message) PROF_TAU_NOTHING;
#define TAU_REGISTER_THREAD() PROF_TAU_NOTHING;
#define TAU_REGISTER_FORK(node, how) PROF_TAU_NOTHING;
#define TAU_INIT(argc, argv) (void)(argc), (void)(argv);
#define TAU_PROFILE_INIT(argc, argv) (void)(argc), (void)(argv);
#define TAU_PROFILE_GET_NODE() 0;
#define TAU_PROFILE_GET_CONTEXT() 0;
#define TAU_PROFILE_GET_THREAD() 0;

/* Groups, and changes to a timer that exists. */
#define TAU_ENABLE_GROUP(group) PROF_TAU_NOTHING;
#define TAU_DISABLE_GROUP(group) PROF_TAU_NOTHING;
#define TAU_ENABLE_GROUP_NAME(name) PROF_TAU_NOTHING
#define TAU_DISABLE_GROUP_NAME(name) PROF_TAU_NOTHING
#define TAU_ENABLE_ALL_GROUPS() PROF_TAU_NOTHING
#define TAU_DISABLE_ALL_GROUPS() PROF_TAU_NOTHING
#define TAU_PROFILE_SET_GROUP_NAME(name) PROF_TAU_NOTHING;
#define TAU_PROFILE_TIMER_SET_GROUP(timer, group) PROF_TAU_NOTHING;
#define TAU_PROFILE_TIMER_SET_GROUP_NAME(timer, name) PROF_TAU_NOTHING;
#define TAU_PROFILE_TIMER_SET_NAME(timer, name) PROF_TAU_NOTHING;
#define TAU_PROFILE_TIMER_SET_TYPE(timer, type) PROF_TAU_NOTHING;
#define TAU_GET_PROFILE_GROUP(name) ((TauGroup_t)TAU_USER)

/* Every event keeps all of its statistics. */
#define TAU_EVENT_DISABLE_MIN(event) PROF_TAU_NOTHING;
#define TAU_EVENT_DISABLE_MAX(event) PROF_TAU_NOTHING;
#define TAU_EVENT_DISABLE_MEAN(event) PROF_TAU_NOTHING;
#define TAU_EVENT_DISABLE_STDDEV(event) PROF_TAU_NOTHING;
#define TAU_ENABLE_CONTEXT_EVENT(event) PROF_TAU_NOTHING;
#define TAU_DISABLE_CONTEXT_EVENT(event) PROF_TAU_NOTHING;

/* Variables choose what is tracked. */
#define TAU_SET_INTERRUPT_INTERVAL(seconds) PROF_TAU_NOTHING
#define TAU_TRACK_MEMORY_FOOTPRINT() PROF_TAU_NOTHING
#define TAU_TRACK_MEMORY_HEADROOM_HERE() PROF_TAU_NOTHING
#define TAU_TRACK_POWER_HERE() PROF_TAU_NOTHING
#define TAU_TRACK_LOAD_HERE() PROF_TAU_NOTHING
#define TAU_TRACK_MEMORY() PROF_TAU_NOTHING
#define TAU_ENABLE_TRACKING_MEMORY() PROF_TAU_NOTHING
#define TAU_DISABLE_TRACKING_MEMORY() PROF_TAU_NOTHING
#define TAU_TRACK_MEMORY_HEADROOM() PROF_TAU_NOTHING
#define TAU_ENABLE_TRACKING_MEMORY_HEADROOM() PROF_TAU_NOTHING
#define TAU_DISABLE_TRACKING_MEMORY_HEADROOM() PROF_TAU_NOTHING
#define TAU_TRACK_POWER() PROF_TAU_NOTHING
#define TAU_ENABLE_TRACKING_POWER() PROF_TAU_NOTHING
#define TAU_DISABLE_TRACKING_POWER() PROF_TAU_NOTHING
#define TAU_TRACK_LOAD() PROF_TAU_NOTHING
#define TAU_ENABLE_TRACKING_LOAD() PROF_TAU_NOTHING
#define TAU_DISABLE_TRACKING_LOAD() PROF_TAU_NOTHING
#define TAU_TRACE_SENDMSG(tag, peer, size) PROF_TAU_NOTHING;
#define TAU_TRACE_RECVMSG(tag, peer, size) PROF_TAU_NOTHING;

/* Reports from inside the program. */
#define TAU_DB_PURGE() PROF_TAU_NOTHING;
#define TAU_REPORT_STATISTICS() PROF_TAU_NOTHING;
#define TAU_REPORT_THREAD_STATISTICS() PROF_TAU_NOTHING;
#define TAU_PROFILE_CALLSTACK() PROF_TAU_NOTHING
#define TAU_PROFILE_SNAPSHOT(name) PROF_TAU_NOTHING;
#define TAU_PROFILE_SNAPSHOT_1L(name, number) PROF_TAU_NOTHING;
#define TAU_DUMP_FUNC_NAMES() PROF_TAU_NOTHING;
#define TAU_DUMP_FUNC_VALS(names, count) PROF_TAU_NOTHING;
#define TAU_DUMP_FUNC_VALS_INCR(names, count) PROF_TAU_NOTHING;

/* Structured metadata. */
#define TAU_METADATA_STRING(variable, value) void *variable = 0;
#define TAU_METADATA_INTEGER(variable, value) void *variable = 0;
#define TAU_METADATA_DOUBLE(variable, value) void *variable = 0;
#define TAU_METADATA_ARRAY(variable, length) void *variable = 0;
#define TAU_METADATA_OBJECT(variable, key, value) void *variable = 0;
#define TAU_METADATA_TRUE(variable) void *variable = 0;
#define TAU_METADATA_FALSE(variable) void *variable = 0;
#define TAU_METADATA_NULL(variable) void *variable = 0;
#define TAU_METADATA_ARRAY_PUT(array, index, value) (void)(value);
#define TAU_METADATA_OBJECT_PUT(object, key, value) (void)(value);
#define TAU_STRUCTURED_METADATA(name, value) (void)(value);
#define TAU_STRUCTURED_CONTEXT_METADATA(object) (void)(object);

/* Queries find nothing. */
#define TAU_GET_FUNC_NAMES(names, count) (names) = 0, (count) = 0;
#define TAU_GET_COUNTER_NAMES(names, count) (names) = 0, (count) = 0;
#define TAU_GET_EVENT_NAMES(names, count) (names) = 0, (count) = 0;
#define TAU_GET_FUNC_VALS(names, count, own, all, calls, children, counters, counter_count) \
    (counter_count) = 0;
#define TAU_GET_EVENT_VALS(names, count, samples, max, min, mean, squares) PROF_TAU_NOTHING;
#define TAU_PROFILER_GET_CALLS(timer, count) (*(count) = 0)
#define TAU_PROFILER_GET_CHILD_CALLS(timer, count) *(count) = 0;
#define TAU_PROFILER_GET_COUNTER_INFO(names, count) *(count) = 0;
#define TAU_PROFILER_GET_INCLUSIVE_VALUES(timer, values) PROF_TAU_NOTHING;
#define TAU_PROFILER_GET_EXCLUSIVE_VALUES(timer, values) PROF_TAU_NOTHING;
#define TAU_MAX_COUNTERS 25

#endif
