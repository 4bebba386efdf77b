#include "config.h"

#include "common/cause.h"
#include "common/clock.h"
#include "common/run.h"
#include "common/slurm/jobid.h"
#include "common/slurm/sacct/job.h"
#include "common/text.h"
#include "common/visitor.h"
#include "reporter/advise/history.h"
#include "reporter/client/question.h"
#include "reporter/demo/notice.h"
#include "reporter/group/group.h"
#include "reporter/group/scan.h"
#include "reporter/job/asked.h"
#include "reporter/job/document.h"
#include "reporter/job/lookup.h"
#include "reporter/job/progress.h"
#include "reporter/job/saved.h"
#include "reporter/job/served.h"
#include "reporter/job/stored.h"
#include "sql/clusters.h"
#include "sql/jobrows.h"
#include "sql/recall/recall.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

/* Levels below a directory. Two reach nomad-15/3, and a workflow manager nests its jobs deeper. */
enum { DEPTH_HERE = 2, DEPTH_NAMED = 8 };

#define HISTORY_SECONDS 5.0
#define NOTE_STORED "From the database, which has the jobs that have been collected."
#define NOTE_ASKED "From sacct."

static enum found sum_up(struct members *members, const struct job_filter *filter, const char *note,
                         struct report *report, struct errtext *err)
{
    if (members_choose(members, filter, jobrows_caller().uid, err) != 0)
        return FOUND_TROUBLE;
    if (members->count == 0)
        return FOUND_NOTHING;
    report->document = group_document(members, filter->tag);
    if (!report->document) {
        errtext_set(err, "out of memory");
        return FOUND_TROUBLE;
    }
    document_note(report->document, "%s", note);
    return FOUND_IT;
}

static bool may_ask_about(struct store *store, const char *user)
{
    const struct viewer viewer = jobrows_viewer(store);
    return !known(viewer.uid) || text_to_number(user) == viewer.uid || same(viewer.name, user) ||
           jobrows_coordinates(store, &viewer);
}

static enum found group_from_store(struct store *store, const struct job_filter *filter,
                                   const char *array_id, const char *note, struct report *report,
                                   struct errtext *err)
{
    if (filter->user && !may_ask_about(store, filter->user)) {
        cause_note(CAUSE_FORBIDDEN);
        errtext_set(err, "only admins and coordinators may sum up another user's jobs");
        return FOUND_TROUBLE;
    }
    const struct member_query query = {array_id, filter->tag, filter->from, filter->to,
                                       MEMBERS_MAX + 1};
    struct members members = {0};
    enum found found = FOUND_TROUBLE;
    if (store_list_members(store, &query, members_add_row, &members, err) == 0)
        found = sum_up(&members, filter, note, report, err);
    members_clear(&members);
    return found;
}

static const char *such(const struct job_filter *filter)
{
    return filter->user || filter->cluster || known(filter->from) || known(filter->to) ? " such"
                                                                                       : "";
}

static enum found tag_from_store(struct store *store, const struct lookup *lookup, const char *tag,
                                 struct report *report, struct errtext *err)
{
    struct job_filter filter = lookup->filter;
    filter.tag = tag;
    if (!store_lacks_cluster(store, filter.cluster, err))
        errtext_set(err, "the database has no%s job of yours with the tag \"%.64s\"", such(&filter),
                    tag);
    return group_from_store(store, &filter, NULL, NOTE_STORED, report, err);
}

static enum found tag_from_places(const struct job_filter *filter, char *const *places, int depth,
                                  struct report *report, struct errtext *err)
{
    struct members members = {0};
    int result = 0;
    for (; result == 0 && *places; places++)
        result = scan_tag(&members, *places, filter->tag, depth, err);
    const enum found found =
        result == 0
            ? sum_up(&members, filter, "From the job directories that were found.", report, err)
            : FOUND_TROUBLE;
    members_clear(&members);
    return found;
}

static int find_tag(const struct lookup *lookup, const char *tag, struct report *report,
                    struct errtext *err)
{
    struct job_filter filter = lookup->filter;
    filter.tag = tag;
    if (lookup->places) {
        errtext_set(err, "found no%s job of yours with the tag \"%.64s\" under %s%s", such(&filter),
                    tag, *lookup->places, lookup->places[1] ? " or the others" : "");
        return tag_from_places(&filter, lookup->places, DEPTH_NAMED, report, err) > 0 ? 0 : -1;
    }
    enum found found = lookup_stored(lookup, report, err).found;
    if (found == FOUND_NOTHING && !lookup->flags.database) {
        errtext_set(err, "no directory here has the tag (name others to search), and %s",
                    err->text);
        found = tag_from_places(&filter, (char *[]){".", NULL}, DEPTH_HERE, report, err);
    }
    return found == FOUND_IT ? 0 : -1;
}

static int array_from_directory(const struct lookup *lookup, const char *path,
                                struct report *report, struct errtext *err)
{
    if (lookup->run > 0)
        return errtext_set(err, "%s holds an array's tasks, and --run needs one of them", path);
    struct members members = {0};
    enum found found = FOUND_TROUBLE;
    if (scan_array(&members, path, err) == 0)
        found = sum_up(&members, &lookup->filter, "From the directories of the tasks that started.",
                       report, err);
    if (found == FOUND_NOTHING && members.unreadable > 0)
        *err = members.first_trouble;
    else if (found == FOUND_NOTHING)
        errtext_set(err, "%s holds no task of such an array", path);
    members_clear(&members);
    char folder[PATH_MAX];
    saved_trim_path(folder, path);
    json_add_text(report->document, "directory", folder);
    return found == FOUND_IT ? 0 : -1;
}

static int from_path(const struct lookup *lookup, const char *path, struct report *report,
                     struct errtext *err)
{
    /* Such as a job's name, or a step's id. */
    if (!strchr(path, '/') && access(path, F_OK) != 0 && errno == ENOENT)
        return errtext_set(err, "\"%s\" is neither a job id nor a directory here", path);
    if (scan_is_array(path))
        return array_from_directory(lookup, path, report, err);
    report->document = saved_read(path, lookup->run, lookup->asks_slurm, err);
    return report->document ? 0 : -1;
}

static enum found from_store(struct store *store, const struct lookup *lookup, const char *note,
                             struct report *report, struct errtext *err)
{
    const enum id_kind kind = store_kind_of_id(store, lookup->name, lookup->filter.cluster);
    if (kind == ID_OF_ARRAY && lookup->run == 0) {
        errtext_set(err, "job %.48s is an array, but no task of it is yours and matches",
                    lookup->name);
        return group_from_store(store, &lookup->filter, lookup->name, note, report, err) > 0
                   ? FOUND_IT
                   : FOUND_TROUBLE;
    }
    const struct stored_query query = {{lookup->name, lookup->filter.cluster, lookup->run},
                                       .only_steps = lookup->only_steps,
                                       .has_samples = !store_is_scratch(store)};
    if (stored_report(store, &query, report, err) == 0)
        return FOUND_IT;
    report_clear(report);
    return kind == ID_OF_NOTHING ? FOUND_NOTHING : FOUND_TROUBLE;
}

struct search lookup_stored(const struct lookup *lookup, struct report *report, struct errtext *err)
{
    struct search search = {FOUND_NOTHING, false};
    struct settings settings;
    if (settings_load(&settings, &lookup->flags, err) != 0 ||
        (question_is_needed(&settings, &lookup->flags) &&
         served_lookup(lookup, &settings, report, &search, err)))
        return search;
    struct store *store = demo_notice(recall_open(&settings, STORE_READ, err));
    const char *tag = after_prefix(lookup->name, LOOKUP_TAG_PREFIX);
    search.has_database = store != NULL;
    if (store)
        search.found = tag ? tag_from_store(store, lookup, tag, report, err)
                           : from_store(store, lookup, NOTE_STORED, report, err);
    store_close(store);
    return search;
}

static bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* A requeued job is submitted again as its earlier run ends. */
static bool is_same_run(const cJSON *saved, const cJSON *stored)
{
    enum { CLOCK_SLACK = 2 };
    const double started = json_get_figure(saved, "started");
    const double earliest =
        known_or(json_get_figure(stored, "submitted"), json_get_figure(stored, "started"));
    const char *cluster = json_get_text(saved, "cluster");
    const char *wanted = json_get_text(stored, "cluster");
    return same(json_get_text(saved, "id"), json_get_text(stored, "id")) &&
           (!cluster || !wanted || same(cluster, wanted)) && started + CLOCK_SLACK >= earliest &&
           !(started > json_get_figure(stored, "ended") + CLOCK_SLACK);
}

static bool is_open(const cJSON *stored)
{
    const char *state = json_get_text(json_get(stored, "job"), "state");
    return sacct_is_unfinished(state) || same(state, "UNKNOWN");
}

static bool is_sampled(const cJSON *stored)
{
    return same(json_get_text(json_get(stored, "figure_sources"), "details"), "sampler");
}

/* Accounting lists a job long before its records come, and they come node by node. */
static bool says_more(const cJSON *saved, const cJSON *stored)
{
    if (!is_same_run(json_get(saved, "job"), json_get(stored, "job")))
        return false;
    if (document_has_scope(saved, SCOPE_STEPS))
        return is_open(stored) && progress_is(saved, PROGRESS_RUNNING);
    return !is_sampled(stored) || progress_is(saved, PROGRESS_RUNNING) ||
           progress_is(saved, PROGRESS_BETWEEN_STEPS);
}

/* Another user's directory might say anything and lead anywhere, so it is only pointed to. */
static void prefer_directory(const struct lookup *lookup, const char *path, struct report *report)
{
    const cJSON *stored = report->document;
    struct stat status;
    if (!json_get(stored, "figure_sources") || (is_sampled(stored) && !is_open(stored)) ||
        lookup->run > 0 || lstat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return;
    if (status.st_uid != geteuid()) {
        if (is_open(stored) && json_get_figure(json_get(stored, "job"), "uid") == status.st_uid)
            document_note(report->document,
                          "Its user's own files may have live figures: \"nomad job %s\".", path);
        return;
    }
    struct errtext ignored;
    cJSON *saved = saved_read(path, 0, lookup->asks_slurm, &ignored);
    if (!says_more(saved, stored)) {
        cJSON_Delete(saved);
        return;
    }
    report_clear(report);
    report->document = saved;
}

/* The cluster of a job that was read from a path, if --cluster asked for another. */
static const char *other_cluster(const struct lookup *lookup, const struct report *report)
{
    const char *cluster = json_get_text(json_get(report->document, "job"), "cluster");
    return lookup->filter.cluster && !same(cluster, lookup->filter.cluster) ? cluster : NULL;
}

/* Adds to err, which says why the database did not have the job. */
static enum found from_directory_here(const struct lookup *lookup, const char *path,
                                      struct report *report, struct errtext *err)
{
    const char *folder = is_directory(path) ? path : lookup->name;
    if (!is_directory(folder)) {
        errtext_set(err, "%s (and there is no %s/ here)", err->text, path);
        return FOUND_NOTHING;
    }
    const struct errtext not_stored = *err;
    if (from_path(lookup, folder, report, err) != 0)
        return FOUND_TROUBLE;
    const char *cluster = other_cluster(lookup, report);
    if (!cluster)
        return FOUND_IT;
    errtext_set(err, "%s (and %s/ here is of cluster %.64s)", not_stored.text, folder, cluster);
    report_clear(report);
    return FOUND_NOTHING;
}

/* err comes with why the database did not have it. */
static int from_slurm(const struct lookup *lookup, bool has_database, struct report *report,
                      struct errtext *err)
{
    struct settings settings;
    struct errtext why;
    if (settings_load(&settings, &lookup->flags, err) != 0)
        return -1;
    struct store *store = asked_store(&settings, lookup->name, lookup->filter.cluster, &why);
    const enum found found =
        store ? from_store(store, lookup, NOTE_ASKED, report, &why) : FOUND_NOTHING;
    const bool answered = store != NULL;
    store_close(store);
    if (found == FOUND_IT && report->job && has_database &&
        question_is_needed(&settings, &lookup->flags))
        history_add_served(report->document, report->job, &settings);
    else if (found == FOUND_IT && report->job)
        history_add_own(report->document, report->job, &lookup->flags,
                        clock_now() + HISTORY_SECONDS);
    if (found != FOUND_NOTHING)
        return found == FOUND_IT ? 0 : errtext_set(err, "%s", why.text);
    if (has_database || geteuid() == 0)
        return errtext_set(err, "%s; %s", err->text,
                           answered ? "sacct knows no such job" : why.text);
    if (answered)
        return errtext_set(
            err,
            "sacct knows no job %.48s; a new one takes a few seconds to show, and the "
            "site may hide other users' or have purged old ones",
            lookup->name);
    return errtext_set(
        err,
        "cannot ask for job %.48s: %s. Try a login node, or name the job's directory, or "
        "ask an admin to look it up; %s",
        lookup->name, why.text, err->text);
}

static int find_id(const struct lookup *lookup, struct report *report, struct errtext *err)
{
    const char *id = lookup->name;
    char path[128];
    snprintf(path, sizeof(path), "nomad-%s", id);
    char *underscore = strchr(path, '_');
    if (underscore)
        *underscore = '/';
    const struct search search = lookup_stored(lookup, report, err);
    const enum found found = search.found;
    if (lookup->flags.database || visitor_of_process())
        return found == FOUND_IT ? 0 : -1;
    if (found == FOUND_IT) {
        prefer_directory(lookup, path, report);
        return 0;
    }
    report_clear(report);
    const enum found here = from_directory_here(lookup, path, report, err);
    if (here != FOUND_NOTHING)
        return here == FOUND_IT ? 0 : -1;
    if (found == FOUND_TROUBLE || !lookup->asks_slurm || after_prefix(id, "run-"))
        return -1;
    return from_slurm(lookup, search.has_database, report, err);
}

int lookup_report(const struct lookup *lookup, struct report *report, struct errtext *err)
{
    const char *id = lookup->name;
    if (after_prefix(id, LOOKUP_TAG_PREFIX))
        return find_tag(lookup, id + strlen(LOOKUP_TAG_PREFIX), report, err);
    const char *digits = after_prefix(id, "run-") ? after_prefix(id, "run-") : id;
    struct jobid range;
    /* The server's directories are not its visitor's. */
    if (visitor_of_process() || !digits[strspn(digits, "0123456789_+")] ||
        (jobid_parse(&range, id) && range.form == JOBID_RANGE))
        return find_id(lookup, report, err);
    if (from_path(lookup, id, report, err) != 0)
        return -1;
    /* In a comparison, --cluster may be meant for the other job. */
    const char *cluster = lookup->is_compared ? NULL : other_cluster(lookup, report);
    return cluster ? errtext_set(err, "%s is of cluster %.64s, not %.64s", id, cluster,
                                 lookup->filter.cluster)
                   : 0;
}
