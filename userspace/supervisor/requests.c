// SPDX-License-Identifier: GPL-2.0-or-later
#include "supervisor/requests.h"

#include "supervisor/grant_rules.h"
#include "util/alloc.h"
#include "util/json.h"

static int malformed(struct pinfold_error *err)
{
	return pinfold_error_set(err, "the run doesn't understand; is it of another version?");
}

/* A path's name is added to @names, which owns it. */
static int read_grant(const struct pinfold_requests *requests, char **words,
		      struct pinfold_grant_spec *grant, struct pinfold_strv *names,
		      struct pinfold_error *err)
{
	char *name;

	for (grant->kind = 0; strcmp(pinfold_grant_name(grant->kind), words[0]); grant->kind++)
		if (grant->kind == PINFOLD_GRANT_CREDENTIAL)
			return malformed(err);
	grant->target = words[1];
	if (!pinfold_grant_takes_path(grant->kind, words[1]))
		return 0;
	if (words[1][0] != '/')
		return malformed(err);

	name = pinfold_grant_name_path(requests->generation, requests->context, words[1], err);
	if (!name)
		return -1;
	pinfold_strv_take(names, name);
	grant->target = name;
	return 0;
}

static int allow(const struct pinfold_requests *requests, const struct pinfold_message *request,
		 struct pinfold_error *err)
{
	json_int_t seconds = pinfold_json_integer(request->header, "seconds");
	const struct pinfold_term term = { seconds,
					   json_is_true(json_object_get(request->header, "save")) };
	struct pinfold_strv words __strv = {}, names __strv = {};
	struct pinfold_grant_spec *grants __free = NULL;
	json_t *values = json_object_get(request->header, "values"), *value;
	const char *variable;

	for (size_t at = 0; at < request->size; at += strlen(request->data + at) + 1)
		pinfold_strv_add(&words, request->data + at);
	if (!words.count || words.count % 2 || seconds < 0 || seconds > PINFOLD_GRANT_SECONDS_MAX)
		return malformed(err);

	grants = pinfold_alloc(words.count / 2, sizeof(*grants));
	for (size_t i = 0; i < words.count / 2; i++)
		if (read_grant(requests, words.items + 2 * i, &grants[i], &names, err))
			return -1;
	if (term.save && json_object_size(values))
		return pinfold_error_set(
			err,
			"a credential isn't saved: name it under 'credentials' in the project's policy");
	json_object_foreach(values, variable, value)
		pinfold_lending_offer(requests->lending, variable, json_string_value(value));
	return pinfold_grants_add(requests->grants, grants, words.count / 2, term, err);
}

static int answer(struct pinfold_approvals *approvals, const json_t *header,
		  struct pinfold_error *err)
{
	static const char *const names[] = { PINFOLD_CHOICE_NAMES };

	for (enum pinfold_choice choice = 0; choice < PINFOLD_CHOICES; choice++)
		if (!strcmp(pinfold_json_string(header, "choice"), names[choice]))
			return pinfold_approvals_answer(approvals,
							pinfold_json_integer(header, "id"), choice,
							err);
	return malformed(err);
}

json_t *pinfold_requests_serve(const struct pinfold_message *request, void *data,
			       struct pinfold_error *err)
{
	const struct pinfold_requests *requests = data;
	const json_t *header = request->header;
	const char *op = pinfold_json_string(header, "op");
	int failed;

	if (!strcmp(op, "list"))
		return pinfold_approvals_list(requests->approvals);
	if (!strcmp(op, "answer"))
		return answer(requests->approvals, header, err) ? NULL : json_true();

	if (!strcmp(op, "review") && request->size)
		return pinfold_holds_review(requests->holds, request->data,
					    pinfold_json_string(header, "digest"),
					    json_is_true(json_object_get(header, "accept")), err) ?
			       NULL :
			       json_true();

	if (!strcmp(op, "allow"))
		failed = allow(requests, request, err);
	else if (!strcmp(op, "reload"))
		failed = pinfold_grants_reload(requests->grants,
					       json_is_true(json_object_get(header, "reset")), err);
	else
		failed = malformed(err);
	pinfold_approvals_review(requests->approvals);
	return failed ? NULL : json_true();
}
