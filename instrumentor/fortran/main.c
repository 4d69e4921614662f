/* The Fortran instrumentor; arguments.h says how it is run. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "instrumentor/fortran/arguments.h"
#include "instrumentor/fortran/assembly.h"
#include "instrumentor/fortran/devices.h"
#include "instrumentor/fortran/probes.h"
#include "instrumentor/fortran/reader.h"
#include "instrumentor/fortran/scanner.h"
#include "instrumentor/fortran/structure.h"
#include "instrumentor/fortran/writer.h"
#include "instrumentor/line_map.h"
#include "instrumentor/support/files.h"

static const char *name_in_first_marker(const char *text, const char *otherwise)
{
    struct line_map map = line_map_read(text, strcspn(text, "\n"));
    return map.files.count ? map.files.items[0] : otherwise;
}

int main(int argc, char **argv)
{
    static struct arguments arguments;
    static struct source source;
    arguments = read_arguments(argc - 1, argv + 1);
    struct selection selection = selection_load(&arguments.options);
    size_t size;
    char *text = read_file("-", &size);
    if (!text)
        fail("cannot read the source: %s", strerror(errno));
    const char *name =
        arguments.obeys_first_marker ? name_in_first_marker(text, arguments.name) : arguments.name;

    source.dialect = arguments.dialect;
    source.lines = read_lines(text, size, name, &source.dialect);
    source.statements = scan_statements(&source.lines, &source.dialect);
    find_scopes(&source);
    /* An offloading link would ask for the preface again. */
    struct preface preface =
        open_preface(has_device_code(&source) ? NULL : arguments.preface,
                     allows_blocks(&source.dialect) ? arguments.counts : COUNTS_NOWHERE);
    place_probes(&source, &selection, arguments.compiler, &preface);
    if (preface.out)
        output_close(preface.out, arguments.preface);
    bool is_faithful = write_source(&source, name, stdout);
    output_close(stdout, NULL);
    int notes = (is_faithful ? 0 : STATUS_HIDES_MESSAGES) |
                (source.alters_modules ? STATUS_ALTERS_MODULES : 0);
    _Exit(notes ? STATUS_NOTES | notes : 0); /* nothing is freed */
}
