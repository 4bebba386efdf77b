/* question.h - a command line put to the server, by one who cannot read the database. The server
 * runs it for that user, in their time zone and locale, and sends back a transcript. */
#ifndef CLIENT_QUESTION_H
#define CLIENT_QUESTION_H

#include "common/cli.h"
#include "common/json.h"
#include "common/settings.h"

/* The server's limit on a query, less what is sent with every question. */
enum { QUESTION_MAX_OPTIONS = 20 };

/* It borrows its text. */
struct question {
    const char *command;
    const char *operand; /* or NULL */
    struct {
        const char *name, *value;
    } options[QUESTION_MAX_OPTIONS];
    size_t count; /* may be more than it holds */
};

/* cli_parse(), which also adds each option, but for those that concern this host alone. */
int question_parse(struct question *question, struct cli cli, int argc, char **argv);
/* value is "" for an option that takes none. NULL adds nothing. */
void question_add(struct question *question, const char *name, const char *value);
/* Whether it has any option but these, each of which has a blank on either side. */
bool question_has_other(const struct question *question, const char *names);

/* Whether the database cannot be read, no --db was given, and the site names a server. */
bool question_is_needed(const struct settings *settings, const struct settings_flags *flags);
/* Returns a transcript, or NULL. */
cJSON *question_ask(const struct question *question, const struct settings *settings,
                    struct errtext *err);
/* Asks, and prints the answer or else a complaint. Returns the status to exit with. */
int question_print_answer(const struct question *question, const struct settings *settings);

#endif
