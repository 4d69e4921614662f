/* The sanitizer's calls move out of line, behind a test of one variable, and each gains an argument
   that says which line it is on. Every other call is preceded by a hook that tells the runtime
   where control goes. The registers that this uses are free at any call. */
#include "wrappers/loops/hooks.h"

#include <string.h>

#include "instrumentor/support/memory.h"
#include "instrumentor/support/strings.h"
#include "wrappers/loops/callees.h"
#include "wrappers/loops/spills.h"
#include "wrappers/loops/stretches.h"

#define AT_CALL "\tleaq .Lprof_hook%u(%%rip), %%r11\n\tcall *__prof_at_call@GOTPCREL(%%rip)\n"

struct source_file {
    unsigned long number;
    bool is_system;
};

struct known_callee {
    char *name;
    struct callee callee;
};

struct rewriting {
    FILE *out;
    struct hook_options options;
    bool is_in_inline_assembly, awaits_mark;
    LIST_OF(struct source_file) files;
    LIST_OF(struct known_callee) sanitizer_calls; /* they are most calls, and have few names */
    unsigned long file, line, heading;            /* the last is the routine's first line */
    unsigned hook_count;
    struct spills spills;
    struct stretch stretch;
};

/* .file NUMBER ["directory"] "name" ... The name stays in the assembler's spelling. */
static void note_file(struct rewriting *r, const char *rest)
{
    char *at;
    unsigned long number = strtoul(rest, &at, 10);
    const char *texts[2] = {NULL, NULL};
    int lengths[2] = {0, 0}, count = 0;
    for (const char *start = at; at != rest && count < 2 && *(start += strspn(start, " \t")) == '"';
         count++) {
        const char *end = ++start;
        while (*end && *end != '"')
            end += *end == '\\' && end[1] ? 2 : 1;
        texts[count] = start;
        lengths[count] = (int)(end - start);
        start = end + (*end != '\0');
    }
    if (!count)
        return;
    const char *name = texts[count - 1];
    fprintf(r->out,
            "\t.pushsection .rodata.prof, \"a\"\n.Lprof_file%lu: .string \"%.*s\"\n\t.popsection\n",
            number, lengths[count - 1], name);
    bool is_system =
        after_any(*name == '/' ? name : texts[0], "/usr/include /usr/lib /usr/bin/..") ||
        memmem(name, (size_t)lengths[count - 1], "/include/c++/", strlen("/include/c++/"));
    APPEND(r->files, (struct source_file){number, is_system});
}

/* What is inlined from a system header counts for the user's line before it. */
static void note_line(struct rewriting *r, const char *rest)
{
    char *at;
    unsigned long file = strtoul(rest, &at, 10), line = strtoul(at, NULL, 10);
    /* gfortran gives that line to accesses of COMMON blocks too. */
    if (r->options.is_fortran && r->line && line == r->heading)
        return;
    FOR_EACH (known, r->files) {
        if (known->number == file && line && (!known->is_system || !r->line)) {
            r->heading = r->line ? r->heading : line;
            r->file = file;
            r->line = line;
        }
    }
}

static unsigned add_hook(struct rewriting *r, enum hook_kind kind, unsigned size, const char *name)
{
    unsigned number = ++r->hook_count;
    fprintf(r->out,
            "\t.pushsection .rodata.prof, \"a\"\n\t.p2align 4\n.Lprof_hook%u: .long %lu\n\t.short "
            "%u, %u\n",
            number, r->line, kind, size);
    /* The last field is a distance within the hook, whose highest byte is an empty text. */
    if (r->line)
        fprintf(r->out, "\t.long .Lprof_file%lu - .Lprof_hook%u\n", r->file, number);
    else
        fputs("\t.long 15\n", r->out);
    fprintf(r->out, *name ? "\t.long 16\n\t.string \"%s\"\n" : "\t.long 15\n%s", name);
    fputs("\t.popsection\n", r->out);
    return number;
}

static void write_gate(const struct rewriting *r, unsigned hook)
{
    fputs(r->options.is_position_independent
              ? "\tmovq __prof_watchers@GOTPCREL(%rip), %r11\n\tcmpl $0, (%r11)\n"
              : "\tcmpl $0, __prof_watchers(%rip)\n",
          r->out);
    fprintf(r->out, "\tjne .Lprof_detour%u\n", hook);
}

static void end_detour(const struct rewriting *r, unsigned hook)
{
    fprintf(r->out, "\tjmp .Lprof_back%u\n\t.subsection 0\n", hook);
}

static void write_hooked_call(FILE *out, const struct callee *callee, unsigned hook)
{
    fprintf(out, "\tleaq .Lprof_hook%u(%%rip), %%%s\n\tcall *%s@GOTPCREL(%%rip)\n", hook,
            callee->hook_register, callee->target);
}

static void write_access(struct rewriting *r, const struct callee *callee)
{
    unsigned hook = add_hook(r, callee->kind, callee->size, "");
    if (!r->stretch.number) {
        write_gate(r, hook);
        stretch_begin(&r->stretch, hook);
    }
    FILE *hooked = stretch_for_hook(r->out, &r->stretch);
    write_hooked_call(hooked, callee, hook);
    write_reloads(hooked, &r->spills);
}

static void write_call_by_address(struct rewriting *r, const char *operand)
{
    unsigned hook = add_hook(r, HOOK_UNSEEN, 0, "");
    fprintf(r->out,
            "\tmovq %s, %%r11\n\tcmpl $%d, 4(%%r11)\n\tjne .Lprof_detour%u\n.Lprof_back%u:\n"
            "\tcall *%%r11\n\t.subsection 1\n.Lprof_detour%u:\n\tpushq %%r11\n" AT_CALL
            "\tpopq %%r11\n",
            operand, HOOKED_ROUTINE_MARK, hook, hook, hook, hook);
    end_detour(r, hook);
}

static void write_call_by_name(struct rewriting *r, const struct callee *callee, const char *name,
                               const char *line)
{
    unsigned hook = add_hook(r, callee->kind, callee->size, callee->kind <= HOOK_STATE ? name : callee->arguments ?: "");
    /* Blocks are noted whenever they are allocated. */
    if (callee->kind >= HOOK_ALLOCATING) {
        fprintf(r->out, AT_CALL "%s\n", hook, line);
        hook = add_hook(r, HOOK_ALLOCATED, 0, "");
        fprintf(r->out, AT_CALL, hook);
        return;
    }
    /* So are calls of code without hooks, since one in any trip counts. */
    if (callee->kind <= HOOK_STATE)
        fprintf(r->out,
                "\tmovq %s@GOTPCREL(%%rip), %%r11\n\tcmpl $%d, 4(%%r11)\n\tjne .Lprof_detour%u\n",
                name, HOOKED_ROUTINE_MARK, hook);
    else
        write_gate(r, hook);
    fprintf(r->out, ".Lprof_back%u:\n\t.subsection 1\n.Lprof_detour%u:\n" AT_CALL, hook, hook,
            hook);
    end_detour(r, hook);
    fprintf(r->out, callee->target ? "\tcall %s@PLT\n" : "%s\n", callee->target ?: line);
}

static const struct callee *callee_named(struct rewriting *r, const char *name, struct callee *room)
{
    FOR_EACH (known, r->sanitizer_calls)
        if (!strcmp(known->name, name))
            return &known->callee;
    if (!classify_callee(name, room))
        return NULL;
    if (after_any(name, "__tsan_ __sanitizer_"))
        APPEND(r->sanitizer_calls, (struct known_callee){copy_text(name), *room});
    return room;
}

static bool write_call(struct rewriting *r, const char *line, const char *operand)
{
    bool is_by_address =
        *operand == '*' && !strstr(operand, "@GOTPCREL") && !strstr(operand, "@TLSCALL");
    operand += *operand == '*';
    char *name = must(strndup(operand, strcspn(operand, is_by_address ? "#" : "@ \t#")));
    struct callee room = {.treatment =
                              strstr(operand, "@TLSCALL") ? CALLEE_HARMLESS : CALLEE_OTHER};
    const struct callee *callee =
        is_by_address || room.treatment ? &room : callee_named(r, name, &room);
    if (!callee || (callee->treatment != CALLEE_ACCESS && callee->treatment != CALLEE_DROPPED)) {
        stretch_end(r->out, &r->stretch);
        spills_forget(&r->spills);
    }
    if (is_by_address) {
        write_call_by_address(r, name);
    } else if (!callee || callee->treatment == CALLEE_HARMLESS) {
        fprintf(r->out, "%s\n", line);
    } else if (callee->treatment == CALLEE_RENAMED) {
        fprintf(r->out, "\tcall *%s@GOTPCREL(%%rip)\n", callee->target);
    } else if (callee->treatment == CALLEE_MARK) {
        write_hooked_call(r->out, callee, add_hook(r, callee->kind, 0, ""));
    } else if (callee->treatment == CALLEE_ACCESS) {
        write_access(r, callee);
    } else if (callee->treatment == CALLEE_OTHER) {
        write_call_by_name(r, callee, name, line);
    }
    free(name);
    return callee;
}

static void begin_routine(struct rewriting *r, const char *code)
{
    spills_begin_routine(&r->spills, code);
    r->awaits_mark = true;
    r->line = 0;
}

/* What follows the word and its blanks; NULL if the text starts with another. */
static const char *operands_of(const char *text, const char *words)
{
    size_t length = strcspn(text, " \t");
    return is_one_of(text, length, words) ? text + length + strspn(text + length, " \t") : NULL;
}

const char *write_hooks(FILE *out, char *assembly, struct hook_options options)
{
    struct rewriting r = {out, .options = options};
    for (char *line; (line = strsep(&assembly, "\n"));) {
        const char *text = line + strspn(line, " \t"), *rest;
        if (after_any(text, "#APP #NO_APP"))
            r.is_in_inline_assembly = text[1] == 'A';
        if (r.awaits_mark && text != line &&
            (isalpha((unsigned char)*text) || r.is_in_inline_assembly)) {
            fprintf(out, "\t.byte 0x0f, 0x1f, 0x84, 0\n\t.long %d\n", HOOKED_ROUTINE_MARK);
            r.awaits_mark = false;
        }
        if (!r.is_in_inline_assembly && (rest = operands_of(text, "call callq"))) {
            if (!write_call(&r, line, rest))
                return format_text("it calls %s", rest);
            continue;
        }
        if (r.is_in_inline_assembly) {
            stretch_end(out, &r.stretch);
            fprintf(out, "%s\n", line);
            spills_forget(&r.spills);
        } else {
            write_with_spills(stretch_for_line(out, &r.stretch, line), &r.spills, line);
        }
        if ((rest = operands_of(text, ".loc")))
            note_line(&r, rest);
        else if ((rest = operands_of(text, ".file")))
            note_file(&r, rest);
        else if (!r.is_in_inline_assembly && operands_of(text, ".type") &&
                 strstr(text, "@function"))
            begin_routine(&r, strstr(text, ".cold") ? NULL : assembly);
    }
    return NULL;
}
