/* view.c - nomad view: prints one of the dashboard's documents. The server runs it. */
#include "config.h"

#include "common/cli.h"
#include "common/text.h"
#include "reporter/commands/commands.h"
#include "reporter/views/views.h"
#include "sql/clusters.h"
#include "sql/recall/recall.h"

#include <stdlib.h>

#define COMMAND "nomad view"

static const struct {
    const char *name;
    view_f *make;
    bool has_subject;
} views[] = {
    {"job-list", view_job_list, false},
    {"runs", view_runs, true},
    {"search", view_search, false},
    {"backlog", view_backlog, false},
    {"collectors", view_collectors, false},
    {"node", view_node, true},
    {"node-timelines", view_node_timelines, true},
    {"nodes", view_nodes, false},
    {"site", view_site, false},
    {"totals", view_totals, false},
    {"usage", view_usage, false},
};

static const char help[] =
    "Usage: " COMMAND " NAME [OPTION...] [SUBJECT]\n"
    "Prints a document of the dashboard's, for \"nomad serve\". Programs should ask\n"
    "the server's API. It takes --q, --offset and the options of \"nomad jobs\".\n";

static int take_offset(void *offset, const char *text, struct errtext *err)
{
    enum { MAX_DIGITS = 7 };
    const size_t digits = strspn(text, "0123456789");
    if (digits == 0 || digits > MAX_DIGITS || text[digits])
        return errtext_set(err, "--offset needs a whole number of at most %d digits", MAX_DIGITS);
    *(size_t *)offset = strtoul(text, NULL, 10);
    return 0;
}

static int parse(struct view_request *request, int argc, char **argv)
{
    const char *unused = NULL; /* no view reads --by, but a released flag stays */
    const struct cli_option table[] = {
        {"by", .text = &unused},
        JOBS_OPTIONS(&request->options),
        JOBS_SORT_OPTION(&request->options),
        {"q", .text = &request->sought},
        {"offset", .take = take_offset, .owner = &request->offset},
        {0},
    };
    return cli_parse(&(struct cli){COMMAND, help, .options = table}, argc, argv);
}

static int print_view(view_f *make, struct view_request request)
{
    struct errtext err;
    struct settings settings;
    if (settings_load(&settings, &request.options.settings, &err) != 0)
        return text_complain("%s", err.text);
    request.settings = &settings;
    request.store = store_narrow(recall_open(&settings, STORE_READ, &err),
                                 request.options.filter.cluster, &err);
    cJSON *document = request.store ? make(&request, &err) : NULL;
    store_close(request.store);
    const int status = document ? json_print_line(document) : text_complain("%s", err.text);
    cJSON_Delete(document);
    return status;
}

int command_view(int argc, char **argv)
{
    struct view_request request = {
        .options = {.filter = {.from = UNKNOWN, .to = UNKNOWN}, .has_health = true}};
    const int status = parse(&request, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    for (size_t i = 0; optind < argc && i < ARRAY_SIZE(views); i++) {
        if (!same(argv[optind], views[i].name))
            continue;
        if (argc - optind != 1 + views[i].has_subject)
            return cli_misuse(COMMAND, "%s takes %s subject", views[i].name,
                              views[i].has_subject ? "one" : "no");
        request.subject = argv[optind + 1];
        return print_view(views[i].make, request);
    }
    return cli_misuse(COMMAND, "there is no such view");
}
