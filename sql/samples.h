/* samples.h - a record's samples, stored as they are read. Failures go to db_fail(). */
#ifndef NOMAD_SAMPLES_H
#define NOMAD_SAMPLES_H

#include "sql/db.h"

struct sample_sink {
    struct store *store;
    int64_t record_id;
    double first_time, last_time; /* of the samples so far; start them UNKNOWN */
};

/* A sample_listener's callback, whose context is a sample_sink. */
void samples_store(void *context, const struct series *series, const double *row);

#endif
