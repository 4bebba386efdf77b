#include "config.h"

#include "common/slurm/jobid.h"
#include "common/text.h"
#include "reporter/web/reply.h"
#include "reporter/web/routes.h"

#define GROUP_FILTERS "user= cluster= from= to= "
#define JOB_FILTERS                                                                                \
    GROUP_FILTERS "tag= account= partition= qos= name= state= source= node= min= max= limit= "
#define TERMINAL "zone= zone-rule= utf8 "

/* No parameter may name a file: the command runs as the database's owner. */
static const struct route routes[] = {
    {.path = "jobs", .command = "jobs --json", .parameters = JOB_FILTERS "sort="},
    {.path = "job-list", .command = "view job-list", .parameters = JOB_FILTERS "sort= offset="},
    {.path = "jobs/ID/runs", .command = "view runs ID", .parameters = "cluster="},
    {.path = "jobs/ID",
     .command = "job --json --no-squeue ID",
     .parameters = GROUP_FILTERS "run= steps compare=ID"},
    {.path = "jobs/ID/report",
     .command = "job --html=/dev/stdout --no-squeue ID",
     .parameters = "cluster= run= steps",
     .type = REPLY_HTML},
    {.path = "jobs/ID/similar",
     .command = "similarity --json ID",
     .parameters = "cluster= run= limit="},
    {.path = "jobs/ID/advice", .command = "advise --json ID", .parameters = "cluster= user="},
    {.path = "search", .command = "view search", .parameters = "cluster= q="},
    {.path = "tags", .command = "job --json --no-squeue", .parameters = GROUP_FILTERS "tag="},
    {.path = "advice", .command = "advise --json", .parameters = "name= cluster= user="},
    {.path = "similarity", .command = "similarity --json", .parameters = "cluster="},
    {.path = "stats",
     .command = "stats --json",
     .parameters = JOB_FILTERS "by= figure= histogram waste slow-nodes"},
    {.path = "totals", .command = "view totals", .parameters = "cluster= from= to="},
    {.path = "status", .command = "status --json", .parameters = "cluster= log limit="},
    {.path = "backlog", .command = "view backlog", .parameters = "cluster= partition= from= to="},
    {.path = "nodes",
     .command = "view nodes",
     .parameters = "cluster= limit= offset=",
     .is_for_admins = true},
    {.path = "nodes/NAME",
     .command = "view node NAME",
     .parameters = "cluster=",
     .is_for_admins = true},
    {.path = "nodes/NAME/timelines",
     .command = "view node-timelines NAME",
     .parameters = "cluster= from= to=",
     .is_for_admins = true},
    {.path = "collectors",
     .command = "view collectors",
     .parameters = "cluster=",
     .is_for_admins = true},
    {.path = "disk", .command = "disk --json", .parameters = "cluster= node="},
    {.path = "alerts", .command = "alerts list --json", .parameters = "cluster= all"},
    {.path = "terminal/job",
     .command = "terminal job",
     .parameters = TERMINAL "operand= user= cluster= from-time= to-time= run= steps page"},
    {.path = "terminal/history", .command = "terminal history", .parameters = TERMINAL "operand="},
    {.path = "terminal/jobs",
     .command = "terminal jobs",
     .parameters = TERMINAL JOB_FILTERS "sort= all csv json"},
    {.path = "terminal/stats",
     .command = "terminal stats",
     .parameters = TERMINAL JOB_FILTERS "by= figure= histogram waste slow-nodes all csv json"},
    {.path = "terminal/advise",
     .command = "terminal advise",
     .parameters = TERMINAL "operand= name= user= cluster= json"},
    {.path = "terminal/status",
     .command = "terminal status",
     .parameters = TERMINAL "cluster= own-cluster= log limit= all json"},
    {.path = "terminal/disk",
     .command = "terminal disk",
     .parameters = TERMINAL "cluster= own-cluster= node= json"},
    {.path = "terminal/similarity",
     .command = "terminal similarity",
     .parameters = TERMINAL "operand= cluster= run= limit= json"},
    {.path = "usage",
     .command = "view usage",
     .parameters = "cluster= from= to=",
     .is_for_admins = true,
     .is_slow = true},
    {.path = "site", .command = "view site", .parameters = "cluster="},
};

static bool is_word(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncmp(text, word, length) == 0;
}

/* Sets *part to what stands for ID or NAME. */
static bool matches(const char *pattern, const char *path, const char **part, size_t *part_length)
{
    for (;; pattern++, path++) {
        const size_t wanted = strcspn(pattern, "/"), given = strcspn(path, "/");
        const bool is_id = is_word(pattern, wanted, "ID");
        if (is_id || is_word(pattern, wanted, "NAME")) {
            if (given == 0 || (is_id && !jobid_fits_url(path, given)))
                return false;
            *part = path;
            *part_length = given;
        } else if (wanted != given || strncmp(pattern, path, given) != 0) {
            return false;
        }
        pattern += wanted;
        path += given;
        if (!*pattern || !*path)
            return !*pattern && !*path;
    }
}

static char **next_word(struct call *call)
{
    return &call->words[call->count++];
}

/* What follows the name in the route's list: "=ID", "=" or neither. NULL if it is not there. */
static const char *find_parameter(const char *list, const char *name)
{
    for (; *list; list += strcspn(list, " "), list += strspn(list, " ")) {
        const size_t length = strcspn(list, "= ");
        if (is_word(list, length, name))
            return list + length;
    }
    return NULL;
}

static int add_parameter(struct call *call, const struct server_pair *pair, struct errtext *err)
{
    const char *form = find_parameter(call->route->parameters, pair->name);
    const char *value = pair->value ? pair->value : "";
    if (!form)
        return errtext_set(err, "this route has no parameter \"%.40s\"", pair->name);
    if (after_prefix(form, "=ID") && !jobid_fits_url(value, strlen(value)))
        return errtext_set(err, "%s needs a job's id", pair->name);
    /* A transcript is bounded by its size. */
    const bool is_paged = !after_prefix(call->route->path, "terminal/");
    if (is_paged && same(pair->name, "limit") && !(text_to_number(value) <= ROUTES_MAX_ROWS))
        return errtext_set(err, "limit needs a number of at most %d", ROUTES_MAX_ROWS);
    if (*form == '=')
        text_setf(next_word(call), "--%s=%s", pair->name, value);
    else if (!*value || same(value, "1") || same(value, "true"))
        text_setf(next_word(call), "--%s", pair->name);
    else if (!same(value, "0") && !same(value, "false"))
        return errtext_set(err, "%s is true or false", pair->name);
    return 0;
}

static unsigned spell_out(struct call *call, const char *part, size_t part_length,
                          const struct server_pair *query, size_t query_count, struct errtext *err)
{
    const char *word = call->route->command;
    for (size_t length; (length = strcspn(word, " ")) > 0; word += length + (word[length] == ' ')) {
        if (!is_word(word, length, "ID") && !is_word(word, length, "NAME"))
            text_setf(next_word(call), "%.*s", (int)length, word);
    }
    for (size_t i = 0; i < query_count; i++) {
        if (add_parameter(call, &query[i], err) != 0)
            return 400;
    }
    if (part) {
        text_set(next_word(call), "--");
        text_setf(next_word(call), "%.*s", (int)part_length, part);
    }
    for (size_t i = 0; i < call->count; i++) {
        if (!call->words[i]) {
            errtext_set(err, "out of memory");
            return 503;
        }
    }
    return 200;
}

unsigned routes_resolve(struct call *call, const char *path, const struct server_pair *query,
                        size_t query_count, struct errtext *err)
{
    *call = (struct call){0};
    if (query_count > ROUTES_MAX_PARAMETERS) {
        errtext_set(err, "a query has at most %d parameters", ROUTES_MAX_PARAMETERS);
        return 400;
    }
    for (size_t i = 0; i < ARRAY_SIZE(routes); i++) {
        const char *part = NULL;
        size_t length = 0;
        if (matches(routes[i].path, path, &part, &length)) {
            call->route = &routes[i];
            return spell_out(call, part, length, query, query_count, err);
        }
    }
    errtext_set(err, "there is no such route");
    return 404;
}

bool call_equals(const struct call *a, const struct call *b)
{
    bool is_equal = a->route == b->route && a->count == b->count;
    for (size_t i = 0; is_equal && i < a->count; i++)
        is_equal = same(a->words[i], b->words[i]);
    return is_equal;
}

void call_clear(struct call *call)
{
    for (size_t i = 0; i < call->count; i++)
        free(call->words[i]);
    *call = (struct call){0};
}
