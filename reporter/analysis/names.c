#include "config.h"

#include "reporter/analysis/names.h"

#include "common/text.h"

#include <stdio.h>

/* Accepts NULL. */
static void add(struct name *name, const char *words)
{
    if (words)
        text_append(name->text, sizeof(name->text), ", ", "%s", words);
}

/* Every comparison with what was not measured is false, so that gets no words. */
static const char *length_words(double seconds)
{
    return seconds < 60           ? "very short"
           : seconds < 1800       ? "short"
           : seconds < 4 * 3600   ? "medium length"
           : seconds < 24 * 3600  ? "long"
           : seconds >= 24 * 3600 ? "very long"
                                  : NULL;
}

static const char *size_words(double cores)
{
    return cores <= 1    ? "one core"
           : cores <= 8  ? "a few cores"
           : cores <= 64 ? "many cores"
           : cores > 64  ? "very many cores"
                         : NULL;
}

static const char *write_words(const struct place *place)
{
    if (!(place_value(place, FEATURE_WRITE_RATE) >= 5 * MIB ||
          place_value(place, FEATURE_WRITTEN) >= 100 * GIB))
        return NULL;
    return place_value(place, FEATURE_NFS) >= 0.5 ? "heavy NFS writes" : "heavy writes";
}

struct name name_of_place(const struct place *place)
{
    const double cpu = place_value(place, FEATURE_CPU);
    const double memory = place_value(place, FEATURE_MEMORY);
    struct name name = {""};
    add(&name, length_words(place_value(place, FEATURE_RUNTIME)));
    add(&name, size_words(place_value(place, FEATURE_CORES)));
    if (place_value(place, FEATURE_HELD_GPU) >= 0.5)
        add(&name, place_value(place, FEATURE_USED_GPU) < 0.5 ? "idle GPU" : "GPU");
    add(&name, cpu < 0.3 ? "idle CPUs" : cpu >= 0.8 ? "busy CPUs" : NULL);
    add(&name, memory < 0.15 ? "unused memory" : memory >= 0.85 ? "full memory" : NULL);
    add(&name, write_words(place));
    add(&name, place_value(place, FEATURE_SWAPPED) >= 0.5 ? "swapping" : NULL);
    add(&name, place_value(place, FEATURE_IOWAIT) >= 0.2 ? "nodes waiting for I/O" : NULL);
    add(&name, *name.text ? NULL : "little measured");
    return name;
}

/* How well a figure of own would tell it from other. */
static double contrast(const struct place *own, const struct place *other, int axis)
{
    if (own->steps[axis] == PLACE_MISSING)
        return 0;
    const double steps =
        other->steps[axis] == PLACE_MISSING ? 1 : own->steps[axis] - other->steps[axis];
    return feature_kinds[axis + FIRST_COMPARED].weight * steps * steps;
}

/* Choose the figure that parts them best, unless one that is chosen does nearly as well. */
static void choose_figure(bool chosen[PLACE_SIZE], const struct place *own,
                          const struct place *other)
{
    int best = 0;
    double of_chosen = 0;
    for (int axis = 0; axis < PLACE_SIZE; axis++) {
        best = contrast(own, other, axis) > contrast(own, other, best) ? axis : best;
        of_chosen = fmax(of_chosen, chosen[axis] ? contrast(own, other, axis) : 0);
    }
    chosen[best] |= contrast(own, other, best) > 2 * of_chosen;
}

/* The words before and after a figure. */
static const char *const phrases[FEATURE_COUNT][2] = {
    [FEATURE_CPU] = {"CPUs ", " busy"},
    [FEATURE_MEMORY] = {"", " of memory used"},
    [FEATURE_WRITTEN] = {"about ", " written"},
    [FEATURE_WRITE_RATE] = {"writing about ", ""},
    [FEATURE_NFS] = {"", " of writes to NFS"},
    [FEATURE_RUNTIME] = {"about ", ""},
    [FEATURE_WRITE_INTENSITY] = {"about ", " written per CPU-second"},
    [FEATURE_IOWAIT] = {"nodes waiting ", " for I/O"},
    [FEATURE_PEAK_IOWAIT] = {"nodes waiting up to ", " for I/O"},
    [FEATURE_DEVICE] = {"disks ", " busy"},
    [FEATURE_CORE_BUSY] = {"nodes ", " busy"},
    [FEATURE_IMBALANCE] = {"nodes' cores ", " uneven"},
    [FEATURE_BUSIEST_CORE] = {"busiest core at ", ""},
    [FEATURE_MEMORY_PRESSURE] = {"nodes' memory ", " full"},
    [FEATURE_SWAP_RATE] = {"nodes swapping up to ", ""},
    [FEATURE_BLOCKED] = {"about ", " blocked processes"},
    [FEATURE_CORES] = {"about ", " cores"},
};

static const char *flag_words(enum feature feature, bool is_set)
{
    if (feature == FEATURE_SWAPPED)
        return is_set ? NULL : "no swapping";
    if (feature == FEATURE_USED_GPU)
        return is_set ? "GPU in use" : "no GPU in use";
    return is_set ? NULL : "no GPU";
}

static void add_figure(struct name *name, const struct place *place, enum feature feature)
{
    const double value = place_value(place, feature);
    char words[96];
    if (feature_kinds[feature].unit == AS_FLAG) {
        add(name, flag_words(feature, value >= 0.5));
        return;
    }
    snprintf(words, sizeof(words), "%s%s%s", phrases[feature][0],
             feature_label(feature, value).text, phrases[feature][1]);
    add(name, words);
}

static struct name name_with_figures(const struct centres *centres, size_t index)
{
    const struct place *own = &centres->places[index];
    struct name name = name_of_place(own);
    bool chosen[PLACE_SIZE] = {0};
    for (size_t i = 0; i < centres->count; i++) {
        if (i != index && same(name_of_place(&centres->places[i]).text, name.text))
            choose_figure(chosen, own, &centres->places[i]);
    }
    for (int feature = FIRST_COMPARED; feature < FEATURE_COUNT; feature++) {
        if (chosen[feature - FIRST_COMPARED])
            add_figure(&name, own, feature);
    }
    return name;
}

struct name name_of_centre(const struct centres *centres, size_t index)
{
    struct name name = name_with_figures(centres, index);
    /* Rounding can leave two with the same words still. */
    size_t namesakes = 0;
    for (size_t i = 0; i < index; i++)
        namesakes += same(name_with_figures(centres, i).text, name.text);
    char words[32];
    snprintf(words, sizeof(words), "kind %zu", namesakes + 1);
    add(&name, namesakes > 0 ? words : NULL);
    return name;
}
