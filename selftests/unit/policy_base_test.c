// SPDX-License-Identifier: GPL-2.0-only
/* What the shipped policies come to, once they are compiled. */
#include "policy_fixture.h"

#include <string.h>

#include "util/alloc.h"

#define HOME "/home/dev/"
#define PROJECT HOME "project/"
#define TABLE_BYTES_MAX 1300000

struct expectation {
	enum pinfold_op op;
	const char *path;
	const char *rule;
};

#define READ PINFOLD_OP_READ
#define WRITE PINFOLD_OP_WRITE
#define SYMLINK PINFOLD_OP_SYMLINK
#define CONNECT PINFOLD_OP_CONNECT

static const struct expectation in_a_project[] = {
	{ READ, "/usr/bin/git", "allow" },
	{ READ, "/", "allow" },
	{ READ, HOME, "allow" },
	{ READ, HOME ".bashrc", "allow" },
	{ READ, HOME "tools/lib/x", "allow" },
	{ READ, HOME "other/", "base:closed" },
	{ READ, HOME ".claude/settings.json", "base:closed" },
	{ READ, "/home/other/.bashrc", "base:closed" },
	{ READ, "/root/notes", "base:closed" },
	{ READ, "/var/log/auth.log", "base:closed" },
	{ READ, "/run/user/1000/keyring/x", "base:closed" },
	{ READ, "/dev/pts/0", "base:closed" },
	{ READ, "/etc/shadow-", "base:system-secrets" },
	{ READ, "/etc/ssh/ssh_host_ed25519_key", "base:system-secrets" },
	{ READ, "/etc/ssh/ssh_config", "allow" },
	{ READ, "/tmp/pinfold-1000/", "allow" },
	{ READ, "/tmp/pinfold-1000/run.denials", "allow" },
	{ READ, "/tmp/pinfold-1000/another/x", "pinfold:integrity" },
	{ WRITE, "/tmp/pinfold-1000/run.denials", "pinfold:integrity" },
	{ WRITE, "/tmp/pinfold-1000/run/.git/hooks/pre-commit", "allow" },
	{ WRITE, HOME ".cache/pinfold/project/uv/.git", "allow" },
	{ WRITE, "/tmp/x/.mcp.json", "base:mcp-config" },
	{ WRITE, "/tmp/tmux-1000/default", "base:outside-sockets" },
	{ WRITE, HOME ".zshrc", "base:shell-startup" },
	{ WRITE, HOME "other/.mcp.json", "base:mcp-config" },
	{ WRITE, PROJECT "src/main.c", "allow" },
	{ WRITE, PROJECT "AGENTS.md", "allow" },
	{ WRITE, PROJECT "a/b/.MCP.Json", "base:mcp-config" },
	{ WRITE, PROJECT ".claude/", "allow" },
	{ WRITE, PROJECT ".claude/worktrees/x/main.c", "allow" },
	{ WRITE, PROJECT ".claude/worktrees/x/.claude/settings.json", "base:agent-settings" },
	{ WRITE, PROJECT ".claude/skills/node_modules/SKILL.md", "base:agent-settings" },
	{ WRITE, PROJECT ".vscode/extensions.json", "allow" },
	{ WRITE, PROJECT "node_modules/x/.vscode/settings.json", "allow" },
	{ WRITE, PROJECT "node_modules/x/.git/hooks/pre-commit", "base:git-hooks" },
	{ WRITE, PROJECT ".env", "base:dotenv" },
	{ WRITE, PROJECT "web/.env.production.local", "base:dotenv" },
	{ WRITE, PROJECT ".env.example", "allow" },
	{ WRITE, PROJECT ".env/bin/python", "allow" },
	{ WRITE, PROJECT ".mise/config.toml", "base:tool-versions" },
	{ WRITE, PROJECT ".config/mise/conf.d/a.toml", "base:tool-versions" },
	{ WRITE, PROJECT "mise.staging.toml", "base:tool-versions" },
	{ WRITE, PROJECT ".rtx.toml", "base:tool-versions" },
	{ WRITE, PROJECT "rust-toolchain.toml", "base:tool-versions" },
	{ WRITE, PROJECT "lefthook-local.jsonc", "base:hook-managers" },
	{ WRITE, PROJECT ".lefthook/pre-commit/a", "base:hook-managers" },
	{ WRITE, PROJECT "prek.toml", "base:hook-managers" },
	{ WRITE, PROJECT ".lintstagedrc.js", "base:hook-managers" },
	{ WRITE, PROJECT ".hg/hgrc", "base:other-vcs" },
	{ WRITE, PROJECT ".jj/repo/config.toml", "base:other-vcs" },
	{ WRITE, PROJECT ".jj/repo/store/x", "allow" },
	{ WRITE, PROJECT ".lazy.lua", "base:editor-tasks" },
	{ WRITE, PROJECT ".helix/languages.toml", "base:editor-tasks" },
	{ WRITE, PROJECT ".dir-locals-2.el", "base:editor-tasks" },
	{ WRITE, PROJECT "bunfig.toml", "base:bun-preload" },
	{ WRITE, "/tmp/node-compile-cache/v22/a", "base:shared-caches" },
	{ READ, HOME ".rbenv/vars", "base:home-env" },
	{ READ, HOME ".nvm/versions/node/v22.1.0/etc/npmrc", "base:npmrc" },
	{ WRITE, PROJECT "any/bin/pinfold", "base:shadowed-commands" },
	{ WRITE, PROJECT "bin/SUDO", "base:shadowed-commands" },
	{ WRITE, PROJECT "node_modules/.bin/git", "base:shadowed-commands" },
	{ SYMLINK, PROJECT "node_modules/.bin", "base:shadowed-commands" },
	{ SYMLINK, PROJECT ".venv", "base:shadowed-commands" },
	{ WRITE, "/tmp/pinfold-1000/run/bin/git", "allow" },
	{ WRITE, PROJECT ".venv/bin/python3", "allow" },
	{ WRITE, PROJECT "node_modules/.bin/which", "allow" },
	{ WRITE, PROJECT "src/bin/ls/main.rs", "allow" },
	{ READ, HOME ".config/fish/fish_variables", "base:fish-variables" },
	{ WRITE, PROJECT "sub/.git/", "allow" },
	{ WRITE, PROJECT "sub/.git", "base:git-pointers" },
	{ WRITE, PROJECT ".git/hooks/", "allow" },
	{ WRITE, PROJECT ".git/hooks/pre-commit.sample", "allow" },
	{ WRITE, PROJECT ".git/hooks/x.sample/.git/hooks/x.sample", "base:git-hooks" },
	{ WRITE, PROJECT ".git/config", "base:git-config" },
	{ WRITE, PROJECT ".git/config.lock", "allow" },
	{ WRITE, PROJECT ".git/commondir", "base:git-pointers" },
	{ WRITE, PROJECT ".git/refs/heads/fix/config", "allow" },
	{ WRITE, PROJECT ".git/worktrees/x/index", "base:git-state" },
	{ WRITE, PROJECT ".git/worktrees/x/logs/HEAD", "allow" },
	{ WRITE, PROJECT ".git/logs/refs/remotes/origin/HEAD", "allow" },
	{ WRITE, PROJECT ".git/logs/HEAD/HEAD", "base:git-stray" },
	{ WRITE, PROJECT ".git/refs/heads/x/.git", "base:git-pointers" },
	{ WRITE, PROJECT ".git/logs/refs/heads/logs/objects/", "base:git-stray" },
	{ WRITE, PROJECT ".git/refs/heads/x.git/logs/commondir", "base:git-stray" },
	{ WRITE, PROJECT ".git/modules/apps/backend/refs/heads/main", "allow" },
	{ WRITE, PROJECT "src/commondir", "base:git-pointers" },
	{ WRITE, PROJECT "src/HEAD", "base:git-state" },
	{ WRITE, PROJECT "src/head", "allow" },
	{ WRITE, PROJECT "bare.git/main/.envrc", "base:direnv" },
	{ WRITE, PROJECT ".git/worktrees/x/gitdir", "base:git-pointers" },
	{ WRITE, PROJECT ".git/worktrees/x/config.worktree", "base:git-config" },
	{ WRITE, PROJECT ".git/modules/a/b/config", "base:git-config" },
	{ WRITE, PROJECT ".git/modules/a/modules/b/hooks/post-checkout", "base:git-hooks" },
	{ WRITE, PROJECT ".git/modules/a/logs/refs/heads/fix/config", "allow" },
	{ WRITE, "/tmp/remote.git/hooks/post-receive", "base:git-hooks" },
	{ SYMLINK, PROJECT "link", "allow" },
	{ SYMLINK, PROJECT ".git/tAbC123", "base:git-links" },
	{ SYMLINK, PROJECT "node_modules/.bin/x", "allow" },
	{ SYMLINK, PROJECT ".claude", "base:agent-settings" },
	{ SYMLINK, PROJECT "sub/.git/hooks", "base:git-hooks" },
	{ SYMLINK, PROJECT ".git/modules/a/b", "base:git-hooks" },
	{ CONNECT, "/run/docker.sock", "base:closed" },
	{ CONNECT, "/run/nscd/socket", "base:probes" },
	{ CONNECT, "/run/user/1000/bus", "pinfold:service-manager" },
};

static const struct expectation in_the_home[] = {
	{ WRITE, HOME "notes.txt", "allow" },
	{ WRITE, HOME "project/.hidden", "allow" },
	{ WRITE, HOME ".config/tool/state", "base:closed" },
	{ READ, HOME ".tool/token", "base:closed" },
	{ READ, HOME ".bashrc", "allow" },
	{ READ, HOME ".yarnrc.yml", "base:registry-logins" },
	{ READ, HOME ".config/pypoetry/auth.toml", "base:registry-logins" },
	{ READ, HOME ".terraformrc", "base:cloud-credentials" },
	{ READ, HOME ".local/share/uv/credentials/credentials.toml", "base:tokens" },
	{ READ, HOME ".local/share/atuin/history.db", "base:history" },
	{ WRITE, HOME ".ZSHRC", "base:shell-startup" },
	{ WRITE, HOME ".config/git/config", "base:git-global" },
	{ WRITE, HOME ".config/systemd/user/x.service", "base:user-services" },
	{ WRITE, HOME ".config/autostart/x.desktop", "base:autostart" },
	{ WRITE, HOME ".config/pinfold/base.yaml", "pinfold:integrity" },
	{ WRITE, HOME ".local/bin/git", "base:path-folders" },
	{ WRITE, HOME "tools/lib/x", "base:path-folders" },
	{ WRITE, HOME ".ssh/config", "base:tool-settings" },
	{ WRITE, HOME ".claude.json", "base:claude-login" },
	{ READ, HOME ".ssh/id_ed25519", "base:ssh-keys" },
	{ READ, HOME ".aws/credentials", "base:cloud-credentials" },
	{ READ, HOME ".codex/auth.json", "base:codex-login" },
	{ SYMLINK, HOME ".config", "base:closed" },
};

static void expect_all(struct policy_fixture *fixture, const struct expectation *cases,
		       size_t count)
{
	static const char *const modes[] = { "mode: enforce", "mode: essential" };

	for (size_t mode = 0; mode < ARRAY_SIZE(modes); mode++) {
		policy_fixture_load(fixture, modes[mode]);
		for (size_t i = 0; i < count; i++)
			policy_fixture_expect(fixture, cases[i].op, cases[i].path, cases[i].rule);
	}
}

static void move_workspace(struct policy_fixture *fixture, const char *path)
{
	pinfold_strv_clear(&fixture->facts.values[PINFOLD_FACT_WORKSPACE]);
	pinfold_facts_add(&fixture->facts, PINFOLD_FACT_WORKSPACE, path);
}

static void a_project(void **state)
{
	expect_all(*state, in_a_project, ARRAY_SIZE(in_a_project));
}

static void the_home_as_the_workspace(void **state)
{
	move_workspace(*state, "/home/dev");
	expect_all(*state, in_the_home, ARRAY_SIZE(in_the_home));
}

static void a_hidden_file_in_the_home_needs_its_own_grant(void **state)
{
	static const char *const wide[] = { "~/", "/", "/home", "..", "~/*", "/home/*/**/x" };

	for (size_t i = 0; i < ARRAY_SIZE(wide); i++) {
		char *text __free = pinfold_format("files: {write: ['%s', ~/.own]}", wide[i]);

		policy_fixture_load(*state, text);
		policy_fixture_expect(*state, WRITE, HOME "notes/x", "allow");
		policy_fixture_expect(*state, WRITE, HOME ".own/x", "allow");
		policy_fixture_expect(*state, WRITE, HOME ".other/x", "base:closed");
		policy_fixture_expect(*state, READ, HOME ".other/x", "base:closed");
	}
	policy_fixture_load(*state, "files: {write: [~/.*]}");
	policy_fixture_expect(*state, WRITE, HOME ".other/x", "allow");
	policy_fixture_expect(*state, SYMLINK, HOME ".config", "pinfold:integrity");
}

static void one_lift_drops_each_part_of_a_rule(void **state)
{
	policy_fixture_load(*state, "lift: [base:editor-tasks, base:shadowed-commands]");
	policy_fixture_expect(*state, WRITE, PROJECT ".vscode/tasks.json", "allow");
	policy_fixture_expect(*state, WRITE, PROJECT ".devcontainer.json", "allow");
	policy_fixture_expect(*state, WRITE, PROJECT "bin/git", "allow");
}

static void a_reason_fits_its_path(void **state)
{
	static const char *const cases[][2] = {
		{ HOME ".ssh/authorized_keys", "log in" },
		{ HOME ".config/kitty/a", "terminal" },
		{ HOME ".pam_environment", "variables" },
		{ HOME ".hgrc", "Mercurial" },
		{ PROJECT ".vscode/launch.json", "debugger" },
	};
	struct policy_fixture *fixture = *state;

	policy_fixture_load(fixture, "");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct pinfold_rule *rule =
			pinfold_rulebook_find(&fixture->book, PINFOLD_RULE_PROTECT, cases[i][0]);

		assert_non_null(strstr(rule->reason, cases[i][1]));
	}
}

static void names_go_beneath_each_path(void **state)
{
	policy_fixture_load(*state, "files: {protect: [{paths: [a, b], names: ['x{1,2}', y]},\n"
				    "                  {paths: [c], names: x1, movable: true}]}");
	policy_fixture_expect(*state, WRITE, PROJECT "b/x2", "p:protect");
	policy_fixture_expect(*state, WRITE, PROJECT "c/x1", "p:protect");
	policy_fixture_expect(*state, WRITE, PROJECT "a/z", "allow");
	policy_fixture_expect(*state, SYMLINK, PROJECT "a", "p:protect");
	policy_fixture_expect(*state, SYMLINK, PROJECT "c", "allow");
	policy_fixture_refuse(*state, "files: {deny: [{paths: a, names: [b/c]}]}", "is a path");
	policy_fixture_refuse(*state, "files: {deny: [{paths: a, names: []}]}", "is empty");
}

static void a_second_home_keeps_the_restrictions(void **state)
{
	struct policy_fixture *fixture = *state;

	pinfold_facts_add(&fixture->facts, PINFOLD_FACT_HOME, "/srv/real");
	policy_fixture_load(fixture, "files: {read: [~/notes], write: [/srv/real/.config]}");
	policy_fixture_expect(fixture, READ, "/srv/real/notes", "base:closed");
	policy_fixture_expect(fixture, READ, "/srv/real/.config/gh/hosts.yml", "base:tokens");
}

static void a_project_among_dependencies_keeps_its_rules(void **state)
{
	move_workspace(*state, "/srv/node_modules/x");
	policy_fixture_load(*state, "");
	policy_fixture_expect(*state, WRITE, "/srv/node_modules/x/.mcp.json", "base:mcp-config");
	policy_fixture_expect(*state, WRITE, "/srv/node_modules/x/node_modules/y/.mcp.json",
			      "allow");
}

static void ordinary_folders_can_move(void **state)
{
	static const char *const pairs[][2] = {
		{ PROJECT "vendor/", PROJECT "src/a/third_party/" },
		{ PROJECT "build/", "/tmp/build/" },
		{ PROJECT "node_modules/.stage/", PROJECT "node_modules/@scope/x/" },
	};
	static const char *const policies[] = { "mode: essential\nfiles: {read: [vendor]}", "" };
	struct policy_fixture *fixture = *state;

	for (size_t i = 0; i < ARRAY_SIZE(policies); i++) {
		policy_fixture_load(fixture, policies[i]);
		for (size_t j = 0; j < ARRAY_SIZE(pairs); j++)
			assert_int_equal(policy_fixture_state(fixture, pairs[j][0]),
					 policy_fixture_state(fixture, pairs[j][1]));
		assert_int_not_equal(policy_fixture_state(fixture, PROJECT "stage/"),
				     policy_fixture_state(fixture, PROJECT ".claude/"));
	}
	assert_in_range(fixture->size, 1, TABLE_BYTES_MAX);
}

static unsigned int rights_of(const struct policy_fixture *fixture, const char *path)
{
	return pinfold_dfa_rights(&fixture->dfa, policy_fixture_state(fixture, path));
}

static void exact_names_hold_where_case_is_ignored(void **state)
{
	struct policy_fixture *fixture = *state;

	policy_fixture_load(fixture,
			    "files:\n"
			    "  protect: [{paths: ['**/Build'], case: exact}]\n"
			    "  guard: [{paths: [PLAN], case: exact, format: json, frozen: a}]");
	policy_fixture_expect(fixture, WRITE, PROJECT "a/Build", "p:protect");
	policy_fixture_expect(fixture, WRITE, PROJECT "a/build", "allow");
	assert_true(rights_of(fixture, PROJECT "a/build") & PINFOLD_RIGHT_CASELESS);
	assert_true(rights_of(fixture, PROJECT "plan") & PINFOLD_RIGHT_CASELESS);
	assert_false(rights_of(fixture, PROJECT "PLAN") & PINFOLD_RIGHT_CASELESS);
}

static void temporary_folders_are_public(void **state)
{
	const unsigned int read = PINFOLD_RIGHT_READ, write = PINFOLD_RIGHT_WRITE;
	const unsigned int public = PINFOLD_RIGHT_PUBLIC;
	const struct {
		const char *path;
		unsigned int rights;
	} cases[] = {
		{ "/tmp/a", public },
		{ "/var/tmp/a/b", public },
		{ "/dev/shm/a/", public },
		{ "/tmp/a/shown", public | read },
		{ "/tmp/a/work/b", public | read | write },
		{ "/tmp/pinfold-1000/run/a", public | read | write },
		{ PROJECT "a", 0 },
	};

	policy_fixture_load(*state, "files: {read: [/tmp/a/shown], write: [/tmp/a/work]}");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *text __free = pinfold_format(PINFOLD_SECOND_PREFIX "%s", cases[i].path);

		assert_int_equal(rights_of(*state, text), cases[i].rights);
	}
}

static void secrets_are_watched(void **state)
{
	static const struct {
		const char *path;
		bool watched;
	} cases[] = {
		{ PROJECT ".env", true },
		{ PROJECT "api/.env.production", true },
		{ PROJECT "tls/server.key", true },
		{ PROJECT ".env.example", false },
		{ HOME ".gemini/.env", false },
		{ PROJECT ".env/bin/python", false },
		{ PROJECT "node_modules/x/test.key", false },
	};
	struct policy_fixture *fixture = *state;

	policy_fixture_load(fixture, "");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_int_equal(!!(fixture->dfa
					    .rights[policy_fixture_state(fixture, cases[i].path)] &
				    PINFOLD_RIGHT_WATCH),
				 cases[i].watched);
}

static void strict_and_service(void **state)
{
	struct policy_fixture *fixture = *state;

	policy_fixture_load(fixture, "extends: [strict, service]\nlift: [strict:ci-workflows]");
	policy_fixture_expect(fixture, WRITE, PROJECT "AGENTS.md", "strict:instructions");
	policy_fixture_expect(fixture, WRITE, PROJECT "lib/Makefile", "strict:build-scripts");
	policy_fixture_expect(fixture, WRITE, PROJECT "node_modules/x/package.json", "allow");
	policy_fixture_expect(fixture, WRITE, PROJECT ".github/workflows/ci.yml", "allow");
	policy_fixture_expect(fixture, CONNECT, "/run/systemd/notify", "allow");
	policy_fixture_expect(fixture, CONNECT, "/run/systemd/private", "pinfold:service-manager");
	assert_true(fixture->policy.respond);
	assert_true(fixture->table->flags & PINFOLD_TABLE_NARROW);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		policy_test(a_project),
		policy_test(the_home_as_the_workspace),
		policy_test(a_hidden_file_in_the_home_needs_its_own_grant),
		policy_test(one_lift_drops_each_part_of_a_rule),
		policy_test(a_reason_fits_its_path),
		policy_test(names_go_beneath_each_path),
		policy_test(a_second_home_keeps_the_restrictions),
		policy_test(a_project_among_dependencies_keeps_its_rules),
		policy_test(ordinary_folders_can_move),
		policy_test(exact_names_hold_where_case_is_ignored),
		policy_test(temporary_folders_are_public),
		policy_test(secrets_are_watched),
		policy_test(strict_and_service),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
