#include "config.h"

#include "reporter/client/transcript.h"

#include "common/base.h"
#include "reporter/web/routes.h"

#include <stdint.h>
#include <unistd.h>

enum { FORMAT = 1, MAX_PRINTED_MIB = 12 };

static struct {
    FILE *real_output, *real_errors;
    cJSON *pieces;
    const char *stream; /* of the piece that is being written */
    FILE *piece;
    char *text;
    size_t size, total;
} recording;

static char *format_answer(cJSON *pieces, int exit_status)
{
    cJSON *answer = cJSON_CreateObject();
    json_add_figure(answer, "format", FORMAT);
    json_add_text(answer, "version", PACKAGE_VERSION);
    json_add_figure(answer, "exit_status", exit_status);
    char *text =
        cJSON_AddItemToObject(answer, "pieces", pieces) ? cJSON_PrintUnformatted(answer) : NULL;
    cJSON_Delete(answer);
    return text;
}

/* It may be called from within a stream, so exit() could not flush that. */
static _Noreturn void give_up(void)
{
    char message[128];
    snprintf(message, sizeof(message),
             "nomad: the server sends up to %d MiB, and this is more; ask for less, such as with "
             "--from or --limit\n",
             MAX_PRINTED_MIB);
    cJSON *pieces = cJSON_CreateArray();
    json_add_text(json_append_object(pieces), "stderr", message);
    const char *text = format_answer(pieces, EXIT_FAILURE);
    _exit(text && dprintf(STDOUT_FILENO, "%s\n", text) > 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void end_piece(void)
{
    if (!recording.piece)
        return;
    if (fclose(recording.piece) != 0 ||
        !cJSON_AddStringToObject(json_append_object(recording.pieces), recording.stream,
                                 recording.text))
        give_up();
    free(recording.text);
    recording.piece = NULL;
}

static ssize_t record(void *stream, const char *text, size_t size)
{
    if (!same(stream, recording.stream)) {
        end_piece();
        recording.stream = stream;
        recording.piece = open_memstream(&recording.text, &recording.size);
    }
    recording.total += size;
    if (recording.total > MAX_PRINTED_MIB << 20 || !recording.piece ||
        fwrite(text, 1, size, recording.piece) != size)
        give_up();
    return (ssize_t)size;
}

int transcript_begin(void)
{
    const cookie_io_functions_t recorder = {.write = record};
    FILE *output = fopencookie("stdout", "w", recorder);
    FILE *errors = fopencookie("stderr", "w", recorder);
    recording.pieces = cJSON_CreateArray();
    if (!output || !errors || !recording.pieces)
        return -1;
    /* As on a terminal. */
    setlinebuf(output);
    setbuf(errors, NULL);
    recording.real_output = stdout;
    recording.real_errors = stderr;
    stdout = output;
    stderr = errors;
    return 0;
}

static void stop_recording(void)
{
    fclose(stdout);
    fclose(stderr);
    stdout = recording.real_output;
    stderr = recording.real_errors;
    end_piece();
}

void transcript_abandon(void)
{
    stop_recording();
    for (const cJSON *piece = recording.pieces->child; piece; piece = piece->next) {
        if (json_get_text(piece, "stderr"))
            fputs(json_get_text(piece, "stderr"), stderr);
    }
    cJSON_Delete(recording.pieces);
}

void transcript_end(int exit_status)
{
    stop_recording();
    char *text = format_answer(recording.pieces, exit_status);
    if (!text || strlen(text) >= ROUTES_MAX_ANSWER_MIB << 20)
        give_up();
    puts(text);
    free(text);
}

cJSON *transcript_parse(const char *text, struct errtext *err)
{
    cJSON *transcript = cJSON_Parse(text);
    const double format = json_get_figure(transcript, "format");
    const double status = json_get_figure(transcript, "exit_status");
    if (format == FORMAT && cJSON_IsArray(json_get(transcript, "pieces")) && status >= 0 &&
        status <= UINT8_MAX)
        return transcript;
    const char *version = json_get_text(transcript, "version");
    if (format > FORMAT && version)
        errtext_set(err,
                    "is version %.20s, too new for this " PACKAGE_STRING
                    "; ask an admin to update this host",
                    version);
    else
        errtext_set(err, "gave an answer that " PACKAGE_STRING " cannot read");
    cJSON_Delete(transcript);
    return NULL;
}

int transcript_exit_status(const cJSON *transcript)
{
    return (int)json_get_figure(transcript, "exit_status");
}

int transcript_replay(const cJSON *transcript, FILE *output, FILE *errors)
{
    for (const cJSON *piece = json_first(transcript, "pieces"); piece; piece = piece->next) {
        if (json_get_text(piece, "stdout"))
            fputs(json_get_text(piece, "stdout"), output);
        if (json_get_text(piece, "stderr") && errors) {
            fflush(output);
            fputs(json_get_text(piece, "stderr"), errors);
        }
    }
    return transcript_exit_status(transcript);
}

cJSON *transcript_document(const cJSON *transcript, FILE *errors)
{
    char *text = NULL;
    size_t size;
    FILE *output = open_memstream(&text, &size);
    if (!output)
        return NULL;
    const int status = transcript_replay(transcript, output, errors);
    cJSON *document = fclose(output) == 0 && status == EXIT_SUCCESS ? cJSON_Parse(text) : NULL;
    free(text);
    return document;
}
