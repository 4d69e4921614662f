#include "wrappers/compile/offloading.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "instrumentor/support/files.h"
#include "wrappers/process/scratch.h"

#define TARGETS_FLAG "-fopenmp-targets="
#define DEVICE_MACRO "__prof_for_device"

const struct argument *offloading_flag(const struct command *command)
{
    return command_flag_starting(command, TARGETS_FLAG);
}

/* The host's copy is preprocessed a second time, and so must meet no macro. Those of -D are undone,
   but those of a file are not known. */
bool can_part_host_from_devices(const struct command *command)
{
    FOR_EACH (argument, command->arguments)
        if (argument_is_source(argument) ? argument->language == LANGUAGE_FORTRAN ||
                                               argument->is_preprocessed || argument->is_interface
                                         : after_any(argument->word, "-include -imacros") != NULL)
            return false;
    return !command->options.compiler_probes;
}

void preprocess_for_host(word_list *words)
{
    FOR_EACH (word, *words)
        if (starts_with(*word, TARGETS_FLAG))
            *word = "-Qunused-arguments";
}

static void define_for_devices(const struct command *command, word_list *flags)
{
    FOR_EACH (flag, command->arguments) {
        const char *list = after(flag->word, TARGETS_FLAG);
        char *rest = list ? copy_text(list) : NULL;
        for (char *triple; (triple = strsep(&rest, ","));)
            WORDS_ADD(flags, format_text("-Xopenmp-target=%s", triple), "-D" DEVICE_MACRO);
    }
}

/* A kernel's name holds its file's inode, or that of the real file if #line names a missing one. */
static bool names_missing_file(const char *text)
{
    for (const char *at = text; (at = strstr(at, "\n# "));) {
        at += strlen("\n# ");
        const char *name = after(at + strspn(at, "0123456789"), " \"");
        if (name && *name != '<' &&
            access(format_text("%.*s", (int)strcspn(name, "\""), name), F_OK))
            return true;
    }
    return false;
}

const char *part_host_from_devices(const struct command *command, const struct argument *source,
                                   const char *copy, struct copies *copies)
{
    const char *text = must(read_file(copy, NULL));
    if (names_missing_file(text))
        return NULL;
    const char *path = scratch_path(
        base_name_with_suffix(source->word, source->language == LANGUAGE_CXX ? ".cpp" : ".c"));
    FILE *out = output_open(path);
    fprintf(out, "#ifdef " DEVICE_MACRO "\n#include \"%s/%s\"\n#else\n#undef linux\n#undef unix\n",
            *source->word == '/' ? "" : (char *)must(get_current_dir_name()), source->word);
    FOR_EACH (flag, command->arguments) {
        const char *macro = flag->traits & IS_INPUT ? NULL : flag_value(flag, "-D");
        if (macro)
            fprintf(out, "#undef %.*s\n", (int)name_length(macro), macro);
    }
    fprintf(out, "%s\n#endif\n", text);
    output_close(out, path);
    define_for_devices(command, &copies->flags);
    copy_of(copies, command, source)->hides_messages = true;
    return path;
}
