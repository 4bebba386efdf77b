#include "config.h"

#include "common/settings.h"
#include "common/text.h"
#include "common/visitor.h"
#include "reporter/usage/read/calendar.h"
#include "reporter/usage/read/coverage.h"
#include "reporter/usage/read/intake.h"
#include "sql/usage/job_rows.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

struct errtext reading_list_clusters(const struct textset *clusters)
{
    struct errtext list = {""};
    for (size_t i = 0; i < clusters->count; i++)
        errtext_set(&list, "%s%s%s", list.text,
                    i == 0                    ? ""
                    : i + 1 < clusters->count ? ", "
                                              : " and ",
                    clusters->texts[i]);
    return list;
}

static void note_cluster(void *clusters, const char *name)
{
    textset_add(clusters, name, strlen(name), 0);
}

static int open_store(struct reading *reading, const char *path, struct errtext *err)
{
    struct store *store = store_open(path, STORE_READ, err);
    if (!store)
        return -1;
    if (!store_shows_all_users(store)) {
        store_close(store);
        return errtext_set(err, "only root and the owner of %s may report on everyone's jobs in it",
                           path);
    }
    reading->store = store;
    return store_visit_clusters(store, note_cluster, &reading->stored_clusters, err);
}

/* An export can do without a database, unless one was asked for. */
static int open_database(struct reading *reading, struct errtext *err)
{
    const struct usage_request *request = reading->request;
    struct settings settings;
    if (settings_load(&settings, &(struct settings_flags){.database = request->database}, err) != 0)
        return -1;
    const bool is_optional = request->export_count > 0 && !request->database;
    if (!request->database && access(settings.database, F_OK) != 0 && errno == ENOENT)
        return is_optional ? 0
                           : errtext_set(err,
                                         "there is no database at %s; name one with --db, or an "
                                         "export of Slurm's jobs with --sacct",
                                         settings.database);
    if (open_store(reading, settings.database, err) == 0)
        return 0;
    if (!is_optional || reading->store)
        return -1;
    text_complain("going on without the database: %s", err->text);
    return 0;
}

static int check_stored_cluster(const struct reading *reading, const char *cluster,
                                struct errtext *err)
{
    const struct textset *stored = &reading->stored_clusters;
    if (!cluster && stored->count > 1)
        return errtext_set(err, "the database has the clusters %s; choose one%s",
                           reading_list_clusters(stored).text, visitor_hint(" with --cluster"));
    if (!cluster || stored->count == 0 ||
        textset_find(stored, cluster, strlen(cluster)) != USAGE_NONE)
        return 0;
    errtext_set(err, "the database has nothing of the cluster %s; it has %s", cluster,
                reading_list_clusters(stored).text);
    if (reading->request->export_count == 0)
        return -1;
    text_complain("%s", err->text);
    return 0;
}

int reading_choose_cluster(struct reading *reading, const char *named, struct errtext *err)
{
    const struct usage_request *request = reading->request;
    const char *cluster = request->cluster ? request->cluster : named;
    if (check_stored_cluster(reading, cluster, err) != 0)
        return -1;
    if (!cluster && reading->stored_clusters.count == 1)
        cluster = reading->stored_clusters.texts[0];
    if (usage_config_read(&reading->config, request->report_toml, cluster, err) != 0)
        return -1;
    cluster = cluster ? cluster : reading->config.cluster;
    reading->cluster = strdup(cluster ? cluster : "");
    if (!reading->cluster)
        return errtext_set(err, "out of memory");
    struct usage_data *data = &reading->data;
    snprintf(data->cluster.text, sizeof(data->cluster.text), "%s", reading->cluster);
    text_repair(data->cluster.text);
    data->capacity = reading->config.capacity;
    data->families = families_labels(reading->config.families);
    data->gpu_families = families_labels(reading->config.gpu_families);
    return 0;
}

static int read_runs(struct reading *reading, struct ledger *ledger, struct errtext *err)
{
    const bool from_exports = reading->request->export_count > 0;
    if ((from_exports ? intake_exports(ledger, err) : intake_stored_runs(ledger, err)) != 0 ||
        usage_config_check_matches(&reading->config, err) != 0)
        return -1;
    ledger_settle(ledger);
    if ((reading->store && intake_stored_use(ledger, err) != 0) ||
        sampled_nodes_read(&reading->sampled, reading->store, reading->cluster,
                           reading->data.period, err) != 0)
        return -1;
    struct sieve_notes notes = {0};
    if (ledger->failed || !names_are_complete(reading->names) || !sieve_runs(ledger, &notes))
        return ledger->has_too_many_nodes
                   ? errtext_set(err, "the period's jobs name over %d nodes", LEDGER_MAX_NODES)
                   : errtext_set(err, "out of memory");
    coverage_describe(ledger, &notes);
    return 0;
}

int reading_begin(struct reading *reading, const struct usage_request *request, struct errtext *err)
{
    *reading = (struct reading){
        .request = request,
        .names = names_create(),
        .data.period = request->period,
        .data.now = (double)time(NULL),
    };
    if (!reading->names || !calendar_list_months(&reading->data))
        return errtext_set(err, "out of memory");
    if (open_database(reading, err) != 0)
        return -1;
    struct ledger ledger;
    ledger_begin(&ledger, reading);
    const int result = read_runs(reading, &ledger, err);
    ledger_clear(&ledger);
    return result;
}

int reading_finish(struct reading *reading, struct errtext *err)
{
    return reading_add_user_map(reading, err) == 0 ? reading_add_samples(reading, err) : -1;
}

void reading_clear(struct reading *reading)
{
    struct usage_data *data = &reading->data;
    reading_clear_samples(data);
    reading_clear_user_map(data);
    for (size_t i = 0; i < data->placement_count; i++)
        free((void *)data->placements[i].ranges);
    free(data->placements);
    free(data->months);
    free(data->classes);
    free(data->nodes);
    free(data->runs);
    free(data->sampled_runs);
    free(data->people);
    free(data->all_core_hours);
    free(reading->sampled_run_ids);
    free(reading->person_names);
    free(reading->cluster);
    sampled_nodes_clear(&reading->sampled);
    textset_clear(&reading->stored_clusters);
    names_destroy(reading->names);
    store_close(reading->store);
    usage_config_clear(&reading->config);
}
