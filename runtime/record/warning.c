#include "runtime/record/warning.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/record/identity.h"
#include "runtime/record/metadata.h"
#include "runtime/system/lock.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

static bool has_no_stderr;

void profrt_check_stderr(void)
{
    has_no_stderr = syscall(SYS_fcntl, STDERR_FILENO, F_GETFD) < 0;
}

static void warn(bool print, const char *format, va_list values)
{
    char line[1024] = "prof: ";
    char *message = line + strlen(line);
    profrt_begin_work();
    profrt_format_list(message, sizeof line - (size_t)(message - line), format, values);
    for (char *at = message; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = '?';
    profrt_metadata_add_warning(message);
    size_t length = strlen(line);
    line[length] = '\n';
    if (print && !has_no_stderr)
        profrt_write_all(STDERR_FILENO, line, length + 1);
    profrt_end_work();
}

void profrt_warn(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    warn(true, format, values);
    va_end(values);
}

void profrt_warn_once_per_job(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    warn(profrt_process.rank <= 0, format, values);
    va_end(values);
}
