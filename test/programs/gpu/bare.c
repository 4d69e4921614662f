/* The least that a CUPTI tool can cost: it asks for the same calls and kernels, and ignores them.
 */
#include <cupti.h>
#include <stdlib.h>

static void on_call(void *data, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                    const void *details)
{
}

static void lend(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = malloc(*size = 1 << 20);
    *most_records = 0;
}

static void take(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t filled)
{
    free(buffer);
}

int InitializeInjection(void)
{
    CUpti_SubscriberHandle subscriber;
    if (cuptiSubscribe(&subscriber, on_call, NULL) ||
        cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API) ||
        cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API) ||
        cuptiActivityRegisterCallbacks(lend, take) ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL))
        abort();
    return 1;
}
