#include "analysis/analyses/formula.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>

enum {
    MOST_STEPS = 256
};

struct parser {
    struct formula *formula;
    const struct run *run;
    const char *at;
    int depth;
    char *problem;
};

static void parse_sum(struct parser *parser);

static void complain(struct parser *parser, const char *expected)
{
    if (!parser->problem)
        parser->problem = *parser->at ? format_text("expected %s at '%s'", expected, parser->at)
                                      : format_text("expected %s at its end", expected);
}

/* Steps over the next character, and returns it, if it is one of these. */
static char take(struct parser *parser, const char *characters)
{
    parser->at += strspn(parser->at, " \t");
    return (char)(!parser->problem && *parser->at && strchr(characters, *parser->at) ? *parser->at++
                                                                                     : 0);
}

static size_t match(const char *at, const char *name)
{
    size_t length = strlen(name);
    return !strncasecmp(at, name, length) && !isalnum((unsigned char)at[length]) &&
                   at[length] != '_'
               ? length
               : 0;
}

/* Native names hold '-' and ':', so the longest of the run's names decides where one ends.
   factor := "(" sum ")" | metric | "calls" | number */
static void parse_factor(struct parser *parser)
{
    if (parser->formula->steps.count + (size_t)parser->depth >= MOST_STEPS) {
        complain(parser, "a shorter formula");
        return;
    }
    if (take(parser, "(")) {
        parser->depth++;
        parse_sum(parser);
        parser->depth--;
        if (!take(parser, ")"))
            complain(parser, "')'");
        return;
    }
    struct step step = {.operation = 'c'};
    size_t longest = match(parser->at, "calls");
    for (uint32_t m = 0; m < parser->run->metrics.count; m++) {
        size_t length = match(parser->at, parser->run->metrics.items[m].name);
        if (length > longest) {
            longest = length;
            step = (struct step){.operation = 'm', .metric = m};
        }
    }
    if (!longest) {
        char *end;
        step = (struct step){.operation = 'n', .number = strtod(parser->at, &end)};
        longest = (size_t)(end - parser->at);
    }
    if (!longest)
        complain(parser, "a measured metric, 'calls' or a number");
    parser->at += longest;
    APPEND(parser->formula->steps, step);
}

/* product := factor {("*" | "/") factor} */
static void parse_product(struct parser *parser)
{
    parse_factor(parser);
    for (char operation; (operation = take(parser, "*/"));) {
        parse_factor(parser);
        APPEND(parser->formula->steps, (struct step){.operation = operation});
    }
}

/* sum := product {("+" | "-") product} */
static void parse_sum(struct parser *parser)
{
    parse_product(parser);
    for (char operation; (operation = take(parser, "+-"));) {
        parse_product(parser);
        APPEND(parser->formula->steps, (struct step){.operation = operation});
    }
}

char *formula_parse(struct formula *formula, const struct run *run, const char *text)
{
    /* A native name may hold '=' too, but only after a ':'. */
    size_t name_length = strcspn(text, "=:");
    bool is_named = text[name_length] == '=';
    *formula =
        (struct formula){.name = is_named ? must(strndup(text, name_length)) : copy_text(text)};
    struct parser parser = {formula, run, is_named ? text + name_length + 1 : text, 0, NULL};
    parse_sum(&parser);
    if (*parser.at)
        complain(&parser, "an operator");
    return parser.problem;
}

double formula_value(const struct formula *formula, const double *metrics, double calls)
{
    double stack[MOST_STEPS + 2] = {0}, *top = stack;
    FOR_EACH (step, formula->steps) {
        char operation = step->operation;
        if (isalpha(operation)) {
            *++top = operation == 'm'   ? metrics[step->metric]
                     : operation == 'c' ? calls
                                        : step->number;
            continue;
        }
        double right = *top--;
        *top = operation == '+'   ? *top + right
               : operation == '-' ? *top - right
               : operation == '*' ? *top * right
               : right != 0       ? *top / right
                                  : NAN;
    }
    return *top;
}
