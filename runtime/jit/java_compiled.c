#include "runtime/jit/java_compiled.h"

#include <string.h>

#include "runtime/format/search.h"
#include "runtime/jit/java_names.h"
#include "runtime/system/map.h"
#include "runtime/system/text.h"

enum {
    /* Bytes. Between the code of two methods lies a header that is longer. */
    GRANULE = 128,
    GRANULES_IN_BLOCK = 512,
    DEEPEST_INLINING = 128,
};

struct code {
    uintptr_t start, end;
    struct place place; /* for addresses that no stretch describes */
    struct code *older; /* of a stub */
    size_t count;
    struct stretch {
        uintptr_t end;
        struct place *place;
    } stretches[];
};

struct known_method {
    const struct method *method;
    int32_t line_count;
    struct jvm_line lines[];
};

atomic_bool java_is_collecting;

static struct prof_map methods, blocks;
static struct code *_Atomic newest_stub, *_Atomic interpreter;

static uint64_t block_key(uintptr_t address)
{
    return profrt_pair_key(address / GRANULE / GRANULES_IN_BLOCK, 0);
}

static bool holds(const struct code *code, uintptr_t address)
{
    return code && address >= code->start && address < code->end;
}

static struct code *compiled_code_at(uintptr_t address)
{
    struct code *_Atomic *block = profrt_map_find(&blocks, block_key(address));
    struct code *code = block ? block[address / GRANULE % GRANULES_IN_BLOCK] : NULL;
    return holds(code, address) ? code : NULL;
}

struct place *java_compiled_at(uintptr_t address)
{
    struct code *code = compiled_code_at(address);
    if (!code)
        return NULL;
    size_t at = COUNT_WHILE(i, code->count, code->stretches[i].end <= address);
    return at < code->count ? code->stretches[at].place : &code->place;
}

struct place *java_stub_at(uintptr_t address)
{
    struct code *stub = newest_stub;
    while (stub && !holds(stub, address))
        stub = stub->older;
    return stub ? &stub->place : NULL;
}

bool java_is_interpreter(uintptr_t address)
{
    return holds(interpreter, address);
}

static struct known_method *describe_method(jvm_interface env, void *id)
{
    char *texts[4] = {0}, name[LONGEST_JAVA_NAME], file[LONGEST_JAVA_NAME];
    char **own_name = texts, **signature = texts + 1, **class_name = texts + 2,
         **source = texts + 3;
    struct jvm_line *lines = NULL;
    struct known_method *known = NULL;
    int32_t count = 0;
    void *class;
    if (!JVMTI(env, GET_METHOD_NAME, id, own_name, signature, NULL) &&
        !JVMTI(env, GET_METHOD_DECLARING_CLASS, id, &class) &&
        !JVMTI(env, GET_CLASS_SIGNATURE, class, class_name, NULL)) {
        JVMTI(env, GET_SOURCE_FILE_NAME, class, source);
        JVMTI(env, GET_LINE_NUMBER_TABLE, id, &count, &lines);
        known = places_allocate(sizeof *known + (size_t)count * sizeof *lines);
    }
    if (known) {
        for (; known->line_count < count; known->line_count++)
            known->lines[known->line_count] = lines[known->line_count];
        known->method = method_new(java_method_name(name, *class_name, *own_name, *signature),
                                   java_file_name(file, *class_name, *source ?: ""),
                                   count ? (uint32_t)lines->number : 0);
    }
    JVMTI(env, DEALLOCATE, lines);
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        JVMTI(env, DEALLOCATE, texts[i]);
    return known && known->method ? known : NULL;
}

static const struct known_method *method_of(jvm_interface env, void *id)
{
    uint64_t key = profrt_pair_key((uintptr_t)id, 0);
    struct known_method *known = profrt_map_find(&methods, key);
    return known || !(known = describe_method(env, id)) ? known
                                                        : profrt_map_keep(&methods, key, known);
}

/* The table is in no order. */
static uint32_t line_at(const struct known_method *known, int32_t bytecode)
{
    struct jvm_line best = {-1, (int32_t)known->method->line};
    for (const struct jvm_line *line = known->lines; line < known->lines + known->line_count;
         line++)
        best = line->start <= bytecode && line->start > best.start ? *line : best;
    return (uint32_t)best.number;
}

/* `last` has the places at which the stretches before were, by depth, and they are mostly shared.
 */
static struct place *place_of(jvm_interface env, const struct jvm_inlining *inlining,
                              struct place *last[DEEPEST_INLINING])
{
    struct place *place = NULL;
    for (int32_t depth = 0; depth < inlining->depth && depth < DEEPEST_INLINING; depth++) {
        int32_t at = inlining->depth - 1 - depth;
        const struct known_method *known = method_of(env, inlining->methods[at]);
        uint32_t line = known ? line_at(known, inlining->bytecodes[at]) : 0;
        struct place *same = last[depth];
        if (known &&
            !(same && same->method == known->method && same->line == line &&
              same->caller == place) &&
            (same = places_allocate(sizeof *same)))
            *same = (struct place){known->method, place, .line = line};
        if (!known || !same)
            break;
        place = last[depth] = same;
    }
    return place;
}

/* It takes the place of any code that the JVM has dropped. */
static void publish(struct code *code)
{
    for (uintptr_t at = code->start & -(uintptr_t)GRANULE; at < code->end; at += GRANULE) {
        struct code *_Atomic *block =
            profrt_map_obtain(&blocks, block_key(at), GRANULES_IN_BLOCK * sizeof *block);
        if (block)
            block[at / GRANULE % GRANULES_IN_BLOCK] = code;
    }
}

static void method_is_compiled(jvm_interface env, void *id, int32_t size, uintptr_t start,
                               int32_t map_length, const void *map,
                               const struct jvm_compile_record *record)
{
    (void)map_length, (void)map;
    while (record && record->kind != INLINING_RECORD)
        record = record->next;
    size_t count = record ? (size_t)record->count : 0;
    const struct known_method *known = method_of(env, id);
    struct code *code =
        known ? places_allocate(sizeof *code + count * sizeof(struct stretch)) : NULL;
    if (!code)
        return;
    *code = (struct code){start, start + (size_t)size, .place.method = known->method,
                          .place.line = known->method->line};
    struct place *last[DEEPEST_INLINING] = {0};
    for (size_t i = 0; i < count; i++) {
        struct place *place = place_of(env, &record->inlinings[i], last) ?: &code->place;
        code->count -= code->count && code->stretches[code->count - 1].place == place;
        code->stretches[code->count++] = (struct stretch){record->inlinings[i].address, place};
    }
    publish(code);
}

static void stub_is_generated(jvm_interface env, const char *name, uintptr_t start, int32_t size)
{
    (void)env;
    char text[LONGEST_JAVA_NAME];
    struct code *stub = places_allocate(sizeof *stub);
    /* Adapters have their signatures in brackets. */
    profrt_format(text, sizeof text, "(JVM stub %.*s)", (int)strcspn(name, "("), name);
    const struct method *method = stub ? method_new(text, "", 0) : NULL;
    if (!method)
        return;
    *stub = (struct code){start, start + (size_t)size, .place.method = method};
    if (!strcmp(name, "Interpreter"))
        interpreter = stub;
    else
        while (!atomic_compare_exchange_weak(&newest_stub, &stub->older, stub))
            continue;
}

static void collection_starts(void)
{
    java_is_collecting = true;
}

static void collection_ends(void)
{
    java_is_collecting = false;
}

void java_listen(jvm_interface vm)
{
    static const uint32_t capabilities[4] = {1U << CAN_GET_SOURCE_FILE_NAME |
                                             1U << CAN_GET_LINE_NUMBERS |
                                             1U << CAN_GENERATE_COMPILED_METHOD_LOAD_EVENTS |
                                             1U << CAN_GENERATE_GARBAGE_COLLECTION_EVENTS};
    static void *const callbacks[] = {
        [EVENT_COMPILED_METHOD_LOAD - FIRST_EVENT] = method_is_compiled,
        [EVENT_DYNAMIC_CODE_GENERATED - FIRST_EVENT] = stub_is_generated,
        [EVENT_GARBAGE_COLLECTION_START - FIRST_EVENT] = collection_starts,
        [EVENT_GARBAGE_COLLECTION_FINISH - FIRST_EVENT] = collection_ends};
    jvm_interface env;
    if (((int (*)(jvm_interface, jvm_interface *, int))(*vm)[JNI_GET_ENV])(vm, &env,
                                                                           JVMTI_VERSION) ||
        JVMTI(env, ADD_CAPABILITIES, capabilities) ||
        JVMTI(env, SET_EVENT_CALLBACKS, callbacks, (int)sizeof callbacks))
        return;
    for (int i = 0; i < (int)(sizeof callbacks / sizeof *callbacks); i++)
        if (callbacks[i])
            JVMTI(env, SET_EVENT_NOTIFICATION_MODE, true, FIRST_EVENT + i, NULL);
    JVMTI(env, GENERATE_EVENTS, EVENT_DYNAMIC_CODE_GENERATED);
    JVMTI(env, GENERATE_EVENTS, EVENT_COMPILED_METHOD_LOAD);
}
