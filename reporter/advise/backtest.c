#include "config.h"

#include "reporter/advise/backtest.h"

#include "common/files.h"
#include "reporter/advise/replay.h"
#include "reporter/render/csv.h"

#include <errno.h>

struct answer {
    const struct rerun *run;
    double seconds, bytes;
};

struct answers {
    const struct rerun *runs;
    struct answer *list; /* one for each run */
};

struct score {
    double lowered, raised, judged, fitted;
    double requested, advised; /* summed over all jobs */
};

static void answer_run(void *context, const struct rerun *run, const struct knowledge *knowledge)
{
    struct answers *answers = context;
    answers->list[run - answers->runs] = (struct answer){run, rule_for_time(run, knowledge).advised,
                                                         rule_for_memory(run, knowledge).advised};
}

static int compare_answers(const void *left, const void *right)
{
    const struct rerun *a = ((const struct answer *)left)->run;
    const struct rerun *b = ((const struct answer *)right)->run;
    return (a->run_id > b->run_id) - (a->run_id < b->run_id);
}

static int write_csv(const char *path, const struct answer *list, size_t count, struct errtext *err)
{
    FILE *out = fopen(path, "we");
    if (!out)
        return errtext_set(err, "cannot write %s: %s", path, strerror(errno));
    fputs("job_id,time_seconds,memory_bytes\n", out);
    for (size_t i = 0; i < count; i++) {
        csv_put_text(out, list[i].run->job_id);
        fputc(',', out);
        csv_put_figure(out, list[i].seconds);
        fputc(',', out);
        csv_put_figure(out, list[i].bytes);
        fputc('\n', out);
    }
    if (files_finish(out, path) != 0)
        return errtext_set(err, "cannot write %s: %s", path, strerror(errno));
    return 0;
}

static void count(struct score *score, double requested, double advised, double used, bool killed)
{
    score->requested = add_known(score->requested, requested);
    score->advised = add_known(score->advised, known_or(advised, requested));
    score->raised += advised > requested;
    if (!(advised < requested))
        return;
    score->lowered++;
    score->judged += killed || known(used);
    score->fitted += !killed && used <= advised;
}

static void add_score(cJSON *document, const char *key, const struct score *score)
{
    cJSON *object = json_object_at(document, key);
    json_add_figure(object, "lowered", score->lowered);
    json_add_figure(object, "raised", score->raised);
    json_add_figure(object, "judged", score->judged);
    json_add_figure(object, "fitted", score->fitted);
    json_add_figure(object, "fitted_share", ratio(score->fitted, score->judged));
    json_add_figure(object, "saved_share", 1 - ratio(score->advised, score->requested));
}

static cJSON *document_of(const struct answer *list, size_t jobs)
{
    struct score time = {0}, memory = {0};
    for (size_t i = 0; i < jobs; i++) {
        const struct rerun *run = list[i].run;
        const bool ran =
            run->ending != RERUN_UNFINISHED && (known(run->start_time) || run->wall_seconds > 0);
        count(&time, run->limit_seconds, list[i].seconds, ran ? run->wall_seconds : UNKNOWN,
              run->ending == RERUN_TIMEOUT);
        count(&memory, run->requested_bytes, list[i].bytes, ran ? run->peak_bytes : UNKNOWN,
              run->ending == RERUN_OOM);
    }
    cJSON *document = cJSON_CreateObject();
    json_add_figure(document, "format", 1);
    json_add_figure(document, "jobs", (double)jobs);
    add_score(document, "time", &time);
    add_score(document, "memory", &memory);
    return document;
}

cJSON *backtest_run(struct store *store, const char *path, struct errtext *err)
{
    struct reruns reruns;
    if (reruns_load_all(store, &reruns, err) != 0)
        return NULL;
    cJSON *document = NULL;
    struct answers answers = {reruns.runs, calloc(reruns.count + 1, sizeof(struct answer))};
    errtext_set(err, "cannot replay the jobs: out of memory");
    for (size_t i = 0; answers.list && i < reruns.count; i++)
        answers.list[i] = (struct answer){&reruns.runs[i], UNKNOWN, UNKNOWN};
    if (answers.list && replay_submissions(&reruns, answer_run, &answers) == 0) {
        qsort(answers.list, reruns.count, sizeof(*answers.list), compare_answers);
        if (write_csv(path, answers.list, reruns.count, err) == 0)
            document = document_of(answers.list, reruns.count);
    }
    free(answers.list);
    reruns_clear(&reruns);
    return document;
}
