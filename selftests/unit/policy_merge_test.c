// SPDX-License-Identifier: GPL-2.0-only
/* How policies add up, and how the administrator's floor bounds them. */
#include "policy_fixture.h"

#include <string.h>
#include <sys/stat.h>

#include "util/alloc.h"

#define PROJECT "/home/dev/project/"

static void policies_add_up(void **state)
{
	struct policy_fixture *fixture = *state;
	char *names __free = NULL;

	assert_int_equal(mkdir("team", 0700), 0);
	policy_fixture_write("user/base.yaml", "files: {read: [/srv/always]}");
	policy_fixture_write("user/strict.yaml", "extends: [strict]\ndetections: alert");
	policy_fixture_write("team/a.yaml", "extends: [b.yaml]\nmode: monitor\nlimits: {pids: 9}");
	policy_fixture_write("team/b.yaml",
			     "mode: essential\nlimits: {pids: 5}\nfiles: {read: [/srv/b]}");
	policy_fixture_load(fixture, "extends: [team/a.yaml, team/b.yaml, strict]");

	names = pinfold_strv_join(&fixture->policy.names, " ");
	assert_string_equal(names, "base b a strict p");
	assert_int_equal(fixture->table->mode, PINFOLD_MODE_MONITOR);
	assert_int_equal(fixture->policy.pids_limit, 9);
	assert_false(fixture->policy.respond);
	policy_fixture_expect(fixture, PINFOLD_OP_READ, "/srv/always", "allow");
	policy_fixture_expect(fixture, PINFOLD_OP_READ, "/srv/b", "allow");
	for (size_t i = 0; i < fixture->policy.files.count; i++)
		policy_fixture_expect(fixture, PINFOLD_OP_WRITE, fixture->policy.files.items[i],
				      "pinfold:integrity");
}

static void only_lift_drops_a_rule(void **state)
{
	struct policy_fixture *fixture = *state;

	policy_fixture_load(
		fixture,
		"files: {write: [/, .envrc, ~/.ssh]}\nlift: [base:editor-tasks, p:cl\u00e9s]\nexec: {deny: [{name: cl\u00e9s, paths: x}]}");
	policy_fixture_expect(fixture, PINFOLD_OP_READ, "/usr/bin/x", "allow");
	policy_fixture_expect(fixture, PINFOLD_OP_WRITE, PROJECT ".envrc", "base:direnv");
	policy_fixture_expect(fixture, PINFOLD_OP_READ, "/home/dev/.ssh/id_rsa", "base:ssh-keys");
	policy_fixture_expect(fixture, PINFOLD_OP_WRITE, PROJECT ".vscode/tasks.json", "allow");
	policy_fixture_expect(fixture, PINFOLD_OP_WRITE, PROJECT ".vscode/mcp.json",
			      "base:mcp-config");
}

static void a_users_protect_opens_only_what_it_spells_out(void **state)
{
	policy_fixture_write("admin/floor.yaml", "files: {protect: [~/floor]}");
	policy_fixture_load(*state, "files: {protect: [~/notes, '**/deploy.sh']}");
	policy_fixture_expect(*state, PINFOLD_OP_READ, "/home/dev/notes/x", "allow");
	policy_fixture_expect(*state, PINFOLD_OP_WRITE, "/home/dev/notes/x", "p:protect");
	policy_fixture_expect(*state, PINFOLD_OP_READ, "/home/dev/other/deploy.sh", "base:closed");
	policy_fixture_expect(*state, PINFOLD_OP_READ, "/home/dev/floor", "base:closed");
}

static void the_floor_cannot_be_loosened(void **state)
{
	static const char *const cases[][3] = {
		{ "files: {deny: [/srv]}", "lift: [floor:deny]",
		  "p.yaml:1:8: floor:deny is part of" },
		{ "extends: [base]", "lift: [base:direnv]", "can't be lifted" },
		{ "extends: [strict]", "lift: [strict:ci-workflows]", "can't be lifted" },
		{ "extends: [strict]", "flagged: review", "1:10: 'flagged: review' would loosen" },
		{ "detections: respond", "detections: alert", "would loosen" },
		{ "mode: enforce", "mode: essential", "1:7: 'mode: essential' would loosen" },
		{ "files: {deny: [/srv]}", "mode: monitor", "would loosen" },
		{ "exec: {allow: [git]}", "mode: essential", "would loosen" },
		{ "exec: {allow: [git]}", "exec: {allow: [git, sh]}", "sh would loosen" },
		{ "limits: {memory: 1G}", "limits: {memory: 2G}", "1:18: this much memory" },
		{ "limits: {pids: 10}", "limits: {pids: 11}", "this many processes" },
		{ "env: {set: {A: b}}", "env: {set: {A: c}}", "A would loosen" },
		{ "network: {after_taint: []}", "network: {after_taint: [model]}",
		  "model would loosen" },
		{ "extends: [mine]", "", "no policy is named 'mine'" },
		{ "fiels: {}", "", "admin/floor.yaml:1:1: unknown key" },
	};
	struct policy_fixture *fixture = *state;

	policy_fixture_write("user/mine.yaml", "");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		policy_fixture_write("admin/floor.yaml", cases[i][0]);
		policy_fixture_refuse(fixture, cases[i][1], cases[i][2]);
	}
	policy_fixture_write("admin/floor.yaml", "mode: essential");
	assert_non_null(strstr(policy_fixture_try(fixture, "", "monitor"), "would loosen"));
}

static void the_floor_can_be_tightened(void **state)
{
	struct policy_fixture *fixture = *state;

	policy_fixture_write("admin/floor.yaml",
			     "mode: essential\nlimits: {pids: 10}\nexec: {allow: [git, sh]}\n"
			     "lift: [base:direnv]\nnetwork: {after_taint: [model]}");
	policy_fixture_write("admin/detections.yaml", "not: a policy");
	policy_fixture_load(fixture, "");
	assert_int_equal(fixture->table->mode, PINFOLD_MODE_ESSENTIAL);
	policy_fixture_expect(fixture, PINFOLD_OP_EXEC, "/usr/bin/sh", "allow");
	policy_fixture_expect(fixture, PINFOLD_OP_WRITE, PROJECT ".envrc", "allow");

	policy_fixture_load(fixture, "mode: enforce\nlimits: {pids: 5}\nexec: {allow: [git]}\n"
				     "lift: [base:mcp-config]\nnetwork: {model: [example.org]}");
	assert_int_equal(fixture->table->mode, PINFOLD_MODE_ENFORCE);
	assert_int_equal(fixture->policy.pids_limit, 5);
	assert_false(fixture->policy.hosts.rules[0].model);
	policy_fixture_expect(fixture, PINFOLD_OP_EXEC, "/usr/bin/git", "allow");
	policy_fixture_expect(fixture, PINFOLD_OP_EXEC, "/usr/bin/sh", "exec:unlisted");
}

static void programs_are_judged_by_place(void **state)
{
	policy_fixture_load(*state, "exec: {allow: [git, build/test], deny: [terraform]}\n"
				    "files: {write: [/usr/lib32/cache]}");
	policy_fixture_expect(*state, PINFOLD_OP_EXEC, "/home/dev/tools/bin/git", "allow");
	policy_fixture_expect(*state, PINFOLD_OP_EXEC, PROJECT "build/test", "allow");
	policy_fixture_expect(*state, PINFOLD_OP_EXEC, PROJECT "git", "exec:unlisted");
	policy_fixture_expect(*state, PINFOLD_OP_EXEC, "/usr/lib/ld.so", "exec:unlisted");
	policy_fixture_expect(*state, PINFOLD_OP_MAP, "/usr/lib/libc.so", "allow");
	policy_fixture_expect(*state, PINFOLD_OP_MAP, "/usr/lib32/cache/x.so", "exec:unlisted");
	policy_fixture_expect(*state, PINFOLD_OP_READ, "/opt/x/terraform", "p:exec-deny");
	policy_fixture_expect(*state, PINFOLD_OP_WRITE, PROJECT "terraform/main.tf", "allow");
}

static void grants_and_facts_are_literal(void **state)
{
	struct policy_fixture *fixture = *state;
	struct pinfold_rulebook book __cleanup(pinfold_rulebook_release) = {};

	pinfold_strv_clear(&fixture->facts.values[PINFOLD_FACT_WORKSPACE]);
	pinfold_facts_add(&fixture->facts, PINFOLD_FACT_WORKSPACE, "/srv/[a]*{b,c}");
	policy_fixture_load(fixture, "");
	policy_fixture_expect(fixture, PINFOLD_OP_WRITE, "/srv/[a]*{b,c}/x", "allow");
	policy_fixture_expect(fixture, PINFOLD_OP_WRITE, "/srv/ab/x", "base:closed");

	assert_int_equal(pinfold_policy_grant(&fixture->policy, PINFOLD_GRANT_READ, "/data/*\xff",
					      &fixture->err),
			 0);
	assert_int_equal(pinfold_policy_grant(&fixture->policy, PINFOLD_GRANT_SOCKET, "@x",
					      &fixture->err),
			 0);
	assert_int_equal(pinfold_policy_resolve(&fixture->policy, &fixture->facts, &book,
						&fixture->err),
			 0);
	assert_int_equal(pinfold_rulebook_rights(&book, "/data/*\xff"), PINFOLD_RIGHT_READ);
	assert_int_equal(pinfold_rulebook_rights(&book, "/data/a\xff"), 0);
	assert_int_equal(pinfold_rulebook_rights(&book, "@x"), PINFOLD_RIGHT_CONNECT);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		policy_test(policies_add_up),
		policy_test(only_lift_drops_a_rule),
		policy_test(a_users_protect_opens_only_what_it_spells_out),
		policy_test(the_floor_cannot_be_loosened),
		policy_test(the_floor_can_be_tightened),
		policy_test(programs_are_judged_by_place),
		policy_test(grants_and_facts_are_literal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
