#include "config.h"

#include "common/clock.h"
#include "sampler/watch/watches.h"

/* The CPU seconds that a watch of weight 1 earns. The root of the job's age lets it look closely at
 * a short job, and the rest is what it costs a long one. */
#define SECONDS_PER_STEP 0.003
#define SECONDS_PER_ROOT_AGE 0.002
#define SECONDS_PER_AGE 4e-6
#define SECONDS_PER_ASKED_SAMPLE 15e-6

size_t scene_member_count(const struct scene *scene)
{
    size_t count = 0;
    for (const struct meter_step *step = scene->steps; step; step = step->next)
        count += step->tree.count;
    return count;
}

struct member *scene_member_at(const struct scene *scene, size_t place)
{
    const struct meter_step *step = scene->steps;
    for (; place >= step->tree.count; step = step->next)
        place -= step->tree.count;
    return step->tree.members[place];
}

void *scene_member_state(const struct scene *scene, struct member *member, size_t size)
{
    if (!member->slots[scene->slot])
        member->slots[scene->slot] = calloc(1, size);
    return member->slots[scene->slot];
}

void scene_note_source(const struct scene *scene, const char *name, const char *why_not)
{
    cJSON_DeleteItemFromObjectCaseSensitive(scene->sources, name);
    if (why_not)
        json_add_text(scene->sources, name, why_not);
    else
        cJSON_AddTrueToObject(scene->sources, name);
}

void watches_prepare(void)
{
    for (const struct watch *const *watch = watch_list; *watch; watch++) {
        if ((*watch)->prepare)
            (*watch)->prepare();
    }
}

static const struct scene *scene_for(struct watches *watches, size_t slot, double now)
{
    struct scene *scene = &watches->scene;
    scene->now = fmax(scene->now, now);
    scene->steps = meter_steps(watches->meter);
    scene->needed_bytes = meter_needed_bytes(watches->meter);
    scene->slot = slot;
    return scene;
}

void watches_start(struct watches *watches, const struct meter *meter, struct recorder *recorder,
                   const struct request *request, double now)
{
    watches_start_some(watches, watch_list, meter, recorder, request, now);
}

void watches_start_some(struct watches *watches, const struct watch *const *list,
                        const struct meter *meter, struct recorder *recorder,
                        const struct request *request, double now)
{
    watches->scene = (struct scene){.record = recorder->record,
                                    .request = request,
                                    .recorder = recorder,
                                    .sources = cJSON_CreateObject()};
    watches->record = recorder->record;
    watches->meter = meter;
    watches->started = now;
    for (const struct watch *const *next = list; *next; next++) {
        const struct watch *watch = *next;
        struct errtext why_not = {""};
        const struct scene *scene = scene_for(watches, watches->count, now);
        void *state = watch->create(scene, &why_not);
        if (state)
            watches->watchers[watches->count++] =
                (struct watcher){watch, state, .next_glance = now};
        else if (*why_not.text)
            scene_note_source(scene, watch->name, why_not.text);
    }
}

void watches_clear(struct watches *watches)
{
    for (size_t i = 0; i < watches->count; i++) {
        if (watches->watchers[i].watch->destroy)
            watches->watchers[i].watch->destroy(watches->watchers[i].state);
    }
    cJSON_Delete(watches->scene.sources);
    *watches = (struct watches){0};
}

void watches_forget(void *context, struct member *member)
{
    const struct watches *watches = context;
    for (size_t i = 0; i < watches->count; i++) {
        const struct watcher *watcher = &watches->watchers[i];
        if (watcher->watch->forget)
            watcher->watch->forget(watcher->state, member, member->slots[i]);
        free(member->slots[i]);
        member->slots[i] = NULL;
    }
}

void watches_begin(struct watches *watches, const struct meter_step *step, char *const env[],
                   double now)
{
    watches->granted_seconds += SECONDS_PER_STEP;
    for (size_t i = 0; i < watches->count; i++) {
        const struct watcher *watcher = &watches->watchers[i];
        if (watcher->watch->begin)
            watcher->watch->begin(watcher->state, scene_for(watches, i, now), step, env);
    }
}

/* How long until it has earned what it has spent; 0 or less if it already has. */
static double seconds_in_debt(const struct watches *watches, const struct watcher *watcher,
                              double now)
{
    const double weight = watcher->watch->weight > 0 ? watcher->watch->weight : 1;
    const double root = sqrt(fmax(now - watches->started, 0.001));
    const double earned =
        watches->granted_seconds + root * (SECONDS_PER_ROOT_AGE + root * SECONDS_PER_AGE);
    const double rate = SECONDS_PER_ROOT_AGE / (2 * root) + SECONDS_PER_AGE;
    return (watcher->spent_seconds / weight - earned) / rate;
}

/* Returns the sampler's CPU time, for the next call. */
static double charge(struct watcher *watcher, double before)
{
    const double after = clock_read(CLOCK_THREAD_CPUTIME_ID);
    watcher->spent_seconds += after - before;
    return after;
}

void watches_look(struct watches *watches, double now, bool walked)
{
    if (walked)
        watches->scene.walked_at = now;
    if (watches->scene.request->interval > 0)
        watches->granted_seconds += SECONDS_PER_ASKED_SAMPLE;
    double cpu = clock_read(CLOCK_THREAD_CPUTIME_ID);
    for (size_t i = 0; i < watches->count; i++) {
        struct watcher *watcher = &watches->watchers[i];
        watcher->next_glance = now;
        if (!watcher->watch->look || !(walked || watcher->watch->ignores_processes) ||
            seconds_in_debt(watches, watcher, now) > 0)
            continue;
        watcher->watch->look(watcher->state, scene_for(watches, i, now));
        cpu = charge(watcher, cpu);
    }
}

double watches_glance(struct watches *watches, double now)
{
    double next = INFINITY;
    for (size_t i = 0; i < watches->count; i++) {
        struct watcher *watcher = &watches->watchers[i];
        if (!watcher->watch->glance)
            continue;
        if (now >= watcher->next_glance) {
            double wait = 0;
            if (seconds_in_debt(watches, watcher, now) <= 0) {
                const double cpu = clock_read(CLOCK_THREAD_CPUTIME_ID);
                wait = watcher->watch->glance(watcher->state, scene_for(watches, i, now));
                charge(watcher, cpu);
            }
            watcher->next_glance = now + fmax(wait, seconds_in_debt(watches, watcher, now));
        }
        next = fmin(next, watcher->next_glance);
    }
    return next;
}

/* Whom the note is for, or NULL. *note moves past its first word. */
static const struct watcher *addressee(const struct watches *watches, const char **note)
{
    for (size_t i = 0; i < watches->count; i++) {
        const struct watcher *watcher = &watches->watchers[i];
        const char *rest = after_prefix(*note, watcher->watch->name);
        if (watcher->watch->hear && rest && *rest == ' ') {
            *note = rest + 1;
            return watcher;
        }
    }
    return NULL;
}

bool watches_want_look(const struct watches *watches, const char *note)
{
    const struct watcher *watcher = addressee(watches, &note);
    return watcher && watcher->watch->wants_look &&
           watcher->watch->wants_look(watcher->state, note);
}

void watches_hear(struct watches *watches, const struct meter_step *step, const char *note,
                  double now)
{
    const struct watcher *watcher = addressee(watches, &note);
    if (watcher)
        watcher->watch->hear(watcher->state,
                             scene_for(watches, (size_t)(watcher - watches->watchers), now), step,
                             note);
}

void watches_end(struct watches *watches, const struct meter_step *step, double now)
{
    for (size_t i = 0; i < watches->count; i++) {
        const struct watcher *watcher = &watches->watchers[i];
        if (watcher->watch->look)
            watcher->watch->look(watcher->state, scene_for(watches, i, now));
        if (watcher->watch->end)
            watcher->watch->end(watcher->state, scene_for(watches, i, now), step);
    }
}

void watches_record(struct watches *watches, double now)
{
    if (!watches->record)
        return;
    for (size_t i = 0; i < watches->count; i++) {
        const struct watch *watch = watches->watchers[i].watch;
        if (watch->findings)
            record_set_detail(
                watches->record, watch->name,
                watch->findings(watches->watchers[i].state, scene_for(watches, i, now)));
    }
    record_set_detail(watches->record, "sources", cJSON_Duplicate(watches->scene.sources, true));
}
