/* The program's vector registers are live here; see registers.h. */
#include "runtime/calls/sizes.h"

#include <errno.h>
#include <sys/syscall.h>

#include "runtime/calls/returns.h"
#include "runtime/calls/signatures.h"
#include "runtime/record/pauses.h"
#include "runtime/record/record.h"
#include "runtime/record/settings.h"
#include "runtime/system/clock.h"
#include "runtime/system/raw_syscall.h"

enum {
    PAGE = 4096,
    KNOWN_PAGES = 32,
    RECENT_TALLIES = 64,
    MOST_RANK = 16,
    CBLAS_LEFT = 141,
    /* Reading the clock would weigh on calls that are both small and short, so after the first ones
       only one in so many is timed. */
    FEW_OPERATIONS = 20000,
    SHORT_CALL_TICKS = 20000,
    CALLS_ALL_TIMED = 1024,
    CALLS_PER_TIMING = 61,
};

struct thread_sizes {
    struct prof_map by_key;
    struct size_tally *_Atomic tallies;
    struct size_tally *recent[RECENT_TALLIES]; /* by caller */
    uintptr_t readable_pages[KNOWN_PAGES];
};

unsigned sizes_slot;
static struct prof_map plans;

struct size_tally *first_size_tally(const struct prof_thread *thread)
{
    const struct thread_sizes *sizes = thread->part_data[sizes_slot];
    return sizes ? sizes->tallies : NULL;
}

struct reading {
    struct thread_sizes *sizes;
    bool has_failed;
};

static inline uintptr_t *known_page(struct thread_sizes *sizes, uintptr_t page)
{
    return &sizes->readable_pages[page / PAGE % KNOWN_PAGES];
}

/* A program may have a routine of the same name with other arguments. The kernel reads a signal set
   before it looks at the operation, which here is no valid one. */
static inline __attribute__((always_inline)) int32_t integer_at(struct reading *reading,
                                                                uintptr_t address)
{
    address &= -sizeof(int32_t);
    uintptr_t page = address & -(uintptr_t)PAGE;
    uintptr_t *known = known_page(reading->sizes, page);
    if (LIKELY(page && (*known == page || profrt_raw_syscall(SYS_rt_sigprocmask, -1, (long)page, 0,
                                                             sizeof(uint64_t), 0, 0) == -EINVAL))) {
        *known = page;
        return *(const int32_t *)address;
    }
    reading->has_failed = true;
    return 0;
}

static char letter_at(struct reading *reading, uintptr_t address)
{
    return (char)(integer_at(reading, address) >> address % sizeof(int32_t) * 8);
}

/* The third dimension stands for all later ones too. */
static void read_lengths(struct reading *reading, uint32_t *lengths, size_t most, int32_t rank,
                         uintptr_t array, size_t stride)
{
    reading->has_failed |= rank > MOST_RANK;
    for (int32_t i = 0; i < rank && !reading->has_failed; i++) {
        uint32_t length = (uint32_t)integer_at(reading, array + (size_t)i * stride);
        uint32_t *place = &lengths[(size_t)i < most ? (size_t)i : most - 1];
        *place = *place ? *place * length : length;
    }
}

/* The convention is 5 N log2 N for complex data, and half of that for real. */
static uint64_t transform_operations(const uint32_t *dimensions, bool is_complex)
{
    enum {
        FRACTION_BITS = 16
    };
    uint64_t points = 1;
    for (size_t i = 0; i < SIZE_BATCH; i++)
        points *= dimensions[i] ?: 1;
    unsigned whole = 63 - (unsigned)__builtin_clzl(points | 1);
    uint64_t logarithm = whole, rest = points << (63 - whole) >> 32; /* from 2^31 up to 2^32 */
    for (int bit = 0; bit < FRACTION_BITS; bit++) {
        rest = rest * rest >> 31;
        logarithm = 2 * logarithm + (rest >> 32);
        rest >>= rest >> 32;
    }
    return (5 * points * logarithm >> (FRACTION_BITS + !is_complex)) *
           (dimensions[SIZE_BATCH] ?: 1);
}

static struct call_size *size_of_plan(uintptr_t plan)
{
    return profrt_map_find(&plans, site_finish_key(plan));
}

static void read_plan(struct reading *reading, struct call_size *size, char letter, uintptr_t plan)
{
    if (letter == 'P')
        plan = (uint32_t)integer_at(reading, plan) |
               (uintptr_t)integer_at(reading, plan + sizeof(int32_t)) << 32;
    struct call_size *known = size_of_plan(plan);
    if (known && letter == 'x')
        known->dimensions[0] = 0;
    if (known && known->dimensions[0])
        *size = *known;
    else
        reading->has_failed = true;
}

/* False if the call does no work, or its size is unknown. */
static bool read_size(struct thread_sizes *sizes, const struct signature *signature,
                      const struct entry_registers *registers, struct call_size *size)
{
    struct reading reading = {sizes, false};
    uint32_t *dimensions = size->dimensions;
    int32_t rank = 0;
    size_t number = signature->first, stride = sizeof(int32_t);
    int side = -1; /* the dimension that is the square matrix's order */
    for (const char *letter = signature->arguments; *letter; letter++, number++) {
        if (*letter == '.' || ((*letter | ' ') == 'w' && signature->is_by_value))
            continue;
        uintptr_t argument =
            integer_argument(registers, number - (*letter == 'W' && signature->is_complex));
        int32_t value = signature->is_by_value ? (int32_t)argument : integer_at(&reading, argument);
        switch (*letter) {
        case 'm':
        case 'n':
        case 'k':
            dimensions[*letter == 'k' ? 2 : *letter - 'm'] = (uint32_t)value;
            reading.has_failed |= value <= 0;
            break;
        case 's':
            side = signature->is_by_value ? value != CBLAS_LEFT
                                          : (letter_at(&reading, argument) | ' ') != 'l';
            break;
        case 'w':
        case 'W':
            reading.has_failed |= value == -1;
            break;
        case 'r':
            rank = value;
            break;
        case 'a':
        case 'g':
        case 'G':
            stride *= *letter == 'a' ? 1 : *letter == 'g' ? 3 : 6;
            read_lengths(&reading, dimensions, SIZE_BATCH, rank, argument, stride);
            break;
        case 'h':
            dimensions[SIZE_BATCH] = (uint32_t)value;
            break;
        case 'H':
            read_lengths(&reading, &dimensions[SIZE_BATCH], 1, value,
                         integer_argument(registers, number + 1), stride);
            break;
        default:
            read_plan(&reading, size, *letter, argument);
        }
    }
    if (signature->operations)
        size->operations = (uint64_t)signature->operations(dimensions[0], dimensions[1],
                                                           dimensions[side < 0 ? 2 : side]) *
                           (signature->is_complex ? 4 : 1);
    return !reading.has_failed;
}

static int64_t now(void)
{
    struct timespec time = {0};
    if (LIKELY(profrt_clock.uses_cycles))
        return profrt_cycles();
    profrt_raw_syscall(SYS_clock_gettime, CLOCK_MONOTONIC, (long)&time, 0, 0, 0, 0);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static void begin_thread(void *thread)
{
    ((struct prof_thread *)thread)->part_data[sizes_slot] =
        profrt_allocate(sizeof(struct thread_sizes));
}

struct new_tally {
    struct thread_sizes *sizes;
    uint64_t key;
    const struct function *function;
    uintptr_t caller;
    bool is_inner;
};

static void add_tally(void *argument)
{
    const struct new_tally *wanted = argument;
    profrt_begin_work();
    struct size_tally *tally =
        profrt_map_obtain(&wanted->sizes->by_key, wanted->key, sizeof *tally);
    if (tally && !tally->function) {
        *tally = (struct size_tally){wanted->sizes->tallies,
                                     wanted->function,
                                     profrt_module_at((const void *)wanted->caller),
                                     wanted->caller,
                                     wanted->is_inner,
                                     .calls = 0};
        wanted->sizes->tallies = tally;
    }
    profrt_end_work();
}

static struct size_tally *find_tally(struct new_tally *wanted, const struct call_size *size)
{
    uint64_t classes = wanted->is_inner;
    for (size_t i = 0; i < SIZE_DIMENSIONS; i++)
        classes = classes << 6 | size_class(size->dimensions[i]);
    wanted->key = profrt_pair_key(wanted->caller, classes << 32 | wanted->function->index);
    if (UNLIKELY(!profrt_map_find(&wanted->sizes->by_key, wanted->key)))
        with_vectors_saved(add_tally, wanted);
    struct size_tally *tally = profrt_map_find(&wanted->sizes->by_key, wanted->key);
    for (size_t i = 0; tally && i < SIZE_DIMENSIONS; i++) {
        uint32_t dimension = size->dimensions[i];
        tally->least[i] =
            !tally->most[i] || dimension < tally->least[i] ? dimension : tally->least[i];
        tally->most[i] = dimension > tally->most[i] ? dimension : tally->most[i];
    }
    return tally;
}

/* Most calls are like the last from their place. */
static struct size_tally *count_call(struct new_tally *wanted, const struct call_size *size)
{
    struct size_tally **recent = &wanted->sizes->recent[wanted->caller % RECENT_TALLIES],
                      *tally = *recent;
    bool fits = tally && tally->caller == wanted->caller && tally->function == wanted->function &&
                tally->is_inner == wanted->is_inner;
#pragma GCC unroll 4
    for (size_t i = 0; i < SIZE_DIMENSIONS; i++)
        fits = fits && size->dimensions[i] - tally->least[i] <= tally->most[i] - tally->least[i];
    if (UNLIKELY(!fits) && !(tally = *recent = find_tally(wanted, size)))
        return NULL;
    tally->last = *size;
    tally->calls++;
    tally->operations += size->operations;
    return tally;
}

static struct timed_calls *timing_for(struct size_tally *tally)
{
    tally->unseen_until = 0;
    if (!profrt_settings.throttle || tally->last.operations >= FEW_OPERATIONS ||
        tally->calls <= CALLS_ALL_TIMED ||
        tally->exact.ticks >= SHORT_CALL_TICKS * (int64_t)tally->exact.calls)
        return &tally->exact;
    uint64_t since_timed = (tally->calls - CALLS_ALL_TIMED - 1) % CALLS_PER_TIMING;
    if (!tally->is_outer && tally->function->signature->has_only_dimensions)
        tally->unseen_until = tally->calls - since_timed + CALLS_PER_TIMING - 1;
    return since_timed ? NULL : &tally->sampled;
}

bool sizes_count_again(const struct function *function, const struct entry_registers *registers,
                       bool is_inner)
{
    const struct signature *signature = function->signature;
    struct thread_sizes *sizes = profrt_this_thread->part_data[sizes_slot];
    uintptr_t caller = registers->return_address;
    struct size_tally *tally = sizes ? sizes->recent[caller % RECENT_TALLIES] : NULL;
    if (!tally || tally->caller != caller || tally->function != function ||
        tally->is_inner != is_inner || tally->calls >= tally->unseen_until || profrt_pauses.active)
        return false;
#pragma GCC unroll 3
    for (size_t i = 0; i < SIZE_BATCH; i++) {
        if (!tally->last.dimensions[i])
            continue;
        uintptr_t argument = integer_argument(registers, signature->dimension_numbers[i]);
        uintptr_t page = argument & -(uintptr_t)PAGE;
        if (!signature->is_by_value && (!page || *known_page(sizes, page) != page))
            return false;
        uint32_t value = signature->is_by_value ? (uint32_t)argument
                                                : *(const uint32_t *)(argument & -sizeof value);
        if (value != tally->last.dimensions[i])
            return false;
    }
    tally->calls++;
    tally->operations += tally->last.operations;
    return true;
}

void sizes_enter(struct sized_call *call, const struct function *function,
                 const struct entry_registers *registers, const struct sized_call *outer)
{
    if (outer && outer->tally)
        outer->tally->is_outer = true;
    struct prof_thread *thread = profrt_this_thread;
    if (UNLIKELY(thread && !thread->part_data[sizes_slot]))
        with_vectors_saved(begin_thread, thread);
    struct thread_sizes *sizes = thread ? thread->part_data[sizes_slot] : NULL;
    struct call_size size = {0};
    if (!sizes || !read_size(sizes, function->signature, registers, &size))
        return;
    struct size_tally *tally = NULL;
    if (signature_keeps_plans(function->signature)) {
        size.operations = transform_operations(size.dimensions, function->signature->is_complex);
    } else if (!profrt_pauses.active) {
        uintptr_t caller = registers->return_address;
        caller = is_return_stub(caller) ? *return_address_of(caller) : caller;
        tally = count_call(&(struct new_tally){sizes, 0, function, caller, outer != NULL}, &size);
    }
    if (!call)
        return;
    call->tally = tally;
    call->function = function;
    call->timing = tally ? timing_for(tally) : NULL;
    if (call->timing)
        call->start = now();
    else if (function->signature->is_of_plan)
        call->size = size;
}

struct new_plan {
    uintptr_t plan;
    const struct call_size *size;
};

static void keep_plan(void *argument)
{
    const struct new_plan *made = argument;
    struct call_size *size = profrt_map_obtain(&plans, site_finish_key(made->plan), sizeof *size);
    if (size)
        *size = *made->size;
}

void sizes_leave(const struct sized_call *call, uintptr_t result)
{
    if (call->timing) {
        call->timing->ticks += now() - call->start;
        call->timing->calls++;
    } else if (result && signature_keeps_plans(call->function->signature)) {
        with_vectors_saved(keep_plan, &(struct new_plan){result, &call->size});
    }
}
