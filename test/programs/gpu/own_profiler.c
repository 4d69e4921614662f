/* Counts its kernels through CUPTI: all three, or with an argument the last two. */
#include <cupti.h>
#include <stdio.h>

#include "mock.h"

static int kernels;

static void lend(uint8_t **buffer, size_t *size, size_t *most_records)
{
    static _Alignas(8) uint8_t memory[1 << 16];
    *buffer = memory;
    *size = sizeof memory;
    *most_records = 0;
}

static void take(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t filled)
{
    (void)context, (void)stream, (void)size;
    for (CUpti_Activity *record = NULL; !cuptiActivityGetNextRecord(buffer, filled, &record);)
        kernels++;
}

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < 3; i++) {
        if (i == argc - 1 && (cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) ||
                              cuptiActivityRegisterCallbacks(lend, take)))
            return 1;
        mock_launch("kernel", 7, 10);
    }
    cuptiActivityFlushAll(0);
    printf("%d kernels, %d\n", kernels, cuptiSubscribe(&(CUpti_SubscriberHandle){0}, NULL, NULL));
    return 0;
}
