/* Presets and native events, through PAPI. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <papi.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/core/mutex.h"
#include "runtime/core/system.h"
#include "runtime/core/text.h"
#include "runtime/papi/group.h"

static __thread int open_sets __attribute__((tls_model("global-dynamic")));

static const char *explain(int status)
{
    if (status == PAPI_EPERM || status == PAPI_ESYS)
        return kernel_refusal(status == PAPI_EPERM ? EACCES : errno);
    if (status == PAPI_ENOEVNT || status == PAPI_ENOSUPP || status == PAPI_ECMP)
        return kernel_refusal(ENOENT);
    return PAPI_strerror(status) ? PAPI_strerror(status) : "PAPI gave no reason";
}

static void close_set(const struct group *group, struct open_group *open, bool inherited)
{
    (void)group;
    if (!inherited) {
        long long unused[MAX_METRICS];
        PAPI_stop(open->handles[0], unused);
        PAPI_cleanup_eventset(open->handles[0]);
        PAPI_destroy_eventset(&open->handles[0]);
    }
    /* This forgets a thread's sets without touching their counters. */
    if (!--open_sets)
        PAPI_unregister_thread();
}

static const char *open_set(const struct group *group, struct open_group *open)
{
    int *set = &open->handles[0];
    *set = PAPI_NULL;
    int status = open_sets++ ? PAPI_OK : PAPI_register_thread();
    if (status == PAPI_OK)
        status = PAPI_create_eventset(set);
    for (int i = 0; status == PAPI_OK && i < group->count; i++)
        status = PAPI_add_event(*set, group->codes[i]);
    if (status == PAPI_OK)
        status = PAPI_start(*set);
    if (status == PAPI_OK)
        return NULL;
    const char *cause = explain(status);
    close_set(group, open, false);
    return cause;
}

static struct prof_mutex filling;

/* The child of a fork must not wait for a thread of its parent's. */
static void forget_filler(void)
{
    filling = (struct prof_mutex){.holder = NULL};
}

/* PAPI takes the lowest free descriptors, and cannot be told to move them. A program that closed
   them all would then have its own files read as counters. So the low ones are filled meanwhile. */
static const char *open_set_out_of_the_way(const struct group *group, struct open_group *open)
{
    profrt_mutex_take(&filling);
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    int lowest =
        limit.rlim_cur / 2 < LOWEST_DESCRIPTOR ? (int)(limit.rlim_cur / 2) : LOWEST_DESCRIPTOR;
    short fillers[LOWEST_DESCRIPTOR];
    int count = 0, next = profrt_open("/", O_PATH);
    while (next >= 0 && next < lowest && count < LOWEST_DESCRIPTOR) {
        fillers[count++] = (short)next;
        next = (int)syscall(SYS_fcntl, next, F_DUPFD_CLOEXEC, 0);
    }
    if (next >= 0)
        profrt_close(next);
    const char *cause = open_set(group, open);
    while (count)
        profrt_close(fillers[--count]);
    profrt_mutex_release(&filling);
    return cause;
}

static bool read_set(const struct group *group, struct open_group *open, long long *counts)
{
    (void)group;
    return PAPI_read(open->handles[0], counts) == PAPI_OK;
}

static const struct group_methods methods = {open_set_out_of_the_way, read_set, close_set};

/* Returns NULL, or why PAPI is of no use in this process. */
static const char *start_papi(void)
{
    /* A thread can run one set for each component, so ours would make the program's own fail. */
    if (dlsym(dlopen(NULL, RTLD_LAZY), "PAPI_start"))
        return "the program uses PAPI itself, and keeps the counters";
    pthread_atfork(NULL, NULL, forget_filler);
    int status = PAPI_library_init(PAPI_VER_CURRENT);
    if (status > 0 && status != PAPI_VER_CURRENT)
        return "the PAPI library is not the version that prof was built with";
    if (status > 0)
        status = PAPI_thread_init((unsigned long (*)(void))pthread_self);
    return status == PAPI_OK ? NULL : explain(status);
}

static const char *why_unknown(bool is_preset)
{
    static char cause[PAPI_HUGE_STR_LEN + 128];
    const PAPI_component_info_t *processor = PAPI_get_component_info(0);
    if (processor && processor->disabled)
        return profrt_format(cause, sizeof cause, "PAPI cannot use this processor's counters (%s)",
                             processor->disabled_reason);
    return is_preset ? "PAPI has no such counter on this processor; papi_avail lists the presets"
                     : "PAPI knows no such event; papi_avail and papi_native_avail list them";
}

const char *find_papi_event(const char *name, struct group *single)
{
    static bool started;
    static const char *failure;
    if (!started)
        failure = start_papi();
    started = true;
    if (failure)
        return failure;

    /* A trial has left the thread unknown to PAPI, which looking a name up does not survive. */
    PAPI_register_thread();
    bool is_preset = !strncmp(name, "PAPI_", 5);
    if (PAPI_event_name_to_code(name, &single->codes[0]) != PAPI_OK)
        return is_preset || strchr(name, ':') || !PAPI_get_component_info(0)->disabled
                   ? why_unknown(is_preset)
                   : "it is not TIME, CPU_TIME or an event that PAPI knows here";
    PAPI_event_info_t preset;
    if (is_preset && (PAPI_get_event_info(single->codes[0], &preset) != PAPI_OK || !preset.count))
        return why_unknown(true);
    single->methods = &methods;
    single->component = PAPI_get_event_component(single->codes[0]);
    return NULL;
}
