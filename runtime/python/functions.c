#include "runtime/python/functions.h"

#include <sys/stat.h>

#include "runtime/api/names.h"
#include "runtime/format/pages.h"
#include "runtime/format/python_sections.h"
#include "runtime/format/small_file.h"
#include "runtime/python/scopes.h"
#include "runtime/record/warning.h"
#include "runtime/system/text.h"

enum {
    BUCKETS = 4096,
    TABLE_SIZE = 32 << 20, /* bytes of addresses; a page is used only when it is reached */
};

/* Any thread adds to it, from a signal handler too, with no lock. */
static struct table {
    atomic_size_t used;
    struct function *_Atomic buckets[BUCKETS];
    char memory[];
} * table;

static const char *_Atomic hidden_file = "";

bool functions_start(void)
{
    return (table = pages_new(sizeof *table + TABLE_SIZE));
}

static void *allocate(size_t size)
{
    size = (size + 7) & ~(size_t)7;
    size_t start = atomic_fetch_add(&table->used, size);
    if (start <= TABLE_SIZE && start + size > TABLE_SIZE)
        profrt_warn("the table of Python functions is full, so new ones are not named or counted");
    return start + size <= TABLE_SIZE ? table->memory + start : NULL;
}

static struct function *new_function(uint64_t key, struct string name, struct string file,
                                     uint32_t first_line)
{
    struct function *function = allocate(sizeof *function + 2 * (name.size + file.size + 1));
    if (!function)
        return NULL;
    char *path = string_as_utf8(name, function->name) + 1;
    string_as_utf8(file, path);
    function->key = key;
    function->file = path;
    function->first_line = first_line;
    /* The code that ends a call of __init__ has that word for its file too. */
    function->is_hidden = *path && (!strcmp(path, hidden_file) || !strcmp(path, "__init__"));
    function->qualified_name = python.version >= 11 ? function->name : NULL;
    return function;
}

static uint64_t key_of(struct string string)
{
    return name_key((struct name_text){string.bytes, string.size});
}

struct function *function_of(struct memory *memory, const void *code,
                             struct string_buffers *buffers)
{
    if (!code || word_in(code, OBJECT_TYPE) != (uintptr_t)python.code_type)
        return NULL;
    const struct python_layout *layout = &python.layout;
    struct string name = reader_string(memory, word_in(code, layout->code.name), buffers->name);
    struct string file = reader_string(memory, word_in(code, layout->code.file), buffers->file);
    uint32_t first_line = (uint32_t)number_in(code, layout->code.first_line);
    uint64_t hash = profrt_pair_key(profrt_pair_key(key_of(name), first_line), key_of(file));
    uint64_t key = hash & ~PYTHON_LINE_MASK;

    struct function *_Atomic *bucket = &table->buckets[hash % BUCKETS], *function = *bucket;
    while (function && function->key != key)
        function = function->same_bucket;
    if (function || !(function = new_function(key, name, file, first_line)))
        return function;
    /* Two threads may each add it, which does no harm. */
    while (!atomic_compare_exchange_weak(bucket, &function->same_bucket, function))
        continue;
    return function;
}

struct function *function_of_running(uintptr_t code)
{
    static struct string_buffers unused;
    return function_of(NULL, (const void *)code, &unused);
}

static const char *qualify(const struct function *function)
{
    char prefix[256] = "";
    struct stat status;
    if (*function->file != '<' && !syscall(SYS_newfstatat, AT_FDCWD, function->file, &status, 0) &&
        S_ISREG(status.st_mode)) {
        size_t capacity = (size_t)status.st_size + 1;
        char *source = pages_new(capacity);
        if (source && read_small_file(function->file, source, capacity))
            scopes_around(source, function->first_line, function->name, prefix, sizeof prefix);
        pages_free(source, capacity);
    }
    size_t size = strlen(prefix) + strlen(function->name) + 1;
    char *name = *prefix ? allocate(size) : NULL;
    return name ? profrt_format(name, size, "%s%s", prefix, function->name) : function->name;
}

const char *function_name(struct function *function)
{
    if (!function->qualified_name)
        function->qualified_name = qualify(function);
    return function->qualified_name;
}

void function_starts_timer(struct function *function, const struct prof_region *timer)
{
    struct started_timer *started = function->timers;
    while (started && started->region != timer)
        started = started->next;
    if (started || !(started = allocate(sizeof *started)))
        return;
    *started = (struct started_timer){function->timers, timer};
    function->timers = started;
}

void functions_hide(const char *file)
{
    hidden_file = profrt_copy_text(file, strlen(file));
}

static void encode_function(struct prof_encoding *encoding, struct function *function)
{
    struct writer *out = encoding->out;
    format_put_number(out, function->key);
    format_put_text(out, function_name(function));
    format_put_text(out, function->file);
    format_put_number(out, function->first_line);
    for (const struct started_timer *timer = function->timers; timer; timer = timer->next)
        format_put_number(out, 1 + profrt_encoded_region(encoding, timer->region));
    format_put_number(out, 0);
}

void functions_encode(struct prof_encoding *encoding)
{
    size_t section = format_begin_section(encoding->out, SECTION_PYTHON_FUNCTIONS);
    for (size_t i = 0; i < BUCKETS; i++)
        for (struct function *each = table->buckets[i]; each; each = each->same_bucket)
            if (each->is_in_stack)
                encode_function(encoding, each);
    format_end_section(encoding->out, section);
}
