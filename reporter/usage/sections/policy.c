/* policy.c - section 11: habits that a rule or some training could change. */
#include "config.h"

#include "reporter/usage/sections/section.h"
#include "reporter/usage/sections/sentence.h"
#include "reporter/usage/sections/tally.h"

enum habit { NO_TIME_LIMIT, IN_HOME, CPU_ONLY, OVER_REQUEST, HABIT_COUNT };

static const struct {
    const char *id, *label;
    const char *clause, *cost;
    const char *why_none_checked;
} habits[HABIT_COUNT] = {
    [NO_TIME_LIMIT] = {"no_time_limit", "No time limit", "{} had no time limit",
                       " Without a time limit, the scheduler cannot plan around a job.",
                       "no job's record tells a missing time limit from one that was not recorded"},
    [IN_HOME] = {"home", "Running from /home", "{} ran from /home",
                 " The /home storage is meant for people's own files, and jobs that work there can "
                 "slow it for everyone.",
                 "no job's record has its working directory"},
    [CPU_ONLY] = {"cpu_only_on_gpu", "CPU-only jobs on GPU nodes",
                  "{} of those on GPU nodes asked for no GPU",
                  " A job that asks for no GPU on a GPU node takes cores that the cards need; only "
                  "jobs on the institution's GPU tiers are checked.",
                  "no job started on the institution's GPU tiers while Slurm accounted for GPUs"},
    [OVER_REQUEST] = {"memory_over_request", "Memory over-request",
                      "{} asked for far more memory than they used",
                      " A job over-requests memory if it uses under a quarter of its request and "
                      "leaves at least 1 GiB unused, which other jobs then cannot have.",
                      "no job has a record of both the memory that it asked for and its peak"},
};

enum { ANSWERS = ANSWER_YES + 1 };

struct policy {
    size_t jobs[HABIT_COUNT][ANSWERS];
    double core_hours[HABIT_COUNT][ANSWERS];
    struct tally_people people;   /* a group for each answer of each habit */
    const char *why[HABIT_COUNT]; /* it is not measured */
};

static enum usage_answer answer(bool yes)
{
    return yes ? ANSWER_YES : ANSWER_NO;
}

/* Every answer is added up, since that costs less than a branch that cannot be predicted. */
static inline void add_answer(struct policy *policy, enum habit habit, enum usage_answer given,
                              const struct usage_run *run, double core_hours)
{
    policy->jobs[habit][given]++;
    policy->core_hours[habit][given] += core_hours;
    tally_people_add(&policy->people, habit * ANSWERS + given, run->person);
}

static void add_runs(struct policy *policy, const struct usage_data *data)
{
    for (size_t i = 0; i < data->run_count; i++) {
        const struct usage_run *run = &data->runs[i];
        if (!tally_ran_in(run, data->period))
            continue;
        const struct usage_placement *placement = &data->placements[run->placement];
        const double clipped = tally_run_core_hours(run) * tally_share_in(run, data->period);
        const double core_hours = clipped * placement->mapped_share;
        add_answer(policy, NO_TIME_LIMIT, run->unlimited, run, core_hours);
        add_answer(policy, IN_HOME, run->in_home, run, core_hours);
        /* A job that started before Slurm accounted GPUs shows none, whatever it had. */
        if (placement->gpu_tier_share > 0 && known(run->gpus) &&
            !(run->start < data->gpu_accounting_start))
            add_answer(policy, CPU_ONLY, answer(run->gpus == 0), run,
                       clipped * placement->gpu_tier_share);
        const double requested = run->memory_requested_bytes, peak = run->memory_peak_bytes;
        if (known(peak) && requested > 0)
            add_answer(policy, OVER_REQUEST,
                       answer((peak < requested / 4) & (requested - peak >= GIB)), run, core_hours);
    }
}

static double jobs_checked(const struct policy *policy, enum habit habit)
{
    return (double)(policy->jobs[habit][ANSWER_YES] + policy->jobs[habit][ANSWER_NO]);
}

static struct usage_value share_of(const struct policy *policy, enum habit habit)
{
    const double share =
        ratio((double)policy->jobs[habit][ANSWER_YES], jobs_checked(policy, habit));
    return VALUE(SHARE, tally_unless(policy->why[habit], share));
}

static void find_reasons(struct policy *policy, const struct usage_data *data, const char *why)
{
    const char *const lacks[HABIT_COUNT] = {
        [NO_TIME_LIMIT] = data->lacks.limit,
        [IN_HOME] = data->lacks.work_dir,
        [CPU_ONLY] = tally_either(data->lacks.nodes, tally_why_no_gpus(data)),
        [OVER_REQUEST] = tally_either(data->lacks.memory_peak, data->lacks.memory_requested),
    };
    for (enum habit habit = 0; habit < HABIT_COUNT; habit++) {
        policy->why[habit] = tally_either(why, lacks[habit]);
        if (!policy->why[habit] && !jobs_checked(policy, habit))
            policy->why[habit] = habits[habit].why_none_checked;
    }
}

/* Returns how many habits were measured. */
static size_t tell_finding(struct usage_sheet *sheet, const struct policy *policy)
{
    size_t measured = 0;
    for (enum habit habit = 0; habit < HABIT_COUNT; habit++)
        measured += !policy->why[habit];
    if (!measured) {
        sheet_not_measured(sheet, policy->why[NO_TIME_LIMIT]);
        return 0;
    }
    struct sentence finding = {0}, costs = {0};
    sentence_add(&costs, "Each share is of the jobs whose records can tell.", NULL);
    for (enum habit habit = 0; habit < HABIT_COUNT; habit++) {
        if (policy->why[habit])
            continue;
        if (!finding.count)
            sentence_add(&finding, "Of the jobs that could be checked, ", NULL);
        else
            sentence_add(&finding, finding.count + 1 < measured ? ", " : " and ", NULL);
        sentence_add(&finding, habits[habit].clause, VALUES(share_of(policy, habit)));
        sentence_add(&costs, habits[habit].cost, NULL);
    }
    sentence_add(&finding, ".", NULL);
    sheet_finding(sheet, finding.text, finding.values);
    sheet_paragraph(sheet, costs.text, NULL);
    return measured;
}

static void tell_habit(struct usage_sheet *sheet, const struct usage_data *data,
                       const struct policy *policy, enum habit habit)
{
    const char *id = habits[habit].id, *why = policy->why[habit];
    const char *why_no_hours = tally_either(why, data->lacks.cpus);
    const char *why_no_people = tally_either(why, data->lacks.people);
    const struct usage_value jobs =
        VALUE(JOBS, tally_unless(why, (double)policy->jobs[habit][ANSWER_YES]));
    const struct usage_value checked = VALUE(JOBS, tally_unless(why, jobs_checked(policy, habit)));
    const struct usage_value core_hours =
        VALUE(CORE_HOURS, tally_unless(why_no_hours, policy->core_hours[habit][ANSWER_YES]));
    const size_t heads =
        why ? 0 : tally_people_count(&policy->people, habit * ANSWERS + ANSWER_YES);
    const struct usage_value people = VALUE(PEOPLE, tally_unless(why_no_people, (double)heads));
    sheet_fact(sheet, jobs, why, "policy.%s_jobs", id);
    sheet_fact(sheet, checked, why, "policy.%s_checked_jobs", id);
    sheet_fact(sheet, share_of(policy, habit), why, "policy.%s_share", id);
    sheet_fact(sheet, core_hours, why_no_hours, "policy.%s_core_hours", id);
    sheet_fact(sheet, people, why_no_people, "policy.%s_people", id);
    if (!why)
        sheet_row(sheet, VALUES(LABEL(habits[habit].label), jobs, checked, share_of(policy, habit),
                                core_hours, people));
}

void usage_policy(struct usage_sheet *sheet, const struct usage_data *data)
{
    sheet_source(sheet, SOURCE_JOBS, BASIS_MEASURED);
    struct policy policy = {0};
    const char *why = data->sources[SOURCE_JOBS].absence;
    if (!why &&
        !tally_people_begin(&policy.people, (size_t)HABIT_COUNT * ANSWERS, data->person_count))
        why = tally_why_no_memory;
    if (!why)
        add_runs(&policy, data);
    if (!why && !jobs_checked(&policy, IN_HOME) && !policy.jobs[IN_HOME][ANSWER_NOT_RECORDED])
        why = tally_why_no_jobs;
    find_reasons(&policy, data, why);
    const bool is_measured = tell_finding(sheet, &policy) > 0;
    if (is_measured)
        sheet_table(sheet, "Policy indicators",
                    (const char *[]){"Indicator", "Jobs", "Jobs checked", "Share", "Core-hours",
                                     "People", NULL});
    for (enum habit habit = 0; habit < HABIT_COUNT; habit++)
        tell_habit(sheet, data, &policy, habit);
    for (enum habit habit = 0; is_measured && habit < HABIT_COUNT; habit++)
        if (policy.why[habit])
            sentence_not_measured(sheet, habits[habit].label, policy.why[habit]);
    if (!policy.why[OVER_REQUEST])
        sheet_source(sheet, SOURCE_JOB_USE, BASIS_MEASURED);
    tally_people_clear(&policy.people);
}
