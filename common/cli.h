/* cli.h - how every command starts and ends. */
#ifndef CLI_H
#define CLI_H

#include "common/errtext.h"

#include <getopt.h>

enum { CLI_PROCEED = -1 };

/* Check or store an option's value. Returns 0 or -1. */
typedef int cli_take_f(void *owner, const char *value, struct errtext *err);

/* Any of text, flag and take may be set. It has a value if text or take is. */
struct cli_option {
    const char *name;
    const char **text;
    bool *flag;
    cli_take_f *take;
    void *owner;
    const char *alias; /* another long name */
    char letter;
    bool is_path; /* so an empty value is wrong usage */
};

struct cli {
    const char *command;              /* as typed: "nomad job" */
    const char *help;                 /* for -h and --help */
    const struct cli_option *options; /* ends with {0} */
    bool refuses_empty;
    /* Told of each option that was taken. value is "" if it has none. */
    void (*note)(void *listener, const char *name, const char *value);
    void *listener;
};

/* Returns CLI_PROCEED, with the operands from argv[optind] on; or else the status to exit with. */
int cli_parse(const struct cli *cli, int argc, char **argv);
/* A macro's number as a string, for a help text. */
#define CLI_SPELL(number) CLI_QUOTE(number)
#define CLI_QUOTE(word) #word

/* Print what is wrong and where the help is. command is as typed: "nomad job". Returns EXIT_USAGE.
 */
int cli_misuse(const char *command, const char *format, ...) PRINTF_LIKE(2, 3);
/* cli_misuse() for getopt_long()'s '?' or ':'. Its option string must begin with ":" or "+:". */
int cli_bad_option(const char *command, int code, char *const argv[]);
/* status, or EXIT_FAILURE with a message if stdout could not be written. */
int cli_finish(int status);

#endif
