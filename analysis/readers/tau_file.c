/* The text of one profile.N.C.T.

   A record is the count of timers; for each, its label, calls, child calls and two amounts; then,
   to the end, for each event its label, count, maximum, minimum, mean and sum of squares. */
#include <math.h>

#include "analysis/readers/tau.h"
#include "analysis/support/text.h"

#define HEADER "templated_functions"
#define COLUMNS "# Name Calls Subrs Excl Incl "
#define GROUPS " GROUP=\""
#define LARGEST_COUNT 9e18
#define LARGEST_AMOUNT 1e30

enum {
    MOST_FIGURES = 6
};

struct parser {
    char *next, *end;
    char *line, *line_end; /* the current line, which has a terminator */
    struct tau_labels *labels;
    uint32_t last_label;
    struct tau_file *file;
    struct writer *record;
};

/* Skips empty lines. */
static bool next_line(struct parser *parser)
{
    while (parser->next < parser->end) {
        char *line = parser->next, *end = memchr(line, '\n', (size_t)(parser->end - line));
        end = end ? end : parser->end;
        parser->next = end + 1;
        parser->file->line++;
        while (end > line && (end[-1] == ' ' || end[-1] == '\r'))
            end--;
        *end = '\0';
        parser->line = line;
        parser->line_end = end;
        if (end > line)
            return true;
    }
    return false;
}

/* strtod would take most of the time of reading, so plain decimals are read here. */
static inline char *read_figure(char *text, double *figure)
{
    static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                  1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
    uint64_t digits = 0;
    char *at = text, *point = NULL;
    for (; at - text < 18; at++) {
        if ((unsigned char)(*at - '0') < 10)
            digits = digits * 10 + (uint64_t)(*at - '0');
        else if (*at == '.' && !point && at > text)
            point = at;
        else
            break;
    }
    if (at > text && (*at == ' ' || !*at)) {
        *figure = point ? (double)(int64_t)digits / tens[at - point - 1] : (double)(int64_t)digits;
        return at;
    }
    *figure = strtod(text, &at);
    return at > text && (*at == ' ' || !*at) ? at : NULL;
}

char *tau_read_figures(char *text, double *figures, size_t count)
{
    for (size_t i = 0; text && i < count; i++)
        text = *text == ' ' ? read_figure(text + 1, &figures[i]) : NULL;
    return text;
}

/* True if only the groups, or nothing, come after them. */
static inline bool read_figures(char *text, double *figures, size_t count)
{
    text = tau_read_figures(text, figures, count);
    return text && (!*text || starts_with(text, GROUPS));
}

/* Names are not escaped, so one ends at the last quotation mark before the groups. */
static uint32_t read_new_label(struct parser *parser, bool is_event, double *figures, size_t count)
{
    char *name = parser->line + 1, *end = parser->line_end;
    const char *groups = is_event ? NULL : "";
    if (!is_event && end > name && end[-1] == '"') {
        char *quote = memrchr(name, '"', (size_t)(end - 1 - name));
        if (!quote || quote - name < (long)strlen(GROUPS) ||
            !starts_with(end = quote + 1 - strlen(GROUPS), GROUPS))
            return NONE;
        groups = quote + 1;
    }
    char *quote = memrchr(name, '"', (size_t)(end - name));
    if (!quote || quote - name > TAU_LONGEST_NAME || !read_figures(quote + 1, figures, count))
        return NONE;
    *quote = '\0';
    return tau_intern(parser->labels, name, groups);
}

static inline uint32_t read_row(struct parser *parser, bool is_event, double *figures, size_t count)
{
    if (*parser->line != '"')
        return NONE;
    uint32_t last = parser->last_label;
    uint32_t label = last == NONE ? NONE : parser->labels->all.items[last].next;
    if (label != NONE) {
        const struct tau_label *likely = &parser->labels->all.items[label];
        char *name = parser->line + 1;
        if ((likely->kind == KIND_EVENT) == is_event &&
            likely->length < (size_t)(parser->line_end - name) && name[likely->length] == '"' &&
            !memcmp(name, likely->text, likely->length) &&
            read_figures(name + likely->length + 1, figures, count))
            return parser->last_label = label;
    }
    label = read_new_label(parser, is_event, figures, count);
    if (last != NONE)
        parser->labels->all.items[last].next = label;
    return parser->last_label = label;
}

static bool is_count(double figure)
{
    return figure >= 0 && figure < LARGEST_COUNT;
}

static void put_amount(struct writer *record, double amount)
{
    bool is_whole = is_count(amount) && amount == (double)(int64_t)amount;
    format_put_number(record, is_whole ? (uint64_t)(int64_t)amount + 1 : 0);
    if (!is_whole)
        format_put_real(record, amount);
}

bool tau_put_timer(struct writer *record, uint32_t label, const double figures[4])
{
    if (!is_count(figures[0]) || !is_count(figures[1]) ||
        !(fabs(figures[2]) < LARGEST_AMOUNT && fabs(figures[3]) < LARGEST_AMOUNT))
        return false;
    format_put_number(record, label);
    format_put_number(record, (uint64_t)(int64_t)figures[0]);
    format_put_number(record, (uint64_t)(int64_t)figures[1]);
    put_amount(record, figures[2]);
    put_amount(record, figures[3]);
    return true;
}

bool tau_put_event(struct writer *record, uint32_t label, const double figures[5])
{
    if (!is_count(figures[0]))
        return false;
    format_put_number(record, label);
    format_put_number(record, (uint64_t)figures[0]);
    for (size_t f = 1; f < 5; f++)
        put_amount(record, figures[f]);
    return true;
}

/* A line such as "3 userevents". Returns the text from the word on, or NULL. */
static const char *read_heading(const struct parser *parser, const char *word, size_t *count)
{
    double figure;
    char *rest = read_figure(parser->line, &figure);
    if (!rest || !*rest || !is_count(figure) || !starts_with(rest + 1, word))
        return NULL;
    *count = (size_t)figure;
    return rest + 1;
}

static const char *parse_timers(struct parser *parser, size_t count, size_t figure_count)
{
    format_put_number(parser->record, count);
    for (size_t i = 0; i < count; i++) {
        if (!next_line(parser))
            return "it is cut short";
        double figures[MOST_FIGURES] = {0};
        uint32_t label = read_row(parser, false, figures, figure_count);
        if (label == NONE)
            return parser->next > parser->end ? "it is cut short"
                                              : "a timer's name and figures should be here";
        if (!tau_put_timer(parser->record, label, figures))
            return "a figure is out of range";
        if (figures[3] > parser->file->longest)
            parser->file->longest = figures[3];
        /* Old versions could list single calls, a line each. */
        for (size_t call = 0; (double)call < figures[figure_count - 1]; call++)
            if (!next_line(parser))
                return "it is cut short";
    }
    return NULL;
}

static const char *parse_events(struct parser *parser)
{
    size_t count;
    if (!next_line(parser))
        return "it is cut short";
    if (!read_heading(parser, "aggregates", &count))
        return "the count of aggregates should be here";
    if (!next_line(parser))
        return NULL;
    if (!read_heading(parser, "userevents", &count))
        return "the count of events should be here";
    if (count && (!next_line(parser) || *parser->line != '#'))
        return "the events' column names should be here";
    for (size_t i = 0; i < count; i++) {
        if (!next_line(parser) || parser->next > parser->end)
            return "it is cut short";
        double figures[5];
        uint32_t label = read_row(parser, true, figures, COUNT_OF(figures));
        if (label == NONE || !tau_put_event(parser->record, label, figures))
            return "an event's name and figures should be here";
    }
    return NULL;
}

const char *tau_parse(char *text, size_t size, struct tau_labels *labels, struct tau_file *file,
                      struct writer *record)
{
    *file = (struct tau_file){.metadata = text + size};
    struct parser parser = {.next = text + (starts_with(text, "\xEF\xBB\xBF") ? 3 : 0),
                            .end = text + size,
                            .labels = labels,
                            .last_label = NONE,
                            .file = file,
                            .record = record};
    size_t count, figure_count = 5;
    if (!next_line(&parser))
        return "it is empty";
    const char *header = read_heading(&parser, HEADER, &count);
    if (!header)
        return "it does not begin as a TAU profile does";
    header += strlen(HEADER);
    file->metric = starts_with(header, "_MULTI_")        ? header + strlen("_MULTI_")
                   : starts_with(header, "_hw_counters") ? "HW_COUNTER"
                                                         : "TIME";
    if (parser.next < parser.end && *parser.next != '"' && next_line(&parser)) {
        if (!starts_with(parser.line, COLUMNS))
            return "the column names should be here";
        figure_count += starts_with(parser.line + strlen(COLUMNS), "SumExclSqr");
        file->metadata = parser.line;
    }
    const char *problem = parse_timers(&parser, count, figure_count);
    return problem ? problem : parse_events(&parser);
}
