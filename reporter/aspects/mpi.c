/* mpi.c - the time that a job's ranks spent in MPI, and how evenly they shared the work. */
#include "config.h"

#include "common/units.h"
#include "reporter/aspects/aspect.h"
#include "reporter/aspects/mpi_figures.h"
#include "reporter/job/document.h"
#include "reporter/render/grid.h"
#include "reporter/render/words.h"

#define LEAD "  MPI     "
#define EVIDENCE_SECONDS 5.0
/* What evenly shared work would save, of the program's time and of the job's. The first is above
 * the quarter that one of four ranks costs when it only hands work out. */
#define LOST_SHARE_OF_PROGRAM 0.3
#define LOST_SHARE_OF_JOB 0.1
#define NOTABLE_SHARE 0.05

static bool was_asked_for(const struct job *job)
{
    for (size_t i = 0; i < job->record_count; i++) {
        if (job->records[i]->job.wants_mpi > 0)
            return true;
    }
    return false;
}

static void explain_gaps(cJSON *document, const cJSON *mpi)
{
    const cJSON *largest = json_first(mpi, "programs");
    const double heard = json_get_figure(largest, "ranks"), size = json_get_figure(largest, "size"),
                 unfinished = json_get_figure(mpi, "unfinished_ranks"),
                 left_out = json_get_figure(mpi, "left_out_ranks");
    if (!known(json_get_figure(mpi, "imbalance")))
        aspect_explain(document, "mpi.imbalance",
                       heard < 2 ? "only one rank was measured"
                       : json_get_figure(largest, "threads") > 1
                           ? "several threads of a rank called MPI"
                           : "the ranks spent no time outside MPI");
    if (heard < size)
        document_note(document, "MPI: the figures of \"%s\" cover %.0f of %s.",
                      words_or(largest, "name", "?"), heard, units_count(size, "rank").text);
    if (unfinished > 0)
        document_note(document, "MPI: %s had not finished, and may lack the last moments.",
                      units_count(unfinished, "rank").text);
    if (left_out > 0)
        document_note(document, "MPI: too many programs or ranks; the figures leave out %s.",
                      units_count(left_out, "rank").text);
}

static void add(cJSON *document, const struct job *job)
{
    cJSON *mpi = mpi_figures_create(job);
    if (mpi && cJSON_AddItemToObject(document, "mpi", mpi)) {
        explain_gaps(document, mpi);
        return;
    }
    cJSON_Delete(mpi);
    const char *reason = aspect_why_absent(job, "mpi");
    cJSON_AddNullToObject(document, "mpi");
    aspect_explain(document, "mpi", reason);
    if (was_asked_for(job))
        document_note(document, "MPI calls: not measured (%s).", reason);
}

static double lost_seconds(const cJSON *program)
{
    return json_get_figure(program, "most_work_seconds") -
           json_get_figure(program, "mean_work_seconds");
}

static bool is_imbalanced(const cJSON *program, double job_seconds)
{
    const double seconds = json_get_figure(program, "wall_seconds"), lost = lost_seconds(program);
    return known(json_get_figure(program, "imbalance")) && seconds >= EVIDENCE_SECONDS &&
           lost >= LOST_SHARE_OF_PROGRAM * seconds && !(lost < LOST_SHARE_OF_JOB * job_seconds);
}

static void judge(struct verdicts *verdicts, const cJSON *document)
{
    const cJSON *program = json_first(json_get(document, "mpi"), "programs");
    while (program && !is_imbalanced(program, json_get_figure(document, "wall_seconds")))
        program = program->next;
    if (!program)
        return;
    const bool names_node = json_get_text(program, "busiest_node") &&
                            cJSON_GetArraySize(json_get(document, "nodes")) > 1;
    verdicts_add(verdicts, URGENCY_CAUSE, "mpi-imbalance",
                 "The ranks of \"%s\" waited for each other: rank %.0f%s%s spent %s outside MPI, "
                 "and the average rank %s. Share the work more evenly, which could save up to %s, "
                 "or use fewer ranks.",
                 words_or(program, "name", "?"), json_get_figure(program, "busiest_rank"),
                 names_node ? " on " : "", names_node ? json_get_text(program, "busiest_node") : "",
                 units_duration(json_get_figure(program, "most_work_seconds")).text,
                 units_duration(json_get_figure(program, "mean_work_seconds")).text,
                 units_duration(lost_seconds(program)).text);
}

static struct label percent_of(const cJSON *item, const char *key)
{
    return units_percent(json_get_figure(item, key));
}

static struct label duration_of(const cJSON *item, const char *key)
{
    return units_duration(json_get_figure(item, key));
}

static struct label number_of(const cJSON *item, const char *key)
{
    const double number = json_get_figure(item, key);
    return known(number) ? units_label("%.15g", number) : units_label("-");
}

static void print_line(const struct page *page, const cJSON *document)
{
    const cJSON *mpi = json_get(document, "mpi"), *longest = json_first(mpi, "calls");
    if (!known(json_get_figure(mpi, "share")))
        return;
    const int programs = cJSON_GetArraySize(json_get(mpi, "programs"));
    const struct label whose = programs > 1 ? units_count(programs, "program")
                                            : units_count(json_get_figure(mpi, "ranks"), "rank");
    char call[96] = "", imbalance[64] = "";
    if (json_get_figure(longest, "share") >= NOTABLE_SHARE)
        snprintf(call, sizeof(call), " (%s in %.40s)", percent_of(longest, "share").text,
                 words_or(longest, "name", "?"));
    if (programs <= 1 && known(json_get_figure(mpi, "imbalance")))
        snprintf(imbalance, sizeof(imbalance), ", imbalance %s", percent_of(mpi, "imbalance").text);
    page_paragraph(page, LEAD, "%s of the time of %s%s%s", percent_of(mpi, "share").text,
                   whose.text, call, imbalance);
}

static void add_program(struct grid *grid, const cJSON *program)
{
    grid_add_row(grid,
                 (const char *const[]){
                     json_get_text(program, "name"), json_get_text(program, "library"),
                     number_of(program, "ranks").text, duration_of(program, "wall_seconds").text,
                     percent_of(program, "share").text, percent_of(program, "imbalance").text});
}

static void add_call(struct grid *grid, const cJSON *call)
{
    grid_add_row(grid, (const char *const[]){
                           json_get_text(call, "name"), number_of(call, "calls").text,
                           duration_of(call, "seconds").text, percent_of(call, "share").text,
                           units_bytes(json_get_figure(call, "bytes")).text});
}

static void add_rank(struct grid *grid, const cJSON *rank)
{
    grid_add_row(
        grid, (const char *const[]){number_of(rank, "rank").text, json_get_text(rank, "node"),
                                    duration_of(rank, "wall_seconds").text,
                                    percent_of(rank, "share").text, number_of(rank, "calls").text,
                                    units_bytes(json_get_figure(rank, "bytes")).text,
                                    json_get_text(rank, "longest_call")});
}

static const struct grid_column program_columns[] = {
    {"MPI program", false, true}, {"Library", false, true}, {"Ranks", true, false},
    {"Time", true, false},        {"In MPI", true, false},  {"Imbalance", true, false}};
static const struct grid_column call_columns[] = {{"MPI call", false, true},
                                                  {"Calls", true, false},
                                                  {"Time", true, false},
                                                  {"Share", true, false},
                                                  {"Data", true, false}};
static const struct grid_column rank_columns[] = {
    {"Rank", true, false},      {"Node", false, true},  {"Time", true, false},
    {"In MPI", true, false},    {"Calls", true, false}, {"Data", true, false},
    {"Longest in", false, true}};

static void print_table(const struct page *page, const cJSON *item,
                        const struct grid_column *columns, size_t column_count,
                        void (*add_row)(struct grid *, const cJSON *))
{
    if (!item)
        return;
    struct grid *grid = grid_create(columns, column_count);
    for (; item; item = item->next)
        add_row(grid, item);
    grid_finish_apart(grid, page);
}

static void print_details(const struct page *page, const cJSON *document)
{
    const cJSON *mpi = json_get(document, "mpi");
    print_table(page, json_first(mpi, "programs"), program_columns, ARRAY_SIZE(program_columns),
                add_program);
    print_table(page, json_first(mpi, "calls"), call_columns, ARRAY_SIZE(call_columns), add_call);
    print_table(page, json_first(mpi, "by_rank"), rank_columns, ARRAY_SIZE(rank_columns), add_rank);
    const int listed = cJSON_GetArraySize(json_get(mpi, "by_rank"));
    if (listed < json_get_figure(mpi, "ranks") || cJSON_GetArraySize(json_get(mpi, "programs")) > 1)
        page_paragraph(page, "  ", "These are %d of the %s of \"%s\".", listed,
                       units_count(json_get_figure(mpi, "ranks"), "rank").text,
                       words_or(mpi, "program", "?"));
}

const struct aspect mpi_aspect = {add, judge, print_line, print_details};
