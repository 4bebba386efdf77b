#include "config.h"

#include "common/text.h"
#include "common/units.h"
#include "reporter/render/csv.h"

#include <time.h>

/* Slurm keeps 1,024 bytes of a name, and a host list can be much longer. */
enum { MAX_FIELD_BYTES = 32000 };

static bool starts_formula(const char *text)
{
    static const char *const signs[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    text += strspn(text, " \"");
    for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
        if (after_prefix(text, signs[i]))
            return true;
    }
    return false;
}

void csv_put_text(FILE *out, const char *text)
{
    char shown[MAX_FIELD_BYTES];
    text_for_display(shown, sizeof(shown), text ? text : "", MAX_FIELD_BYTES, true);
    const bool quoted = strpbrk(shown, ",;\"") != NULL;
    if (quoted)
        putc_unlocked('"', out);
    for (const char *c = shown; *c; c++) {
        /* Where lists are written with semicolons, a spreadsheet starts a cell at each. */
        if ((c == shown || c[-1] == ';') && starts_formula(c))
            putc_unlocked('\'', out);
        if (*c == '"')
            putc_unlocked('"', out);
        putc_unlocked(*c, out);
    }
    if (quoted)
        putc_unlocked('"', out);
}

void csv_put_figure(FILE *out, double figure)
{
    if (known(figure) && figure == floor(figure) && fabs(figure) < 1e18)
        fprintf(out, "%lld", (long long)figure);
    else if (known(figure))
        fprintf(out, "%.15g", figure);
}

void csv_put_moment(FILE *out, double moment)
{
    const struct label label = units_moment(moment, "%F %T");
    fputs(same(label.text, "-") ? "" : label.text, out);
}
