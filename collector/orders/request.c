#include "config.h"

#include "collector/orders/request.h"
#include "common/cli.h"
#include "common/slurm/hostlist.h"
#include "common/text.h"
#include "common/units.h"

#define MAX_DURATION (366 * 86400.0)

static const char help[] =
    "Usage: nomad probe enable PROBE... [-i SECONDS] [--for TIME] [OPTION...]\n"
    "       nomad probe disable PROBE... [--for TIME] [OPTION...]\n"
    "       nomad probe reset PROBE...|--all [OPTION...]\n"
    "       nomad probe orders [OPTION...]\n"
    "On the hub, or a single host, chooses which probes run on which nodes, in place\n"
    "of what nomad.toml says. Nodes learn of it at their next send. The latest order\n"
    "holds; when it ends, the one before it does again. reset takes orders back.\n\n"
    "  --nodes LIST            only these, such as 'n[01-08]'; by default all\n"
    "  --cluster NAME          only this cluster's; by default every cluster's\n"
    "  -i, --interval SECONDS  this often, from 0.1 to 86400; by default as each node\n"
    "                          has it\n"
    "  --for TIME              for this long, such as 90s, 10m, 2h or 1:30:00\n"
    "  --reduced               let [tree]'s reduce and drop apply to its rows, which\n"
    "                          otherwise reach the hub whole\n"
    "  --site-probe            take the name of a site's probe that is unknown here\n"
    "  --all                   reset every probe\n"
    "  --db FILE               the hub's database (or NOMAD_DB)\n"
    "  --config FILE           the settings file (or NOMAD_CONFIG)\n"
    "  --json                  print the orders as JSON\n";

static int take_interval(struct order *order, const char *text)
{
    order->interval = known_or(text_to_number(text), units_parse_duration(text));
    if (order->interval >= ORDERS_MIN_INTERVAL && order->interval <= SETTINGS_MAX_INTERVAL)
        return CLI_PROCEED;
    return cli_misuse(ORDERS_COMMAND, "-i takes from %g to %g seconds, not \"%.40s\"",
                      ORDERS_MIN_INTERVAL, SETTINGS_MAX_INTERVAL, text);
}

/* A bare number is minutes to Slurm and seconds to -i, so it is neither here. */
static int take_duration(struct order_request *request, const char *text)
{
    request->duration = units_parse_duration(text);
    if (request->duration >= 1 && request->duration <= MAX_DURATION)
        return CLI_PROCEED;
    return cli_misuse(
        ORDERS_COMMAND,
        "--for takes a time with its unit, from 1s to 366d, such as 10m; not \"%.40s\"", text);
}

static int take_text(const char **field, const char *option, const char *text)
{
    if (*field)
        return cli_misuse(ORDERS_COMMAND, "%s is given twice", option);
    *field = text;
    return *text ? CLI_PROCEED : cli_misuse(ORDERS_COMMAND, "%s needs a value", option);
}

/* "n1 n2" and "n1, n2" become "n1,n2". */
static char *with_commas(char *list)
{
    static const char separators[] = ", \t\r\n";
    char *out = list;
    for (const char *in = list + strspn(list, separators); *in;) {
        const size_t gap = strspn(in, separators);
        if (gap == 0)
            *out++ = *in++;
        else if (*(in += gap))
            *out++ = ',';
    }
    *out = '\0';
    return list;
}

static int take_option(struct order_request *request, int code, char **argv)
{
    switch (code) {
    case 'n':
        return take_text(&request->order.nodes, "--nodes", with_commas(optarg));
    case 'u':
        return take_text(&request->order.cluster, "--cluster", optarg);
    case 'd':
        return take_text(&request->settings.database, "--db", optarg);
    case 'c':
        return take_text(&request->settings.file, "--config", optarg);
    case 'i':
        return take_interval(&request->order, optarg);
    case 'f':
        return take_duration(request, optarg);
    case 'r':
        request->order.is_reduced = true;
        return CLI_PROCEED;
    case 's':
        request->trusts_names = true;
        return CLI_PROCEED;
    case 'a':
        request->resets_all = true;
        return CLI_PROCEED;
    case 'j':
        request->json = true;
        return CLI_PROCEED;
    case 'h':
        fputs(help, stdout);
        return EXIT_SUCCESS;
    default:
        return cli_bad_option(ORDERS_COMMAND, code, argv);
    }
}

static int take_probes(struct order_request *request, char *word)
{
    for (char *name; (name = strtok_r(word, OPTIONS_NAME_SEPARATORS, &word));) {
        if (!orders_is_probe_name(name))
            return cli_misuse(ORDERS_COMMAND, "\"%.40s\" is no probe's name; nodes follow --nodes",
                              name);
        if (request->probe_count == REQUEST_MAX_PROBES)
            return cli_misuse(ORDERS_COMMAND, "name at most %d probes", REQUEST_MAX_PROBES);
        request->probes[request->probe_count++] = name;
    }
    return CLI_PROCEED;
}

static const char *find_conflict(const struct order_request *request)
{
    const struct order *order = &request->order;
    if (order->action != ACTION_ENABLE && (known(order->interval) || order->is_reduced))
        return "-i and --reduced go only with enable";
    if (known(request->duration) && (request->lists || order->action == ACTION_RESET))
        return "--for goes only with enable and disable";
    if (request->resets_all && (order->action != ACTION_RESET || request->probe_count > 0))
        return "--all goes only with reset, in place of the probes' names";
    if (!request->lists && !request->resets_all && request->probe_count == 0)
        return "name a probe; \"nomad collect --list\" shows them";
    if (request->lists && (order->nodes || request->probe_count > 0))
        return "orders lists those of every probe and node; only --cluster narrows it";
    return NULL;
}

static int check_nodes(struct order *order)
{
    /* As scontrol has it. */
    if (order->nodes && strcasecmp(order->nodes, "ALL") == 0)
        order->nodes = NULL;
    /* A pattern would name no node, and say nothing of it. */
    if (order->nodes && (hostlist_holds(order->nodes, "") < 0 || strpbrk(order->nodes, "*?{}")))
        return cli_misuse(ORDERS_COMMAND,
                          "\"%.40s\" is no list of up to %d nodes, such as n[01-08]", order->nodes,
                          HOSTLIST_MAX_HOSTS);
    return CLI_PROCEED;
}

int order_request_parse(struct order_request *request, int argc, char **argv)
{
    static const struct option names[] = {
        {"nodes", required_argument, NULL, 'n'},
        {"cluster", required_argument, NULL, 'u'},
        {"interval", required_argument, NULL, 'i'},
        {"for", required_argument, NULL, 'f'},
        {"reduced", no_argument, NULL, 'r'},
        {"site-probe", no_argument, NULL, 's'},
        {"all", no_argument, NULL, 'a'},
        {"db", required_argument, NULL, 'd'},
        {"config", required_argument, NULL, 'c'},
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    *request = (struct order_request){.order = {.interval = UNKNOWN, .until = UNKNOWN},
                                      .duration = UNKNOWN};
    int status = CLI_PROCEED;
    for (int code;
         status == CLI_PROCEED && (code = getopt_long(argc, argv, ":hi:", names, NULL)) != -1;)
        status = take_option(request, code, argv);
    if (status != CLI_PROCEED)
        return status;
    request->lists = same(argv[optind], "orders");
    request->order.action = orders_action_named(argv[optind]);
    if (!request->lists && request->order.action == ACTION_COUNT)
        return cli_misuse(ORDERS_COMMAND, "say enable, disable, reset or orders first");
    for (int i = optind + 1; status == CLI_PROCEED && i < argc; i++)
        status = take_probes(request, argv[i]);
    if (status != CLI_PROCEED)
        return status;
    const char *conflict = find_conflict(request);
    return conflict ? cli_misuse(ORDERS_COMMAND, "%s", conflict) : check_nodes(&request->order);
}
