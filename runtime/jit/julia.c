/* Julia can name the addresses of the code that it compiles, with their inlined calls and lines.
   That takes locks and memory, so a thread of ours asks it about those that samples have seen. It
   never frees such code. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "runtime/attach/attach.h"
#include "runtime/format/jit_sections.h"
#include "runtime/jit/places.h"
#include "runtime/system/clock.h"
#include "runtime/system/lock.h"
#include "runtime/system/system.h"

#define PAUSE (100 * MILLISECOND)

/* jl_frame_t */
struct julia_frame {
    char *name, *file;
    int line;
    void *instance;
    int is_from_c, is_inlined;
};

/* Returns how many frames it has allocated, innermost first. */
static int (*look_up)(struct julia_frame **frames, uintptr_t address, int skips_c,
                      int skips_inlined);

static pthread_mutex_t asking = PTHREAD_MUTEX_INITIALIZER;
static bool has_ended;
static int process;

static void rewrite(struct unwinder *unwinder, pid_t thread, struct stack *stack)
{
    (void)unwinder, (void)thread;
    for (struct frame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
        struct place *place = is_generated(frame) ? place_of_key(frame->offset) : NULL;
        if (place)
            *frame = frame_at(place);
    }
}

static void name_place(struct keyed_place *keyed)
{
    struct julia_frame *frames = NULL;
    int count = look_up(&frames, keyed->key, false, false);
    struct place *caller = NULL;
    for (int i = count; i--;) {
        const struct julia_frame *frame = &frames[i];
        struct place *place = i ? places_allocate(sizeof *place) : &keyed->place;
        const struct method *method =
            frame->name ? method_new(frame->name, frame->file ? frame->file : "", 0) : NULL;
        if (place && method) {
            place->caller = caller;
            place->line = frame->line > 0 ? (uint32_t)frame->line : 0;
            place->method = method;
            caller = place;
        }
        free(frame->name);
        free(frame->file);
    }
    free(frames);
}

static void name_new_places(bool is_last)
{
    static struct keyed_place *named;
    pthread_mutex_lock(&asking);
    struct keyed_place *newest = newest_keyed_place;
    for (struct keyed_place *keyed = newest; !has_ended && keyed != named; keyed = keyed->older)
        name_place(keyed);
    named = newest;
    has_ended |= is_last;
    pthread_mutex_unlock(&asking);
}

static void name_last_places(void)
{
    if (profrt_getpid() != process) /* a child of fork may have the lock taken */
        return;
    profrt_begin_work();
    name_new_places(true);
    profrt_end_work();
}

static void *keep_naming(void *unused)
{
    profrt_begin_endless_work();
    while (!newest_keyed_place)
        profrt_sleep(PAUSE / 10);
    /* Julia's libraries are loaded by now, so this runs before their destructors. */
    for (atexit(name_last_places);; profrt_sleep(PAUSE))
        name_new_places(false);
    return unused;
}

const char *profrt_attach(const char *variable)
{
    (void)variable;
    look_up = (__typeof__(look_up))dlsym(RTLD_DEFAULT, "jl_getFunctionInfo");
    process = profrt_getpid();
    pthread_t thread;
    if (look_up && places_start(rewrite, JULIA_MODULE) &&
        !pthread_create(&thread, NULL, keep_naming, NULL))
        pthread_detach(thread);
    return NULL;
}
