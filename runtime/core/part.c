#include "runtime/core/part.h"

#include "runtime/core/process.h"
#include "runtime/core/settings.h"
#include "runtime/core/text.h"

struct prof_part *_Atomic profrt_parts[MAX_PARTS + 1];

extern struct prof_part *const __start_profrt_built_in[]
    __attribute__((weak, visibility("hidden")));
extern struct prof_part *const __stop_profrt_built_in[] __attribute__((weak, visibility("hidden")));

static void start_part(struct prof_part *part)
{
    static atomic_uint slots, started;
    part->slot = slots++;
    if (part->slot < MAX_PARTS && (!part->start || part->start()))
        profrt_parts[started++] = part;
}

void profrt_add_part(struct prof_part *part)
{
    profrt_start();
    profrt_begin_work();
    start_part(part);
    profrt_end_work();
}

static void load_part(bool wanted, const char *name, const char *purpose)
{
    if (!wanted)
        return;
    const char *cause;
    struct prof_part *part = profrt_load_symbol(name, "profrt_part", &cause);
    if (part)
        start_part(part);
    else
        profrt_warn_once_per_job("%s is off: %s", purpose, cause);
}

void profrt_start_parts(void)
{
    const struct prof_settings *settings = &profrt_settings;
    for (int early = 1; early >= 0; early--)
        for (struct prof_part *const *part = __start_profrt_built_in; part < __stop_profrt_built_in;
             part++)
            if ((*part)->changes_settings == early)
                start_part(*part);
    load_part(*settings->select_file, "select", "PROF_SELECT_FILE");
    load_part(settings->trace, "trace", "tracing");
    load_part(settings->track_io, "io", "I/O tracking");
    load_part(settings->track_memory || settings->track_leaks, "memory", "memory tracking");
}
