#include "instrumentor/c/instances.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>

#include "instrumentor/c/lexer.h"
#include "runtime/probe/site.h"

typedef LIST_OF(CXCursor) cursor_list;

struct naming {
    const struct unit *unit;
    bool wants_all;
    bool is_specialised; /* a class has arguments, but no parameters */
    size_t parameter_count;
    text_list values; /* the parameters that go into the key, from right to left */
};

static enum CXChildVisitResult add_parameter(CXCursor child, CXCursor parent, CXClientData list)
{
    (void)parent;
    enum CXCursorKind kind = clang_getCursorKind(child);
    cursor_list *parameters = list;
    if (kind == CXCursor_TemplateTypeParameter || kind == CXCursor_NonTypeTemplateParameter ||
        kind == CXCursor_TemplateTemplateParameter)
        APPEND(*parameters, child);
    return CXChildVisit_Continue;
}

static int by_offset(const void *a, const void *b)
{
    return COMPARE(span_of(*(const CXCursor *)a).start, span_of(*(const CXCursor *)b).start);
}

/* A member that is defined outside its class has the class's too, first. */
static cursor_list parameters_of(CXCursor declaration)
{
    cursor_list parameters = {0};
    clang_visitChildren(declaration, add_parameter, &parameters);
    SORT(parameters, by_offset);
    return parameters;
}

static bool is_class(CXCursor cursor)
{
    enum CXCursorKind kind = clang_getCursorKind(cursor);
    return kind == CXCursor_StructDecl || kind == CXCursor_ClassDecl ||
           kind == CXCursor_UnionDecl || kind == CXCursor_ClassTemplate ||
           kind == CXCursor_ClassTemplatePartialSpecialization;
}

/* What stands for a parameter in the pattern. One that has no name is left out. */
static char *placeholder(struct naming *naming, CXCursor parameter)
{
    char *name = spelling_of(parameter), *text;
    if (!*name || name[name_length(name)]) {
        *name = '\0';
        return name;
    }
    naming->parameter_count++;
    enum CXTypeKind type = clang_getCanonicalType(clang_getCursorType(parameter)).kind;
    if (naming->wants_all) {
        text = format_text("%c%s%c", INSTANCE_ARGUMENT, name, INSTANCE_ARGUMENT);
    } else if (clang_getCursorKind(parameter) == CXCursor_NonTypeTemplateParameter &&
               ((type >= CXType_Bool && type <= CXType_LongLong) || type == CXType_Enum) &&
               !span_has_token(naming->unit, span_of(parameter), ".") &&
               naming->values.count < MOST_INSTANCE_VALUES) {
        APPEND(naming->values, copy_text(name));
        text = format_text("%c", type == CXType_Bool ? INSTANCE_TRUTH : INSTANCE_NUMBER);
    } else {
        return name;
    }
    free(name);
    return text;
}

/* Takes over both. */
static char *join(char *left, const char *between, char *right)
{
    char *text = format_text("%s%s%s", left, *left && *right ? between : "", right);
    free(left);
    free(right);
    return text;
}

/* Beside values, several other parameters in a row are left out; with none, all are. */
static char *list_parameters(struct naming *naming, const CXCursor *parameters, size_t count)
{
    char *text = copy_text("");
    size_t values = naming->values.count, others = 0;
    while (count--) {
        char *next = placeholder(naming, parameters[count]);
        others = is_name_character(*next) ? others + 1 : *next ? 0 : others;
        if (others > 1 && *next) {
            free(next);
            next = copy_text("...");
            const char *rest = after(strstr(text, ", "), ", ") ?: "";
            memmove(text, rest, strlen(rest) + 1);
        }
        text = join(next, ", ", text);
    }
    if (!naming->wants_all && naming->values.count == values)
        *text = '\0';
    return text;
}

/* Those of a specialisation, as they are written after its name. `actual` has the routine's own
   spelling of each of the class's parameters. */
static char *list_arguments(struct naming *naming, CXCursor class, const cursor_list *declared,
                            const CXCursor *actual)
{
    const struct unit *unit = naming->unit;
    LIST_OF(struct span) tokens = {0};
    struct span token = next_token(unit, offset_of(clang_getCursorLocation(class)));
    int depth = 0;
    do {
        token = next_token(unit, token.end);
        int before = depth;
        depth += token_is(unit, token, "< (") - token_is(unit, token, "> )");
        if (before && depth)
            APPEND(tokens, token);
    } while (depth > 0 && token.end > token.start && !token_is(unit, token, "{ ;"));
    char *text = copy_text("");
    for (size_t i = depth ? 0 : tokens.count; i--;) {
        char *word = span_text(unit, tokens.items[i]);
        bool is_spaced = *word == ',' || (is_name_character(*word) && i + 1 < tokens.count &&
                                          is_name_character(unit->code[tokens.items[i + 1].start]));
        FOR_EACH (parameter, *declared) {
            if (!token_is(unit, next_token(unit, offset_of(clang_getCursorLocation(*parameter))),
                          word) ||
                !is_name_character(*word))
                continue;
            free(word);
            word = placeholder(naming, actual[parameter - declared->items]);
            break;
        }
        text = join(word, is_spaced ? " " : "", text);
    }
    naming->is_specialised |= *text && !declared->count;
    free(tokens.items);
    return text;
}

/* Takes over both texts. */
static char *insert_arguments(char *name, size_t at, char *arguments)
{
    char *longer = *arguments
                       ? format_text("%.*s%s<%s>%s", (int)at, name,
                                     strchr("<>", name[at - 1]) ? " " : "", arguments, name + at)
                       : copy_text(name);
    free(name);
    free(arguments);
    return longer;
}

static size_t count_parameters_of_classes(CXCursor scope)
{
    size_t count = 0;
    for (; is_class(scope); scope = clang_getCursorSemanticParent(scope)) {
        cursor_list parameters = parameters_of(scope);
        count += parameters.count;
        free(parameters.items);
    }
    return count;
}

/* The routine's name with its template arguments, which are put in from the right. */
static char *pattern_of(struct naming *naming, const struct routine *routine)
{
    CXCursor scope = clang_getCursorSemanticParent(routine->cursor);
    bool is_outside = !is_class(clang_getCursorLexicalParent(routine->cursor));
    cursor_list own = parameters_of(routine->cursor);
    size_t outer = is_outside ? count_parameters_of_classes(scope) : 0;
    size_t end = strlen(routine->qualified_name);
    char *pattern = copy_text(routine->name);
    if (outer > own.count)
        scope = clang_getNullCursor();
    else
        pattern = insert_arguments(pattern, end,
                                   list_parameters(naming, own.items + outer, own.count - outer));
    for (end -= strlen(routine->short_name); is_class(scope) && end > 2;
         scope = clang_getCursorSemanticParent(scope)) {
        cursor_list declared = parameters_of(scope);
        outer -= is_outside ? declared.count : 0;
        const CXCursor *actual = is_outside ? own.items + outer : declared.items;
        char *name = spelling_of(scope);
        size_t length = name_length(name);
        if (length && length + 2 <= end && !strncmp(pattern + end - 2 - length, name, length)) {
            pattern = insert_arguments(pattern, end - 2,
                                       clang_getCursorKind(scope) == CXCursor_ClassTemplate
                                           ? list_parameters(naming, actual, declared.count)
                                           : list_arguments(naming, scope, &declared, actual));
            end -= length + 2;
        }
        free(name);
        free(declared.items);
    }
    free(own.items);
    return pattern;
}

static bool may_have_instances(const struct unit *unit, const struct routine *routine)
{
    return unit->is_cxx && !unit->is_cautious && !routine->is_lambda &&
           !routine->choice.is_dynamic && !clang_Cursor_isNull(routine->cursor);
}

static bool is_asked_for(const struct unit *unit, const struct routine *routine, bool by_name)
{
    bool is_named = false;
    for (const char *at = unit->options.instance_patterns; at && *(at += strspn(at, ", "));) {
        char *pattern = must(strndup(at, strcspn(at, ", ")));
        at += strlen(pattern);
        for (const char *name = routine->qualified_name; name;
             name = after(strstr(name, "::"), "::"))
            is_named |= !fnmatch(pattern, name, 0) && !(by_name && !strcmp(pattern, "*"));
        free(pattern);
    }
    if (!is_named || !may_have_instances(unit, routine))
        return false;
    struct naming naming = {unit, .wants_all = true};
    free(pattern_of(&naming, routine));
    return naming.parameter_count;
}

bool wants_every_instance(const struct unit *unit, const struct routine *routine)
{
    return is_asked_for(unit, routine, false);
}

bool names_instances(const struct unit *unit, const struct routine *routine)
{
    return is_asked_for(unit, routine, true);
}

/* A constant. A value that does not fit its field leaves it 0. */
static char *pack_values(const text_list *values)
{
    char *packed = copy_text(values->count ? "" : "1");
    unsigned width = instance_field_width(values->count);
    for (size_t i = 0; i < values->count; i++) {
        char *field =
            format_text("((unsigned long)%s + 0x%lxUL)", values->items[i], 1UL << (width - 1));
        packed = join(packed, " | ",
                      format_text("(%s >> %u ? 0 : %s) << %zu", field, width, field, i * width));
        free(field);
    }
    return packed;
}

void tell_instances_apart(const struct unit *unit, const struct routine *routine, struct site *site)
{
    if (!may_have_instances(unit, routine))
        return;
    struct naming naming = {unit, .wants_all = wants_every_instance(unit, routine)};
    char *pattern = escape_for_c(pattern_of(&naming, routine));
    if (naming.wants_all || naming.values.count || naming.is_specialised) {
        char *difference = naming.wants_all ? copy_text("(unsigned long)__PRETTY_FUNCTION__")
                                            : pack_values(&naming.values);
        char *arguments =
            format_text("0x%" PRIx64 "UL ^ (%s)%s \"\\n\\%03o%s\"", site->key, difference,
                        strchr(site->arguments, ','), INSTANCE_PATTERN, pattern);
        free(site->arguments);
        site->arguments = arguments;
        free(difference);
    }
    free(pattern);
    text_list_free(&naming.values);
}
