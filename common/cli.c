#include "config.h"

#include "common/cause.h"
#include "common/cli.h"
#include "common/text.h"
#include "common/visitor.h"

#include <assert.h>
#include <errno.h>
#include <stdarg.h>

enum { MAX_NAMES = 48, FIRST_LONG_CODE = 256 };

int cli_misuse(const char *command, const char *format, ...)
{
    char problem[512];
    va_list args;
    va_start(args, format);
    vsnprintf(problem, sizeof(problem), format, args);
    va_end(args);
    char hint[80];
    snprintf(hint, sizeof(hint), "; see \"%s --help\"", command);
    text_complain("%s%s", problem, visitor_hint(hint));
    return EXIT_USAGE;
}

int cli_bad_option(const char *command, int code, char *const argv[])
{
    const char letter[] = {'-', (char)optopt, '\0'};
    const char *typed = argv[optind - 1];
    const char *option = optopt && !after_prefix(typed, "--") ? letter : typed;
    if (code == ':')
        return cli_misuse(command, "%s needs a value", option);
    /* A long option sets optopt only if getopt knows it. */
    if (optopt && option == typed && strchr(typed, '='))
        return cli_misuse(command, "%.*s takes no value", (int)strcspn(typed, "="), typed);
    return cli_misuse(command, "unknown option %s", option);
}

static int code_of(const struct cli *cli, const struct cli_option *option)
{
    return option->letter ? option->letter : FIRST_LONG_CODE + (int)(option - cli->options);
}

static int take(const struct cli *cli, const struct cli_option *option, const char *value)
{
    struct errtext err;
    if ((cli->refuses_empty || option->is_path) && same(value, ""))
        return cli_misuse(cli->command, "--%s needs a value", option->name);
    if (option->take && option->take(option->owner, value, &err) != 0)
        return cli_misuse(cli->command, "%s", err.text);
    if (option->text)
        *option->text = value;
    if (option->flag)
        *option->flag = true;
    if (cli->note)
        cli->note(cli->listener, option->name, value ? value : "");
    return 0;
}

int cli_parse(const struct cli *cli, int argc, char **argv)
{
    struct option names[MAX_NAMES] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * MAX_NAMES] = ":h";
    size_t count = 1;
    for (const struct cli_option *option = cli->options; option->name; option++) {
        assert(count + 2 < MAX_NAMES);
        const bool has_value = option->text || option->take;
        const int code = code_of(cli, option);
        names[count++] = (struct option){option->name, has_value, NULL, code};
        if (option->alias)
            names[count++] = (struct option){option->alias, has_value, NULL, code};
        if (option->letter)
            snprintf(strchr(letters, '\0'), sizeof("x:"), "%c%s", code, has_value ? ":" : "");
    }
    for (int code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
        if (code == 'h') {
            fputs(cli->help, stdout);
            return EXIT_SUCCESS;
        }
        const struct cli_option *option = cli->options;
        while (option->name && code_of(cli, option) != code)
            option++;
        if (!option->name)
            return cli_bad_option(cli->command, code, argv);
        if (take(cli, option, optarg) != 0)
            return EXIT_USAGE;
    }
    return CLI_PROCEED;
}

int cli_finish(int status)
{
    if (fflush(stdout) != 0 || ferror(stdout)) {
        cause_note(CAUSE_SITE);
        status = text_complain("cannot write the output: %s", strerror(errno));
    }
    return status == EXIT_FAILURE ? cause_exit_status() : status;
}
