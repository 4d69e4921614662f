#include "wrappers/link/linker.h"

#include <string.h>

bool links_statically(const struct command *command)
{
    return command_flag(command, "-static") || command_flag(command, "--static") ||
           command_flag(command, "-static-pie");
}

/* flang has no -Xlinker, so that is kept for what -Wl cannot say. */
void add_linker_word(word_list *words, const char *word)
{
    if (strchr(word, ','))
        WORDS_ADD(words, "-Xlinker", word);
    else
        words_add(words, format_text("-Wl,%s", word));
}

/* In two words, since clang's linker for offloading mangles -rpath=DIRECTORY. */
void add_run_path(word_list *words, const char *directory)
{
    add_linker_word(words, "-rpath");
    add_linker_word(words, directory);
}
