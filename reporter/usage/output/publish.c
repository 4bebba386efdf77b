#include "config.h"

#include "reporter/usage/output/publish.h"

#include "common/files.h"
#include "common/text.h"
#include "reporter/render/words.h"
#include "reporter/usage/output/document.h"
#include "reporter/usage/output/file_set.h"
#include "reporter/usage/output/guard.h"
#include "reporter/usage/output/html.h"
#include "reporter/usage/output/markdown.h"
#include "reporter/usage/output/refusal.h"
#include "reporter/usage/output/wording.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

enum format { MARKDOWN, JSON, HTML, FORMAT_COUNT };

struct report {
    cJSON *document;
    char *paths[FORMAT_COUNT], *texts[FORMAT_COUNT];
};

static char *path_for(const struct usage_data *data, const char *folder, enum format format)
{
    static const char *const endings[] = {[MARKDOWN] = "md", [JSON] = "json", [HTML] = "html"};
    struct usage_label cluster = data->cluster;
    for (char *c = cluster.text; *c; c++) {
        if (!isalnum((unsigned char)*c) && !strchr("-.", *c))
            *c = '_';
    }
    const bool needs_slash = *folder && folder[strlen(folder) - 1] != '/';
    char *path = NULL;
    text_setf(&path, "%s%susage-%s%s%s-to-%s.%s", folder, needs_slash ? "/" : "", cluster.text,
              *cluster.text ? "-" : "", wording_iso_date(data->period.from).text,
              wording_iso_date(data->period.to).text, endings[format]);
    return path;
}

static int compose(struct report *report, const struct usage_data *data, const char *folder,
                   double min_cell, struct errtext *err)
{
    report->document = usage_document(data, min_cell);
    if (report->document) {
        report->texts[MARKDOWN] = usage_markdown(report->document);
        report->texts[JSON] = json_format(report->document);
        report->texts[HTML] = usage_html(report->document);
    }
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        report->paths[format] = path_for(data, folder ? folder : "", format);
        if (!report->paths[format] || !report->texts[format]) {
            errtext_set(err, "cannot make the report: out of memory");
            return -1;
        }
    }
    return 0;
}

static int check(const struct report *report, const struct usage_data *data,
                 const struct names *names, const struct usage_request *request,
                 struct errtext *err)
{
    const struct usage_outputs outputs = {report->document, report->texts[MARKDOWN],
                                          report->texts[HTML]};
    struct textset leaks = {0};
    int status = guard_search(&leaks, &outputs, data, names, request, err);
    if (status == 0 && leaks.count > 0)
        status = usage_refuse(&leaks, request->guard_details, err);
    textset_clear(&leaks);
    return status;
}

static int write_files(const struct report *report, const char *folder, struct errtext *err)
{
    if (folder && files_make_parents(report->paths[MARKDOWN], 0777) != 0)
        return errtext_set(err, "cannot create the directory %s: %s", folder, strerror(errno));
    struct file_text files[FORMAT_COUNT];
    for (enum format format = 0; format < FORMAT_COUNT; format++)
        files[format] = (struct file_text){report->paths[format], report->texts[format]};
    return file_set_write(files, FORMAT_COUNT, 0666, err);
}

static void print_findings(const struct report *report)
{
    const struct page page = page_of_stdout();
    const cJSON *document = report->document;
    page_paragraph(&page, "", "%s", words_or(document, "title", ""));
    if (json_get_text(document, "notice"))
        page_paragraph(&page, "", "%s", json_get_text(document, "notice"));
    page_paragraph(&page, "", "%s", words_or(json_get(document, "period"), "text", ""));
    putchar('\n');
    for (const cJSON *part = json_first(document, "sections"); part; part = part->next) {
        printf("%2.0f. %s\n", json_get_figure(part, "number"), words_or(part, "title", ""));
        page_paragraph(&page, "    ", "%s", words_or(part, "finding", ""));
    }
    putchar('\n');
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        char shown[4096];
        text_for_display(shown, sizeof(shown), report->paths[format], sizeof(shown), page.utf8);
        printf("Wrote %s\n", shown);
    }
}

static void report_clear(struct report *report)
{
    cJSON_Delete(report->document);
    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        free(report->paths[format]);
        free(report->texts[format]);
    }
}

int usage_publish(const struct usage_data *data, struct names *names,
                  const struct usage_request *request, double min_cell, struct errtext *err)
{
    struct report report = {0};
    const bool written = compose(&report, data, request->out, min_cell, err) == 0 &&
                         check(&report, data, names, request, err) == 0 &&
                         write_files(&report, request->out, err) == 0;
    if (written && request->json)
        fputs(report.texts[JSON], stdout);
    else if (written)
        print_findings(&report);
    report_clear(&report);
    return written ? 0 : -1;
}

cJSON *usage_bundle(const struct usage_data *data, struct names *names,
                    const struct usage_request *request, double min_cell, struct errtext *err)
{
    static const char *const keys[] = {[MARKDOWN] = "markdown", [JSON] = "json", [HTML] = "html"};
    struct report report = {0};
    cJSON *bundle = NULL;
    if (compose(&report, data, NULL, min_cell, err) == 0 &&
        check(&report, data, names, request, err) == 0) {
        if (!(bundle = cJSON_CreateObject()))
            errtext_set(err, "cannot make the report: out of memory");
        for (enum format format = 0; bundle && format < FORMAT_COUNT; format++) {
            cJSON *file = json_object_at(bundle, keys[format]);
            json_add_text(file, "name", report.paths[format]);
            json_add_text(file, "text", report.texts[format]);
        }
    }
    report_clear(&report);
    return bundle;
}
