/* monitor.c - says that figures are nomad monitor's, and what it missed. */
#include "config.h"

#include "common/units.h"
#include "reporter/aspects/aspect.h"
#include "reporter/job/document.h"
#include "reporter/job/progress.h"

static void add_note(cJSON *document, const struct job_missed *missed, double after)
{
    char between[80] = "", ends[80] = "", end[80] = " and all after its last sample",
         steps[80] = "";
    if (missed->step_ends > 0)
        snprintf(ends, sizeof(ends), ", the last moments of %s",
                 units_count(missed->step_ends, "step").text);
    if (missed->between > 0)
        snprintf(between, sizeof(between), ", %s while it was stopped",
                 units_duration(missed->between).text);
    if (known(after))
        snprintf(end, sizeof(end), " and up to %s after its last sample",
                 units_duration(after).text);
    if (missed->steps > 0)
        snprintf(steps, sizeof(steps), " It never saw at least %s.",
                 units_count(missed->steps, "step").text);
    document_note(document,
                  "nomad monitor sampled it every %s, so its figures are lower bounds. It missed "
                  "the first %s%s%s%s.%s",
                  units_duration(missed->interval).text, units_duration(missed->before).text,
                  between, ends, end, steps);
}

static void add(cJSON *document, const struct job *job)
{
    const struct job_missed *missed = &job->missed;
    if (missed->nodes == 0)
        return;
    const double after =
        progress_in_step(job) && !known(job->slurm.ended) ? UNKNOWN : missed->after;
    cJSON *monitor = cJSON_AddObjectToObject(document, "monitor");
    json_add_figure(monitor, "nodes", (double)missed->nodes);
    json_add_figure(monitor, "interval_seconds", missed->interval);
    json_add_figure(monitor, "missed_before_seconds", missed->before);
    json_add_figure(monitor, "missed_between_seconds", missed->between);
    json_add_figure(monitor, "missed_after_seconds", after);
    json_add_figure(monitor, "missed_step_ends", missed->step_ends);
    json_add_figure(monitor, "missed_steps", missed->steps);
    json_add_figure(monitor, "seen_share", job->seen_share);
    add_note(document, missed, after);
}

const struct aspect monitor_aspect = {.add = add};
