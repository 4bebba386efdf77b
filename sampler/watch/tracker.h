/* tracker.h - follows one of the node's probes through a job: how far its counters grew, and where
 * its gauges stood. Each reading also goes to the probe's CSV file. */
#ifndef TRACKER_H
#define TRACKER_H

#include "probes/probe.h"
#include "sampler/watch/watch.h"

struct track_figure {
    double raw;     /* the last reading */
    double total;   /* a counter's growth since the first; a gauge's mean over time */
    double peak;    /* a counter's highest growth per second; a gauge's highest level */
    double change;  /* a counter's growth since the reading before */
    double seconds; /* that total covers */
};

/* One row of the probe, such as a device. */
struct track {
    char *labels[TABLE_MAX_LABELS];
    double read_at;
    double seconds;                /* since the reading before */
    struct track_figure figures[]; /* by column */
};

enum { TRACKER_MAX_TRACKS = 4096 };

struct tracker {
    const struct probe *probe;
    /* Which rows are the job's business; NULL keeps all. */
    bool (*keeps)(void *context, const char *const labels[]);
    void *context;
    /* Which of those may be named in the CSV file; NULL shows all. */
    bool (*shows)(void *context, const char *const labels[]);

    void *state;
    struct track **tracks;
    size_t count, next;
    const struct scene *scene;
};

/* The first four members may be set, and the rest are zero. Lists the source as found or absent,
 * and takes the first reading. Returns whether it was found; the other calls do nothing if not. */
bool tracker_open(struct tracker *tracker, const struct scene *scene);
/* The same without the reading, for a caller that must set the probe's state up first. */
bool tracker_open_unread(struct tracker *tracker, const struct scene *scene);
void tracker_close(struct tracker *tracker);
void tracker_look(struct tracker *tracker, const struct scene *scene);
/* One column's totals added up over the tracks, or UNKNOWN. */
double tracker_sum(const struct tracker *tracker, size_t column);

#endif
