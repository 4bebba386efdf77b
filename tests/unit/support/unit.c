#include "tests/unit/support/unit.h"

#include "common/files.h"
#include "common/record/read.h"
#include "common/text.h"

#include <ftw.h>
#include <limits.h>
#include <unistd.h>

void check_figure(double actual, double expected, const char *what, const char *file, int line)
{
    if (known(expected) ? fabs(actual - expected) <= 1e-12 * fabs(expected) + 1e-9 : !known(actual))
        return;
    print_error("%s is %.15g, not %.15g\n", what, actual, expected);
    _fail(file, line);
}

void check_text(const char *actual, const char *expected, const char *file, int line)
{
    _assert_string_equal(actual ? actual : "<NULL>", expected ? expected : "<NULL>", file, line);
}

void check_part(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if (text && (strstr(text, part) != NULL) == wanted)
        return;
    print_error("\"%s\" is %s:\n%s\n", part, wanted ? "not in" : "in", text ? text : "<NULL>");
    _fail(file, line);
}

double random_between(double low, double high)
{
    static unsigned short seed[3] = {1, 2, 3};
    return low + erand48(seed) * (high - low);
}

size_t random_below(size_t limit)
{
    return (size_t)random_between(0, (double)limit);
}

void random_text(char *text, size_t size, const char *alphabet)
{
    const size_t length = random_below(size);
    for (size_t i = 0; i < length; i++)
        text[i] = alphabet[random_below(strlen(alphabet))];
    text[length] = '\0';
}

const char *repeated(char c, size_t count)
{
    static char text[1 << 19];
    assert_true(count < sizeof(text));
    memset(text, c, count);
    text[count] = '\0';
    return text;
}

static char scratch[PATH_MAX];

int scratch_enter(void **state)
{
    (void)state;
    char pattern[PATH_MAX];
    const char *parent = text_env(environ, "TMPDIR");
    snprintf(pattern, sizeof(pattern), "%s/nomad-unit.XXXXXX", parent ? parent : "/tmp");
    return mkdtemp(pattern) && chdir(pattern) == 0 && getcwd(scratch, sizeof(scratch)) ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int scratch_leave(void **state)
{
    (void)state;
    return chdir("/") == 0 ? nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS) : -1;
}

const char *scratch_path(const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof(path), "%s%s%s", scratch, *name ? "/" : "", name);
    return path;
}

void write_file(const char *path, const char *text)
{
    assert_int_equal(files_make_parents(path, 0755), 0);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

const char *read_file(const char *path)
{
    static char text[1 << 16];
    FILE *file = fopen(path, "r");
    if (!file)
        return NULL;
    text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
    fclose(file);
    return text;
}

bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

char *record_text(const char *lines)
{
    char *text = NULL;
    text_setf(&text, "{'nomad_record':1}\n%s", lines);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

struct record *record_of(const char *format, ...)
{
    char lines[8192];
    va_list args;
    va_start(args, format);
    vsnprintf(lines, sizeof(lines), format, args);
    va_end(args);
    char *text = record_text(lines);
    struct errtext err;
    struct record *record = record_from_text(text, "test", &err);
    free(text);
    if (!record)
        fail_msg("%s", err.text);
    return record;
}
