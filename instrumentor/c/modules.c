#include "instrumentor/c/modules.h"

#include <string.h>

#include "instrumentor/c/lexer.h"

static void blank(struct unit *unit, size_t start, size_t end)
{
    memset(unit->code + start, ' ', end - start);
}

/* directive := ["export"] ("module" | "import") (name | ";" | ":" | "<" | string) ... ";"
   Returns its end, or 0 if the line holds none. */
static size_t end_of_directive(const struct unit *unit, const struct source_line *line,
                               const char *keywords)
{
    const char *start = unit->code + line->offset;
    start += strspn(start, " \t");
    size_t length = strcspn(start, ";\n");
    if (line->is_directive || start[length] != ';')
        return 0;
    struct span keyword = next_token(unit, line->offset);
    if (token_is(unit, keyword, "export"))
        keyword = next_token(unit, keyword.end);
    struct span next = next_token(unit, keyword.end);
    return token_is(unit, keyword, keywords) &&
                   (token_is_name(unit, next) || strchr(";:<\"", unit->code[next.start]))
               ? (size_t)(start - unit->code) + length + 1
               : 0;
}

/* A module unit begins with a module directive, which is `module;` if includes follow. */
static void find_opening(struct unit *unit)
{
    FOR_EACH (line, unit->map.lines) {
        const char *start = unit->code + line->offset;
        if (line->is_directive || strchr("\r\n", start[strspn(start, " \t")]))
            continue;
        unit->module.exists = end_of_directive(unit, line, "module");
        if (unit->module.exists &&
            token_is(unit, next_token(unit, next_token(unit, line->offset).end), ";"))
            unit->module.fragment = line + 1;
        return;
    }
}

static void hide_exports(struct unit *unit, const struct source_line *line)
{
    size_t end = line->offset + strcspn(unit->code + line->offset, "\n");
    if (line->is_directive || !memmem(unit->code + line->offset, end - line->offset, "export", 6))
        return;
    for (struct span token = next_token(unit, line->offset); token.start < end;
         token = next_token(unit, token.end)) {
        if (!token_is(unit, token, "export"))
            continue;
        blank(unit, token.start, token.end);
        struct span brace = next_token(unit, token.end);
        if (token_is(unit, brace, "{")) {
            size_t past = skip_brackets(unit, brace.start);
            blank(unit, past - 1, past);
            blank(unit, brace.start, brace.end);
        }
    }
}

void hide_module_syntax(struct unit *unit)
{
    find_opening(unit);
    if (!unit->module.exists && !unit_standard_is(unit, "2a 20 2b 23 2c 26"))
        return;
    FOR_EACH (line, unit->map.lines) {
        if (line->is_system)
            continue;
        size_t end = end_of_directive(unit, line, unit->module.exists ? "module import" : "import");
        if (end) {
            blank(unit, line->offset, end);
            unit->is_portable = true;
        }
        if (unit->module.exists)
            hide_exports(unit, line);
    }
}
