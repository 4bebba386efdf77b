/* gpus.c - section 7: how much the GPUs were held, how busy they were, and by what. */
#include "config.h"

#include "reporter/usage/sections/applications.h"
#include "reporter/usage/sections/section.h"
#include "reporter/usage/sections/sentence.h"

struct gpus {
    struct usage_span span; /* the part of the period in which Slurm accounted GPUs */
    size_t jobs;
    double hours, tier_hours; /* on all mapped nodes, and on the institution's GPU tiers */
    struct tally_people people;
    struct applications applications;
};

static const struct application_words words = {
    .section = "gpus",
    .hours_id = "gpu_hours",
    .caption = "GPU-hours by application",
    .hours_title = "GPU-hours",
    .why_no_families = "report.toml has no gpu_families to recognize them by",
    .unit = UNIT_GPU_HOURS,
};

static void add_runs(struct gpus *gpus, const struct usage_data *data)
{
    for (size_t i = 0; i < data->run_count; i++) {
        const struct usage_run *run = &data->runs[i];
        if (!(run->gpus > 0) || !tally_ran_in(run, gpus->span))
            continue;
        const struct usage_placement *placement = &data->placements[run->placement];
        const double hours = tally_gpu_hours(run, gpus->span);
        gpus->jobs++;
        gpus->hours += hours * placement->mapped_share;
        gpus->tier_hours += hours * placement->gpu_tier_share;
        tally_people_add(&gpus->people, 0, run->person);
        applications_add(&gpus->applications, run->gpu_family, run->person,
                         hours * placement->mapped_share);
    }
}

static double count_cards(const struct usage_data *data)
{
    return tally_nodes(data, TALLY_GPU_TIERS).gpus;
}

static const char why_no_cards[] =
    "no tier of the institution's is known to have GPUs in all its nodes";

/* Each node weighs by its cards and the time for which it was sampled. */
static double card_activity(const struct usage_data *data)
{
    double busy = 0, sampled = 0;
    for (size_t i = 0; i < data->node_count; i++) {
        const struct usage_node *node = &data->nodes[i];
        const double weight = node->gpus * node->sampled_seconds;
        if (data->classes[node->class].has_gpus && known(node->gpu_activity) && weight > 0) {
            busy += node->gpu_activity * weight;
            sampled += weight;
        }
    }
    return ratio(busy, sampled);
}

static const char *why_no_activity(const struct usage_data *data)
{
    return tally_either(data->sources[SOURCE_GPUS].absence,
                        known(count_cards(data))
                            ? "no card of the institution's GPU tiers was sampled"
                            : why_no_cards);
}

static void tell_activity(struct usage_sheet *sheet, const struct usage_data *data, double activity)
{
    if (known(activity))
        sheet_paragraph(
            sheet,
            "By their own samples, which cover {} of the period, the institution's cards were busy "
            "{} of the time, held or not. Where Slurm does not keep each job to its own cards, "
            "that includes work by jobs that asked for no GPU.",
            VALUES(VALUE(SHARE, tally_sampled_share(data, TALLY_GPU_TIERS)),
                   VALUE(SHARE, activity)));
    else
        sentence_not_measured(sheet, "Card activity", why_no_activity(data));
}

static void tell_sampled(struct usage_sheet *sheet, const struct usage_data *data,
                         const struct gpus *gpus)
{
    double measured = UNKNOWN, idle = UNKNOWN, kwh = UNKNOWN, metered = UNKNOWN;
    for (size_t i = 0; i < data->sampled_run_count; i++) {
        const struct usage_sampled_run *sampled = &data->sampled_runs[i];
        const struct usage_run *run = &data->runs[sampled->run];
        if (!(run->gpus > 0) || !tally_ran_in(run, gpus->span))
            continue;
        const double mapped = data->placements[run->placement].mapped_share;
        const double part = tally_share_in(run, gpus->span) * mapped;
        if (sampled->gpu_seconds_measured > 0 && known(sampled->gpu_seconds_idle)) {
            measured = add_known(measured, sampled->gpu_seconds_measured / TALLY_HOUR * part);
            idle = add_known(idle, sampled->gpu_seconds_idle / TALLY_HOUR * part);
        }
        if (known(sampled->energy_joules)) {
            kwh = add_known(kwh, sampled->energy_joules / TALLY_KWH * part);
            metered = add_known(metered, tally_gpu_hours(run, gpus->span) * mapped *
                                             tally_metered_share(data, sampled));
        }
    }
    const char *why = tally_either(data->sources[SOURCE_SAMPLER].absence,
                                   "the sampler read the GPUs of no job of the period");
    const struct usage_value coverage = VALUE(SHARE, ratio(measured, gpus->hours));
    sheet_fact(sheet, VALUE(GPU_HOURS, idle), why, "gpus.idle_gpu_hours");
    sheet_fact(sheet, VALUE(GPU_HOURS, measured), why, "gpus.sampled_gpu_hours");
    sheet_fact(sheet, coverage, why, "gpus.idle_coverage");
    if (known(idle)) {
        sheet_paragraph(sheet,
                        "NØMAD's sampler followed jobs that held {}, or {} of all. Of those "
                        "GPU-hours, {#} were held and left idle.",
                        VALUES(VALUE(GPU_HOURS, measured), coverage, VALUE(GPU_HOURS, idle)));
        sheet_source(sheet, SOURCE_SAMPLER, BASIS_MEASURED);
    } else {
        sentence_not_measured(sheet, "GPU-hours held idle", why);
    }

    why = tally_why_no_energy(data);
    const struct usage_value energy_coverage = VALUE(SHARE, ratio(metered, gpus->hours));
    sheet_fact(sheet, VALUE(KWH, kwh), why, "gpus.energy_kwh");
    sheet_fact(sheet, energy_coverage, why, "gpus.energy_coverage");
    if (known(kwh))
        sheet_paragraph(sheet,
                        "GPU jobs on nodes with an energy meter, {} of all GPU-hours, drew {}. "
                        "That is part of the energy in section 5, and has the cards' own only "
                        "where a meter covers the whole node.",
                        VALUES(energy_coverage, VALUE(KWH, kwh)));
    else
        sentence_not_measured(sheet, "The energy of GPU jobs", why);
}

static const char *why_no_tier_hours(const struct usage_data *data, const struct gpus *gpus,
                                     double cards)
{
    if (!(cards > 0))
        return why_no_cards;
    return known(gpus->tier_hours) ? NULL : data->lacks.nodes;
}

static void tell_cards(struct usage_sheet *sheet, const struct usage_data *data,
                       const struct gpus *gpus, double cards)
{
    const char *why = why_no_tier_hours(data, gpus, cards);
    struct sentence text = {0};
    sentence_add(&text,
                 "A GPU is a card that speeds up work such as machine learning, and a GPU-hour is "
                 "one card held for one hour.",
                 NULL);
    if (gpus->span.from > data->period.from)
        sentence_add(&text, " Slurm began to account for GPUs on {}, so these figures start there.",
                     VALUES(VALUE(DATE, gpus->span.from)));
    if (!why)
        sentence_add(&text,
                     " The cards of the institution's GPU tiers, {} in all, offered {}, and jobs "
                     "held {#} of them.",
                     VALUES(VALUE(COUNT, cards), VALUE(GPU_HOURS, cards * tally_hours(gpus->span)),
                            VALUE(GPU_HOURS, gpus->tier_hours)));
    if (!why && gpus->hours > gpus->tier_hours)
        sentence_add(&text, " The other {} were on other nodes, such as labs' own.",
                     VALUES(VALUE(GPU_HOURS, gpus->hours - gpus->tier_hours)));
    if (gpus->tier_hours > cards * tally_hours(gpus->span))
        sentence_add(&text,
                     " A share above 100% means that the cards are too few: gpus_per_node in "
                     "report.toml may be counting cards where Slurm counts slices of them.",
                     NULL);
    sheet_paragraph(sheet, text.text, text.values);
    if (why)
        sentence_not_measured(sheet, "The share of card-hours", why);
}

/* why says why there are no GPU-hours, or is NULL. */
static void tell(struct usage_sheet *sheet, const struct usage_data *data, struct gpus *gpus,
                 const char *why)
{
    const double cards = count_cards(data), activity = card_activity(data);
    const double card_hours = tally_unless(why, cards * tally_hours(gpus->span));
    const char *why_no_share = tally_either(why, why_no_tier_hours(data, gpus, cards));
    const char *why_no_people = tally_either(why, data->lacks.people);
    const struct usage_value hours = VALUE(GPU_HOURS, tally_unless(why, gpus->hours));
    const struct usage_value share = VALUE(SHARE, ratio(gpus->tier_hours, card_hours));
    const struct usage_value people =
        VALUE(PEOPLE, why_no_people ? UNKNOWN : (double)tally_people_count(&gpus->people, 0));
    sheet_fact(sheet, hours, why, "gpus.gpu_hours");
    sheet_fact(sheet, VALUE(GPU_HOURS, tally_unless(why_no_share, gpus->tier_hours)), why_no_share,
               "gpus.gpu_hours_institutional");
    sheet_fact(sheet, VALUE(COUNT, cards), why_no_cards, "gpus.cards");
    sheet_fact(sheet, VALUE(GPU_HOURS, card_hours), why_no_share, "gpus.card_hours");
    sheet_fact(sheet, share, why_no_share, "gpus.share_of_card_hours");
    sheet_fact(sheet, VALUE(JOBS, tally_unless(why, (double)gpus->jobs)), why, "gpus.jobs");
    sheet_fact(sheet, people, why_no_people, "gpus.people");
    sheet_fact(sheet, VALUE(SHARE, activity), why_no_activity(data), "gpus.card_activity");
    if (why && known(activity)) {
        sheet_finding(sheet, "The institution's GPUs were busy {} of the time.",
                      VALUES(VALUE(SHARE, activity)));
        sentence_not_measured(sheet, "GPU-hours", why);
        return;
    }
    if (why) {
        sheet_not_measured(sheet, why);
        return;
    }

    struct sentence finding = {0};
    if (people.figure > 0)
        sentence_add(&finding, "The jobs of {} held {}", VALUES(people, hours));
    else
        sentence_add(&finding, "Jobs held {}", VALUES(hours));
    if (known(share.figure))
        sentence_add(&finding, "; the institution's own GPUs were held for {} of the time",
                     VALUES(share));
    if (known(share.figure) && known(activity))
        sentence_add(&finding, " and busy for {}", VALUES(VALUE(SHARE, activity)));
    sentence_add(&finding, ".", NULL);
    sheet_finding(sheet, finding.text, finding.values);
    tell_cards(sheet, data, gpus, cards);
    tell_activity(sheet, data, activity);
    if (!(gpus->hours > 0))
        return;
    applications_tell(&gpus->applications, sheet, data, &words);
    tell_sampled(sheet, data, gpus);
}

void usage_gpus(struct usage_sheet *sheet, const struct usage_data *data)
{
    sheet_source(sheet, SOURCE_JOBS, BASIS_MEASURED);
    sheet_source(sheet, SOURCE_GPUS, BASIS_MEASURED);
    struct gpus gpus = {.span = tally_gpu_span(data)};
    const char *why = tally_why_no_gpus(data);
    if (!why && (!tally_people_begin(&gpus.people, 1, data->person_count) ||
                 !applications_begin(&gpus.applications, &data->gpu_families, data->person_count)))
        why = tally_why_no_memory;
    if (!why)
        add_runs(&gpus, data);
    tell(sheet, data, &gpus, why);
    applications_clear(&gpus.applications);
    tally_people_clear(&gpus.people);
}
