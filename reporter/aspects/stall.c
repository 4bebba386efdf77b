/* stall.c - the processes that a file system kept waiting, and since when. */
#include "config.h"

#include "common/units.h"
#include "reporter/aspects/aspect.h"
#include "reporter/render/grid.h"
#include "reporter/render/words.h"

#include <time.h>

enum { MAX_STALLS = 32, MAX_NODE_STALLS = 64 };
/* A stall that has ended is worth a verdict from this share of the job's time, or this long. */
#define NOTABLE_SHARE 0.05
#define NOTABLE_SECONDS 300

static bool goes_on(const cJSON *stall)
{
    return cJSON_IsFalse(json_get(stall, "ended"));
}

static bool is_worse(const cJSON *a, const cJSON *b)
{
    return goes_on(a) != goes_on(b) ? goes_on(a)
                                    : json_get_figure(a, "seconds") > json_get_figure(b, "seconds");
}

static void add_stall(cJSON *list, const char *node, const cJSON *item)
{
    static const char *const texts[] = {"program", "mount", "type",           "path",
                                        "method",  "call",  "kernel_function"};
    static const char *const figures[] = {"pid", "since", "seconds"};
    int place = 0;
    for (const cJSON *other = list->child; other && !is_worse(item, other); other = other->next)
        place++;
    if (place >= MAX_STALLS || !(json_get_figure(item, "seconds") >= 0))
        return;
    cJSON *stall = cJSON_CreateObject();
    json_add_text(stall, "node", node);
    for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
        json_add_text(stall, texts[i], json_get_text(item, texts[i]));
    for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
        json_add_figure(stall, figures[i], json_get_figure(item, figures[i]));
    cJSON_AddBoolToObject(stall, "ended", !goes_on(item));
    json_insert(list, place, stall);
    cJSON_DeleteItemFromArray(list, MAX_STALLS);
}

static void add(cJSON *document, const struct job *job)
{
    cJSON *list = NULL;
    for (size_t i = 0; i < job->record_count; i++) {
        const cJSON *detail = aspect_detail(job, i, "stall");
        if (cJSON_IsObject(detail) && !list)
            list = cJSON_AddArrayToObject(document, "stalls");
        int left = MAX_NODE_STALLS;
        for (const cJSON *item = json_first(detail, "stalls"); list && item && left--;
             item = item->next)
            add_stall(list, job->records[i]->node.name, item);
    }
    if (list)
        return;
    cJSON_AddNullToObject(document, "stalls");
    aspect_explain(document, "stalls", aspect_why_absent(job, "stall"));
}

static struct label since_of(const cJSON *stall)
{
    const double since = json_get_figure(stall, "since");
    return units_moment(since > 0 ? since : UNKNOWN, "%F %T");
}

static void describe_mount(char *text, size_t size, const cJSON *stall)
{
    if (json_get_text(stall, "mount"))
        snprintf(text, size, "%s%.200s (%.32s)",
                 same(json_get_text(stall, "method"), "open files") ? "what is probably " : "",
                 json_get_text(stall, "mount"), words_or(stall, "type", "-"));
    else
        snprintf(text, size, "a file system that could not be named (in the kernel's %.64s)",
                 words_or(stall, "kernel_function", "sleep"));
}

static void judge(struct verdicts *verdicts, const cJSON *document)
{
    const cJSON *worst = json_first(document, "stalls");
    const double seconds = json_get_figure(worst, "seconds");
    const double notable =
        fmin(NOTABLE_SECONDS, NOTABLE_SHARE * json_get_figure(document, "wall_seconds"));
    if (!(seconds >= (goes_on(worst) ? 0 : notable)))
        return;
    char mount[300], call[360] = "", others[80] = "";
    describe_mount(mount, sizeof(mount), worst);
    if (json_get_text(worst, "call") && json_get_text(worst, "path"))
        snprintf(call, sizeof(call), ", in %.20s of %.300s", json_get_text(worst, "call"),
                 json_get_text(worst, "path"));
    if (worst->next)
        snprintf(others, sizeof(others), " \"nomad job --all\" lists the other stalls.");
    const char *program = words_or(worst, "program", "a process"),
               *node = words_or(worst, "node", "-");
    const double pid = json_get_figure(worst, "pid");
    if (goes_on(worst))
        verdicts_add(
            verdicts, URGENCY_STALL, "stall",
            "Stalled since %s: %.16s (pid %.9g on %.64s) had waited %s for %s when last seen%s. "
            "Tell your administrators that this file system does not answer, and run from "
            "another until it does.%s",
            since_of(worst).text, program, pid, node, units_duration(seconds).text, mount, call,
            others);
    else
        verdicts_add(verdicts, URGENCY_STALL, "stall",
                     "It stalled at %s: %.16s (pid %.9g on %.64s) waited %s for %s%s. Give your "
                     "administrators that time, and keep the job's files on another file system if "
                     "it recurs.%s",
                     since_of(worst).text, program, pid, node, units_duration(seconds).text, mount,
                     call, others);
}

static void print_details(const struct page *page, const cJSON *document)
{
    static const struct grid_column columns[] = {{"Stalled since", false, false},
                                                 {"For", true, false},
                                                 {"Node", false, true},
                                                 {"Program", false, true},
                                                 {"Pid", true, false},
                                                 {"Mount", false, true},
                                                 {"", false, false}};
    if (!json_first(document, "stalls"))
        return;
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    for (const cJSON *stall = json_first(document, "stalls"); stall; stall = stall->next) {
        const struct label since = since_of(stall),
                           time = units_duration(json_get_figure(stall, "seconds"));
        char pid[24];
        snprintf(pid, sizeof(pid), "%.9g", known_or(json_get_figure(stall, "pid"), 0));
        grid_add_row(grid, (const char *const[]){
                               since.text, time.text, json_get_text(stall, "node"),
                               json_get_text(stall, "program"), pid, json_get_text(stall, "mount"),
                               goes_on(stall) ? "stuck" : ""});
    }
    grid_finish_apart(grid, page);
}

const struct aspect stall_aspect = {.add = add, .judge = judge, .print_details = print_details};
