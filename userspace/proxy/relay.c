// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/relay.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "util/alloc.h"

#define PIPE_BYTES (256 << 10)
#define COPY_BYTES (32 << 10)

static int take_pipe(struct pinfold_pipes *pipes)
{
	unsigned int index = __builtin_ctz(~pipes->busy);

	if (index == pipes->made) {
		if (index == PINFOLD_PIPES_MAX || pipe2(pipes->ends[index], O_CLOEXEC | O_NONBLOCK))
			return -1;
		fcntl(pipes->ends[index][0], F_SETPIPE_SZ, PIPE_BYTES);
		pipes->made++;
	}
	pipes->busy |= 1U << index;
	return index;
}

void pinfold_pipes_release(struct pinfold_pipes *pipes)
{
	while (pipes->made--) {
		close(pipes->ends[pipes->made][0]);
		close(pipes->ends[pipes->made][1]);
	}
}

/* Empties the pipe first, since another flow will use it next. */
static void return_pipe(struct pinfold_flow *flow)
{
	struct pinfold_pipes *pipes = flow->relay->pipes;
	char waste[COPY_BYTES];

	if (flow->pipe < 0)
		return;
	while (flow->piped && read(pipes->ends[flow->pipe][0], waste, sizeof(waste)) > 0)
		continue;
	pipes->busy &= ~(1U << flow->pipe);
	flow->pipe = -1;
	flow->piped = 0;
}

static void stop_flow(struct pinfold_flow *flow)
{
	flow->ended = flow->done = true;
	return_pipe(flow);
	evbuffer_drain(flow->out, evbuffer_get_length(flow->out));
	if (flow->readable) {
		event_del(flow->readable);
		event_del(flow->writable);
	}
}

static void spend(struct pinfold_flow *flow, size_t bytes)
{
	if (flow->cleared != PINFOLD_FLOW_ALL)
		flow->cleared -= bytes;
}

static bool filter(struct pinfold_flow *flow)
{
	size_t waiting;

	while ((waiting = evbuffer_get_length(flow->in))) {
		if (flow->cleared) {
			spend(flow, evbuffer_remove_buffer(flow->in, flow->out,
							   MIN(waiting, flow->cleared)));
			continue;
		}
		if (!flow->relay->ops->filter(flow->relay, flow))
			return false;
		if (!flow->cleared && evbuffer_get_length(flow->in) == waiting)
			break;
	}
	return true;
}

static ssize_t receive(struct pinfold_flow *flow)
{
	struct pinfold_pipes *pipes = flow->relay->pipes;
	char data[COPY_BYTES];
	ssize_t got;

	if (flow->cleared)
		flow->pipe = take_pipe(pipes);
	if (flow->pipe >= 0) {
		got = splice(flow->from, NULL, pipes->ends[flow->pipe][1], NULL,
			     MIN(flow->cleared, PIPE_BYTES), SPLICE_F_NONBLOCK);
		if (got > 0) {
			flow->piped = got;
			spend(flow, got);
		}
		/* At TCP urgent data, splice() gives EAGAIN or 0. Only recv() gets past it. */
		if (got > 0 || (got < 0 && errno != EAGAIN))
			return got;
	}
	got = recv(flow->from, data, sizeof(data), 0);
	if (got > 0)
		evbuffer_add(flow->in, data, got);
	return got;
}

/* Nothing is read while something waits to be sent, so the pipe and @out are never both in use. */
static void send_on(struct pinfold_flow *flow)
{
	ssize_t sent = 0;

	if (flow->piped) {
		sent = splice(flow->relay->pipes->ends[flow->pipe][0], NULL, flow->to, NULL,
			      flow->piped, SPLICE_F_NONBLOCK);
		flow->piped -= MAX(sent, 0);
	} else if (evbuffer_get_length(flow->out)) {
		sent = evbuffer_write(flow->out, flow->to);
	}
	/* Keep the other direction open: the server may have sent an error before closing. */
	if (sent < 0 && errno != EAGAIN && errno != EINTR) {
		stop_flow(flow);
		return;
	}
	if (flow->piped || evbuffer_get_length(flow->out)) {
		event_del(flow->readable);
		event_add(flow->writable, NULL);
		return;
	}

	return_pipe(flow);
	if (flow->ended) {
		shutdown(flow->to, SHUT_WR);
		stop_flow(flow);
	} else {
		event_del(flow->writable);
		event_add(flow->readable, NULL);
	}
}

static void end_if_done(struct pinfold_relay *relay)
{
	if (relay->up.done && relay->down.done)
		relay->ops->ended(relay);
}

static void on_writable(int fd __maybe_unused, short what __maybe_unused, void *flow)
{
	send_on(flow);
	end_if_done(((struct pinfold_flow *)flow)->relay);
}

static void on_readable(int fd __maybe_unused, short what __maybe_unused, void *arg)
{
	struct pinfold_flow *flow = arg;
	struct pinfold_relay *relay = flow->relay;
	bool up = flow == &relay->up;
	ssize_t got = receive(flow);

	if (got > 0) {
		relay->answered |= !up;
	} else if (!got) {
		flow->ended = true;
	} else if (errno != EAGAIN && errno != EINTR) {
		flow->ended = true;
		stop_flow(up ? &relay->down : &relay->up);
	}

	if (got > 0 && ((up && !relay->ops->permit(relay)) || !filter(flow)))
		pinfold_relay_stop(relay);
	else
		send_on(flow);
	end_if_done(relay);
}

static void init_flow(struct pinfold_flow *flow, struct pinfold_relay *relay)
{
	flow->relay = relay;
	flow->pipe = -1;
	flow->in = pinfold_must(evbuffer_new());
	flow->out = pinfold_must(evbuffer_new());
}

void pinfold_relay_init(struct pinfold_relay *relay, struct pinfold_pipes *pipes)
{
	*relay = (struct pinfold_relay){ .pipes = pipes };
	init_flow(&relay->up, relay);
	init_flow(&relay->down, relay);
}

static void start_flow(struct pinfold_flow *flow, struct event_base *base, int from, int to)
{
	flow->from = from;
	flow->to = to;
	flow->readable =
		pinfold_must(event_new(base, from, EV_READ | EV_PERSIST, on_readable, flow));
	flow->writable =
		pinfold_must(event_new(base, to, EV_WRITE | EV_PERSIST, on_writable, flow));
	send_on(flow);
}

void pinfold_relay_start(struct pinfold_relay *relay, const struct pinfold_relay_ops *ops,
			 struct event_base *base, int client, int server)
{
	relay->ops = ops;
	if (filter(&relay->up) && filter(&relay->down)) {
		start_flow(&relay->up, base, client, server);
		start_flow(&relay->down, base, server, client);
	} else {
		pinfold_relay_stop(relay);
	}
	end_if_done(relay);
}

void pinfold_relay_stop(struct pinfold_relay *relay)
{
	stop_flow(&relay->up);
	stop_flow(&relay->down);
}

static void release_flow(struct pinfold_flow *flow)
{
	if (flow->readable) {
		event_free(flow->readable);
		event_free(flow->writable);
	}
	evbuffer_free(flow->in);
	evbuffer_free(flow->out);
}

void pinfold_relay_release(struct pinfold_relay *relay)
{
	pinfold_relay_stop(relay);
	release_flow(&relay->up);
	release_flow(&relay->down);
}
