#include "config.h"

#include "reporter/usage/read/calendar.h"
#include "reporter/usage/read/ledger.h"

#define PART_OF_RANGE UINT32_MAX
#define FIRST_COMPONENT (UINT32_C(1) << 31)

void ledger_begin(struct ledger *ledger, struct reading *reading)
{
    const struct usage_data *data = &reading->data;
    *ledger = (struct ledger){
        .reading = reading,
        .year_before = {calendar_years_on(data->period.from, -1),
                        calendar_years_on(data->period.to, -1)},
        .months = {data->months[0].span.from, data->months[data->month_count - 1].span.to},
        .first_time = INFINITY,
        .first_end = INFINITY,
        .last_time = -INFINITY,
        .first_gpus_held = INFINITY,
        .first_gpus_asked = INFINITY,
    };
}

void ledger_clear(struct ledger *ledger)
{
    free(ledger->entries);
    free(ledger->strays);
    free(ledger->records);
    textset_clear(&ledger->node_lists);
    textset_clear(&ledger->partitions);
}

static uint32_t take_number(const char **text)
{
    uint32_t number = 0;
    for (; **text >= '0' && **text <= '9'; ++*text)
        number = number * 10 + (uint32_t)(**text - '0');
    return number;
}

struct ledger_id ledger_id_of(const struct sacct_job *job)
{
    const char *shown = job->job_id ? job->job_id : job->raw_id;
    struct ledger_id id = {.base = take_number(&shown)};
    const char mark = *shown++;
    if (mark == '_' && *shown == '[')
        id.part = PART_OF_RANGE;
    else if (mark == '_' || mark == '+')
        id.part = take_number(&shown) + (mark == '+' ? FIRST_COMPONENT : 1);
    /* The database has 15_3 for a raw id that it was not told. */
    const char *rest = job->raw_id;
    const uint32_t raw = rest ? take_number(&rest) : 0;
    /* The tasks that still wait keep the array's own id. */
    id.raw = rest && !*rest ? raw : id.part == 0 || id.part == PART_OF_RANGE ? id.base : 0;
    return id;
}

static enum usage_state state_of(const char *word)
{
    static const struct {
        const char *word;
        enum usage_state state;
    } states[] = {
        {"COMPLETED", STATE_COMPLETED}, {"FAILED", STATE_FAILED},
        {"CANCELLED", STATE_CANCELLED}, {"TIMEOUT", STATE_TIMEOUT},
        {"NODE_FAIL", STATE_NODE_FAIL}, {"OUT_OF_MEMORY", STATE_OUT_OF_MEMORY},
        {"PREEMPTED", STATE_PREEMPTED}, {"REQUEUED", STATE_REQUEUED},
        {"UNKNOWN", STATE_UNKNOWN},
    };
    for (size_t i = 0; word && i < ARRAY_SIZE(states); i++) {
        if (*word == *states[i].word && same(word, states[i].word))
            return states[i].state;
    }
    return !word ? STATE_UNKNOWN : sacct_is_unfinished(word) ? STATE_RUNNING : STATE_OTHER;
}

static enum usage_answer is_in_home(const char *directory)
{
    if (!directory)
        return ANSWER_NOT_RECORDED;
    const char *rest = after_prefix(directory, "/home");
    return rest && (!*rest || *rest == '/') ? ANSWER_YES : ANSWER_NO;
}

/* Returns its number in set, or USAGE_NONE for NULL. */
static int32_t keep_text(struct ledger *ledger, struct textset *set, const char *text)
{
    const int32_t number = text ? textset_add(set, text, strlen(text), 0) : USAGE_NONE;
    ledger->failed |= text && number == USAGE_NONE;
    return number;
}

/* A job that waits may name several. */
static int32_t keep_partition(struct ledger *ledger, const char *list)
{
    const size_t known_before = ledger->partitions.count;
    const int32_t number = keep_text(ledger, &ledger->partitions, list);
    if (ledger->partitions.count == known_before)
        return number;
    char *copy = strdup(list);
    ledger->failed |= !copy;
    for (char *rest = copy; rest;)
        names_add(ledger->reading->names, NAME_PARTITION, strsep(&rest, ","));
    free(copy);
    return number;
}

/* Returns the user's number. */
static int32_t add_names(struct names *names, const struct sacct_job *job)
{
    names_add(names, NAME_GROUP, job->group);
    names_add(names, NAME_ACCOUNT, job->account);
    names_add_job(names, job->name);
    names_add_path(names, job->work_dir);
    return names_add(names, NAME_USER, job->user);
}

static void take_times(struct ledger_entry *entry, const struct sacct_job *job)
{
    const double length = known_or(job->wall_seconds, job->end_time - job->start_time);
    struct usage_run *run = &entry->run;
    entry->has_length = length >= 0 && length <= UINT32_MAX;
    run->elapsed = entry->has_length ? (uint32_t)length : 0;
    run->submit = job->submit_time;
    run->start = job->start_time;
    run->end = job->end_time;
    if (known(run->start) && !(run->end >= run->start))
        run->end = run->start + run->elapsed;
}

static void lower(double *least, double value)
{
    if (value < *least)
        *least = value;
}

static void note_record(struct ledger *ledger, const struct sacct_job *job,
                        const struct ledger_entry *entry)
{
    const struct usage_run *run = &entry->run;
    ledger->seen++;
    ledger->fields_seen |=
        known(run->start) << FIELD_START | entry->has_length << FIELD_LENGTH |
        (job->user != NULL) << FIELD_USER | known(run->submit) << FIELD_SUBMIT |
        (known(job->cpus) && entry->has_length) << FIELD_CPUS |
        (job->node_list != NULL) << FIELD_NODES | (job->partition != NULL) << FIELD_PARTITION |
        (run->state != STATE_UNKNOWN) << FIELD_STATE | known(job->limit_seconds) << FIELD_LIMIT |
        (job->work_dir != NULL) << FIELD_WORK_DIR | (job->name || job->work_dir) << FIELD_NAME |
        (known(job->gpus) || known(job->gpus_requested)) << FIELD_GPUS |
        known(job->memory_requested_bytes) << FIELD_MEMORY_REQUESTED;
    if (!known(run->start))
        return;
    lower(&ledger->first_time, run->start);
    lower(&ledger->first_end, run->end);
    if (run->end > ledger->last_time)
        ledger->last_time = run->end;
    if (job->gpus > 0)
        lower(&ledger->first_gpus_held, run->start);
    else if (!known(job->gpus) && job->gpus_requested > 0)
        lower(&ledger->first_gpus_asked, run->start);
}

static bool touches(const struct usage_run *run, struct usage_span span)
{
    return run->start < span.to && run->end >= span.from;
}

/* One that ended before the period is kept while an older record of it could pass for waiting. */
static bool may_matter(const struct ledger *ledger, const struct usage_run *run)
{
    const struct usage_span period = ledger->reading->data.period;
    if (touches(run, ledger->months) || touches(run, ledger->year_before))
        return true;
    return known_or(run->submit, run->end) < period.to &&
           (run->submit >= period.from - LEDGER_WAIT_SECONDS || run->end >= period.from);
}

static void add_strays(struct ledger *ledger, const struct sacct_job *job)
{
    for (const struct sacct_step *step = job->steps; step < job->steps + job->step_count; step++) {
        if (!known(step->use.memory_peak_bytes))
            continue;
        struct stray_step *strays = with_room(ledger->strays, ledger->stray_count, sizeof(*strays));
        ledger->failed |= !strays;
        if (!strays)
            return;
        ledger->strays = strays;
        strays[ledger->stray_count++] = (struct stray_step){
            ledger_id_of(job), (float)step->use.memory_peak_bytes, step->start_time};
    }
}

static void take_figures(struct ledger_entry *entry, const struct sacct_job *job)
{
    struct usage_run *run = &entry->run;
    run->cpu_seconds = job->use.cpu_seconds;
    run->memory_requested_bytes = (float)job->memory_requested_bytes;
    run->memory_peak_bytes = (float)job->use.memory_peak_bytes;
    run->cpus = run->measured_cpus = (float)job->cpus;
    run->gpus = (float)known_or(job->gpus, job->gpus_requested);
    run->unlimited = !known(job->limit_seconds) ? ANSWER_NOT_RECORDED
                     : job->limit_seconds == 0  ? ANSWER_YES
                                                : ANSWER_NO;
    run->in_home = is_in_home(job->work_dir);
    entry->has_allocation = known(job->gpus);
    entry->node_count = job->nodes > 0 && job->nodes <= UINT16_MAX ? (uint16_t)job->nodes : 0;
    entry->is_unfinished = run->state == STATE_RUNNING;
    entry->is_pending = entry->is_unfinished && same(job->state, "PENDING");
    entry->whole_minutes = job->whole_minutes;
}

void ledger_add(struct ledger *ledger, const struct sacct_job *job)
{
    if (job->steps_only) {
        add_strays(ledger, job);
        return;
    }
    struct ledger_entry entry = {.run.state = state_of(job->state)};
    take_times(&entry, job);
    note_record(ledger, job, &entry);
    entry.run.person = add_names(ledger->reading->names, job);
    entry.partition = keep_partition(ledger, job->partition);
    const bool is_undated = !known(job->start_time) && known(job->wall_seconds);
    ledger->undated += is_undated;
    if (is_undated || !may_matter(ledger, &entry.run))
        return;
    take_figures(&entry, job);
    entry.id = ledger_id_of(job);
    ledger->lacks_raw_ids |= !entry.id.raw;
    entry.run.placement = (uint32_t)keep_text(ledger, &ledger->node_lists, job->node_list);
    const struct usage_config *config = &ledger->reading->config;
    entry.run.family = (int16_t)families_match(config->families, job->name, job->work_dir);
    entry.run.gpu_family =
        (int16_t)(entry.run.gpus > 0 && config->gpu_families != config->families
                      ? families_match(config->gpu_families, job->name, job->work_dir)
                  : entry.run.gpus > 0 ? entry.run.family
                                       : USAGE_NONE);
    struct ledger_entry *entries = with_room(ledger->entries, ledger->count, sizeof(*entries));
    ledger->failed |= !entries;
    if (!entries)
        return;
    ledger->entries = entries;
    entries[ledger->count++] = entry;
}
