// SPDX-License-Identifier: GPL-2.0-only
/* The reader: what it refuses, with which words, and what it takes as the same. */
#include "policy_fixture.h"

#include "reader/limits.h"
#include "util/alloc.h"
#include "util/buffer.h"

static void faults_are_located(void **state)
{
	static const char *const cases[][2] = {
		{ "version: 1\nfiels: {}",
		  "p.yaml:2:1: unknown key 'fiels'; did you mean 'files'?" },
		{ "files:\n  wirte: [a]",
		  "p.yaml:2:3: unknown key 'wirte'; did you mean 'write'?" },
		{ "files: {deny: [{path: a}]}", "1:17: unknown key 'path'; did you mean 'paths'?" },
		{ "files: {deny: [{paths: a, case: exact}]}", "only 'protect' and 'guard' take" },
		{ "environment: {}", "did you mean 'env'?" },
		{ "zzzzzzz: 1", "expected one of: version, " },
		{ "files:\n  read: [a]\n  read: [b]",
		  "p.yaml:3:3: duplicate key 'read'; the first is on line 2" },
		{ "env: {set: {A: b, A: c}}", "1:19: duplicate key 'A'" },
		{ "version: 2", "1:10: unknown version '2'" },
		{ "mode: enforcing", "1:7: unknown value 'enforcing'; did you mean 'enforce'?" },
		{ "- a", "1:1: expected lines of 'key: value'" },
		{ "files: [a]", "1:8: expected lines of 'key: value'" },
		{ "files:\n  deny:\n    - **/x", "put quotes around" },
		{ "files: {deny: [*secret]}", "put quotes around" },
		{ "files:\n\tread: [a]", "2:1: found character that cannot start any token" },
		{ "files: {read: [caf\xe9]}", "save the file as UTF-8" },
		{ "files: {read: [\"a\\0b\"]}", "1:16: this text has a NUL" },
		{ "files:\n  read:\n    - !x", "3:7: '!' starts a YAML tag" },
		{ "version: 1\n---\nmode: monitor", "3:1: a second document" },
		{ "version: 1\nmode:\u00a0enforce\nfiles: {}", "no-break space" },
		{ "files: {deny: [a,\u00a0b]}", "no-break space" },
		{ "```yaml\nversion: 1\n```", "Markdown fence" },
		{ "files: {read: ~}", "a lone ~ is nothing" },
		{ "files: {read: ['']}", "1:16: bad path '': it is empty" },
		{ "files: {read: ['a[b']}", "a '[' is never closed" },
		{ "files: {read: ['a{b,c']}", "a '{' is never closed" },
		{ "files: {read: ['[z-a]']}", "runs backwards" },
		{ "files: {read: ['**.pem']}", "'**' stands alone" },
		{ "files: {write: ['**']}", "write '.' for the whole workspace" },
		{ "files: {read: ['*/../x']}", "'..' can't follow a wildcard" },
		{ "files: {read: [~other/x]}", "only your own home" },
		{ "files: {deny: [src\\keys]}", "folders are separated by '/'" },
		{ "files: {deny: [\u201cx\u201d]}", "curly quote" },
		{ "files: {deny: [$WORKSAPCE/x]}", "did you mean $WORKSPACE?" },
		{ "files: {deny: [/home/$USER/x]}", "only be the first part" },
		{ "files: {deny: [{name: x}]}", "1:16: this entry has no 'paths'" },
		{ "files: {deny: [{paths: x, quiet: maybe}]}", "1:34: expected true or false" },
		{ "files: {guard: [a.json]}", "a guard is an entry" },
		{ "files: {guard: [{paths: a, format: json}]}", "needs 'frozen'" },
		{ "network: {allow: ['https://example.org']}", "1:19: bad host" },
		{ "network: {sockets: [a, /run/dbus/system_bus_socket]}",
		  "1:24: /run/dbus/system_bus_socket can't be granted" },
		{ "network: {sockets: [/var/run/user/1000/bus]}", "can't be granted" },
		{ "env: {keep: [A=b]}", "1:14: a variable's name" },
		{ "env: {set: {A: $NOPE}}", "1:16: unknown variable $NOPE" },
		{ "state: {folders: [$STATE/../x]}", "private state lies beneath" },
		{ "limits: {memory: 8}", "1:18: memory is a size" },
		{ "limits: {memory: '1,5G'}", "memory is a size" },
		{ "limits: {pids: -1}", "1:16: pids is a whole number" },
		{ "extends: [stirct]",
		  "p.yaml:1:11: no policy is named 'stirct'; did you mean 'strict'?" },
		{ "extends: [./missing.yaml]", "p.yaml:1:11: can't read the policy" },
		{ "extends: [./p.yaml]", "p.yaml:1:11: a cycle" },
		{ "lift: [base:editor-task]",
		  "1:8: no rule is named 'base:editor-task'; did you mean 'base:editor-tasks'?" },
		{ "lift: [direnv]", "did you mean 'base:direnv'?" },
		{ "lift: [pinfold:integrity]", "own rules can't be lifted" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		policy_fixture_refuse(*state, cases[i][0], cases[i][1]);
}

static void spellings_agree(void **state)
{
	static const char *const spellings[] = {
		"version: 1\nfiles:\n  read: [\"~/my caf\u00e9\"]\n  deny: [a, b]\n",
		"\xef\xbb\xbfversion: 1\r\nfiles:\r\n  read:\r\n  - ~/my caf\u00e9  \r\n  deny: [a, b]\r\n",
		"# note\n---\nfiles: # more\n  deny: [&a a, [*a, b]]\n  read: $HOME/my caf\u00e9/\n  write:\n---\n",
		"files:\n  <<: {deny: [c], read: '${HOME}/./my caf\u00e9/**'}\n  deny: ['./{a,b}']\n",
		"{\"files\": {\"read\": [\"../my caf\\u00e9\"], \"deny\": [{\"paths\": [\"a\", \"x/../b\"]}]}}",
	};
	struct policy_fixture *fixture = *state;

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		policy_fixture_load(fixture, spellings[i]);
		policy_fixture_expect(fixture, PINFOLD_OP_READ, "/home/dev/my caf\u00e9/x",
				      "allow");
		policy_fixture_expect(fixture, PINFOLD_OP_READ, "/home/dev/my cafe/x",
				      "base:closed");
		policy_fixture_expect(fixture, PINFOLD_OP_READ, "/home/dev/project/a", "p:deny");
		policy_fixture_expect(fixture, PINFOLD_OP_READ, "/home/dev/project/b/", "p:deny");
		policy_fixture_expect(fixture, PINFOLD_OP_READ, "/home/dev/project/c", "allow");
	}
}

static void settings_are_read(void **state)
{
	struct policy_fixture *fixture = *state;
	const struct pinfold_policy *policy = &fixture->policy;
	char *value __free = NULL;

	policy_fixture_load(
		fixture,
		"limits: {memory: 1.5 GiB, pids: 4096}\n"
		"env: {keep: ['AWS_*'], secret: [KEY], set: {TMPDIR: '~/$$1 ${WORKSPACE}x $y'}}\n"
		"args: {tool: [-c, 1]}\n"
		"state: {folders: [$STATE/tool], copy: {$STATE/tool/rc: ~/.toolrc}}\n");
	assert_int_equal(policy->memory_limit, 1536ULL << 20);
	assert_int_equal(policy->pids_limit, 4096);
	assert_true(pinfold_strv_contains(&policy->env_keep, "AWS_*"));
	assert_true(pinfold_strv_contains(&policy->env_secret, "KEY"));
	assert_string_equal(policy->args.items[1].value, "1");
	assert_string_equal(policy->state_copies.items[0].value, "~/.toolrc");
	value = pinfold_facts_substitute(&fixture->facts,
					 pinfold_settings_find(&policy->env_set, "TMPDIR")->value);
	assert_string_equal(value, "/home/dev/$1 /home/dev/projectx $y");
	assert_null(pinfold_facts_substitute(&fixture->facts, "$GIT_RUNS/x"));
}

/* @item is a format that may use its number. */
static void refuse_repeated(struct policy_fixture *fixture, const char *head, const char *item,
			    size_t count, const char *message)
{
	struct pinfold_buffer text __buffer = {};

	pinfold_buffer_puts(&text, head);
	for (size_t i = 0; i < count; i++)
		pinfold_buffer_printf(&text, item, i);
	policy_fixture_refuse(fixture, pinfold_buffer_text(&text), message);
}

static void limits_are_kept(void **state)
{
	struct pinfold_buffer bomb __buffer = {};

	refuse_repeated(*state, "", "# %zu padding padding\n", 60000, "the limit is 1 MiB");
	refuse_repeated(*state, "files: ", "[", 500000, "nested more than 16 deep");
	refuse_repeated(*state, "files:\n read:\n", "  - &a%zu x\n", 1001,
			"more than 1000 anchors");
	refuse_repeated(*state, "files:\n read:\n", "  - x%zu\n", 20001,
			"the limit is 20000 paths");
	refuse_repeated(*state, "files:\n read:\n  - x", "{a,b}", 11, "more than 1024 patterns");
	refuse_repeated(*state, "files:\n read:\n  - ", "x", 4096, "longer than 4095 bytes");
	refuse_repeated(*state, "files:\n deny:\n  - x/*a", "?", 24, "65535 matcher states");
	refuse_repeated(*state, "network:\n allow:\n", "  - 10.0.0.1:1%04zu\n", 1025,
			"1024 address rules");

	pinfold_buffer_puts(&bomb, "files:\n read:\n  - &a0 []\n");
	for (int i = 1; i < 12; i++) {
		pinfold_buffer_printf(&bomb, "  - &a%d [", i);
		for (int j = 0; j < 9; j++)
			pinfold_buffer_printf(&bomb, "*a%d, ", i - 1);
		pinfold_buffer_puts(&bomb, "]\n");
	}
	policy_fixture_refuse(*state, pinfold_buffer_text(&bomb), "more than 500000 items");
	policy_fixture_refuse(*state, "files: {read: &a [*a]}", "nested more than 16 deep");
	policy_fixture_refuse(*state, "files: &a {<<: *a}", "nested more than 16 deep");
}

/* Each file of a policy protects itself, and that is no part of what it says. */
static struct pinfold_table *compile_without_files(struct policy_fixture *fixture, size_t *size)
{
	pinfold_strv_clear(&fixture->policy.files);
	pinfold_rulebook_release(&fixture->book);
	assert_int_equal(pinfold_policy_resolve(&fixture->policy, &fixture->facts, &fixture->book,
						&fixture->err),
			 0);
	return pinfold_table_compile(&fixture->policy, &fixture->book, NULL, size, &fixture->err);
}

static void printing_keeps_the_meaning(void **state)
{
	struct policy_fixture *fixture = *state;
	struct pinfold_table *before __free = NULL;
	struct pinfold_table *after __free = NULL;
	char *text __free = NULL;
	json_auto_t *credentials = NULL;
	size_t size, length, arguments;
	FILE *out = open_memstream(&text, &length);

	policy_fixture_load(
		fixture,
		"extends: [strict, service, gitlab]\nmode: essential\nlift: [base:direnv]\n"
		"files: {read: [~/a b, '~'], protect: [/srv/x], deny: ['**/{{x}}.[a-c]']}\n"
		"network: {allow: ['192.0.2.0/24:5432', example.org]}\n"
		"exec: {allow: [git], deny: [curl]}\nlimits: {memory: 8G}\nargs: {a: ['']}\n");
	assert_int_equal(pinfold_policy_print(&fixture->policy, out, &fixture->err), 0);
	fclose(out);
	before = compile_without_files(fixture, &size);
	credentials = json_incref(fixture->policy.credentials);
	arguments = fixture->policy.args.count;

	policy_fixture_load(fixture, text);
	after = compile_without_files(fixture, &length);
	assert_int_equal(length, size);
	assert_memory_equal(after, before, size);
	assert_int_equal(fixture->policy.memory_limit, 8ULL << 30);
	assert_non_null(pinfold_settings_find(&fixture->policy.args, "a"));
	assert_int_equal(fixture->policy.args.count, arguments);
	assert_true(fixture->policy.forbids_remote_tools);
	assert_true(json_equal(fixture->policy.credentials, credentials));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		policy_test(faults_are_located),	 policy_test(spellings_agree),
		policy_test(settings_are_read),		 policy_test(limits_are_kept),
		policy_test(printing_keeps_the_meaning),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
