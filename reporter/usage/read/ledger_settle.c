/* ledger_settle.c - puts the ledger in order, joins the records of one run, and finds a run. */
#include "config.h"

#include "reporter/usage/read/ledger.h"

/* How far a node's clock may be from the controller's. */
#define CLOCK_SLACK 10.0

static uint64_t key_of(const struct ledger *ledger, struct ledger_id id)
{
    return id.raw && !ledger->lacks_raw_ids ? (uint64_t)id.raw << 32
                                            : (uint64_t)id.base << 32 | id.part;
}

/* Every entry has one of these times. */
static double first_moment(const struct usage_run *run)
{
    return known_or(run->start < run->submit ? run->start : run->submit,
                    known_or(run->start, run->end));
}

/* How late in its run's life a record was made. */
static double lateness(const struct ledger_entry *entry)
{
    const int stage = entry->is_pending                   ? 0
                      : entry->is_unfinished              ? 1
                      : entry->run.state == STATE_UNKNOWN ? 2
                                                          : 3;
    return (stage * 0x1p32 + entry->run.elapsed) * 2 + !entry->whole_minutes;
}

static int compare_entries(const void *left, const void *right, void *ledger)
{
    const struct ledger_entry *a = left, *b = right;
    const uint64_t a_key = key_of(ledger, a->id), b_key = key_of(ledger, b->id);
    if (a_key != b_key)
        return a_key < b_key ? -1 : 1;
    double difference = first_moment(&a->run) - first_moment(&b->run);
    if (difference == 0)
        difference = lateness(a) - lateness(b);
    return (difference > 0) - (difference < 0);
}

/* As an import tells them: by the first time that both have. Where one has lost its seconds, two
 * attempts in one minute differ by their length. */
static bool are_one_run(const struct ledger_entry *a, const struct ledger_entry *b)
{
    const double times[][2] = {
        {a->run.submit, b->run.submit}, {a->run.start, b->run.start}, {a->run.end, b->run.end}};
    for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
        if (!known(times[i][0] - times[i][1]))
            continue;
        if (!a->whole_minutes && !b->whole_minutes)
            return times[i][0] == times[i][1];
        return floor(times[i][0] / 60) == floor(times[i][1] / 60) &&
               (a->is_unfinished || b->is_unfinished || !a->has_length || !b->has_length ||
                a->run.elapsed == b->run.elapsed);
    }
    return false;
}

#define FILL(field, lacking) (entry->field = (lacking) ? other->field : entry->field)

/* An export with fewer columns erases nothing. */
static void fill_gaps(struct ledger_entry *entry, const struct ledger_entry *other)
{
    struct usage_run *run = &entry->run;
    FILL(run.submit, !known(run->submit));
    FILL(run.cpu_seconds, !known(run->cpu_seconds));
    FILL(run.memory_requested_bytes, !known(run->memory_requested_bytes));
    run->memory_peak_bytes = fmaxf(run->memory_peak_bytes, other->run.memory_peak_bytes);
    FILL(run.cpus, !known(run->cpus));
    run->measured_cpus = run->cpus;
    FILL(run.gpus, !entry->has_allocation && known(other->run.gpus));
    FILL(has_allocation, !entry->has_allocation);
    FILL(run.person, run->person == USAGE_NONE);
    FILL(run.placement, run->placement == (uint32_t)USAGE_NONE);
    FILL(run.family, run->family == USAGE_NONE);
    FILL(run.gpu_family, run->gpu_family == USAGE_NONE);
    FILL(run.unlimited, run->unlimited == ANSWER_NOT_RECORDED);
    FILL(run.in_home, run->in_home == ANSWER_NOT_RECORDED);
    FILL(partition, entry->partition == USAGE_NONE);
    FILL(node_count, !entry->node_count);
}

static void join(struct ledger_entry *kept, const struct ledger_entry *repeat)
{
    const bool is_later = lateness(repeat) >= lateness(kept);
    const struct ledger_entry earlier = is_later ? *kept : *repeat;
    if (is_later)
        *kept = *repeat;
    fill_gaps(kept, &earlier);
}

static struct ledger_entry *find(const struct ledger *ledger, struct ledger_id id, double time)
{
    const uint64_t key = key_of(ledger, id);
    size_t low = 0, high = ledger->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        const struct ledger_entry *entry = &ledger->entries[middle];
        const uint64_t its_key = key_of(ledger, entry->id);
        if (its_key < key || (its_key == key && !(first_moment(&entry->run) > time + CLOCK_SLACK)))
            low = middle + 1;
        else
            high = middle;
    }
    /* The slack may reach into the next attempt. */
    struct ledger_entry *found = NULL;
    for (size_t back = 1; back <= 2 && back <= low; back++) {
        struct ledger_entry *entry = &ledger->entries[low - back];
        const double slack = entry->whole_minutes ? 60 : CLOCK_SLACK;
        if (key_of(ledger, entry->id) == key && known(entry->run.start) &&
            !(time > entry->run.end + slack) && (!found || found->run.start > time))
            found = entry;
    }
    return found;
}

struct ledger_entry *ledger_find(const struct ledger *ledger, const struct sacct_job *job,
                                 double time)
{
    return find(ledger, ledger_id_of(job), time);
}

static void place_strays(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->stray_count; i++) {
        const struct stray_step *step = &ledger->strays[i];
        struct ledger_entry *entry = find(ledger, step->id, step->start);
        if (entry && !entry->is_unfinished)
            entry->run.memory_peak_bytes =
                fmaxf(entry->run.memory_peak_bytes, step->memory_peak_bytes);
    }
}

static bool is_sorted(struct ledger *ledger)
{
    for (size_t i = 1; i < ledger->count; i++) {
        if (compare_entries(&ledger->entries[i - 1], &ledger->entries[i], ledger) > 0)
            return false;
    }
    return true;
}

void ledger_settle(struct ledger *ledger)
{
    struct ledger_entry *entries = ledger->entries;
    struct usage_data *data = &ledger->reading->data;
    /* Without the column, nothing tells a job that ran from one that never started. */
    if (ledger->missing_columns & ~ledger->fields_seen & 1U << FIELD_START)
        ledger->count = 0;
    if (!is_sorted(ledger))
        qsort_r(entries, ledger->count, sizeof(*entries), compare_entries, ledger);
    size_t kept = 0;
    for (const struct ledger_entry *entry = entries; entry < entries + ledger->count; entry++) {
        struct ledger_entry *last = kept ? &entries[kept - 1] : NULL;
        if (last && key_of(ledger, last->id) == key_of(ledger, entry->id) &&
            are_one_run(last, entry)) {
            join(last, entry);
            data->set_aside.repeated += ledger_belongs(last, data->period);
        } else if (entry != &entries[kept++]) {
            entries[kept - 1] = *entry;
        }
    }
    ledger->count = kept;
    place_strays(ledger);
}

bool ledger_belongs(const struct ledger_entry *entry, struct usage_span span)
{
    const struct usage_run *run = &entry->run;
    if (run->submit >= span.from && run->submit < span.to)
        return true;
    if (known(run->start))
        return first_moment(run) < span.to && (run->end > span.from || run->start >= span.from);
    if (known(run->end))
        return first_moment(run) < span.to && run->end > span.from;
    return entry->is_pending && run->submit < span.to &&
           run->submit >= span.from - LEDGER_WAIT_SECONDS;
}
