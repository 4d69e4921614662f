#include "wrappers/command/command.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "instrumentor/support/files.h"

#define INTERFACE_SUFFIXES ".cppm .ccm .cxxm .c++m .ixx"
#define INTERFACE_NAME "c++-module"

static const struct {
    enum language language;
    bool is_preprocessed;
    const char *suffixes, *names;
} languages[] = {
    {LANGUAGE_C, false, ".c", "c"},
    {LANGUAGE_C, true, ".i", "cpp-output"},
    {LANGUAGE_CXX, false, ".cc .cp .cxx .cpp .CPP .c++ .C", "c++"},
    {LANGUAGE_CXX, false, INTERFACE_SUFFIXES, INTERFACE_NAME},
    {LANGUAGE_CXX, true, ".ii", "c++-cpp-output"},
    {LANGUAGE_FORTRAN, true, ".f .for .ftn .f77 .f90 .f95 .f03 .f08 .f18", "f77 f95"},
    {LANGUAGE_FORTRAN, false, ".F .FOR .FTN .F77 .fpp .FPP .F90 .F95 .F03 .F08 .F18",
     "f77-cpp-input f95-cpp-input"},
    {LANGUAGE_HEADER, false, ".h .hh .H .hp .hxx .hpp .HPP .h++ .tcc", "c-header c++-header"},
    {LANGUAGE_NONE, false, "",
     "none assembler assembler-with-cpp objective-c objective-c++ ir cu cuda hip"},
};

static bool is_language_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        if (is_listed(name, languages[i].names))
            return true;
    return false;
}

static void classify_input(struct command *command, struct argument *input)
{
    const char *dot = strrchr(input->word, '.');
    const char *name = input->explicit_language ? input->explicit_language : dot ? dot : "?";
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        if (is_listed(name,
                      input->explicit_language ? languages[i].names : languages[i].suffixes)) {
            input->language = languages[i].language;
            input->is_preprocessed = languages[i].is_preprocessed;
        }
    }
    input->is_interface = is_listed(name, INTERFACE_SUFFIXES " " INTERFACE_NAME);
    if (input->language == LANGUAGE_C && command->wrapper == WRAPPER_CXX &&
        !input->explicit_language)
        input->language = LANGUAGE_CXX;
    /* Stdin and pipes can be read only once; a missing file is the compiler's to report. */
    if (argument_is_source(input) && !is_regular_file(input->word))
        input->language = LANGUAGE_NONE;
    command->source_count += argument_is_source(input);
}

static void note_output_flag(struct command *command, struct argument *flag, const char *name,
                             const char **language)
{
    const char *value = flag_value(flag, name);
    if (!strcmp(name, "-x")) {
        if (flag->next_word || is_language_name(value))
            *language = strcmp(value, "none") ? value : NULL;
        else
            flag->traits = 0; /* such as Intel's -xHost */
    } else if (is_listed(name, "-S --assemble")) {
        command->stop_flag = "-S";
    } else if (!strcmp(name, "--precompile")) {
        command->stop_flag = name;
    } else if (is_listed(name, "-c --compile")) {
        command->stop_flag = command->stop_flag ? command->stop_flag : "-c";
    } else {
        command->output = value;
    }
}

/* CMake names a precompiled header with -Xclang -include-pch -Xclang FILE. */
static void note_clang_inclusion(const struct command *command, struct argument *flag)
{
    if (strcmp(flag->word, "-Xclang") != 0 || !flag->next_word)
        return;
    const struct argument *previous =
        command->arguments.count ? &command->arguments.items[command->arguments.count - 1] : flag;
    if (starts_with(flag->next_word, "-include") ||
        (!strcmp(previous->word, "-Xclang") && previous->next_word &&
         starts_with(previous->next_word, "-include")))
        flag->traits |= FOR_PREPROCESSOR;
}

/* A flag that the table lacks may take a value, as Intel's `-diag-disable 10441` does. An input
   must exist and be no directory, so any other word is taken for that value. */
static bool is_value_of_unknown_flag(const struct argument *flag, const char *word)
{
    struct stat status;
    return !(flag->traits & ~(unsigned)IS_PREFIX) && !strchr(flag->word, '=') && word &&
           *word != '-' && *word != '@' && (stat(word, &status) || S_ISDIR(status.st_mode));
}

static void parse_arguments(struct command *command, const word_list *words)
{
    const char *language = NULL;
    bool only_files = false;
    for (size_t i = 0; i < words->count; i++) {
        struct argument argument = {.word = words->items[i]};
        const struct flag *flag = NULL;
        if (only_files || argument.word[0] != '-' || !argument.word[1]) {
            argument.traits = IS_INPUT;
            argument.explicit_language = language;
            classify_input(command, &argument);
        } else if (!strcmp(argument.word, "--")) {
            only_files = true;
            argument.traits = FOR_OUTPUT;
        } else if (starts_with(argument.word, PROBE_OPTION_PREFIX)) {
            probe_options_apply(&command->options, argument.word);
            words_add(&command->probe_words, argument.word);
            continue;
        } else if ((flag = flag_find(argument.word))) {
            argument.traits = flag->traits;
        }
        if (flag && (flag->traits & TAKES_NEXT) && !strcmp(flag->name, argument.word)) {
            command->lacks_value = i + 1 == words->count;
            if (command->lacks_value)
                argument.traits |= MAKES_NO_CODE; /* an error, for the compiler to report */
            else
                argument.next_word = words->items[++i];
        }
        if (flag && (flag->traits & FOR_OUTPUT))
            note_output_flag(command, &argument, flag->name, &language);
        if (!argument.next_word && is_value_of_unknown_flag(&argument, words->items[i + 1]))
            argument.next_word = words->items[++i];
        note_clang_inclusion(command, &argument);
        command->traits |= argument.traits;
        APPEND(command->arguments, argument);
    }
}

struct command command_parse(enum wrapper wrapper, const word_list *compiler,
                             const word_list *words)
{
    struct command command = {.wrapper = wrapper, .compiler = *compiler};
    word_list expanded = {0};
    FOR_EACH (word, *words) {
        /* A response file is passed on whole, unless it holds options of ours. */
        size_t first = expanded.count, ours = 0;
        words_add_expanded(&expanded, *word);
        for (size_t i = first; i < expanded.count; i++)
            ours += starts_with(expanded.items[i], PROBE_OPTION_PREFIX);
        if (!ours)
            words_add(&command.plain, *word);
        for (size_t i = first; ours && i < expanded.count; i++)
            if (!starts_with(expanded.items[i], PROBE_OPTION_PREFIX))
                words_add(&command.plain, expanded.items[i]);
    }
    parse_arguments(&command, &expanded);
    free(expanded.items);
    return command;
}

static const struct argument *last_flag(const struct command *command, const char *text,
                                        size_t length)
{
    const struct argument *found = NULL;
    FOR_EACH (argument, command->arguments)
        if (!(argument->traits & IS_INPUT) && !strncmp(argument->word, text, length))
            found = argument;
    return found;
}

const struct argument *command_flag(const struct command *command, const char *name)
{
    return last_flag(command, name, strlen(name) + 1);
}

const struct argument *command_flag_starting(const struct command *command, const char *prefix)
{
    return last_flag(command, prefix, strlen(prefix));
}

bool command_has(const struct command *command, enum language language)
{
    FOR_EACH (argument, command->arguments)
        if (argument->language == language)
            return true;
    return false;
}

const char *flag_value(const struct argument *flag, const char *name)
{
    const char *joined = after(flag->word, name);
    return joined && flag->next_word ? flag->next_word : joined;
}

const struct argument *command_library(const struct command *command, const char *pattern)
{
    const char *shared = format_text("lib%s.so*", pattern),
               *archive = format_text("lib%s.a", pattern);
    FOR_EACH (argument, command->arguments) {
        const char *name = flag_value(argument, "-l");
        const char *file = argument->traits & IS_INPUT ? argument->word
                           : !name                     ? ""
                           : *name == ':'              ? name + 1
                                                       : format_text("lib%s.so", name);
        if (is_named(file, shared) || is_named(file, archive))
            return argument;
    }
    return NULL;
}

const char *compiler_named(const struct command *command, const char *pattern)
{
    FOR_EACH (word, command->compiler)
        if (**word != '-' && is_named(*word, pattern))
            return *word;
    return NULL;
}

bool has_fixed_form_suffix(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && is_listed(dot, ".f .for .ftn .f77 .fpp .F .FOR .FTN .F77 .FPP");
}

bool argument_is_source(const struct argument *argument)
{
    return argument->language != LANGUAGE_NONE && argument->language != LANGUAGE_HEADER;
}

void words_add_argument(word_list *words, const struct argument *argument)
{
    words_add(words, argument->word);
    if (argument->next_word)
        words_add(words, argument->next_word);
}

word_list command_flags_without(const struct command *command, unsigned unwanted)
{
    word_list words = {0};
    words_add_all(&words, &command->compiler);
    FOR_EACH (argument, command->arguments)
        if (!(argument->traits & (unwanted | IS_INPUT)))
            words_add_argument(&words, argument);
    words_add_all(&words, &command->added_flags);
    return words;
}

word_list preprocessor_words(const struct command *command, bool writes_dependencies)
{
    return command_flags_without(command, FOR_LINKER | FOR_OUTPUT | NOT_FOR_CPP |
                                              (writes_dependencies ? 0 : FOR_DEPENDENCIES));
}

void words_add_input(word_list *words, const struct argument *input)
{
    if (input->explicit_language)
        WORDS_ADD(words, "-x", input->explicit_language);
    words_add(words, input->word);
}

char *base_name_with_suffix(const char *path, const char *suffix)
{
    const char *name = basename(path), *dot = strrchr(name, '.');
    return format_text("%.*s%s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name, suffix);
}
