/* What TAU.h needs beyond prof.h. Not for direct use. */
#ifndef PROF_TAU_H
#define PROF_TAU_H

#include "prof.h"

#ifndef PROF_DISABLE

#ifdef __cplusplus
extern "C" {
#endif

/* The timer or phase "name type"; with an iteration that is not negative, that instance of it. */
PROF_API prof_handle prof_tau_create(const char *name, const char *type, int is_phase,
                                     long iteration);
PROF_API void prof_tau_innermost_stop(void);

/* The timer that a key stands for, which becomes `timer` unless that is null. */
PROF_API prof_handle prof_tau_map(unsigned long key, prof_handle timer);

/* Records, as an event in kilobytes, the heap in use or the peak resident size. */
PROF_API void prof_tau_note_heap(void);
PROF_API void prof_tau_note_footprint(void);

#ifdef __cplusplus
}
#endif

#else

#define prof_tau_create(name, type, is_phase, iteration) \
    PROF_NO_HANDLE(((void)(name), (void)(type), (iteration)))
#define prof_tau_map(key, timer) PROF_NO_HANDLE(((void)(key), (timer)))
#define prof_tau_innermost_stop() ((void)0)
#define prof_tau_note_heap() ((void)0)
#define prof_tau_note_footprint() ((void)0)

#endif
#endif
