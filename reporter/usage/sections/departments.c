/* departments.c - section 12: use by department and by school, with small groups folded away. */
#include "config.h"

#include "reporter/usage/sections/section.h"
#include "reporter/usage/sections/sentence.h"
#include "reporter/usage/sections/tally.h"

enum { MOST_BARS = 12 };

struct use {
    size_t people, jobs;
    double core_hours, gpu_hours;
};

/* A department or a school. */
struct group {
    const char *label; /* NULL for those whom the user map gives none */
    struct use use;
    bool folded;
};

/* All the departments, or all the schools. The group without a label comes last. */
struct division {
    struct group *groups;
    size_t count;
};

/* A person's place in the two tables. */
struct seat {
    size_t department, school;
};

struct departments {
    struct division departments, schools;
    struct use all, *by_person; /* then one for the jobs of no known person */
    struct seat *seats;
};

struct words {
    const char *id, *title, *caption, *unlisted;
};

static const struct words department_words = {"departments", "Department", "Use by department",
                                              "No department given"};
static const struct words school_words = {"departments.schools", "School", "Use by school",
                                          "No school given"};

static void add_use(struct use *sum, struct use use)
{
    sum->people += use.people;
    sum->jobs += use.jobs;
    sum->core_hours += use.core_hours;
    sum->gpu_hours += use.gpu_hours;
}

static bool division_begin(struct division *division, const struct usage_labels *labels)
{
    division->count = labels->count + 1;
    division->groups = calloc(division->count, sizeof(*division->groups));
    for (size_t i = 0; division->groups && i < labels->count; i++)
        division->groups[i].label = labels->list[i].text;
    return division->groups != NULL;
}

static size_t group_of(const struct division *division, int index)
{
    return index == USAGE_NONE ? division->count - 1 : (size_t)index;
}

static void add_runs(struct departments *all, const struct usage_data *data)
{
    const struct usage_span gpu_span = tally_gpu_span(data);
    const bool has_gpus = !tally_why_no_gpus(data);
    for (size_t i = 0; i < data->run_count; i++) {
        const struct usage_run *run = &data->runs[i];
        if (!tally_ran_in(run, data->period))
            continue;
        struct use *use =
            &all->by_person[run->person == USAGE_NONE ? data->person_count : (size_t)run->person];
        use->jobs++;
        use->core_hours += tally_delivered(data, run);
        if (has_gpus && run->gpus > 0)
            use->gpu_hours +=
                tally_gpu_hours(run, gpu_span) * data->placements[run->placement].mapped_share;
    }
    for (size_t i = 0; i <= data->person_count; i++) {
        const bool is_person = i < data->person_count;
        const struct usage_person person =
            is_person ? data->people[i] : (struct usage_person){USAGE_NONE, USAGE_NONE};
        all->by_person[i].people = is_person;
        add_use(&all->all, all->by_person[i]);
        add_use(&all->departments.groups[group_of(&all->departments, person.department)].use,
                all->by_person[i]);
        add_use(&all->schools.groups[group_of(&all->schools, person.school)].use,
                all->by_person[i]);
    }
}

/* Its row: the folded groups share one, numbered count. */
static size_t row_of(const struct division *division, int index)
{
    const size_t group = group_of(division, index);
    return division->groups[group].folded ? division->count : group;
}

/* Which of two groups is the lesser loss to fold. It goes by their figures, and last by their
 * labels, so that the order of the user map changes nothing. */
static bool is_smaller(const struct group *a, const struct group *b)
{
    if (!a->label || !b->label)
        return !a->label;
    if (a->use.people != b->use.people)
        return a->use.people < b->use.people;
    if (a->use.core_hours != b->use.core_hours)
        return a->use.core_hours < b->use.core_hours;
    return strcmp(a->label, b->label) > 0;
}

static struct group *smaller_of(struct group *least, struct division *division, size_t row)
{
    if (row == division->count)
        return least;
    return !least || is_smaller(&division->groups[row], least) ? &division->groups[row] : least;
}

static int by_school(const void *left, const void *right)
{
    const struct seat *a = left, *b = right;
    if (a->school != b->school)
        return a->school < b->school ? -1 : 1;
    return a->department < b->department ? -1 : a->department > b->department;
}

/* The group whose folding best hides those in seat, or NULL if all are folded. */
static struct group *cover_for(struct departments *all, size_t seat_count, struct seat seat)
{
    struct group *least = smaller_of(NULL, &all->departments, seat.department);
    if (least)
        return least;
    for (size_t i = 0; i < seat_count; i++)
        if (all->seats[i].school == seat.school)
            least = smaller_of(least, &all->departments, all->seats[i].department);
    if (!least)
        least = smaller_of(NULL, &all->schools, seat.school);
    if (least)
        return least;
    for (size_t i = 0; i < seat_count; i++)
        least = smaller_of(least, &all->schools, all->seats[i].school);
    return least;
}

/* The next group to fold, or NULL if none need be. Whatever can be worked out by adding and taking
 * away rows of the two tables is made of the people who share both a department's row and a
 * school's. So no such set may be too small. */
static struct group *next_to_fold(struct departments *all, const struct usage_sheet *sheet,
                                  const struct usage_data *data)
{
    const size_t count = data->person_count;
    for (size_t i = 0; i < count; i++)
        all->seats[i] = (struct seat){row_of(&all->departments, data->people[i].department),
                                      row_of(&all->schools, data->people[i].school)};
    qsort(all->seats, count, sizeof(*all->seats), by_school);
    struct group *least = NULL;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && by_school(&all->seats[first], &all->seats[end]) == 0)
            end++;
        if (!sheet_are_too_few(sheet, end - first))
            continue;
        struct group *cover = cover_for(all, count, all->seats[first]);
        if (cover && (!least || is_smaller(cover, least)))
            least = cover;
    }
    return least;
}

static void fold_small(struct division *division, const struct usage_sheet *sheet)
{
    for (size_t i = 0; i < division->count; i++) {
        const size_t people = division->groups[i].use.people;
        division->groups[i].folded = people && sheet_are_too_few(sheet, people);
    }
}

static void fold(struct departments *all, const struct usage_sheet *sheet,
                 const struct usage_data *data)
{
    fold_small(&all->departments, sheet);
    fold_small(&all->schools, sheet);
    for (struct group *group; (group = next_to_fold(all, sheet, data));)
        group->folded = true;
}

static bool is_named(const struct group *group)
{
    return group->label && !group->folded && group->use.people;
}

static int largest_first(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    if (is_named(a) != is_named(b))
        return is_named(a) ? -1 : 1;
    if (a->use.core_hours != b->use.core_hours)
        return a->use.core_hours > b->use.core_hours ? -1 : 1;
    if (a->use.people != b->use.people)
        return a->use.people > b->use.people ? -1 : 1;
    return strcmp(a->label, b->label);
}

/* The ids of its facts are SECTION.FIGURE.LABEL, or with a kind SECTION.KIND_FIGURE. */
static void tell_row(struct usage_sheet *sheet, const struct usage_data *data,
                     const struct use *all, const char *section, const char *kind,
                     const char *label, struct use use)
{
    const char *why = data->lacks.cpus;
    const struct {
        const char *id;
        struct usage_value value;
    } figures[] = {
        {"people", VALUE(PEOPLE, use.people)},
        {"jobs", VALUE(JOBS, use.jobs)},
        {"core_hours", VALUE(CORE_HOURS, tally_unless(why, use.core_hours))},
        {"share", VALUE(SHARE, ratio(use.core_hours, all->core_hours))},
        {"gpu_hours", VALUE(GPU_HOURS, use.gpu_hours)},
    };
    struct usage_value cells[ARRAY_SIZE(figures) + 2] = {LABEL(label)};
    why = tally_either(why, "the jobs held no core-hours");
    for (size_t i = 0; i < ARRAY_SIZE(figures) - !(all->gpu_hours > 0); i++) {
        cells[i + 1] = figures[i].value;
        if (kind)
            sheet_fact(sheet, figures[i].value, why, "%s.%s_%s", section, kind, figures[i].id);
        else
            sheet_fact(sheet, figures[i].value, why, "%s.%s.%s", section, figures[i].id, label);
    }
    sheet_row(sheet, cells);
}

/* Returns whether any group is folded. */
static bool tell_division(struct usage_sheet *sheet, const struct usage_data *data,
                          const struct use *all, const struct division *division,
                          const struct words *words)
{
    sheet_table(sheet, words->caption,
                (const char *[]){words->title, "People", "Jobs", "Core-hours",
                                 "Share of core-hours", all->gpu_hours > 0 ? "GPU-hours" : NULL,
                                 NULL});
    struct use folded = {0};
    for (size_t i = 0; i < division->count; i++) {
        const struct group *group = &division->groups[i];
        if (group->folded)
            add_use(&folded, group->use);
        else if (is_named(group))
            tell_row(sheet, data, all, words->id, NULL, group->label, group->use);
        else if (group->use.people || group->use.jobs)
            tell_row(sheet, data, all, words->id, "unlisted", words->unlisted, group->use);
    }
    if (folded.people)
        tell_row(sheet, data, all, words->id, "folded", "All others together", folded);
    return folded.people > 0;
}

static const char why_no_departments[] = "the user map gives nobody's department";
static const char why_no_schools[] = "the user map gives nobody's school";

static size_t count_groups(const struct division *division)
{
    size_t count = 0;
    for (size_t i = 0; i < division->count; i++)
        count += division->groups[i].label && division->groups[i].use.people;
    return count;
}

static void tell_finding(struct usage_sheet *sheet, const struct departments *all)
{
    const size_t departments = count_groups(&all->departments),
                 schools = count_groups(&all->schools);
    sheet_fact(sheet, VALUE(COUNT, departments ? (double)departments : UNKNOWN), why_no_departments,
               "departments.count");
    sheet_fact(sheet, VALUE(COUNT, schools ? (double)schools : UNKNOWN), why_no_schools,
               "departments.schools.count");
    struct sentence finding = {0};
    sentence_add(&finding, "People from ", NULL);
    if (departments)
        sentence_add(&finding, departments == 1 ? "{} department" : "{} departments",
                     VALUES(VALUE(COUNT, departments)));
    if (departments && schools)
        sentence_add(&finding, " in ", NULL);
    if (schools)
        sentence_add(&finding, schools == 1 ? "{} school" : "{} schools",
                     VALUES(VALUE(COUNT, schools)));
    sentence_add(&finding, " used the cluster", NULL);

    const struct division *division = departments ? &all->departments : &all->schools;
    const struct group *top = &division->groups[0];
    bool hides_any = false;
    for (size_t i = 0; i < division->count; i++)
        hides_any |= division->groups[i].folded;
    /* To call it the largest of all would say something of those that are folded. */
    if (is_named(top) && top->use.core_hours > 0)
        sentence_add(
            &finding,
            hides_any
                ? "; of those large enough to name, {} used the most, with {} of the core-hours"
                : "; {} used the most, with {} of the core-hours",
            VALUES(LABEL(top->label), VALUE(SHARE, top->use.core_hours / all->all.core_hours)));
    sentence_add(&finding, ".", NULL);
    sheet_finding(sheet, finding.text, finding.values);
}

static void tell_chart(struct usage_sheet *sheet, const struct division *division)
{
    size_t bars = 0;
    while (bars < MOST_BARS && is_named(&division->groups[bars]) &&
           division->groups[bars].use.core_hours > 0)
        bars++;
    if (bars < 2)
        return;
    sheet_chart(sheet, CHART_BARS, "Core-hours by department",
                (const char *[]){"Core-hours", NULL});
    double rest = 0;
    for (size_t i = 0; i < division->count; i++) {
        const struct group *group = &division->groups[i];
        if (i < bars)
            sheet_point(sheet,
                        VALUES(LABEL(group->label), VALUE(CORE_HOURS, group->use.core_hours)));
        else
            rest += group->use.core_hours;
    }
    if (rest > 0)
        sheet_point(sheet, VALUES(LABEL("Everyone else"), VALUE(CORE_HOURS, rest)));
}

static void tell(struct usage_sheet *sheet, const struct usage_data *data, struct departments *all)
{
    struct division *departments = &all->departments, *schools = &all->schools;
    qsort(departments->groups, departments->count - 1, sizeof(struct group), largest_first);
    qsort(schools->groups, schools->count - 1, sizeof(struct group), largest_first);
    tell_finding(sheet, all);
    bool any_folded = false;
    if (count_groups(departments)) {
        any_folded |= tell_division(sheet, data, &all->all, departments, &department_words);
        tell_chart(sheet, departments);
    } else {
        sentence_not_measured(sheet, department_words.caption, why_no_departments);
    }
    if (count_groups(schools))
        any_folded |= tell_division(sheet, data, &all->all, schools, &school_words);
    else
        sentence_not_measured(sheet, school_words.caption, why_no_schools);
    if (any_folded)
        sheet_paragraph(
            sheet,
            "Groups with too few people to name are counted together, along with as many "
            "larger ones as it takes to keep their figures from being worked out from the rest.",
            NULL);
    if (data->lacks.cpus)
        sentence_not_measured(sheet, "Core-hours", data->lacks.cpus);
}

void usage_departments(struct usage_sheet *sheet, const struct usage_data *data)
{
    sheet_source(sheet, SOURCE_USER_MAP, BASIS_MEASURED);
    const char *why =
        tally_either(data->sources[SOURCE_USER_MAP].absence,
                     tally_either(data->sources[SOURCE_JOBS].absence, data->lacks.people));
    if (why) {
        sheet_not_measured(sheet, why);
        return;
    }
    sheet_source(sheet, SOURCE_JOBS, BASIS_MEASURED);
    struct departments all = {
        .by_person = calloc(data->person_count + 1, sizeof(*all.by_person)),
        .seats = calloc(data->person_count + 1, sizeof(*all.seats)),
    };
    if (!all.by_person || !all.seats || !division_begin(&all.departments, &data->departments) ||
        !division_begin(&all.schools, &data->schools))
        why = tally_why_no_memory;
    if (!why)
        add_runs(&all, data);
    if (!why && !count_groups(&all.departments) && !count_groups(&all.schools))
        why = "the user map gives a department or school for none of the period's people";
    if (why) {
        sheet_not_measured(sheet, why);
    } else {
        fold(&all, sheet, data);
        tell(sheet, data, &all);
    }
    free(all.departments.groups);
    free(all.schools.groups);
    free(all.by_person);
    free(all.seats);
}
