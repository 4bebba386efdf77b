/* teaching.c - section 13: the interactive sessions of the teaching server. */
#include "config.h"

#include "reporter/usage/sections/section.h"
#include "reporter/usage/sections/tally.h"

struct use {
    size_t sessions;
    double open_hours, cpu_hours, memory_peak_bytes;
    double idle_hours, judged_hours; /* the second is of the sessions that have the first */
};

static const char why_unknown[] = "the sessions' samples lack it";
static const struct use no_use = {.cpu_hours = UNKNOWN, .memory_peak_bytes = UNKNOWN};

/* Sessions by kind, or by role. After the labels' own groups come the unlabelled, and the rest. */
struct grouping {
    const struct usage_teaching *teaching;
    const struct usage_labels *labels;
    bool by_role;
    bool *folded;
    struct use *uses;
    struct tally_people people;
};

static void add_session(struct use *use, const struct usage_session *session)
{
    use->sessions++;
    use->open_hours += session->open_seconds / TALLY_HOUR;
    use->cpu_hours = add_known(use->cpu_hours, session->cpu_seconds / TALLY_HOUR);
    use->memory_peak_bytes = fmax(use->memory_peak_bytes, session->memory_peak_bytes);
    if (known(session->idle_seconds)) {
        use->idle_hours += session->idle_seconds / TALLY_HOUR;
        use->judged_hours += session->open_seconds / TALLY_HOUR;
    }
}

static double idle_share(const struct use *use)
{
    return ratio(use->idle_hours, use->judged_hours);
}

static size_t rest_of(const struct grouping *grouping)
{
    return grouping->labels->count + 1;
}

static size_t group_of(const struct grouping *grouping, const struct usage_session *session)
{
    const int label = grouping->by_role ? session->role : session->kind;
    return label == USAGE_NONE ? grouping->labels->count : (size_t)label;
}

static void fill(struct grouping *grouping, size_t group, size_t into)
{
    for (size_t i = 0; i < grouping->teaching->session_count; i++) {
        const struct usage_session *session = &grouping->teaching->sessions[i];
        if (group_of(grouping, session) != group)
            continue;
        add_session(&grouping->uses[into], session);
        tally_people_add(&grouping->people, into, session->person);
    }
}

/* The smallest go into the rest until neither they nor it are of too few people. */
static void fold(struct grouping *grouping, const struct usage_sheet *sheet)
{
    const size_t rest = rest_of(grouping);
    for (;;) {
        size_t smallest = rest, fewest = SIZE_MAX;
        for (size_t group = 0; group < rest; group++) {
            const size_t people = tally_people_count(&grouping->people, group);
            if (!grouping->folded[group] && people > 0 && people < fewest) {
                smallest = group;
                fewest = people;
            }
        }
        if (smallest == rest ||
            (!sheet_are_too_few(sheet, fewest) &&
             !sheet_are_too_few(sheet, tally_people_count(&grouping->people, rest))))
            return;
        grouping->folded[smallest] = true;
        fill(grouping, smallest, rest);
    }
}

static void add_rows(struct usage_sheet *sheet, const struct grouping *grouping)
{
    const char *id = grouping->by_role ? "role" : "kind";
    sheet_table(sheet, grouping->by_role ? "Sessions by role" : "Sessions by type",
                (const char *const[]){grouping->by_role ? "Role" : "Type", "People", "Sessions",
                                      "Time open", "Idle", "Core-hours used", "Most memory in one",
                                      NULL});
    for (size_t group = 0; group <= rest_of(grouping); group++) {
        const struct use *use = &grouping->uses[group];
        if (grouping->folded[group] || use->sessions == 0)
            continue;
        const char *name = group < grouping->labels->count ? grouping->labels->list[group].text
                           : group < rest_of(grouping)     ? "no role"
                                                           : "small groups together";
        const struct usage_value people =
            VALUE(PEOPLE, tally_people_count(&grouping->people, group));
        sheet_row(sheet, VALUES(LABEL(name), people, VALUE(COUNT, use->sessions),
                                VALUE(HOURS, use->open_hours), VALUE(SHARE, idle_share(use)),
                                VALUE(CORE_HOURS, use->cpu_hours),
                                VALUE(MEMORY_BYTES, use->memory_peak_bytes)));
        sheet_fact(sheet, people, NULL, "teaching.people_by_%s.%s", id, name);
        sheet_fact(sheet, VALUE(HOURS, use->open_hours), NULL, "teaching.hours_by_%s.%s", id, name);
    }
}

static void tell_groups(struct usage_sheet *sheet, const struct usage_teaching *teaching,
                        bool by_role)
{
    struct grouping grouping = {teaching, by_role ? &teaching->roles : &teaching->kinds,
                                .by_role = by_role};
    const size_t count = rest_of(&grouping) + 1;
    grouping.folded = calloc(count, sizeof(*grouping.folded));
    grouping.uses = calloc(count, sizeof(*grouping.uses));
    if (tally_people_begin(&grouping.people, count, teaching->person_count) && grouping.folded &&
        grouping.uses) {
        for (size_t group = 0; group < count; group++) {
            grouping.uses[group] = no_use;
            fill(&grouping, group, group);
        }
        fold(&grouping, sheet);
        add_rows(sheet, &grouping);
    } else {
        sheet_not_measured(sheet, tally_why_no_memory);
    }
    tally_people_clear(&grouping.people);
    free(grouping.folded);
    free(grouping.uses);
}

static void tell_totals(struct usage_sheet *sheet, const struct usage_teaching *teaching)
{
    struct use all = no_use;
    for (size_t i = 0; i < teaching->session_count; i++)
        add_session(&all, &teaching->sessions[i]);
    const struct usage_value people = VALUE(PEOPLE, teaching->person_count),
                             sessions = VALUE(COUNT, all.sessions),
                             hours = VALUE(HOURS, all.open_hours),
                             idle = VALUE(SHARE, idle_share(&all)),
                             peak = VALUE(COUNT, teaching->peak_sessions);
    sheet_finding(sheet, "{} used the teaching server {}, with up to {} {} open at once.",
                  VALUES(people, LABEL(teaching->site.text), peak,
                         LABEL(teaching->peak_sessions == 1 ? "session" : "sessions")));
    sheet_paragraph(sheet,
                    "A session is one RStudio, one Jupyter server or one notebook that it runs. "
                    "There {} {}, open for {} in all.",
                    VALUES(LABEL(all.sessions == 1 ? "was" : "were"), sessions, hours));
    if (known(idle.figure))
        sheet_paragraph(sheet,
                        "They were idle for {} of that time. An idle session computes nothing and "
                        "still holds memory; its owner may be reading or typing.",
                        VALUES(idle));
    sheet_fact(sheet, people, NULL, "teaching.people");
    sheet_fact(sheet, sessions, NULL, "teaching.sessions");
    sheet_fact(sheet, hours, NULL, "teaching.hours");
    sheet_fact(sheet, idle, why_unknown, "teaching.idle_share");
    sheet_fact(sheet, VALUE(CORE_HOURS, all.cpu_hours), why_unknown, "teaching.core_hours");
    sheet_fact(sheet, peak, why_unknown, "teaching.peak_sessions");
}

static void tell_peaks(struct usage_sheet *sheet, const struct usage_teaching *teaching)
{
    const struct usage_value cores = VALUE(CORES, teaching->peak_busy_cores),
                             memory = VALUE(MEMORY_BYTES, teaching->peak_memory_bytes),
                             share = VALUE(SHARE, ratio(cores.figure, teaching->cores));
    sheet_fact(sheet, cores, why_unknown, "teaching.peak_busy_cores");
    sheet_fact(sheet, share,
               known(cores.figure) ? "report.toml does not give the server's cores" : why_unknown,
               "teaching.peak_busy_share");
    sheet_fact(sheet, memory, why_unknown, "teaching.peak_memory_bytes");
    sheet_table(sheet, "The most at one time", (const char *const[]){"Figure", "Peak", NULL});
    sheet_row(sheet, VALUES(LABEL("Sessions open"), VALUE(COUNT, teaching->peak_sessions)));
    sheet_row(sheet, VALUES(LABEL("Cores busy"), cores));
    if (known(share.figure))
        sheet_row(sheet, VALUES(LABEL("Share of the server's cores busy"), share));
    sheet_row(sheet, VALUES(LABEL("Memory held"), memory));
    sheet_paragraph(sheet,
                    "The peaks are estimates from each session's average in each hour, so a burst "
                    "of a few minutes can be higher.",
                    NULL);
}

void usage_teaching(struct usage_sheet *sheet, const struct usage_data *data)
{
    const struct usage_teaching *teaching = &data->teaching;
    sheet_source(sheet, SOURCE_SESSIONS, BASIS_MEASURED);
    if (teaching->session_count == 0) {
        sheet_not_measured(sheet, data->sources[SOURCE_SESSIONS].absence);
        return;
    }
    sheet_source(sheet, SOURCE_SESSIONS, BASIS_ESTIMATED);
    tell_totals(sheet, teaching);
    tell_groups(sheet, teaching, false);
    if (teaching->roles.count > 0)
        tell_groups(sheet, teaching, true);
    tell_peaks(sheet, teaching);
}
