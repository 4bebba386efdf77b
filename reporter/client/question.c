#include "config.h"

#include "reporter/client/question.h"

#include "common/child.h"
#include "common/clock.h"
#include "common/install.h"
#include "common/text.h"
#include "reporter/client/transcript.h"
#include "reporter/client/zone.h"
#include "reporter/web/settings.h"

#include <unistd.h>

/* For nomad-client to start, and to say itself that the time is up. */
#define GRACE_SECONDS 2.0

void question_add(struct question *question, const char *name, const char *value)
{
    if (value && question->count++ < QUESTION_MAX_OPTIONS) {
        question->options[question->count - 1].name = name;
        question->options[question->count - 1].value = value;
    }
}

bool question_has_other(const struct question *question, const char *names)
{
    for (size_t i = 0; i < question->count && i < QUESTION_MAX_OPTIONS; i++) {
        char word[32];
        snprintf(word, sizeof(word), " %s ", question->options[i].name);
        if (!strstr(names, word))
            return true;
    }
    return question->count > QUESTION_MAX_OPTIONS;
}

static void note(void *question, const char *name, const char *value)
{
    if (!same(name, "config") && !same(name, "watch") && !same(name, "interval"))
        question_add(question, name, value);
}

int question_parse(struct question *question, struct cli cli, int argc, char **argv)
{
    cli.note = note;
    cli.listener = question;
    return cli_parse(&cli, argc, argv);
}

static int load_server(struct web_settings *server, const struct settings *settings,
                       struct errtext *err)
{
    return web_settings_load(server, &(struct settings_flags){.file = settings->file}, err);
}

/* A mistake under [server] is told by asking. */
bool question_is_needed(const struct settings *settings, const struct settings_flags *flags)
{
    if (flags->database || eaccess(settings->database, R_OK) == 0 ||
        eaccess(settings->file, F_OK) != 0)
        return false;
    struct web_settings server;
    struct errtext ignored;
    return load_server(&server, settings, &ignored) != 0 || *web_settings_api_url(&server);
}

static int start(struct child *child, const struct question *question, const char *settings_file)
{
    char program[PATH_MAX], route[64];
    snprintf(route, sizeof(route), "terminal/%s", question->command);
    const struct zone zone = zone_of_process();
    const char *argv[2 * QUESTION_MAX_OPTIONS + 16] = {install_path(program, INSTALLED_CLIENT),
                                                       "get",
                                                       settings_file,
                                                       route,
                                                       "zone",
                                                       zone.name,
                                                       "zone-rule",
                                                       zone.rule,
                                                       "utf8",
                                                       text_env_is_utf8(environ) ? "1" : "0"};
    const char **word = argv;
    while (*word)
        word++;
    for (size_t i = 0; i < question->count; i++) {
        *word++ = question->options[i].name;
        *word++ = question->options[i].value;
    }
    if (question->operand) {
        *word++ = "operand";
        *word = question->operand;
    }
    return child_spawn(child, argv, -1, -1);
}

cJSON *question_ask(const struct question *question, const struct settings *settings,
                    struct errtext *err)
{
    struct web_settings server;
    if (load_server(&server, settings, err) != 0)
        return NULL;
    if (question->count > QUESTION_MAX_OPTIONS) {
        errtext_set(err, "the server takes at most %d options", QUESTION_MAX_OPTIONS);
        return NULL;
    }
    const char *url = web_settings_api_url(&server);
    char program[PATH_MAX];
    struct child child = {0};
    cJSON *transcript = NULL;
    const bool started = start(&child, question, settings->file) == 0;
    if (started && !child_wait(&child, clock_now() + server.client_timeout + GRACE_SECONDS))
        errtext_set(err, "munged or the server at %s did not answer in %g s", url,
                    server.client_timeout);
    else if (!child.output)
        errtext_set(err, "cannot ask the server at %s: %s did not run", url,
                    install_path(program, INSTALLED_CLIENT));
    else if (!child.succeeded)
        errtext_set(err, "%s", child.output);
    else if (!(transcript = transcript_parse(child.output, err)))
        errtext_set(err, "the server at %s %s", url, err->text);
    child_release(&child);
    return transcript;
}

int question_print_answer(const struct question *question, const struct settings *settings)
{
    struct errtext err;
    cJSON *transcript = question_ask(question, settings, &err);
    const int status =
        transcript ? transcript_replay(transcript, stdout, stderr) : text_complain("%s", err.text);
    cJSON_Delete(transcript);
    return status;
}
