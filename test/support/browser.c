#include "test/support/browser.h"

#include <unistd.h>

#include "test/support/shell.h"

const char *browser_absence(void)
{
    if (!have_command("node"))
        return "node is not installed";
    if (!have_command("chromium") && !have_command("chromium-browser"))
        return "chromium is not installed";
    return access(SOURCE_DIR "/test/browser/node_modules/playwright-core", F_OK)
               ? "'npm ci' has not been run in test/browser"
               : NULL;
}

/* gzip reads a zlib stream's body if given its own header, and then complains. */
char *data_of_page(const char *page)
{
    return shell("{ printf '\\37\\213\\10\\0\\0\\0\\0\\0\\0\\3'; "
                 "sed -n 's|.*id=\"data\">\\(.*\\)</script>|\\1|p' %s | base64 -d | tail -c +3; "
                 "} | gzip -d",
                 page)
        .output;
}
