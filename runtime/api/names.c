/* A program may make a new name in every iteration, so the table is bounded. When it is nearly
   full, names that differ only in a final number are grouped as a dynamic timer's instances are. */
#include "runtime/api/names.h"

#include "runtime/core/process.h"
#include "runtime/record/warning.h"
#include "runtime/system/text.h"

enum {
    NAMES_BEFORE_GROUPING = 10000,
    MOST_NAMES = 100000,
    LONGEST_NUMBER = 18,
    ROOM_FOR_RANGE = 48
};

struct prof_map profrt_names;

char *profrt_terminate(char buffer[LONGEST_NAME], struct name_text text)
{
    size_t length = text.length < LONGEST_NAME ? text.length : LONGEST_NAME - 1;
    /* A cut keeps UTF-8 characters whole. */
    while (length && length < text.length && (text.bytes[length] & 0xC0) == 0x80)
        length--;
    buffer[length] = '\0';
    return memcpy(buffer, text.bytes, length);
}

static struct prof_name *find_or_add(enum region_kind kind, struct name_text text)
{
    uint64_t key = name_key(text);
    struct prof_name *name = profrt_map_find(&profrt_names, key ^ kind);
    if (name)
        return name;
    char buffer[LONGEST_NAME];
    profrt_start();
    profrt_lock();
    if (!(name = profrt_map_find(&profrt_names, key ^ kind)) &&
        (name = profrt_allocate(sizeof *name))) {
        name->key = key;
        name->region =
            profrt_named_region(kind, text.length ? profrt_terminate(buffer, text) : "(unnamed)");
        if (!name->region || !profrt_map_add(&profrt_names, key ^ kind, name))
            name = NULL;
    }
    profrt_unlock();
    return name;
}

static struct prof_name *add_unless_full(enum region_kind kind, struct name_text text)
{
    struct prof_name *name = profrt_map_find(&profrt_names, name_key(text) ^ kind);
    if (name)
        return name;
    if (profrt_names.count < MOST_NAMES)
        return find_or_add(kind, text);
    static atomic_flag reported = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&reported))
        profrt_warn_once_per_job("the program has used %d names; new ones count as (other names)",
                                 MOST_NAMES);
    return find_or_add(kind, c_text("(other names)"));
}

struct iterations profrt_iterations_around(uint64_t number)
{
    uint64_t width = 1;
    while (number / width >= 100)
        width *= 10;
    return (struct iterations){number / width * width, number / width * width + width - 1};
}

struct prof_name *profrt_instance_name(enum region_kind kind, struct name_text stem,
                                       struct iterations iterations)
{
    char name[LONGEST_NAME];
    if (stem.length > sizeof name - ROOM_FOR_RANGE)
        stem.length = sizeof name - ROOM_FOR_RANGE;
    char *end = mempcpy(name, stem.bytes, stem.length);
    if (iterations.first == iterations.last)
        profrt_format(end, ROOM_FOR_RANGE, "[%lu]", iterations.first);
    else
        profrt_format(end, ROOM_FOR_RANGE, "[%lu-%lu]", iterations.first, iterations.last);
    return add_unless_full(kind, c_text(name));
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

struct prof_name *profrt_name_add(enum region_kind kind, struct name_text text)
{
    if (profrt_names.count < NAMES_BEFORE_GROUPING)
        return find_or_add(kind, text);
    bool is_bracketed = text.length && text.bytes[text.length - 1] == ']';
    size_t end = text.length - is_bracketed, start = end;
    while (start && is_digit(text.bytes[start - 1]) && end - start < LONGEST_NUMBER)
        start--;
    uint64_t number = 0;
    for (size_t i = start; i < end; i++)
        number = 10 * number + (uint64_t)(text.bytes[i] - '0');
    struct iterations range = profrt_iterations_around(number);
    if (range.first == range.last)
        return add_unless_full(kind, text);
    text.length = start - (is_bracketed && start && text.bytes[start - 1] == '[');
    return profrt_instance_name(kind, text, range);
}
