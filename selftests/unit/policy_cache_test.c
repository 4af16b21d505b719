// SPDX-License-Identifier: GPL-2.0-only
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "policy_fixture.h"

#define READ_NOTES "version: 1\nfiles: {read: [~/notes]}\n"

/* Whatever the cache holds, the table must be the one that is compiled without it. */
static void compile(struct policy_fixture *fixture, const char *text)
{
	const struct pinfold_compile_options options = { .cache = "tables" };
	struct pinfold_table *table __free = NULL;
	size_t size;

	mkdir("tables", 0700);
	policy_fixture_load(fixture, text);
	table = pinfold_table_compile(&fixture->policy, &fixture->book, &options, &size,
				      &fixture->err);
	assert_non_null(table);
	assert_int_equal(size, fixture->size);
	assert_memory_equal(table, fixture->table, size);
}

/* Each write of the only entry makes a new inode, while the link keeps the old one's number. */
static ino_t pin_entry(void)
{
	struct stat entry;
	glob_t found;

	assert_int_equal(glob("tables/*", 0, NULL, &found), 0);
	assert_int_equal(found.gl_pathc, 1);
	unlink("entry");
	assert_int_equal(link(found.gl_pathv[0], "entry"), 0);
	assert_int_equal(stat("entry", &entry), 0);
	globfree(&found);
	return entry.st_ino;
}

static void serves_the_same_paths(void **state)
{
	ino_t first;

	compile(*state, READ_NOTES);
	first = pin_entry();
	compile(*state, READ_NOTES "network: {allow: [192.0.2.1]}\n");
	assert_int_equal(pin_entry(), first);
}

static void misses_after_any_change(void **state)
{
	compile(*state, READ_NOTES);
	compile(*state, READ_NOTES "mode: essential\n");
	compile(*state, "version: 1\nfiles: {write: [~/notes]}\n");
	compile(*state, "version: 1\nfiles: {read: [~/notez]}\n");
}

static void replaces_a_damaged_entry(void **state)
{
	ino_t first;

	compile(*state, READ_NOTES);
	first = pin_entry();
	assert_int_equal(truncate("entry", 300000), 0);
	compile(*state, READ_NOTES);
	assert_int_not_equal(pin_entry(), first);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		policy_test(serves_the_same_paths),
		policy_test(misses_after_any_change),
		policy_test(replaces_a_damaged_entry),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
