/* time_spent.c - where the time went, and whether threads fought over too few cores. */
#include "config.h"

#include "common/text.h"
#include "common/units.h"
#include "reporter/aspects/aspect.h"

#define MIN_SHOWN_SECONDS 2.0
#define MIN_SHOWN_SHARE 0.01
#define MIN_CROWDED_SECONDS 5.0
#define MIN_CROWDED_SHARE 0.25

static const struct {
    const char *key, *words, *source;
} states[] = {
    {"running_seconds", "running", "schedstat"},
    {"core_wait_seconds", "waiting for a core", "schedstat"},
    {"io_wait_seconds", "waiting for I/O", "schedstat"},
    {"reclaim_seconds", "reclaiming memory", "pressure"},
    {"asleep_seconds", "asleep", "schedstat"},
};

static void add_states(cJSON *document, const struct job *job)
{
    double nodes = 0;
    for (size_t i = 0; i < job->record_count; i++)
        nodes += aspect_detail(job, i, "time_spent") != NULL;
    if (nodes == 0) {
        cJSON_AddNullToObject(document, "time_spent");
        aspect_explain(document, "time_spent", aspect_why_absent(job, "time_spent"));
        return;
    }
    cJSON *spent = cJSON_AddObjectToObject(document, "time_spent");
    for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
        const double sum = aspect_sum(job, "time_spent", states[i].key);
        json_add_figure(spent, states[i].key, sum / nodes);
        char key[48];
        snprintf(key, sizeof(key), "time_spent.%s", states[i].key);
        if (!known(sum))
            aspect_explain(document, key, aspect_why_absent(job, states[i].source));
    }
    json_add_text(spent, "method",
                  known(json_get_figure(spent, "reclaim_seconds")) ? "pressure and schedstat"
                                                                   : "schedstat and task states");
}

static void add_counts(cJSON *document, const struct job *job)
{
    cJSON *cpu = json_object_at(document, "cpu");
    const double threads = aspect_sum(job, "time_spent", "threads_peak");
    json_add_figure(cpu, "threads_peak", threads);
    if (!known(threads))
        aspect_explain(document, "cpu.threads_peak", aspect_why_absent(job, "time_spent"));
    const double voluntary = aspect_sum(job, "time_spent", "voluntary_switches");
    if (!known(voluntary)) {
        cJSON_AddNullToObject(cpu, "context_switches");
        aspect_explain(document, "cpu.context_switches", "no step's end gave a count");
        return;
    }
    cJSON *switches = cJSON_AddObjectToObject(cpu, "context_switches");
    json_add_figure(switches, "voluntary", voluntary);
    json_add_figure(switches, "involuntary", aspect_sum(job, "time_spent", "involuntary_switches"));
}

static void add_crowding(cJSON *document, const struct job *job)
{
    const cJSON *worst = NULL;
    const char *node = NULL;
    for (size_t i = 0; i < job->record_count; i++) {
        const cJSON *crowding = json_get(aspect_detail(job, i, "time_spent"), "crowding");
        if (json_get_figure(crowding, "seconds") > known_or(json_get_figure(worst, "seconds"), 0)) {
            worst = crowding;
            node = job->records[i]->node.name;
        }
    }
    if (!worst)
        return;
    cJSON *object = json_object_at(json_object_at(document, "time_spent"), "crowding");
    json_add_text(object, "node", node);
    json_add_text(object, "program", json_get_text(worst, "program"));
    static const char *const keys[] = {"seconds", "threads", "cpus", "wait_share"};
    for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
        json_add_figure(object, keys[i], json_get_figure(worst, keys[i]));
    cJSON_AddBoolToObject(object, "threaded", cJSON_IsTrue(json_get(worst, "threaded")));
}

static void add(cJSON *document, const struct job *job)
{
    add_states(document, job);
    add_counts(document, job);
    add_crowding(document, job);
}

static void judge(struct verdicts *verdicts, const cJSON *document)
{
    const cJSON *crowding = json_get(json_get(document, "time_spent"), "crowding");
    const double seconds = json_get_figure(crowding, "seconds");
    const double cpus = round(json_get_figure(crowding, "cpus"));
    const char *program = json_get_text(crowding, "program");
    if (!(seconds >= MIN_CROWDED_SECONDS && cpus >= 1 && program &&
          seconds >= MIN_CROWDED_SHARE * json_get_figure(document, "wall_seconds")))
        return;
    const bool threaded = cJSON_IsTrue(json_get(crowding, "threaded"));
    verdicts_add(verdicts, URGENCY_CAUSE, "too-many-threads",
                 "For %s, about %.0f %s (%.32s) shared %s, and spent %s of that time waiting for "
                 "one. %s",
                 units_duration(seconds).text, json_get_figure(crowding, "threads"),
                 threaded ? "threads" : "processes", program, units_count(cpus, "core").text,
                 units_percent(json_get_figure(crowding, "wait_share")).text,
                 threaded ? "Start one thread for each core of a task, as with "
                            "OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK, or ask for more cores."
                          : "Run no more at a time than it has cores, or ask for more cores.");
}

static void print_line(const struct page *page, const cJSON *document)
{
    const cJSON *spent = json_get(document, "time_spent");
    double sum = 0;
    for (size_t i = 0; i < ARRAY_SIZE(states); i++)
        sum += known_or(json_get_figure(spent, states[i].key), 0);
    if (sum < MIN_SHOWN_SECONDS || !known(json_get_figure(spent, "asleep_seconds")))
        return;
    char line[256] = "";
    for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
        const double share = json_get_figure(spent, states[i].key) / sum;
        if (share >= MIN_SHOWN_SHARE)
            text_append(line, sizeof(line), ", ", "%s %s", units_percent(share).text,
                        states[i].words);
    }
    page_paragraph(page, "  Spent   ", "%s", line);
}

static void print_details(const struct page *page, const cJSON *document)
{
    const cJSON *cpu = json_get(document, "cpu"), *switches = json_get(cpu, "context_switches");
    const double threads = json_get_figure(cpu, "threads_peak");
    if (known(threads) || cJSON_IsObject(switches))
        fputc('\n', page->out);
    if (known(threads))
        page_paragraph(page, "  Threads: ", "%.0f at most", threads);
    if (cJSON_IsObject(switches))
        page_paragraph(page, "  Context switches: ", "%.0f to wait, %.0f forced",
                       json_get_figure(switches, "voluntary"),
                       json_get_figure(switches, "involuntary"));
}

const struct aspect time_spent_aspect = {add, judge, print_line, print_details};
