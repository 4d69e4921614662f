#include "runtime/select/parser.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\f\v"

enum {
    LARGEST_FILE = 16 << 20,
    LARGEST_NUMBER = 1000000000,
    MOST_RANGES = 1000 /* each is sought through the whole of its source */
};

#define COMMAND_SECTION "INSTRUMENT_SECTION"
#define NO_CODE "prof does not insert code"
#define NO_UPC "prof does not measure UPC's statements"

static const struct list {
    const char *name;
    enum rule_kind kind;
} lists[] = {
    {"EXCLUDE_LIST", RULE_EXCLUDE},
    {"INCLUDE_LIST", RULE_INCLUDE},
    {"FILE_EXCLUDE_LIST", RULE_EXCLUDE_FILE},
    {"FILE_INCLUDE_LIST", RULE_INCLUDE_FILE},
    {NULL, RULE_IGNORED},
};

static const struct command {
    const char *name;
    enum rule_kind kind;
    const char *why_ignored;
} commands[] = {
    {"timer", RULE_TIMER, NULL},
    {"phase", RULE_PHASE, NULL},
    {"loops", RULE_LOOPS, NULL},
    {"io", RULE_IGNORED, "run with PROF_TRACK_IO=1 instead"},
    {"memory", RULE_IGNORED, "run with PROF_TRACK_MEMORY=1 instead"},
    {"file", RULE_IGNORED, NO_CODE},
    {"entry", RULE_IGNORED, NO_CODE},
    {"exit", RULE_IGNORED, NO_CODE},
    {"abort", RULE_IGNORED, NO_CODE},
    {"decl", RULE_IGNORED, NO_CODE},
    {"init", RULE_IGNORED, NO_CODE},
    {"forall", RULE_IGNORED, NO_UPC},
    {"barrier", RULE_IGNORED, NO_UPC},
    {"fence", RULE_IGNORED, NO_UPC},
    {"notify", RULE_IGNORED, NO_UPC},
    {NULL, RULE_IGNORED, NULL},
};

struct parser {
    struct selection_file *file;
    size_t capacity;
    unsigned line, section_line, ranges;
    const char *section;     /* the name of the one that is open, or NULL */
    const struct list *list; /* that section, or the table's last row */
};

/* The values of a command's keys, NULL where it has none. */
struct values {
    const char *file, *routine, *name, *level, *line, *last_line;
};

__attribute__((format(printf, 2, 3))) static bool reject(struct parser *parser, const char *format,
                                                         ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(parser->file->error, sizeof parser->file->error, format, values);
    va_end(values);
    for (char *at = parser->file->error; *at; at++)
        *at = iscntrl((unsigned char)*at) ? ' ' : *at;
    parser->file->error_line = parser->line;
    return false;
}

static bool add_rule(struct parser *parser, struct rule rule, const char *routine)
{
    struct selection_file *file = parser->file;
    if (file->rule_count == parser->capacity) {
        parser->capacity = 2 * parser->capacity + 16;
        struct rule *rules = reallocarray(file->rules, parser->capacity, sizeof rule);
        if (!rules)
            return reject(parser, "out of memory");
        file->rules = rules;
    }
    if (routine && !routine_pattern_make(&rule.routine, routine))
        return reject(parser, "out of memory");
    rule.line = parser->line;
    file->rules[file->rule_count++] = rule;
    file->has_includes |= rule.kind == RULE_INCLUDE;
    file->has_file_includes |= rule.kind == RULE_INCLUDE_FILE;
    return true;
}

/* Cuts out the text between the quote at `at` and its partner, and moves past them. */
static char *take_quoted(char **at)
{
    char *text = *at + 1, *end = text;
    while (*end && *end != '"')
        end += *end == '\\' && end[1] ? 2 : 1;
    if (!*end)
        return NULL;
    *end++ = '\0';
    *at = end + strspn(end, BLANKS);
    return text;
}

static char *take_bare(char **at)
{
    char *text = *at;
    *at += strcspn(text, BLANKS);
    if (**at)
        *(*at)++ = '\0';
    *at += strspn(*at, BLANKS);
    return text;
}

static bool take_word(char **at, const char *word)
{
    size_t length = strlen(word);
    if (strncasecmp(*at, word, length) != 0 || isalnum((unsigned char)(*at)[length]))
        return false;
    *at += length + strspn(*at + length, BLANKS);
    return true;
}

static const char **take_key(char **at, struct values *values)
{
    if (take_word(at, "to"))
        return take_word(at, "line") ? &values->last_line : NULL;
    return take_word(at, "file")      ? &values->file
           : take_word(at, "routine") ? &values->routine
           : take_word(at, "name")    ? &values->name
           : take_word(at, "level")   ? &values->level
           : take_word(at, "line")    ? &values->line
                                      : NULL;
}

/* values := (["to"] key "=" (quoted | bare))... [comment] */
static bool parse_values(struct parser *parser, char *at, struct values *values)
{
    while (*at && *at != '#') {
        const char *key = at, **value = take_key(&at, values);
        int length = (int)strcspn(key, "=");
        if (!value || *at != '=')
            return reject(parser,
                          "expected file=, routine=, name=, level=, line= or 'to line=' at '%.40s'",
                          key);
        if (*value)
            return reject(parser, "%.*s= is given twice", length, key);
        at += 1 + strspn(at + 1, BLANKS);
        if (!(*value = *at == '"' ? take_quoted(&at) : take_bare(&at)))
            return reject(parser, "the value of %.*s= has no closing quote", length, key);
        if (!**value)
            return reject(parser, "%.*s= has no value", length, key);
    }
    return true;
}

static bool parse_number(struct parser *parser, const char *text, unsigned *number)
{
    unsigned long value = text[strspn(text, "0123456789")] ? 0 : strtoul(text, NULL, 10);
    *number = (unsigned)value;
    return (value && value <= LARGEST_NUMBER) ||
           reject(parser, "'%.40s' is not a whole number from 1 to %d", text, LARGEST_NUMBER);
}

static bool parse_loops(struct parser *parser, struct rule *rule, const struct values *values)
{
    if (!values->routine || values->name || values->line || values->last_line)
        return reject(parser, "expected: loops [file=\"F\"] routine=\"R\" [level=N]");
    rule->level = 1;
    return !values->level || parse_number(parser, values->level, &rule->level);
}

static bool parse_timer(struct parser *parser, struct rule *rule, const struct values *values)
{
    bool has_lines = values->name && values->file && values->line && values->last_line;
    if (values->level ||
        (values->routine ? values->name || values->line || values->last_line : !has_lines))
        return reject(parser,
                      "expected: %s routine=\"R\", or: %s name=\"X\" file=\"F\" line=A to line=B",
                      rule->command, rule->command);
    if (!has_lines)
        return true;
    if (++parser->ranges > MOST_RANGES)
        return reject(parser, "there are more than %d timers and phases on lines", MOST_RANGES);
    rule->name = values->name;
    return parse_number(parser, values->line, &rule->first_line) &&
           parse_number(parser, values->last_line, &rule->last_line) &&
           (rule->first_line <= rule->last_line ||
            reject(parser, "line %u comes after line %u", rule->first_line, rule->last_line));
}

/* command := ["static" | "dynamic"] ("timer" | "phase") values | "loops" values | word ... */
static bool parse_command(struct parser *parser, char *at)
{
    struct rule rule = {.is_dynamic = take_word(&at, "dynamic")};
    bool is_qualified = rule.is_dynamic || take_word(&at, "static");
    const struct command *command = commands;
    while (command->name && !take_word(&at, command->name))
        command++;
    rule.kind = command->kind;
    rule.command = command->name;
    rule.why_ignored = command->why_ignored;
    if (is_qualified && rule.kind != RULE_TIMER && rule.kind != RULE_PHASE)
        return reject(parser, "static and dynamic must be followed by timer or phase");
    if (!command->name)
        return reject(parser, "'%.40s' is not a command; expected loops, timer or phase",
                      take_bare(&at));
    if (rule.kind == RULE_IGNORED)
        return add_rule(parser, rule, NULL);

    struct values values = {0};
    if (!parse_values(parser, at, &values))
        return false;
    rule.file = values.file;
    return (rule.kind == RULE_LOOPS ? parse_loops : parse_timer)(parser, &rule, &values) &&
           add_rule(parser, rule, values.routine);
}

static bool parse_list_entry(struct parser *parser, char *at)
{
    const char *pattern = *at == '"' ? take_quoted(&at) : at;
    if (!pattern || !*pattern)
        return reject(parser,
                      pattern ? "the pattern is empty" : "the pattern has no closing quote");
    struct rule rule = {.kind = parser->list->kind};
    if (rule.kind == RULE_EXCLUDE || rule.kind == RULE_INCLUDE)
        return add_rule(parser, rule, pattern);
    rule.file = pattern;
    return add_rule(parser, rule, NULL);
}

static bool is_word(const char *text, size_t length, const char *word)
{
    return !strncasecmp(text, word, length) && !word[length];
}

static const struct list *find_list(const char *name, size_t length)
{
    const struct list *list = lists;
    while (list->name && !is_word(name, length, list->name))
        list++;
    return list;
}

/* Cuts NAME out of a line that is the prefix, NAME and perhaps a comment; else returns NULL. While
   a section is open, NAME must look like a section's, since END_STEP may be a routine. */
static const char *section_name(const struct parser *parser, char *line, const char *prefix)
{
    if (strncasecmp(line, prefix, strlen(prefix)) != 0)
        return NULL;
    char *name = line + strlen(prefix), *end = name;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    size_t length = (size_t)(end - name), blanks = strspn(end, BLANKS);
    if (!length || (end[blanks] && end[blanks] != '#'))
        return NULL;
    bool is_known = !parser->section || is_word(name, length, parser->section) ||
                    is_word(name, length, COMMAND_SECTION) || find_list(name, length)->name;
    if (is_known)
        *end = '\0';
    return is_known ? name : NULL;
}

static bool begin_section(struct parser *parser, const char *name)
{
    parser->section = name;
    parser->section_line = parser->line;
    parser->list = find_list(name, strlen(name));
    if (parser->list->name || !strcasecmp(name, COMMAND_SECTION))
        return true;
    const char *why = strcasecmp(name, "LOOPS_LIST")
                          ? "prof knows no section of this name, and skips it"
                          : "prof skips a list of loops; use the command loops routine=\"R\"";
    return add_rule(parser, (struct rule){.kind = RULE_IGNORED, .why_ignored = why}, NULL);
}

static bool parse_line(struct parser *parser, char *line)
{
    line += strspn(line, BLANKS);
    for (char *end = strchr(line, '\0'); end > line && strchr(BLANKS, end[-1]);)
        *--end = '\0';
    if (!*line || *line == '#')
        return true;
    const char *begun = section_name(parser, line, "BEGIN_");
    if (!parser->section)
        return begun ? begin_section(parser, begun)
                     : reject(parser, "'%.60s' is outside any section, and begins none", line);
    const char *ended = section_name(parser, line, "END_");
    if (ended && !strcasecmp(ended, parser->section)) {
        parser->section = NULL;
        return true;
    }
    if (begun || ended)
        return reject(parser, "expected END_%.40s, for the section begun on line %u",
                      parser->section, parser->section_line);
    if (parser->list->name)
        return parse_list_entry(parser, line);
    return strcasecmp(parser->section, COMMAND_SECTION) != 0 || parse_command(parser, line);
}

static void add_literal(struct literal_list *list, struct literal literal, const struct rule *rule)
{
    literal.owner = rule;
    list->items[list->count++] = literal;
}

/* False when memory has run out. */
static bool index_rules(struct selection_file *file, unsigned range_count)
{
    file->routine_literals.items = calloc(file->rule_count + 1, sizeof(struct literal));
    file->file_literals.items = calloc(file->rule_count + 1, sizeof(struct literal));
    const struct rule **range = file->ranges = calloc(range_count + 1, sizeof(struct rule *));
    if (!file->routine_literals.items || !file->file_literals.items || !range)
        return false;
    for (size_t i = 0; i < file->rule_count; i++) {
        const struct rule *rule = &file->rules[i];
        if (rule->routine.whole)
            add_literal(&file->routine_literals, routine_pattern_literal(&rule->routine), rule);
        else if (rule->name)
            *range++ = rule;
        else if (rule->file)
            add_literal(&file->file_literals, file_pattern_literal(rule->file), rule);
    }
    literals_sort(&file->routine_literals);
    literals_sort(&file->file_literals);
    return true;
}

bool selection_file_parse(struct selection_file *file, const char *text, size_t size)
{
    *file = (struct selection_file){.text = strndup(text, size)};
    struct parser parser = {.file = file};
    if (!file->text)
        return reject(&parser, "out of memory");
    if (strlen(file->text) < size)
        return reject(&parser, "it is not plain text; if it is UTF-16, save it as UTF-8");
    char *at = file->text + (strncmp(file->text, "\xEF\xBB\xBF", 3) ? 0 : 3);
    while (*at) {
        char *line = at, *end = at + strcspn(at, "\r\n");
        at = end + !!*end + !strncmp(end, "\r\n", 2);
        *end = '\0';
        parser.line++;
        if (!parse_line(&parser, line))
            return false;
    }
    parser.line = parser.section_line;
    if (parser.section)
        return reject(&parser, "BEGIN_%.40s has no END_%.40s", parser.section, parser.section);
    return index_rules(file, parser.ranges) || reject(&parser, "out of memory");
}

bool selection_file_read(struct selection_file *file, const char *path)
{
    *file = (struct selection_file){0};
    struct parser parser = {.file = file};
    FILE *in = fopen(path, "re");
    char *text = in ? malloc(LARGEST_FILE) : NULL;
    size_t size = text ? fread(text, 1, LARGEST_FILE, in) : 0;
    bool is_good = !text || ferror(in)    ? reject(&parser, "cannot read it: %s", strerror(errno))
                   : size == LARGEST_FILE ? reject(&parser, "it is 16 MB or more")
                                          : selection_file_parse(file, text, size);
    free(text);
    if (in)
        fclose(in);
    return is_good;
}

void selection_file_free(struct selection_file *file)
{
    for (size_t i = 0; i < file->rule_count; i++)
        free(file->rules[i].routine.whole);
    free(file->rules);
    free(file->routine_literals.items);
    free(file->file_literals.items);
    free((void *)file->ranges);
    free(file->text);
}
