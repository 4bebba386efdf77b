/* A span of history is cut into equal parts, and its trend is the mean pace of the parts that are
 * like the rest. A clean-up, a resize or one large copy spoils one part, which is left out. */
#include "config.h"

#include "common/dates.h"
#include "reporter/disk/forecast.h"
#include "reporter/stats/median.h"

#define WEEK (7 * DAY_SECONDS)

enum { MIN_PARTS = 3, MAX_PARTS = 7 };
/* A history says nothing of a time that is this many of its own lengths ahead. Under an
 * hour it may be one job's output, and is trusted only for what is imminent. */
enum { HORIZON = 100, SHORT_HORIZON = 12 };

struct history {
    const struct fill *fills;
    size_t count;
    const struct fill *last;
};

struct part {
    const struct fill *from, *to;
    double pace;
};

struct trend {
    double pace, error; /* UNKNOWN with too few parts */
    double span;
    bool rises, falls;  /* in most parts, and by more than chance */
    double latest_pace; /* of the last part */
    struct part odd;    /* the largest change left out; from is NULL if none was */
};

static bool differ_in_size(const struct fill *a, const struct fill *b)
{
    return fabs(a->total - b->total) > 0.01 * fmin(a->total, b->total);
}

/* A resize keeps the contents. The disk beneath an empty mount point has neither those nor the
 * size. */
static bool are_strangers(const struct fill *a, const struct fill *b)
{
    return differ_in_size(a, b) && fabs(a->used - b->used) > 0.1 * fmin(a->total, b->total);
}

static bool is_measured(const struct fill *fill)
{
    return fill->total > 0 && known(fill->used) && known(fill->room);
}

static struct history keep_own(struct fill *fills, size_t count)
{
    struct fill *last = &fills[count - 1], *first = last;
    for (size_t i = count - 1; i-- > 0;) {
        if (is_measured(&fills[i]) && fills[i].time < first->time &&
            !are_strangers(&fills[i], first))
            *--first = fills[i];
    }
    return (struct history){first, (size_t)(last - first) + 1, last};
}

static const struct fill *nearest(const struct history *history, double time)
{
    const struct fill *fill = history->last;
    while (fill > history->fills && time - fill[-1].time < fill->time - time)
        fill--;
    return fill;
}

static double taken(const struct fill *from, const struct fill *to)
{
    return from->room - to->room;
}

/* The newest first. A full file system cannot grow, so such a part says nothing. */
static size_t cut(const struct history *history, double length, int wanted, struct part *parts)
{
    size_t count = 0;
    const struct fill *to = history->last;
    for (int i = 1; i <= wanted; i++) {
        const struct fill *from = nearest(history, history->last->time - i * length);
        if (from < to && (from->room > 0 || to->room > 0))
            parts[count++] = (struct part){from, to, taken(from, to) / (to->time - from->time)};
        to = from;
    }
    return count;
}

/* Wide enough to keep a weekend without growth among working days. */
static double tolerance(const struct part *parts, size_t count, double usual)
{
    double distances[MAX_PARTS];
    for (size_t i = 0; i < count; i++)
        distances[i] = fabs(parts[i].pace - usual);
    return fmax(4 * median_of(distances, count), 1.5 * fabs(usual));
}

static struct trend find_trend(const struct history *history, double length, int wanted)
{
    struct trend trend = {.pace = UNKNOWN, .error = UNKNOWN};
    struct part parts[MAX_PARTS];
    const size_t count = cut(history, length, wanted, parts);
    if (count < MIN_PARTS)
        return trend;
    double paces[MAX_PARTS];
    for (size_t i = 0; i < count; i++)
        paces[i] = parts[i].pace;
    const double usual = median_of(paces, count), allowed = tolerance(parts, count, usual);

    double change = 0, seconds = 0, sum = 0, squares = 0, kept = 0;
    for (const struct part *part = parts; part < parts + count; part++) {
        if (fabs(part->pace - usual) <= allowed) {
            change += taken(part->from, part->to);
            seconds += part->to->time - part->from->time;
            sum += part->pace;
            squares += part->pace * part->pace;
            kept++;
        } else if (!trend.odd.from || fabs(part->pace) > fabs(trend.odd.pace)) {
            trend.odd = *part;
        }
    }
    trend.pace = change / seconds;
    trend.error = sqrt(fmax(0, squares - sum * sum / kept) / (kept - 1) / kept);
    trend.span = history->last->time - parts[count - 1].from->time;
    trend.rises = usual > 0 && trend.pace > 2.5 * trend.error;
    trend.falls = usual < 0 && trend.pace < -2.5 * trend.error;
    trend.latest_pace = parts[0].pace;
    return trend;
}

/* In whole days or weeks, so that what happens every night or every Sunday cancels out. */
static struct trend trend_by_calendar(const struct history *history, double length, int most)
{
    const double whole =
        floor((history->last->time - history->fills->time + HOUR_SECONDS) / length);
    return find_trend(history, length, (int)fmin(whole, most));
}

static struct trend trend_of_last(const struct history *history, double span)
{
    const double length = fmin(span, history->last->time - history->fills->time);
    return find_trend(history, length / MAX_PARTS, MAX_PARTS);
}

static double largest_rise(const struct fill *from, const struct fill *to)
{
    double most_room = from->room, rise = 0;
    for (; from <= to; from++) {
        most_room = fmax(most_room, from->room);
        rise = fmax(rise, most_room - from->room);
    }
    return rise;
}

/* Whether it grew like this one and two periods ago too, and each time turned back before it had
 * taken the room that is left now. */
static bool is_routine(const struct history *history, const struct trend *trend, double period)
{
    const double now = history->last->time;
    if (now - history->fills->time + HOUR_SECONDS < 2 * period + trend->span)
        return false;
    for (int ago = 1; ago <= 2; ago++) {
        const struct fill *before = nearest(history, now - ago * period - trend->span);
        const struct fill *then = nearest(history, now - ago * period);
        const struct fill *after = nearest(history, now - (ago - 1) * period);
        if (largest_rise(before, then) < 0.4 * trend->pace * trend->span ||
            taken(then, after) > 0.5 * trend->pace * period)
            return false;
        for (const struct fill *fill = then; fill <= after; fill++) {
            if (taken(then, fill) >= history->last->room)
                return false;
        }
    }
    return true;
}

/* Whether a shorter trend is news: clearly faster than the longer one, and full within reach. */
static bool overrules(const struct history *history, const struct trend *shorter,
                      const struct trend *longer, double reach)
{
    if (!known(longer->pace))
        return known(shorter->pace);
    return shorter->rises && shorter->pace * reach > history->last->room &&
           (!longer->rises || shorter->pace > 1.5 * longer->pace) &&
           !is_routine(history, shorter, DAY_SECONDS) && !is_routine(history, shorter, WEEK);
}

/* cycle becomes the time between regular clean-ups, or 0. */
static struct trend choose_trend(const struct history *history, double *cycle)
{
    const struct trend month = trend_by_calendar(history, WEEK, 4);
    const struct trend week = trend_by_calendar(history, DAY_SECONDS, 7);
    const struct trend day = trend_of_last(history, DAY_SECONDS);
    const struct trend hours = trend_of_last(history, 2 * HOUR_SECONDS);

    const bool cleaned_weekly = known(month.pace) && week.rises && is_routine(history, &week, WEEK);
    const bool grows_weekly = !week.rises && month.rises && month.latest_pace > month.pace / 2;
    struct trend chosen = cleaned_weekly || grows_weekly || !known(week.pace) ? month : week;
    if (overrules(history, &day, &chosen, WEEK))
        chosen = day;
    if (overrules(history, &hours, &chosen, DAY_SECONDS))
        chosen = hours;
    *cycle = cleaned_weekly                                        ? WEEK
             : day.rises && is_routine(history, &day, DAY_SECONDS) ? DAY_SECONDS
                                                                   : 0;
    return chosen;
}

/* Between regular clean-ups it is the peak that reaches the top, so the rise to it is spoken for.
 */
static double room_at_peak(const struct history *history, const struct trend *trend, double cycle)
{
    const struct fill *then = nearest(history, history->last->time - cycle);
    double rise = 0;
    for (const struct fill *fill = then; trend->span > 2 * cycle && fill <= history->last; fill++)
        rise = fmax(rise, taken(then, fill) - trend->pace * (fill->time - then->time));
    return history->last->room - rise;
}

/* Changes under a thousandth of the size are not worth a word. */
static void describe_upset(struct forecast *forecast, const struct part *odd)
{
    if (!odd->from || fabs(taken(odd->from, odd->to)) < odd->to->total / 1000)
        return;
    const double direction = odd->pace > 0 ? 1 : -1;
    const struct fill *steepest = odd->to;
    for (const struct fill *fill = odd->from + 1; fill < odd->to; fill++) {
        if (direction * taken(fill - 1, fill) > direction * taken(steepest - 1, steepest))
            steepest = fill;
    }
    const double resized = odd->to->total - odd->from->total;
    const double amount = taken(odd->from, odd->to);
    forecast->upset_time = steepest->time;
    if (fabs(resized) > fabs(amount) / 2) {
        forecast->upset = UPSET_RESIZE;
        forecast->upset_amount = resized;
    } else {
        forecast->upset = direction > 0 ? UPSET_JUMP : UPSET_CLEAN_UP;
        forecast->upset_amount = amount - forecast->growth * (odd->to->time - odd->from->time);
    }
}

static enum outlook judge(const struct trend *trend, double room, bool cleaned)
{
    const double horizon = trend->span < HOUR_SECONDS ? SHORT_HORIZON : HORIZON;
    if (trend->rises && room <= trend->pace * trend->span * horizon)
        return OUTLOOK_FILLING;
    if (!known(trend->pace) || trend->span < HOUR_SECONDS)
        return OUTLOOK_TOO_SHORT;
    if (cleaned)
        return OUTLOOK_CLEANED;
    if (trend->rises || trend->falls)
        return trend->rises ? OUTLOOK_GROWING : OUTLOOK_SHRINKING;
    /* Swings matter where the same again could use up half of what is left. */
    const double worst = (fabs(trend->pace) + 2.5 * trend->error) * trend->span;
    return worst > room / 2 ? OUTLOOK_ERRATIC : OUTLOOK_STEADY;
}

static bool is_stale(const struct history *history, double now)
{
    const double usual_gap = history->count > 1 ? history->last->time - history->last[-1].time : 0;
    return now - history->last->time > fmax(HOUR_SECONDS, fmin(3 * usual_gap, 2 * DAY_SECONDS));
}

struct forecast forecast_make(struct fill *fills, size_t count, double now)
{
    struct forecast forecast = {OUTLOOK_UNMEASURED, UNKNOWN, UNKNOWN, UNKNOWN,
                                UPSET_NONE,         UNKNOWN, UNKNOWN};
    if (count == 0 || !is_measured(&fills[count - 1]))
        return forecast;
    const struct history history = keep_own(fills, count);
    const struct fill *last = history.last;
    if (is_stale(&history, now)) {
        forecast.outlook = OUTLOOK_STALE;
        return forecast;
    }
    if (last->room <= 0) {
        forecast.outlook = OUTLOOK_FULL;
        forecast.seconds_to_full = 0;
        return forecast;
    }
    double cycle;
    const struct trend trend = choose_trend(&history, &cycle);
    const double room = room_at_peak(&history, &trend, cycle);
    forecast.outlook = judge(&trend, room, cycle > 0);
    forecast.basis_seconds = known(trend.pace) ? trend.span : last->time - history.fills->time;
    if (forecast.outlook == OUTLOOK_TOO_SHORT || forecast.outlook == OUTLOOK_ERRATIC)
        return forecast;
    forecast.growth = trend.pace;
    if (forecast.outlook == OUTLOOK_FILLING)
        forecast.seconds_to_full = fmax(0, room / trend.pace - fmax(0, now - last->time));
    describe_upset(&forecast, &trend.odd);
    return forecast;
}
