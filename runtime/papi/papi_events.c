/* Presets and native events, through PAPI. */
#include <dlfcn.h>
#include <errno.h>
#include <papi.h>
#include <pthread.h>
#include <string.h>

#include "runtime/papi/group.h"
#include "runtime/system/text.h"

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
        group_in_papi = open;
        PAPI_stop(open->handles[0], unused);
        group_in_papi = NULL;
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
    group_in_papi = open;
    if (status == PAPI_OK)
        status = PAPI_create_eventset(set);
    for (int i = 0; status == PAPI_OK && i < group->count; i++)
        status = PAPI_add_event(*set, group->codes[i]);
    if (status == PAPI_OK)
        status = PAPI_start(*set);
    group_in_papi = NULL;
    if (status == PAPI_OK)
        return NULL;
    const char *cause = explain(status);
    close_set(group, open, false);
    return cause;
}

static bool read_set(const struct group *group, struct open_group *open, long long *counts)
{
    (void)group;
    group_in_papi = open;
    int status = PAPI_read(open->handles[0], counts);
    group_in_papi = NULL;
    return status == PAPI_OK;
}

static const struct group_methods methods = {open_set, read_set, close_set};

/* Returns NULL, or why PAPI is of no use in this process. */
static const char *start_papi(void)
{
    /* A thread can run one set for each component, so ours would make the program's own fail. */
    if (dlsym(dlopen(NULL, RTLD_LAZY), "PAPI_start"))
        return "the program uses PAPI itself, and keeps the counters";
    hook_papi();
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

/* The rapl component gives a unit, powercap has it in the name, and libpfm in the description. */
static double joules_in(const PAPI_event_info_t *event)
{
    if (!strcmp(event->units, "nJ"))
        return 1e-9;
    if (strstr(event->symbol, "ENERGY_UJ"))
        return 1e-6;
    return strstr(event->long_descr, "2^-32 Joules") ? 0x1p-32 : 0;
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
    PAPI_event_info_t event = {0};
    bool is_described = PAPI_get_event_info(single->codes[0], &event) == PAPI_OK;
    if (is_preset && (!is_described || !event.count))
        return why_unknown(true);
    if (event.data_type == PAPI_DATATYPE_FP64)
        return "it is a reading, such as a power, and not a count that can be shared among "
               "routines";
    single->methods = &methods;
    single->component = PAPI_get_event_component(single->codes[0]);
    const PAPI_component_info_t *component = PAPI_get_component_info(single->component);
    single->joules_per_count = joules_in(&event);
    single->is_node_wide = component && component->default_granularity == PAPI_GRN_SYS;
    return NULL;
}
