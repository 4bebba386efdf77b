#include "config.h"

#include "probes/traffic/fields.h"

#include <ctype.h>

#define BLANKS " \t"

size_t fields_read(const char *text, double *numbers, size_t count)
{
    size_t found = 0;
    while (found < count) {
        text += strspn(text, BLANKS);
        if (!isdigit((unsigned char)*text))
            break;
        char *end;
        numbers[found++] = (double)strtoull(text, &end, 10);
        text = end;
    }
    for (size_t i = found; i < count; i++)
        numbers[i] = UNKNOWN;
    return found;
}

char *fields_next_word(char **text)
{
    char *word = *text + strspn(*text, BLANKS);
    char *end = word + strcspn(word, BLANKS "\n");
    *text = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

char *fields_unescape(char *text)
{
    char *out = text;
    for (const char *in = text; *in; in++) {
        const bool octal = in[0] == '\\' && in[1] >= '0' && in[1] <= '3' &&
                           strspn(in + 2, "01234567") >= 2 && strncmp(in + 1, "000", 3) != 0;
        *out++ = octal ? (char)((in[1] - '0') << 6 | (in[2] - '0') << 3 | (in[3] - '0')) : *in;
        in += octal ? 3 : 0;
    }
    *out = '\0';
    return text;
}
