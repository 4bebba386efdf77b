#include "config.h"

#include "reporter/job/served.h"

#include "common/cause.h"
#include "common/cli.h"
#include "common/text.h"
#include "reporter/aspects/energy.h"
#include "reporter/client/question.h"
#include "reporter/client/transcript.h"
#include "reporter/commands/reporting.h"
#include "reporter/html/job_html.h"
#include "reporter/job/document.h"

#define COMMAND "nomad terminal"

enum { NUMBER_SIZE = 32 };

static const char *spell(char text[NUMBER_SIZE], double number)
{
    snprintf(text, NUMBER_SIZE, "%.17g", number);
    return known(number) ? text : NULL;
}

static cJSON *ask(const struct lookup *lookup, const struct settings *settings, struct errtext *err)
{
    /* A comparison looks up two jobs, and the database's notice is given once. */
    static bool has_asked;
    char run[NUMBER_SIZE], from[NUMBER_SIZE], to[NUMBER_SIZE];
    struct question question = {.command = "job", .operand = lookup->name};
    question_add(&question, "user", lookup->filter.user);
    question_add(&question, "cluster", lookup->filter.cluster);
    question_add(&question, "from-time", spell(from, lookup->filter.from));
    question_add(&question, "to-time", spell(to, lookup->filter.to));
    question_add(&question, "run", spell(run, lookup->run ? (double)lookup->run : UNKNOWN));
    question_add(&question, "steps", lookup->only_steps ? "" : NULL);
    question_add(&question, "page", lookup->wants_page ? "" : NULL);
    cJSON *transcript = question_ask(&question, settings, err);
    cJSON *answer = transcript ? transcript_document(transcript, has_asked ? NULL : stderr) : NULL;
    if (transcript && !answer)
        errtext_set(err, "the server could not look the job up");
    has_asked = true;
    cJSON_Delete(transcript);
    return answer;
}

static int take_answer(cJSON *answer, struct report *report, struct search *search,
                       struct errtext *err)
{
    const cJSON *document = json_get(answer, "document");
    if (json_get(document, "job") && json_get_figure(document, "format") > DOCUMENT_FORMAT)
        return errtext_set(err, "the server's reports are too new for this " PACKAGE_STRING
                                "; ask an admin to update this host");
    search->has_database = true;
    if (cJSON_IsObject(document)) {
        search->found = FOUND_IT;
        report->document = cJSON_DetachItemFromObjectCaseSensitive(answer, "document");
        text_set(&report->page, json_get_text(answer, "page"));
        return 0;
    }
    const char *reason = json_get_text(answer, "reason");
    search->found =
        cJSON_IsTrue(json_get(answer, "look_elsewhere")) ? FOUND_NOTHING : FOUND_TROUBLE;
    errtext_set(err, "%s", reason ? reason : "the server gave no reason");
    return 0;
}

bool served_lookup(const struct lookup *lookup, const struct settings *settings,
                   struct report *report, struct search *search, struct errtext *err)
{
    static bool has_failed;
    if (has_failed)
        return false;
    cJSON *answer = ask(lookup, settings, err);
    has_failed = !answer || take_answer(answer, report, search, err) != 0;
    cJSON_Delete(answer);
    if (has_failed)
        text_complain("%s", err->text);
    return !has_failed;
}

static int print_answer(const struct lookup *lookup)
{
    struct errtext err;
    struct report report = {0};
    const struct search search = lookup_stored(lookup, &report, &err);
    const bool is_found = search.found == FOUND_IT;
    if (!is_found && (!search.has_database || cause_exit_status() == CAUSE_SITE)) {
        report_clear(&report);
        return text_complain("%s", err.text);
    }
    const bool has_page = is_found && lookup->wants_page && json_get(report.document, "job");
    char *page = has_page ? job_html(report.document, report.job) : NULL;
    cJSON *answer = cJSON_CreateObject();
    cJSON_AddBoolToObject(answer, "look_elsewhere", search.found == FOUND_NOTHING);
    json_add_text(answer, "reason", is_found ? NULL : err.text);
    json_add_text(answer, "page", page);
    if (is_found)
        cJSON_AddItemReferenceToObject(answer, "document", report.document);
    const int status = page || !has_page ? json_print_line(answer) : text_complain("out of memory");
    free(page);
    cJSON_Delete(answer);
    report_clear(&report);
    return status;
}

int served_command_lookup(int argc, char **argv)
{
    struct lookup lookup = {0};
    const char *from = NULL, *to = NULL, *run = NULL;
    const struct cli_option table[] = {
        {"user", .text = &lookup.filter.user},
        {"cluster", .text = &lookup.filter.cluster},
        {"from-time", .text = &from},
        {"to-time", .text = &to},
        {"run", .text = &run},
        {"steps", .flag = &lookup.only_steps},
        {"page", .flag = &lookup.wants_page},
        SETTINGS_OPTIONS(&lookup.flags),
        {0},
    };
    const int status = cli_parse(&(struct cli){COMMAND, "", .options = table}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    lookup.filter.from = text_to_number(from);
    lookup.filter.to = text_to_number(to);
    if ((from && !known(lookup.filter.from)) || (to && !known(lookup.filter.to)))
        return cli_misuse(COMMAND, "a time is in seconds since 1970");
    lookup.run = text_to_count(run, LOOKUP_MAX_RUN);
    if (run && !lookup.run)
        return cli_misuse(COMMAND, "a run is a number from 1");
    lookup.name = argv[optind];
    if (!lookup.name)
        return cli_misuse(COMMAND, "give a job's id, or tag=NAME");
    energy_set_co2_factor(settings_co2_factor(lookup.flags.file));
    return print_answer(&lookup);
}
