/* prof run: turns flags and a preset into settings, and hands over to the launcher. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "analysis/commands/command.h"
#include "analysis/runs/launch.h"
#include "analysis/runs/verdict.h"
#include "analysis/support/text.h"
#include "instrumentor/support/files.h"
#include "runtime/format/launch.h"

static LIST_OF(struct command_option) options;
static LIST_OF(struct assignment) assignments;
static preset_list presets;

static void take_setting(const struct command_option *option, const char *text)
{
    const struct setting *setting = option->data;
    const char *value = !option->value ? (starts_with(option->name, "no-") ? "0" : "1")
                                       : setting_value(setting, text);
    if (!value)
        fail_usage("--%s takes %s, not '%s'", option->name, setting_expects(setting), text);
    /* As --prof-calls may be repeated. */
    FOR_EACH (earlier, assignments)
        if (earlier->setting == setting && !strcmp(setting->variable, "PROF_CALLS"))
            value = format_text("%s,%s", earlier->value, text);
    APPEND(assignments, (struct assignment){setting, value});
}

static void add_options_for(const struct setting *setting)
{
    struct command_option option = {.name = setting_flag(setting),
                                    .help = setting->meaning,
                                    .take = take_setting,
                                    .data = (void *)setting};
    if (setting->type != SETTING_SWITCH) {
        option.value = setting->type == SETTING_NUMBER ? "NUMBER" : "TEXT";
        if (*setting->fallback)
            option.help = format_text("%s (%s)", setting->meaning, setting->fallback);
        APPEND(options, option);
        return;
    }
    bool is_automatic = !strcmp(setting->variable, "PROF_SAMPLING");
    if (is_automatic || *setting->fallback == '1')
        option.help = format_text("%s (the default%s)", setting->meaning,
                                  is_automatic ? " without probes" : "");
    APPEND(options, option);
    option.name = format_text("no-%s", option.name);
    option.help = "the opposite";
    APPEND(options, option);
}

/* As getopt would find it: by its letter, its name or the start of its name. */
static bool takes_next_word(const char *word)
{
    const struct command_option *found = NULL;
    FOR_EACH (option, options) {
        bool is_exact = word[1] == '-' ? !strcmp(option->name, word + 2)
                                       : word[strspn(word + 1, "q") + 1] == option->letter &&
                                             option->letter == word[strlen(word) - 1];
        if (is_exact)
            return option->value;
        if (word[1] == '-' && starts_with(option->name, word + 2))
            found = option;
    }
    return found && found->value;
}

/* The options end at "--" or at the first other word, since all after that are the program's. */
static int count_own_words(int argc, char **argv)
{
    int count = 1;
    while (count < argc && argv[count][0] == '-' && argv[count][1]) {
        if (!strcmp(argv[count], "--"))
            return count + 1;
        count += 1 + takes_next_word(argv[count]);
    }
    return count < argc ? count : argc;
}

static const struct preset *load_preset(const char *name)
{
    static char *text;
    const char *chosen = getenv("PROF_CONF"), *path = chosen && *chosen ? chosen : "prof.conf";
    size_t size;
    if (!(text = read_regular_file(path, &size)))
        fail_usage("--preset needs %s: %s", path, strerror(errno));
    const char *problem = presets_parse(&presets, text, size);
    if (problem)
        fail_usage("%s:%s", path, problem);
    const struct preset *preset = find_preset(&presets, name);
    if (preset)
        return preset;
    char names[1024] = "";
    FOR_EACH (known, presets)
        snprintf(strchr(names, '\0'), sizeof names - strlen(names), " [%s]", known->name);
    fail_usage("%s has no preset [%s]; it has%s", path, name, presets.count ? names : " none");
}

/* Found now, a mistake costs no run. */
static void check_settings(void)
{
    for (const struct setting *at = run_settings; at < run_settings + run_setting_count; at++) {
        const char *text = getenv(at->variable);
        if (text && *text && !setting_value(at, text))
            fail_usage("%s takes %s, not '%s'", at->variable, setting_expects(at), text);
    }
    const char *selection = getenv("PROF_SELECT_FILE");
    if (selection && *selection && access(selection, R_OK))
        fail_usage("cannot read the selection file %s: %s", selection, strerror(errno));
}

static int run_main(const struct command *command, int argc, char **argv)
{
    if (argc == 5 && !strcmp(argv[1], CONCLUDE_FLAG)) {
        conclude_run(argv[2], !strcmp(argv[3], "quiet"), (int)strtol(argv[4], NULL, 10));
        return 0;
    }
    static const char *preset_name;
    static bool is_quiet, measures_all;
    APPEND(options, (struct command_option){'p', "preset", "NAME", "use a preset from prof.conf",
                                            .text = &preset_name});
    APPEND(options,
           (struct command_option){'q', "quiet", NULL, "print no verdict", .is_set = &is_quiet});
    APPEND(options, (struct command_option){0, "all-processes", NULL,
                                            "measure shells, launchers and system tools too",
                                            .is_set = &measures_all});
    for (size_t i = 0; i < run_setting_count; i++)
        add_options_for(&run_settings[i]);
    int own_words = count_own_words(argc, argv);
    operand_list stray = parse_options(command, own_words, argv, options.items, options.count);
    if (stray.count || own_words == argc)
        fail_usage("prof run needs a command, as in: prof run -- ./app; see 'prof run --help'");

    const struct preset *preset = preset_name ? load_preset(preset_name) : &(struct preset){0};
    FOR_EACH (assignment, preset->assignments)
        setenv(assignment->setting->variable, assignment->value, 1);
    FOR_EACH (assignment, assignments)
        setenv(assignment->setting->variable, assignment->value, 1);
    if (measures_all)
        setenv(ALL_PROCESSES_VARIABLE, "1", 1);
    check_settings();
    launch(preset, is_quiet, argv + own_words);
}

static const struct command run_command = {"run", "[--] COMMAND...",
                                           "Measure any program, rebuilt or not", .main = run_main};
REGISTER(command, run_command);
