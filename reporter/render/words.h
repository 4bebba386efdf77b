/* words.h - the small pieces of text that several reports print. */
#ifndef WORDS_H
#define WORDS_H

#include "common/units.h"
#include "reporter/render/page.h"

/* The text under key, or else fallback. */
const char *words_or(const cJSON *object, const char *key, const char *fallback);
/* A Slurm state as what a job did: "completed", "ran out of memory". */
struct label words_state(const char *state);
/* A value of "figure_sources": "Slurm's accounting", "the sampler". */
const char *words_source(const char *source);
bool words_is_this_year(double moment);
/* Local time: "Mar 01 14:30:05" in this year, and "2020-03-01 14:30" in another. */
struct label words_moment(double moment);
void words_print_notes(const struct page *page, const cJSON *document);

#endif
