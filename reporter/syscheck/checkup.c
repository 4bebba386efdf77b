#include "config.h"

#include "common/text.h"
#include "common/units.h"
#include "reporter/render/page.h"
#include "reporter/syscheck/checkup.h"

#include <stdarg.h>

enum { STATUS_COLUMNS = 9, ID_COLUMNS = 13 };

static const char *const statuses[] = {[FINDING_OK] = "ok",
                                       [FINDING_WARNING] = "warning",
                                       [FINDING_FAILED] = "failed",
                                       [FINDING_SKIPPED] = "skipped"};

void checkup_note(struct checkup *checkup, const char *id, enum finding finding, const char *format,
                  ...)
{
    cJSON *item = json_append_object(checkup->findings);
    json_add_text(item, "id", id);
    json_add_text(item, "status", statuses[finding]);
    va_list args;
    va_start(args, format);
    cJSON_AddItemToObject(item, "text", json_sentence(format, args));
    va_end(args);
    json_add_text(item, "fix", NULL);
}

void checkup_fix(struct checkup *checkup, const char *format, ...)
{
    cJSON *last = cJSON_GetArrayItem(checkup->findings, cJSON_GetArraySize(checkup->findings) - 1);
    va_list args;
    va_start(args, format);
    cJSON_ReplaceItemInObject(last, "fix", json_sentence(format, args));
    va_end(args);
}

static double count_of(const cJSON *findings, enum finding finding)
{
    double count = 0;
    for (const cJSON *item = findings ? findings->child : NULL; item; item = item->next)
        count += same(json_get_text(item, "status"), statuses[finding]);
    return count;
}

cJSON *checkup_document(struct checkup *checkup)
{
    cJSON *document = cJSON_CreateObject();
    json_add_figure(document, "failures", count_of(checkup->findings, FINDING_FAILED));
    json_add_figure(document, "warnings", count_of(checkup->findings, FINDING_WARNING));
    cJSON_AddItemToObject(document, "checks", checkup->findings);
    checkup->findings = NULL;
    return document;
}

/* On one line however long, since it holds lines and commands to paste. */
static void print_fix(const struct page *page, const char *fix)
{
    char shown[2048];
    text_for_display(shown, sizeof(shown), fix, sizeof(shown), page->utf8);
    fprintf(page->out, "%*s%-*s%s\n", STATUS_COLUMNS, "", ID_COLUMNS, "  to fix:", shown);
}

void checkup_print(const cJSON *document)
{
    const struct page page = page_of_stdout();
    for (const cJSON *item = json_first(document, "checks"); item; item = item->next) {
        const char *status = json_get_text(item, "status");
        char lead[64];
        snprintf(lead, sizeof(lead), "%-*s%-*s", STATUS_COLUMNS,
                 same(status, statuses[FINDING_FAILED]) ? "FAILED" : status, ID_COLUMNS,
                 json_get_text(item, "id"));
        page_lines(&page, lead, "", json_get_text(item, "text"));
        if (json_get_text(item, "fix"))
            print_fix(&page, json_get_text(item, "fix"));
    }
    fprintf(page.out, "\n%s, %s.\n",
            units_count(json_get_figure(document, "failures"), "failure").text,
            units_count(json_get_figure(document, "warnings"), "warning").text);
}
