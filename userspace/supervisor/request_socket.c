// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/request_socket.h"

#include <event2/listener.h>

#include "rpc/call.h"
#include "rpc/channel.h"
#include "util/alloc.h"

#define CLIENTS_MAX 16

struct client {
	struct pinfold_request_socket *server;
	struct pinfold_channel *channel; /* NULL if this entry is unused */
};

struct pinfold_request_socket {
	char *name;
	pinfold_request_socket_fn serve;
	void *data;
	struct evconnlistener *listener;
	struct client clients[CLIENTS_MAX];
};

static void on_close(const struct pinfold_error *err __maybe_unused, void *data)
{
	struct client *client = data;

	pinfold_channel_free(pinfold_take(client->channel));
}

static void on_message(struct pinfold_message *request, void *data)
{
	struct client *client = data;
	struct pinfold_error err;
	json_t *result;

	/* If the client was interrupted while the run was stopped, its user expects no change. */
	if (send(client->channel->stream.fd, "", 0, MSG_NOSIGNAL)) {
		on_close(NULL, client);
		return;
	}
	result = client->server->serve(request, client->server->data, &err);
	pinfold_channel_finish(client->channel, pinfold_reply_header(result, &err));
}

static const struct pinfold_channel_ops client_ops = {
	.limits = { .header = 1024, .data = PINFOLD_REQUEST_SOCKET_DATA_MAX },
	.silence_seconds = 30,
	.on_message = on_message,
	.on_close = on_close,
};

static void on_accept(struct evconnlistener *listener, evutil_socket_t fd,
		      struct sockaddr *address __maybe_unused, int length __maybe_unused,
		      void *data)
{
	struct pinfold_request_socket *server = data;
	struct client *client = server->clients;
	uid_t user = pinfold_rpc_user(fd);

	while (client < server->clients + CLIENTS_MAX && client->channel)
		client++;
	if (client == server->clients + CLIENTS_MAX || (user && user != geteuid())) {
		close(fd);
		return;
	}
	client->server = server;
	client->channel = pinfold_channel_new(evconnlistener_get_base(listener), fd, &client_ops,
					      client);
}

struct pinfold_request_socket *pinfold_request_socket_start(struct event_base *loop,
							    pinfold_request_socket_fn serve,
							    void *data, struct pinfold_error *err)
{
	struct pinfold_request_socket *server = pinfold_alloc(1, sizeof(*server));
	struct sockaddr_un address;

	server->serve = serve;
	server->data = data;
	/* The name is random, so that nobody else can bind it first. */
	server->name = pinfold_format(PINFOLD_REQUEST_SOCKET_PREFIX "%08x%08x", arc4random(),
				      arc4random());
	server->listener = evconnlistener_new_bind(loop, on_accept, server,
						   LEV_OPT_CLOSE_ON_FREE | LEV_OPT_CLOSE_ON_EXEC,
						   -1, (struct sockaddr *)&address,
						   pinfold_rpc_address(&address, server->name));
	if (server->listener)
		return server;
	pinfold_error_errno(err, "can't listen for changes to the policy");
	pinfold_request_socket_free(server);
	return NULL;
}

const char *pinfold_request_socket_name(const struct pinfold_request_socket *server)
{
	return server->name;
}

void pinfold_request_socket_free(struct pinfold_request_socket *server)
{
	for (size_t i = 0; i < CLIENTS_MAX; i++)
		pinfold_channel_free(server->clients[i].channel);
	if (server->listener)
		evconnlistener_free(server->listener);
	free(server->name);
	free(server);
}
