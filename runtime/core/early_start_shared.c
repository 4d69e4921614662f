/* A preloaded library's constructor runs after those of the program's libraries, whose calls
   PROF_CALLS would then miss. But each library first calls gprof's hook, if anything defines it. */
#include <unistd.h>

#include "runtime/core/thread.h"
#include "runtime/system/imports.h"

/* The program may have a getenv of its own, and the runtime's imports are not bound yet. */
static bool chooses_calls(void)
{
    static const char name[] = "PROF_CALLS=";
    for (char **variable = environ; variable && *variable; variable++) {
        size_t same = 0;
        while (name[same] && ((const volatile char *)*variable)[same] == name[same])
            same++;
        if (!name[same])
            return (*variable)[same];
    }
    return false;
}

void __gmon_start__(void);

void __gmon_start__(void)
{
    static bool has_run;
    static void (*next)(void);
    if (!has_run) {
        has_run = true;
        next = (void (*)(void))profrt_next_definition("__gmon_start__");
        if (chooses_calls())
            profrt_thread();
    }
    if (next)
        next();
}
