/* people.c - nomad usage-report people: a user map to fill in. */
#include "config.h"

#include "common/text.h"
#include "reporter/render/csv.h"
#include "reporter/usage/drafts/draft.h"
#include "reporter/usage/map/user_map.h"
#include "reporter/usage/read/reading.h"
#include "reporter/usage/subcommands.h"

#include <sys/stat.h>
#include <unistd.h>

/* Only a list that nobody has added to may be replaced. */
static int check_place(const char *path, struct errtext *err)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return 0;
    if (!S_ISREG(status.st_mode))
        return errtext_set(err, "%s is not a plain file; name another with --out", path);
    struct user_map map;
    const bool is_blank = user_map_read(&map, path, err) == 0 && !map.is_filled;
    user_map_clear(&map);
    if (is_blank || status.st_size == 0)
        return 0;
    return errtext_set(err,
                       "%s holds more than a list of users, so it is kept; name another file "
                       "with --out",
                       path);
}

static int compare_users(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static int write_people(const struct reading *reading, const char *path, struct errtext *err)
{
    const struct usage_data *data = &reading->data;
    const char *why = data->person_count ? NULL : data->sources[SOURCE_JOBS].absence;
    if (why || data->lacks.people)
        return errtext_set(err, "cannot list the people: %s", why ? why : data->lacks.people);
    if (check_place(path, err) != 0)
        return -1;
    const char **users = calloc(data->person_count + 1, sizeof(*users));
    if (!users)
        return errtext_set(err, "cannot list the people: out of memory");
    for (size_t i = 0; i < data->person_count; i++)
        users[i] = names_text(reading->names, reading->person_names[i]);
    qsort(users, data->person_count, sizeof(*users), compare_users);
    unlink(path);
    FILE *out = draft_create(path, err);
    if (out)
        fputs("user,department,school\n", out);
    for (size_t i = 0; out && i < data->person_count; i++) {
        csv_put_text(out, users[i]);
        fputs(",,\n", out);
    }
    free(users);
    return out ? draft_finish(out, path, err) : -1;
}

static int draft_people(const struct usage_request *request, const char *path)
{
    struct errtext err;
    /* Now, so that a refusal does not wait for the jobs to be read, and again after that. */
    if (check_place(path, &err) != 0)
        return text_complain("%s", err.text);
    struct reading reading;
    const bool failed =
        reading_begin(&reading, request, &err) != 0 || write_people(&reading, path, &err) != 0;
    const size_t count = reading.data.person_count;
    reading_clear(&reading);
    if (failed)
        return text_complain("%s", err.text);
    return draft_announce(path, count, "username", "people", request->json,
                          "Fill it in, then pass it with --user-map.");
}

int usage_people(const struct usage_request *request)
{
    char *path = request->out ? draft_path(request->out, "users.csv") : strdup("users.csv");
    const int status = path ? draft_people(request, path) : text_complain("out of memory");
    free(path);
    return status;
}
