// SPDX-License-Identifier: GPL-2.0-only
#include "policy_fixture.h"

#include <ftw.h>
#include <string.h>
#include <sys/stat.h>

#include "../../kmod/rights.h"
#include "util/alloc.h"
#include "util/file.h"

int policy_fixture_setup(void **state)
{
	static const char *const facts[PINFOLD_FACTS] = {
		[PINFOLD_FACT_HOME] = "/home/dev",
		[PINFOLD_FACT_WORKSPACE] = "/home/dev/project",
		[PINFOLD_FACT_REPOSITORY] = "/home/dev/project",
		[PINFOLD_FACT_GIT_DIRS] = "/home/dev/project/.git",
		[PINFOLD_FACT_PATH] = "/home/dev/tools/bin",
		[PINFOLD_FACT_TOOLCHAINS] = "/home/dev/tools",
		[PINFOLD_FACT_TMPDIR] = "/tmp/pinfold-1000/run",
		[PINFOLD_FACT_CACHE] = "/home/dev/.cache/pinfold/project",
		[PINFOLD_FACT_STATE] = "/home/dev/.local/state/pinfold/agents",
		[PINFOLD_FACT_DENIALS] = "/tmp/pinfold-1000/run.denials",
		[PINFOLD_FACT_PINFOLD_FILES] = "/home/dev/.config/pinfold",
		[PINFOLD_FACT_PINFOLD_DATA] = "/tmp/pinfold-1000",
	};
	struct policy_fixture *fixture = pinfold_alloc(1, sizeof(*fixture));

	*state = fixture;
	for (size_t i = 0; i < PINFOLD_FACTS; i++)
		if (facts[i])
			pinfold_facts_add(&fixture->facts, i, facts[i]);
	fixture->checkout = get_current_dir_name();
	fixture->scratch = pinfold_strdup("/tmp/policy-test.XXXXXX");
	fixture->dirs = (struct pinfold_policy_dirs){ realpath("policy", NULL), "admin", "user" };
	return !mkdtemp(fixture->scratch) || chdir(fixture->scratch) || mkdir("admin", 0700) ||
	       mkdir("user", 0700);
}

static void unload(struct policy_fixture *fixture)
{
	pinfold_policy_release(&fixture->policy);
	pinfold_rulebook_release(&fixture->book);
	free(pinfold_take(fixture->table));
}

static int remove_entry(const char *path, const struct stat *status __maybe_unused,
			int type __maybe_unused, struct FTW *place __maybe_unused)
{
	return remove(path);
}

int policy_fixture_teardown(void **state)
{
	struct policy_fixture *fixture __free = *state;
	int result = chdir(fixture->checkout) ||
		     nftw(fixture->scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);

	unload(fixture);
	pinfold_facts_release(&fixture->facts);
	free((char *)fixture->dirs.presets);
	free(fixture->checkout);
	free(fixture->scratch);
	return result;
}

void policy_fixture_write(const char *path, const char *text)
{
	FILE *file __fclose = fopen(path, "we");

	assert_non_null(file);
	assert_true(fputs(text, file) >= 0);
}

const char *policy_fixture_try(struct policy_fixture *fixture, const char *text, const char *mode)
{
	struct pinfold_strv sources __strv = {};
	struct pinfold_error *err = &fixture->err;

	unload(fixture);
	policy_fixture_write("p.yaml", text);
	pinfold_strv_add(&sources, "p.yaml");
	if (pinfold_policy_load(&fixture->policy, &fixture->dirs, &sources, mode, err) ||
	    pinfold_policy_resolve(&fixture->policy, &fixture->facts, &fixture->book, err))
		return err->text;
	fixture->table = pinfold_table_compile(&fixture->policy, &fixture->book, NULL,
					       &fixture->size, err);
	if (!fixture->table)
		return err->text;
	assert_null(pinfold_dfa_verify(&fixture->dfa, fixture->table, fixture->size));
	return "";
}

void policy_fixture_load(struct policy_fixture *fixture, const char *text)
{
	assert_string_equal(policy_fixture_try(fixture, text, NULL), "");
}

void policy_fixture_refuse(struct policy_fixture *fixture, const char *text, const char *message)
{
	const char *error = policy_fixture_try(fixture, text, NULL);

	if (!strstr(error, message))
		fail_msg("'%.200s' gave '%s', not '%s'", text, error, message);
}

unsigned int policy_fixture_state(const struct policy_fixture *fixture, const char *path)
{
	return pinfold_dfa_walk(&fixture->dfa, fixture->table->start, path);
}

void policy_fixture_expect(const struct policy_fixture *fixture, enum pinfold_op op,
			   const char *path, const char *expected)
{
	static const unsigned int wants[] = {
		[PINFOLD_OP_READ] = PINFOLD_RIGHT_READ,
		[PINFOLD_OP_WRITE] = PINFOLD_RIGHT_WRITE,
		[PINFOLD_OP_SYMLINK] = PINFOLD_RIGHT_WRITE,
		[PINFOLD_OP_EXEC] = PINFOLD_RIGHT_EXEC,
		[PINFOLD_OP_MAP] = PINFOLD_RIGHT_MAP,
		[PINFOLD_OP_CONNECT] = PINFOLD_RIGHT_CONNECT,
	};
	unsigned int rights = pinfold_dfa_rights(&fixture->dfa,
						 policy_fixture_state(fixture, path));
	enum pinfold_cause cause = pinfold_rights_judge(rights, wants[op]);
	const char *got;

	if (!cause && op == PINFOLD_OP_SYMLINK && rights & PINFOLD_RIGHT_LEAD)
		cause = PINFOLD_CAUSE_LEAD;
	if (!cause && op == PINFOLD_OP_SYMLINK && rights & PINFOLD_RIGHT_PLAIN)
		cause = PINFOLD_CAUSE_GUARD;
	got = cause ? pinfold_rulebook_explain(&fixture->book, op, cause, path).rule : "allow";
	if (strcmp(got, expected))
		fail_msg("operation %d on %s: %s, not %s", op, path, got, expected);
}
