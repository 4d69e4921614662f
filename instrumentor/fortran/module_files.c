/* A module file is compressed text: a title line, then lists of words, 'strings' and lists. The
   last two lists hold the symbols, by number, and the names for those numbers. */
#include "instrumentor/fortran/module_files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    CHUNK_BYTES = 1 << 16,
    MOST_BYTES = 1 << 28,
};

static char *read_compressed(const char *directory, struct word name)
{
    char *path = format_text("%s/%.*s.mod", directory, (int)name.length, name.start), *text = NULL;
    gzFile file = gzopen(path, "rb");
    free(path);
    if (!file)
        return NULL;
    size_t size = 0;
    int count;
    do {
        text = must(realloc(text, 2 * size + CHUNK_BYTES + 1));
        count = gzread(file, text + size, (unsigned)size + CHUNK_BYTES);
        size += count > 0 ? (size_t)count : 0;
    } while (count > 0 && size < MOST_BYTES);
    text[gzclose(file) == Z_OK && !count ? size : 0] = '\0';
    return text;
}

static const char *skip_space(const char *at)
{
    return at + strspn(at, " \n");
}

static bool is_item(const char *at)
{
    return *at && *at != ')';
}

/* The item after this one; at the end of a list, that end. */
static const char *next_item(const char *at)
{
    if (*at != '(' && *at != '\'')
        return skip_space(at + strcspn(at, " \n()'"));
    bool in_string = false;
    size_t depth = 0;
    do {
        in_string ^= *at == '\'';
        depth += in_string ? 0 : (size_t)((*at == '(') - (*at == ')'));
    } while (*++at && (depth || in_string || (*at == '\'' && at[-1] == '\'')));
    return skip_space(at);
}

static const char *skip_items(const char *at, unsigned count)
{
    while (count--)
        at = next_item(at);
    return at;
}

/* Counted from 0. What is not there is empty. */
static const char *item_of(const char *list, unsigned index)
{
    return *list == '(' ? skip_items(skip_space(list + 1), index) : "";
}

static bool has_word(const char *list, const char *words)
{
    for (const char *at = item_of(list, 0); is_item(at); at = next_item(at))
        if (is_one_of(at, strcspn(at, " \n()"), words))
            return true;
    return false;
}

/* constant := "(" "CONSTANT" type rank 'value' ... ")" */
static bool read_integer(const char *constant, long *value)
{
    const char *digits = item_of(constant, 3);
    if (!after(item_of(constant, 0), "CONSTANT") ||
        !after(item_of(item_of(constant, 1), 0), "INTEGER") || *digits != '\'')
        return false;
    *value = strtol(digits + 1, NULL, 10);
    return *value > -MANY_ELEMENTS && *value < MANY_ELEMENTS;
}

/* shape := "(" rank corank form {lower upper} ")" */
static unsigned count_elements(const char *shape)
{
    long count = 1, lower, upper;
    const char *at = item_of(shape, 3);
    do {
        if (!read_integer(at, &lower) || !read_integer(next_item(at), &upper))
            return MANY_ELEMENTS;
        count *= upper - lower + 1;
        at = skip_items(at, 2);
    } while (is_item(at) && count > 0 && count < MANY_ELEMENTS);
    return count > 0 && count < MANY_ELEMENTS ? (unsigned)count : MANY_ELEMENTS;
}

/* A scalar of a derived type stays unknown, since it may hold any amount. */
static struct meaning describe_data(const char *attributes, const char *type, const char *shape)
{
    if (has_word(attributes, "DIMENSION"))
        return (struct meaning){.kind = NAME_ARRAY, .elements = count_elements(shape)};
    bool is_plain = after_any(item_of(type, 0), "INTEGER REAL COMPLEX LOGICAL CHARACTER");
    return (struct meaning){.kind = is_plain ? NAME_SCALAR : NAME_UNKNOWN};
}

static struct word name_in(const char *string)
{
    return name_at(*string == '\'' ? string + 1 : "");
}

/* component := "(" number 'name' type shape kind-parameter parameters attributes ... ")" */
static void read_components(const char *list, symbol_list *components)
{
    for (const char *at = item_of(list, 0); is_item(at); at = next_item(at)) {
        const char *attributes = item_of(at, 6);
        struct meaning component = describe_data(attributes, item_of(at, 2), item_of(at, 3));
        component.name = name_in(item_of(at, 1));
        if (component.kind != NAME_UNKNOWN && !has_word(attributes, "PROC_POINTER"))
            APPEND(*components, component);
    }
}

/* body := "(" attributes components type namespace common arguments [value] shape ... ")" */
static struct meaning describe_symbol(const char *body, symbol_list *components)
{
    const char *attributes = item_of(body, 0), *flavour = item_of(attributes, 0);
    if (after(flavour, "DERIVED")) {
        if (!has_word(attributes, "VTYPE IS_CLASS"))
            read_components(item_of(body, 1), components);
        return (struct meaning){.kind = NAME_TYPE};
    }
    /* A generic name may extend an intrinsic, which still serves the other types. */
    if (after(flavour, "PROCEDURE"))
        return (struct meaning){.kind = has_word(attributes, "INTRINSIC GENERIC") ? NAME_UNKNOWN
                                                                                  : NAME_PROCEDURE,
                                .is_elsewhere = has_word(attributes, "MODULE-PROC")};
    bool is_constant = after(flavour, "PARAMETER");
    if (!is_constant && !after(flavour, "VARIABLE"))
        return (struct meaning){.kind = NAME_UNKNOWN};
    struct meaning data =
        describe_data(attributes, item_of(body, 2), item_of(body, 6 + is_constant));
    data.is_pointer = has_word(attributes, "POINTER");
    data.is_derived = after_any(item_of(item_of(body, 2), 0), "DERIVED CLASS");
    long value;
    if (is_constant && read_integer(item_of(body, 6), &value) && value > 0)
        data.value = (unsigned)value;
    return data;
}

struct numbered {
    unsigned long number;
    struct meaning meaning;
};

static int by_number(const void *left, const void *right)
{
    unsigned long a = ((const struct numbered *)left)->number,
                  b = ((const struct numbered *)right)->number;
    return COMPARE(a, b);
}

/* symbols := "(" {number 'name' 'module' 'label' namespace body} ")"
   names := "(" {'name' is-ambiguous number} ")". A type's name starts with a capital. */
static bool read_symbols(char *text, const char *symbols, const char *names,
                         struct module_file *file)
{
    LIST_OF(struct numbered) table = {0};
    for (const char *at = item_of(symbols, 0); is_item(at); at = skip_items(at, 6))
        APPEND(table, (struct numbered){strtoul(at, NULL, 10),
                                        describe_symbol(skip_items(at, 5), &file->components)});
    if (!table.count)
        return false;
    qsort(table.items, table.count, sizeof *table.items, by_number);
    const struct numbered *found = NULL;
    for (const char *at = item_of(names, 0); is_item(at); at = skip_items(at, 3)) {
        struct numbered wanted = {.number = strtoul(skip_items(at, 2), NULL, 10)};
        found = bsearch(&wanted, table.items, table.count, sizeof wanted, by_number);
        if (!found || *at != '\'') {
            found = NULL;
            break;
        }
        text[at + 1 - text] = (char)tolower((unsigned char)at[1]);
        struct meaning symbol = found->meaning;
        symbol.name = name_in(at);
        APPEND(file->symbols, symbol);
    }
    bool is_whole = found;
    free(table.items);
    return is_whole;
}

bool read_module_file(const struct dialect *dialect, struct word name, struct module_file *file)
{
    *file = (struct module_file){0};
    char *text = read_compressed(".", name);
    FOR_EACH (directory, dialect->include_directories)
        text = text ? text : read_compressed(*directory, name);
    const char *symbols = NULL, *names = NULL;
    if (after_any(after(text, "GFORTRAN module version '"), "15' 16'")) {
        for (const char *at = skip_space(strchrnul(text, '\n')); *at == '('; at = next_item(at)) {
            symbols = names;
            names = at;
        }
    }
    if (symbols && read_symbols(text, symbols, names, file))
        return true;
    free(file->symbols.items);
    free(file->components.items);
    free(text);
    return false;
}
