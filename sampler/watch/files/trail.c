#include "config.h"

#include "sampler/watch/files/handles.h"

/* What is left of the leads after a view with traffic. */
#define FADE 0.98
#define SMALL_WRITE_BYTES (4 * KIB)
/* The size assumed for the writes that went elsewhere: low, so as not to accuse a file system. */
#define OTHER_WRITE_BYTES 16
enum { CHANNEL_VIEWS = 32 };

void trail_clear(struct trail *trail)
{
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        leads_clear(&trail->flows[direction].leads);
        free(trail->flows[direction].tails);
    }
    free(trail->handles);
    *trail = (struct trail){0};
}

static void pay_lead(void *context, struct place place, double bytes)
{
    struct turn *turn = context;
    turn_pay(turn, place, turn->direction, BY_SAMPLING, bytes);
    if (turn->direction == WRITING && place.filesystem && place.file == 0)
        place.filesystem->guessed_bytes += bytes;
}

/* What the process's channels may have taken since its last view competes with its closed files. */
static void add_stray_tail(struct flow *to, const struct flow *from, double seconds)
{
    flow_add_tail(to, (struct tail){.bytes = TAIL_FACTOR * seconds *
                                             ratio(from->stray_bytes, from->stray_seconds)});
}

static bool is_counted(const struct tail *tail, enum direction direction)
{
    return direction == WRITING && tail->place.filesystem && tail->place.filesystem->counted;
}

/* Pay the tails that the kernel counts as stored, or the others, with no more than `bytes`. */
static void pay_some_tails(struct turn *turn, enum direction direction, bool counted, double bytes)
{
    const struct flow *flow = &turn->trail->flows[direction];
    double wanted = 0;
    for (size_t i = 0; i < flow->tail_count; i++)
        wanted += is_counted(&flow->tails[i], direction) == counted ? flow->tails[i].bytes : 0;
    for (size_t i = 0; i < flow->tail_count; i++) {
        const struct tail *tail = &flow->tails[i];
        if (is_counted(tail, direction) == counted)
            turn_pay(turn, tail->place, direction, BY_SAMPLING,
                     tail->bytes * fmin(1, bytes / wanted));
    }
}

static void pay_tails(struct turn *turn, enum direction direction)
{
    struct flow *flow = &turn->trail->flows[direction];
    if (flow->tail_count == 0)
        return;
    add_stray_tail(flow, flow, turn->view->now - turn->trail->viewed_at);
    const double stored = direction == WRITING ? fmin(flow->recent, flow->loose_stored) : 0;
    const double others = flow->recent - stored;
    pay_some_tails(turn, direction, true, stored);
    pay_some_tails(turn, direction, false, others);
    flow->tail_count = 0;
}

static void pay_leads(struct turn *turn, enum direction direction)
{
    struct flow *flow = &turn->trail->flows[direction];
    /* The kernel counts whole pages, of which a small file fills a part. */
    const double filled = known_or(ratio(flow->sizes, flow->pages), 1);
    const double stored = fmin(flow->loose, filled * flow->loose_stored);
    const double before = flow->loose_stored;
    turn->direction = direction;
    leads_share(&flow->leads, flow->loose, stored, flow->channel_views > 0,
                &(struct payee){pay_lead, turn});
    flow->loose_stored = fmax(0, before - (before - flow->loose_stored) / filled);
    /* What may have gone through a channel must not wait for a later lead. */
    if (flow->channel_views > 0)
        flow->loose = fmin(flow->loose, fmax(flow->recent, flow->loose_stored));
}

/* The kernel counts calls by process, so a file system is charged only those that are left once
 * the rest of the process's bytes have had theirs. */
static void count_small_writes(const struct turn *turn, double bytes, double calls)
{
    const struct tail *most = NULL;
    for (const struct tail *item = turn->written; item < turn->written + turn->written_count;
         item++)
        most = !most || item->bytes > most->bytes ? item : most;
    if (!most)
        return;
    struct filesystem *filesystem = most->place.filesystem;
    double own = 0;
    for (const struct tail *item = turn->written; item < turn->written + turn->written_count;
         item++)
        own += item->place.filesystem == filesystem ? item->bytes : 0;
    own = fmin(own, bytes);
    calls -= (bytes - own) / OTHER_WRITE_BYTES;
    if (!(calls >= 1 && own < calls * SMALL_WRITE_BYTES))
        return;
    const double now = turn->view->now;
    filesystem->small_writes += calls;
    filesystem->small_write_bytes += own;
    filesystem->small_write_seconds +=
        fmax(0, now - fmax(turn->trail->viewed_at, filesystem->small_writes_until));
    filesystem->small_writes_until = now;
    struct file *file = ledger_file(turn->ledger, most->place);
    if (file)
        file->small_writes += calls * fmin(1, most->bytes / own);
}

/* A count stays behind what was taken while a child that has gone is not yet reaped. */
static double take(double *taken, double counter)
{
    const double fresh = fmax(0, counter - *taken);
    *taken += fresh;
    return fresh;
}

bool trail_follow(struct trail *trail, struct ledger *ledger, const struct view *view)
{
    struct turn turn = {.trail = trail, .ledger = ledger, .view = view};
    double fresh[DIRECTIONS];
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        struct flow *flow = &trail->flows[direction];
        fresh[direction] = take(&trail->taken.bytes[direction], view->counters.bytes[direction]);
        flow->loose += fresh[direction];
        flow->recent += fresh[direction];
        flow->loose_stored +=
            take(&trail->taken.stored[direction], view->counters.stored[direction]);
        if (view->waits_on_channel[direction] && fresh[direction] >= PAGE_BYTES)
            flow->channel_views = CHANNEL_VIEWS;
    }
    handles_follow(&turn);
    struct flow *output = &trail->flows[WRITING];
    if (turn.shares_storage)
        output->loose_stored = fmin(output->loose_stored, output->loose);

    bool unexplained = false;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        struct flow *flow = &trail->flows[direction];
        if (fresh[direction] == 0)
            continue;
        const double left = fmin(flow->recent, fresh[direction]);
        unexplained |= left > 0.1 * fresh[direction] && flow->channel_views == 0;
        pay_tails(&turn, direction);
        pay_leads(&turn, direction);
        flow->recent = fmin(flow->recent, fresh[direction]);
        flow->stray_bytes =
            FADE_FOR_NEWS * flow->stray_bytes +
            (view->has_channel[direction] || flow->channel_views > 0 ? fmin(left, flow->recent)
                                                                     : 0);
        flow->stray_seconds = FADE_FOR_NEWS * flow->stray_seconds + view->now - trail->viewed_at;
        flow->channel_views -= flow->channel_views > 0;
        /* Pages dirtied through a mapping are counted as stored, but belong to no call. */
        flow->loose_stored -= (1 - FADE_FOR_NEWS) * fmax(0, flow->loose_stored - flow->loose);
        leads_fade(&flow->leads, FADE);
    }
    count_small_writes(&turn, fresh[WRITING],
                       take(&trail->taken.write_calls, view->counters.write_calls));
    trail->viewed_at = view->now;
    memcpy(trail->had_channel, view->has_channel, sizeof(trail->had_channel));
    return unexplained;
}

void trail_bequeath(struct trail *trail, struct trail *heir, double now)
{
    struct turn turn = {.trail = trail};
    handles_close(&turn, now);
    trail->handles = NULL;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const struct flow *flow = &trail->flows[direction];
        struct flow *inherited = &heir->flows[direction];
        heir->taken.bytes[direction] += trail->taken.bytes[direction];
        heir->taken.stored[direction] += trail->taken.stored[direction];
        for (size_t i = 0; i < flow->tail_count; i++)
            flow_add_tail(inherited, flow->tails[i]);
        const bool led = flow->leads.count > 0 && flow->channel_views == 0;
        add_stray_tail(inherited, flow, now - trail->viewed_at);
        if (flow->leads.count > 0)
            leads_fade(&inherited->leads, FADE_FOR_NEWS);
        for (size_t i = 0; i < flow->leads.count; i++) {
            struct lead lead = flow->leads.items[i];
            lead.stored_only |= !led;
            leads_add(&inherited->leads, lead);
        }
        /* Leads that came with the closing have not had their turn. */
        const bool waits = led && turn.has_news[direction];
        const double loose = waits ? flow->loose : fmin(flow->loose, flow->loose_stored);
        inherited->loose += loose;
        inherited->loose_stored += flow->loose_stored;
        inherited->sizes += flow->sizes;
        inherited->pages += flow->pages;
    }
    heir->taken.write_calls += trail->taken.write_calls;
    trail_clear(trail);
}
