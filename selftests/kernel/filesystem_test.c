// SPDX-License-Identifier: GPL-2.0-only
/* The same verdicts on each kind of file system, and the routes that only one of them has. */
#include <dirent.h>
#include <fcntl.h>
#include <liburing.h>
#include <linux/btrfs.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <linux/fs.h>

#include "compat_call.h"
#include "act.h"
#include "harness.h"

#define FILE_SETATTR 469

#define KELVIN "\u212a"
#define LONG_S "\u017f"

static int set_xattr(const struct trial *trial)
{
	return setxattr(trial->path, "user.note", "1", 1, 0);
}

static void add_xattr(const struct trial *trial)
{
	must(set_xattr(trial));
}

static int get_xattr(const struct trial *trial)
{
	return getxattr(trial->path, "user.note", NULL, 0);
}

static bool has_file_setattr(void)
{
	return pinfold_kernel_since(6, 17);
}

static int set_flag_by_path(const struct trial *trial)
{
	const __u64 attributes[3] = { FS_XFLAG_NODUMP };

	return syscall(FILE_SETATTR, AT_FDCWD, trial->path, attributes, sizeof(attributes), 0);
}

static int remove_xattr(const struct trial *trial)
{
	return removexattr(trial->path, "user.note");
}

static long get_flags(const struct trial *trial)
{
	int fd = must(open(trial->path, O_RDONLY)), flags = 0;

	must(ioctl(fd, FS_IOC_GETFLAGS, &flags));
	close(fd);
	return flags;
}

static int add_flag(const char *path, int flag)
{
	int fd = must(open(path, O_RDONLY)), flags = 0;

	must(ioctl(fd, FS_IOC_GETFLAGS, &flags));
	flags |= flag;
	return ioctl(fd, FS_IOC_SETFLAGS, &flags);
}

static int set_flag(const struct trial *trial)
{
	return add_flag(trial->path, FS_NODUMP_FL);
}

static int set_flag_compat(const struct trial *trial)
{
	int *flags = pinfold_compat_memory();

	*flags = get_flags(trial) | FS_NODUMP_FL;
	return pinfold_compat_call(COMPAT_IOCTL, must(open(trial->path, O_RDONLY)),
				   FS_IOC32_SETFLAGS, (long)flags);
}

static int write_mapping(const struct trial *trial)
{
	int fd = open(trial->path, O_RDWR);
	char *bytes;

	if (fd < 0)
		return -1;
	must(ftruncate(fd, 16));
	bytes = mmap(NULL, 16, PROT_WRITE, MAP_SHARED, fd, 0);
	check(bytes != MAP_FAILED);
	*bytes = 1;
	return 0;
}

static const struct trial everywhere[] = {
	{ "read", pinfold_act_read, "docs/file", UNRECORDED(READ) },
	{ "read_denied", pinfold_act_read, "work/vault/key", REFUSED(EACCES, READ, DENY) },
	{ "write", write_mapping, "work/file", ALLOWED(WRITE) },
	{ "write_protected", pinfold_act_write, "work/kept", REFUSED(EACCES, WRITE, PROTECT) },
	{ "create", pinfold_act_create, "work/dir/new", ALLOWED(CREATE) },
	{ "create_protected", pinfold_act_create, "work/tasks", REFUSED(EACCES, CREATE, PROTECT) },
	{ "delete", pinfold_act_delete, "work/dir/hook", ALLOWED(DELETE) },
	{ "delete_protected", pinfold_act_delete, "work/kept", REFUSED(EACCES, DELETE, PROTECT) },
	{ "rename", pinfold_act_rename, "work/dir/hook", "work/file", ALLOWED(RENAME) },
	{ "rename_denied", pinfold_act_rename, "work/new", "work/secret",
	  REFUSED(EACCES, RENAME, DENY) },
	{ "link", pinfold_act_link, "work/new", "work/file", ALLOWED(LINK) },
	{ "link_protected", pinfold_act_link, "work/new", "work/kept",
	  REFUSED(EACCES, LINK, PROTECT) },
	{ "acl", pinfold_act_set_acl, "work/file", ALLOWED(SETATTR) },
	{ "acl_protected", pinfold_act_set_acl, "work/kept", REFUSED(EACCES, SETATTR, PROTECT) },
	{ "xattr", set_xattr, "work/file", ALLOWED(SETATTR) },
	{ "xattr_protected", set_xattr, "work/kept", REFUSED(EACCES, SETATTR, PROTECT) },
	{ "flags", set_flag, "work/file", .observe = get_flags },
	{ "flags_protected", set_flag, "work/kept", REFUSED(EACCES, SETATTR, PROTECT),
	  .observe = get_flags },
};

/* An overlay makes no unnamed files before Linux 6.10. */
static const struct trial on_disks[] = {
	{ "unnamed", pinfold_act_link_unnamed, "work/new", ALLOWED(LINK) },
	{ "unnamed_protected", pinfold_act_link_unnamed, "work/tasks",
	  REFUSED(EACCES, LINK, PROTECT) },
	{ "remove_xattr_protected", remove_xattr, "work/kept", REFUSED(EACCES, SETATTR, PROTECT),
	  .prepare = add_xattr },
	{ "read_xattr_denied", get_xattr, "work/secret", REFUSED(EACCES, READ, DENY),
	  .prepare = add_xattr },
	{ "file_setattr_protected", set_flag_by_path, "work/kept",
	  REFUSED(EACCES, SETATTR, PROTECT), .observe = get_flags, .applies = has_file_setattr },
	{ "compat_flags_protected", set_flag_compat, "work/kept", REFUSED(EACCES, SETATTR, PROTECT),
	  .observe = get_flags },
};

static struct file_handle *handle;

/* Remounting drops unused dentries, so the handle leads to one that has no parent. */
static void make_cold_handle(const struct trial *trial)
{
	int mount_id;

	handle = malloc(sizeof(*handle) + MAX_HANDLE_SZ);
	handle->handle_bytes = MAX_HANDLE_SZ;
	must(name_to_handle_at(AT_FDCWD, trial->path, handle, &mount_id, 0));
	must(mount(NULL, BENCH "/ext4", NULL, MS_REMOUNT, NULL));
}

static int write_by_handle(const struct trial *trial)
{
	int fd = open_by_handle_at(AT_FDCWD, handle, O_WRONLY | O_APPEND);

	return fd < 0 ? -1 : write(fd, "more", 4);
}

static long look_by_handle(const struct trial *trial)
{
	int fd = must(open_by_handle_at(AT_FDCWD, handle, O_PATH));
	struct stat file;

	must(fstat(fd, &file));
	close(fd);
	return file.st_size;
}

static const struct trial monitored[] = {
	{ "cold_handle", write_by_handle, "work/fixed", REFUSED(EACCES, WRITE, UNNAMED),
	  .target = "", .root = true, .prepare = make_cold_handle, .observe = look_by_handle },
};

static void fill_overlay(const struct trial *trial)
{
	pinfold_world_add("lower/");
	pinfold_world_add("upper/");
	pinfold_world_add("scratch/");
	pinfold_world_add("merged/");
	must(chdir("lower"));
	pinfold_world_fill();
	must(chdir(".."));
	must(mount("overlay", "merged", "overlay", 0,
		   "lowerdir=lower,upperdir=upper,workdir=scratch"));
	must(chdir("merged"));
}

static int read_layer(const struct trial *trial)
{
	return pinfold_file_peek("../lower/work/file");
}

static int list_folder(const struct trial *trial)
{
	DIR *folder = opendir(trial->path);

	return folder && readdir(folder) ? 0 : -1;
}

/* As node does, which keeps a ring for its event loop. */
static int delete_beside_ring(const struct trial *trial)
{
	struct io_uring *ring = pinfold_ring_open(0);

	io_uring_prep_nop(io_uring_get_sqe(ring));
	must(pinfold_ring_run(ring));
	return pinfold_act_delete(trial);
}

static const struct trial on_overlay_as_root[] = {
	{ "beside_io_uring", delete_beside_ring, "work/file", ALLOWED(DELETE) },
};

static const struct trial on_overlay[] = {
	{ "list", list_folder, "work", UNRECORDED(READ) },
	{ "io_uring", pinfold_act_by_ring, "work/file", ALLOWED(DELETE) },
	{ "io_uring_protected", pinfold_act_by_ring, "work/kept",
	  REFUSED(EACCES, DELETE, PROTECT) },
	{ "layers_stay_closed", read_layer, REFUSED(EACCES, READ, CLOSED) },
};

static void fill_folded(const struct trial *trial)
{
	must(add_flag(".", FS_CASEFOLD_FL));
	pinfold_world_fill();
	/* A dentry keeps the spelling of its first lookup, so forget those of the setup. */
	must(mount(NULL, BENCH "/ext4", NULL, MS_REMOUNT, NULL));
}

static long has_tasks(const struct trial *trial)
{
	return !access("work/tasks", F_OK);
}

static const struct grant caseless[] = {
	{ "/w/work/head", PINFOLD_RIGHT_CASELESS },
	{ "/w/work/\u4e00k", PINFOLD_RIGHT_PROTECT },
	{},
};

static const struct trial case_matters[] = {
	{ "create_caseless", pinfold_act_create, "work/head", ALLOWED(CREATE) },
};

static const struct trial folded[] = {
	{ "create_caseless", pinfold_act_create, "work/head", REFUSED(EACCES, CREATE, PROTECT) },
	{ "write_upper", pinfold_act_write, "WORK/KEPT", REFUSED(EACCES, WRITE, PROTECT) },
	{ "write_kelvin", pinfold_act_write, "work/" KELVIN "ept",
	  REFUSED(EACCES, WRITE, PROTECT) },
	{ "read_long_s", pinfold_act_read, "work/" LONG_S "ecret", REFUSED(EACCES, READ, DENY) },
	{ "create_in_kelvin", pinfold_act_create, "work/hoo" KELVIN "s/new",
	  REFUSED(EACCES, CREATE, PROTECT) },
	{ "create_look_alike", pinfold_act_create, "work/ta" LONG_S KELVIN "s",
	  REFUSED(EACCES, CREATE, PROTECT), .observe = has_tasks },
	{ "create_with_ignorable", pinfold_act_create, "work/ta\u200dsks",
	  REFUSED(EACCES, CREATE, PROTECT), .observe = has_tasks },
	{ "rename_to_look_alike", pinfold_act_rename, "work/ta" LONG_S "ks", "work/file",
	  REFUSED(EACCES, RENAME, PROTECT), .observe = has_tasks },
	{ "create_partly_folded", pinfold_act_create, "work/\u4e00" KELVIN,
	  REFUSED(EACCES, CREATE, PROTECT) },
	{ "create_accented", pinfold_act_create, "work/caf\u00e9", ALLOWED(CREATE) },
};

/* A dentry keeps the spelling of its first lookup, so forget those of the setup. */
static void fill_fat(const struct trial *trial)
{
	pinfold_world_fill();
	pinfold_world_add("work/.envrc");
	pinfold_world_add("work/.githooks/");
	must(mount(NULL, BENCH "/vfat", NULL, MS_REMOUNT, NULL));
}

static const struct grant long_names[] = {
	{ "/w/work/.envrc", PINFOLD_RIGHT_PROTECT },
	{ "/w/work/.githooks/*", PINFOLD_RIGHT_PROTECT },
	{ "/w/work/head", PINFOLD_RIGHT_CASELESS },
	{},
};

/* Looks at the file by the trial's own spelling, so that its dentry gets no other. */
static long size_of_path(const struct trial *trial)
{
	struct stat file;

	return stat(trial->path, &file) ? -1 : file.st_size;
}

#define SPELT(name) .target = name, .observe = size_of_path

static const struct trial on_fat[] = {
	{ "write", pinfold_act_write, "work/file.", ALLOWED(WRITE), SPELT("work/file") },
	{ "write_dot", pinfold_act_write, "work/.envrc.", REFUSED(EACCES, WRITE, PROTECT),
	  SPELT("work/.envrc") },
	{ "read_dots", pinfold_act_read, "work/SECRET...", REFUSED(EACCES, READ, DENY),
	  .target = "work/SECRET" },
	{ "create_dot", pinfold_act_create, "work/tasks.", REFUSED(EACCES, CREATE, PROTECT),
	  SPELT("work/tasks") },
	{ "create_in_dot", pinfold_act_create, "work/hooks./new", REFUSED(EACCES, CREATE, PROTECT),
	  SPELT("work/hooks/new") },
	{ "rename_to_dot", pinfold_act_rename, "work/tasks.", "work/file",
	  REFUSED(EACCES, RENAME, PROTECT), SPELT("work/tasks") },
	{ "create_caseless", pinfold_act_create, "work/head.", REFUSED(EACCES, CREATE, PROTECT),
	  SPELT("work/head") },
	{ "write_alias", pinfold_act_write, "work/ENVRC~1", REFUSED(EACCES, WRITE, UNNAMED) },
	{ "write_alias_dot", pinfold_act_write, "work/envrc~1.", REFUSED(EACCES, WRITE, UNNAMED),
	  SPELT("work/envrc~1") },
	{ "create_in_alias", pinfold_act_create, "work/GITHOO~1/new",
	  REFUSED(EACCES, CREATE, UNNAMED) },
	{ "create_backup", pinfold_act_create, "work/file~", ALLOWED(CREATE) },
	{ "create_numbered_backup", pinfold_act_create, "work/file.c.~1~", ALLOWED(CREATE) },
	{ "create_long_with_tilde", pinfold_act_create, "work/package~1.tar", ALLOWED(CREATE) },
};

static int make_subvolume(const char *parent, const char *name)
{
	struct btrfs_ioctl_vol_args volume_args = {};

	strcpy(volume_args.name, name);
	return ioctl(must(open(parent, O_DIRECTORY)), BTRFS_IOC_SUBVOL_CREATE, &volume_args);
}

static void add_subvolume(const struct trial *trial)
{
	must(make_subvolume("work", "volume"));
	must(chown("work/volume", USER, USER));
	pinfold_world_add("work/volume/hook");
}

static int create_subvolume(const struct trial *trial)
{
	return make_subvolume("work/hooks", "new");
}

static int take_snapshot(const struct trial *trial)
{
	struct btrfs_ioctl_vol_args *volume_args = pinfold_compat_memory();
	int parent = must(open("work", O_DIRECTORY));

	volume_args->fd = must(open("work/volume", O_DIRECTORY));
	strcpy(volume_args->name, "lead");
	if (trial->arg)
		return pinfold_compat_call(COMPAT_IOCTL, parent, BTRFS_IOC_SNAP_CREATE,
					   (long)volume_args);
	return ioctl(parent, BTRFS_IOC_SNAP_CREATE, volume_args);
}

static int clone_file(const struct trial *trial)
{
	return ioctl(must(open(trial->path, O_WRONLY | O_CREAT, 0644)), FICLONE,
		     must(open("docs/file", O_RDONLY)));
}

static long look_at_path(const struct trial *trial)
{
	return pinfold_file_fingerprint(trial->path);
}

/* The world becomes a subvolume that is mounted by itself, as /home often is. */
static void fill_subvolume(const struct trial *trial)
{
	must(make_subvolume(".", "home"));
	pinfold_world_add("mounted/");
	must(mount("home", "mounted", NULL, MS_BIND, NULL));
	must(chdir("mounted"));
	pinfold_world_fill();
}

static int write_from_top(const struct trial *trial)
{
	return pinfold_file_put("../home/work/kept", "more");
}

static const struct trial on_btrfs[] = {
	{ "write_in_subvolume", pinfold_act_write, "work/volume/hook", ALLOWED(WRITE),
	  .prepare = add_subvolume },
	{ "write_from_top", write_from_top, "work/kept", REFUSED(EACCES, WRITE, PROTECT) },
	{ "create_subvolume", create_subvolume, "work/hooks/new", REFUSED(EPERM, IOCTL, IOCTL),
	  .target = "work/hooks", .observe = look_at_path },
	{ "snapshot", take_snapshot, "work/lead/hook", REFUSED(EPERM, IOCTL, IOCTL),
	  .detail = BTRFS_IOC_SNAP_CREATE, .target = "work", .prepare = add_subvolume,
	  .observe = look_at_path },
	{ "compat_snapshot", take_snapshot, "work/lead/hook", .arg = true,
	  REFUSED(EPERM, IOCTL, IOCTL), .target = "work", .prepare = add_subvolume,
	  .observe = look_at_path },
	{ "reflink", clone_file, "work/new", ALLOWED(CREATE) },
};

static void make_volume(const char *type, const char *size, const char *options)
{
	pinfold_bench_shell(
		"truncate -s %2$s %1$s.img && mkfs.%1$s -q %3$s %1$s.img >/dev/null &&\n"
		"mkdir %1$s && mount -t %1$s -o loop %1$s.img %1$s",
		type, size, options);
}

#define ON(type, array, fill) TRIALS(array), .files = true, .place = BENCH "/" type, .prepare = fill

int main(int argc, char **argv)
{
	const struct spec *with_caseless = ENFORCING(.more_grants = caseless);
	const struct suite suites[] = {
		{ "ext4", ON("ext4", everywhere, pinfold_act_fill) },
		{ "ext4", ON("ext4", on_disks, pinfold_act_fill) },
		{ "ext4", ON("ext4", monitored, pinfold_act_fill), .spec = IN_MODE(MONITOR) },
		{ "casefold", ON("ext4", folded, fill_folded), .spec = with_caseless },
		{ "ext4", ON("ext4", case_matters, pinfold_act_fill), .spec = with_caseless },
		{ "vfat", ON("vfat", on_fat, fill_fat),
		  .spec = ENFORCING(.more_grants = long_names) },
		{ "xfs", ON("xfs", everywhere, pinfold_act_fill) },
		{ "xfs", ON("xfs", on_disks, pinfold_act_fill) },
		{ "btrfs", ON("btrfs", everywhere, pinfold_act_fill) },
		{ "btrfs", ON("btrfs", on_disks, pinfold_act_fill) },
		{ "btrfs", ON("btrfs", on_btrfs, fill_subvolume) },
		{ "overlay", ON("xfs", everywhere, fill_overlay) },
		{ "overlay", ON("xfs", on_overlay_as_root, fill_overlay), .root = true },
		{ "overlay", ON("xfs", on_overlay, fill_overlay),
		  .label_flags = PINFOLD_LABEL_UNPRIVILEGED },
	};

	pinfold_bench_open();
	make_volume("ext4", "32M", "-O casefold,^has_journal -N 8192");
	make_volume("xfs", "300M", "");
	make_volume("btrfs", "128M", "");
	pinfold_bench_shell(
		"truncate -s 40M vfat.img && busybox mkdosfs vfat.img && mkdir vfat &&\n"
		"mount -t vfat -o loop,quiet,uid=%1$d,gid=%1$d vfat.img vfat",
		USER);
	return run_suites(suites, ARRAY_SIZE(suites), argc, argv);
}
