#include "config.h"

#include "sampler/watch/files/turn.h"

/* Where the list is full, the bytes join those of another file on the same file system. */
static void add_to_list(struct tail *list, size_t *count, size_t room, struct tail added)
{
    struct tail *neighbour = NULL;
    for (struct tail *item = list; item < list + *count; item++) {
        if (same_place(item->place, added.place)) {
            item->bytes += added.bytes;
            return;
        }
        neighbour = item->place.filesystem == added.place.filesystem ? item : neighbour;
    }
    if (neighbour && *count >= room / 2)
        *neighbour = (struct tail){{added.place.filesystem, 0}, neighbour->bytes + added.bytes};
    else if (*count < room)
        list[(*count)++] = added;
}

void flow_add_tail(struct flow *flow, struct tail tail)
{
    if (tail.bytes > 0 && (flow->tails || (flow->tails = calloc(MAX_TAILS, sizeof(tail)))))
        add_to_list(flow->tails, &flow->tail_count, MAX_TAILS, tail);
}

void turn_pay(struct turn *turn, struct place place, enum direction direction, enum method method,
              double bytes)
{
    struct flow *flow = &turn->trail->flows[direction];
    if (!(bytes > 0))
        return;
    flow->loose = fmax(0, flow->loose - bytes);
    flow->recent = fmax(0, flow->recent - bytes);
    if (!place.filesystem)
        return;
    if (place.filesystem->counted || place.filesystem->medium == MEDIUM_UNKNOWN ||
        (place.filesystem->medium != MEDIUM_MEMORY && method == BY_SAMPLING))
        flow->loose_stored = fmax(0, flow->loose_stored - bytes);
    ledger_credit(turn->ledger, place, direction, method, bytes);
    if (direction == WRITING)
        add_to_list(turn->written, &turn->written_count, MAX_PAYMENTS, (struct tail){place, bytes});
}

void turn_add_lead(struct turn *turn, enum direction direction, struct lead lead)
{
    struct leads *leads = &turn->trail->flows[direction].leads;
    if (!turn->has_news[direction] && !lead.stored_only)
        leads_fade(leads, FADE_FOR_NEWS);
    turn->has_news[direction] |= !lead.stored_only;
    lead.weight = 1;
    /* A read from the page cache is not counted either. */
    lead.in_place |= direction == READING;
    leads_add(leads, lead);
}
