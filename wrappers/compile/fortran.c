/* Fortran: the real compiler preprocesses, if it would, and the instrumentor rewrites the result.
   The copy is compiled with the preprocessor off. */
#include "wrappers/compile/fortran.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "instrumentor/fortran/arguments.h"
#include "instrumentor/support/files.h"
#include "wrappers/command/compiler.h"
#include "wrappers/compile/fortran_compiler.h"
#include "wrappers/compile/inlining.h"
#include "wrappers/compile/probe_flags.h"
#include "wrappers/process/child.h"
#include "wrappers/process/scratch.h"

struct job {
    const struct command *command;
    const struct argument *source;
    struct copies *copies;
    struct fortran_compiler compiler;
    bool uses_preprocessor;
    bool hides_messages; /* the original may earn some that the copy does not */
};

static bool has_flag(const struct job *job, const char *name)
{
    return *last_fortran_flag(&job->compiler, name);
}

static bool is_fixed_form_by_name(const struct argument *source)
{
    return (source->explicit_language && starts_with(source->explicit_language, "f77")) ||
           has_fixed_form_suffix(source->word);
}

/* flang obeys directives in any source. Line markers need no preprocessor. */
static bool has_directives(const char *path)
{
    char *text = read_file(path, NULL);
    bool found = false;
    for (const char *at = text; at && !found; at = strchr(at, '\n'), at += !!at) {
        const char *name = at + strspn(at, "# \t");
        found = *at == '#' && is_one_of(name, strspn(name, "abcdefghijklmnopqrstuvwxyz"),
                                        "if ifdef ifndef define include");
    }
    free(text);
    return found;
}

static bool uses_preprocessor(const struct job *job)
{
    const char *choice = last_fortran_flag(&job->compiler, "-cpp -nocpp -fpp -nofpp -Mpreprocess");
    if (has_flag(job, "-fpreprocessed"))
        return false;
    if (*choice ? !starts_with(choice, "-no") : !job->source->is_preprocessed)
        return true;
    return job->compiler.family == FORTRAN_FLANG && has_directives(job->source->word);
}

/* `own_headers` may be NULL. */
static int preprocess(struct job *job, const char *own_headers)
{
    word_list words = preprocessor_words(job->command, false);
    if (own_headers)
        WORDS_ADD(&words, "-fintrinsic-modules-path", own_headers);
    words_add(&words, "-E");
    words_add_input(&words, job->source);
    int text = capture_new(), messages = capture_new();
    int status = child_run(&words, (struct streams){.out = text, .errors = messages});
    job->hides_messages = !capture_is_empty(messages);
    close(messages);
    if (status)
        return -1;
    lseek(text, 0, SEEK_SET);
    return text;
}

/* A descriptor for the text to rewrite, or -1. */
static int open_text(struct job *job)
{
    if (!job->uses_preprocessor)
        return open(job->source->word, O_RDONLY | O_CLOEXEC);
    int text = preprocess(job, NULL);
    if (text >= 0 || job->compiler.family != FORTRAN_GNU)
        return text;
    /* With -E, gfortran leaves out the directory of its own headers, such as omp_lib.h. */
    word_list question = {0};
    words_add_all(&question, &job->command->compiler);
    words_add(&question, "-print-file-name=finclude");
    char *answer = child_output(&question, NULL);
    return preprocess(job, strsep(&answer, "\n"));
}

static char *directory_flag(const char *path)
{
    int length = (int)(basename(path) - path);
    return length ? format_text("-I%.*s", length > 1 ? length - 1 : 1, path) : format_text("-I.");
}

/* flang's preprocessor sets the text anew, in 72 columns. */
static const char *line_length_flag(const struct job *job)
{
    return job->uses_preprocessor && job->compiler.family == FORTRAN_FLANG
               ? "-ffixed-line-length=72"
               : NULL;
}

/* LTO would ask for it again at the link. */
static bool takes_preface(const struct job *job)
{
    return job->compiler.family == FORTRAN_GNU &&
           !*last_fortran_flag_starting(&job->compiler, "-flto") && !has_flag(job, "-masm=intel") &&
           !command_flag(job->command, "-S");
}

static word_list instrument_words(const struct job *job)
{
    word_list words = {0};
    WORDS_ADD(&words, installed_path("libexec/prof/instrument-fortran"),
              format_text("--name=%s", job->source->word),
              format_text("--compiler=%s", describe_compiler(job->command)),
              directory_flag(job->source->word));
    if (job->compiler.family == FORTRAN_GNU)
        words_add(&words, "--gnu");
    if (job->compiler.family == FORTRAN_FLANG)
        words_add(&words, "--flang");
    /* With several sources, a module file may be about to change. */
    if (job->compiler.family == FORTRAN_GNU && job->command->source_count == 1)
        words_add(&words, "--read-modules");
    words_add_all(&words, &job->copies->instrumentor_flags);
    if (job->copies->preface)
        words_add(&words, format_text("--preface=%s", job->copies->preface));
    add_probe_options(&words, &job->compiler.flags, LANGUAGE_FORTRAN);
    if (is_fixed_form_by_name(job->source))
        words_add(&words, "-ffixed-form");
    words_add_all(&words, &job->compiler.flags);
    if (line_length_flag(job))
        words_add(&words, line_length_flag(job));
    words_add_all(&words, &job->command->probe_words);
    return words;
}

/* Returns NULL, or why not. */
static const char *write_copy(struct job *job, const char *copy)
{
    struct streams streams = {.in = open_text(job)};
    if (streams.in < 0)
        return job->uses_preprocessor ? NOT_PREPROCESSED : strerror(errno);
    streams.out = scratch_create(copy);
    streams.errors = capture_new();
    word_list words = instrument_words(job);
    int status = child_run(&words, streams);
    close(streams.in);
    close(streams.out);
    int notes = status & (STATUS_HIDES_MESSAGES | STATUS_ALTERS_MODULES);
    job->hides_messages |= notes & STATUS_HIDES_MESSAGES;
    job->copies->alters_modules |= notes & STATUS_ALTERS_MODULES;
    return parse_instrumentor_error(job->copies, status == (STATUS_NOTES | notes) ? 0 : status,
                                    streams.errors);
}

/* gfortran's front end writes the module and dependency files of its Fortran sources. */
static enum first_step first_step(const struct job *job)
{
    bool has_dependencies = job->command->traits & FOR_DEPENDENCIES;
    if (!has_dependencies && !job->copies->alters_modules)
        return NO_FIRST_STEP;
    FOR_EACH (input, job->command->arguments)
        if (has_dependencies && (input->traits & IS_INPUT) && input->language != LANGUAGE_FORTRAN)
            return PLAIN_COMPILE_FIRST;
    return job->compiler.family == FORTRAN_GNU ? FRONT_END_FIRST : PLAIN_COMPILE_FIRST;
}

static bool has_assembly_to_preprocess(const struct command *command)
{
    FOR_EACH (argument, command->arguments)
        if ((argument->traits & IS_INPUT) && ends_with(argument->word, ".S"))
            return true;
    return false;
}

static void add_preface(const struct job *job)
{
    struct copies *copies = job->copies;
    if (copies->preface || !takes_preface(job))
        return;
    close(scratch_create(copies->preface = scratch_path("preface.s")));
    WORDS_ADD(&copies->flags, "-Xassembler", copies->preface);
    if (job->compiler.pipes_to_assembler)
        WORDS_ADD(&copies->flags, "-Xassembler", "-");
    /* Without OpenMP, the only thread-local variable that the file can name is the runtime's. */
    if (is_position_independent(&job->compiler.flags) && !has_flag(job, "-fopenmp") &&
        !command_has(job->command, LANGUAGE_C) && !command_has(job->command, LANGUAGE_CXX))
        words_add(&copies->flags, "-ftls-model=initial-exec");
}

/* With -fpreprocessed, gfortran takes the first line marker for the source: for the debugger, for
   module files, and as the directory to search. */
static void add_compile_flags(const struct job *job)
{
    word_list *flags = &job->copies->flags;
    bool is_gnu = job->compiler.family == FORTRAN_GNU;
    if (job->compiler.family != FORTRAN_OTHER)
        words_add(flags, "-nocpp");
    if (is_gnu && !has_assembly_to_preprocess(job->command))
        words_add(flags, "-fpreprocessed");
    else
        words_add(flags, directory_flag(job->source->word));
    if (line_length_flag(job))
        words_add(flags, line_length_flag(job));
}

const char *rewrite_fortran(const struct command *command, const struct argument *source,
                            struct copies *copies)
{
    struct job job = {command, source, copies,
                      .compiler = inspect_fortran_compiler(command, source)};
    add_preface(&job);
    job.uses_preprocessor = uses_preprocessor(&job);
    const char *copy = scratch_path(
        base_name_with_suffix(source->word, is_fixed_form_by_name(source) ? ".f" : ".f90"));
    const char *failure = write_copy(&job, copy);
    if (failure)
        return failure;
    copy_of(copies, command, source)->hides_messages = job.hides_messages;
    copies->first_step = first_step(&job);
    add_compile_flags(&job);
    if (optimisation_level(&job.compiler.flags) && gfortran_version(&job.compiler, command) >= 10) {
        word_list flags = command_flags_without(command, FOR_OUTPUT);
        words_add_all(&flags, &job.compiler.flags);
        raise_inlining_limits(&copies->flags, &flags, LANGUAGE_FORTRAN);
    }
    replace_source(copies, command, source, copy);
    return NULL;
}
