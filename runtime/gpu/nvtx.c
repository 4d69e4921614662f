/* NVTX's annotations, through its own table of callbacks, so they need neither CUPTI nor a GPU.
   Pushed ranges are timers. A started range may end on any thread, so its length is an event. */
#if __has_include(<nvtx3/nvToolsExt.h>)
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>
#include <string.h>

#include "runtime/api/ranges.h"
#include "runtime/core/process.h"
#include "runtime/include/prof.h"
#include "runtime/record/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/text.h"

enum {
    MOST_STARTED = 4096
};

typedef const nvtxEventAttributes_t *attributes;

static struct started_range {
    _Atomic nvtxRangeId_t id; /* 0 when free */
    prof_handle event;
    int64_t start;
} started[MOST_STARTED];
static atomic_uint started_count;

static char *from_wide(char text[LONGEST_NAME], const wchar_t *wide)
{
    char *at = text;
    for (; wide && *wide && at < text + LONGEST_NAME - 5; wide++) {
        uint32_t code = (uint32_t)*wide & 0x1FFFFF;
        int more = (code > 0x7F) + (code > 0x7FF) + (code > 0xFFFF);
        *at++ = (char)(more ? 0xFF80U >> more | code >> 6 * more : code);
        while (more--)
            *at++ = (char)(0x80 | (code >> 6 * more & 0x3F));
    }
    *at = '\0';
    return text;
}

/* A domain's handle, and a registered string's, is its text. */
static char *name_of(char name[LONGEST_NAME], const char *prefix, nvtxDomainHandle_t domain,
                     attributes event)
{
    char wide[LONGEST_NAME];
    int32_t type = event ? event->messageType : NVTX_MESSAGE_UNKNOWN;
    const char *message =
        type == NVTX_MESSAGE_TYPE_ASCII        ? event->message.ascii
        : type == NVTX_MESSAGE_TYPE_UNICODE    ? from_wide(wide, event->message.unicode)
        : type == NVTX_MESSAGE_TYPE_REGISTERED ? (const char *)event->message.registered
                                               : NULL;
    return profrt_format(name, LONGEST_NAME, "%s%s%s%s", prefix, domain ? (const char *)domain : "",
                         domain ? ": " : "", message && *message ? message : "(unnamed range)");
}

static int push_in(nvtxDomainHandle_t domain, attributes event)
{
    char name[LONGEST_NAME];
    profrt_push_range(domain, profrt_range_timer(KIND_TIMER, name_of(name, "", domain, event)));
    return profrt_range_depth(domain) - 1;
}

static int pop_in(nvtxDomainHandle_t domain)
{
    return profrt_pop_range(domain) ? profrt_range_depth(domain) : -1;
}

static nvtxRangeId_t start_in(nvtxDomainHandle_t domain, attributes event)
{
    static _Atomic nvtxRangeId_t last_id;
    char name[LONGEST_NAME];
    for (int tries = 0; tries < MOST_STARTED && started_count < MOST_STARTED; tries++) {
        nvtxRangeId_t id = ++last_id;
        struct started_range *range = &started[id % MOST_STARTED];
        if (atomic_compare_exchange_strong(&range->id, &(nvtxRangeId_t){0}, id)) {
            started_count++;
            range->event = prof_event_create(name_of(name, "NVTX range, seconds: ", domain, event));
            range->start = profrt_nanoseconds(CLOCK_MONOTONIC);
            return id;
        }
    }
    return 0;
}

static void end(nvtxRangeId_t id)
{
    struct started_range *range = &started[id % MOST_STARTED];
    if (!id || range->id != id)
        return;
    prof_event_record(range->event,
                      (double)(profrt_nanoseconds(CLOCK_MONOTONIC) - range->start) / 1e9);
    started_count -= atomic_compare_exchange_strong(&range->id, &id, 0);
}

static void end_in(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
    (void)domain;
    end(id);
}

static void mark_in(nvtxDomainHandle_t domain, attributes event)
{
    char name[LONGEST_NAME];
    prof_context_event(name_of(name, "NVTX mark: ", domain, event), 1);
}

static int pop(void)
{
    return pop_in(NULL);
}

/* An action's three forms outside a domain. `finish` is `return`, or nothing. */
#define FORMS(type, finish, action)                                                         \
    static type action##_Ex(attributes event)                                               \
    {                                                                                       \
        finish action##_in(NULL, event);                                                    \
    }                                                                                       \
    static type action##_A(const char *text)                                                \
    {                                                                                       \
        finish action##_Ex(&(nvtxEventAttributes_t){.messageType = NVTX_MESSAGE_TYPE_ASCII, \
                                                    .message.ascii = text});                \
    }                                                                                       \
    static type action##_W(const wchar_t *wide)                                             \
    {                                                                                       \
        char text[LONGEST_NAME];                                                            \
        finish action##_A(from_wide(text, wide));                                           \
    }
FORMS(int, return, push)
FORMS(nvtxRangeId_t, return, start)
FORMS(void, , mark)

/* Equal texts give one handle, since domains of one name are one domain. */
static const char *keep_A(const char *text)
{
    const struct prof_name *name = prof_timer_create(text);
    return name ? name->region->name : NULL;
}

static const char *keep_W(const wchar_t *wide)
{
    char text[LONGEST_NAME];
    return keep_A(from_wide(text, wide));
}

static const char *register_A(nvtxDomainHandle_t domain, const char *text)
{
    (void)domain;
    return keep_A(text);
}

static const char *register_W(nvtxDomainHandle_t domain, const wchar_t *wide)
{
    (void)domain;
    return keep_W(wide);
}

#define CORE(name, function) [NVTX_CBID_CORE_##name] = (NvtxFunctionPointer)(function)
#define DOMAIN(name, function) [NVTX_CBID_CORE2_Domain##name] = (NvtxFunctionPointer)(function)

static const NvtxFunctionPointer core[NVTX_CBID_CORE_SIZE] = {
    CORE(MarkEx, mark_Ex),        CORE(MarkA, mark_A),        CORE(MarkW, mark_W),
    CORE(RangeStartEx, start_Ex), CORE(RangeStartA, start_A), CORE(RangeStartW, start_W),
    CORE(RangePushEx, push_Ex),   CORE(RangePushA, push_A),   CORE(RangePushW, push_W),
    CORE(RangeEnd, end),          CORE(RangePop, pop)};

static const NvtxFunctionPointer domains[NVTX_CBID_CORE2_SIZE] = {
    DOMAIN(MarkEx, mark_in),
    DOMAIN(RangeStartEx, start_in),
    DOMAIN(RangeEnd, end_in),
    DOMAIN(RangePushEx, push_in),
    DOMAIN(RangePop, pop_in),
    DOMAIN(RegisterStringA, register_A),
    DOMAIN(RegisterStringW, register_W),
    DOMAIN(CreateA, keep_A),
    DOMAIN(CreateW, keep_W)};

static void fill(const NvtxExportTableCallbacks *callbacks, NvtxCallbackModule module,
                 const NvtxFunctionPointer *functions, unsigned count)
{
    NvtxFunctionTable table;
    unsigned size;
    if (!callbacks->GetModuleFunctionTable(module, &table, &size))
        return;
    for (unsigned i = 0; i < count && i < size; i++)
        if (functions[i] && table[i])
            *table[i] = functions[i];
}

/* Each library that uses NVTX has a table of its own, and calls this at its first annotation. */
__attribute__((visibility("default"))) int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get);
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get)
{
    const NvtxExportTableCallbacks *callbacks = get(NVTX_ETID_CALLBACKS);
    if (!callbacks || !profrt_start() || !profrt_settings.gpu)
        return 0;
    fill(callbacks, NVTX_CB_MODULE_CORE, core, NVTX_CBID_CORE_SIZE);
    fill(callbacks, NVTX_CB_MODULE_CORE2, domains, NVTX_CBID_CORE2_SIZE);
    return 1;
}
#endif
