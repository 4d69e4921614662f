#include "wrappers/loops/family.h"

#include <string.h>

#include "wrappers/process/child.h"

enum family family_of(const struct command *command)
{
    word_list words = {0};
    words_add_all(&words, &command->compiler);
    words_add(&words, "--version");
    const char *text = child_output(&words, NULL);
    return strstr(text, "lang version") || strstr(text, "lang-new version") ? FAMILY_LLVM
           : strstr(text, "Free Software Foundation")                       ? FAMILY_GNU
                                                                            : FAMILY_OTHER;
}
