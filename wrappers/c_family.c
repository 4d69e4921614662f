/* C and C++: the real compiler preprocesses, into a pipe to the instrumentor, which loads libclang
   meanwhile. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "instrumentor/c/protocol.h"
#include "instrumentor/support/files.h"
#include "wrappers/child.h"
#include "wrappers/installation.h"
#include "wrappers/nvcc.h"
#include "wrappers/rewrite.h"
#include "wrappers/scratch.h"

#define NOT_FOR_SOURCE (FOR_LINKER | FOR_OUTPUT | NOT_FOR_CPP)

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

static word_list preprocess_words(const struct command *command, const struct argument *source,
                                  bool with_dependencies)
{
    word_list words =
        command_flags_without(command, NOT_FOR_SOURCE | (with_dependencies ? 0 : FOR_DEPENDENCIES));
    if (with_dependencies)
        add_dependency_names(&words, command, source);
    else
        words_add(&words, "-w");
    if (source->needs_macros)
        words_add(&words, "-dD");
    words_add(&words, "-E");
    words_add_input(&words, source);
    return words;
}

static bool probes_call_out(const struct command *command)
{
    const struct argument *level = command_flag_starting(command, "-O");
    return (command->traits & WANTS_CALLS_OUT) || !optimises_for_speed(level ? level->word : "");
}

static word_list instrument_words(const struct command *command, const struct argument *source)
{
    word_list words = {0};
    WORDS_ADD(&words, installed_path("libexec/prof/instrument-c"),
              format_text("--compiler=%s", describe_compiler(command)));
    if (source->language == LANGUAGE_CXX)
        words_add(&words, "--c++");
    if (command->traits & READS_LAYOUT)
        words_add(&words, "--check-layout");
    if (source->is_preprocessed)
        words_add(&words, format_text("--name=%s", source->word));
    if (source->needs_macros)
        words_add(&words, "--with-macros");
    if (command->is_portable)
        words_add(&words, "--portable");
    if (command->is_cautious)
        words_add(&words, "--cautious");
    if (getenv(NVCC_DIRECTORY_VARIABLE))
        words_add(&words, format_text("--vendor=%s", getenv(NVCC_DIRECTORY_VARIABLE)));
    if (probes_call_out(command))
        words_add(&words, "--calls-out");
    const struct argument *standard = command_flag_starting(command, "-std=");
    const struct argument *ansi = command_flag(command, "-ansi");
    if (standard && (!ansi || ansi < standard))
        words_add(&words, standard->word);
    else if (ansi)
        words_add(&words, source->language == LANGUAGE_CXX ? "-std=c++98" : "-std=c89");
    words_add_all(&words, &command->probe_words);
    return words;
}

/* Warnings about indentation and macros need the original, so the compiler reads that too. */
static pid_t start_layout_check(const struct command *command, const struct argument *source,
                                int messages)
{
    word_list words = command_flags_without(command, NOT_FOR_SOURCE | FOR_DEPENDENCIES);
    words_add(&words, "-fsyntax-only");
    words_add_input(&words, source);
    return child_start(&words, (struct streams){.out = messages, .errors = messages});
}

/* For clang. An importer reads the interface's source again, unless the compiled one holds it; and
   that goes beside the source unless a flag says where. */
static void add_interface_flags(const struct command *command, struct argument *source)
{
    WORDS_ADD(&source->replacement, "-Xclang", "-fmodules-embed-all-files");
    if (command_flag(command, "-fmodule-output") && !command->output &&
        !command_flag_starting(command, "-fmodule-output="))
        words_add(&source->replacement,
                  format_text("-fmodule-output=%s%s", directory_part(source->word),
                              base_name_with_suffix(source->word, ".pcm")));
}

const char *rewrite_c_family(struct command *command, struct argument *source, int messages,
                             bool with_dependencies)
{
    if (!HAVE_CLANG)
        return "prof was built without libclang";
    bool is_clang_interface = source->is_interface && strstr(describe_compiler(command), "clang");
    const char *suffix = is_clang_interface                 ? ".iim"
                         : source->language == LANGUAGE_CXX ? ".ii"
                                                            : ".i";
    const char *copy = scratch_path(base_name_with_suffix(source->word, suffix));
    struct streams streams = {.out = scratch_create(copy), .errors = capture_new()};
    pid_t preprocessor = 0;
    int ends[2];
    if (source->is_preprocessed) {
        streams.in = open(source->word, O_RDONLY | O_CLOEXEC);
    } else if (pipe2(ends, O_CLOEXEC)) {
        streams.in = -1;
    } else {
        /* Room for the whole text, so that the preprocessor need not wait for libclang to load. */
        fcntl(ends[1], F_SETPIPE_SZ, 1024 * 1024);
        word_list words = preprocess_words(command, source, with_dependencies);
        preprocessor = child_start(&words, (struct streams){.out = ends[1], .errors = messages});
        close(ends[1]);
        streams.in = ends[0];
    }
    if (streams.in < 0)
        return strerror(errno);

    word_list words = instrument_words(command, source);
    pid_t instrumentor = child_start(&words, streams);
    close(streams.in);
    close(streams.out);
    bool preprocessed = !preprocessor || !child_wait(preprocessor);
    int status = child_wait(instrumentor);
    if (status == STATUS_NEEDS_MACROS && preprocessed) {
        close(streams.errors);
        source->needs_macros = true;
        return rewrite_c_family(command, source, messages, with_dependencies);
    }
    if (status == STATUS_LAYOUT_IN_DOUBT && preprocessor && preprocessed && with_dependencies)
        APPEND(command->side_checks, start_layout_check(command, source, messages));
    const char *failure =
        hear_instrumentor(command, status == STATUS_LAYOUT_IN_DOUBT ? 0 : status, streams.errors);
    if (failure || !preprocessed)
        return failure ? failure : NOT_PREPROCESSED;
    if (is_clang_interface)
        add_interface_flags(command, source);
    replace_with_copy(source, copy);
    return NULL;
}
