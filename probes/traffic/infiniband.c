#include "config.h"

#include "common/files.h"
#include "probes/source.h"
#include "probes/traffic/traffic.h"

#include <stdint.h>

#define DEVICES "/sys/class/infiniband"
#define PORT DEVICES "/%s/ports/%s/%s"

/* Data is counted in units of four bytes, however many lanes the link has. */
#define WORD_BYTES 4
#define BYTES_PER_GIGABIT 125e6

enum { MAX_PORTS = 64, STATE_ACTIVE = 4 };

static const struct column columns[] = {
    [LINK_RECEIVED_BYTES] = {"received_bytes", "bytes", COUNTER, "Received",
                             "counters/port_rcv_data", WORD_BYTES},
    [LINK_SENT_BYTES] = {"sent_bytes", "bytes", COUNTER, "Sent", "counters/port_xmit_data",
                         WORD_BYTES},
    [LINK_RECEIVED_PACKETS] = {"received_packets", "count", COUNTER, "Packets received",
                               .key = "counters/port_rcv_packets"},
    [LINK_SENT_PACKETS] = {"sent_packets", "count", COUNTER, "Packets sent",
                           .key = "counters/port_xmit_packets"},
    [LINK_RATE] = {"rate_bytes_per_second", "bytes/s", GAUGE, "The link's speed in each direction",
                   "rate", BYTES_PER_GIGABIT},
    [FABRIC_STATE] = {"state", "code", GAUGE, "1 down, 2 initializing, 3 armed, 4 active",
                      .key = "state"},
    [FABRIC_SEND_WAIT] = {"send_wait_ticks", "count", COUNTER,
                          "Ticks in which the port had data and could not send it",
                          .key = "counters/port_xmit_wait"},
    [FABRIC_LINK_DOWNS] = {"link_downs", "count", COUNTER, "Times that the link went down",
                           .key = "counters/link_downed"},
    [FABRIC_SEND_DROPS] = {"send_drops", "count", COUNTER,
                           "Packets dropped as the port was down or congested",
                           .key = "counters/port_xmit_discards"},
    [FABRIC_FIRST_ERROR] = {"receive_errors", "count", COUNTER, "Bad packets received",
                            .key = "counters/port_rcv_errors"},
    {"remote_errors", "count", COUNTER, "Packets that an earlier hop had marked as bad",
     .key = "counters/port_rcv_remote_physical_errors"},
    {"symbol_errors", "count", COUNTER, "Minor errors on a lane", .key = "counters/symbol_error"},
    {"link_recoveries", "count", COUNTER, "Times that the link was trained again after errors",
     .key = "counters/link_error_recovery"},
    {"integrity_errors", "count", COUNTER, "Times that physical errors passed the port's threshold",
     .key = "counters/local_link_integrity_errors"},
    {"overrun_errors", "count", COUNTER, "Times that the receive buffer kept overrunning",
     .key = "counters/excessive_buffer_overrun_errors"},
};

/* Older Mellanox drivers keep their 64-bit counters apart, and Amazon's EFA has only its own. */
static const struct {
    size_t column;
    const char *file;
    double scale;
} alternatives[] = {
    {LINK_RECEIVED_BYTES, "counters_ext/port_rcv_data_64", WORD_BYTES},
    {LINK_SENT_BYTES, "counters_ext/port_xmit_data_64", WORD_BYTES},
    {LINK_RECEIVED_PACKETS, "counters_ext/port_rcv_packets_64", 1},
    {LINK_SENT_PACKETS, "counters_ext/port_xmit_packets_64", 1},
    {LINK_RECEIVED_BYTES, "hw_counters/rx_bytes", 1},
    {LINK_SENT_BYTES, "hw_counters/tx_bytes", 1},
    {LINK_RECEIVED_PACKETS, "hw_counters/rx_pkts", 1},
    {LINK_SENT_PACKETS, "hw_counters/tx_pkts", 1},
};

struct port_file {
    const char *name;
    double scale;
    int fd;
};

struct port {
    char device[64], number[8];
    const char *kind;
    struct port_file files[ARRAY_SIZE(columns)];
};

struct fabric {
    struct port *ports;
    size_t count;
    bool sparing;
    size_t turn;
};

static double read_column(struct port *port, size_t column)
{
    struct port_file *file = &port->files[column];
    const double number = source_number(&file->fd, PORT, port->device, port->number, file->name);
    /* A 32-bit counter does not wrap. It stays at its top, and then says nothing. */
    const bool stuck = column < LINK_RATE && number == UINT32_MAX;
    return number >= 0 && number <= (double)UINT64_MAX && !stuck ? number * file->scale : UNKNOWN;
}

static const char *kind_of(const struct port *port)
{
    char layer[32];
    source_read(NULL, layer, sizeof(layer), PORT, port->device, port->number, "link_layer");
    if (after_prefix(port->device, "hfi"))
        return "omni-path";
    return !*layer || after_prefix(layer, "InfiniBand") ? "infiniband" : "rdma";
}

static void choose_files(struct port *port)
{
    for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
        port->files[i] =
            (struct port_file){columns[i].key, columns[i].scale > 0 ? columns[i].scale : 1, -1};
    for (size_t i = 0; i < ARRAY_SIZE(alternatives); i++) {
        const size_t column = alternatives[i].column;
        const double scale = alternatives[i].scale;
        const char *name = alternatives[i].file;
        const double other = source_number(NULL, PORT, port->device, port->number, name) * scale;
        /* One that stands at 0 while the usual one counts is not kept up by this driver. */
        if (!known(other) || (other == 0 && read_column(port, column) > 0))
            continue;
        files_close(&port->files[column].fd);
        port->files[column] = (struct port_file){name, scale, -1};
    }
}

static void add_ports(struct fabric *fabric, const char *device)
{
    DIR *listing = source_list(DEVICES "/%s/ports", device);
    for (const char *number; fabric->count < MAX_PORTS && (number = files_next(listing));) {
        struct port port;
        if (snprintf(port.device, sizeof(port.device), "%s", device) >= (int)sizeof(port.device) ||
            snprintf(port.number, sizeof(port.number), "%s", number) >= (int)sizeof(port.number))
            continue;
        struct port *ports = with_room(fabric->ports, fabric->count, sizeof(*ports));
        if (!ports)
            break;
        port.kind = kind_of(&port);
        choose_files(&port);
        fabric->ports = ports;
        ports[fabric->count++] = port;
    }
    if (listing)
        closedir(listing);
}

static int by_name(const void *left, const void *right)
{
    const struct port *a = left, *b = right;
    const int order = strverscmp(a->device, b->device);
    return order ? order : strverscmp(a->number, b->number);
}

static void close_port(struct port *port)
{
    for (size_t i = 0; i < ARRAY_SIZE(columns); i++)
        files_close(&port->files[i].fd);
}

static void infiniband_close(void *state)
{
    struct fabric *fabric = state;
    for (size_t i = 0; i < fabric->count; i++)
        close_port(&fabric->ports[i]);
    free(fabric->ports);
    free(fabric);
}

static void *infiniband_open(struct errtext *why_not)
{
    struct fabric *fabric = calloc(1, sizeof(*fabric));
    if (!fabric) {
        errtext_set(why_not, "out of memory");
        return NULL;
    }
    DIR *listing = source_list(DEVICES);
    for (const char *device; (device = files_next(listing));)
        add_ports(fabric, device);
    if (listing)
        closedir(listing);
    if (fabric->count > 0) {
        qsort(fabric->ports, fabric->count, sizeof(*fabric->ports), by_name);
        return fabric;
    }
    infiniband_close(fabric);
    errtext_set(why_not, "the node has no InfiniBand or Omni-Path port");
    return NULL;
}

void infiniband_spare_firmware(void *state)
{
    struct fabric *fabric = state;
    size_t kept = 0;
    for (size_t i = 0; i < fabric->count; i++) {
        if (read_column(&fabric->ports[i], FABRIC_STATE) < STATE_ACTIVE)
            close_port(&fabric->ports[i]);
        else
            fabric->ports[kept++] = fabric->ports[i];
    }
    fabric->count = kept;
    fabric->sparing = true;
}

static int infiniband_read(void *state, const struct probe_sink *sink, struct errtext *err)
{
    struct fabric *fabric = state;
    if (fabric->count == 0)
        return errtext_set(err, "every InfiniBand or Omni-Path port is down");
    const size_t turn = fabric->turn++ % fabric->count;
    for (size_t i = 0; i < fabric->count; i++) {
        struct port *port = &fabric->ports[i];
        const bool whole = !fabric->sparing || i == turn;
        double values[ARRAY_SIZE(columns)];
        for (size_t column = 0; column < ARRAY_SIZE(columns); column++)
            values[column] =
                whole || column <= LINK_SENT_BYTES ? read_column(port, column) : UNKNOWN;
        sink->take(sink->context, (const char *const[]){port->device, port->number, port->kind},
                   values);
    }
    return 0;
}

const struct probe infiniband_probe = {
    .table = {"infiniband", TABLE_COLUMNS(columns), .labels = {"device", "port", "kind"},
              .help = "Traffic and errors of each InfiniBand, Omni-Path or RDMA port"},
    .source = DEVICES,
    .tried = TRIED_ON_CAPTURES,
    .open = infiniband_open,
    .read = infiniband_read,
    .close = infiniband_close,
};
