#include "server/http/connection.h"

#include <gnutls/gnutls.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

/* A run that ends sooner than this is simply answered, with no interim reply before it. */
static const double PROBE_AFTER_SECONDS = 0.5;
enum { KEEPALIVE_SECONDS = 5 };

static int socket_of(const ew_request *r) {
    return MHD_get_connection_info(r->connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static void send_interim_reply(const ew_request *r) {
    static const char reply[] = "HTTP/1.1 100 Continue\r\n\r\n";
    const union MHD_ConnectionInfo *tls = MHD_get_connection_info(r->connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);
    if (tls)
        gnutls_record_send(tls->tls_session, reply, sizeof reply - 1);
    else
        send(socket_of(r), reply, sizeof reply - 1, MSG_NOSIGNAL);
}

/* A client that has closed its socket looks just like one that has only finished sending, until it is sent something:
 * then it answers with a reset. Any HTTP/1.1 client must pass over an interim reply (RFC 9110, 15.2). For HTTP/1.0, and
 * for a client that leaves later, there are TCP's keepalives, which fail once its system has forgotten the socket. */
static void probe(ew_request *r) {
    int socket = socket_of(r);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &(int){KEEPALIVE_SECONDS}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &(int){KEEPALIVE_SECONDS}, sizeof(int));
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    if (!r->http_1_0 && !r->response)
        send_interim_reply(r);
}

static bool client_has_left(void *request) {
    ew_request *r = request;
    struct pollfd socket = {socket_of(r), POLLRDHUP | POLLOUT, 0};
    poll(&socket, 1, 0);
    if (socket.revents == (POLLRDHUP | POLLOUT) && ew_now() > r->started + PROBE_AFTER_SECONDS &&
        !atomic_exchange(&r->probed, true))
        probe(r);
    return socket.revents & (POLLERR | POLLHUP) || ew_token_has_lapsed(ew_caller(&r->task));
}

ew_waiter ew_waiter_of(ew_request *r, double seconds) {
    return (ew_waiter){seconds, client_has_left, r};
}

static pthread_mutex_t guarded_lock = PTHREAD_MUTEX_INITIALIZER;
static ew_request *guarded;

static void set_reset_on_close(const ew_request *r, bool reset) {
    setsockopt(socket_of(r), SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = reset}, sizeof(struct linger));
}

/* SO_LINGER is not enough while the process lives, for libmicrohttpd shuts a socket down before it closes it, and the
 * client takes that for the end. Connecting to AF_UNSPEC dissolves the connection at once: see connect(2). */
static void reset(const ew_request *r) {
    (void)connect(socket_of(r), &(struct sockaddr){.sa_family = AF_UNSPEC}, sizeof(struct sockaddr));
}

void ew_guard_reply(ew_request *r) {
    set_reset_on_close(r, true);
    r->guarded = true;
    pthread_mutex_lock(&guarded_lock);
    r->next_guarded = guarded;
    guarded = r;
    pthread_mutex_unlock(&guarded_lock);
}

void ew_end_guard(ew_request *r, bool whole) {
    if (!r->guarded)
        return;
    pthread_mutex_lock(&guarded_lock);
    ew_request **link = &guarded;
    while (*link != r)
        link = &(*link)->next_guarded;
    *link = r->next_guarded;
    pthread_mutex_unlock(&guarded_lock);
    if (whole)
        set_reset_on_close(r, false);
    else
        reset(r);
}

void ew_reset_guarded_replies(void) {
    pthread_mutex_lock(&guarded_lock);
    for (const ew_request *r = guarded; r; r = r->next_guarded)
        reset(r);
    pthread_mutex_unlock(&guarded_lock);
}
