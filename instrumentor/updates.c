#include "instrumentor/updates.h"

#include <string.h>

#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"

struct text {
    const char *start, *end;
};

enum level {
    LEVEL_COMMA,
    LEVEL_CHOICE,
    LEVEL_OTHER, /* any that no reduction uses */
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_BIT_OR,
    LEVEL_BIT_XOR,
    LEVEL_BIT_AND,
    LEVEL_ORDER,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_OPERAND
};

/* The longer of two that start alike comes first. */
static const struct symbol {
    const char *text;
    enum level level;
    enum operation operation; /* of an order: what choosing its left side gives */
    bool is_one_sided;        /* the target may not follow it */
} symbols[] = {
    {"->", LEVEL_OPERAND, 0, false},
    {"::", LEVEL_OPERAND, 0, false},
    {"**", LEVEL_OPERAND, 0, false},
    {"<<", LEVEL_OTHER, 0, false},
    {">>", LEVEL_OTHER, 0, false},
    {"==", LEVEL_OTHER, 0, false},
    {"!=", LEVEL_OTHER, 0, false},
    {"/=", LEVEL_OTHER, 0, false},
    {"//", LEVEL_OTHER, 0, false},
    {">=", LEVEL_ORDER, OPERATION_MAX, false},
    {"<=", LEVEL_ORDER, OPERATION_MIN, false},
    {"||", LEVEL_OR, OPERATION_OR, false},
    {"&&", LEVEL_AND, OPERATION_AND, false},
    {".or.", LEVEL_OR, OPERATION_OR, false},
    {".and.", LEVEL_AND, OPERATION_AND, false},
    {".gt.", LEVEL_ORDER, OPERATION_MAX, false},
    {".ge.", LEVEL_ORDER, OPERATION_MAX, false},
    {".lt.", LEVEL_ORDER, OPERATION_MIN, false},
    {".le.", LEVEL_ORDER, OPERATION_MIN, false},
    {".eq.", LEVEL_ORDER, 0, false},
    {".ne.", LEVEL_ORDER, 0, false},
    {".eqv.", LEVEL_OTHER, 0, false},
    {".neqv.", LEVEL_OTHER, 0, false},
    {",", LEVEL_COMMA, 0, false},
    {"?", LEVEL_CHOICE, 0, false},
    {":", LEVEL_CHOICE, 0, false},
    {"=", LEVEL_OTHER, 0, false},
    {">", LEVEL_ORDER, OPERATION_MAX, false},
    {"<", LEVEL_ORDER, OPERATION_MIN, false},
    {"|", LEVEL_BIT_OR, OPERATION_BIT_OR, false},
    {"^", LEVEL_BIT_XOR, OPERATION_BIT_XOR, false},
    {"&", LEVEL_BIT_AND, OPERATION_BIT_AND, false},
    {"+", LEVEL_SUM, OPERATION_SUM, false},
    {"-", LEVEL_SUM, OPERATION_SUM, true},
    {"*", LEVEL_PRODUCT, OPERATION_PRODUCT, false},
    {"/", LEVEL_PRODUCT, 0, false},
    {"%", LEVEL_PRODUCT, 0, false},
};

static const struct {
    const char *names;
    enum operation operation;
} functions[] = {
    {"max fmax fmaxf fmaxl std::max std::fmax dmax1 amax1 max0", OPERATION_MAX},
    {"min fmin fminf fminl std::min std::fmin dmin1 amin1 min0", OPERATION_MIN},
    {"iand", OPERATION_BIT_AND},
    {"ior", OPERATION_BIT_OR},
    {"ieor", OPERATION_BIT_XOR},
};

struct operand {
    struct text text;
    const struct symbol *before; /* NULL for the first */
};
typedef LIST_OF(struct operand) operand_list;

static struct text whole(const char *text)
{
    return (struct text){text, strchr(text, '\0')};
}

static const char *past_brackets(const char *at, const char *end)
{
    int depth = 0;
    do
        depth +=
            (*at == '(' || *at == '[' || *at == '{') - (*at == ')' || *at == ']' || *at == '}');
    while (++at < end && depth > 0);
    return at;
}

static struct text bare(struct text text)
{
    while (text.end - text.start > 1 && *text.start == '(' &&
           past_brackets(text.start, text.end) == text.end)
        text = (struct text){text.start + 1, text.end - 1};
    return text;
}

static bool are_same(struct text a, struct text b)
{
    a = bare(a);
    b = bare(b);
    return a.end - a.start == b.end - b.start &&
           !memcmp(a.start, b.start, (size_t)(a.end - a.start));
}

static const struct symbol *symbol_at(const char *at)
{
    for (const struct symbol *symbol = symbols; symbol < symbols + COUNT_OF(symbols); symbol++)
        if (starts_with(at, symbol->text))
            return symbol;
    return NULL;
}

/* At the operators outside brackets that bind least. Returns their level. */
static enum level split(struct text text, operand_list *operands)
{
    enum level lowest = LEVEL_OPERAND;
    text = bare(text);
    *operands = (operand_list){0};
    APPEND(*operands, (struct operand){text, NULL});
    bool follows_operand = false;
    for (const char *at = text.start; at < text.end;) {
        const struct symbol *symbol = symbol_at(at);
        const char *next = symbol ? at + strlen(symbol->text) : past_brackets(at, text.end);
        if (symbol && follows_operand && symbol->level <= lowest &&
            symbol->level != LEVEL_OPERAND) {
            operands->count = symbol->level < lowest ? 1 : operands->count;
            lowest = symbol->level;
            operands->items[operands->count - 1].text.end = at;
            APPEND(*operands, (struct operand){{next, text.end}, symbol});
        }
        follows_operand = !symbol;
        at = next;
    }
    return lowest;
}

/* The x of p.x is not the variable x, but that of this->x is. */
static bool has_name(struct text text, struct text name, bool may_be_member)
{
    bool is_member = false;
    for (const char *at = text.start, *next; at < text.end; at = next) {
        const struct symbol *symbol = symbol_at(at);
        next = after_any(at, "this-> (*this). .not. --")
                   ?: at + (symbol ? strlen(symbol->text) : name_length(at) ?: 1);
        if ((may_be_member || !is_member) && are_same((struct text){at, next}, name))
            return true;
        is_member = (*at == '.' && next == at + 1) || starts_with(at, "->");
    }
    return false;
}

/* Has the text all of the target's names outside brackets, such as a and x of a[i].x? */
static bool mentions(struct text text, struct text target)
{
    target = bare(target);
    for (const char *at = target.start; at < target.end;) {
        size_t length = name_length(at);
        struct text name = {at, at + length};
        if (length && !are_same(name, whole("this")) && !has_name(text, name, at > target.start))
            return false;
        at = length ? at + length : past_brackets(at, target.end);
    }
    return true;
}

bool mentions_target(const char *text, const char *target)
{
    return mentions(whole(text), whole(target));
}

static enum operation choice_of(struct text condition, struct text target, struct text if_true,
                                struct text if_false)
{
    operand_list sides;
    enum operation operation = OPERATION_NONE;
    struct text other = are_same(if_true, target) ? if_false : if_true;
    if (split(condition, &sides) == LEVEL_ORDER && sides.count == 2 && !mentions(other, target) &&
        (are_same(if_true, target) || are_same(if_false, target))) {
        struct text left = sides.items[0].text, right = sides.items[1].text;
        enum operation of_left = sides.items[1].before->operation;
        if (are_same(left, if_true) && are_same(right, if_false))
            operation = of_left;
        else if (of_left && are_same(right, if_true) && are_same(left, if_false))
            operation = of_left == OPERATION_MAX ? OPERATION_MIN : OPERATION_MAX;
    }
    free(sides.items);
    return operation;
}

static enum operation operation_in(struct text value, struct text target);

/* One operand is the target, or an update of it of the same kind, and no other mentions it. */
static bool holds_target_once(const operand_list *operands, struct text target,
                              enum operation operation)
{
    unsigned count = 0;
    FOR_EACH (operand, *operands) {
        if (!mentions(operand->text, target))
            continue;
        if ((operand->before && operand->before->is_one_sided) ||
            !(are_same(operand->text, target) || operation_in(operand->text, target) == operation))
            return false;
        count++;
    }
    return count == 1;
}

static enum operation function_of(struct text call, struct text target)
{
    const char *opening = memchr(call.start, '(', (size_t)(call.end - call.start));
    if (!opening || past_brackets(opening, call.end) != call.end)
        return OPERATION_NONE;
    enum operation operation = OPERATION_NONE;
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (is_one_of(call.start, (size_t)(opening - call.start), functions[i].names))
            operation = functions[i].operation;
    operand_list arguments = {0};
    if (operation && (split((struct text){opening, call.end}, &arguments) != LEVEL_COMMA ||
                      !holds_target_once(&arguments, target, operation)))
        operation = OPERATION_NONE;
    free(arguments.items);
    return operation;
}

static enum operation operation_in(struct text value, struct text target)
{
    operand_list operands;
    enum level level = split(value, &operands);
    const struct operand *all = operands.items;
    enum operation operation = OPERATION_NONE;
    if (level == LEVEL_OPERAND) {
        operation = function_of(bare(value), target);
    } else if (level == LEVEL_CHOICE && operands.count == 3) {
        operation = choice_of(all[0].text, target, all[1].text, all[2].text);
    } else if (level != LEVEL_ORDER) {
        operation = all[1].before->operation;
        for (size_t i = 1; i < operands.count; i++)
            operation = all[i].before->operation == operation ? operation : OPERATION_NONE;
        if (operation && !holds_target_once(&operands, target, operation))
            operation = OPERATION_NONE;
    }
    free(operands.items);
    return operation;
}

enum operation update_by_assignment(const char *target, const char *value)
{
    return mentions_target(value, target) ? operation_in(whole(value), whole(target))
                                          : OPERATION_NONE;
}

enum operation update_by_choice(const char *condition, const char *target, const char *value)
{
    return mentions_target(value, target)
               ? OPERATION_NONE
               : choice_of(whole(condition), whole(target), whole(value), whole(target));
}
