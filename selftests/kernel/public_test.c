// SPDX-License-Identifier: GPL-2.0-only
/* In a folder such as /tmp, a private entry is open only to the label that made it. */
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>

#include "act.h"
#include "harness.h"

#define DISK BENCH "/disk"

/* Each entry's name begins with "e", since a final "*" would match the folder too. */
static const struct grant grants[] = {
	{ "/w/tmp/*", READ_WRITE },
	{ PINFOLD_SECOND_PREFIX "/w/tmp/e*", PINFOLD_RIGHT_PUBLIC },
	{ PINFOLD_SECOND_PREFIX "/w/tmp/e-dir/granted", PINFOLD_RIGHT_READ },
	{ "/w/tmp/e-kept", PINFOLD_RIGHT_PROTECT },
	{},
};

static void add(const char *name, mode_t mode)
{
	pinfold_world_add(name);
	must(chmod(name, mode));
}

/* They come after the label does, so no list from its launch could hold them. */
static void fill(const struct trial *trial, struct pen *pen)
{
	add("tmp/", 01777);
	add("tmp/e-file", 0600);
	add("tmp/e-group", 0640);
	add("tmp/e-dir/", 0700);
	add("tmp/e-dir/notes", 0644);
	add("tmp/e-dir/granted", 0644);
	add("tmp/e-open", 0644);
	add("tmp/e-shared/", 0755);
	add("tmp/e-shared/file", 0600);
	add("work/", 0755);
	add("work/file", 0600);
}

/* Drops the unused dentries and inodes, so that the next access is a fresh lookup. */
static void forget(void)
{
	sync();
	must(pinfold_file_put("/proc/sys/vm/drop_caches", "2"));
}

static void fill_cold(const struct trial *trial, struct pen *pen)
{
	fill(trial, pen);
	must(mount(NULL, DISK, NULL, MS_REMOUNT, NULL));
}

static int reopen(int fd)
{
	char name[32];

	sprintf(name, "/proc/self/fd/%d", fd);
	return open(name, O_RDWR);
}

static int make_file(const char *path)
{
	return close(must(open(path, O_WRONLY | O_CREAT | O_EXCL, 0600)));
}

static int own_file(const struct trial *trial)
{
	make_file(trial->path);
	return pinfold_file_put(trial->path, "more");
}

static int own_folder(const struct trial *trial)
{
	must(mkdir("tmp/e-new", 0700));
	return own_file(trial);
}

static int own_by_chmod(const struct trial *trial)
{
	must(mkdir("tmp/e-new", 0755));
	must(chmod("tmp/e-new", 0700));
	return own_file(trial);
}

static int own_by_rename(const struct trial *trial)
{
	must(rename("work/file", trial->path));
	return pinfold_file_put(trial->path, "more");
}

static int own_by_link(const struct trial *trial)
{
	must(link("work/file", trial->path));
	return pinfold_file_put(trial->path, "more");
}

static int own_deleted(const struct trial *trial)
{
	int fd = must(open("tmp/e-new", O_WRONLY | O_CREAT, 0600));

	must(unlink("tmp/e-new"));
	return reopen(fd);
}

static int held;

static void delete_held(const struct trial *trial, struct pen *pen)
{
	held = must(open("tmp/e-file", O_PATH));
	must(unlink("tmp/e-file"));
}

static long size_of_held(const struct trial *trial)
{
	struct stat file;

	must(fstat(held, &file));
	return file.st_size;
}

static int append_to_held(const struct trial *trial)
{
	int fd = reopen(held);

	return fd < 0 ? -1 : pwrite(fd, "more", 4, strlen(CONTENT));
}

static void make_inside(const struct trial *trial, struct pen *pen)
{
	check(!error_in(pen, USER, make_file(trial->path)));
}

static void make_and_forget(const struct trial *trial, struct pen *pen)
{
	make_inside(trial, pen);
	forget();
}

/* Deleting the file ends the label's hold on it, and ext4 then reuses its number. */
static void replace_outside(const struct trial *trial, struct pen *pen)
{
	__u64 bytes;

	make_inside(trial, pen);
	pinfold_pen_read(pen);
	pinfold_pen_read(pen);
	bytes = pinfold_pen_get(pen).bytes;
	must(unlink(trial->path));
	wait_until(pinfold_pen_get(pen).bytes < bytes);
	add(trial->path, 0600);
}

static void make_in_another_label(const struct trial *trial, struct pen *pen)
{
	static struct pen other;

	pinfold_pen_open(&other, ENFORCING(.more_grants = grants), 0);
	make_inside(trial, &other);
}

static void give_as_stream(const struct trial *trial, struct pen *pen)
{
	pinfold_pen_add(pen, PINFOLD_OBJECT_STREAM, trial->path, NULL, PINFOLD_RIGHT_WRITE);
}

static void anchor_folder(const struct trial *trial, struct pen *pen)
{
	pinfold_pen_add(pen, PINFOLD_OBJECT_ANCHOR, "tmp/e-dir", WORLD "/tmp/e-dir", 0);
}

static int make_many(void)
{
	char name[32];

	for (int i = 0; i < PINFOLD_OBJECTS_MAX; i++) {
		sprintf(name, "tmp/e-%d", i);
		if (mknod(name, S_IFREG | 0600, 0))
			return -1;
	}
	return 0;
}

/* The label's own entries must leave room for the objects of an update. */
static void crowd_and_anchor(const struct trial *trial, struct pen *pen)
{
	check(!error_in(pen, USER, make_many()));
	pinfold_pen_read(pen);
	pinfold_pen_read(pen);
	anchor_folder(trial, pen);
}

#define PRIVATE(operation) REFUSED(EACCES, operation, OUTSIDE)

static const struct trial anywhere[] = {
	{ "read", pinfold_act_read, "tmp/e-file", PRIVATE(READ) },
	{ "read_beneath", pinfold_act_read, "tmp/e-dir/notes", PRIVATE(READ) },
	{ "own_file", own_file, "tmp/e-new", ALLOWED(WRITE) },
	{ "own_folder", own_folder, "tmp/e-new/file", ALLOWED(WRITE) },
	{ "own_by_link", own_by_link, "tmp/e-new", ALLOWED(WRITE) },
	{ "replaced", pinfold_act_read, "tmp/e-new", PRIVATE(READ), .amend = replace_outside },
};

static const struct trial in_memory[] = {
	{ "read_of_group", pinfold_act_read, "tmp/e-group", PRIVATE(READ) },
	{ "list", pinfold_act_open, "tmp/e-dir", .arg = O_DIRECTORY, PRIVATE(READ) },
	{ "write", pinfold_act_write, "tmp/e-file", PRIVATE(WRITE) },
	{ "create_beneath", pinfold_act_create, "tmp/e-dir/new", PRIVATE(CREATE) },
	{ "delete", pinfold_act_delete, "tmp/e-file", PRIVATE(DELETE) },
	{ "chmod", pinfold_act_chmod, "tmp/e-dir", .arg = 0755, PRIVATE(SETATTR) },
	{ "link", pinfold_act_link, "work/new", "tmp/e-file", PRIVATE(LINK) },
	{ "rename", pinfold_act_rename, "tmp/e-shared/new", "tmp/e-file", PRIVATE(RENAME) },
	{ "replace", pinfold_act_rename, "tmp/e-file", "tmp/e-open", PRIVATE(RENAME) },
	{ "exchange", pinfold_act_rename, "tmp/e-file", "tmp/e-open", RENAME_EXCHANGE,
	  PRIVATE(RENAME) },
	{ "deleted", append_to_held, "tmp/e-file", PRIVATE(WRITE), .amend = delete_held,
	  .observe = size_of_held },
	{ "anchored", pinfold_act_read, "tmp/e-dir/notes", PRIVATE(READ), .amend = anchor_folder },
	{ "crowded", pinfold_act_read, "tmp/e-dir/notes", PRIVATE(READ),
	  .amend = crowd_and_anchor },
	{ "as_root", pinfold_act_read, "tmp/e-file", PRIVATE(READ), .root = true },
	{ "of_another_label", pinfold_act_read, "tmp/e-new", PRIVATE(READ),
	  .amend = make_in_another_label },
	{ "granted", pinfold_act_read, "tmp/e-dir/granted", UNRECORDED(READ) },
	{ "granted_to_read", pinfold_act_write, "tmp/e-dir/granted", PRIVATE(WRITE) },
	{ "stream", pinfold_act_write, "tmp/e-file", ALLOWED(WRITE), .amend = give_as_stream },
	{ "public", pinfold_act_write, "tmp/e-open", ALLOWED(WRITE) },
	{ "beneath_public", pinfold_act_write, "tmp/e-shared/file", ALLOWED(WRITE) },
	{ "protected", pinfold_act_create, "tmp/e-kept", REFUSED(EACCES, CREATE, PROTECT) },
	{ "own_by_chmod", own_by_chmod, "tmp/e-new/file", ALLOWED(WRITE) },
	{ "own_by_rename", own_by_rename, "tmp/e-new", ALLOWED(WRITE) },
	{ "own_deleted", .act = own_deleted },
};

static const struct trial on_disk[] = {
	{ "own_after_eviction", pinfold_act_write, "tmp/e-new", ALLOWED(WRITE),
	  .amend = make_and_forget },
};

#define IN(where, array, filler) \
	TRIALS(array), .files = true, .spec = spec, .place = where, .amend = filler

int main(int argc, char **argv)
{
	const struct spec *spec = ENFORCING(.more_grants = grants);
	const struct suite suites[] = {
		{ "tmpfs", IN(BENCH, anywhere, fill) },
		{ "tmpfs", IN(BENCH, in_memory, fill) },
		{ "ext4", IN(DISK, anywhere, fill_cold) },
		{ "ext4", IN(DISK, on_disk, fill_cold) },
	};

	pinfold_bench_open();
	pinfold_bench_shell("truncate -s 8M disk.img && mkfs.ext4 -q -O ^has_journal disk.img &&\n"
			    "mkdir disk && mount -o loop disk.img disk");
	return run_suites(suites, ARRAY_SIZE(suites), argc, argv);
}
