#include "runtime/mpi/part/requests.h"

#include <pthread.h>

#include "runtime/format/pages.h"
#include "runtime/mpi/part/state.h"

enum {
    FIRST_SLOTS = 64
};

static struct pending first_slots[FIRST_SLOTS], *slots = first_slots;
static size_t mask = FIRST_SLOTS - 1;
static atomic_size_t count;
static size_t other_than_messages;
static uint64_t serials;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    if (profrt_mpi_job.has_concurrent_calls)
        pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    if (profrt_mpi_job.has_concurrent_calls)
        pthread_mutex_unlock(&mutex);
}

static void add_to_count(int change)
{
    atomic_store_explicit(&count, count + (size_t)change, memory_order_relaxed);
}

static bool is_message(const struct pending *pending)
{
    return class_of(pending) == MPI_CLASS_POINT_TO_POINT;
}

/* The key's slot, or the empty one where it belongs. */
static struct pending *slot_for(uint64_t key)
{
    size_t at = key & mask;
    while (slots[at].key && slots[at].key != key)
        at = (at + 1) & mask;
    return &slots[at];
}

static bool grow(void)
{
    struct pending *old = slots, *larger = pages_new(2 * (mask + 1) * sizeof *slots);
    size_t old_size = mask + 1;
    if (!larger)
        return false;
    slots = larger;
    atomic_thread_fence(memory_order_release);
    mask = 2 * old_size - 1;
    for (size_t i = 0; i < old_size; i++)
        if (old[i].key)
            *slot_for(old[i].key) = old[i];
    if (old != first_slots) /* it stays mapped, for a glimpse that is under way */
        syscall(SYS_madvise, old, old_size * sizeof *old, MADV_DONTNEED);
    return true;
}

uint64_t profrt_mpi_remember(const struct pending *pending)
{
    lock();
    uint64_t serial = ++serials;
    if (2 * count < mask || grow()) {
        struct pending *slot = slot_for(pending->key);
        add_to_count(!slot->key);
        other_than_messages -= !is_message(slot);
        other_than_messages += !is_message(pending);
        *slot = *pending;
        slot->serial = serial;
    }
    unlock();
    return serial;
}

bool profrt_mpi_recall(uint64_t key, struct pending *found)
{
    lock();
    const struct pending *slot = slot_for(key);
    if ((found->key = slot->key))
        *found = *slot;
    unlock();
    return found->key;
}

bool profrt_mpi_glimpse(uint64_t key, struct pending *found)
{
    size_t last = mask;
    atomic_thread_fence(memory_order_acquire);
    const struct pending *table = slots;
    for (size_t at = key, tries = 0; tries <= last && table[at & last].key; at++, tries++)
        if ((*found = table[at & last]).key == key)
            return true;
    return false;
}

bool profrt_mpi_glimpse_fortran(int handle, struct pending *found)
{
    size_t last = mask;
    atomic_thread_fence(memory_order_acquire);
    const struct pending *table = slots;
    for (size_t at = 0; handle && at <= last; at++)
        if (table[at].fortran_handle == handle && (*found = table[at]).key && is_message(found))
            return true;
    return false;
}

/* Closes the gap with entries that had been pushed past it. */
static void empty_slot(size_t gap)
{
    other_than_messages -= !is_message(&slots[gap]);
    for (size_t at = (gap + 1) & mask; slots[at].key; at = (at + 1) & mask) {
        if (((at - slots[at].key) & mask) >= ((at - gap) & mask)) {
            slots[gap] = slots[at];
            gap = at;
        }
    }
    slots[gap].key = 0;
    add_to_count(-1);
}

void profrt_mpi_forget(uint64_t key, uint64_t serial)
{
    lock();
    struct pending *slot = slot_for(key);
    if (slot->key && (!serial || slot->serial == serial))
        empty_slot((size_t)(slot - slots));
    unlock();
}

bool profrt_mpi_any_pending(void)
{
    return count;
}

bool profrt_mpi_all_pending_are_messages(void)
{
    return !other_than_messages;
}
