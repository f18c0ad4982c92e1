#include "tests/support/teams.h"

#include <unistd.h>

void restart_with_token(int signal, const char *flags) {
    restart_daemon(signal, text_of("--token-file %s %s", write_file("token", "operator-secret"), flags));
}

const reply *send_as(const char *token, const char *method, const char *path, const char *body) {
    char *text = body ? (char *)text_of("%s", body) : NULL;
    for (char *quote = text; quote && (quote = strchr(quote, '\''));)
        *quote = '"';
    return send_request((request){method, path, text, .headers = {token}});
}

const char *make_token(const char *members) {
    const reply *r = assert_status(send_as(OPERATOR, "POST", "/v1/tokens", text_of("{%s}", members)), 201);
    return text_of("Authorization: Bearer %s", string_in(r, "token"));
}

const reply *await_as(const char *token, const char *path, const char *text) {
    for (int waited = 0;; waited += 10, usleep(10000)) {
        const reply *r = send_as(token, "GET", path, NULL);
        if (strstr(r->body, text))
            return r;
        require(waited < 60000, "%s never had '%s': %.600s", path, text, r->body);
    }
}
