/* generate [--static BINDING SYMBOL-LIST] HEADER...: prints MPI's symbols, as C.

   The routines are those that any of the preprocessed mpi.h files declares under a PMPI_ name.
   Each gets a symbol for each way in which a binding may spell it. A static library holds only
   one binding's, and of those only the ones whose profiling name is in the list. */
#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/support.h"
#include "runtime/mpi/entry.h"

struct routine {
    const char *name;
    char parameters[MOST_WORDS + 1];
};

static LIST_OF(struct routine) routines;
static const char *static_binding, *static_symbols;
static LIST_OF(char *) static_targets;
static size_t entry_count;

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

static char letter_for(const char *parameter)
{
    static const struct {
        const char *type;
        char plain, pointer;
    } letters[] = {
        {"void", 0, TAKES_BUFFER},
        {"MPI_Comm", TAKES_COMMUNICATOR, GIVES_COMMUNICATOR},
        {"int", TAKES_INT, TAKES_INTS},
        {"MPI_Count", TAKES_COUNT, TAKES_COUNTS},
        {"MPI_Message", TAKES_OTHER, TAKES_MESSAGE},
        {"MPI_Op", TAKES_OPERATION, TAKES_OTHER},
        {"MPI_Request", TAKES_OTHER, TAKES_REQUESTS},
        {"MPI_Status", TAKES_OTHER, TAKES_STATUSES},
        {"MPI_Datatype", TAKES_TYPE, TAKES_TYPES},
        {"MPI_Win", TAKES_WINDOW, TAKES_OTHER},
        {"char", TAKES_OTHER, TAKES_TEXT},
    };
    for (size_t i = 0; i < COUNT_OF(letters); i++)
        if (has_word(parameter, letters[i].type))
            return (char)(strpbrk(parameter, "*[") ? letters[i].pointer : letters[i].plain);
    return TAKES_OTHER;
}

/* Some MPIs make these macros, so counts of them would differ from one MPI to the next. */
static bool may_be_macro(const char *name)
{
    return strchr(name, '2') || starts_with(name, "MPI_Aint_");
}

static void add_routine(const char *name, char *parameters)
{
    FOR_EACH (known, routines)
        if (!strcmp(known->name, name))
            return;
    struct routine routine = {.name = name};
    size_t count = 0;
    for (char *parameter; (parameter = strsep(&parameters, ","));) {
        if (count == MOST_WORDS)
            fail("%s has too many parameters", name);
        if (!strstr(parameter, "...") && letter_for(parameter))
            routine.parameters[count++] = letter_for(parameter);
    }
    APPEND(routines, routine);
}

static void read_header(char *text)
{
    for (char *at = text; (at = strstr(at, "PMPI_"));) {
        char *name = ++at;
        while (is_name_character(*at))
            at++;
        char *open = at + strspn(at, " \t\n"), *close = strchr(open, ')');
        if (*open != '(' || !close)
            continue;
        *at = *close = '\0';
        if (!may_be_macro(name))
            add_routine(name, open + 1);
        at = close + 1;
    }
}

/* MPICH's mpi_f08 has an r in its profiling names. */
static const char *profiling_name(const char *symbol, enum mpi_binding binding)
{
    char *name = format_text("%s%s", binding == BINDING_C ? "P" : "p", symbol);
    if (!has_word(static_symbols, name))
        name = format_text("pmpir%s", symbol + strlen("mpi"));
    return has_word(static_symbols, name) ? name : NULL;
}

static void print_symbol(const char *symbol, const char *name, enum mpi_binding binding,
                         const char *parameters)
{
    if (static_binding) {
        const char *target = profiling_name(symbol, binding);
        if (!target || (binding == BINDING_C) != !strcmp(static_binding, "c"))
            return;
        APPEND(static_targets, format_text("%s", target));
    }
    /* Fortran adds ierror, and the length of each string. */
    size_t count = strlen(parameters) + (binding != BINDING_C);
    for (const char *letter = parameters; binding != BINDING_C && *letter; letter++)
        count += *letter == TAKES_TEXT;
    if (count > MOST_WORDS)
        fail("%s has too many parameters", symbol);
    count += !count;
    bool is_real = !strcmp(name, "MPI_Wtime") || !strcmp(name, "MPI_Wtick");
    const char *declared = "mpi_word w0", *words = "w0";
    for (size_t i = 1; i < count; i++) {
        declared = format_text("%s, mpi_word w%zu", declared, i);
        words = format_text("%s, w%zu", words, i);
    }
    char *call = format_text("profrt_mpi_enter(entries + %zu, (mpi_word[]){%s}, %zu, "
                             "\"%s\\0%s\\0%c%s\")",
                             entry_count++, is_real ? "0" : words, is_real ? 0 : count, symbol,
                             name, binding, parameters);
    if (is_real)
        printf("EXPORT double %s(void) { return (union mpi_real){.word = %s}.real; }\n", symbol,
               call);
    else
        printf("EXPORT mpi_word %s(%s) { return %s; }\n", symbol, declared, call);
    if (binding == BINDING_FORTRAN && !strstr(symbol, "_f08"))
        printf("EXPORT __typeof__(%s) %s_ __attribute__((alias(\"%s\")));\n", symbol, symbol,
               symbol);
}

static void print_routine(const struct routine *routine)
{
    const char *parameters = routine->parameters;
    print_symbol(routine->name, routine->name, BINDING_C, parameters);
    if (starts_with(routine->name, "MPI_T_"))
        return;
    bool is_large = ends_with(routine->name, "_c");
    char *name =
        format_text("%.*s", (int)strlen(routine->name) - (is_large ? 2 : 0), routine->name);
    char *lower = format_text("%s", name);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    const char *large = is_large ? "_large" : "";
    if (!is_large)
        print_symbol(format_text("%s_", lower), name, BINDING_FORTRAN, parameters);
    print_symbol(format_text("%s_f08%s_", lower, large), name, BINDING_FORTRAN, parameters);
    if (strchr(parameters, TAKES_BUFFER))
        print_symbol(format_text("%s_f08ts%s_", lower, large), name, BINDING_DESCRIPTORS,
                     parameters);
    if (is_one_of(lower, strlen(lower),
                  "mpi_alloc_mem mpi_win_allocate mpi_win_allocate_shared mpi_win_shared_query") &&
        !is_large)
        print_symbol(format_text("%s_cptr_", lower), name, BINDING_FORTRAN, parameters);
}

static char *must_read(const char *path)
{
    char *text = read_file(path, NULL);
    if (!text)
        fail("cannot read %s: %s", path, strerror(errno));
    return text;
}

int main(int argc, char **argv)
{
    int first = argc > 3 && !strcmp(argv[1], "--static") ? 4 : 1;
    if (first > 1) {
        static_binding = argv[2];
        static_symbols = must_read(argv[3]);
    }
    for (int i = first; i < argc; i++)
        read_header(must_read(argv[i]));
    if (!routines.count)
        fail("found no PMPI_ routine in mpi.h");
    printf("#include \"runtime/mpi/entry.h\"\n"
           "#define EXPORT __attribute__((weak, visibility(\"default\")))\n"
           "extern struct mpi_entry entries[] __asm__(\"profrt_mpi_%s_entries\");\n",
           static_binding ? static_binding : "all");
    FOR_EACH (routine, routines)
        print_routine(routine);
    /* An error may end the job with no call of MPI_Abort, no exit and no signal to catch. These are
       on the way there in MPICH and Open MPI. The error's code comes last. */
    print_symbol("MPIR_Err_return_comm", "MPI_error", BINDING_C, "--i");
    print_symbol("MPIR_Err_return_win", "MPI_error", BINDING_C, "--i");
    print_symbol("ompi_mpi_abort", "MPI_fatal_error", BINDING_C, "-i");
    FOR_EACH (target, static_targets)
        printf("void %s(void);\n", *target);
    printf("struct mpi_entry entries[%zu] = {\n", entry_count + 1);
    FOR_EACH (target, static_targets)
        printf("    {.next = %s},\n", *target);
    puts("    {.word_count = 0}};");
    return fclose(stdout) ? 1 : 0;
}
