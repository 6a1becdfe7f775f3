#include "harness/bench/worker/peer_socket.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

enum word { NO_WORD, TOOK_PAGE, HAS_SET_UP, RAN_BATCH };

static void say(const struct peer_socket *baton, enum word word) {
    if (baton->fd)
        send(baton->fd, &(unsigned char){word}, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
}

/* The driver has given the socket a time limit. */
static enum word hear(const struct peer_socket *baton) {
    unsigned char word;
    return baton->fd && TEMP_FAILURE_RETRY(recv(baton->fd, &word, 1, 0)) == 1 ? word : NO_WORD;
}

void percycle_peer_begin_set_up(struct peer_socket *baton, bool leads) {
    baton->is_other_setting_up = leads || hear(baton) == TOOK_PAGE;
}

void percycle_peer_took_page(struct peer_socket *baton) {
    if (!baton->fd || !baton->is_other_setting_up)
        return;
    say(baton, TOOK_PAGE);
    baton->is_other_setting_up = hear(baton) == TOOK_PAGE;
}

void percycle_peer_end_set_up(const struct peer_socket *baton) {
    say(baton, HAS_SET_UP);
}

bool percycle_peer_await_turn(const struct peer_socket *baton) {
    enum word word;
    while ((word = hear(baton)) != RAN_BATCH && word != NO_WORD)
        continue;
    return word == RAN_BATCH;
}

void percycle_peer_pass_turn(const struct peer_socket *baton) {
    say(baton, RAN_BATCH);
}
