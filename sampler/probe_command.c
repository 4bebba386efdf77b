#include "config.h"

#include "common/cli.h"
#include "common/text.h"
#include "probes/source.h"
#include "sampler/probe_command.h"
#include "sampler/reading.h"
#include "sampler/reference.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { WIDTH_WITHOUT_TERMINAL = 132 };

static const char help[] =
    "Usage: nomad probe [NAME] [OPTION...]\n"
    "       nomad probe enable|disable|reset|orders ...\n"
    "Lists this node's sources of figures, and why any is absent. With NAME, prints\n"
    "one raw reading of that source in base units (bytes, seconds, joules); a figure\n"
    "that the source lacks is \"-\", or null in JSON. A site's own probes run only in\n"
    "the collector: \"nomad collect --list\" shows them.\n\n"
    "      --root DIR  read /proc and /sys under DIR, such as a copy of another node's\n"
    "      --json      print JSON\n"
    "      --markdown  describe every table and column, and read nothing\n"
    "      --help      print this help\n\n"
    "On the hub, or a single host; each has its own --help:\n"
    "  enable          run a probe on some nodes or all, for good or for a while\n"
    "  disable         stop one likewise\n"
    "  reset           take such orders back\n"
    "  orders          list them\n";

struct options {
    const char *root;
    bool json, markdown;
};

static void print_list(const cJSON *entries)
{
    int name_width = 0;
    for (const cJSON *entry = entries; entry; entry = entry->next)
        name_width = (int)fmax(name_width, (int)strlen(json_get_text(entry, "name")));
    for (const cJSON *entry = entries; entry; entry = entry->next) {
        const char *reason = json_get_text(entry, "reason");
        const char *remark = reason ? reason : json_get_text(entry, "help");
        char shown[sizeof(struct errtext)];
        text_for_display(shown, sizeof(shown), remark ? remark : "", sizeof(shown),
                         text_env_is_utf8(environ));
        printf("%-*s  %-6s  %s\n", name_width, json_get_text(entry, "name"),
               reason ? "absent" : "found", shown);
    }
}

static int list_probes(const struct options *options)
{
    cJSON *document = cJSON_CreateObject();
    cJSON *entries = cJSON_AddArrayToObject(document, "probes");
    const struct probe *probe;
    for (size_t i = 0; (probe = probe_at(i)); i++) {
        struct errtext why_not;
        cJSON *reading = reading_take(probe, &why_not);
        cJSON *entry = json_append_object(entries);
        json_add_text(entry, "name", probe->table.name);
        cJSON_AddBoolToObject(entry, "found", reading != NULL);
        json_add_text(entry, "reason", reading ? NULL : why_not.text);
        json_add_text(entry, "source", probe->source);
        json_add_text(entry, "help", probe->table.help);
        cJSON_Delete(reading);
    }
    int status = EXIT_SUCCESS;
    if (options->json)
        status = json_print(document);
    else
        print_list(json_first(document, "probes"));
    cJSON_Delete(document);
    return status;
}

static int output_width(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                           : WIDTH_WITHOUT_TERMINAL;
}

static int read_probe(const struct probe *probe, const struct options *options)
{
    struct errtext why_not;
    cJSON *reading = reading_take(probe, &why_not);
    if (!reading)
        return text_complain("%s is absent: %s", probe->table.name, why_not.text);
    int status = EXIT_SUCCESS;
    if (options->json)
        status = json_print(reading);
    else
        reading_print(&probe->table, reading, output_width(), text_env_is_utf8(environ));
    cJSON_Delete(reading);
    return status;
}

int probe_command_main(int argc, char **argv)
{
    struct options options = {.root = ""};
    const struct cli_option list[] = {
        {"root", .text = &options.root},
        {"json", .flag = &options.json},
        {"markdown", .flag = &options.markdown},
        {0},
    };
    const int status =
        cli_parse(&(struct cli){"nomad probe", help, list, .refuses_empty = true}, argc, argv);
    if (status != CLI_PROCEED)
        return cli_finish(status);
    if (options.markdown) {
        reference_print();
        return cli_finish(EXIT_SUCCESS);
    }
    if (argc - optind > 1)
        return cli_misuse("nomad probe", "name one probe at a time");
    const struct probe *probe = optind < argc ? probe_named(argv[optind]) : NULL;
    if (optind < argc && !probe)
        return cli_misuse("nomad probe",
                          "no built-in probe is named \"%.40s\"; a site's own is tried with "
                          "\"nomad collect --once -C NAME\"",
                          argv[optind]);
    source_set_root(options.root);
    DIR *root = source_list("/");
    if (!root)
        return text_complain("cannot read %s: %s", options.root, strerror(errno));
    closedir(root);
    return cli_finish(probe ? read_probe(probe, &options) : list_probes(&options));
}
