#include "config.h"

#include "common/dates.h"
#include "common/units.h"
#include "reporter/usage/read/calendar.h"
#include "reporter/usage/read/coverage.h"
#include "reporter/usage/read/samples.h"
#include "reporter/usage/sections/tally.h"

#include <stdio.h>

#define REASONS(column, what)                                                                      \
    {                                                                                              \
        "the export has no " column " column", "no job record gives " what                         \
    }

static const struct {
    const char *without_column, *without_value;
} reasons[FIELD_COUNT] = {
    [FIELD_START] = REASONS("Start", "a start"),
    [FIELD_LENGTH] = REASONS("Elapsed or End", "how long the job ran"),
    [FIELD_USER] = REASONS("User", "a user"),
    [FIELD_SUBMIT] = REASONS("Submit", "when the job was submitted"),
    [FIELD_CPUS] = REASONS("AllocCPUS", "the job's cores"),
    [FIELD_NODES] = REASONS("NodeList", "the job's nodes"),
    [FIELD_PARTITION] = REASONS("Partition", "a partition"),
    [FIELD_STATE] = REASONS("State", "how the job ended"),
    [FIELD_LIMIT] = REASONS("Timelimit", "a time limit"),
    [FIELD_WORK_DIR] = REASONS("WorkDir", "a working directory"),
    [FIELD_NAME] = REASONS("JobName", "the job's name"),
    [FIELD_GPUS] = REASONS("AllocTRES", "the job's GPUs"),
    [FIELD_MEMORY_REQUESTED] = REASONS("ReqMem", "the memory requested"),
    [FIELD_MEMORY_PEAK] = REASONS("MaxRSS", "the memory used"),
    [FIELD_CPU_SECONDS] = REASONS("TotalCPU", "the CPU time used"),
};

static const char *why_lacking(const struct ledger *ledger, enum ledger_field field)
{
    const bool is_use = field == FIELD_MEMORY_PEAK || field == FIELD_CPU_SECONDS;
    if (ledger->missing_columns & 1U << field)
        return reasons[field].without_column;
    if (is_use && ledger->reading->request->export_count > 0 && !ledger->has_steps)
        return "the export has no job steps, which sacct's -X leaves out";
    return reasons[field].without_value;
}

static const char *lack(const struct ledger *ledger, enum ledger_field field)
{
    return ledger->fields_seen & 1U << field ? NULL : why_lacking(ledger, field);
}

static void add_counted_gap(struct usage_source *source, size_t count, const char *noun,
                            const char *rest)
{
    if (count > 0)
        samples_note_gap(source, "%s %s", units_count((double)count, noun).text, rest);
}

static void widen(struct usage_span *span, const struct usage_run *run)
{
    if (!(run->start >= span->from))
        span->from = run->start;
    if (!(run->end <= span->to))
        span->to = run->end;
}

static struct usage_span within(struct usage_span span, struct usage_span period)
{
    if (!known(span.from))
        return span;
    return (struct usage_span){fmax(span.from, period.from), fmin(span.to, period.to)};
}

static void describe_use(const struct ledger *ledger)
{
    struct usage_data *data = &ledger->reading->data;
    struct usage_span span = {UNKNOWN, UNKNOWN};
    size_t ran = 0, with_cpu = 0, with_peak = 0, measured = 0, sampled = 0;
    for (const struct usage_run *run = data->runs; run < data->runs + data->run_count; run++) {
        if (!tally_ran_in(run, data->period))
            continue;
        ran++;
        if (!known(run->cpu_seconds) && !known(run->memory_peak_bytes))
            continue;
        measured++;
        with_cpu += known(run->cpu_seconds);
        with_peak += known(run->memory_peak_bytes);
        sampled += run->sampled;
        widen(&span, run);
    }
    data->lacks.cpu_seconds = with_cpu ? NULL : why_lacking(ledger, FIELD_CPU_SECONDS);
    data->lacks.memory_peak = with_peak ? NULL : why_lacking(ledger, FIELD_MEMORY_PEAK);
    const char *why = data->lacks.cpu_seconds == reasons[FIELD_CPU_SECONDS].without_value
                          ? "no job record gives the CPU time or memory used"
                          : data->lacks.cpu_seconds;
    if (why == reasons[FIELD_CPU_SECONDS].without_column &&
        data->lacks.memory_peak == reasons[FIELD_MEMORY_PEAK].without_column)
        why = "the export has no TotalCPU column and no MaxRSS column";
    struct usage_source *source = &data->sources[SOURCE_JOB_USE];
    *source = (struct usage_source){
        .origin = sampled == 0          ? "Slurm's accounting"
                  : sampled == measured ? "NØMAD's samples of jobs"
                                        : "NØMAD's samples of jobs, or else Slurm's accounting",
        .absence = measured ? NULL : why,
        .covered = within(span, data->period),
    };
    if (measured > 0)
        add_counted_gap(source, ran - measured, "job", "not measured");
}

static const char *why_no_runs(const struct ledger *ledger)
{
    struct reading *reading = ledger->reading;
    const struct usage_set_aside *set_aside = &reading->data.set_aside;
    if (ledger->seen == 0)
        return !reading->request->export_count ? "the database has no jobs of this cluster"
               : ledger->has_rows ? "the export has job steps, but not the jobs that they belong to"
                                  : "the export has no jobs";
    if (set_aside->outside_tiers)
        return "every job of the period was set aside; no person's job ran on a node of the tiers "
               "in report.toml";
    if (set_aside->impossible_start)
        return "every job of the period was set aside; those of people started before they were "
               "submitted";
    if (set_aside->not_people)
        return "every job of the period was set aside; only the accounts of exclude_users in "
               "report.toml ran any";
    if (!known(ledger->first_time))
        return ledger->missing_columns & 1U << FIELD_START ? why_lacking(ledger, FIELD_START)
                                                           : "no recorded job has started";
    errtext_set(&reading->why_no_runs, "no job ran in the period; the records run from %s to %s",
                calendar_date(ledger->first_time).text, calendar_date(ledger->last_time).text);
    return reading->why_no_runs.text;
}

/* The maximum covers every hour of the period, so records that do not make each share too small. */
static void add_missing_time(struct usage_source *source, const struct usage_data *data)
{
    const double slack = fmin(7 * DAY_SECONDS, (data->period.to - data->period.from) / 2);
    if (source->covered.from > data->period.from + slack)
        samples_note_gap(source, "no jobs before %s", calendar_date(source->covered.from).text);
    if (source->covered.to < data->period.to - slack)
        samples_note_gap(source, "no jobs after %s", calendar_date(source->covered.to).text);
    size_t empty = 0;
    for (size_t i = 0; i < data->month_count; i++)
        empty += data->all_core_hours[i] == 0 && data->months[i].span.from > source->covered.from &&
                 data->months[i].span.to < source->covered.to;
    add_counted_gap(source, data->lacks.cpus ? 0 : empty, "month", "without a job");
}

static const char *origin_of_jobs(const struct ledger *ledger)
{
    const size_t exports = ledger->reading->request->export_count;
    if (exports > 0)
        return exports == 1 ? "an sacct export" : "sacct exports";
    return ledger->counts_unaccounted && ledger->seen > 0 ? "NØMAD's samples of jobs"
                                                          : "Slurm's accounting, in the database";
}

static void describe_jobs(const struct ledger *ledger, const struct sieve_notes *notes)
{
    struct usage_data *data = &ledger->reading->data;
    struct usage_span span = {UNKNOWN, UNKNOWN};
    for (const struct usage_run *run = data->runs; run < data->runs + data->run_count; run++) {
        if (tally_ran_in(run, data->period))
            widen(&span, run);
    }
    struct usage_source *source = &data->sources[SOURCE_JOBS];
    *source = (struct usage_source){
        .origin = origin_of_jobs(ledger),
        .absence = data->run_count ? NULL : why_no_runs(ledger),
        .covered = within(span, data->period),
    };
    if (!known(span.from))
        return;
    if (ledger->counts_unaccounted)
        samples_note_gap(source, "only the jobs that NØMAD sampled");
    add_missing_time(source, data);
    add_counted_gap(source, data->lacks.cpus ? 0 : notes->without_core_hours, "job",
                    "of unknown size or length");
    add_counted_gap(source, ledger->undated, "job", "of unknown date");
    add_counted_gap(source, ledger->unaccounted, "sampled job", "unknown to Slurm's accounting");
    if (notes->whole_minutes)
        samples_note_gap(source, "times without seconds");
}

void coverage_describe(const struct ledger *ledger, const struct sieve_notes *notes)
{
    const struct usage_config *config = &ledger->reading->config;
    struct usage_data *data = &ledger->reading->data;
    const char *lacks_length = lack(ledger, FIELD_LENGTH);
    data->lacks = (struct usage_lacks){
        .people = lack(ledger, FIELD_USER),
        .submit = lack(ledger, FIELD_SUBMIT),
        .cpus = lacks_length ? lacks_length : lack(ledger, FIELD_CPUS),
        .nodes = lack(ledger, FIELD_NODES),
        .partition = lack(ledger, FIELD_PARTITION),
        .state = lack(ledger, FIELD_STATE),
        .limit = lack(ledger, FIELD_LIMIT),
        .work_dir = lack(ledger, FIELD_WORK_DIR),
        .names = lack(ledger, FIELD_NAME),
        .gpus = lacks_length ? lacks_length : lack(ledger, FIELD_GPUS),
        .memory_requested = lack(ledger, FIELD_MEMORY_REQUESTED),
    };
    if (!data->lacks.partition && ledger->lacks_partition_nodes)
        data->lacks.partition = data->lacks.nodes;
    data->gpu_accounting_start =
        known_or(config->gpu_accounting_start,
                 known_or(ledger->first_gpus_held, known_or(ledger->first_gpus_asked, UNKNOWN)));
    describe_jobs(ledger, notes);
    describe_use(ledger);
    data->sources[SOURCE_CONFIG] = (struct usage_source){
        .origin = "report.toml",
        .absence = config->path ? NULL : "there is no report.toml",
        .covered = {UNKNOWN, UNKNOWN},
    };
}
