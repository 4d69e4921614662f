#include "wrappers/compile/nvcc.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "instrumentor/support/files.h"
#include "wrappers/command/compiler.h"
#include "wrappers/process/child.h"

#define HOST_FLAGS "-ccbin --compiler-bindir"

bool is_nvcc(const struct command *command)
{
    return compiler_named(command, "nvcc");
}

/* Adds the words, less any that choose the host compiler, whose choice goes to `host`. */
static void add_without_host(word_list *words, const word_list *given, const char **host)
{
    for (size_t i = 0; i < given->count; i++) {
        const char *word = given->items[i];
        size_t length = strcspn(word, "=");
        if (is_one_of(word, length, HOST_FLAGS) && (word[length] || i + 1 < given->count))
            *host = word[length] ? word + length + 1 : given->items[++i];
        else
            words_add(words, word);
    }
}

/* The directory above nvcc's own, with a final slash. Debian's is /usr, whose headers are the
   system's already. */
static const char *toolkit_directory(const struct command *command)
{
    char *path = resolve_program(compiler_named(command, "nvcc"));
    for (int level = 0; path && level < 2 && strrchr(path, '/'); level++)
        *strrchr(path, '/') = '\0';
    return path && *path && strcmp(path, "/usr") != 0 ? format_text("%s/", path) : "/usr/include/";
}

int build_with_nvcc(const struct command *command)
{
    const char *host = getenv("NVCC_CCBIN");
    word_list words = {0}, host_words = {0};
    add_without_host(&words, &command->compiler, &host);
    add_without_host(&words, &command->plain, &host);
    WORDS_ADD(&words, "-ccbin", installed_path("bin/prof_cxx.sh"));
    struct stat status;
    if (host && !stat(host, &status) && S_ISDIR(status.st_mode))
        host = format_text("%s/g++", host);
    words_add(&host_words, host && *host ? host : "g++");

    setenv("PROF_CXX", words_quoted(&host_words), 1);
    setenv("PROF_OPTIONS", command->probe_words.count ? words_quoted(&command->probe_words) : "",
           1);
    setenv(NVCC_DIRECTORY_VARIABLE, toolkit_directory(command), 1);
    unsetenv(NESTING_VARIABLE);
    child_become(&words);
}
