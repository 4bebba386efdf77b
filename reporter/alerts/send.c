#include "config.h"

#include "reporter/alerts/send.h"

#include "common/clock.h"
#include "common/net/secret.h"
#include "reporter/render/buffer.h"

#include <curl/curl.h>
#include <unistd.h>

enum { MAX_REPLY_BYTES = 1 << 20 };

static size_t discard(char *data, size_t one, size_t size, void *context)
{
    (void)data;
    size_t *received = context;
    *received += size;
    return *received <= MAX_REPLY_BYTES ? one * size : 0;
}

/* libcurl's fuller message may quote the URL, so only the code's is used. */
static int perform(CURL *curl, struct errtext *err)
{
    size_t received = 0;
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &received);
    CURLcode code = curl_easy_perform(curl);
    /* The status has told by then whether the message arrived. */
    if (received > MAX_REPLY_BYTES)
        code = CURLE_OK;
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    if (code == CURLE_OK && status >= 200 && status < 300)
        return 0;
    if (code == CURLE_OK || status >= 400)
        return errtext_set(err, "the server answered %ld", status);
    if (code == CURLE_PEER_FAILED_VERIFICATION)
        return errtext_set(err, "the server's certificate is another host's, has expired, or is "
                                "from an authority that is not trusted; ca_file names one");
    if (code == CURLE_SSL_CACERT_BADFILE)
        return errtext_set(err, "ca_file cannot be read, or holds no certificate in PEM form");
    if (code == CURLE_USE_SSL_FAILED)
        return errtext_set(err, "the server does not offer STARTTLS");
    return errtext_set(err, "%s", curl_easy_strerror(code));
}

static void write_mail(FILE *out, const struct channel *channel, const cJSON *message)
{
    const double now = clock_read(CLOCK_REALTIME);
    struct tm parts;
    char date[40];
    strftime(date, sizeof(date), "%a, %d %b %Y %T +0000", gmtime_r(&(time_t){(time_t)now}, &parts));
    const char *domain = strrchr(channel->from, '@');
    fprintf(out, "Date: %s\r\nMessage-ID: <nomad.%.6f.%d%s>\r\nFrom: %s\r\nTo: ", date, now,
            (int)getpid(), domain ? domain : "@invalid", channel->from);
    for (size_t i = 0; i < channel->to_count; i++)
        fprintf(out, "%s%s", i ? ",\r\n " : "", channel->to[i].text);
    fprintf(out,
            "\r\nSubject: %s\r\nAuto-Submitted: auto-generated\r\nMIME-Version: 1.0\r\n"
            "Content-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: 8bit\r\n\r\n",
            json_get_text(message, "subject"));
    for (const char *at = json_get_text(message, "text"); *at; at++) {
        if (*at == '\n')
            fputc('\r', out);
        fputc(*at, out);
    }
}

static int send_mail(CURL *curl, const struct channel *channel, const cJSON *message,
                     struct errtext *err)
{
    char secret[SECRET_SIZE];
    if (channel->user) {
        const char *password = secret_read(secret, channel->password_file, err);
        if (!password)
            return -1;
        curl_easy_setopt(curl, CURLOPT_USERNAME, channel->user);
        curl_easy_setopt(curl, CURLOPT_PASSWORD, password);
    }
    struct buffer buffer;
    char *mail = NULL;
    if (buffer_open(&buffer)) {
        write_mail(buffer.out, channel, message);
        mail = buffer_close(&buffer);
    }
    FILE *in = mail ? fmemopen(mail, buffer.size, "r") : NULL;
    struct curl_slist *recipients = NULL;
    for (size_t i = 0; i < channel->to_count; i++)
        recipients = curl_slist_append(recipients, channel->to[i].text);
    curl_easy_setopt(curl, CURLOPT_URL, channel->url);
    curl_easy_setopt(curl, CURLOPT_USE_SSL,
                     (long)(channel->starttls ? CURLUSESSL_ALL : CURLUSESSL_NONE));
    curl_easy_setopt(curl, CURLOPT_MAIL_FROM, channel->from);
    curl_easy_setopt(curl, CURLOPT_MAIL_RCPT, recipients);
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_READDATA, in);
    const int result = in && recipients ? perform(curl, err) : errtext_set(err, "out of memory");
    if (in)
        fclose(in);
    curl_slist_free_all(recipients);
    free(mail);
    return result;
}

/* In Slack, <...> makes a link or calls a whole channel. */
static void write_for_slack(FILE *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("&<>", *text))
            fputs(*text == '&' ? "&amp;" : *text == '<' ? "&lt;" : "&gt;", out);
        else
            fputc(*text, out);
    }
}

static char *slack_body(const cJSON *message)
{
    struct buffer buffer;
    FILE *out = buffer_open(&buffer);
    if (!out)
        return NULL;
    write_for_slack(out, json_get_text(message, "subject"));
    fputc('\n', out);
    write_for_slack(out, json_get_text(message, "text"));
    char *text = buffer_close(&buffer);
    if (!text)
        return NULL;
    cJSON *payload = cJSON_CreateObject();
    json_add_text(payload, "text", text);
    cJSON_AddFalseToObject(payload, "mrkdwn");
    char *body = json_format(payload);
    cJSON_Delete(payload);
    free(text);
    return body;
}

static int post(CURL *curl, const struct channel *channel, const cJSON *message,
                struct errtext *err)
{
    char secret[SECRET_SIZE];
    const char *url = channel->url ? channel->url : secret_read(secret, channel->url_file, err);
    if (!url)
        return -1;
    if (!channel_takes_url(channel, url))
        return errtext_set(err, "%s must hold a URL that begins with https:// or http://",
                           channel->url_file);
    char *body = channel->kind == CHANNEL_SLACK ? slack_body(message) : json_format(message);
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, PACKAGE "/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    const int result = body && headers ? perform(curl, err) : errtext_set(err, "out of memory");
    curl_slist_free_all(headers);
    free(body);
    return result;
}

int send_message(const struct channel *channel, const cJSON *message, double timeout_seconds,
                 struct errtext *err)
{
    if (!json_get_text(message, "subject") || !json_get_text(message, "text"))
        return errtext_set(err, "out of memory");
    CURL *curl = curl_easy_init();
    if (!curl)
        return errtext_set(err, "libcurl cannot start");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(timeout_seconds * 1000));
    /* Or a mail server that has stalled would get two more minutes to answer QUIT. */
    curl_easy_setopt(curl, CURLOPT_SERVER_RESPONSE_TIMEOUT, (long)ceil(timeout_seconds));
    if (*channel->ca_file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, channel->ca_file);
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    }
    const int result = channel->kind == CHANNEL_EMAIL ? send_mail(curl, channel, message, err)
                                                      : post(curl, channel, message, err);
    curl_easy_cleanup(curl);
    return result;
}
