/* monitor.c - nomad monitor. nomad-sampler measures and spools, so that it never waits for the
 * database; this half stores what it spools, and says what it found. */
#include "config.h"

#include "collector/commands.h"
#include "collector/daemon/dispatch.h"
#include "collector/daemon/writer.h"
#include "collector/drain.h"
#include "collector/say.h"
#include "common/child.h"
#include "common/cli.h"
#include "common/install.h"
#include "common/json.h"
#include "common/slurm/command.h"
#include "common/text.h"
#include "common/units.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define COMMAND "nomad monitor"
#define USUAL_INTERVAL 30.0
#define MIN_INTERVAL 0.1
#define MAX_INTERVAL 3600.0

static const char help[] =
    "Usage: " COMMAND " [-i SECONDS | --once] [OPTION...]\n"
    "Samples the CPU time, memory and I/O of the Slurm jobs on this node that the\n"
    "plugin does not, into job_metrics and job_io_samples. Run it as root.\n\n"
    "  -i, --interval SECONDS  sample this often, until SIGTERM or SIGINT (30)\n"
    "      --once              take one sample of each job\n"
    "      --no-squeue         do not ask Slurm about each job\n"
    "      --cluster NAME      this node's cluster, as for nomad collect\n"
    "      --db FILE           the database\n"
    "      --spool DIR         the spool; where there is a plugin, the same as its own\n"
    "      --config FILE       the settings, in place of nomad.toml\n"
    "      --json              print one line of JSON for each round\n";

struct monitor {
    double interval;
    bool once, no_squeue, json;
    struct settings_flags flags;
    struct settings settings;
    struct tree_settings tree;
    struct place place;
    struct dispatch dispatch;
    bool has_backlog, has_failed;
    struct errtext last_problem;
};

/* The sampler's input, whose end makes it take a last sample. */
static int control_fd = -1;

static int take_interval(void *owner, const char *text, struct errtext *err)
{
    struct monitor *monitor = owner;
    monitor->interval = text_to_number(text);
    if (monitor->interval >= MIN_INTERVAL && monitor->interval <= MAX_INTERVAL)
        return 0;
    return errtext_set(err, "-i takes %g to %g seconds, not \"%.40s\"", MIN_INTERVAL, MAX_INTERVAL,
                       text);
}

static int parse_options(struct monitor *monitor, int argc, char **argv)
{
    const struct cli_option list[] = {
        {"interval", .take = take_interval, .owner = monitor, .letter = 'i'},
        {"once", .flag = &monitor->once},
        {"no-squeue", .flag = &monitor->no_squeue},
        {"cluster", .text = &monitor->flags.cluster},
        {"db", .text = &monitor->flags.database, .is_path = true},
        {"spool", .text = &monitor->flags.spool, .is_path = true},
        {"config", .text = &monitor->flags.file, .is_path = true},
        {"json", .flag = &monitor->json},
        {0},
    };
    const int status =
        cli_parse(&(struct cli){COMMAND, help, list, .refuses_empty = false}, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    if (optind < argc)
        return cli_misuse(COMMAND, "unexpected argument \"%.40s\"", argv[optind]);
    if (monitor->once && monitor->interval > 0)
        return cli_misuse(COMMAND, "give -i or --once, not both");
    monitor->interval = monitor->interval > 0 ? monitor->interval : USUAL_INTERVAL;
    return CLI_PROCEED;
}

static void print_event(const cJSON *event)
{
    const char *what = json_get_text(event, "event");
    const struct label missed = units_duration(json_get_figure(event, "missed_seconds"));
    const char *job = json_get_text(event, "job"), *node = json_get_text(event, "node");
    if (same(what, "found"))
        say("Job %s on %s: found %s after it began there.", job, node, missed.text);
    else if (same(what, "gone"))
        say("Job %s on %s: gone after %s; missed up to %s at its end.", job, node,
            units_count(json_get_figure(event, "samples"), "sample").text, missed.text);
    else
        say("Job %s on %s: left to the plugin.", job, node);
}

static void print_round(const struct monitor *monitor, const cJSON *round)
{
    if (monitor->json) {
        json_print_line(round);
        return;
    }
    for (const cJSON *event = json_first(round, "events"); event; event = event->next)
        print_event(event);
    if (monitor->once && !monitor->has_failed)
        say("Sampled %s into %s.", units_count(json_get_figure(round, "sampled"), "job").text,
            tree_stores(&monitor->tree) ? monitor->settings.database : monitor->settings.spool);
}

/* A problem that lasts is told once. */
static void note_problem(struct monitor *monitor, const char *problem)
{
    if (problem && !same(problem, monitor->last_problem.text))
        text_complain("%s", problem);
    errtext_set(&monitor->last_problem, "%s", problem ? problem : "");
    monitor->has_failed = problem != NULL;
}

/* With NULL for run, this only opens the database or the outbox. Returns 0 or -1. */
static int write_run(struct monitor *monitor, const struct batch *run, struct errtext *err)
{
    struct writer writer = {.path = monitor->settings.database};
    struct bytes request = {0}, reply = {0};
    if (run)
        batch_pack(&request, run);
    if (tree_stores(&monitor->tree))
        writer_answer(&writer, bytes_span(&request), &reply);
    if (tree_sends(&monitor->tree))
        dispatch_answer(&monitor->dispatch, bytes_span(&request), &reply);
    writer_close(&writer);
    struct span refusals = bytes_span(&reply);
    struct batch refusal;
    const int result = batch_unpack(&refusals, &refusal) ? errtext_set(err, "%s", refusal.note) : 0;
    bytes_clear(&request);
    bytes_clear(&reply);
    return result;
}

/* So that nomad status knows when the monitor fails or falls silent. */
static int log_round(struct monitor *monitor, const cJSON *round, const char *problem,
                     struct errtext *err)
{
    const size_t rows = (size_t)json_get_figure(round, "sampled");
    const char *why_empty = json_get_figure(round, "left_to_plugin") > 0
                                ? "the plugin samples every job"
                                : "no job runs on this node";
    const struct batch run = {
        .facts = {.time = json_get_figure(round, "time"),
                  .took = json_get_figure(round, "took_seconds"),
                  .interval = cJSON_IsTrue(json_get(round, "last")) ? UNKNOWN : monitor->interval,
                  .rows = rows,
                  .kind = BATCH_RUN,
                  .outcome = problem ? OUTCOME_FAILED
                             : rows  ? OUTCOME_OK
                                     : OUTCOME_EMPTY},
        .collector = "monitor",
        .cluster = monitor->place.cluster,
        .node = monitor->place.node,
        .note = problem ? problem
                : rows  ? ""
                        : why_empty};
    return write_run(monitor, &run, err);
}

static int drain(const struct monitor *monitor, struct errtext *err)
{
    struct tally tally;
    return drain_spool(&monitor->settings, &monitor->tree, &monitor->place, &tally, err);
}

static void take_round(struct monitor *monitor, const cJSON *round)
{
    const char *problem = json_get_text(round, "problem");
    struct errtext err;
    if (monitor->has_backlog || json_get_figure(round, "spooled") > 0) {
        monitor->has_backlog = drain(monitor, &err) != 0;
        if (monitor->has_backlog) {
            errtext_set(&err, "%s; the samples stay in the spool", err.text);
            problem = err.text;
        }
    }
    if (!monitor->has_backlog && log_round(monitor, round, problem, &err) != 0)
        problem = err.text;
    note_problem(monitor, problem);
    print_round(monitor, round);
    fflush(stdout);
}

static void ask_to_stop(int number)
{
    (void)number;
    const int cause = errno;
    shutdown(control_fd, SHUT_WR);
    errno = cause;
}

static int start_sampler(const struct monitor *monitor, struct child *sampler)
{
    char path[PATH_MAX];
    install_path(path, INSTALLED_SAMPLER);
    int ends[2];
    if (access(path, X_OK) != 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return text_complain("cannot run %s: %s", path, strerror(errno));
    control_fd = ends[0];
    if (monitor->once)
        ask_to_stop(0);
    const struct sigaction stop = {.sa_handler = ask_to_stop, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGINT, &stop, NULL);
    char interval[32];
    snprintf(interval, sizeof(interval), "%g", monitor->interval);
    const char *const argv[] = {path,
                                "monitor",
                                monitor->settings.spool,
                                interval,
                                monitor->settings.slurm_bin,
                                monitor->no_squeue ? "no-squeue" : "squeue",
                                NULL};
    const int result = child_spawn(sampler, argv, ends[1], STDERR_FILENO);
    const int cause = errno;
    close(ends[1]);
    return result == 0 ? EXIT_SUCCESS : text_complain("cannot run %s: %s", path, strerror(cause));
}

static int follow_sampler(struct monitor *monitor, const struct child *sampler)
{
    FILE *rounds = fdopen(sampler->output_fd, "r");
    if (!rounds)
        return text_complain("cannot hear nomad-sampler: %s", strerror(errno));
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, rounds) > 0;) {
        cJSON *round = cJSON_Parse(line);
        if (round)
            take_round(monitor, round);
        cJSON_Delete(round);
    }
    free(line);
    fclose(rounds);
    int status = 0;
    waitpid(sampler->pid, &status, 0);
    if (WIFSIGNALED(status))
        return text_complain("nomad-sampler died: %s", strsignal(WTERMSIG(status)));
    const bool lost_work = monitor->once ? monitor->has_failed : monitor->has_backlog;
    return status == 0 && !lost_work ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_monitor(int argc, char **argv)
{
    static struct monitor monitor;
    const int status = parse_options(&monitor, argc, argv);
    if (status != CLI_PROCEED)
        return status;
    struct errtext err;
    if (settings_load(&monitor.settings, &monitor.flags, &err) != 0)
        return text_complain("%s", err.text);
    slurm_commands_from(monitor.settings.slurm_bin);
    place_find(&monitor.place, &monitor.settings);
    monitor.dispatch = (struct dispatch){
        .settings = &monitor.settings, .tree = &monitor.tree, .place = &monitor.place};
    /* The spool may hold what an earlier monitor left, which no later part must overtake. */
    if (tree_settings_load(&monitor.tree, &monitor.settings, monitor.place.node,
                           &(struct tree_flags){0}, &err) != 0 ||
        write_run(&monitor, NULL, &err) != 0 || drain(&monitor, &err) != 0)
        return text_complain("%s", err.text);
    if (geteuid() != 0)
        text_complain("without root, only the jobs of a Slurm that you run yourself are seen");
    struct child sampler = {0};
    if (start_sampler(&monitor, &sampler) != EXIT_SUCCESS)
        return EXIT_FAILURE;
    return follow_sampler(&monitor, &sampler);
}
