/* Each cache is modelled as sets of lines in the order of their last use, and sees only what the
   one before it missed. A model of a 32nd of the size that is shown a 32nd of the lines misses as
   often as the whole. The CRC is linear, so it takes exactly its share of any contiguous array. */
#include "runtime/counting/traffic.h"

#include <cpuid.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "runtime/counting/emit.h"
#include "runtime/format/caches.h"
#include "runtime/format/pages.h"

/* For what runs between two of the program's instructions, with its vector registers live. */
#define IN_PASSING __attribute__((target("no-sse,no-mmx"), no_sanitize("address", "undefined")))

enum {
    LEAST_WAYS = 16,
    SAMPLED_BYTES = CACHE_LINE_BYTES << SAMPLING_BITS /* that each line in the sample stands for */
};

struct model {
    size_t sets, ways;
};

static struct model models[CACHE_LEVELS]; /* the last is that of one cache */
static struct cache_shape last_cache;
static size_t ranks_on_host, private_bytes;

/* The threads of a process share the last level, with no lock: a lost update is one more miss. */
static volatile uintptr_t *last_lines;
static atomic_size_t threads, last_sets;

static struct model model_of(size_t bytes)
{
    size_t lines = bytes / SAMPLED_BYTES, sets = lines < LEAST_WAYS ? 1 : lines / LEAST_WAYS;
    return (struct model){sets, lines / sets};
}

static size_t size_of(struct model model)
{
    return model.sets * model.ways * sizeof(uintptr_t);
}

/* As the launchers of MPICH, Open MPI, MVAPICH and Cray give it, or Slurm for the first node. */
static size_t count_ranks_on_host(void)
{
    static const char *const names[] = {"MPI_LOCALNRANKS", "OMPI_COMM_WORLD_LOCAL_SIZE",
                                        "MV2_COMM_WORLD_LOCAL_SIZE", "PALS_LOCAL_SIZE",
                                        "SLURM_STEP_TASKS_PER_NODE"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const char *value = getenv(names[i]);
        long count = value ? strtol(value, NULL, 10) : 0;
        if (count > 0 && count < 1 << 20)
            return (size_t)count;
    }
    return 1;
}

/* Threads are taken to spread over the machine's last-level caches, and ranks to share them evenly.
   Such a cache often holds only what L2 has dropped, so the size of L2 is added. */
static size_t last_sets_for(size_t thread_count)
{
    size_t busy = thread_count * ranks_on_host;
    size_t caches = busy < last_cache.instances ? busy : last_cache.instances;
    size_t lines =
        caches * last_cache.bytes / ranks_on_host / SAMPLED_BYTES + models[1].sets * models[1].ways;
    return lines / LEAST_WAYS + 1;
}

bool traffic_is_modelled(void)
{
    return last_lines;
}

const char *traffic_model_create(void)
{
    unsigned unused, features = 0;
    if (!__get_cpuid(1, &unused, &unused, &features, &unused) || !(features & bit_SSE4_2))
        return "the model of the caches needs a processor with SSE4.2";
    for (unsigned level = 0; level < CACHE_LEVELS - 1; level++) {
        models[level] = model_of(cache_shape_of(level).bytes);
        private_bytes += size_of(models[level]);
        if (!models[level].ways)
            return "the system does not give the sizes of its caches";
    }
    last_cache = cache_shape_of(CACHE_LEVELS - 1);
    ranks_on_host = count_ranks_on_host();
    last_lines =
        pages_new(size_of((struct model){last_sets_for(last_cache.instances), LEAST_WAYS}));
    return last_lines ? NULL : "memory has run out";
}

/* The last level never shrinks, so that threads that come and go do not empty it each time. */
void traffic_thread_starts(void)
{
    if (!last_lines || counting_thread.lines)
        return;
    size_t sets = last_sets_for(++threads);
    if (sets > last_sets)
        last_sets = sets;
    counting_thread.lines = pages_new(private_bytes);
}

void traffic_thread_ends(void)
{
    uintptr_t *lines = counting_thread.lines;
    if (!lines)
        return;
    counting_thread.lines = NULL;
    threads--;
    pages_free(lines, private_bytes);
}

void traffic_forked(void)
{
    threads = counting_thread.lines != NULL;
}

/* Moves the line to the front of its set, and says whether it was there. */
IN_PASSING static bool hits(volatile uintptr_t *lines, size_t sets, size_t ways, uintptr_t line)
{
    uint64_t hash = (line >> SAMPLING_BITS) * 0x9E3779B97F4A7C15U >> 32;
    volatile uintptr_t *set = lines + (hash * sets >> 32) * ways;
    uintptr_t moved = line;
    for (size_t way = 0; way < ways; way++) {
        uintptr_t held = set[way];
        set[way] = moved;
        if (held == line)
            return true;
        moved = held;
    }
    return false;
}

/* Within an array that is walked through, the lines of the sample are no further apart than this.
 */
IN_PASSING static bool continues_stream(uintptr_t line)
{
    const uintptr_t reach = 3 << SAMPLING_BITS;
    for (unsigned i = 0; i < MODELLED_STREAMS; i++) {
        if (line - counting_thread.streams[i] + reach <= 2 * reach) {
            counting_thread.streams[i] = line;
            return true;
        }
    }
    counting_thread.streams[counting_thread.oldest_stream++ % MODELLED_STREAMS] = line;
    return false;
}

IN_PASSING static void use_line(uintptr_t address)
{
    uintptr_t *lines = counting_thread.lines, line = address / CACHE_LINE_BYTES;
    if (!lines)
        return;
    for (unsigned level = 0; level < CACHE_LEVELS - 1; level++) {
        if (hits(lines, models[level].sets, models[level].ways, line))
            return;
        counting_thread.counts[COUNTED_PAST_L1 + level] += SAMPLED_BYTES;
        lines += models[level].sets * models[level].ways;
    }
    if (!continues_stream(line))
        counting_thread.counts[COUNTED_SCATTERED] += SAMPLED_BYTES;
    if (!hits(last_lines, last_sets, LEAST_WAYS, line))
        counting_thread.counts[COUNTED_PAST_L3] += SAMPLED_BYTES;
}

/* The same test as accesses.c writes into translated code. */
IN_PASSING static void use_if_sampled(uintptr_t address)
{
    uint32_t hash = (uint32_t)(address / CACHE_LINE_BYTES << 8);
    __asm__("crc32l %1, %0" : "+r"(hash) : "r"(0));
    if (!(hash % (1 << SAMPLING_BITS)))
        use_line(address);
}

IN_PASSING __attribute__((used)) static void observe_line(void)
{
    use_line(counting_thread.address);
}

IN_PASSING __attribute__((used)) static void observe_range(size_t elements)
{
    /* A count that no memory could hold is about to fault. */
    size_t bytes = elements >> 36 ? 0 : elements * counting_thread.element_bytes;
    for (size_t done = 0; done < bytes; done += CACHE_LINE_BYTES)
        use_if_sampled(counting_thread.address + done);
}

IN_PASSING __attribute__((used)) static void observe_gather(void)
{
    for (unsigned i = 0; i < counting_thread.index_count; i++) {
        int64_t index = counting_thread.has_wide_indices ? counting_thread.indices.wide[i]
                                                         : counting_thread.indices.narrow[i];
        use_if_sampled(counting_thread.address + (uint64_t)index * counting_thread.element_bytes);
    }
}

/* LAHF and SETO save the flags in a fraction of the time that POPF takes to restore them. */
#define OBSERVER(name)                                                   \
    __attribute__((visibility("hidden"))) void traffic_##name(void);     \
    __asm__(".pushsection .text\n"                                       \
            "traffic_" #name ":\n"                                       \
            "  push %rax; lahf; seto %al\n"                              \
            "  .irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbp\n" \
            "    push %\\r\n"                                            \
            "  .endr\n"                                                  \
            "  mov %rsp, %rbp; and $-16, %rsp; mov %rcx, %rdi\n"         \
            "  call " #name "\n"                                         \
            "  mov %rbp, %rsp\n"                                         \
            "  .irp r, rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax\n" \
            "    pop %\\r\n"                                             \
            "  .endr\n"                                                  \
            "  add $127, %al; sahf; pop %rax; ret $128\n"                \
            ".popsection")

OBSERVER(observe_line);
OBSERVER(observe_range);
OBSERVER(observe_gather);

void (*const traffic_observers[OBSERVERS])(void) = {traffic_observe_line, traffic_observe_range,
                                                    traffic_observe_gather};
