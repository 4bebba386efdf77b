#include "config.h"

#include "common/dates.h"
#include "reporter/usage/read/partitions.h"
#include "reporter/usage/read/sieve.h"
#include "reporter/usage/sections/tally.h"

/* In place of a person: a user of exclude_users. */
enum { EXCLUDED = -2 };

struct sieve {
    struct ledger *ledger;
    struct usage_data *data;
    struct sieve_notes *notes;
    struct nodemap map;
    int *partition_classes;
    int32_t *persons; /* for each number in names, after one for USAGE_NONE */
    size_t next_record;
    double core_hours_year_before;
    bool failed; /* for lack of memory */
};

static bool list_users(struct sieve *sieve)
{
    const struct ledger *ledger = sieve->ledger;
    struct reading *reading = ledger->reading;
    int32_t last = USAGE_NONE;
    for (size_t i = 0; i < ledger->count; i++) {
        if (ledger->entries[i].run.person > last)
            last = ledger->entries[i].run.person;
    }
    sieve->persons = calloc((size_t)last + 2, sizeof(*sieve->persons));
    if (!sieve->persons)
        return false;
    for (int32_t name = USAGE_NONE; name <= last; name++)
        sieve->persons[name + 1] = USAGE_NONE;
    const struct usage_texts *excluded = &reading->config.exclude_users;
    for (size_t i = 0; i < excluded->count; i++) {
        const int32_t name = names_add(reading->names, NAME_USER, excluded->list[i]);
        if (name != USAGE_NONE && name <= last)
            sieve->persons[name + 1] = EXCLUDED;
    }
    return true;
}

/* People are numbered in the order of their runs, so their names decide nothing. */
static int32_t count_person(struct sieve *sieve, int32_t name)
{
    struct reading *reading = sieve->ledger->reading;
    struct usage_data *data = sieve->data;
    if (name == USAGE_NONE || sieve->persons[name + 1] != USAGE_NONE)
        return sieve->persons[name + 1];
    struct usage_person *people = with_room(data->people, data->person_count, sizeof(*people));
    data->people = people ? people : data->people;
    int32_t *names = with_room(reading->person_names, data->person_count, sizeof(*names));
    reading->person_names = names ? names : reading->person_names;
    sieve->failed |= !people || !names;
    if (!people || !names)
        return USAGE_NONE;
    people[data->person_count] = (struct usage_person){USAGE_NONE, USAGE_NONE};
    names[data->person_count] = name;
    return sieve->persons[name + 1] = (int32_t)data->person_count++;
}

/* The count that the run is set aside under; or NULL, and then run has its placement. */
static size_t *reason_against(struct sieve *sieve, const struct ledger_entry *entry,
                              struct usage_run *run)
{
    struct usage_set_aside *counts = &sieve->data->set_aside;
    if (sieve->persons[run->person + 1] == EXCLUDED)
        return &counts->not_people;
    if (!known(run->start))
        return &counts->never_started;
    if (run->start < run->submit - TALLY_HOUR)
        return &counts->impossible_start;
    const int32_t placement = nodemap_place(&sieve->map, entry);
    if (placement == USAGE_NONE || sieve->data->placements[placement].mapped_share == 0)
        return &counts->outside_tiers;
    run->placement = (uint32_t)placement;
    return NULL;
}

static void add_to_months(struct usage_data *data, const struct usage_run *run)
{
    const double first = data->months[0].span.from;
    const int month = tally_month_of(data, run->start > first ? run->start : first);
    if (month == USAGE_NONE)
        return;
    for (size_t i = (size_t)month; i < data->month_count && data->months[i].span.from <= run->end;
         i++)
        data->all_core_hours[i] +=
            tally_run_core_hours(run) * tally_share_in(run, data->months[i].span);
}

static void link_records(struct sieve *sieve, size_t entry)
{
    const struct ledger *ledger = sieve->ledger;
    struct usage_data *data = sieve->data;
    while (sieve->next_record < ledger->record_count &&
           ledger->records[sieve->next_record].entry < entry)
        sieve->next_record++;
    if (sieve->next_record == ledger->record_count ||
        ledger->records[sieve->next_record].entry != entry)
        return;
    ledger->reading->sampled_run_ids[data->sampled_run_count] =
        ledger->records[sieve->next_record].run_id;
    data->sampled_runs[data->sampled_run_count++] =
        (struct usage_sampled_run){(uint32_t)data->run_count, 0, UNKNOWN, UNKNOWN, UNKNOWN};
}

static void keep(struct sieve *sieve, const struct ledger_entry *entry, struct usage_run *run)
{
    struct usage_data *data = sieve->data;
    const uint32_t nodes = data->placements[run->placement].node_count;
    data->set_aside.peaks_unchecked = !known(sieve->map.largest_memory_bytes);
    if (nodes > 0 && run->memory_peak_bytes > (float)(nodes * sieve->map.largest_memory_bytes)) {
        run->memory_peak_bytes = NAN;
        data->set_aside.memory_peaks++;
    }
    run->person = count_person(sieve, run->person);
    run->partition_class = (int16_t)sieve->partition_classes[entry->partition + 1];
    sieve->notes->without_core_hours += !entry->has_length || !known(run->cpus);
    sieve->notes->whole_minutes += entry->whole_minutes;
    link_records(sieve, (size_t)(entry - sieve->ledger->entries));
    /* The runs take the entries' own memory, behind the one in hand. */
    memcpy((char *)sieve->ledger->entries + data->run_count++ * sizeof(*run), run, sizeof(*run));
}

static void sift(struct sieve *sieve, const struct ledger_entry *entry)
{
    struct usage_data *data = sieve->data;
    struct usage_run run = entry->run;
    if (known(run.start))
        add_to_months(data, &run);
    const bool belongs = ledger_belongs(entry, data->period);
    const double share_before = tally_share_in(&run, sieve->ledger->year_before);
    if (!belongs && share_before == 0)
        return;
    size_t *set_aside = reason_against(sieve, entry, &run);
    if (!set_aside)
        sieve->core_hours_year_before += tally_run_core_hours(&run) * share_before *
                                         data->placements[run.placement].mapped_share;
    if (!belongs)
        return;
    if (set_aside == &data->set_aside.never_started)
        count_person(sieve, run.person);
    if (set_aside)
        ++*set_aside;
    else
        keep(sieve, entry, &run);
}

/* Accounting lists the jobs that ended after some date, so the first end tells how far back the
 * records are complete. The first start does not. */
static bool reaches_year_before(const struct ledger *ledger)
{
    const struct usage_span span = ledger->year_before;
    return ledger->first_end < span.from + fmin(7 * DAY_SECONDS, (span.to - span.from) / 10);
}

static bool prepare(struct sieve *sieve)
{
    struct ledger *ledger = sieve->ledger;
    struct usage_data *data = sieve->data;
    data->all_core_hours = calloc(data->month_count, sizeof(*data->all_core_hours));
    data->sampled_runs = calloc(ledger->record_count + 1, sizeof(*data->sampled_runs));
    ledger->reading->sampled_run_ids = calloc(ledger->record_count + 1, sizeof(int64_t));
    if (!nodemap_begin(&sieve->map, ledger))
        return false;
    sieve->partition_classes = partitions_classify(&sieve->map);
    return data->all_core_hours && data->sampled_runs && ledger->reading->sampled_run_ids &&
           sieve->partition_classes && list_users(sieve);
}

static void hand_over_runs(struct ledger *ledger, struct usage_data *data)
{
    void *runs = reallocarray(ledger->entries, data->run_count + 1, sizeof(*data->runs));
    data->runs = runs ? runs : (void *)ledger->entries;
    ledger->entries = NULL;
    ledger->count = 0;
}

bool sieve_runs(struct ledger *ledger, struct sieve_notes *notes)
{
    struct usage_data *data = &ledger->reading->data;
    struct sieve sieve = {.ledger = ledger, .data = data, .notes = notes};
    sieve.failed = !prepare(&sieve);
    for (size_t i = 0; i < ledger->count && !sieve.failed; i++)
        sift(&sieve, &ledger->entries[i]);
    hand_over_runs(ledger, data);
    data->core_hours_year_before = reaches_year_before(ledger) && sieve.core_hours_year_before > 0
                                       ? sieve.core_hours_year_before
                                       : UNKNOWN;
    const bool failed = sieve.failed || sieve.map.failed;
    nodemap_clear(&sieve.map);
    free(sieve.partition_classes);
    free(sieve.persons);
    return !failed;
}
