// SPDX-License-Identifier: GPL-2.0-only
/* What the shipped guards let into a file. */
#include "policy_fixture.h"

#include <string.h>

#include "git/check.h"
#include "guard/json.h"
#include "reader/saved_grants.h"
#include "util/alloc.h"

#define WORKSPACE "/home/dev/project"

/* @refusal is a part of the reason, or NULL if the change is let in. */
struct change {
	const char *before;
	const char *after;
	const char *refusal;
};

#define CORE "[core]\nbare = false\n"
#define SHA256 "[extensions]\nobjectformat = sha256\n"
#define USERS CORE "pager = less\nhooksPath = /dev/null\n"
#define ADDS(text, refusal) { CORE, CORE text "\n", refusal }
#define URL(url, refusal) ADDS("[remote \"o\"]\nurl = " url, refusal)
#define BAD_URL(url) URL(url, "remote.o.url has a value")

static const struct change git_changes[] = {
	ADDS("[user]\nname = Zoë O'Hara\nemail = z@example.test", NULL),
	ADDS("[remote \"o\"]\nurl = git@example.test:a/b.git\n[branch \"f/x\"]\nremote = o", NULL),
	ADDS("[branch \"x\"]\ndescription = \"two\\nlines\"\n# core.pager = x", NULL),
	ADDS("[submodule \"s\"]\nupdate = rebase", NULL),
	{ USERS, USERS "[pull]\nrebase\n", NULL },
	{ USERS "[user]\nname = A\n", USERS, NULL },
	{ CORE, "\xef\xbb\xbf[CORE]\r\n\tBare = false\r\n", NULL },
	URL("https://user:token@example.test:8443/a%20b.git", NULL),
	URL("ssh://git@[::1]:22/a", NULL),
	URL("/tmp/hub.git", NULL),

	ADDS("fsmonitor = x", "core.fsmonitor"),
	ADDS("[CoRe] SSHcommand = x", "core.sshcommand"),
	ADDS("worktree = /", "core.worktree"),
	ADDS("repositoryformatversion = 2", "core.repositoryformatversion"),
	{ SHA256 "[core]\nrepositoryformatversion = 1\n", SHA256, "core.repositoryformatversion" },
	ADDS("[alias]\nst = !x", "alias.st"),
	ADDS("[include]\npath = ../x", "include.path"),
	ADDS("[includeIf \"gitdir:/\"]\npath = x", "includeif.gitdir:/.path"),
	ADDS("[filter \"a\"]\nclean = x", "filter.a.clean"),
	ADDS("[credential]\nhelper = x", "credential.helper"),
	ADDS("[url \"ext::x\"]\ninsteadOf = https://", "insteadof"),
	ADDS("[remote.o]\nuploadpack = x", "remote.o.uploadpack"),
	ADDS("[remote \"o.url\"]\nvcs = x", "remote.o.url.vcs"),
	ADDS("[unheard]\nof = 1", "unheard.of"),
	ADDS("[submodule \"s\"]\nupdate = !x", "submodule.s.update"),
	ADDS("[submodule \"../s\"]\nactive = true", "submodule.../s.active"),
	ADDS("[branch \"b\"]\nremote = ext::x", "branch.b.remote"),
	ADDS("[branch \"b\"]\nmerge = --upload-pack=x", "branch.b.merge"),
	ADDS("[user]\nname = a\\\n[core] pager = x", "is continued"),
	ADDS("[broken", "can't read the new"),
	{ CORE, "[core]\nbare = true\n", "core.bare" },
	{ USERS, CORE "pager = less\n", "core.hookspath" },
	{ USERS, CORE "pager = more\nhooksPath = /dev/null\n", "core.pager" },
	{ CORE "pager = a\npager = b\n", CORE "pager = b\npager = a\n", "core.pager" },
	BAD_URL("ext::sh -c x"),
	BAD_URL("helper://example.test/a"),
	BAD_URL("ssh://-oProxyCommand=x/a"),
	BAD_URL("-x@example.test:a"),
	BAD_URL("ssh://`x`/a"),
	BAD_URL("https://example.test/%0ahost=other"),
	BAD_URL("./folder-with-hooks"),
};

#define PROJECT(path, members) "{\"projects\": {\"" path "\": {" members "}}}"
#define SERVER "\"mcpServers\": {\"a\": {\"command\": \"x\"}}"
#define TRUST "\"hasTrustDialogAccepted\": true"

static const struct change json_changes[] = {
	{ "", "{\"numStartups\": 1}", NULL },
	{ "{" SERVER "}", "\xef\xbb\xbf{\"tips\": 123456789012345678901,\r\n" SERVER "}", NULL },
	{ "{}", "{\"cut\": \"\\ud83d\"}", NULL },
	{ "{}", PROJECT("/x", "\"mcpServers\": {}, \"allowedTools\": [], \"lastCost\": 1"), NULL },
	{ "{}", PROJECT("/x", "\"hasTrustDialogAccepted\": false"), NULL },
	{ "{}", PROJECT(WORKSPACE, TRUST), NULL },
	{ "{}", "{\"oauthAccount\": {\"displayName\": \"A\"}}", NULL },

	{ "", "{" SERVER "}", "mcpServers.a is locked" },
	{ "{" SERVER "}", "{}", "mcpServers.a" },
	{ "{" SERVER "}", "{\"mcpServers\": {\"a\": {\"command\": \"y\"}}}", "mcpServers.a" },
	{ "{}", "{\"mcp\\u0053ervers\": {\"a\": 1}}", "mcpServers.a" },
	{ "{}", "{\"MCPSERVERS\": {\"a\": 1}}", "MCPSERVERS.a" },
	{ "{}", "{\"__proto__\": {" SERVER "}}", "__proto__" },
	{ "{}", PROJECT(WORKSPACE, SERVER), "projects." WORKSPACE ".mcpServers.a" },
	{ "{}", PROJECT("/a.b", "\"allowedTools\": [\"Bash\"]"), "allowedTools" },
	{ "{}", PROJECT("/a", "\"enabledMcpServers\": [\"a\"]"), "enabledMcpServers" },
	{ "{}", "{\"remoteControlAtStartup\": true}", "remoteControlAtStartup" },
	{ "{}", "{\"replBridgeEnabled\": true}", "replBridgeEnabled" },
	{ "{}", "{\"autoUploadSessions\": true}", "autoUploadSessions" },
	{ "{}", "{\"primaryApiKey\": \"x\"}", "primaryApiKey" },
	{ "{\"oauthAccount\": {\"accountUuid\": \"a\"}}", "{}", "oauthAccount.accountUuid" },
	{ "{}", PROJECT("/home/dev", TRUST), "hasTrustDialogAccepted" },
	{ "{}", PROJECT(WORKSPACE "/sub", TRUST), "hasTrustDialogAccepted" },
	{ "{}", "{" SERVER ", \"mcpServers\": {}}", "duplicate" },
	{ "{}", "{} {" SERVER "}", "not plain JSON" },
	{ "{}", "{/* */}", "not plain JSON" },
	{ "{", "{}", "present content" },
};

#define OWN_GUARD \
	"files: {guard: [{paths: [package.json], format: json, frozen: [scripts], mutable: [scripts.test]}]}"

static const struct change package_changes[] = {
	{ "{\"scripts\": {\"a\": \"x\"}}", "{\"scripts\": {\"a\": \"x\", \"test\": \"y\"}}", NULL },
	{ "{}", "{\"dependencies\": {\"scripts\": \"1\"}}", NULL },
	{ "{}", "{\"scripts\": {\"postinstall\": \"x\"}}", "scripts.postinstall" },
	{ "{\"scripts\": {\"a\": \"x\"}}", "{\"scripts\": \"x\"}", "scripts" },
};

static const struct change rebase_changes[] = {
	{ "", "pick 1 exec\nfixup 2\nbreak\n# x, exec <command>\n", NULL },
	{ "pick 1\nexec make\npick 2\nexec make\n", "pick 2\nexec make\n", NULL },
	{ "", "pick 1\nexec x\n", "an exec step" },
	{ "", "pick 1\r\n \tx x", "an exec step" },
	{ "exec make\n", "exec make; x\n", "an exec step" },
	{ "exec make\n", "exec make\nexec make\n", "an exec step" },
};

static void try_changes(struct policy_fixture *fixture, const char *path,
			const struct change *changes, size_t count)
{
	policy_fixture_load(fixture, OWN_GUARD);
	assert_non_null(pinfold_rulebook_find(&fixture->book, PINFOLD_RULE_GUARD, path));

	for (const struct change *one = changes; one < changes + count; one++) {
		struct pinfold_git_change change __git_change = {
			.file.before = { (char *)one->before, strlen(one->before) },
			.file.after = { (char *)one->after, strlen(one->after) },
			.file.workspace = WORKSPACE,
			.file.path = path,
			.file.book = &fixture->book,
		};
		struct pinfold_error why = { .text = "let in" };
		bool refused = pinfold_guard_check_json(&change.file, &why) ||
			       pinfold_git_check(&change, &why);

		if (refused != !!one->refusal || (refused && !strstr(why.text, one->refusal)))
			fail_msg("%s: %s", one->after, why.text);
	}
}

static void git_config(void **state)
{
	try_changes(*state, WORKSPACE "/.git/config", git_changes, ARRAY_SIZE(git_changes));
}

static void claude_json(void **state)
{
	try_changes(*state, "/home/dev/.claude.json", json_changes, ARRAY_SIZE(json_changes));
}

static void own_json(void **state)
{
	try_changes(*state, WORKSPACE "/package.json", package_changes,
		    ARRAY_SIZE(package_changes));
}

static void todo_list(void **state)
{
	try_changes(*state, WORKSPACE "/a/.git/worktrees/b/rebase-merge/git-rebase-todo",
		    rebase_changes, ARRAY_SIZE(rebase_changes));
}

/* An agent chooses the names that the user is asked about. */
static void saved_grants_stay_literal(void **state)
{
	static const char odd[] = "/srv/*{a,b} $HOME ]  write: [/] # 'x\"";
	struct policy_fixture *fixture = *state;

	policy_fixture_write("saved.yaml",
			     "# mine\nversion: 1\nfiles: {write: [/srv/old], read: }");
	for (int twice = 0; twice < 2; twice++)
		assert_false(pinfold_saved_add("saved.yaml", PINFOLD_GRANT_READ, odd,
					       &fixture->err));
	assert_false(pinfold_saved_add("saved.yaml", PINFOLD_GRANT_HOST, "[::1]:80",
				       &fixture->err));
	assert_true(pinfold_saved_add("saved.yaml", PINFOLD_GRANT_READ, "/\xff", &fixture->err));
	assert_true(pinfold_saved_add("saved.yaml", PINFOLD_GRANT_READ, "/a\nb", &fixture->err));

	policy_fixture_load(fixture, "{version: 1, extends: [./saved.yaml]}");
	policy_fixture_expect(fixture, PINFOLD_OP_READ, odd, "allow");
	policy_fixture_expect(fixture, PINFOLD_OP_WRITE, odd, "base:closed");
	policy_fixture_expect(fixture, PINFOLD_OP_READ, "/srv/a", "base:closed");
	policy_fixture_expect(fixture, PINFOLD_OP_WRITE, "/srv/old", "allow");
	assert_int_equal(fixture->policy.hosts.count, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		policy_test(git_config),
		policy_test(claude_json),
		policy_test(own_json),
		policy_test(todo_list),
		policy_test(saved_grants_stay_literal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
