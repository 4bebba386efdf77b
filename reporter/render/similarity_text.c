#include "config.h"

#include "common/errtext.h"
#include "common/text.h"
#include "reporter/analysis/centres.h"
#include "reporter/render/grid.h"
#include "reporter/render/similarity_text.h"
#include "reporter/render/words.h"

static double feature_of(const cJSON *job, enum feature feature)
{
    return json_get_figure(json_get(job, "features"), feature_kinds[feature].key);
}

static struct label figure(const char *format, double value)
{
    struct label label = {"-"};
    if (known(value))
        strfromd(label.text, sizeof(label.text), format, value);
    return label;
}

static struct label hours_of(const cJSON *object)
{
    const double hours = json_get_figure(object, "core_hours");
    return figure(hours < 10 ? "%.2f" : "%.0f", hours);
}

static struct label jobs_searched(const cJSON *document)
{
    const bool own = same(json_get_text(document, "scope"), "own");
    return units_label("%.28s%s",
                       units_count(json_get_figure(document, "jobs"), "finished job").text,
                       own ? " of yours" : "");
}

static void print_age(const struct page *page, const cJSON *document)
{
    const double time = json_get_figure(document, "analyzed");
    fputc('\n', page->out);
    if (known(time))
        page_paragraph(page, "", "Jobs were last analysed at %s.", words_moment(time).text);
    else
        page_paragraph(page, "", "The analysis is not complete, so jobs may be missing.");
}

/* Another Slurm cluster's id would be taken for one of ours. */
static struct errtext id_beside(const cJSON *job, const cJSON *own)
{
    struct errtext id;
    const char *cluster = json_get_text(job, "cluster");
    const bool differs = cluster && !same(cluster, json_get_text(own, "cluster"));
    errtext_set(&id, "%s%s%s", words_or(job, "id", "-"), differs ? " on " : "",
                differs ? cluster : "");
    return id;
}

static void print_neighbours(const struct page *page, const cJSON *own, const cJSON *first)
{
    static const struct grid_column columns[] = {
        {.title = "JOB"},          {"NAME", .shrinks = true},
        {"USER", .shrinks = true}, {"DISTANCE", .right = true},
        {"TIME", .right = true},   {"HEALTH", .right = true},
        {.title = "ENDED"}};
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    for (const cJSON *job = first; job; job = job->next)
        grid_add_row(grid,
                     (const char *[]){id_beside(job, own).text, json_get_text(job, "name"),
                                      json_get_text(job, "user"),
                                      figure("%.3f", json_get_figure(job, "distance")).text,
                                      units_duration(feature_of(job, FEATURE_RUNTIME)).text,
                                      figure("%.0f", 100 * feature_of(job, FEATURE_HEALTH)).text,
                                      words_state(words_or(job, "state", "UNKNOWN")).text});
    grid_finish_apart(grid, page);
}

static bool is_alike(const cJSON *job, enum feature feature)
{
    const cJSON *key = json_first(job, "alike");
    while (key && !same(key->valuestring, feature_kinds[feature].key))
        key = key->next;
    return key != NULL;
}

static void print_likeness(const struct page *page, const cJSON *own, const cJSON *first)
{
    static const struct grid_column columns[] = {{.title = "FEATURE"},
                                                 {.title = "THIS JOB"},
                                                 {.title = "THE NEAREST"},
                                                 {"ALIKE", .right = true}};
    struct grid *grid = grid_create(columns, ARRAY_SIZE(columns));
    for (int feature = FIRST_COMPARED; feature < FEATURE_COUNT; feature++) {
        if (!known(feature_of(own, feature)))
            continue;
        double least = UNKNOWN, most = UNKNOWN;
        int alike = 0, measured = 0;
        for (const cJSON *job = first; job; job = job->next) {
            least = fmin(least, feature_of(job, feature));
            most = fmax(most, feature_of(job, feature));
            measured += known(feature_of(job, feature));
            alike += is_alike(job, feature);
        }
        const struct label from = feature_label(feature, least), to = feature_label(feature, most);
        const bool varies = !same(from.text, to.text);
        const char *joint = feature_kinds[feature].unit == AS_FLAG ? " or " : " to ";
        char range[96], count[32];
        snprintf(range, sizeof(range), "%s%s%s", measured ? from.text : "not measured",
                 varies ? joint : "", varies ? to.text : "");
        snprintf(count, sizeof(count), "%d of %d", alike, measured);
        grid_add_row(grid, (const char *[]){feature_kinds[feature].title,
                                            feature_label(feature, feature_of(own, feature)).text,
                                            range, measured ? count : NULL});
    }
    grid_finish_apart(grid, page);
}

static void print_missing(const struct page *page, const cJSON *reasons)
{
    bool told[FEATURE_COUNT] = {0};
    const char *gap = "\n";
    for (int first = FIRST_COMPARED; first < FEATURE_COUNT; first++) {
        const char *reason = json_get_text(reasons, feature_kinds[first].key);
        if (!reason || told[first])
            continue;
        char titles[1024] = "";
        for (int i = first; i < FEATURE_COUNT; i++) {
            if (!same(json_get_text(reasons, feature_kinds[i].key), reason))
                continue;
            told[i] = true;
            text_append(titles, sizeof(titles), ", ", "%s", feature_kinds[i].title);
        }
        fputs(gap, page->out);
        gap = "";
        page_paragraph(page, "  Not measured: ", "%s (%s).", titles, reason);
    }
}

void similarity_text_print_job(const struct page *page, const cJSON *document)
{
    const cJSON *job = json_get(document, "job"), *first = json_first(document, "neighbours");
    const char *name = json_get_text(job, "name");
    page_paragraph(page, "", "Job %s%s%.60s%s %s, with health %.0f/100: %s.",
                   words_or(job, "id", "?"), name ? " \"" : "", name ? name : "", name ? "\"" : "",
                   words_state(words_or(job, "state", "UNKNOWN")).text,
                   100 * feature_of(job, FEATURE_HEALTH), words_or(job, "description", ""));
    if (first) {
        page_paragraph(page, "", "Of the %d nearest among %s, %.0f failed.",
                       cJSON_GetArraySize(json_get(document, "neighbours")),
                       jobs_searched(document).text, json_get_figure(document, "failed_jobs"));
        print_neighbours(page, job, first);
        print_likeness(page, job, first);
        print_missing(page, json_get(document, "not_measured"));
    } else {
        page_paragraph(page, "", "There is no other finished job%s to compare it with.",
                       same(json_get_text(document, "scope"), "own") ? " of yours" : "");
    }
    print_age(page, document);
}

#define HEADINGS "\n      JOBS  CORE-HOURS  FAILED  KIND\n"

static void print_cluster(const struct page *page, const cJSON *cluster, const char *name)
{
    char lead[160];
    snprintf(lead, sizeof(lead), "  %8.0f  %10s  %6s  ", json_get_figure(cluster, "jobs"),
             hours_of(cluster).text, units_percent(json_get_figure(cluster, "failure_rate")).text);
    page_paragraph(page, lead, "%s", name);
}

static void print_misfits(const struct page *page, const cJSON *first)
{
    fputs("\nThe largest that fit none:\n", page->out);
    for (const cJSON *job = first; job; job = job->next)
        page_paragraph(page, "  ", "%s (%s, %s core-hours, %s): %s", words_or(job, "id", "?"),
                       words_or(job, "user", "no user"), hours_of(job).text,
                       words_state(words_or(job, "state", "UNKNOWN")).text,
                       words_or(job, "description", ""));
}

void similarity_text_print_clusters(const struct page *page, const cJSON *document)
{
    const int count = cJSON_GetArraySize(json_get(document, "clusters"));
    const cJSON *misfits = json_get(document, "unclustered");
    if (count > 0)
        page_paragraph(page, "", "%s among %s.", units_count(count, "cluster").text,
                       jobs_searched(document).text);
    else
        page_paragraph(page, "", "No cluster among %s: one takes %d that are alike.",
                       jobs_searched(document).text, CENTRES_MIN_JOBS);
    if (json_get_figure(document, "jobs") > 0)
        fputs(HEADINGS, page->out);
    for (const cJSON *cluster = json_first(document, "clusters"); cluster; cluster = cluster->next)
        print_cluster(page, cluster, words_or(cluster, "name", ""));
    if (json_get_figure(misfits, "jobs") > 0) {
        print_cluster(page, misfits, "those that fit none");
        print_misfits(page, json_first(misfits, "largest"));
    }
    const cJSON *common = json_first(document, "site_clusters");
    if (common)
        fputs("\nAmong everyone's jobs:" HEADINGS, page->out);
    for (; common; common = common->next)
        print_cluster(page, common, words_or(common, "name", ""));
    print_age(page, document);
}
