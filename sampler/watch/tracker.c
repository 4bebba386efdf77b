#include "config.h"

#include "sampler/watch/tracker.h"

static bool has_labels(const struct track *track, const char *const labels[], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!same(track->labels[i], labels[i] ? labels[i] : ""))
            return false;
    }
    return true;
}

static struct track *add_track(struct tracker *tracker, const char *const labels[])
{
    const struct table *table = &tracker->probe->table;
    struct track **tracks = tracker->count < TRACKER_MAX_TRACKS
                                ? with_room(tracker->tracks, tracker->count, sizeof(struct track *))
                                : NULL;
    if (!tracks)
        return NULL;
    tracker->tracks = tracks;
    struct track *track =
        calloc(1, sizeof(*track) + table->column_count * sizeof(track->figures[0]));
    if (!track)
        return NULL;
    track->read_at = UNKNOWN;
    for (size_t i = 0; i < table_label_count(table); i++)
        track->labels[i] = strdup(labels[i] ? labels[i] : "");
    for (size_t i = 0; i < table->column_count; i++)
        track->figures[i] = (struct track_figure){UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, 0};
    return tracks[tracker->count++] = track;
}

static struct track *find_track(struct tracker *tracker, const char *const labels[])
{
    const size_t label_count = table_label_count(&tracker->probe->table);
    /* Rows come in the same order each time. */
    for (size_t tried = 0; tried < tracker->count; tried++) {
        struct track *track = tracker->tracks[tracker->next++ % tracker->count];
        if (has_labels(track, labels, label_count))
            return track;
    }
    return add_track(tracker, labels);
}

static void follow_counter(struct track_figure *figure, double value, double seconds)
{
    /* One that fell was reset, or wrapped at a width that we cannot know. Neither adds anything. */
    figure->change = value < figure->raw ? 0 : value - figure->raw;
    figure->total = known_or(figure->total, 0) + known_or(figure->change, 0);
    figure->peak = fmax(figure->peak, ratio(figure->change, seconds));
}

static void follow_gauge(struct track_figure *figure, double value, double seconds)
{
    const double share = known_or(ratio(seconds, figure->seconds + seconds), 0);
    figure->total = known(figure->total) ? figure->total + share * (value - figure->total) : value;
    figure->peak = fmax(figure->peak, value);
}

static void take_row(void *context, const char *const labels[], const double *values)
{
    struct tracker *tracker = context;
    const struct table *table = &tracker->probe->table;
    const double now = tracker->scene->now;
    const bool kept = !tracker->keeps || tracker->keeps(tracker->context, labels);
    struct track *track = kept ? find_track(tracker, labels) : NULL;
    if (!track)
        return;
    track->seconds = known_or(now - track->read_at, 0);
    bool changed = !known(track->read_at);
    track->read_at = now;
    double logged[SERIES_MAX_COLUMNS];
    for (size_t i = 0; i < table->column_count; i++) {
        struct track_figure *figure = &track->figures[i];
        const bool counter = table->columns[i].kind == COUNTER;
        figure->change = UNKNOWN;
        if (known(values[i])) {
            (counter ? follow_counter : follow_gauge)(figure, values[i], track->seconds);
            changed |= values[i] != figure->raw;
            figure->raw = values[i];
            figure->seconds += track->seconds;
        }
        logged[i] = counter && known(values[i]) ? figure->total : values[i];
    }
    if (changed && (!tracker->shows || tracker->shows(tracker->context, labels)))
        recorder_log(tracker->scene->recorder, table, now, labels, logged);
}

void tracker_look(struct tracker *tracker, const struct scene *scene)
{
    struct errtext err;
    tracker->scene = scene;
    if (!tracker->state)
        return;
    const bool had_none = tracker->count == 0;
    const int result =
        tracker->probe->read(tracker->state, &(struct probe_sink){take_row, tracker}, &err);
    if (had_none)
        scene_note_source(scene, tracker->probe->table.name,
                          result != 0 && tracker->count == 0 ? err.text : NULL);
}

bool tracker_open_unread(struct tracker *tracker, const struct scene *scene)
{
    struct errtext why_not = {"out of memory"};
    tracker->state = tracker->probe->open(&why_not);
    scene_note_source(scene, tracker->probe->table.name, tracker->state ? NULL : why_not.text);
    return tracker->state != NULL;
}

bool tracker_open(struct tracker *tracker, const struct scene *scene)
{
    const bool found = tracker_open_unread(tracker, scene);
    tracker_look(tracker, scene);
    return found;
}

void tracker_close(struct tracker *tracker)
{
    if (tracker->state)
        tracker->probe->close(tracker->state);
    for (size_t i = 0; i < tracker->count; i++) {
        for (size_t label = 0; label < TABLE_MAX_LABELS; label++)
            free(tracker->tracks[i]->labels[label]);
        free(tracker->tracks[i]);
    }
    free(tracker->tracks);
    *tracker = (struct tracker){0};
}

double tracker_sum(const struct tracker *tracker, size_t column)
{
    double sum = UNKNOWN;
    for (size_t i = 0; i < tracker->count; i++)
        sum = add_known(sum, tracker->tracks[i]->figures[column].total);
    return sum;
}
