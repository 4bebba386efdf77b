#include "config.h"

#include "reporter/usage/output/guard.h"

#include "reporter/render/buffer.h"
#include "reporter/usage/everyday.h"
#include "reporter/usage/output/searchable.h"
#include "reporter/usage/output/wording.h"

#include <ctype.h>

/* What is known of a word. */
enum {
    OURS = 1,
    THE_SITES = 2, /* in a label that it wrote */
    IN_LABEL = 4,  /* in a label from the data that the report shows */
    IN_REPORT = 8,
    FOREIGN = 16,  /* in the report, and none of the first three */
    EVERYDAY = 32, /* only looked up for labels */
};

/* Where a name counts. */
enum {
    IN_LABELS = 1,
    IN_LISTED_PATHS = 2, /* the labels of storage_paths, which jobs work in and are named after */
    ANYWHERE = 4,
};

enum {
    SHORT_WORD = 2,     /* a job or directory of so few letters is everyday */
    ID_DIGITS = 5,      /* so many right after a letter are no figure: s1234567 */
    MAX_NAME_WORDS = 4, /* of a person */
};

struct guard {
    struct textset words;
    size_t foreign_count;
    struct textset labels; /* from the data, and shown; marked with their places */
    struct phrases allowed;
    struct textset suspect_names; /* marked with their kinds */
    struct phrases suspects;
    bool *found;    /* for each step of suspects */
    unsigned place; /* that is being searched */
    bool failed;
};

static void keep(struct guard *guard, struct textset *set, const char *text, size_t length,
                 unsigned marks)
{
    guard->failed |= textset_add(set, text, length, marks) == USAGE_NONE;
}

static unsigned marks_of(const struct guard *guard, const char *folded, size_t length)
{
    return textset_marks(&guard->words, textset_find(&guard->words, folded, length));
}

static void mark_words(struct guard *guard, const char *text, unsigned marks)
{
    for (struct word word; word_next(text, &word); text = word.end) {
        const unsigned everyday = marks == IN_LABEL && everyday_word(&word) ? EVERYDAY : 0;
        keep(guard, &guard->words, word.folded, word.length, marks | everyday);
    }
}

static void learn_own_words(struct guard *guard, const struct usage_data *data)
{
    for (const char *const *word = guard_own_words; *word; word++)
        mark_words(guard, *word, OURS);
    /* No string of the code has these: a chart cuts them from the months' names. */
    mark_words(guard, "Jan Feb Mar Apr Jun Jul Aug Sep Oct Nov Dec", OURS);
    mark_words(guard, data->cluster.text, THE_SITES);
    mark_words(guard, data->teaching.site.text, THE_SITES);
    for (size_t i = 0; i < data->class_count; i++) {
        /* A lab's tier should never lend its name to a class. */
        if (data->classes[i].kind != CLASS_CONDO)
            mark_words(guard, data->classes[i].label.text, THE_SITES);
    }
    for (size_t i = 0; i < data->capacity.planned_count; i++)
        mark_words(guard, data->capacity.planned[i].label.text, THE_SITES);
    const struct usage_labels lists[] = {data->families, data->gpu_families, data->teaching.roles};
    for (size_t list = 0; list < ARRAY_SIZE(lists); list++) {
        for (size_t i = 0; i < lists[list].count; i++)
            mark_words(guard, lists[list].list[i].text, THE_SITES);
    }
}

/* One that --min-cell folded into others is not shown, and gives nothing away. */
static void learn_label(struct guard *guard, const struct usage_label *label, unsigned place,
                        const char *texts)
{
    const struct usage_label shown = wording_label(label->text);
    if (!strstr(texts, shown.text))
        return;
    keep(guard, &guard->labels, shown.text, strlen(shown.text), place);
    mark_words(guard, shown.text, IN_LABEL);
}

static bool is_ours(const struct guard *guard, const char *text)
{
    for (struct word word; word_next(text, &word); text = word.end) {
        if (!(marks_of(guard, word.folded, word.length) & OURS))
            return false;
    }
    return true;
}

static void learn_labels(struct guard *guard, const struct usage_data *data, const char *texts)
{
    for (size_t i = 0; i < data->filesystem_count; i++)
        learn_label(guard, &data->filesystems[i].label,
                    data->filesystems[i].is_listed ? IN_LISTED_PATHS : IN_LABELS, texts);
    const struct usage_labels lists[] = {data->departments, data->schools};
    for (size_t list = 0; list < ARRAY_SIZE(lists); list++) {
        for (size_t i = 0; i < lists[list].count; i++)
            learn_label(guard, &lists[list].list[i], IN_LABELS, texts);
    }
    /* The kinds that we know have labels of ours, whether or not a user is called "rstudio". */
    for (size_t i = 0; i < data->teaching.kinds.count; i++) {
        if (!is_ours(guard, data->teaching.kinds.list[i].text))
            learn_label(guard, &data->teaching.kinds.list[i], IN_LABELS, texts);
    }
}

static bool is_foreign(const struct guard *guard, const struct word *word, bool follows_letter)
{
    if (word->is_number && !(follows_letter && word->letters >= ID_DIGITS))
        return false;
    const bool is_our_plural = word->folded[word->length - 1] == 's' &&
                               marks_of(guard, word->folded, word->length - 1) & OURS;
    return !is_our_plural &&
           !(marks_of(guard, word->folded, word->length) & (OURS | THE_SITES | IN_LABEL));
}

static void learn_report(struct guard *guard, const char *text)
{
    const char *after_word = NULL;
    for (struct word word; word_next(text, &word); text = after_word = word.end) {
        const bool foreign = is_foreign(guard, &word, word.start == after_word);
        guard->foreign_count += foreign;
        keep(guard, &guard->words, word.folded, word.length, IN_REPORT | (foreign ? FOREIGN : 0));
    }
}

static bool is_of_work(unsigned kinds)
{
    return !(kinds & ~(1U << NAME_JOB | 1U << NAME_DIRECTORY));
}

static bool is_harmless(const struct word *word, unsigned marks, unsigned kinds)
{
    if (word->is_number)
        return true;
    if (kinds & 1U << NAME_USER)
        return false;
    return marks & (EVERYDAY | THE_SITES) || word->letters <= (is_of_work(kinds) ? SHORT_WORD : 1);
}

/* Most names are done with at their first word, which the report does not have. */
static unsigned where_it_counts(const struct guard *guard, const char *name, unsigned kinds)
{
    unsigned of_all = ~0U, of_any = 0;
    bool has_letters = false, harmless = true;
    for (struct word word; word_next(name, &word); name = word.end) {
        const unsigned marks = marks_of(guard, word.folded, word.length);
        if (!(marks & (guard->foreign_count ? IN_REPORT : IN_LABEL)))
            return 0;
        of_all &= marks;
        of_any |= marks;
        has_letters |= !word.is_number;
        harmless &= is_harmless(&word, marks, kinds);
    }
    const unsigned labels = is_of_work(kinds) ? IN_LABELS : IN_LABELS | IN_LISTED_PATHS;
    return (has_letters && of_any & FOREIGN ? ANYWHERE : 0) |
           (!harmless && of_all & IN_LABEL ? labels : 0);
}

static void suspect(struct guard *guard, const char *name, unsigned kinds)
{
    const unsigned places = where_it_counts(guard, name, kinds);
    if (!places || phrases_find(&guard->allowed, name) != USAGE_NONE)
        return;
    keep(guard, &guard->suspect_names, name, strlen(name), kinds);
    phrases_add(&guard->suspects, name, places);
}

static bool looks_like_a_person(const char *cell)
{
    size_t count = 0;
    for (struct word word; word_next(cell, &word); cell = word.end, count++) {
        if (word.is_number || islower((unsigned char)*word.start) || everyday_word(&word))
            return false;
    }
    return count > 1 && count <= MAX_NAME_WORDS;
}

static void consider(const char *name, unsigned kinds, void *context)
{
    struct guard *guard = context;
    suspect(guard, name, kinds);
    if (!(kinds & 1U << NAME_USER_MAP) || !looks_like_a_person(name) ||
        phrases_find(&guard->allowed, name) != USAGE_NONE)
        return;
    /* "Okafor Lab" gives away the PI "Ada Okafor". */
    for (struct word word; word_next(name, &word); name = word.end) {
        char part[sizeof(word.folded)];
        snprintf(part, sizeof(part), "%.*s", (int)(word.end - word.start), word.start);
        suspect(guard, part, 1U << NAME_USER_MAP);
    }
}

static void note(const struct phrase_match *match, void *context)
{
    struct guard *guard = context;
    guard->found[match->number] |= (match->marks & guard->place) != 0;
}

static void find_suspects(struct guard *guard, const char *text, struct textset *leaks)
{
    guard->found = calloc(guard->suspects.steps.count + 1, sizeof(*guard->found));
    guard->failed |= !guard->found || guard->suspects.failed;
    if (guard->failed)
        return;
    guard->place = ANYWHERE;
    phrases_search(&guard->suspects, text, note, guard);
    for (int32_t i = 0; (size_t)i < guard->labels.count; i++) {
        guard->place = textset_marks(&guard->labels, i);
        phrases_search(&guard->suspects, guard->labels.texts[i], note, guard);
    }

    for (int32_t i = 0; (size_t)i < guard->suspect_names.count; i++) {
        const char *name = guard->suspect_names.texts[i];
        if (guard->found[phrases_find(&guard->suspects, name)])
            keep(guard, leaks, name, strlen(name), textset_marks(&guard->suspect_names, i));
    }
}

static char *text_of(const struct usage_outputs *outputs)
{
    struct buffer buffer;
    FILE *out = buffer_open(&buffer);
    if (!out)
        return NULL;
    searchable_json(out, outputs->document);
    fprintf(out, "%s\n", outputs->markdown);
    searchable_html(out, outputs->html);
    return buffer_close(&buffer);
}

int guard_search(struct textset *leaks, const struct usage_outputs *outputs,
                 const struct usage_data *data, const struct names *names,
                 const struct usage_request *request, struct errtext *err)
{
    char *text = text_of(outputs);
    struct guard guard = {.failed = !text || !names_are_complete(names)};
    if (!guard.failed) {
        for (size_t i = 0; i < request->allowed_count; i++)
            phrases_add(&guard.allowed, request->allowed[i], 1);
        learn_own_words(&guard, data);
        learn_labels(&guard, data, text);
        learn_report(&guard, text);
        /* Otherwise every word of the report is one that does not count. */
        if (guard.foreign_count || guard.labels.count)
            names_visit(names, consider, &guard);
        find_suspects(&guard, text, leaks);
    }
    free(text);
    free(guard.found);
    textset_clear(&guard.words);
    textset_clear(&guard.labels);
    textset_clear(&guard.suspect_names);
    phrases_clear(&guard.allowed);
    phrases_clear(&guard.suspects);
    return guard.failed ? errtext_set(err, "cannot search the report for names: out of memory") : 0;
}
