#include "harness/bench/worker/peer_socket.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum peer_event { NO_EVENT, TOOK_PAGE, HAS_SET_UP, RAN_BATCH };

static void send_event(const struct peer_socket *peer, enum peer_event event) {
    if (peer->fd)
        send(peer->fd, &(unsigned char){event}, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

static enum peer_event receive_event(const struct peer_socket *peer) {
    unsigned char event;
    return peer->fd && TEMP_FAILURE_RETRY(recv(peer->fd, &event, 1, 0)) == 1 ? event : NO_EVENT;
}

void percycle_peer_begin_set_up(struct peer_socket *peer, bool goes_first) {
    peer->is_peer_setting_up = goes_first || receive_event(peer) == TOOK_PAGE;
}

void percycle_peer_took_page(struct peer_socket *peer) {
    if (!peer->fd || !peer->is_peer_setting_up)
        return;
    send_event(peer, TOOK_PAGE);
    peer->is_peer_setting_up = receive_event(peer) == TOOK_PAGE;
}

void percycle_peer_end_set_up(const struct peer_socket *peer) {
    send_event(peer, HAS_SET_UP);
}

bool percycle_peer_await_turn(const struct peer_socket *peer) {
    enum peer_event event;
    while ((event = receive_event(peer)) != RAN_BATCH && event != NO_EVENT)
        continue;
    return event == RAN_BATCH;
}

void percycle_peer_pass_turn(const struct peer_socket *peer) {
    send_event(peer, RAN_BATCH);
}
