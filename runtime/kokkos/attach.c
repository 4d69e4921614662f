/* Offers this library to Kokkos as its tool, in the one way that this Kokkos takes in silence. From
   3.7 on it warns of the old variable. Before that, it stops if its flag names another tool. */
#include "runtime/attach/attach.h"

#include <stdlib.h>

#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"
#include "runtime/kokkos/users_tool.h"
#include "runtime/record/symbol.h"
#include "runtime/system/loaded_elf.h"
#include "runtime/system/loader.h"
#include "runtime/system/text.h"

#define NEW_VARIABLE "KOKKOS_TOOLS_LIBS"
#define OLD_VARIABLE "KOKKOS_PROFILE_LIBRARY"
#define FLAG_STEM "--kokkos-tools-lib"

static char **arguments;

__attribute__((constructor)) static void keep_arguments(int count, char **words)
{
    (void)count;
    arguments = words;
}

/* Loading a tool would replace them. A static Kokkos is only in its file's table of symbols. */
static bool program_has_set_callbacks(const char *variable)
{
    bool (*is_set)(void) =
        (bool (*)(void))profrt_routine_beside(variable, "_ZN6Kokkos5Tools20profileLibraryLoadedEv");
    return is_set && is_set();
}

/* An old Kokkos has by now taken its flag out of the arguments. */
static bool command_had_flag(void)
{
    static char command[1 << 17];
    size_t size = read_small_file("/proc/self/cmdline", command, sizeof command);
    return memmem(command, size, FLAG_STEM, strlen(FLAG_STEM));
}

static char **last_flag(void)
{
    char **flag = NULL;
    for (char **word = arguments; word && *word; word++)
        flag = scan_has_prefix(*word, FLAG_STEM) && strchr(*word, '=') ? word : flag;
    return flag;
}

static bool takes_over(const char *tool)
{
    return !tool || !*tool || (*tool != ';' && users_tool_load(tool));
}

/* A new Kokkos is yet to read its flag, which it then removes. */
static void take_over_flag(char **flag, const char *self)
{
    static char ours[4096];
    const char *tool = strchr(*flag, '=') + 1;
    if (*flag != ours && takes_over(tool))
        *flag = profrt_format(ours, sizeof ours, "%.*s%s", (int)(tool - *flag), *flag, self);
}

const char *profrt_attach(const char *variable)
{
    const char *self = profrt_part_path("kokkos");
    if (!self || program_has_set_callbacks(variable))
        return NULL;
    const char *old = secure_getenv(OLD_VARIABLE), *new = secure_getenv(NEW_VARIABLE);
    bool asks_for_old = !strcmp(variable, OLD_VARIABLE);
    if (!profrt_has_constant_beside(variable, FLAG_STEM "s"))
        return asks_for_old && !command_had_flag() && takes_over(old) ? self : NULL;
    char **flag = last_flag();
    if (flag)
        take_over_flag(flag, self);
    if (flag || (old && new &&strcmp(old, new) != 0) || (asks_for_old ? !old : old && !new))
        return NULL;
    return takes_over(new ? new : old) ? self : NULL;
}
