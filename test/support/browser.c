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
