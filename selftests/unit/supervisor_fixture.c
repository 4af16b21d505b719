// SPDX-License-Identifier: GPL-2.0-only
#include "supervisor_fixture.h"

#include <event2/event.h>
#include <inttypes.h>

#include "supervisor/grant_rules.h"
#include "survey/project.h"
#include "util/alloc.h"
#include "util/path.h"

static int get_label(void *data, struct pinfold_label_info *info,
		     struct pinfold_error *err __maybe_unused)
{
	struct supervisor_fixture *run = data;

	*info = run->label_info;
	return 0;
}

static void load_table(struct policy_fixture *kernel, const struct pinfold_control_policy *policy)
{
	free(kernel->table);
	kernel->size = policy->contents.table_size;
	kernel->table = memcpy(pinfold_alloc(1, kernel->size), policy->contents.table,
			       kernel->size);
	assert_null(pinfold_dfa_verify(&kernel->dfa, kernel->table, kernel->size));
	pinfold_rulebook_release(&kernel->book);
	assert_int_equal(pinfold_rulebook_from_json(&kernel->book, policy->rulebook, &kernel->err),
			 0);
}

static int update_label(void *data, const struct pinfold_control_policy *policy, json_t *about,
			struct pinfold_error *err)
{
	struct supervisor_fixture *run = data;

	if (run->fault == LOADER_IS_DOWN)
		return pinfold_error_set(err, "the loader is down");
	load_table(run->files, policy);
	run->label_info.generation++;
	json_decref(run->record);
	run->record = json_incref(about);
	return run->fault == LOADER_FAILS_LATE ? pinfold_error_set(err, "the disk is full") : 0;
}

static void set_proxy_policy(void *data, const struct pinfold_policy *policy)
{
	struct supervisor_fixture *run = data;

	pinfold_policy_release(&run->proxy_policy);
	run->proxy_policy = pinfold_policy_copy(policy);
}

static void resume(void *data, struct pinfold_waiter waiter, bool allow, const char *reason)
{
	struct supervisor_fixture *run = data;

	pinfold_buffer_printf(&run->resumed, "%s %" PRIu64 ": %s%s%s\n",
			      waiter.proxied ? "proxy" : "kernel", waiter.question_id,
			      allow ? "yes" : "no", reason ? ", " : "", reason ?: "");
}

static void notify(void *data)
{
	struct supervisor_fixture *run = data;

	run->notifications++;
}

int supervisor_fixture_setup(void **state)
{
	struct supervisor_fixture *run = pinfold_alloc(1, sizeof(*run));
	struct pinfold_context *context = &run->context;
	char *project __free = NULL;
	int failed = policy_fixture_setup(state);

	run->files = *state;
	*state = run;
	run->loop = pinfold_must(event_base_new());
	pinfold_strv_add(&run->policies, "p.yaml");
	run->options.policies = &run->policies;

	context->facts = run->files->facts;
	run->files->facts = (struct pinfold_facts){};
	context->anchors = pinfold_anchors_open(0, &run->err);
	context->preset_dir = run->files->dirs.presets;
	context->admin_dir = run->files->dirs.admin;
	context->user_dir = pinfold_path_absolute(run->files->dirs.user);
	context->table_cache = pinfold_strdup(run->files->scratch);
	project = pinfold_project_name(&context->facts);
	context->saved_policy = pinfold_project_file(context->user_dir, project,
						     PINFOLD_PROJECT_SAVED);
	return failed || !context->anchors;
}

static void end_run(struct supervisor_fixture *run)
{
	if (run->approvals)
		pinfold_approvals_free(pinfold_take(run->approvals));
	if (run->grants)
		pinfold_grants_free(pinfold_take(run->grants));
	pinfold_generation_release(&run->generation);
}

int supervisor_fixture_teardown(void **state)
{
	struct supervisor_fixture *run __free = *state;

	end_run(run);
	event_base_free(run->loop);
	pinfold_strv_clear(&run->policies);
	pinfold_context_release(&run->context);
	json_decref(run->record);
	pinfold_policy_release(&run->proxy_policy);
	pinfold_buffer_clear(&run->resumed);
	*state = run->files;
	return policy_fixture_teardown(state);
}

struct supervisor_fixture *supervisor_fixture_launch(void **state, const char *policy)
{
	static const struct pinfold_publisher_ops publisher_ops = { get_label, update_label,
								    set_proxy_policy };
	static const struct pinfold_approvals_ops approvals_ops = { resume, notify };
	struct pinfold_generation first __generation = {};
	struct supervisor_fixture *run = *state;

	end_run(run);
	policy_fixture_write("p.yaml", policy);
	run->publisher = (struct pinfold_publisher){
		.context = &run->context,
		.current = &run->generation,
		.ops = &publisher_ops,
		.data = run,
	};
	if (pinfold_generation_reread(&first, &run->context, &run->options, &run->err) ||
	    pinfold_publisher_publish(&run->publisher, &first, "launch", "", &run->err))
		fail_msg("%s", run->err.text);
	run->label_info.generation = 1;
	run->grants = pinfold_grants_new(run->loop, &run->publisher, &run->options);
	run->approvals = pinfold_approvals_new(run->loop, &run->generation, run->grants,
					       &approvals_ops, run);
	return run;
}

void supervisor_fixture_expect(const struct supervisor_fixture *run, enum pinfold_op op,
			       const char *path, const char *expected)
{
	const struct pinfold_grant_spec grant = { op == PINFOLD_OP_READ ? PINFOLD_GRANT_READ :
									  PINFOLD_GRANT_WRITE,
						  path };

	policy_fixture_expect(run->files, op, path, expected);
	assert_int_equal(pinfold_grant_is_covered(&run->generation, &grant),
			 !strcmp(expected, "allow"));
}

void supervisor_fixture_fails(const struct supervisor_fixture *run, int result, const char *message)
{
	assert_int_equal(result, -1);
	if (!strstr(run->err.text, message))
		fail_msg("the error is '%s', not '%s'", run->err.text, message);
}

bool supervisor_fixture_proxy_allows(const struct supervisor_fixture *run, const char *name)
{
	struct pinfold_host host;

	assert_null(pinfold_host_parse(&host, name));
	return pinfold_hosts_find(&run->proxy_policy.hosts, &host, 443);
}
