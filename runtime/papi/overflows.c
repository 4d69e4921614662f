/* PAPI's own overflows need a signal that the program can see, so its libpfm is asked instead. */
#include "runtime/papi/overflows.h"

#include <dlfcn.h>
#include <papi.h>
#include <string.h>

/* From libpfm's interface, whose headers PAPI does not always install. */
enum {
    PFM_USER_LEVEL = 8,
    PFM_FOR_PERF_EVENT = 1
};

struct pfm_encoding {
    struct perf_event_attr *event;
    char **full_name;
    size_t size;
    int index, cpu, flags, padding;
};

bool find_overflow_event(const char *name, struct perf_event_attr *event)
{
    static PAPI_event_info_t preset;
    int code;
    if (!strncmp(name, "PAPI_", 5)) {
        if (PAPI_event_name_to_code(name, &code) != PAPI_OK ||
            PAPI_get_event_info(code, &preset) != PAPI_OK || !preset.count)
            return false;
        name = preset.name[0];
    }
    int (*initialise)(void) = dlsym(RTLD_DEFAULT, "pfm_initialize");
    int (*encode)(const char *, int, int, struct pfm_encoding *) =
        dlsym(RTLD_DEFAULT, "pfm_get_os_event_encoding");
    struct perf_event_attr found = {0};
    if (!initialise || !encode || initialise() ||
        encode(name, PFM_USER_LEVEL, PFM_FOR_PERF_EVENT,
               &(struct pfm_encoding){.event = &found, .size = sizeof(struct pfm_encoding)}))
        return false;
    *event = (struct perf_event_attr){.type = found.type,
                                      .config = found.config,
                                      .config1 = found.config1,
                                      .config2 = found.config2};
    return true;
}
