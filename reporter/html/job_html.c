#include "config.h"

#include "reporter/html/job_html.h"
#include "reporter/html/pack_document.h"
#include "reporter/html/pack_series.h"
#include "reporter/render/job_text.h"

/* page_style, page_script, and the hash of each */
#include "reporter/html/assets.inc"
#include "reporter/render/buffer.h"

/* Under 5 MB, which any mail system carries. The timelines get what the tables leave. */
enum { MAX_PAGE_BYTES = 4900000, MAX_TABLE_BYTES = 1700000 };

static void put_escaped(FILE *out, const char *text)
{
    for (; text && *text; text++) {
        if (*text == '<' || *text == '&')
            fprintf(out, "&#%d;", *text);
        else
            putc_unlocked(*text, out);
    }
}

static void put_head(FILE *out, const cJSON *job)
{
    fprintf(out,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "style-src '%s'; script-src '%s'; base-uri 'none'; form-action 'none'\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta name=\"generator\" content=\"" PACKAGE_STRING "\">\n<title>Job ",
            page_style_hash, page_script_hash);
    put_escaped(out, json_get_text(job, "id"));
    fputc(' ', out);
    put_escaped(out, json_get_text(job, "name"));
    fprintf(out, "</title>\n<style>%s</style>\n</head>\n", page_style);
}

/* Not in <noscript>, because a mail reader may drop the script and still not show that. */
static void put_plain_summary(FILE *out, const char *summary)
{
    fputs("<div id=\"plain\">\n<pre>", out);
    put_escaped(out, summary);
    fputs("</pre>\n<p>For the timelines and tables, open this file in a browser that runs "
          "JavaScript. It needs no network.</p>\n</div>\n",
          out);
}

static void put_data(FILE *out, const cJSON *document, const struct job *job)
{
    fputs("<script type=\"application/json\" id=\"summary\">", out);
    pack_document(out, document, MAX_TABLE_BYTES);
    fputs("</script>\n<script type=\"application/json\" id=\"series\">", out);
    pack_series(out, job, MAX_PAGE_BYTES - (double)ftell(out) - (double)sizeof(page_script));
    fputs("</script>\n", out);
}

char *job_html(const cJSON *document, const struct job *job)
{
    char *summary = job_text(document, true, JOB_TEXT_ROWS);
    struct buffer buffer;
    FILE *out = summary ? buffer_open(&buffer) : NULL;
    if (out) {
        put_head(out, json_get(document, "job"));
        fputs("<body>\n", out);
        put_plain_summary(out, summary);
        put_data(out, document, job);
        fprintf(out, "<script>%s</script>\n</body>\n</html>\n", page_script);
    }
    free(summary);
    return out ? buffer_close(&buffer) : NULL;
}
