/* A block is translated when it is first reached. Direct branches are then aimed at it, and
   indirect ones find it in a table, so the translator runs once for each block, not each trip. */
#include "runtime/counting/cache.h"

#include <cpuid.h>
#include <errno.h>
#include <link.h>

#include "runtime/counting/block.h"
#include "runtime/counting/fixed_code.h"
#include "runtime/counting/traffic.h"
#include "runtime/format/pages.h"
#include "runtime/record/metrics.h"
#include "runtime/system/module.h"
#include "runtime/system/mutex.h"
#include "runtime/system/system.h"

enum {
    CACHE_BYTES = 512 << 20,
    TABLE_SLOTS = 1 << 16, /* a slot for each value of an address's low 16 bits */
    PAGE = 4096
};

/* Lies just before its code. */
struct block {
    const struct block *next; /* with the same slot */
    uintptr_t negated_address;
    /* Of code that may change: a copy, to compare with each time that it is reached. */
    const uint8_t *original;
    size_t original_size;
};
_Static_assert(offsetof(struct block, negated_address) == 8 && sizeof(struct block) == 32,
               "emit_lookup_and_miss depends on the layout");

struct tables {
    const struct block *_Atomic recent[TABLE_SLOTS]; /* read by translated code; never NULL */
    const struct block *_Atomic chains[TABLE_SLOTS];
};

__thread struct counting_thread counting_thread;

static struct tables *tables;
static struct prof_mutex *translating; /* on a page that a fork's child sees as zeros */
static struct emitter space;
static struct block_surroundings around;
static const char *_Atomic failure;
static const struct prof_module *own_modules[2];
static const struct block no_block = {.negated_address = 1};

__attribute__((visibility("hidden"))) void counting_resolve(void);
__attribute__((visibility("hidden"))) void counting_call_resolve(void);
__attribute__((visibility("hidden"))) extern const uint8_t *counting_entry;
__attribute__((visibility("hidden"))) extern const uint8_t counting_when_active[];
const uint8_t *counting_entry;
__attribute__((visibility("hidden"))) bool counting_has_xsave;

/* counting_call_resolve keeps every register. Translation replaces the other two routines by
   counting_when_active. */
__asm__(".pushsection .text\n"
        ".globl counting_begin, counting_is_active\n"
        ".hidden counting_begin, counting_is_active\n"
        "counting_begin: pop %rcx; jmp *counting_entry(%rip)\n"
        "counting_is_active: xor %eax, %eax; ret\n"
        "counting_when_active: mov $1, %eax; ret\n"
        "counting_call_resolve:\n"
        "  pushfq; cld\n"
        "  .irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11, rbp; push %\\r; .endr\n"
        "  mov %rsp, %rbp; sub $2816, %rsp; and $-64, %rsp\n"
        "  .irp n, 0, 1, 2, 3, 4, 5, 6, 7; movq $0, 512 + 8 * \\n(%rsp); .endr\n"
        "  cmpb $0, counting_has_xsave(%rip); jne 1f\n"
        "  fxsave64 (%rsp); call counting_resolve; fxrstor64 (%rsp); jmp 2f\n"
        "1:mov $0xE7, %eax; xor %edx, %edx; xsave64 (%rsp)\n"
        "  call counting_resolve\n"
        "  mov $0xE7, %eax; xor %edx, %edx; xrstor64 (%rsp)\n"
        "2:mov %rbp, %rsp\n"
        "  .irp r, rbp, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax; pop %\\r; .endr\n"
        "  popfq; ret\n"
        ".popsection");

static bool translates(const struct block *block, uintptr_t address)
{
    if (block->negated_address != -address)
        return false;
    for (size_t i = 0; i < block->original_size; i++)
        if (block->original[i] != ((const uint8_t *)address)[i])
            return false;
    return true;
}

static const struct block *find_block(uintptr_t address)
{
    const struct block *block = tables->chains[address % TABLE_SLOTS];
    while (block && !translates(block, address))
        block = block->next;
    return block;
}

static void forget_blocks(void)
{
    forget_fixed_code();
    for (size_t slot = 0; slot < TABLE_SLOTS; slot++) {
        tables->recent[slot] = &no_block;
        if (tables->chains[slot])
            tables->chains[slot] = NULL;
    }
}

/* The loader calls this address before and after it changes the list of libraries. */
static bool is_loader_notice(uintptr_t address)
{
    return address == _r_debug.r_brk;
}

/* Another library may come to lie where an unloaded one was. Only a load is known to be harmless.
 */
static void follow_loader(void)
{
    static bool was_loading;
    bool is_loading = _r_debug.r_state == RT_ADD;
    if (!is_loading && !(was_loading && _r_debug.r_state == RT_CONSISTENT))
        forget_blocks();
    was_loading = is_loading;
}

static const struct block *add_block(uintptr_t address)
{
    if (space.at + MOST_BLOCK_BYTES > around.cache + CACHE_BYTES) {
        failure = "the program has too much code";
        return NULL;
    }
    bool is_replaced =
        address == (uintptr_t)counting_begin || address == (uintptr_t)counting_is_active;
    const uint8_t *code = is_replaced ? counting_when_active : (const uint8_t *)address;
    bool is_own =
        profrt_module_holds(own_modules[0], code) || profrt_module_holds(own_modules[1], code);
    struct block *block = (struct block *)(space.at + (-(uintptr_t)space.at & 15));
    space.at = (uint8_t *)(block + 1);
    size_t size = translate_block(&space, &around, code, !is_own);
    if (!size) {
        failure = "the program has an instruction that cannot be translated";
        return NULL;
    }
    *block = (struct block){tables->chains[address % TABLE_SLOTS], -address, space.at,
                            code_may_change(address) ? size : 0};
    emit_bytes(&space, code, block->original_size);
    if (is_loader_notice(address))
        follow_loader();
    else
        tables->chains[address % TABLE_SLOTS] = block;
    return block;
}

/* Signals wait, since a handler that jumps away would leave the lock held. */
static const struct block *add_block_once(uintptr_t address)
{
    int saved_errno = errno;
    uint64_t mask = profrt_block_signals();
    profrt_restore_signals(UINT64_MAX);
    profrt_mutex_take(translating);
    const struct block *block = find_block(address);
    block = block ? block : add_block(address);
    profrt_mutex_release(translating);
    profrt_restore_signals(mask);
    errno = saved_errno;
    return block;
}

/* Replaces the thread's target by its translation. If there can be none, the thread goes on in the
   original code, which has the same stack and registers. */
__attribute__((used)) void counting_resolve(void)
{
    uintptr_t address = counting_thread.target;
    const struct block *block = find_block(address);
    if (!block && !(block = add_block_once(address)))
        return;
    counting_thread.target = (uintptr_t)(block + 1);
    if (is_loader_notice(address) || block->original_size)
        return;
    const uint8_t *link = around.cache + counting_thread.link;
    if (counting_thread.link)
        *(volatile int32_t *)link = (int32_t)((const uint8_t *)(block + 1) - (link + 4));
    else
        tables->recent[address % TABLE_SLOTS] = block;
}

/* It compares with LEA and JRCXZ, which leave the flags alone. */
static void emit_lookup_and_miss(struct emitter *out)
{
    around.observers = out->at;
    emit_bytes(out, traffic_observers, sizeof traffic_observers);
    const uint8_t *resolver = out->at;
    emit_number(out, (uintptr_t)counting_call_resolve, 8);

    counting_entry = around.lookup = out->at;
    emit_store(out, RAX, &counting_thread.saved[1]);
    emit_store(out, RDX, &counting_thread.saved[2]);
    EMIT(out, "\x48\xBA"); /* movabs $recent, %rdx */
    emit_number(out, (uintptr_t)tables->recent, 8);
    EMIT(out, "\x0F\xB7\xC1"     /* movzwl %cx, %eax */
              "\x48\x8B\x04\xC2" /* mov (%rdx,%rax,8), %rax */
              "\x48\x89\xCA"     /* mov %rcx, %rdx */
              "\x48\x8B\x48\x08" /* mov 8(%rax), %rcx */
              "\x48\x8D\x0C\x11" /* lea (%rcx,%rdx), %rcx */
              "\xE3\x00");       /* jrcxz found */
    uint8_t *not_found = out->at;
    emit_store(out, RDX, &counting_thread.target);
    emit_store_32(out, 0, &counting_thread.link);
    emit_load(out, RCX, &counting_thread.saved[0]);
    emit_load(out, RAX, &counting_thread.saved[1]);
    emit_load(out, RDX, &counting_thread.saved[2]);

    around.miss = out->at;
    EMIT(out, "\x48\x8D\x64\x24\x80" /* lea -128(%rsp), %rsp, past the red zone */
              "\xFF\x15");           /* call *resolver(%rip) */
    emit_distance(out, resolver);
    EMIT(out, "\x48\x8D\xA4\x24\x80\x00\x00\x00"); /* lea 128(%rsp), %rsp */
    emit_jump_to_target(out);

    not_found[-1] = (uint8_t)(out->at - not_found);
    EMIT(out, "\x48\x8D\x40\x20"); /* lea 32(%rax), %rax */
    emit_store(out, RAX, &counting_thread.target);
    emit_load(out, RCX, &counting_thread.saved[0]);
    emit_load(out, RAX, &counting_thread.saved[1]);
    emit_load(out, RDX, &counting_thread.saved[2]);
    emit_jump_to_target(out);
}

const char *counting_cache_create(void)
{
    unsigned unused, features = 0;
    counting_has_xsave =
        __get_cpuid(1, &unused, &unused, &features, &unused) && features & bit_OSXSAVE;
    own_modules[0] = profrt_module_at(counting_when_active);
    own_modules[1] = profrt_module_at(&profrt_metrics);
    tables = pages_new(sizeof *tables);
    translating = pages_new(PAGE);
    if (!own_modules[0] || !own_modules[1] || !tables || !translating)
        return "memory has run out";
    around.cache = space.at = pages_new(CACHE_BYTES);
    if (!around.cache || mprotect(space.at, CACHE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC))
        return "the system gives no memory that is both writable and executable";
    madvise(translating, PAGE, MADV_WIPEONFORK);
    forget_blocks();
    emit_lookup_and_miss(&space);
    return NULL;
}

const char *counting_failure(void)
{
    return failure;
}
