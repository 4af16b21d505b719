// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/egress.h"

#include <fcntl.h>
#include <sys/wait.h>

#include "credentials/login_file.h"
#include "git/ancestry.h"
#include "proxy/tcp.h"
#include "proxy/upstream.h"
#include "rpc/call.h"
#include "rules/credentials.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

#define REPLY_SECONDS 10

/* Each proxy numbers its questions from 1, so the ids given out have the restart count on top. */
#define ID_BITS 48
#define ID_MASK ((1ULL << ID_BITS) - 1)

static int start_proxy(struct pinfold_egress *egress, struct pinfold_error *err);

/* Returns the proxy's wait status. */
static int kill_proxy(struct pinfold_egress *egress)
{
	int status = pinfold_proxy_process_reap(&egress->process);

	pinfold_channel_free(pinfold_take(egress->questions));
	pinfold_stream_clear(&egress->requests);
	return status;
}

static void on_unserved_client(evutil_socket_t listener, short what __maybe_unused,
			       void *data __maybe_unused)
{
	int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

	pinfold_closep(&client);
}

/* Every connection ends with the old proxy. @why is NULL if its wait status is to tell. */
static void restart_proxy(struct pinfold_egress *egress, const char *why)
{
	int status = kill_proxy(egress);
	struct pinfold_error err;

	if (why)
		pinfold_error_set(&err, "%s", why);
	else if (WIFSIGNALED(status))
		pinfold_error_set(&err, "%s", strsignal(WTERMSIG(status)));
	else
		pinfold_error_set(&err, "exit status %d", WEXITSTATUS(status));
	if (egress->restarts++ < PINFOLD_EGRESS_RESTARTS_MAX && !start_proxy(egress, &err))
		return;

	pinfold_warn("the proxy keeps failing (%s), so this run can no longer reach hosts by name",
		     err.text);
	egress->refusing = pinfold_must(event_new(egress->base, egress->listener,
						  EV_READ | EV_PERSIST, on_unserved_client, NULL));
	event_add(egress->refusing, NULL);
}

/* Takes over @header. Returns the new result, or NULL if the proxy is down or had to be replaced. */
static json_t *ask_proxy(struct pinfold_egress *egress, json_t *header)
{
	struct pinfold_message request __rpc_message = { .header = pinfold_must(header) };
	struct pinfold_message reply __rpc_message = {};
	struct pinfold_error err;

	if (!egress->process.pid)
		return NULL;
	pinfold_proxy_process_wake(&egress->process);
	if (!pinfold_rpc_call(&egress->requests, &request, &reply, &err))
		return pinfold_rpc_result(reply.header, &err);
	restart_proxy(egress, err.code == EAGAIN ? "it doesn't reply" : NULL);
	return NULL;
}

static void call(struct pinfold_egress *egress, json_t *header)
{
	json_decref(ask_proxy(egress, header));
}

static void settle(struct pinfold_egress *egress, const json_t *question)
{
	call(egress, json_pack("{s{sI so}}", "settle", "id", pinfold_json_integer(question, "id"),
			       "answers",
			       pinfold_ancestry_check(pinfold_json_integer(question, "pid"),
						      json_object_get(question, "commands"))));
}

static void on_message(struct pinfold_message *message, void *data)
{
	const json_t *body = json_object_get(message->header, "question");
	json_int_t id = pinfold_json_integer(body, "id");
	struct pinfold_egress *egress = data;
	const struct pinfold_proxy_question question = {
		.id = (uint64_t)egress->restarts << ID_BITS | id,
		.target = pinfold_json_string(body, "target"),
		.pid = pinfold_json_integer(body, "pid"),
		.exe = pinfold_json_string(body, "exe"),
	};

	if (json_object_get(message->header, "ancestry"))
		settle(egress, json_object_get(message->header, "ancestry"));
	else if (!body || !egress->ask)
		restart_proxy(egress, pinfold_json_string(message->header, "error"));
	else if (pinfold_json_integer(body, "generation") == egress->generation)
		egress->ask(egress->asker, &question);
	else /* The policy changed while the question was on its way, and may allow it now. */
		call(egress, json_pack("{s{sI}}", "retry", "id", id));
}

static void on_close(const struct pinfold_error *err __maybe_unused, void *egress)
{
	restart_proxy(egress, NULL);
}

static const struct pinfold_channel_ops ops = {
	.limits.header = PINFOLD_PROXY_HEADER_MAX,
	.on_message = on_message,
	.on_close = on_close,
};

/* The whole request must be in the socket before a client can wake the proxy. */
static void send_start(struct pinfold_egress *egress)
{
	json_auto_t *header = json_pack("{sO}", "start", egress->settings);
	struct pinfold_stream *stream = &egress->requests;
	bool sent;

	pinfold_stream_put(stream, &(struct pinfold_message){ .header = header });
	fcntl(stream->fd, F_SETFL, O_NONBLOCK);
	sent = !pinfold_stream_flush(stream);
	fcntl(stream->fd, F_SETFL, 0);
	if (sent)
		return;
	/* The rules don't fit in the socket, so the proxy has to read them now. */
	pinfold_proxy_process_wake(&egress->process);
	if (pinfold_stream_flush(stream))
		shutdown(egress->process.questions, SHUT_RDWR); /* leads to on_close() */
}

static int start_proxy(struct pinfold_egress *egress, struct pinfold_error *err)
{
	struct pinfold_proxy_process *process = &egress->process;
	const struct timeval timeout = { .tv_sec = REPLY_SECONDS };

	if (pinfold_proxy_process_fork(process, egress->program_fd, egress->listener, err))
		return -1;
	setsockopt(process->requests, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	setsockopt(process->requests, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
	egress->requests = (struct pinfold_stream){ process->requests, .limits = ops.limits };
	egress->questions = pinfold_channel_new(egress->base, process->questions, &ops, egress);
	egress->generation = 1;
	send_start(egress);
	return 0;
}

int pinfold_egress_open(struct pinfold_egress *egress, struct pinfold_error *err)
{
	struct pinfold_upstreams upstreams __cleanup(pinfold_upstreams_clear) = {};

	if (pinfold_upstreams_read(&upstreams, err))
		return -1;
	egress->program = PINFOLD_LIBEXECDIR "/" PINFOLD_PROXY_PROGRAM;
	egress->program_fd = -1;
	egress->listener = pinfold_tcp_listen(&egress->port, err);
	return egress->listener < 0 ? -1 : 0;
}

/* Sets *@json to a new object, even if it fails because a credential has no value. */
static int describe_policy(struct pinfold_egress *egress, const struct pinfold_policy *policy,
			   json_t **json, struct pinfold_error *err)
{
	*json = pinfold_proxy_policy_to_json(policy);
	if (!egress->lending)
		return 0;
	json_object_set(*json, "passed", egress->lending->passed);
	return json_object_set_new(*json, "credentials",
				   pinfold_lending_resolve(egress->lending, policy, err));
}

/* Has an authority made for those hosts of the @credentials that have none yet. */
static int certify(struct pinfold_egress *egress, const json_t *credentials,
		   struct pinfold_error *err)
{
	json_t *authorities = json_object_get(egress->settings, "authorities");
	struct pinfold_hosts hosts __cleanup(pinfold_hosts_release) = {};
	json_auto_t *names = pinfold_must(json_array()), *authority = NULL;

	for (size_t i = 0; i < json_array_size(credentials); i++)
		pinfold_credential_add_hosts(json_array_get(credentials, i), &hosts);
	for (size_t i = 0; i < hosts.count; i++)
		if (pinfold_strv_add_unique(&egress->certified, hosts.rules[i].host.name))
			json_array_append_new(names, json_string(hosts.rules[i].host.name));
	if (!json_array_size(names))
		return 0;
	authority = ask_proxy(egress, json_pack("{sO}", "certify", names));
	if (json_array_append(authorities, authority))
		return pinfold_error_set(err, "the proxy can't make a certificate for this run");
	return pinfold_trust_add_authority(&egress->lending->trust,
					   pinfold_json_string(authority, "certificate"), err);
}

int pinfold_egress_start(struct pinfold_egress *egress, struct event_base *base,
			 const struct pinfold_control_label *label,
			 const struct pinfold_policy *policy, struct pinfold_error *err)
{
	json_auto_t *json = NULL;

	if (describe_policy(egress, policy, &json, err))
		return -1;
	egress->program_fd = open(egress->program, O_PATH | O_CLOEXEC);
	if (egress->program_fd < 0)
		return pinfold_error_errno(err, "can't open %s", egress->program);
	egress->base = base;
	egress->settings =
		json_pack("{sI ss sI so sb sO s[] so*}", "label_id", (json_int_t)label->id,
			  "label_name", label->name, "cgroup_id", (json_int_t)label->cgroup_id,
			  "cgroup", pinfold_text_json(label->cgroup), "ask", !!egress->ask,
			  "policy", json, "authorities", "roots",
			  egress->lending ? pinfold_json_from_strv(&egress->lending->trust.roots) :
					    NULL);
	return start_proxy(egress, err) ?:
					  certify(egress, json_object_get(json, "credentials"), err);
}

void pinfold_egress_set_policy(struct pinfold_egress *egress, const struct pinfold_policy *policy)
{
	json_t *old = json_object_get(json_object_get(egress->settings, "policy"), "credentials");
	json_auto_t *json = NULL;
	struct pinfold_error err;

	if (describe_policy(egress, policy, &json, &err) ||
	    certify(egress, json_object_get(json, "credentials"), &err)) {
		pinfold_warn("the run's credentials stay as they were: %s", err.text);
		json_object_set(json, "credentials", old);
	}
	if (json_equal(json, json_object_get(egress->settings, "policy")))
		return;
	/* First, so that a proxy that replaces this one starts with the new policy. */
	json_object_set(egress->settings, "policy", json);
	egress->generation++;
	call(egress, json_pack("{sO}", "policy", json));
}

void pinfold_egress_resume(struct pinfold_egress *egress, uint64_t id, bool once,
			   const char *reason)
{
	if (id >> ID_BITS == egress->restarts)
		call(egress, json_pack("{s{sI sb ss}}", "resume", "id", (json_int_t)(id & ID_MASK),
				       "once", once, "reason", reason ?: ""));
}

void pinfold_egress_release(struct pinfold_egress *egress)
{
	const struct timeval patience = { .tv_sec = PINFOLD_RENEWAL_SECONDS + REPLY_SECONDS };
	struct pinfold_error closed;

	if (egress->process.pid) {
		/* It may still have a renewed login to save. */
		if (egress->certified.count)
			setsockopt(egress->requests.fd, SOL_SOCKET, SO_RCVTIMEO, &patience,
				   sizeof(patience));
		shutdown(egress->requests.fd, SHUT_WR);
		pinfold_stream_fill(&egress->requests, &closed);
		kill_proxy(egress);
	}
	if (egress->refusing)
		event_free(egress->refusing);
	if (egress->port) {
		pinfold_closep(&egress->listener);
		pinfold_closep(&egress->program_fd);
	}
	json_decref(egress->settings);
	pinfold_strv_clear(&egress->certified);
	*egress = (struct pinfold_egress){};
}
