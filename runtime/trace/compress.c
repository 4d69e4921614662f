#include "runtime/trace/compress.h"

#include <stdatomic.h>
#include <stdbool.h>
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

#include "runtime/format/pages.h"
#include "runtime/format/trace_format.h"

enum {
    LEVEL = 1,
    /* Noisy times make many short matches, which cost more time than they save in size. */
    SHORTEST_MATCH = 7,
    HASH_BITS = 12,
};

/* There are as many as have been in use at once. */
struct compressor {
    struct compressor *next;
    atomic_bool borrowed;
    ZSTD_CCtx *context;
    unsigned char output[ZSTD_COMPRESSBOUND(TRACE_CHUNK_SIZE)];
    _Alignas(64) unsigned char workspace[];
};

static struct compressor *_Atomic compressors;

struct compressor *compressor_borrow(void)
{
    for (struct compressor *each = compressors; each; each = each->next)
        if (!atomic_exchange(&each->borrowed, true))
            return each;
    size_t room = ZSTD_estimateCCtxSize(LEVEL);
    struct compressor *made = pages_new(sizeof *made + room);
    if (!made || !(made->context = ZSTD_initStaticCCtx(made->workspace, room))) {
        pages_free(made, sizeof *made + room);
        return NULL;
    }
    ZSTD_CCtx_setParameter(made->context, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(made->context, ZSTD_c_minMatch, SHORTEST_MATCH);
    ZSTD_CCtx_setParameter(made->context, ZSTD_c_hashLog, HASH_BITS);
    made->borrowed = true;
    made->next = compressors;
    while (!atomic_compare_exchange_weak(&compressors, &made->next, made))
        continue;
    return made;
}

void compressor_return(struct compressor *compressor)
{
    compressor->borrowed = false;
}

const void *compressor_run(struct compressor *compressor, const void *bytes, size_t *size)
{
    *size = ZSTD_compress2(compressor->context, compressor->output, sizeof compressor->output,
                           bytes, *size);
    return ZSTD_isError(*size) ? NULL : compressor->output;
}

void compressors_forked(void)
{
    compressors = NULL;
}
