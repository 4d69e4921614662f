#include "wrappers/loops/spills.h"

#include <stdlib.h>
#include <string.h>

#include "wrappers/loops/assembly.h"

#define ARITHMETIC_STEMS "add sub mul div max min fm fnm"

enum {
    FIRST_REGISTER = 12
};

void spills_forget(struct spills *spills)
{
    memset(spills->offsets, 0, sizeof spills->offsets);
}

void spills_begin_routine(struct spills *spills, const char *code)
{
    const char *end = code ? strstr(code, "\t.size\t") : NULL;
    *spills = (struct spills){.has_registers = end};
    for (const char *at = code; end && (at = memmem(at, (size_t)(end - at), "mm1", 3)); at++)
        spills->has_registers &= at[3] < '2' || at[3] > '5';
}

/* Of an operand that is just a place in the frame; else 0. */
static long offset_at(const char *operand)
{
    char *rest;
    long offset = strtol(operand, &rest, 10);
    return starts_with(rest, "(%rbp)") ? offset : 0;
}

/* Other than the frame pointer. A masked one is not taken for a register. */
static bool ends_in_register(const char *operands, const char *end)
{
    const char *comma = memrchr(operands, ',', (size_t)(end - operands));
    const char *name = comma ? after(comma + 1 + strspn(comma + 1, " "), "%") : NULL;
    return name && name + name_length(name) == end && !after_any(name, "rbp ebp");
}

static void note_store(FILE *out, struct spills *spills, const char *source, long offset)
{
    for (unsigned i = 0; i < SPILL_REGISTERS; i++)
        spills->offsets[i] = labs(spills->offsets[i] - offset) < 8 ? 0 : spills->offsets[i];
    unsigned at = spills->next++ % SPILL_REGISTERS;
    spills->offsets[at] = offset;
    fprintf(out, "\t%smovaps %.*s, %%xmm%u\n", spills->is_avx ? "v" : "", (int)strcspn(source, ","),
            source, FIRST_REGISTER + at);
}

static bool write_load(FILE *out, const struct spills *spills, const char *name, int length,
                       const char *operands)
{
    for (unsigned i = 0; i < SPILL_REGISTERS; i++) {
        if (!spills->offsets[i] || spills->offsets[i] != offset_at(operands))
            continue;
        fprintf(out, "\t%s%.*s %%xmm%u%s\n", spills->is_avx ? "v" : "", length, name,
                FIRST_REGISTER + i, strchr(operands, ')') + 1);
        return true;
    }
    return false;
}

void write_with_spills(FILE *out, struct spills *spills, const char *line)
{
    const char *name = line + strspn(line, " \t") + (line[strspn(line, " \t")] == 'v');
    int length = (int)strcspn(name, " \t");
    const char *operands = name + length + strspn(name + length, " \t"),
               *end = strchrnul(operands, '#');
    while (end > operands && isspace((unsigned char)end[-1]))
        end--;
    bool is_double = length > 2 && starts_with(name + length - 2, "sd") && !strchr(operands, '{'),
         moves = is_double && is_one_of(name, (size_t)length, "movsd");
    if (is_double)
        spills->is_avx = name > line && name[-1] == 'v';
    if (is_double && (moves || after_any(name, ARITHMETIC_STEMS)) &&
        write_load(out, spills, moves ? "movq" : name, moves ? 4 : length, operands))
        return;
    fprintf(out, "%s\n", line);
    if (spills->has_registers && moves && starts_with(operands, "%xmm") && end[-1] == ')' &&
        offset_at(strchr(operands, ',') + 1) < 0)
        note_store(out, spills, operands, offset_at(strchr(operands, ',') + 1));
    else if (!is_debug_note(name) &&
             (name == line || !after_any(name, PLAIN_STEMS) || !ends_in_register(operands, end)))
        spills_forget(spills);
}

void write_reloads(FILE *out, const struct spills *spills)
{
    for (unsigned i = 0; i < SPILL_REGISTERS; i++)
        if (spills->offsets[i])
            fprintf(out, "\t%smovsd %ld(%%rbp), %%xmm%u\n", spills->is_avx ? "v" : "",
                    spills->offsets[i], FIRST_REGISTER + i);
}
