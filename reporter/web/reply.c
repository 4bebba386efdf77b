#include "config.h"

#include "common/net/digest.h"
#include "reporter/web/reply.h"

#include <isa-l/igzip_lib.h>
#include <stdarg.h>

#define POLICY                                                                                     \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "                    \
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

/* Less fits in one packet. */
enum { GZIP_FROM_BYTES = 1024 };
/* Less is not worth a place on the visitor's disk. */
enum { TAG_FROM_BYTES = 64 << 10 };

static bool accepts_gzip(const struct server_request *request)
{
    const char *list = server_header(request, "Accept-Encoding");
    const char *rest = list ? strcasestr(list, "gzip") : NULL;
    if (!rest)
        return false;
    rest += strlen("gzip");
    const char *weight = after_prefix(rest + strspn(rest, "; \t"), "q=");
    return !weight || strtod(weight, NULL) > 0;
}

/* Returns NULL unless that makes it smaller. */
static char *gzip(const char *body, size_t *size)
{
    struct {
        struct isal_zstream stream;
        uint8_t tables[ISAL_DEF_LVL2_DEFAULT];
    } *work = malloc(sizeof(*work));
    char *packed = malloc(*size);
    bool is_done = false;
    if (work && packed) {
        struct isal_zstream *stream = &work->stream;
        isal_deflate_stateless_init(stream);
        stream->gzip_flag = IGZIP_GZIP;
        stream->level = 2;
        stream->level_buf = work->tables;
        stream->level_buf_size = sizeof(work->tables);
        stream->end_of_stream = 1;
        stream->next_in = (uint8_t *)body;
        stream->next_out = (uint8_t *)packed;
        stream->avail_in = stream->avail_out = (uint32_t)*size;
        is_done = isal_deflate_stateless(stream) == COMP_OK;
        if (is_done)
            *size = stream->total_out;
    }
    free(work);
    if (!is_done)
        free(packed);
    return is_done ? packed : NULL;
}

static void send_body(struct server_request *request, unsigned status, const char *type,
                      const char *body, size_t size)
{
    char *packed = size >= GZIP_FROM_BYTES && accepts_gzip(request) ? gzip(body, &size) : NULL;
    server_reply(request, status, type, packed ? packed : body, size);
    if (packed)
        server_add_header(request, "Content-Encoding", "gzip");
    free(packed);
}

static void send_unless_known(struct server_request *request, const char *type, const char *body,
                              size_t size)
{
    char tag[48];
    snprintf(tag, sizeof(tag), "W/\"%.32s\"", digest_of(body, size).text);
    const char *known_tags = server_header(request, "If-None-Match");
    if (known_tags && strstr(known_tags, tag))
        server_reply(request, 304, type, "", 0);
    else
        send_body(request, 200, type, body, size);
    server_add_header(request, "ETag", tag);
}

void reply_send(struct server_request *request, unsigned status, const char *type, const char *body,
                size_t size, bool is_lasting)
{
    const bool is_tagged = !is_lasting && status == 200 && size >= TAG_FROM_BYTES;
    if (is_tagged)
        send_unless_known(request, type, body, size);
    else
        send_body(request, status, type, body, size);
    server_add_header(request, "Cache-Control",
                      is_lasting  ? "max-age=31536000, immutable"
                      : is_tagged ? "private, no-cache, must-revalidate"
                                  : "no-store");
    server_add_header(request, "Vary", is_lasting ? "Accept-Encoding" : "Accept-Encoding, Cookie");
    server_add_header(request, "Content-Security-Policy", POLICY);
    server_add_header(request, "Referrer-Policy", "no-referrer");
    server_add_header(request, "Cross-Origin-Opener-Policy", "same-origin");
    server_add_header(request, "Cross-Origin-Resource-Policy", "same-origin");
    if (status == 401)
        server_add_header(request, "WWW-Authenticate", "Munge");
    if (status == 202 || status == 429 || status == 503)
        server_add_header(request, "Retry-After", status == 202 ? "1" : "5");
}

void reply_json(struct server_request *request, unsigned status, cJSON *document)
{
    char *text = json_format(document);
    if (text)
        reply_send(request, status, REPLY_JSON, text, strlen(text), false);
    else
        server_refuse(request, 503, "out of memory");
    free(text);
    cJSON_Delete(document);
}

void reply_error(struct server_request *request, unsigned status, const char *format, ...)
{
    cJSON *document = cJSON_CreateObject();
    va_list args;
    va_start(args, format);
    cJSON_AddItemToObject(document, "error", json_sentence(format, args));
    va_end(args);
    reply_json(request, status, document);
}
