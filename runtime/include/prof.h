/* The interface to prof, for C89 and C++98 or later. doc/api.md describes it.

   Any thread may call any function; a timer is stopped by the thread that started it. Names are
   copied. With PROF_DISABLE defined, every call compiles to nothing and no library is needed. */
#ifndef PROF_H
#define PROF_H

/* A name that has been looked up once. Any thread may use it, for the life of the process. */
typedef struct prof_name *prof_handle;

#ifndef PROF_DISABLE

#if defined(__has_attribute) && !defined(__clang__)
#if __has_attribute(__noplt__)
#define PROF_API __attribute__((__visibility__("default"), __nothrow__, __noplt__))
#endif
#endif
#if !defined(PROF_API) && defined(__GNUC__)
#define PROF_API __attribute__((__visibility__("default"), __nothrow__))
#elif !defined(PROF_API)
#define PROF_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Timers. */
PROF_API void prof_start(const char *name);
PROF_API void prof_stop(const char *name);

/* Phases: timers that also get a flat profile of what runs under them. */
PROF_API void prof_phase_start(const char *name);
PROF_API void prof_phase_stop(const char *name);

/* The same, with an instance for each start on a thread: name[0], name[1] and so on. */
PROF_API void prof_dynamic_start(const char *name);
PROF_API void prof_dynamic_stop(const char *name);
PROF_API void prof_dynamic_phase_start(const char *name);
PROF_API void prof_dynamic_phase_stop(const char *name);

/* Timers and phases by handle. Both kinds are started with prof_timer_start. */
PROF_API prof_handle prof_timer_create(const char *name);
PROF_API prof_handle prof_phase_create(const char *name);
PROF_API void prof_timer_start(prof_handle timer);
PROF_API void prof_timer_stop(prof_handle timer);

/* Puts the rest of the innermost timer or routine under "its name [key = value]". */
PROF_API void prof_param(const char *key, long value);

/* Atomic events: the statistics of a value, for the thread or for each of its call paths. */
PROF_API void prof_event(const char *name, double value);
PROF_API void prof_context_event(const char *name, double value);
PROF_API prof_handle prof_event_create(const char *name);
PROF_API void prof_event_record(prof_handle event, double value);
PROF_API void prof_context_event_record(prof_handle event, double value);

/* A fact about the run. A later value replaces an earlier one. */
PROF_API void prof_metadata(const char *name, const char *value);

/* For every thread of the process. Pauses do not nest. */
PROF_API void prof_pause(void);
PROF_API void prof_resume(void);

/* Saves the profile as it stands. */
PROF_API void prof_dump(void);

/* Under PROF_TRACE=1, turn recording on and off. */
PROF_API void prof_trace_begin(void);
PROF_API void prof_trace_end(void);

#ifdef __cplusplus
}
#endif

#else

/* Arguments count as used, but are not evaluated. */
#define PROF_IGNORE(argument) ((void)(0 && ((void)(argument), 0)))
#define PROF_IGNORE_BOTH(first, second) PROF_IGNORE(((void)(first), (second)))
#define PROF_NO_HANDLE(name) (0 ? ((void)(name), (prof_handle)0) : (prof_handle)0)
#define prof_start(name) PROF_IGNORE(name)
#define prof_stop(name) PROF_IGNORE(name)
#define prof_phase_start(name) PROF_IGNORE(name)
#define prof_phase_stop(name) PROF_IGNORE(name)
#define prof_dynamic_start(name) PROF_IGNORE(name)
#define prof_dynamic_stop(name) PROF_IGNORE(name)
#define prof_dynamic_phase_start(name) PROF_IGNORE(name)
#define prof_dynamic_phase_stop(name) PROF_IGNORE(name)
#define prof_timer_create(name) PROF_NO_HANDLE(name)
#define prof_phase_create(name) PROF_NO_HANDLE(name)
#define prof_timer_start(timer) PROF_IGNORE(timer)
#define prof_timer_stop(timer) PROF_IGNORE(timer)
#define prof_param(key, value) PROF_IGNORE_BOTH(key, value)
#define prof_event(name, value) PROF_IGNORE_BOTH(name, value)
#define prof_context_event(name, value) PROF_IGNORE_BOTH(name, value)
#define prof_event_create(name) PROF_NO_HANDLE(name)
#define prof_event_record(event, value) PROF_IGNORE_BOTH(event, value)
#define prof_context_event_record(event, value) PROF_IGNORE_BOTH(event, value)
#define prof_metadata(name, value) PROF_IGNORE_BOTH(name, value)
#define prof_pause() ((void)0)
#define prof_resume() ((void)0)
#define prof_dump() ((void)0)
#define prof_trace_begin() ((void)0)
#define prof_trace_end() ((void)0)

#endif

#ifdef __cplusplus

#define PROF_PASTE(left, right) left##right
#define PROF_JOIN(left, right) PROF_PASTE(left, right)

/* A probe in a guard's constructor would end the timer when the constructor returned. */
#ifdef __GNUC__
#define PROF_UNPROBED __attribute__((__always_inline__, __no_instrument_function__))
#else
#define PROF_UNPROBED
#endif

extern "C++" {
namespace prof
{

/* Runs a timer, or the timer or phase of a handle, until the end of the scope. */
class scope
{
  public:
    PROF_UNPROBED explicit scope(const char *name) : timer_(prof_timer_create(name))
    {
        prof_timer_start(timer_);
    }
    PROF_UNPROBED explicit scope(prof_handle timer) : timer_(timer)
    {
        prof_timer_start(timer_);
    }
    PROF_UNPROBED ~scope()
    {
        prof_timer_stop(timer_);
    }

  private:
    scope(const scope &);
    scope &operator=(const scope &);
    prof_handle timer_;
};

} /* namespace prof */
}

#ifdef PROF_DISABLE
#define PROF_SCOPE(name) PROF_IGNORE(name)
#define PROF_PHASE_SCOPE(name) PROF_IGNORE(name)
#else
#define PROF_SCOPE(name) ::prof::scope PROF_JOIN(prof_scope_, __LINE__)(prof_timer_create(name))
#define PROF_PHASE_SCOPE(name) \
    ::prof::scope PROF_JOIN(prof_scope_, __LINE__)(prof_phase_create(name))
#endif

#endif
#endif
