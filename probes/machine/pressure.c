#include "config.h"

#include "common/files.h"
#include "probes/machine/machine.h"
#include "probes/source.h"

#define FOLDER "/proc/pressure"
#define MICROSECOND 1e-6

/* A whole node has no "full" figure for its CPUs: the kernel prints 0 there. */
static const struct column columns[PRESSURE_COLUMNS] = {
    {"cpu_some_seconds", "seconds", COUNTER, .help = "Some task waited for a CPU"},
    {"memory_some_seconds", "seconds", COUNTER, .help = "Some task waited for memory"},
    {"memory_full_seconds", "seconds", COUNTER, .help = "All that were not idle waited for memory"},
    {"io_some_seconds", "seconds", COUNTER, .help = "Some task waited for I/O"},
    {"io_full_seconds", "seconds", COUNTER, .help = "All that were not idle waited for I/O"},
};

static const char *const resources[] = {"cpu", "memory", "io"};

/* "some avg10=0.00 avg60=0.00 avg300=0.00 total=12345" */
static double total_on_line(const char *text, const char *kind)
{
    const char *line = strstr(text, kind);
    const char *total = line ? strstr(line, " total=") : NULL;
    if (!total || total > strchrnul(line, '\n'))
        return UNKNOWN;
    total += strlen(" total=");
    return *total >= '0' && *total <= '9' ? (double)strtoull(total, NULL, 10) * MICROSECOND
                                          : UNKNOWN;
}

static void pressure_close(void *state)
{
    int *fds = state;
    for (size_t i = 0; i < ARRAY_SIZE(resources); i++)
        files_close(&fds[i]);
    free(fds);
}

static void *pressure_open(struct errtext *why_not)
{
    char text[256];
    /* Where it is built in but switched off, the files may be there and refuse to be read. */
    if (source_read(NULL, text, sizeof(text), FOLDER "/cpu") <= 0) {
        errtext_set(why_not, "the kernel has no " FOLDER "; boot Linux 4.20 or later with psi=1");
        return NULL;
    }
    int *fds = calloc(ARRAY_SIZE(resources), sizeof(*fds));
    if (!fds)
        errtext_set(why_not, "out of memory");
    for (size_t i = 0; fds && i < ARRAY_SIZE(resources); i++)
        fds[i] = -1;
    return fds;
}

static int pressure_read(void *state, const struct probe_sink *sink, struct errtext *err)
{
    (void)err;
    int *fds = state;
    double values[PRESSURE_COLUMNS], *next = values;
    for (size_t i = 0; i < ARRAY_SIZE(resources); i++) {
        char text[256];
        source_read(&fds[i], text, sizeof(text), FOLDER "/%s", resources[i]);
        *next++ = total_on_line(text, "some ");
        if (!same(resources[i], "cpu"))
            *next++ = total_on_line(text, "full ");
    }
    sink->take(sink->context, NULL, values);
    return 0;
}

const struct probe pressure_probe = {
    .table = {"pressure", TABLE_COLUMNS(columns), .help = "Time in which the node's tasks stalled"},
    .source = FOLDER,
    .tried = TRIED_ON_HARDWARE,
    .open = pressure_open,
    .read = pressure_read,
    .close = pressure_close,
};
