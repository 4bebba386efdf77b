#include "config.h"

#include "reporter/render/words.h"

#include "common/units.h"

#include <time.h>

const char *words_or(const cJSON *object, const char *key, const char *fallback)
{
    const char *text = json_get_text(object, key);
    return text ? text : fallback;
}

struct label words_state(const char *state)
{
    static const struct {
        const char *state;
        struct label words;
    } outcomes[] = {
        {"COMPLETED", {"completed"}},         {"FAILED", {"failed"}},
        {"TIMEOUT", {"hit its time limit"}},  {"OUT_OF_MEMORY", {"ran out of memory"}},
        {"CANCELLED", {"was cancelled"}},     {"REQUEUED", {"was requeued"}},
        {"PREEMPTED", {"was preempted"}},     {"NODE_FAIL", {"lost a node"}},
        {"DEADLINE", {"hit its deadline"}},   {"RUNNING", {"is running"}},
        {"PENDING", {"is waiting"}},          {"SUSPENDED", {"is suspended"}},
        {"UNKNOWN", {"has no recorded end"}},
    };
    for (size_t i = 0; i < ARRAY_SIZE(outcomes); i++) {
        if (same(state, outcomes[i].state))
            return outcomes[i].words;
    }
    return units_label("ended as %.24s", state);
}

const char *words_source(const char *source)
{
    return same(source, "sacct")     ? "Slurm's accounting"
           : same(source, "monitor") ? "nomad monitor"
                                     : "the sampler";
}

bool words_is_this_year(double moment)
{
    return same(units_moment(moment, "%Y").text, units_moment((double)time(NULL), "%Y").text);
}

struct label words_moment(double moment)
{
    return units_moment(moment, words_is_this_year(moment) ? "%b %d %T" : "%F %R");
}

void words_print_notes(const struct page *page, const cJSON *document)
{
    for (const cJSON *note = json_first(document, "notes"); note; note = note->next) {
        if (cJSON_IsString(note))
            page_paragraph(page, "  ", "%s", note->valuestring);
    }
}
