/* generate ROUTINES [BINDING SYMBOL-LIST]: prints MPI's symbols, as C.

   Each routine gets a symbol for each way in which a binding may spell it. A static library holds
   only one binding's, and of those only the ones whose profiling name is in the list. */
#include <ctype.h>
#include <err.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/mpi/entry.h"

enum {
    LONGEST_SYMBOL = 127
};

static size_t entry_count;
static const char *static_binding, *static_symbols;
static FILE *static_entries;

/* For the length of the enclosing block. */
#define SYMBOL(...) spell((char[LONGEST_SYMBOL + 1]){""}, __VA_ARGS__)

static char *spell(char *symbol, const char *first, const char *second, const char *third)
{
    if (snprintf(symbol, LONGEST_SYMBOL + 1, "%s%s%s", first, second, third) > LONGEST_SYMBOL)
        errx(EXIT_FAILURE, "%s is too long a name", symbol);
    return symbol;
}

static bool is_name_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++)
        if ((at == text || !is_name_character(at[-1])) && !is_name_character(at[strlen(word)]))
            return true;
    return false;
}

/* Makes the symbol's profiling name the next of its entry; false if the library lacks it. MPICH's
   mpi_f08 has an r in those names. */
static bool bind_statically(const char *symbol, enum mpi_binding binding)
{
    const char *usual = SYMBOL(binding == BINDING_C ? "P" : "p", symbol, "");
    const char *of_f08 = SYMBOL("pmpir", symbol + strlen("mpi"), "");
    const char *target = has_word(static_symbols, usual) ? usual : of_f08;
    if (!has_word(static_symbols, target) || (binding == BINDING_C) != !strcmp(static_binding, "c"))
        return false;
    printf("void %s(void);\n", target);
    fprintf(static_entries, "    {.next = %s},\n", target);
    return true;
}

static void print_words(const char *type, size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf("%s%sw%zu", i ? ", " : "", type, i);
}

static void print_symbol(const char *symbol, const char *name, enum mpi_binding binding,
                         const char *parameters)
{
    if (static_binding && !bind_statically(symbol, binding))
        return;
    /* Fortran adds ierror, and the length of each string. */
    size_t count = strlen(parameters) + (binding != BINDING_C);
    for (const char *letter = parameters; binding != BINDING_C && *letter; letter++)
        count += *letter == TAKES_TEXT;
    if (count > MOST_WORDS)
        errx(EXIT_FAILURE, "%s has too many parameters", symbol);
    bool is_real = !strcmp(name, "MPI_Wtime") || !strcmp(name, "MPI_Wtick");
    count = is_real ? 0 : count + !count;
    printf("EXPORT %s %s(%s", is_real ? "double" : "mpi_word", symbol, is_real ? "void" : "");
    print_words("mpi_word ", count);
    printf(") { return (union mpi_real){.word = profrt_mpi_enter(entries + %zu, "
           "(mpi_word[]){(mpi_word)__builtin_return_address(0), %s",
           entry_count++, is_real ? "0" : "");
    print_words("", count);
    printf("} + 1, %zu, \"%s\\0%s\\0%c%s\")}.%s; }\n", count, symbol, name, binding, parameters,
           is_real ? "real" : "word");
    if (binding == BINDING_FORTRAN && !strstr(symbol, "_f08"))
        printf("EXPORT __typeof__(%s) %s_ __attribute__((alias(\"%s\")));\n", symbol, symbol,
               symbol);
}

static void print_routine(const char *in_c, const char *parameters)
{
    print_symbol(in_c, in_c, BINDING_C, parameters);
    if (strstr(in_c, "MPI_T_"))
        return;
    char *name = SYMBOL(in_c, "", ""), *last_part = strrchr(name, '_');
    bool is_large = !strcmp(last_part, "_c");
    if (is_large)
        *last_part = '\0';
    char *lower = SYMBOL(name, "", "");
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    const char *end = is_large ? "_large_" : "_";
    if (!is_large)
        print_symbol(SYMBOL(lower, "", end), name, BINDING_FORTRAN, parameters);
    print_symbol(SYMBOL(lower, "_f08", end), name, BINDING_FORTRAN, parameters);
    if (strchr(parameters, TAKES_BUFFER))
        print_symbol(SYMBOL(lower, "_f08ts", end), name, BINDING_DESCRIPTORS, parameters);
    if (!is_large &&
        has_word("mpi_alloc_mem mpi_win_allocate mpi_win_allocate_shared mpi_win_shared_query",
                 lower))
        print_symbol(SYMBOL(lower, "_cptr", end), name, BINDING_FORTRAN, parameters);
}

static char *read_text(const char *path)
{
    char *text = NULL;
    FILE *file = fopen(path, "re");
    if (!file || (getdelim(&text, &(size_t){0}, '\0', file) < 0 && ferror(file)))
        err(EXIT_FAILURE, "cannot read %s", path);
    if (!ftell(file))
        *text = '\0';
    fclose(file);
    return text;
}

static void print_routines(char *table)
{
    for (char *line; (line = strsep(&table, "\n"));) {
        for (char *word; line && *line != '#' && *(word = strsep(&line, " "));) {
            const char *name = strsep(&word, ":");
            if (!word)
                errx(EXIT_FAILURE, "%s has no parameters", name);
            print_routine(SYMBOL("MPI_", name, ""), word);
        }
    }
}

int main(int argc, char **argv)
{
    if (argc != 2 && argc != 4)
        errx(EXIT_FAILURE, "usage: generate ROUTINES [BINDING SYMBOL-LIST]");
    if (argc == 4) {
        static_binding = argv[2];
        static_symbols = read_text(argv[3]);
    }
    char *entries;
    size_t size;
    if (!(static_entries = open_memstream(&entries, &size)))
        err(EXIT_FAILURE, NULL);
    printf("#include \"runtime/mpi/entry.h\"\n"
           "#define EXPORT __attribute__((weak, visibility(\"default\")))\n"
           "extern struct mpi_entry entries[] __asm__(\"profrt_mpi_%s_entries\");\n",
           static_binding ? static_binding : "all");
    print_routines(read_text(argv[1]));
    /* An error may end the job with no call of MPI_Abort, no exit and no signal to catch. These are
       on the way there in MPICH and Open MPI. The error's code comes last. */
    print_symbol("MPIR_Err_return_comm", "MPI_error", BINDING_C, "--i");
    print_symbol("MPIR_Err_return_win", "MPI_error", BINDING_C, "--i");
    print_symbol("ompi_mpi_abort", "MPI_fatal_error", BINDING_C, "-i");
    fclose(static_entries);
    printf("struct mpi_entry entries[%zu] = {\n%s    {.word_count = 0}};\n", entry_count + 1,
           entries);
    return fclose(stdout) ? 1 : 0;
}
