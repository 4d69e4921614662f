/* The scenarios in test/browser, which open ./report.html in headless Chromium. */
#pragma once

/* To be followed by a scenario's name. */
#define IN_BROWSER "node " SOURCE_DIR "/test/browser/run.js "

/* Why they cannot run here, or NULL. */
const char *browser_absence(void);

/* The JSON that a report holds. */
char *data_of_page(const char *page);
