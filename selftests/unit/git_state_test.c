// SPDX-License-Identifier: GPL-2.0-only
/* What the git-state guard lets into a git folder, and which programs a command names. */
#include "policy_fixture.h"

#include <endian.h>
#include <fcntl.h>
#include <string.h>

#include "git/check.h"
#include "git/programs.h"
#include "util/alloc.h"
#include "util/buffer.h"

#define PROJECT "/home/dev/project/"
#define GIT PROJECT ".git/"
#define SHA1 "0123456789012345678901234567890123456789"
#define FILE_MODE 0100644

/* @refusal is a part of the reason, or NULL if the content is let in. */
static void expect(struct policy_fixture *fixture, const char *path, const char *data, size_t size,
		   size_t hash_size, const char *refusal)
{
	char *exact __free = memcpy(pinfold_alloc(size + 1, 1), data, size);
	int root __close = open("/", O_PATH);
	struct pinfold_git_change change = {
		.file.before = { "", 0 },
		.file.after = { exact, size },
		.file.path = path,
		.file.book = &fixture->book,
		.file.root = root,
		.own_repository = true,
		.hash_size = hash_size,
	};
	struct pinfold_error why = { .text = "let in" };
	bool refused = pinfold_git_check(&change, &why);

	if (refused != !!refusal || (refused && !strstr(why.text, refusal)))
		fail_msg("%s, %s: %s", path, exact, why.text);
}

static void text_files(void **state)
{
	static const struct {
		const char *path, *content, *refusal;
	} cases[] = {
		{ GIT "HEAD", "ref: refs/heads/fix/zoë\n", NULL },
		{ GIT "HEAD", "ref: refs/heads/main\r\n", NULL },
		{ GIT "worktrees/a/HEAD", SHA1 "\n", NULL },
		{ GIT "HEAD", "", "must name a ref" },
		{ GIT "HEAD", "ref: commondir\n", "must name a ref" },
		{ GIT "modules/a/b/HEAD", "ref: refs/../config\n", "must name a ref" },
		{ GIT "HEAD", "x\nref: refs/heads/main\n", "must name a ref" },
		{ PROJECT "docs/HEAD", "x\nref: refs/heads/main\n", NULL },
		{ PROJECT "docs/HEAD", "0123abc is a short name\n", NULL },
		{ PROJECT "docs/HEAD", "ref:\n\trefs/x", "would make a repository" },
		{ PROJECT "docs/HEAD", "ABC" SHA1 " and more", "would make a repository" },
		{ GIT "rebase-merge/strategy", "ort\n", NULL },
		{ GIT "rebase-merge/strategy", "ort/../x\n", "merge strategy" },
		{ GIT "rebase-merge/strategy", "resolve\n", "merge strategy" },
		{ GIT "sequencer/opts", "[options]\nstrategy = ours\nstrategy-option = x\n", NULL },
		{ GIT "sequencer/opts", "[options]\nstrategy = ort\n[OPTIONS] Strategy=x",
		  "strategy" },
		{ GIT "rebase-apply/apply-opt", "", NULL },
		{ GIT "rebase-apply/apply-opt", " '-C3' '--directory=a b' '--reject'\n", NULL },
		{ GIT "rebase-apply/apply-opt", " '-p1' '--unsafe-paths'\n", "pass on" },
		{ GIT "rebase-apply/apply-opt", " '--build-fake-ancestor=x'\n", "pass on" },
		{ GIT "reftable/tables.list", "0x01-0x02-ab.ref\n", NULL },
		{ GIT "reftable/tables.list", "../../../other/a.ref\n", "another folder" },
		{ GIT "objects/info/alternates", "# x\n../../a/.git/objects\n", NULL },
		{ GIT "objects/info/alternates", "/home/dev/closed/.git/objects\n", "can read" },
		{ GIT "objects/info/alternates", "/home/dev/project/src\n", "can read" },
		{ GIT "objects/info/alternates", "\"/x\"/../../../a/.git/objects\n", "can read" },
	};

	policy_fixture_load(*state, "version: 1");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		expect(*state, cases[i].path, cases[i].content, strlen(cases[i].content), 0,
		       cases[i].refusal);
}

struct index {
	struct pinfold_buffer bytes;
	unsigned int version;
	size_t hash_size;
};

static void add_zeros(struct index *index, size_t count)
{
	while (count--)
		pinfold_buffer_add(&index->bytes, "", 1);
}

static void add_number(struct index *index, uint32_t number)
{
	number = htobe32(number);
	pinfold_buffer_add(&index->bytes, &number, sizeof(number));
}

static struct index begin(unsigned int version, size_t hash_size, unsigned int entries)
{
	struct index index = { .version = version, .hash_size = hash_size };

	pinfold_buffer_puts(&index.bytes, "DIRC");
	add_number(&index, version);
	add_number(&index, entries);
	return index;
}

/* Returns its offset. @strip is for version 4, where @text is only the end of the name. */
static size_t add_entry(struct index *index, uint32_t mode, size_t length, uint8_t strip,
			const char *text)
{
	size_t start = index->bytes.length;
	uint16_t flags = htobe16(length);

	add_zeros(index, 24);
	add_number(index, mode);
	add_zeros(index, 12 + index->hash_size);
	pinfold_buffer_add(&index->bytes, &flags, sizeof(flags));
	pinfold_buffer_add(&index->bytes, &strip, index->version == 4);
	pinfold_buffer_add_word(&index->bytes, text);
	if (index->version < 4)
		add_zeros(index, -(index->bytes.length - start) % 8);
	return start;
}

static void add_extension(struct index *index, const char *name, size_t size)
{
	pinfold_buffer_puts(&index->bytes, name);
	add_number(index, size);
}

static void end(struct policy_fixture *fixture, struct index *index, const char *refusal)
{
	add_zeros(index, index->hash_size);
	expect(fixture, GIT "index", index->bytes.data, index->bytes.length, index->hash_size,
	       refusal);
	pinfold_buffer_clear(&index->bytes);
}

static void index_paths(void **state)
{
	static const struct {
		const char *path, *refusal;
	} cases[] = {
		{ "a/..b/.../.gitignore", NULL },
		{ "../x", "leave" },
		{ "a/../../x", "leave" },
		{ "/etc/x", "leave" },
		{ "a//x", "leave" },
		{ "./x", "leave" },
		{ "a/..", "leave" },
		{ "a/", "leave" },
		{ ".git/config", "git folder" },
		{ "a/.GiT", "git folder" },
		{ ".git. /x", "git folder" },
		{ "GIT~1/x", "git folder" },
		{ "", "not an index" },
	};

	policy_fixture_load(*state, "version: 1");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		for (unsigned int version = 2; version <= 4; version++) {
			struct index index = begin(version, version == 3 ? 32 : 20, 2);

			add_entry(&index, FILE_MODE, 1, 0, "+");
			add_entry(&index, FILE_MODE, strlen(cases[i].path), 1, cases[i].path);
			end(*state, &index, cases[i].refusal);
		}
	}
}

static void index_names_in_parts(void **state)
{
	struct index index = begin(4, 20, 2);

	policy_fixture_load(*state, "version: 1");
	add_entry(&index, FILE_MODE, 2, 0, ".a");
	add_entry(&index, FILE_MODE, 4, 1, "./x");
	end(*state, &index, "../x would leave");

	index = begin(2, 20, 1);
	add_entry(&index, FILE_MODE, 2, 0, "..x");
	end(*state, &index, "not an index");

	index = begin(2, 20, 2);
	add_entry(&index, FILE_MODE, 0, 0, "");
	add_entry(&index, 040000, 2, 0, "a/");
	add_extension(&index, "link", 0);
	end(*state, &index, NULL);

	index = begin(2, 20, 2);
	add_entry(&index, FILE_MODE, 1, 0, "a");
	end(*state, &index, "not an index");
}

/* The second entry is "a/b" after the first, and "/b" to a thread that starts there. */
static void try_blocks(struct policy_fixture *fixture, bool whole, size_t shift, size_t end_shift,
		       const char *refusal)
{
	struct index index = begin(4, 20, 2);
	size_t first = add_entry(&index, FILE_MODE, 1, 0, "a");
	size_t second = add_entry(&index, FILE_MODE, 3, whole, whole ? "a/b" : "/b");
	size_t extensions = index.bytes.length;
	const uint32_t table[] = { 1, first, 1, second + shift, 1 };

	add_extension(&index, "IEOT", sizeof(table));
	for (size_t i = 0; i < ARRAY_SIZE(table); i++)
		add_number(&index, table[i]);
	add_extension(&index, "EOIE", 24);
	add_number(&index, extensions + end_shift);
	add_zeros(&index, 20);
	end(fixture, &index, refusal);
}

static void index_extensions(void **state)
{
	static const char resolved[] = "../x\0"
				       "0\0"
				       "0\0"
				       "0";
	struct index index = begin(2, 20, 0);

	policy_fixture_load(*state, "version: 1");
	add_extension(&index, "REUC", sizeof(resolved));
	pinfold_buffer_add(&index.bytes, resolved, sizeof(resolved));
	end(*state, &index, "leave");

	try_blocks(*state, true, 0, 0, NULL);
	try_blocks(*state, false, 0, 0, "not an index");
	try_blocks(*state, true, 8, 0, "not an index");
	try_blocks(*state, true, 0, 8, "not an index");
}

static void programs_of_commands(void **state)
{
	static const char *const cases[][2] = {
		{ "./lint.sh src/ README.md", "./lint.sh" },
		{ "eslint --fix src/a.js", "" },
		{ "!sh -e 'my check' && A=b/c env tools/x | ~/bin/y", "my check,tools/x,~/bin/y" },
		{ "\"$(git rev-parse --show-toplevel)/a b\" %f", "./a b" },
		{ "\"$HOME\"/x; $OTHER/y", "~/x" },
		{ ".venv/bin/python3.12 -m strip", ".venv/bin/python3.12" },
		{ "bash -ec 'cd x; node a.js b.js'", "a.js" },
		{ "!f() { uv run python a\\ b.py \"$@\"; }; f", "a b.py" },
		{ "'unclosed/x", "unclosed/x" },
		{ "!f(){ ./a; }; g () { (./b) >out/log; }", "./a,./b" },
		{ "echo \"$(./a)\" `sh b` # ./c", "./a,b" },
		{ "if ./a; then ! (./b); fi", "./a,./b" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct pinfold_strv paths __strv = {};
		char *found __free = NULL;

		pinfold_git_command_programs(cases[i][0], &paths);
		found = pinfold_strv_join(&paths, ",");
		assert_string_equal(found, cases[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		policy_test(text_files),
		policy_test(index_paths),
		policy_test(index_names_in_parts),
		policy_test(index_extensions),
		cmocka_unit_test(programs_of_commands),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
