// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/service.h"

#include "intercept/authority.h"
#include "intercept/contexts.h"
#include "intercept/vault.h"
#include "proxy/judge.h"
#include "proxy/proxy.h"
#include "rpc/channel.h"
#include "util/alloc.h"
#include "util/json.h"
#include "util/text.h"

struct service {
	struct event_base *base;
	struct pinfold_channel *requests, *questions;
	json_t *settings; /* from "start"; the judge and the proxy point into it */
	struct pinfold_policy policy;
	struct pinfold_upstreams upstreams;
	struct pinfold_vault vault;
	struct pinfold_tls_contexts tls;
	struct pinfold_judge judge;
	struct pinfold_proxy *proxy;
	int status;
};

/* Takes over @header. */
static void send_header(struct pinfold_channel *channel, json_t *header)
{
	pinfold_channel_send(channel, &(struct pinfold_message){ .header = header });
	json_decref(header);
}

static void ask(void *data, const struct pinfold_proxy_question *question)
{
	struct service *service = data;

	send_header(service->questions,
		    json_pack("{s{sI ss si so sI}}", "question", "id", (json_int_t)question->id,
			      "target", question->target, "pid", question->pid, "exe",
			      pinfold_text_json(question->exe ?: ""), "generation",
			      (json_int_t)service->judge.generation));
}

static void ask_ancestry(void *data, uint64_t id, pid_t pid, json_t *commands)
{
	struct service *service = data;

	send_header(service->questions, json_pack("{s{sI si sO}}", "ancestry", "id", (json_int_t)id,
						  "pid", pid, "commands", commands));
}

static int set_policy(struct service *service, json_t *json, struct pinfold_error *err)
{
	struct pinfold_policy policy = {};

	if (pinfold_proxy_policy_from_json(&policy, json, err)) {
		pinfold_policy_release(&policy);
		return -1;
	}
	pinfold_policy_release(&service->policy);
	service->policy = policy;
	pinfold_judge_set_policy(&service->judge, &service->policy);
	pinfold_vault_set(&service->vault, &service->policy, json_object_get(json, "credentials"),
			  json_object_get(json, "passed"));
	return 0;
}

static void read_roots(struct service *service)
{
	if (json_array_size(service->tls.authorities))
		pinfold_tls_contexts_read_roots(&service->tls,
						json_object_get(service->settings, "roots"));
}

static int start(struct service *service, json_t *settings, struct pinfold_error *err)
{
	const struct pinfold_proxy_config config = {
		.ops = &pinfold_judge_ops,
		.owner = &service->judge,
		.label_name = pinfold_json_string(settings, "label_name"),
		.cgroup_id = pinfold_json_integer(settings, "cgroup_id"),
		.upstreams = &service->upstreams,
		.vault = &service->vault,
		.tls = &service->tls,
		.timeout.tv_sec = PINFOLD_PROXY_TIMEOUT_SECONDS,
	};

	service->settings = json_incref(settings);
	service->judge = (struct pinfold_judge){
		.kernel = pinfold_kernel_open(err),
		.label_id = pinfold_json_integer(settings, "label_id"),
		.cgroup = pinfold_json_string(settings, "cgroup"),
		.ask = json_is_true(json_object_get(settings, "ask")) ? ask : NULL,
		.ask_ancestry = ask_ancestry,
		.asker = service,
	};
	service->tls.authorities = json_object_get(settings, "authorities");
	read_roots(service);
	if (!service->judge.kernel || pinfold_upstreams_read(&service->upstreams, err) ||
	    set_policy(service, json_object_get(settings, "policy"), err))
		return -1;
	service->proxy = pinfold_proxy_start(service->base, PINFOLD_PROXY_FD_LISTENER, &config,
					     err);
	return service->proxy ? 0 : -1;
}

static int carry_out(struct service *service, json_t *request, struct pinfold_error *err)
{
	json_t *policy = json_object_get(request, "policy");
	json_t *names = json_object_get(request, "certify"), *answers, *result = json_true();
	const char *reason;
	json_int_t id;
	int once;

	if (policy) {
		if (set_policy(service, policy, err))
			return -1;
		pinfold_proxy_review(service->proxy);
	} else if (!json_unpack(request, "{s{sI sb ss}}", "resume", "id", &id, "once", &once,
				"reason", &reason)) {
		pinfold_judge_resume(&service->judge, id, once, reason);
	} else if (!json_unpack(request, "{s{sI}}", "retry", "id", &id)) {
		pinfold_judge_retry(&service->judge, id);
	} else if (!json_unpack(request, "{s{sI so}}", "settle", "id", &id, "answers", &answers)) {
		pinfold_proxy_settle(service->proxy, id, answers);
	} else if (names) {
		result = pinfold_authority_make(names);
		if (json_array_append(service->tls.authorities, result))
			return pinfold_error_set(err, "OpenSSL can't make a certificate");
		read_roots(service);
	} else {
		return pinfold_error_set(err, "a request is malformed");
	}
	send_header(service->requests, pinfold_reply_header(result, NULL));
	return 0;
}

/* After any failure the proxy exits, so that it never goes on with rules that are out of date. */
static void on_request(struct pinfold_message *request, void *data)
{
	struct service *service = data;
	struct pinfold_error err;

	if (service->proxy ? carry_out(service, request->header, &err) :
			     start(service, json_object_get(request->header, "start"), &err)) {
		send_header(service->questions,
			    json_pack("{so}", "error", pinfold_text_json(err.text)));
		service->status = EXIT_FAILURE;
		event_base_loopbreak(service->base);
	}
}

static void on_close(const struct pinfold_error *err __maybe_unused, void *data)
{
	event_base_loopbreak(((struct service *)data)->base);
}

static const struct pinfold_channel_ops ops = {
	.limits.header = PINFOLD_PROXY_HEADER_MAX,
	.on_message = on_request,
	.on_close = on_close,
};

int pinfold_proxy_serve(void)
{
	struct service service = { .base = pinfold_must(event_base_new()) };

	service.requests = pinfold_channel_new(service.base, PINFOLD_PROXY_FD_REQUESTS, &ops,
					       &service);
	service.questions = pinfold_channel_new(service.base, PINFOLD_PROXY_FD_QUESTIONS, &ops,
						&service);
	pinfold_channel_read(service.questions, false);
	event_base_dispatch(service.base);
	/* The server has spent the old refresh token, so the new one must be saved. */
	while (service.vault.renewals)
		event_base_loop(service.base, EVLOOP_ONCE);

	/* This makes the last records. The supervisor takes the closing of @requests as their end. */
	pinfold_proxy_free(service.proxy);
	pinfold_channel_free(service.requests);
	pinfold_channel_free(service.questions);
	pinfold_judge_release(&service.judge);
	pinfold_kernel_closep(&service.judge.kernel);
	pinfold_vault_clear(&service.vault);
	pinfold_tls_contexts_clear(&service.tls);
	pinfold_upstreams_clear(&service.upstreams);
	pinfold_policy_release(&service.policy);
	json_decref(service.settings);
	event_base_free(service.base);
	return service.status;
}
