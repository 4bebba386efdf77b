/* cli.h - how every command starts and ends. */
#ifndef CLI_H
#define CLI_H

#include "common/base.h"

#include <getopt.h>

/* Print what is wrong and where the help is. command is as typed: "nomad job". Returns EXIT_USAGE.
 */
int cli_misuse(const char *command, const char *format, ...) PRINTF_LIKE(2, 3);
/* cli_misuse() for getopt_long()'s '?' or ':'. Its option string must begin with ":" or "+:". */
int cli_bad_option(const char *command, int code, char *const argv[]);
/* status, or EXIT_FAILURE with a message if stdout could not be written. */
int cli_finish(int status);

#endif
