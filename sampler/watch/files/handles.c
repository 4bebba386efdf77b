#include "config.h"

#include "sampler/watch/files/handles.h"

#include <unistd.h>

/* An offset that moved this much further than the bytes counted was moved by a seek. */
#define SEEK_FACTOR 1.5
/* A file that was open for one view alone stands for up to this many that no view saw. */
#define UNSEEN_FILES 1024
/* And for this many times more, in a process whose bytes have no channel to go to. */
#define NO_CHANNEL_FACTOR 256
#define SMALLEST_UNSEEN_BYTES (16 * KIB)
/* File times lag the clock by up to a tick. */
#define TICK_SECONDS 0.02

/* An open file, as of its last view. */
struct handle {
    struct sighting last;
    unsigned views;
    bool idle;  /* at its first view */
    bool leapt; /* its offset moved by more than the bytes counted */
    double first_seen;
    double unpaid_growth; /* the kernel counts a write only once it is complete */
    double moved[DIRECTIONS], shortest_move[DIRECTIONS];
};

static void note_short_life(struct turn *turn, const struct sighting *file,
                            const bool has_channel[DIRECTIONS])
{
    const double size = fmax(file->offset, file->state.size);
    const bool written = file->open_for[WRITING];
    const double files =
        UNSEEN_FILES * (has_channel[written ? WRITING : READING] ? 1 : NO_CHANNEL_FACTOR);
    struct flow *flow = &turn->trail->flows[written ? WRITING : READING];
    turn_add_lead(turn, written ? WRITING : READING,
                  (struct lead){.place = {file->place.filesystem, 0},
                                .allowance = files * fmax(size, SMALLEST_UNSEEN_BYTES)});
    file->place.filesystem->had_brief_files |= written;
    if (written && !file->appends && file->place.filesystem->counted) {
        flow->sizes = FADE_FOR_NEWS * flow->sizes + size;
        flow->pages = FADE_FOR_NEWS * flow->pages + PAGE_BYTES * ceil(size / PAGE_BYTES);
    }
}

/* Others write through the same descriptor, or to the same end. */
static bool may_be_shared(const struct sighting *file)
{
    return file->fd <= STDERR_FILENO || file->appends;
}

static void close_handle(struct turn *turn, const struct handle *handle, double now)
{
    const struct sighting *file = &handle->last;
    const double viewed_at = turn->trail->viewed_at;
    const bool moved = handle->moved[READING] + handle->moved[WRITING] > 0;
    if (handle->views == 1) {
        if (!handle->idle &&
            (file->fd > STDERR_FILENO || ((moved || handle->leapt) && file->fd != STDERR_FILENO)))
            note_short_life(turn, file, turn->trail->had_channel);
        return;
    }
    const double stretch = known_or(ratio(now - viewed_at, viewed_at - handle->first_seen), 1);
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const double bytes = TAIL_FACTOR * stretch * handle->moved[direction] +
                             handle->shortest_move[direction] +
                             (direction == WRITING ? handle->unpaid_growth : 0);
        flow_add_tail(&turn->trail->flows[direction], (struct tail){file->place, bytes});
        /* The next files of a series are likely to lie beside this one. */
        if (handle->moved[direction] > 0 && file->place.filesystem->counted && !may_be_shared(file))
            turn_add_lead(turn, direction,
                          (struct lead){.place = {file->place.filesystem, 0},
                                        .allowance = 4 * handle->moved[direction],
                                        .stored_only = true});
    }
}

static void note_move(struct handle *handle, enum direction direction, double bytes)
{
    handle->moved[direction] += bytes;
    if (bytes > 0 &&
        (handle->shortest_move[direction] == 0 || bytes < handle->shortest_move[direction]))
        handle->shortest_move[direction] = bytes;
}

static enum direction direction_of(const struct turn *turn, const struct sighting *file,
                                   bool modified)
{
    const struct flow *flows = turn->trail->flows;
    if (file->open_for[READING] != file->open_for[WRITING])
        return file->open_for[READING] ? READING : WRITING;
    if (known(file->state.modified) && !modified)
        return READING;
    return flows[READING].recent > (modified ? 4 : 1) * flows[WRITING].recent ? READING : WRITING;
}

/* The stretch of a shared file for which no process has been paid yet. */
static void find_unpaid(struct file *entry, const struct handle *handle,
                        const struct sighting *file, double *from, double *to)
{
    const bool was_cut =
        file->offset < entry->paid_to &&
        (!file->appends || (handle->views == 0 && !(file->state.size >= entry->paid_to)));
    if (was_cut || !known(entry->paid_to))
        entry->paid_to = entry->seen_to = *from;
    entry->seen_to = fmax(entry->seen_to, file->offset);
    *from = entry->paid_to;
    *to = entry->seen_to;
}

/* Returns whether the offset's move was taken for traffic. */
static bool follow_offset(struct turn *turn, struct handle *handle, const struct sighting *file,
                          enum direction direction)
{
    const struct flow *flow = &turn->trail->flows[direction];
    struct file *shared =
        direction == WRITING && may_be_shared(file) ? ledger_file(turn->ledger, file->place) : NULL;
    double from = handle->last.offset, to = file->offset;
    if (shared)
        find_unpaid(shared, handle, file, &from, &to);
    handle->leapt =
        to - from > SEEK_FACTOR * flow->recent && (!may_be_shared(file) || handle->views == 0);
    double bytes = handle->leapt ? 0 : fmin(to - from, flow->recent);
    if (shared && file->place.filesystem->counted) {
        turn->shares_storage = true;
        /* The move may be another's, and this process's bytes a channel's. */
        if (flow->channel_views > 0 || turn->view->has_channel[WRITING])
            bytes = fmin(bytes, flow->loose_stored + PAGE_BYTES);
    }
    if (shared)
        shared->paid_to = handle->leapt ? to : from + bytes;
    turn_pay(turn, file->place, direction, BY_OFFSET, bytes);
    /* Who is paid for a shared file is chance, so the rate is taken from the file. */
    const double own = turn->own_share * fmax(0, file->offset - handle->last.offset);
    note_move(handle, direction, shared && handle->views > 0 ? own : bytes);
    return !handle->leapt;
}

/* Returns whether it grew. */
static bool follow_growth(struct turn *turn, struct handle *handle, const struct sighting *file)
{
    const struct file_state *before = &handle->last.state, *after = &file->state;
    const struct flow *flow = &turn->trail->flows[WRITING];
    /* By its blocks, since a file may have holes. Those of a mapped file grow without any call. */
    const double growth =
        fmin(after->allocated, after->size) - fmin(before->allocated, before->size);
    if (!(growth > 0) || (flow->channel_views > 0 && after->size == before->size))
        return false;
    const double bytes = fmin(handle->unpaid_growth + growth, flow->recent);
    handle->unpaid_growth += growth - bytes;
    turn_pay(turn, file->place, WRITING, BY_GROWTH, bytes);
    note_move(handle, WRITING, growth);
    return true;
}

/* A file on which no offset or size shows the traffic, as with pread, or pwrite to a server. */
static void follow_silent(struct turn *turn, struct handle *handle, const struct sighting *file,
                          bool modified, bool sought)
{
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const struct flow *flow = &turn->trail->flows[direction];
        const bool waited_on = turn->view->waits_on_fd[direction] == file->fd;
        const bool at_rest = direction == WRITING && known(file->state.modified) && !modified;
        if (!file->open_for[direction] || at_rest)
            continue;
        const bool only_input = direction == READING && handle->views > 0 && file->offset == 0 &&
                                !turn->view->has_channel[READING];
        const bool in_use = waited_on || sought || only_input || (direction == WRITING && modified);
        if (in_use || file->offset == 0)
            turn_add_lead(turn, direction,
                          (struct lead){.place = file->place,
                                        .allowance = (waited_on ? 16 : 2) * flow->recent,
                                        .in_place = true,
                                        .unweighed = !waited_on,
                                        .stored_only = !in_use});
    }
}

/* Such as one that a child was handed, and closes without a look. */
static bool is_idle(const struct view *view, const struct sighting *file)
{
    const bool waited_on =
        view->waits_on_fd[READING] == file->fd || view->waits_on_fd[WRITING] == file->fd;
    return file->seen_before && file->offset == 0 && !waited_on &&
           !(file->open_for[WRITING] && file->state.modified > view->now - TICK_SECONDS &&
             file->state.size > 0);
}

static void follow_file(struct turn *turn, struct handle *handle, const struct sighting *file)
{
    const bool is_new = handle->views == 0;
    const bool modified = is_new ? file->state.modified > turn->trail->viewed_at - TICK_SECONDS
                                 : file->state.modified > handle->last.state.modified;
    const bool moved = file->offset != handle->last.offset;
    const bool streamed =
        moved && follow_offset(turn, handle, file, direction_of(turn, file, modified));
    if (streamed) {
        handle->unpaid_growth = 0;
    } else if (!may_be_shared(file)) {
        /* What a file held when it was first seen may be old. */
        const bool all_new =
            file->state.allocated <= SEEK_FACTOR * turn->trail->flows[WRITING].recent;
        const bool may_grow = file->open_for[WRITING] && (!is_new || (modified && all_new));
        if (!(may_grow && follow_growth(turn, handle, file)) && !is_new)
            follow_silent(turn, handle, file, modified, moved);
    }
    handle->idle = is_new && is_idle(turn->view, file);
    handle->last = *file;
    handle->views++;
}

/* An offset that went back is taken for the same name opened again, or for a new start. */
static struct handle *handle_of(const struct trail *trail, const struct sighting *file)
{
    for (size_t i = 0; i < trail->handle_count; i++) {
        struct handle *handle = &trail->handles[i];
        if (handle->last.fd == file->fd && same_place(handle->last.place, file->place))
            return handle->last.offset <= file->offset ? handle : NULL;
    }
    return NULL;
}

void handles_close(struct turn *turn, double now)
{
    for (size_t i = 0; i < turn->trail->handle_count; i++) {
        if (turn->trail->handles[i].views > 0)
            close_handle(turn, &turn->trail->handles[i], now);
    }
    free(turn->trail->handles);
}

/* Those that leave the least doubt take their bytes first. */
static int doubt_about(const struct sighting *file)
{
    return may_be_shared(file) ? 2 : file->open_for[READING] && file->open_for[WRITING];
}

void handles_follow(struct turn *turn)
{
    struct trail *trail = turn->trail;
    const struct view *view = turn->view;
    struct handle *handles = view->count > 0 ? calloc(view->count, sizeof(*handles)) : NULL;
    const size_t count = handles ? view->count : 0;
    double shared_moves = 0;
    for (size_t i = 0; i < count; i++) {
        struct handle *old = handle_of(trail, &view->files[i]);
        handles[i] = old ? *old : (struct handle){.first_seen = trail->viewed_at};
        if (old && may_be_shared(&old->last) && old->last.open_for[WRITING])
            shared_moves += view->files[i].offset - old->last.offset;
        if (old)
            old->views = 0;
    }
    turn->own_share = fmin(1, ratio(trail->flows[WRITING].recent, shared_moves));
    handles_close(turn, view->now);
    trail->handles = handles;
    trail->handle_count = count;
    for (int doubt = 0; doubt <= 2; doubt++) {
        for (size_t i = 0; i < count; i++) {
            if (doubt_about(&view->files[i]) == doubt)
                follow_file(turn, &handles[i], &view->files[i]);
        }
    }
}

/* Such as the job's log, which every child has open and few write to. */
static bool is_inherited(const struct trail *parent, const struct ledger *ledger,
                         const struct sighting *file)
{
    const struct file *entry = ledger_file(ledger, file->place);
    if (file->fd == STDERR_FILENO ||
        (file->fd == STDOUT_FILENO && entry && entry->seen_to == file->offset))
        return true;
    for (size_t i = 0; i < parent->handle_count; i++) {
        if (parent->handles[i].views > 1 && same_place(parent->handles[i].last.place, file->place))
            return true;
    }
    return false;
}

void handles_glimpse(struct trail *trail, const struct ledger *ledger, const struct view *child)
{
    struct turn turn = {.trail = trail};
    for (size_t i = 0; i < child->count; i++) {
        if (!is_inherited(trail, ledger, &child->files[i]) && !is_idle(child, &child->files[i]))
            note_short_life(&turn, &child->files[i], child->has_channel);
    }
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        const double bytes = child->counters.bytes[direction];
        if (!turn.has_news[direction] && child->has_channel[direction] &&
            bytes > SMALLEST_UNSEEN_BYTES)
            turn_add_lead(&turn, direction, (struct lead){.allowance = UNSEEN_FILES * bytes});
    }
}
