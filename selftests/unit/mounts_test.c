// SPDX-License-Identifier: GPL-2.0-only
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "survey/mounts.h"
#include "util/alloc.h"

#define __mounts __cleanup(pinfold_mounts_clear)

static const char table[] =
	"20 1 8:1 / / rw shared:1 - ext4 /dev/sda1 rw\n"
	"21 20 0:30 / /data/inner rw - tmpfs none rw\n"
	"22 20 0:31 / /data rw - tmpfs none rw\n"
	"23 22 0:32 / /data rw shared:2 master:3 - tmpfs  rw\n"
	"24 20 8:1 /a\\134b /my\\040-\\040disk rw - ext4 /dev/sda1 rw\n"
	"25 20 0:33 / / rw - tmpfs none rw\n"
	"26 20 0:34 / /merged rw - overlay none rw,lowerdir=/a\\134:b:/c\\040d::/e,upperdir=/u:v\n"
	"27 20 0:35 / /new rw - overlay none ro,lowerdir+=/x:y,datadir+=/z,xino=off\n"
	"a torn line\n";

static unsigned long reach(const struct pinfold_mounts *mounts, const char *path)
{
	const struct pinfold_mount *mount = pinfold_mounts_reach(mounts, path);

	return mount ? mount->id : 0;
}

static void finds_the_visible_mount(void **state __maybe_unused)
{
	struct pinfold_mounts mounts __mounts = {};

	pinfold_mounts_parse(&mounts, pinfold_strdup(table), 20);
	assert_int_equal(mounts.count, 8);
	assert_int_equal(reach(&mounts, "/"), 20);
	assert_int_equal(reach(&mounts, "/database"), 20);
	assert_int_equal(reach(&mounts, "/data/inner/file"), 23);
	assert_int_equal(reach(&mounts, "/my - disk/file"), 24);
	assert_string_equal(pinfold_mounts_reach(&mounts, "/my - disk")->root, "/a\\b");
}

static void works_in_a_chroot(void **state __maybe_unused)
{
	struct pinfold_mounts mounts __mounts = {};

	pinfold_mounts_parse(&mounts, pinfold_strdup("30 20 0:5 / /dev rw - devtmpfs udev rw\n"),
			     20);
	assert_int_equal(reach(&mounts, "/etc"), 0);
	assert_int_equal(reach(&mounts, "/dev/null"), 30);
}

static void lists_the_layers_of_an_overlay(void **state __maybe_unused)
{
	struct pinfold_mounts mounts __mounts = {};
	struct pinfold_strv layers __strv = {};
	char *all __free = NULL;

	pinfold_mounts_parse(&mounts, pinfold_strdup(table), 20);
	pinfold_mount_layers(pinfold_mounts_reach(&mounts, "/merged"), &layers);
	pinfold_mount_layers(pinfold_mounts_reach(&mounts, "/new"), &layers);
	all = pinfold_strv_join(&layers, "|");
	assert_string_equal(all, "/a:b|/c d|/e|/u:v|/x:y|/z");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(finds_the_visible_mount),
		cmocka_unit_test(works_in_a_chroot),
		cmocka_unit_test(lists_the_layers_of_an_overlay),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
