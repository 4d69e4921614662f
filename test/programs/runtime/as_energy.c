/* Preloaded, this makes PAPI describe each event as nanojoules of a whole node. */
#include <dlfcn.h>
#include <papi.h>
#include <string.h>

#define REAL(function) ((__typeof__(function) *)dlsym(dlopen("libpapi.so", RTLD_LAZY), #function))

int PAPI_get_event_info(int code, PAPI_event_info_t *event)
{
    int status = REAL(PAPI_get_event_info)(code, event);
    memcpy(event->units, "nJ", sizeof "nJ");
    return status;
}

const PAPI_component_info_t *PAPI_get_component_info(int number)
{
    static PAPI_component_info_t component;
    component = *REAL(PAPI_get_component_info)(number);
    component.default_granularity = PAPI_GRN_SYS;
    return &component;
}
