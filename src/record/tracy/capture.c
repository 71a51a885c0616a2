#include "record/tracy/capture.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "os/clock.h"
#include "record/tracy/environment.h"
#include "wire/session.h"

/* A client looks at its queues every 10 ms, so one that has been quiet this long had nothing. */
#define QUIET (2 * LC_SECOND)
#define LONGEST_ANSWER (5 * LC_SECOND)

enum { PAUSE_MS = 20, MOST_QUEUED_EVENTS = 1 << 21, READING = 64 << 10 };

struct lc_tracy_capture {
    struct addrinfo *address; /* NULL for a client that was running, as is the next */
    lc_tracy_settings *shared;
    uint16_t port;
    lc_tracy_link link;
    lc_tracy_clock clock;
    lc_tracy_welcome captured; /* the last */
    uint32_t unknown_version, captured_count;
    lc_tracy_reception refusal;
    pthread_t thread;
    bool has_thread;
    _Atomic int64_t stopped_at;
    atomic_bool is_over;

    pthread_mutex_t lock;
    LC_ARRAY(lc_tracy_batch) batches;
    size_t taken;
    atomic_size_t queued_events;
};

static lc_tracy_capture *new_capture(int64_t origin) {
    lc_tracy_capture *capture = lc_alloc(1, sizeof *capture);
    capture->clock = lc_tracy_clock_start(origin);
    capture->refusal = LC_TRACY_ABSENT;
    pthread_mutex_init(&capture->lock, NULL);
    return capture;
}

lc_tracy_capture *lc_tracy_capture_for_command(lc_tracy_settings *shared, int64_t origin, const char *switches,
                                               lc_error *error) {
    uint16_t port = lc_tracy_set_environment(switches, error);
    char text[32];
    (void)snprintf(text, sizeof text, "127.0.0.1:%d", port);
    struct addrinfo *address = port ? lc_tracy_find_address(text, error) : NULL;
    if (!address) return NULL;
    lc_tracy_capture *capture = new_capture(origin);
    capture->address = address;
    capture->port = port;
    capture->shared = shared;
    shared->wanted = true;
    return capture;
}

lc_tracy_capture *lc_tracy_capture_of(const lc_tracy_link *link) {
    lc_tracy_capture *capture = new_capture(0);
    capture->link = *link;
    return capture;
}

static void hand_over(lc_tracy_capture *capture, lc_tracy_batch batch) {
    batch.scale = lc_tracy_clock_read(&capture->clock);
    batch.arrived_at = lc_now();
    capture->queued_events += batch.events.count;
    pthread_mutex_lock(&capture->lock);
    LC_PUSH(capture->batches, batch);
    pthread_mutex_unlock(&capture->lock);
}

static void send_questions(int socket, lc_buffer *questions) {
    ssize_t sent = questions->count ? send(socket, questions->items, questions->count, MSG_NOSIGNAL) : 0;
    if (sent <= 0) return;
    questions->count -= (size_t)sent;
    memmove(questions->items, questions->items + sent, questions->count);
}

/* Returns the bytes that came, or -1 if the client has gone. While the builder is behind, the client keeps them. */
static ssize_t exchange(lc_tracy_capture *capture, lc_tracy_stream *stream, bool is_behind) {
    lc_buffer *questions = &stream->names.questions;
    struct pollfd wanted = {is_behind ? -1 : capture->link.socket, questions->count ? POLLIN | POLLOUT : POLLIN, 0};
    if (poll(&wanted, 1, PAUSE_MS) <= 0) return 0;
    char bytes[READING];
    ssize_t got = recv(wanted.fd, bytes, sizeof bytes, 0);
    if (got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR)) return -1;
    if (got > 0) lc_tracy_stream_add(stream, bytes, (size_t)got);
    send_questions(wanted.fd, questions);
    return LC_MAX(got, 0);
}

/* What our program sent before it was killed is still in the socket. */
static bool wants_no_more(const lc_tracy_capture *capture) {
    return capture->stopped_at && (!capture->address || lc_now() - capture->stopped_at > LC_SECOND);
}

/* Returns how much of the profile's time is known to have had no events. */
static int64_t quiet_until(const lc_tracy_capture *capture, const lc_tracy_stream *stream, int64_t heard_at) {
    bool is_quiet = lc_now() - heard_at > QUIET && stream->caught_up && !lc_tracy_stream_holds_events(stream);
    return is_quiet && capture->address ? lc_now() - QUIET - capture->clock.origin : 0;
}

static void follow_client(lc_tracy_capture *capture) {
    capture->captured = capture->link.welcome;
    capture->captured_count++;
    if (capture->shared) {
        capture->shared->captured = (uint32_t)capture->captured.pid;
        lc_announce_change(&capture->shared->captured);
    }
    setsockopt(capture->link.socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    lc_tracy_clock_meet(&capture->clock, &capture->captured, capture->address);
    lc_tracy_stream *stream = lc_tracy_stream_new(&capture->captured);
    lc_tracy_batch news = {.stream = stream, .is_ours = capture->address};
    hand_over(capture, news);
    for (int64_t heard_at = lc_now(), over_at = 0; !stream->is_broken;) {
        stream->is_over |= wants_no_more(capture);
        if (!over_at && stream->is_over) over_at = lc_now();
        if (over_at && (!stream->names.unanswered || lc_now() - over_at > LONGEST_ANSWER)) break;
        bool is_behind = capture->queued_events > MOST_QUEUED_EVENTS && !capture->stopped_at && !over_at;
        ssize_t got = exchange(capture, stream, is_behind);
        if (got < 0) break;
        if (got || is_behind) heard_at = lc_now();
        news.events = lc_tracy_stream_take(stream, false);
        news.quiet_until = quiet_until(capture, stream, heard_at);
        if (news.events.count || news.quiet_until) hand_over(capture, news);
    }
    lc_tracy_ask_to_end(&stream->names);
    send_questions(capture->link.socket, &stream->names.questions);
    close(capture->link.socket);
    news.events = lc_tracy_stream_take(stream, true);
    news.is_last = true;
    hand_over(capture, news);
}

/* It may be waiting for a connection before it starts or exits, so it gets one, for long enough to notice. */
static void dismiss_client(const lc_tracy_capture *capture) {
    for (int i = 0; i < 10 && !capture->stopped_at; i++) poll(NULL, 0, PAUSE_MS);
    close(capture->link.socket);
}

/* A client that keeps nothing between connections comes back after its capture has failed. */
static void look_for_client(lc_tracy_capture *capture) {
    const lc_tracy_welcome *welcome = &capture->link.welcome;
    lc_tracy_reception reception = lc_tracy_connect(capture->address, &capture->link);
    if (reception == LC_TRACY_OTHER_PROTOCOL &&
        lc_tracy_connect_blindly(capture->address, &capture->link) == LC_TRACY_WELCOMED) {
        capture->unknown_version = welcome->version;
        dismiss_client(capture);
    } else if (reception != LC_TRACY_WELCOMED) {
        if (reception != LC_TRACY_ABSENT && capture->refusal != LC_TRACY_OTHER_PROTOCOL) capture->refusal = reception;
    } else if (welcome->pid == capture->captured.pid && welcome->started == capture->captured.started) {
        dismiss_client(capture);
    } else {
        follow_client(capture);
    }
}

static void *run(void *argument) {
    lc_tracy_capture *capture = argument;
    if (!capture->address) follow_client(capture);
    while (capture->address && !capture->stopped_at) {
        look_for_client(capture);
        if (!capture->stopped_at) poll(NULL, 0, PAUSE_MS);
    }
    capture->is_over = true;
    return NULL;
}

bool lc_tracy_capture_start(lc_tracy_capture *capture) {
    capture->has_thread = pthread_create(&capture->thread, NULL, run, capture) == 0;
    if (!capture->has_thread) capture->is_over = true;
    return capture->has_thread;
}

bool lc_tracy_capture_is_over(const lc_tracy_capture *capture) {
    return capture->is_over;
}

void lc_tracy_capture_stop(lc_tracy_capture *capture) {
    capture->stopped_at = lc_now();
    if (capture->has_thread) pthread_join(capture->thread, NULL);
}

bool lc_tracy_capture_take(lc_tracy_capture *capture, int64_t before, lc_tracy_batch *batch) {
    pthread_mutex_lock(&capture->lock);
    bool is_due = capture->taken < capture->batches.count && capture->batches.items[capture->taken].arrived_at < before;
    if (is_due) {
        *batch = capture->batches.items[capture->taken++];
        capture->queued_events -= batch->events.count;
    } else if (capture->taken) {
        capture->batches.count -= capture->taken;
        memmove(capture->batches.items, capture->batches.items + capture->taken,
                capture->batches.count * sizeof *batch);
        capture->taken = 0;
    }
    pthread_mutex_unlock(&capture->lock);
    return is_due;
}

void lc_tracy_capture_note(const lc_tracy_capture *capture, lc_profile *profile) {
    uint32_t started = capture->shared ? capture->shared->started : 0;
    if (capture->unknown_version)
        lc_profile_add_note(profile, "A Tracy client was not captured: its protocol is %u, and linecost supports %s.",
                            capture->unknown_version, LC_TRACY_SUPPORTED);
    else if (started > capture->captured_count)
        lc_profile_add_note(profile,
                            "%u of %u Tracy clients could not be captured. linecost takes one at a time, on port %d of "
                            "its own network.",
                            started - capture->captured_count, started, capture->port);
    else if (!capture->captured.version)
        lc_profile_add_note(profile, "Port %d %s.", capture->port, lc_tracy_explain(capture->refusal));
}

void lc_tracy_capture_free(lc_tracy_capture *capture) {
    if (capture->address) freeaddrinfo(capture->address);
    LC_ARRAY_FREE(capture->batches);
    free(capture);
}
