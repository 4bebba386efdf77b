#include "config.h"

#include "probes/traffic/fields.h"
#include "probes/traffic/roster.h"
#include "probes/traffic/traffic.h"

#include <net/if_arp.h>

#define PATH "/proc/net/dev"
#define BYTES_PER_MEGABIT 125e3

enum { BYTES, PACKETS, ERRORS, DROPS, FIELDS_PER_DIRECTION = 8 };

static const struct column columns[NET_COLUMNS] = {
    [LINK_RECEIVED_BYTES] = {"received_bytes", "bytes", COUNTER, .help = "Received"},
    [LINK_SENT_BYTES] = {"sent_bytes", "bytes", COUNTER, .help = "Sent"},
    [LINK_RECEIVED_PACKETS] = {"received_packets", "count", COUNTER, .help = "Packets received"},
    [LINK_SENT_PACKETS] = {"sent_packets", "count", COUNTER, .help = "Packets sent"},
    [LINK_RATE] = {"rate_bytes_per_second", "bytes/s", GAUGE,
                   .help = "The link's speed in each direction, when it was first seen"},
    [NET_RECEIVE_ERRORS] = {"receive_errors", "count", COUNTER, .help = "Bad packets received"},
    [NET_SEND_ERRORS] = {"send_errors", "count", COUNTER, .help = "Packets that could not be sent"},
    [NET_RECEIVE_DROPS] = {"receive_drops", "count", COUNTER,
                           .help = "Packets received and dropped, or missed"},
    [NET_SEND_DROPS] = {"send_drops", "count", COUNTER, .help = "Packets dropped on their way out"},
};

static const char *kind_of(const char *name)
{
    const double type = source_number(NULL, "/sys/class/net/%s/type", name);
    if (type == ARPHRD_LOOPBACK || same(name, "lo"))
        return "loopback";
    if (!known(type))
        return "unknown";
    if (type == ARPHRD_INFINIBAND)
        return "ipoib";
    /* Under Hyper-V, a card's traffic is also counted by the synthetic device above it. */
    const bool is_card =
        roster_has("class/net", name, "device") && !roster_has("class/net", name, "master/device");
    return is_card ? "ethernet" : "virtual";
}

static void look_up(struct roster_entry *entry)
{
    entry->kind = kind_of(entry->name);
    /* Only once: the driver answers under a lock that others may hold for long. */
    const double megabits = source_number(NULL, "/sys/class/net/%s/speed", entry->name);
    entry->rate = megabits > 0 && megabits < 1e9 ? megabits * BYTES_PER_MEGABIT : UNKNOWN;
}

static void *net_open(struct errtext *why_not)
{
    return roster_open(PATH, why_not);
}

static int net_read(void *state, const struct probe_sink *sink, struct errtext *err)
{
    struct roster *roster = state;
    char *rest = source_read_all(&roster->file, PATH, err);
    if (!rest)
        return -1;
    size_t count = 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *name = strsep(&line, ":");
        double fields[2 * FIELDS_PER_DIRECTION];
        if (!line || fields_read(line, fields, ARRAY_SIZE(fields)) < ARRAY_SIZE(fields))
            continue;
        struct roster_entry *entry = roster_at(roster, count, fields_next_word(&name));
        if (!entry)
            continue;
        count++;
        if (!entry->kind)
            look_up(entry);
        const double *in = fields, *out = fields + FIELDS_PER_DIRECTION;
        const double values[NET_COLUMNS] = {[LINK_RECEIVED_BYTES] = in[BYTES],
                                            [LINK_SENT_BYTES] = out[BYTES],
                                            [LINK_RECEIVED_PACKETS] = in[PACKETS],
                                            [LINK_SENT_PACKETS] = out[PACKETS],
                                            [NET_RECEIVE_ERRORS] = in[ERRORS],
                                            [NET_SEND_ERRORS] = out[ERRORS],
                                            [NET_RECEIVE_DROPS] = in[DROPS],
                                            [NET_SEND_DROPS] = out[DROPS],
                                            [LINK_RATE] = entry->rate};
        sink->take(sink->context, (const char *const[]){entry->name, entry->kind}, values);
    }
    return count > 0 ? 0 : errtext_set(err, PATH " lists no interface");
}

const struct probe net_probe = {
    .table = {"net", TABLE_COLUMNS(columns), .labels = {"interface", "kind"},
              .help = "Traffic and errors of each network interface"},
    .source = PATH ", /sys/class/net",
    .tried = TRIED_ON_HARDWARE,
    .open = net_open,
    .read = net_read,
    .close = roster_close,
};
