/* jobs_options.h - the options of nomad jobs, which nomad stats and nomad view share. */
#ifndef JOBS_OPTIONS_H
#define JOBS_OPTIONS_H

#include "reporter/client/question.h"
#include "reporter/commands/filter.h"
#include "reporter/commands/reporting.h"
#include "reporter/job/quantity.h"
#include "sql/store.h"

/* Something to sort or filter by. */
struct job_key {
    const char *word; /* as typed */
    const char *key;  /* in the JSON */
    enum { KEY_FIGURE, KEY_TEXT, KEY_MOMENT } kind;
    enum unit unit;
    const char *title; /* of its column; NULL if the table always has one */
};

struct jobs_options {
    struct job_filter filter;
    struct settings_flags settings;
    size_t limit;               /* 0 unless --limit was given */
    const struct job_key *lead; /* what they are sorted by, or else first bounded by; or NULL */
    bool all, json, csv;
    bool has_health; /* the caller lists it, so it may be sorted by */
    char states[512];
    struct question question;
};

/* For a table of struct cli_option, and for a help text. */
/* clang-format off */
#define JOBS_OPTIONS(jobs) \
    FILTER_OPTIONS(&(jobs)->filter), \
    {"account", .text = &(jobs)->filter.accounts}, \
    {"partition", .text = &(jobs)->filter.partitions}, \
    {"qos", .text = &(jobs)->filter.qos}, \
    {"name", .text = &(jobs)->filter.name, .take = jobs_check_name}, \
    {"state", .take = jobs_take_states, .owner = (jobs)}, \
    {"source", .text = &(jobs)->filter.sources, .take = jobs_check_sources}, \
    {"node", .text = &(jobs)->filter.nodes, .take = jobs_check_nodes}, \
    {"min", .take = jobs_take_min, .owner = (jobs)}, \
    {"max", .take = jobs_take_max, .owner = (jobs)}, \
    {"limit", .take = jobs_take_limit, .owner = (jobs)}, \
    {"all", .flag = &(jobs)->all}, \
    {"csv", .flag = &(jobs)->csv}, \
    REPORTING_OPTIONS(jobs)
#define JOBS_SORT_OPTION(jobs) {"sort", .take = jobs_take_sort, .owner = (jobs)}
#define JOBS_FILTER_HELP \
    "  --user LIST           by name or uid; a LIST has commas between its words\n" \
    "  --account LIST, --partition LIST, --qos LIST\n" \
    "  --state LIST          such as failed,timeout,oom, or F,TO,OOM\n" \
    "  --node NODES          those that ran on any of these, such as n[01-04]\n" \
    "  --name PATTERN        with * and ? as wildcards\n" \
    "  --tag NAME            \"nomad job tag=NAME\" sums these up\n" \
    "  --cluster NAME\n" \
    "  --source LIST         whose use is from the sampler, monitor or sacct\n" \
    "  --min, --max FIGURE=VALUE\n" \
    "                        such as --max efficiency=20% --min time=2h\n"
/* clang-format on */

cli_take_f jobs_take_states, jobs_check_name, jobs_check_sources, jobs_check_nodes, jobs_take_min,
    jobs_take_max, jobs_take_limit, jobs_take_sort;

#endif
