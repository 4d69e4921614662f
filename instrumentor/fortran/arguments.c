#include "instrumentor/fortran/arguments.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/fortran/syntax.h"

#define FIELD(name) offsetof(struct dialect, name)

enum {
    FIXED_FORM_COLUMNS = 72,
    LEAST_COLUMNS = 7
};

/* As gfortran and flang spell them, and then Intel's, NVIDIA's, Cray's and IBM's compilers. */
static const struct {
    size_t field;
    const char *on, *off;
} switches[] = {
    {FIELD(is_fixed_form), "-ffixed-form -fixed -Mfixed -qfixed -ffixed",
     "-ffree-form -free -Mfree -Mfreeform -qfree -ffree"},
    {FIELD(keeps_short_lines), "-fno-pad-source", "-fpad-source"},
    {FIELD(compiles_d_lines), "-fd-lines-as-code -d-lines -Mdlines", "-fd-lines-as-comments"},
    {FIELD(has_openmp), "-fopenmp -qopenmp -fiopenmp -openmp -mp -homp -qsmp=omp",
     "-fno-openmp -qno-openmp -nomp -hnoomp"},
    {FIELD(has_openmp_simd), "-fopenmp-simd", "-fno-openmp-simd"},
    {FIELD(has_openacc), "-fopenacc -acc -hacc", "-fno-openacc -noacc"},
    {FIELD(has_backslash_escapes), "-fbackslash", "-fno-backslash"},
    {FIELD(saves_locals), "-fno-automatic -fmax-stack-var-size=0 -save -Msave -qsave",
     "-fautomatic"},
    {FIELD(makes_tail_calls), "--optimised", ""},
    {FIELD(has_fma), "--fma", ""},
    {FIELD(is_gnu), "--gnu", ""},
    {FIELD(is_flang), "--flang", ""},
    {FIELD(reads_modules), "--read-modules", ""},
    {FIELD(is_portable), "--portable", ""},
    {FIELD(is_cautious), "--cautious", ""},
    {FIELD(is_watched), "--watched", ""},
};

struct line_lengths {
    unsigned fixed, free;
    bool is_free_set;
};

static void read_line_length(struct line_lengths *lengths, const char *word)
{
    const char *value;
    if ((value = after_any(word, "-ffixed-line-length- -ffixed-line-length="))) {
        lengths->fixed = (unsigned)strtoul(value, NULL, 10);
    } else if (is_listed(word, "-132 -extend-source -extend_source -Mextend")) {
        lengths->fixed = 132;
    } else if ((value = after(word, "-ffree-line-length-"))) {
        lengths->free = (unsigned)strtoul(value, NULL, 10);
        lengths->is_free_set = true;
    }
}

static unsigned standard_year(const char *name)
{
    unsigned year = *name == 'f' ? (unsigned)strtoul(name + 1, NULL, 10) : 0;
    return year == 95 ? 1995 : year;
}

static void read_compiler_flag(struct dialect *dialect, const char *word)
{
    const char *value;
    if (dialect->is_gnu && !strcmp(word, "-free")) /* to GCC, an optimisation */
        return;
    size_t length = after_any(word, "-mp= -acc= -fopenmp=") ? strcspn(word, "=") : strlen(word);
    for (size_t i = 0; i < COUNT_OF(switches); i++) {
        bool *field = (bool *)((char *)dialect + switches[i].field);
        *field = is_one_of(word, length, switches[i].on) ||
                 (*field && !is_one_of(word, length, switches[i].off));
    }
    if ((value = after(word, "-std=")))
        dialect->standard = standard_year(value);
    else if ((value = after(word, "-I")))
        APPEND(dialect->include_directories, value);
}

struct arguments read_arguments(int count, char **words)
{
    struct arguments arguments = {.name = "source"};
    struct dialect *dialect = &arguments.dialect;
    struct line_lengths lengths = {.fixed = FIXED_FORM_COLUMNS};
    for (int i = 0; i < count; i++) {
        const char *word = words[i], *value;
        if ((value = after(word, "--name=")))
            arguments.name = value;
        else if ((value = after(word, "--compiler=")))
            arguments.compiler = value;
        else if ((value = after(word, "--preface=")))
            arguments.preface = value;
        else if (is_listed(word, "--count-table --no-counts"))
            arguments.counts = after(word, "--no") ? COUNTS_NOWHERE : COUNTS_IN_TABLE;
        else if (!strcmp(word, "-fpreprocessed"))
            arguments.obeys_first_marker = true;
        else if (starts_with(word, PROBE_OPTION_PREFIX))
            probe_options_apply(&arguments.options, word);
        else
            read_compiler_flag(dialect, word);
        read_line_length(&lengths, word);
    }
    arguments.counts = dialect->is_watched ? COUNTS_NOWHERE : arguments.counts;
    dialect->has_openmp |= dialect->has_openmp_simd;
    dialect->line_length = dialect->is_fixed_form ? lengths.fixed : lengths.free;
    dialect->has_long_lines = lengths.is_free_set && !lengths.free;
    if (dialect->line_length && dialect->line_length <= LEAST_COLUMNS)
        fail("a line length of %u leaves no room for probes", dialect->line_length);
    return arguments;
}
