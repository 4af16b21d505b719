// SPDX-License-Identifier: GPL-2.0-only
/* The HTTP on a connection to a credential's host. The test plays client and server, in buffers. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sys/stat.h>

#include "credentials/login_file.h"
#include "credentials/placeholder.h"
#include "intercept/exchange.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/json.h"
#include "util/text.h"

#define REAL "ghp_0123456789abcdefghijREAL"
#define HOST "Host: a.test\r\n"
#define OWN HOST "Authorization: Bearer @\r\n"
#define OK "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"
#define NONE "0000000000000000000000000000000000000000"
#define ONE "1111111111111111111111111111111111111111"
#define TWO "2222222222222222222222222222222222222222"

static struct world {
	struct pinfold_policy policy;
	struct pinfold_vault vault;
	struct pinfold_host host;
	struct pinfold_exchange exchange;
	struct pinfold_strv texts;
	json_t *record, *asked;
	bool retried;
} w;

static const char *keep(char *text)
{
	pinfold_strv_take(&w.texts, text);
	return text;
}

#define format(...) keep(pinfold_format(__VA_ARGS__))
#define assert_has(text, part) assert_string_equal(found_in(text, part), part)

/* Returns the whole @text if it lacks @part, for the message. */
static const char *found_in(const char *text, const char *part)
{
	return strstr(text, part) ? part : text;
}

static void record(void *owner __maybe_unused, json_t *fields, bool allowed)
{
	json_decref(w.record);
	w.record = json_copy(fields);
	json_object_set(w.record, "allowed", json_boolean(allowed));
}

static void ask(void *owner __maybe_unused, json_t *commands)
{
	w.asked = commands;
}

static void retry(void *owner __maybe_unused)
{
	w.retried = true;
}

static const struct pinfold_exchange_ops ops = { record, ask, retry };

static void disconnect(void)
{
	if (!w.exchange.ops)
		return;
	pinfold_exchange_clear(&w.exchange);
	evbuffer_free(w.exchange.from_client);
	evbuffer_free(w.exchange.to_server);
	evbuffer_free(w.exchange.from_server);
	evbuffer_free(w.exchange.to_client);
}

static void reconnect(void)
{
	disconnect();
	w.exchange = (struct pinfold_exchange){
		{ &w.vault, &w.host, 443 },    &ops,
		.from_client = evbuffer_new(), .to_server = evbuffer_new(),
		.from_server = evbuffer_new(), .to_client = evbuffer_new()
	};
}

static json_t *parse(const char *text)
{
	char *copy __free = pinfold_strdup(text);

	for (char *at = copy; (at = strchr(at, '\''));)
		*at = '"';
	return pinfold_must(json_loads(copy, 0, NULL));
}

/* @more is JSON with single quotes, and adds to the usual credential. */
static void lend(const char *more)
{
	json_auto_t *all = parse("[{'name': 'own', 'env': 'T', 'hosts': ['a.test'], 'value': '" REAL
				 "'}]");
	json_auto_t *passed = parse("['passed-on-purpose']");

	json_object_update_new(json_array_get(all, 0), parse(more));
	pinfold_vault_set(&w.vault, &w.policy, all, passed);
	reconnect();
}

static int set_up(void **state __maybe_unused)
{
	w = (struct world){};
	pinfold_host_parse(&w.host, "a.test");
	pinfold_hosts_add(&w.policy.hosts, "model", "a.test");
	w.policy.hosts.rules->model = true;
	lend("{}");
	return 0;
}

static int tear_down(void **state __maybe_unused)
{
	disconnect();
	assert_int_equal(w.vault.gathered + w.vault.renewals, 0);
	pinfold_vault_clear(&w.vault);
	pinfold_policy_release(&w.policy);
	pinfold_strv_clear(&w.texts);
	json_decref(w.record);
	return 0;
}

static const char *take(struct evbuffer *buffer)
{
	size_t size = evbuffer_get_length(buffer);
	char *text = pinfold_alloc(size + 1, 1);

	evbuffer_remove(buffer, text, size);
	return keep(text);
}

static const char *placeholder(void)
{
	return keep(pinfold_placeholder_make("T", REAL));
}

/* Returns what the server gets. " @" stands for a space and the placeholder, and \1 for a NUL. */
static const char *client(const char *text)
{
	for (const char *at = text; *at; at++) {
		if (*at == '@' && at > text && at[-1] == ' ')
			evbuffer_add_printf(w.exchange.from_client, "%s", placeholder());
		else
			evbuffer_add(w.exchange.from_client, *at == '\1' ? "" : at, 1);
	}
	pinfold_exchange_step(&w.exchange);
	return take(w.exchange.to_server);
}

/* Returns what the client gets. */
static const char *server(const char *text)
{
	evbuffer_add(w.exchange.from_server, text, strlen(text));
	pinfold_exchange_step(&w.exchange);
	return take(w.exchange.to_client);
}

static const char *answer(const char *body)
{
	return server(format("HTTP/1.1 200 OK\r\nContent-Length: %zu\r\n\r\n%s", strlen(body),
			     body));
}

static const char *post(const char *path, const char *type, const char *body)
{
	reconnect();
	return client(format("POST %s HTTP/1.1\r\n" OWN
			     "Content-Type: %s\r\nContent-Length: %zu\r\n\r\n%s",
			     path, type, strlen(body), body));
}

static const char *post_json(const char *path, const char *body)
{
	json_auto_t *json = parse(body);

	return post(path, "application/json", keep(json_dumps(json, 0)));
}

static void assert_refused(const char *sent, const char *rule, const char *what)
{
	if (*sent || json_is_true(json_object_get(w.record, "allowed")) ||
	    strcmp(pinfold_json_string(w.record, "rule"), rule))
		fail_msg("%s: %s", what, keep(json_dumps(w.record, 0)));
	assert_has(take(w.exchange.to_client), "Pinfold");
	assert_int_equal(w.exchange.stage, PINFOLD_STAGE_CLOSING);
}

static void refuses(const char *request, const char *rule)
{
	reconnect();
	assert_refused(client(request), rule, request);
}

static void placeholders_keep_the_shape_and_nothing_else(void **state __maybe_unused)
{
	static const char *const cases[][2] = {
		{ "sk-ant-api03-", "AbCdEf_0123456789-xyzXYZ" },
		{ "ghp_", "0123456789abcdefghijKLMN" },
		{ "eyJhIjoxfQ.eyJiIjoyfQ.", "c2lnbmF0dXJl" },
		{ "", "correct-horse-battery" },
		{ "", "0123456789abcdef" },
		{ "", "123456789012" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *secret = format("%s%s", cases[i][0], cases[i][1]);
		const char *made = keep(pinfold_placeholder_make("T", secret));

		assert_int_equal(strlen(made), strlen(secret));
		assert_true(pinfold_text_starts(made, cases[i][0]));
		assert_null(strstr(made, format("%.4s", cases[i][1])));
		assert_int_equal(pinfold_text_consists_of(made, "0123456789abcdef"),
				 pinfold_text_consists_of(secret, "0123456789abcdef"));
		assert_true(pinfold_placeholder_is("T", made));
		assert_false(pinfold_placeholder_is("U", made));
		assert_false(pinfold_placeholder_is("T", secret));
	}
}

static void swaps_in_the_named_header_alone(void **state __maybe_unused)
{
	const char *sent = client(format("POST /a?key=%s HTTP/1.1\r\n" OWN
					 "User-Agent: @\r\nX-Api-Key: @\r\n"
					 "Accept-Encoding: gzip\r\nContent-Length: 29\r\n\r\n @",
					 placeholder()));

	assert_string_equal(sent, format("POST /a?key=%1$s HTTP/1.1\r\n" HOST
					 "Accept-Encoding: identity\r\n"
					 "Authorization: Bearer " REAL
					 "\r\nUser-Agent: %1$s\r\nX-Api-Key: %1$s\r\n"
					 "Content-Length: 29\r\n\r\n %1$s",
					 placeholder()));
	assert_string_equal(
		keep(json_dumps(w.record, JSON_COMPACT)),
		"{\"method\":\"POST\",\"path\":\"/a\",\"rule\":\"own\",\"allowed\":true}");
	server(OK);
	assert_null(strstr(client("GET / HTTP/1.1\r\n" HOST "\r\n"), "Authorization"));
	lend("{'adds': true}");
	assert_has(client("GET / HTTP/1.1\r\n" HOST "\r\n"), "Authorization: Bearer " REAL);
	lend("{'adds': true, 'user': 'me', 'value': 'hush-hush'}");
	assert_has(client("GET / HTTP/1.1\r\n" HOST "\r\n"),
		   "Authorization: Basic bWU6aHVzaC1odXNo\r\n");
	assert_has(answer("bWU6aHVzaC1odXNo"), "\r\n\r\n****************");
}

static void refuses_any_other_credential(void **state __maybe_unused)
{
	static const char *const extras[] = {
		"Authorization: Bearer other",
		"authorization: other",
		"X-Api-Key: other",
		"x_api_key: other",
		"X-Goog-Api-Key: other",
		"Private-Token: other",
		"Cookie: session=other",
		"Authorization: Bearer @, Bearer other",
		"Authorization: Basic bWU6b3RoZXI=",
		"Authorization: Basic b3RoZXI6",
		"Sec-WebSocket-Protocol: realtime, openai-insecure-api-key.other",
	};
	static const char *const queries[] = { "key=other", "a=1&%6bey=other", "$key=other",
					       "a;access_token=other" };

	for (size_t i = 0; i < ARRAY_SIZE(extras); i++)
		refuses(format("GET / HTTP/1.1\r\n" OWN "%s\r\n\r\n", extras[i]),
			"credential:foreign");
	for (size_t i = 0; i < ARRAY_SIZE(queries); i++)
		refuses(format("GET /?%s HTTP/1.1\r\n" OWN "\r\n", queries[i]),
			"credential:foreign");
	reconnect();
	assert_has(client("GET /?pageToken=2 HTTP/1.1\r\n" HOST "X-Api-Key: passed-on-purpose\r\n"
			  "Idempotency-Key: 1\r\n\r\n"),
		   "X-Api-Key: passed-on-purpose");
}

static void matches_a_path_as_any_server_reads_it(void **state __maybe_unused)
{
	static const char *const allowed[] = {
		"GET /api",
		"HEAD /api/a/b",
		"GET /%61pi/@a%2fb",
		"POST /repos/Team/shop/pulls",
		"POST /repos/team%2Fshop/pulls?a",
		"DELETE /tmp/a",
	};
	static const char *const unnamed[] = {
		"GET /apis",
		"GET /API/a",
		"GET /api%2Fa",
		"POST /api/a",
		"GET //api/a",
		"DELETE /tmp/a/b",
		"DELETE /tmp/a%2Fb",
		"POST /repos/team/other/pulls",
		"POST /repos/team/shop/pulls/1",
		"PUT /b",
		"GET /api/keys",
		"GET /api/KEYS/",
		"GET /api//keys",
		"GET /api/%6beys;a",
		"GET /api/keys./a",
		"GET /api/keys%2F1",
	};
	static const char *const ambiguous[] = {
		"GET /api/../admin",
		"GET /api/%2e%2E/admin",
		"GET /api/..;/admin",
		"GET /api/..%2Fadmin",
		"GET /api/%252e%252e/admin",
		"GET /api/a%5c..%5cadmin",
		"GET /api/%00",
		"GET /api/%zz",
		"GET /api/a#b",
		"GET /api/\xc0\xae",
		"GET http://a.test/api",
		"OPTIONS *",
		"TRACE /api",
		"get /api",
		"CONNECT a.test:443",
		"GET /api?_method=DELETE",
	};

	lend("{'allow': ['GET /api/**', 'POST /repos/$REPO/pulls', '* /tmp/*', 'PUT b.test/b'],\n"
	     " 'deny': ['GET /api/keys/**'], 'own': ['team/shop']}");
	for (size_t i = 0; i < ARRAY_SIZE(allowed); i++) {
		assert_has(client(format("%s HTTP/1.1\r\n" OWN "\r\n", allowed[i])), allowed[i]);
		assert_string_equal(server(OK), OK);
	}
	for (size_t i = 0; i < ARRAY_SIZE(unnamed); i++) {
		reconnect();
		assert_refused(client(format("%s HTTP/1.1\r\n" OWN "\r\n", unnamed[i])), "own",
			       unnamed[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(ambiguous); i++)
		refuses(format("%s HTTP/1.1\r\n" OWN "\r\n", ambiguous[i]), PINFOLD_RULE_MALFORMED);
}

static void carries_no_request_inside_another(void **state __maybe_unused)
{
	static const char *const heads[] = {
		"POST / HTTP/1.1\r\n" OWN
		"Content-Length: 4\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n",
		"POST / HTTP/1.1\r\n" OWN "Transfer-Encoding: gzip, chunked\r\n\r\n",
		"POST / HTTP/1.1\r\n" OWN "Transfer-Encoding: chunked\r\n\r\n1\nA\r\n0\r\n\r\n",
		"GET / HTTP/1.1\r\n" OWN "Content-Length: 4\r\n\r\nGET ",
		"GET / HTTP/1.1\r\n" OWN "X-HTTP-Method-Override: DELETE\r\n\r\n",
		"GET / HTTP/1.1\r\n" OWN " folded\r\n\r\n",
		"GET / HTTP/1.1\r\n" OWN HOST "\r\n",
		"GET / HTTP/1.1\r\nHost: b.test\r\nAuthorization: @\r\n\r\n",
		"GET / HTTP/1.0\r\n\r\n",
		"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n",
	};
	const char *sent;

	for (size_t i = 0; i < ARRAY_SIZE(heads); i++)
		refuses(heads[i], PINFOLD_RULE_MALFORMED);
	refuses(format("GET / HTTP/1.1\r\n" OWN "A: %070000d", 0), PINFOLD_RULE_MALFORMED);

	lend("{'allow': ['* /a']}");
	assert_string_equal(client("POST /a HTTP/1.1\r\n" OWN "Transfer-Encoding: chunked\r\n"),
			    "");
	sent = client("\r\n1;x=y\r\nA\r\n0\r\nAuthorization: other\r\n\r\nGET /b HTTP/1.1\r\n" OWN
		      "\r\n");
	assert_string_equal(strstr(sent, "\r\n\r\n"), "\r\n\r\n1\r\nA\r\n0\r\n\r\n");
	assert_has(server(OK), OK "HTTP/1.1 403");
	assert_string_equal(take(w.exchange.to_server), "");

	reconnect();
	assert_has(client("GET /a HTTP/1.1\r\n" OWN
			  "Upgrade: websocket\r\n\r\nGET /b HTTP/1.1\r\n" OWN "\r\n"),
		   "Upgrade");
	assert_has(server(OK), OK "HTTP/1.1 403");
	assert_string_equal(take(w.exchange.to_server), "");
}

static void no_response_holds_the_secret(void **state __maybe_unused)
{
	const char *head = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

	client("GET / HTTP/1.1\r\n" OWN "\r\n");
	assert_string_equal(server("HTTP/1.1 302 " REAL
				   "\r\nSet-Cookie: a\r\nContent-Length: 28\r\n\r\n" REAL),
			    format("HTTP/1.1 302 %1$s\r\nContent-Length: 28\r\n\r\n%1$s",
				   placeholder()));
	for (int cut = 1; cut < (int)strlen(REAL); cut++) {
		const char *first, *second;

		client("GET / HTTP/1.1\r\n" OWN "\r\n");
		assert_string_equal(server(format("%s6\r\nevent\n\r\n", head)),
				    format("%s6\r\nevent\n\r\n", head));
		first = server(format("%x\r\n%.*s\r\n", cut, cut, REAL));
		second = server(format("%zx\r\n%s\r\n0\r\n\r\n", strlen(REAL) - cut, &REAL[cut]));
		assert_string_equal(first, cut < 4 ? format("%x\r\n%.*s\r\n", cut, cut, REAL) : "");
		assert_has(second, format("%s\r\n0\r\n\r\n", placeholder() + (cut < 4 ? cut : 0)));
	}
	client("GET / HTTP/1.1\r\n" OWN "\r\n");
	assert_has(
		server("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nContent-Length: 1\r\n\r\nx"),
		"HTTP/1.1 502");

	reconnect();
	assert_null(strstr(client("GET / HTTP/1.1\r\n" OWN
				  "Upgrade: websocket\r\nSec-WebSocket-Extensions: a\r\n\r\nframe"),
			   "Extensions"));
	assert_has(server("HTTP/1.1 101 Yes\r\n\r\n" REAL), format("\r\n\r\n%s", placeholder()));
	assert_string_equal(take(w.exchange.to_server), "frame");
}

static const char *push(const char *repository, const char *old, const char *new, const char *ref)
{
	const char *line = format("%s %s %s\1 report-status side-band-64k", old, new, ref);

	w.asked = NULL;
	return post(format("/%s/git-receive-pack", repository),
		    "application/x-git-receive-pack-request",
		    format("%04zx%s0000PACK", strlen(line) + 4, line));
}

static void assert_rejected(const char *sent, const char *reason)
{
	assert_string_equal(sent, "");
	assert_has(pinfold_json_string(w.record, "reason"), reason);
	assert_has(take(w.exchange.to_client), "ng refs/");
}

static const char *settle(const char *answers)
{
	json_auto_t *json = parse(answers);

	assert_int_equal(json_array_size(w.asked), 1);
	pinfold_exchange_answer(&w.exchange, json);
	return client("");
}

static void a_push_neither_deletes_nor_forces(void **state __maybe_unused)
{
	lend("{'allow': [], 'push': ['agent/*', 'refs/tags/*'], 'pushable': ['team/shop']}");
	assert_rejected(push("team/other.git", NONE, ONE, "refs/heads/agent/a"),
			"only to team/shop");
	assert_rejected(push("team/shop.git", NONE, ONE, "refs/heads/main"), "'push' doesn't name");
	assert_rejected(push("team/shop.git", ONE, NONE, "refs/heads/agent/a"), "delete");
	assert_rejected(push("team/shop.git", ONE, TWO, "refs/tags/v1"), "force");
	assert_refused(push("team/shop.git", NONE, ONE, "refs/heads/agent/../main"),
		       PINFOLD_RULE_MALFORMED, "dots");
	assert_refused(post("/team/shop/git-receive-pack", "application/x-git-receive-pack-request",
			    "0068" NONE " " ONE " refs/heads/agent/a0068" ONE " " TWO
			    " refs/heads/agent/a0000"),
		       PINFOLD_RULE_MALFORMED, "twice");
	assert_has(post("/team/shop/git-receive-pack", "application/x-git-receive-pack-request",
			"0068" NONE " " ONE " refs/heads/agent/a0068" NONE " " TWO
			" refs/heads/agent/b0000"),
		   REAL);
	assert_string_equal(push("team/shop", ONE, TWO, "refs/heads/agent/a"), "");
	assert_has(settle("[true]"), REAL);

	/* The server doesn't let a ref be made that exists, whatever its hooks print. */
	assert_has(push("team/shop.git", NONE, ONE, "refs/heads/agent/a"), REAL);
	answer("001f\002001aok refs/heads/agent/a\n0022\001001dng refs/heads/agent/a no\n0000");
	assert_string_equal(push("team/shop.git", ONE, TWO, "refs/heads/agent/a"), "");
	assert_rejected(settle("[false]"), "force");

	push("team/shop.git", NONE, ONE, "refs/heads/agent/a");
	answer("001f\001001aok refs/heads/agent/a\n0000");
	assert_has(push("team/shop.git", ONE, TWO, "refs/heads/agent/a"), REAL);
	assert_string_equal(pinfold_json_string(json_array_get(json_object_get(w.record, "refs"),
							       0),
						"new"),
			    TWO);
	refuses("POST /team/shop.git/git-receive-pack HTTP/1.1\r\n" OWN "Content-Encoding: gzip\r\n"
		"Content-Type: application/x-git-receive-pack-request\r\nContent-Length: 4\r\n\r\n0000",
		PINFOLD_RULE_MALFORMED);
}

static const char *post_query(const char *query)
{
	json_auto_t *body = json_pack("{ss so}", "query", query, "variables",
				      parse("{'o': 'team', 'in': {'subjectId': 'PR_1'}}"));

	return post("/graphql", "application/json", keep(json_dumps(body, 0)));
}

static void a_mutation_stays_in_the_own_repository(void **state __maybe_unused)
{
	static const char *const comment = "mutation C($in: In!) { addComment(input: $in) { a } }";
	static const char *const lookups[] = {
		"{ repository(owner: \"other\", name: \"shop\") { pullRequest { id } } }",
		"{ repository: viewer { pullRequest { id } } }",
		"{ repository(owner: $o, name: \"shop\") { pullRequest: parent { id } } }",
		"{ repository(owner: $o, name: \"shop\") { ...f } } fragment f on R { pullRequest { id: body } }",
		"query a { repository(owner: $o, name: \"shop\") { id } } query b { repository { id } }",
	};
	static const char *const others[] = {
		"mutation { deleteRef(input: {refId: \"PR_1\"}) { a } }",
		"mutation { addComment: updateRefs(input: $in) { a } }",
		"mutation { ...f } fragment f on Mutation { deleteRef { a } }",
		"query a { b } # c\n,mutation d { addComment(input: $in) { a } e: deleteRef { a } }",
		"mutation { addComment(input: {subjectId: \"PR_2\"}) { a } }",
		"subscription { a }",
	};
	const char *reply = "{\"data\": {\"repository\": {\"pullRequest\": {\"id\": \"PR_1\"}}}}";

	lend("{'graphql': ['addComment.subjectId'], 'own': ['team/shop']}");
	for (size_t i = 0; i < ARRAY_SIZE(lookups); i++) {
		assert_has(post_query(lookups[i]), REAL);
		answer(reply);
		assert_refused(post_query(comment), "own", lookups[i]);
	}
	post_query(
		"query Q($o: String! = \"a)\") { repository(owner: $o, name: \"shop\") { pullRequest(number: -1) { id ... on P { a } } } }");
	answer(reply);
	assert_has(post_query(comment), REAL);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		assert_refused(post_query(others[i]), "own", others[i]);
	assert_refused(post_query("{ a(b: \"\"\" \") } mutation { deleteRef } # \"\"\") }"),
		       PINFOLD_RULE_MALFORMED, "block");
	assert_refused(post_query("{ a } # \rmutation { deleteRef }"), PINFOLD_RULE_MALFORMED,
		       "comment");
	assert_refused(post_json("/graphql", "[{'query': '{ a }'}]"), PINFOLD_RULE_MALFORMED,
		       "batch");
	assert_refused(post_json("/GraphQL/?query=a", "{'query': '{ a }'}"), PINFOLD_RULE_MALFORMED,
		       "query");
}

static void a_provider_fetches_nothing_if_that_is_forbidden(void **state __maybe_unused)
{
	static const char *const remote[] = {
		"{'tools': [{'type': 'web_fetch_20250910', 'name': 'web_fetch'}]}",
		"{'tools': [{'type': 'mcp'}]}",
		"{'mcp_servers': [{}]}",
		"{'request': {'tools': [{'url_context': {}}]}}",
		"{'tools': {'googleSearch': {}}}",
		"{'messages': [{'content': [{'source': {'type': 'url', 'url': 'https://b.test'}}]}]}",
		"{'input': [{'content': [{'image_url': 'https://b.test'}]}]}",
		"{'contents': [{'parts': [{'file_data': {'file_uri': 'https://b.test'}}]}]}",
		"{'requests': [{'params': {'tools': [{'type': 'web_search'}]}}]}",
	};
	static const char *const local[] = {
		"{'tools': [{'name': 'Fetch', 'input_schema': {'url': 'a'}}, {'type': 'function'}], 'mcp_servers': []}",
		"{'messages': [{'type': 'tool_use', 'input': {'url': 'https://b.test', 'tools': [{'a': 1}]}}]}",
		"{'tools': [{'functionDeclarations': []}], 'a': {'functionResponse': {'name': 'a', 'response': {'url': 'b'}}}}",
		"{'input': [{'image_url': 'data:image/png;base64,'}]}",
	};

	assert_has(post_json("/v1", remote[0]), REAL);
	w.policy.forbids_remote_tools = true;
	for (size_t i = 0; i < ARRAY_SIZE(remote); i++)
		assert_refused(post_json("/v1", remote[i]), "credential:remote-tools", remote[i]);
	for (size_t i = 0; i < ARRAY_SIZE(local); i++)
		assert_has(post_json("/v1", local[i]), REAL);
	assert_refused(post("/v1", "a", "{\"tools\": [], \"tools\": []}"),
		       "credential:remote-tools", "twice");
	refuses("GET / HTTP/1.1\r\n" OWN "Upgrade: websocket\r\n\r\n", "credential:remote-tools");
	refuses("POST / HTTP/1.1\r\n" OWN "Content-Encoding: zstd\r\nContent-Length: 2\r\n\r\n{}",
		PINFOLD_RULE_MALFORMED);
	refuses("POST / HTTP/1.1\r\n" OWN "Content-Length: 99999999\r\n\r\n",
		PINFOLD_RULE_MALFORMED);
}

static const char *renew(const char *grant, const char *token)
{
	const char *body = format("grant_type=%s&refresh_token=%s&client_id=c&scope=less", grant,
				  token);

	reconnect();
	return client(format("POST /token HTTP/1.1\r\n" HOST
			     "Content-Type: application/x-www-form-urlencoded\r\n"
			     "Content-Length: %zu\r\n\r\n%s",
			     strlen(body), body));
}

static void a_login_is_renewed_in_its_file(void **state __maybe_unused)
{
	char folder[] = "/tmp/exchange.XXXXXX";
	const char *file = format("%s/login", mkdtemp(folder)), *lock = format("%s/lock", folder),
		   *reply;
	const char *refresh = keep(pinfold_placeholder_make("r", "refresh-one"));
	const char *get = format("GET / HTTP/1.1\r\n" HOST "Authorization: %s\r\n\r\n",
				 keep(pinfold_placeholder_make("a", "access-one")));
	json_auto_t *saved = parse("{'a': 'access-one', 'r': 'refresh-one', 'other': 1}");
	int held;

	json_dump_file(saved, file, 0);
	lend(format(
		"{'login': {'file': '%s', 'lock': '%s', 'renew': 'a.test/token', 'access_token': 'a', 'refresh_token': 'r', 'expires': 'e'}}",
		file, lock));
	assert_has(client(get), "access-one");
	reconnect();
	assert_null(strstr(client(format("GET / HTTP/1.1\r\n" HOST "Authorization: %s\r\n\r\n",
					 refresh)),
			   "refresh-one"));
	assert_refused(renew("token-exchange", refresh), "own", "a trade");
	assert_refused(renew("refresh_token", "another"), "own", "another login");

	/* It waits for either lock, and then sends the token that was saved meanwhile. */
	held = pinfold_login_lock(file);
	assert_string_equal(renew("refresh_token", refresh), "");
	assert_true(w.retried);
	mkdir(lock, 0700);
	close(held);
	assert_string_equal(client(""), "");
	json_object_set_new(saved, "r", json_string("refresh/two"));
	pinfold_login_write(file, saved);
	rmdir(lock);
	assert_has(client(""),
		   "\r\n\r\ngrant_type=refresh_token&client_id=c&refresh_token=refresh%2Ftwo");
	assert_int_equal(pinfold_login_lock(file), -1);

	reply = answer(
		"{\"access_token\": \"access-new\", \"refresh_token\": \"refresh-new\", \"expires_in\": 60, \"a\": {\"api_key\": \"key-is-new\"}}");
	assert_has(reply, refresh);
	assert_null(strstr(reply, "-new"));
	json_decref(saved);
	saved = json_load_file(file, 0, NULL);
	assert_string_equal(pinfold_json_string(saved, "r"), "refresh-new");
	assert_in_range(pinfold_json_integer(saved, "e") / 1000 - time(NULL), 1, 60);
	assert_int_equal(pinfold_json_integer(saved, "other"), 1);
	reconnect();
	assert_has(client(get), "access-new");

	/* No token is spent if its successor can't be saved: a folder is in the draft's way. */
	mkdir(format("%s.%d~", file, getpid()), 0700);
	assert_refused(renew("refresh_token", refresh), PINFOLD_RULE_UNSAVED, "no draft");
	rmdir(format("%s.%d~", file, getpid()));
	assert_int_equal(unlink(file) | unlink(format("%s.lock", file)) | rmdir(folder), 0);
}

#define test(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		test(placeholders_keep_the_shape_and_nothing_else),
		test(swaps_in_the_named_header_alone),
		test(refuses_any_other_credential),
		test(matches_a_path_as_any_server_reads_it),
		test(carries_no_request_inside_another),
		test(no_response_holds_the_secret),
		test(a_push_neither_deletes_nor_forces),
		test(a_mutation_stays_in_the_own_repository),
		test(a_provider_fetches_nothing_if_that_is_forbidden),
		test(a_login_is_renewed_in_its_file),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
