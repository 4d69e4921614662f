/* The page is fixed markup and code, then the data as deflated JSON in base64. That alphabet cannot
   end an element, so nothing in a profile ever reaches the HTML parser. */
#include "analysis/html/document.h"

#include <stdint.h>
#include <string.h>
#include <zlib.h>

#include "config.h"
#include "instrumentor/support/errors.h"

enum {
    DIGITS = 6, /* of a fraction; whole numbers are exact */
    EFFORT = 4  /* higher levels take twice as long on figures, and save a few percent */
};

static const unsigned char code[] = {
#include "page_code.inc"
};

static const char opening[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
    "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta name=\"generator\" content=\"prof " PROF_VERSION "\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n<title>prof</title>\n";

static void write_base64(FILE *out, const unsigned char *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            putc_unlocked(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

void write_document(FILE *out, json_t *data)
{
    char *text = must(json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(DIGITS)));

    uLongf length = strlen(text), size = compressBound(length);
    unsigned char *packed = NEW_ARRAY(unsigned char, size);
    int status = compress2(packed, &size, (const Bytef *)text, length, EFFORT);
    if (status != Z_OK)
        fail("cannot compress the report: %s", zError(status));
    fputs(opening, out);
    fwrite(code, 1, sizeof code, out);
    fputs("</head>\n<body>\n<p id=\"loading\">Opening the report. It needs JavaScript, and a "
          "browser from 2023 or later.</p>\n<script type=\"text/plain\" id=\"data\">",
          out);
    write_base64(out, packed, size);
    fputs("</script>\n</body>\n</html>\n", out);
    free(packed);
    free(text);
}
