#include "wrappers/loops/stretches.h"

#include <ctype.h>
#include <stdlib.h>

#include "instrumentor/support/memory.h"
#include "wrappers/loops/assembly.h"

/* Those that a call may change, each with the names of its parts. */
static const char *const scratch_registers[] = {
    "rax eax ax al ah", "rcx ecx cx cl ch",   "rdx edx dx dl dh",
    "rsi esi si sil",   "rdi edi di dil",     "r8 r8d r8w r8b",
    "r9 r9d r9w r9b",   "r10 r10d r10w r10b", "r11 r11d r11w r11b"};

/* A bit for each of those that the text names. */
static unsigned registers_in(const char *text)
{
    unsigned found = 0;
    while ((text = strchr(text, '%')) && *++text)
        for (unsigned i = 0; i < COUNT_OF(scratch_registers); i++)
            found |= (unsigned)is_one_of(text, name_length(text), scratch_registers[i]) << i;
    return found;
}

static bool is_instruction(const char *line)
{
    return isblank((unsigned char)*line) && isalpha((unsigned char)line[strspn(line, " \t")]);
}

/* Blanks the moves that only give the hook its arguments. It goes back from the hook, as far as the
   instructions name all the registers that they use. */
static void drop_arguments(char **lines, size_t count)
{
    for (unsigned used = 0; count--;) {
        char *text = lines[count] + strspn(lines[count], " \t");
        if (!is_instruction(lines[count]))
            continue;
        text[strcspn(text, "#")] = '\0';
        const char *last = strrchr(text, ','), *name = text + (*text == 'v');
        bool ends_in_memory = last && strchr(last, ')');
        if (!last || !after_any(name, PLAIN_STEMS) || after_any(name, "mulx cmpxchg") ||
            (ends_in_memory && !starts_with(name, "mov")))
            return;
        unsigned target = ends_in_memory ? 0 : registers_in(last);
        if (target && !(target & used) && is_one_of(text, strcspn(text, " \t"), "movq movl leaq"))
            *lines[count] = '\0';
        else
            used |= registers_in(text);
    }
}

void stretch_begin(struct stretch *stretch, unsigned number)
{
    stretch->number = number;
    stretch->hooked = must(open_memstream(&stretch->hooked_text, &stretch->hooked_size));
    stretch->pending = must(open_memstream(&stretch->pending_text, &stretch->pending_size));
}

FILE *stretch_for_hook(FILE *out, struct stretch *stretch)
{
    LIST_OF(char *) lines = {0};
    fclose(stretch->pending);
    for (char *rest = stretch->pending_text, *line; (line = strsep(&rest, "\n"));) {
        APPEND(lines, line);
        if (is_instruction(line))
            fprintf(stretch->hooked, "%s\n", line);
    }
    drop_arguments(lines.items, lines.count);
    FOR_EACH (line, lines)
        fprintf(out, "%s\n", *line);
    free(lines.items);
    free(stretch->pending_text);
    stretch->pending = must(open_memstream(&stretch->pending_text, &stretch->pending_size));
    return stretch->hooked;
}

FILE *stretch_for_line(FILE *out, struct stretch *stretch, const char *line)
{
    const char *text = line + strspn(line, " \t");
    if (stretch->number && (is_instruction(line) || is_debug_note(text) || starts_with(text, "# ")))
        return stretch->pending;
    stretch_end(out, stretch);
    return out;
}

void stretch_end(FILE *out, struct stretch *stretch)
{
    if (!stretch->number)
        return;
    fclose(stretch->hooked);
    fclose(stretch->pending);
    fprintf(out,
            ".Lprof_back%u:\n\t.subsection 1\n.Lprof_detour%u:\n%s\tjmp .Lprof_back%u\n"
            "\t.subsection 0\n%s",
            stretch->number, stretch->number, stretch->hooked_text, stretch->number,
            stretch->pending_text);
    free(stretch->hooked_text);
    free(stretch->pending_text);
    *stretch = (struct stretch){0};
}
