#include "instrumentor/c/pragma_macros.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/c/sites.h"

#define KEYWORDS "push pop show enable disable full assume_safety fixed scalable"

struct macro {
    char *name;
    char *definition; /* its whole line; NULL after an #undef */
    size_t used_at;   /* the offset of the last pragma that has needed it */
};

/* What follows the name of a pragma that expands macros; NULL for any other line. */
static const char *arguments_on(const struct unit *unit, const struct source_line *line)
{
    const char *pragma = pragma_on(unit, line);
    const char *rest = after_any(pragma, "pack unroll_and_jam unroll");
    return rest ?: after(pragma, "GCC unroll") ?: strchr(after(pragma, "clang loop") ?: "", '(');
}

/* The next name on the line, or NULL. */
static const char *next_name(const char *at)
{
    for (; *at && *at != '\n'; at += name_length(at) ?: 1)
        if (name_length(at) && !isdigit((unsigned char)*at))
            return at;
    return NULL;
}

bool pragmas_need_macros(const struct unit *unit)
{
    FOR_EACH (line, unit->map.lines)
        for (const char *at = arguments_on(unit, line); at && (at = next_name(at));
             at += name_length(at)) {
            bool is_clause = at[name_length(at)] == '(' &&
                             after_any(at, "vectorize interleave unroll distribute pipeline");
            if (!is_clause && !is_one_of(at, name_length(at), KEYWORDS))
                return true;
        }
    return false;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct macro *)left)->name, ((const struct macro *)right)->name);
}

static struct macro *find_or_add(void **macros, const char *name)
{
    struct macro *wanted = must(calloc(1, sizeof *wanted));
    wanted->name = must(strndup(name, name_length(name)));
    struct macro *found = *(struct macro **)must(tsearch(wanted, macros, by_name));
    if (found != wanted) {
        free(wanted->name);
        free(wanted);
    }
    return found;
}

static char *marker_for(const struct source_line *line, unsigned number)
{
    return format_text("# %u \"%s\"%s\n", number, escape_for_c(must(strdup(line->file))),
                       line->is_system ? " 3" : "");
}

static void surround(struct unit *unit, void **macros, const struct source_line *line,
                     const char *arguments)
{
    LIST_OF(const char *) texts = {0};
    APPEND(texts, arguments);
    for (size_t i = 0; i < texts.count; i++) {
        for (const char *at = texts.items[i]; (at = next_name(at)); at += name_length(at)) {
            struct macro *macro = find_or_add(macros, at);
            if (!macro->definition || macro->used_at == line->offset)
                continue;
            macro->used_at = line->offset;
            APPEND(texts, macro->definition);
            edit_insert(&unit->edits, line->offset, format_text("%s\n", macro->definition));
            edit_insert(&unit->edits, line[1].offset, format_text("#undef %s\n", macro->name));
        }
    }
    if (texts.count > 1) {
        edit_insert(&unit->edits, line->offset, marker_for(line, line->number));
        edit_insert(&unit->edits, line[1].offset, marker_for(line, line->number + 1));
    }
    free(texts.items);
}

void define_macros_for_pragmas(struct unit *unit)
{
    void *macros = NULL;
    for (size_t i = 0; i + 1 < unit->map.lines.count; i++) {
        const struct source_line *line = &unit->map.lines.items[i];
        char *text = unit->text + line->offset;
        const char *name = line->is_directive ? after_any(text, "#define #undef") : NULL;
        const char *arguments = arguments_on(unit, line);
        if (name) {
            size_t length = strcspn(text, "\n");
            struct macro *macro = find_or_add(&macros, name + strspn(name, " "));
            macro->definition = text[1] == 'd' ? must(strndup(text, length)) : NULL;
            memset(text, ' ', length);
        } else if (arguments) {
            surround(unit, &macros, line, arguments);
        }
    }
}
