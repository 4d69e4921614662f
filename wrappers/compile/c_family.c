/* C and C++: the real compiler preprocesses, into a pipe to the instrumentor, which loads libclang
   meanwhile. */
#include "wrappers/compile/c_family.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "instrumentor/c/protocol.h"
#include "instrumentor/support/files.h"
#include "runtime/format/small_file.h"
#include "wrappers/command/compiler.h"
#include "wrappers/compile/inlining.h"
#include "wrappers/compile/nvcc.h"
#include "wrappers/compile/offloading.h"
#include "wrappers/compile/probe_flags.h"
#include "wrappers/process/child.h"
#include "wrappers/process/scratch.h"

struct job {
    const struct command *command;
    const struct argument *source;
    struct copies *copies;
    const char *file;  /* the copy */
    bool keeps_macros; /* the preprocessed text has their definitions; see protocol.h */
};

/* With -E the compiler would choose other names than it does with -c. */
static void add_dependency_names(word_list *words, const struct command *command,
                                 const struct argument *source)
{
    if (!command_flag(command, "-MD") && !command_flag(command, "-MMD"))
        return;
    const char *output = command->output;
    if (!command_flag_starting(command, "-MF"))
        WORDS_ADD(words, "-MF",
                  format_text("%s%s", directory_part(output ? output : ""),
                              base_name_with_suffix(output ? output : source->word, ".d")));
    if (output && !command_flag_starting(command, "-MT") && !command_flag_starting(command, "-MQ"))
        WORDS_ADD(words, "-MQ", output);
}

static word_list preprocess_words(const struct job *job)
{
    word_list words = preprocessor_words(job->command, job->copies->writes_dependencies);
    preprocess_for_host(&words);
    if (job->copies->writes_dependencies)
        add_dependency_names(&words, job->command, job->source);
    else
        words_add(&words, "-w");
    if (job->keeps_macros)
        words_add(&words, "-dD");
    words_add(&words, "-E");
    words_add_input(&words, job->source);
    return words;
}

static word_list instrument_words(const struct job *job)
{
    const struct command *command = job->command;
    const struct argument *source = job->source;
    word_list words = {0};
    WORDS_ADD(&words, installed_path("libexec/prof/instrument-c"),
              format_text("--compiler=%s", describe_compiler(command)));
    if (source->language == LANGUAGE_CXX)
        words_add(&words, "--c++");
    if (command->traits & READS_LAYOUT)
        words_add(&words, "--check-layout");
    if (source->is_preprocessed)
        words_add(&words, format_text("--name=%s", source->word));
    if (job->keeps_macros)
        words_add(&words, "--with-macros");
    words_add_all(&words, &job->copies->instrumentor_flags);
    if (getenv(NVCC_DIRECTORY_VARIABLE))
        words_add(&words, format_text("--vendor=%s", getenv(NVCC_DIRECTORY_VARIABLE)));
    word_list flags = command_flags_without(command, FOR_OUTPUT);
    add_probe_options(&words, &flags, source->language);
    const struct argument *standard = command_flag_starting(command, "-std=");
    const struct argument *ansi = command_flag(command, "-ansi");
    if (standard && (!ansi || ansi < standard))
        words_add(&words, standard->word);
    else if (ansi)
        words_add(&words, source->language == LANGUAGE_CXX ? "-std=c++98" : "-std=c89");
    words_add_all(&words, &command->probe_words);
    return words;
}

/* For clang. An importer reads the interface's source again, unless the compiled one holds it; and
   that goes beside the source unless a flag says where. */
static void add_interface_flags(word_list *words, const struct command *command,
                                const struct argument *source)
{
    WORDS_ADD(words, "-Xclang", "-fmodules-embed-all-files");
    if (command_flag(command, "-fmodule-output") && !command->output &&
        !command_flag_starting(command, "-fmodule-output="))
        words_add(words, format_text("-fmodule-output=%s%s", directory_part(source->word),
                                     base_name_with_suffix(source->word, ".pcm")));
}

/* Returns a descriptor for the preprocessed text, or -1. */
static int start_preprocessor(const struct job *job, int messages, pid_t *preprocessor)
{
    if (job->source->is_preprocessed)
        return open(job->source->word, O_RDONLY | O_CLOEXEC);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return -1;
    /* Room for the whole text, so that the preprocessor need not wait for libclang to load. */
    fcntl(ends[1], F_SETPIPE_SZ, 1024 * 1024);
    word_list words = preprocess_words(job);
    *preprocessor = child_start(&words, (struct streams){.out = ends[1], .errors = messages});
    close(ends[1]);
    return ends[0];
}

/* Returns NULL, or why not. */
static const char *write_copy(struct job *job)
{
    pid_t preprocessor = 0;
    int messages = capture_new();
    struct streams streams = {.in = start_preprocessor(job, messages, &preprocessor)};
    if (streams.in < 0)
        return strerror(errno);
    streams.out = scratch_create(job->file);
    streams.errors = capture_new();
    word_list words = instrument_words(job);
    pid_t instrumentor = child_start(&words, streams);
    close(streams.in);
    close(streams.out);
    bool preprocessed = !preprocessor || !child_wait(preprocessor);
    int status = child_wait(instrumentor);
    copy_of(job->copies, job->command, job->source)->hides_messages =
        !capture_is_empty(messages) || status == STATUS_LAYOUT_IN_DOUBT;
    close(messages);
    if (status == STATUS_NEEDS_MACROS && preprocessed) {
        close(streams.errors);
        job->keeps_macros = true;
        return write_copy(job);
    }
    const char *failure = parse_instrumentor_error(
        job->copies, status == STATUS_LAYOUT_IN_DOUBT ? 0 : status, streams.errors);
    return failure ? failure : preprocessed ? NULL : NOT_PREPROCESSED;
}

/* Only gcc 11 and later begin preprocessed text at line 0. Asking would cost a process. */
static bool is_from_recent_gcc(const struct job *job)
{
    char start[8];
    read_small_file(job->file, start, sizeof start);
    return !job->source->is_preprocessed && starts_with(start, "# 0 \"");
}

const char *rewrite_c_family(const struct command *command, const struct argument *source,
                             struct copies *copies)
{
    if (!HAVE_CLANG)
        return "prof was built without libclang";
    bool is_clang_interface = source->is_interface && strstr(describe_compiler(command), "clang");
    const char *suffix = is_clang_interface                 ? ".iim"
                         : source->language == LANGUAGE_CXX ? ".ii"
                                                            : ".i";
    struct job job = {command, source, copies,
                      .file = scratch_path(base_name_with_suffix(source->word, suffix))};
    const char *failure = write_copy(&job);
    if (failure)
        return failure;
    word_list flags = command_flags_without(command, FOR_OUTPUT);
    if (is_from_recent_gcc(&job))
        raise_inlining_limits(&copies->flags, &flags, source->language);
    if (is_clang_interface)
        add_interface_flags(&copy_of(copies, command, source)->words, command, source);
    if (offloading_flag(command) &&
        !(job.file = part_host_from_devices(command, source, job.file, copies)))
        return "it is offloaded, and its #line names a file that is not there";
    replace_source(copies, command, source, job.file);
    return NULL;
}
