// SPDX-License-Identifier: GPL-2.0-only
/* Plain folders, drafts, and folders that must stay open, with no supervisor to ask. */
#include <fcntl.h>
#include <liburing.h>
#include <linux/posix_acl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <linux/posix_acl_xattr.h>

#include "act.h"
#include "harness.h"

static const struct grant grants[] = {
	{ "/w/work/git/*", PINFOLD_RIGHT_PLAIN },
	{ "/w/work/git/config", PINFOLD_RIGHT_GUARD },
	{ "/w/work/git/refs/", PINFOLD_RIGHT_GUARD },
	{ "/w/work/git/new/", PINFOLD_RIGHT_GUARD },
	{ "/w/work/clone/*", PINFOLD_RIGHT_PLAIN },
	{ "/w/docs/git/*", PINFOLD_RIGHT_PLAIN },
	{},
};

static void fill(const struct trial *trial)
{
	static const char *const names[] = {
		"work/git/",	   "work/git/log",     "work/git/object",
		"work/git/config", "work/git/refs/",   "work/git/logs/",
		"work/clone/",	   "work/clone/logs/", "docs/git/",
	};

	pinfold_world_fill();
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		pinfold_world_add(names[i]);
	must(link("work/git/object", "closed/object"));
	must(symlink("dir", "work/link"));
	must(lchown("work/link", USER, USER));
	must(symlink("/etc/passwd", "work/clone/logs/link"));
}

static int make_node(const struct trial *trial)
{
	return mknod(trial->path, trial->arg | 0644, 0);
}

static int by_ring(const struct trial *trial)
{
	struct io_uring *ring = pinfold_ring_open(0);

	if (trial->source)
		io_uring_prep_link(io_uring_get_sqe(ring), trial->source, trial->path, 0);
	else
		io_uring_prep_symlink(io_uring_get_sqe(ring), "dir", trial->path);
	return pinfold_ring_run(ring);
}

static int link_descriptor(int fd, const char *path)
{
	char name[32];

	sprintf(name, "/proc/self/fd/%d", fd);
	return linkat(AT_FDCWD, name, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

static int link_own_unnamed(const struct trial *trial)
{
	return link_descriptor(must(open("work/git", O_TMPFILE | O_WRONLY, 0644)), trial->path);
}

static int link_unnamed_twice(const struct trial *trial)
{
	int fd = must(open("work", O_TMPFILE | O_WRONLY, 0644));

	must(link_descriptor(fd, "work/first"));
	return link_descriptor(fd, trial->path);
}

static int deleted;

/* What is left of the object is its one name outside. */
static void delete_object(const struct trial *trial)
{
	deleted = must(open("work/git/object", O_PATH));
	must(unlink("work/git/object"));
}

static int link_deleted(const struct trial *trial)
{
	return link_descriptor(deleted, trial->path);
}

#define COPY(operation) REFUSED(EXDEV, operation, MOVE)
#define UNASKED		.flags = PINFOLD_RECORD_UNASKED

static const struct trial plain[] = {
	{ "create", pinfold_act_create, "work/git/file", ALLOWED(CREATE) },
	{ "mkdir", pinfold_act_mkdir, "work/git/folder", ALLOWED(MKDIR) },
	{ "symlink", pinfold_act_symlink, "work/git/link", REFUSED(EACCES, SYMLINK, GUARD) },
	{ "symlink_by_ring", by_ring, "work/git/link", REFUSED(EACCES, SYMLINK, GUARD) },
	{ "symlink_ungranted", pinfold_act_symlink, "docs/git/link",
	  REFUSED(EACCES, SYMLINK, PROTECT) },
	{ "delete_symlink", pinfold_act_delete, "work/clone/logs/link", ALLOWED(DELETE) },
	{ "fifo", make_node, "work/git/fifo", .arg = S_IFIFO, REFUSED(EACCES, CREATE, GUARD) },
	{ "socket", make_node, "work/git/socket", .arg = S_IFSOCK, REFUSED(EACCES, CREATE, GUARD) },
	{ "whiteout", pinfold_act_rename, "work/git/file", "work/git/log", RENAME_WHITEOUT,
	  REFUSED(EACCES, RENAME, INTEGRITY) },
	{ "rename", pinfold_act_rename, "work/git/file", "work/git/log", ALLOWED(RENAME) },
	{ "rename_in", pinfold_act_rename, "work/git/log", "work/file", COPY(RENAME) },
	{ "rename_out", pinfold_act_rename, "work/new", "work/git/log", COPY(RENAME) },
	{ "rename_symlink_in", pinfold_act_rename, "work/git/log", "work/link",
	  REFUSED(EACCES, RENAME, GUARD) },
	{ "rename_shared", pinfold_act_rename, "work/git/log", "work/git/object", COPY(RENAME) },
	{ "move_shared", pinfold_act_rename, "work/git/logs/object", "work/git/object",
	  ALLOWED(RENAME) },
	{ "exchange_symlink_in", pinfold_act_rename, "work/link", "work/git/log", RENAME_EXCHANGE,
	  REFUSED(EACCES, RENAME, GUARD) },
	{ "exchange_shared", pinfold_act_rename, "work/git/object", "work/git/log", RENAME_EXCHANGE,
	  COPY(RENAME) },
	{ "folder_in", pinfold_act_rename, "work/git/logs", "work/dir", COPY(RENAME) },
	{ "folder_from_plain", pinfold_act_rename, "work/git/logs", "work/clone/logs",
	  COPY(RENAME) },
	{ "exchange_folders", pinfold_act_rename, "work/clone/logs", "work/git/logs",
	  RENAME_EXCHANGE, COPY(RENAME) },
	{ "link", pinfold_act_link, "work/git/file", "work/git/log", ALLOWED(LINK) },
	{ "link_to_clone", pinfold_act_link, "work/clone/object", "work/git/object",
	  ALLOWED(LINK) },
	{ "link_shared", pinfold_act_link, "work/git/file", "work/git/object", COPY(LINK) },
	{ "link_in", pinfold_act_link, "work/git/file", "work/file", COPY(LINK) },
	{ "link_out", pinfold_act_link, "work/log", "work/git/log", COPY(LINK) },
	{ "link_in_by_ring", by_ring, "work/git/file", "work/file", COPY(LINK) },
	{ "link_symlink_in", pinfold_act_link, "work/git/link", "work/link",
	  REFUSED(EACCES, LINK, GUARD) },
	{ "link_deleted", link_deleted, "work/git/file", COPY(LINK), .prepare = delete_object },
	{ "unnamed", link_own_unnamed, "work/git/file", ALLOWED(LINK) },
	{ "unnamed_in", pinfold_act_link_unnamed, "work/git/file", COPY(LINK) },
	{ "unnamed_out", link_own_unnamed, "work/new", COPY(LINK) },
	{ "unnamed_twice_elsewhere", link_unnamed_twice, "work/new", ALLOWED(LINK) },
};

/* Gives the owner the permissions in arg, by the ACL that the source names. */
static int set_owner_acl(const struct trial *trial)
{
	const struct {
		struct posix_acl_xattr_header header;
		struct posix_acl_xattr_entry entries[4];
	} acl = { { POSIX_ACL_XATTR_VERSION },
		  { { ACL_USER_OBJ, trial->arg, ACL_UNDEFINED_ID },
		    { ACL_GROUP_OBJ, ACL_READ, ACL_UNDEFINED_ID },
		    { ACL_MASK, ACL_READ, ACL_UNDEFINED_ID },
		    { ACL_OTHER, ACL_READ, ACL_UNDEFINED_ID } } };

	return setxattr(trial->path, trial->source, &acl, sizeof(acl), 0);
}

#define ACCESS	"system.posix_acl_access"
#define DEFAULT "system.posix_acl_default"

static const struct trial folders[] = {
	{ "mkdir", pinfold_act_mkdir, "work/git/new", ALLOWED(MKDIR) },
	{ "rmdir", pinfold_act_delete, "work/git/refs", REFUSED(EACCES, DELETE, GUARD), UNASKED },
	{ "rename", pinfold_act_rename, "work/git/folder", "work/git/refs",
	  REFUSED(EACCES, RENAME, GUARD) },
	{ "chmod", pinfold_act_chmod, "work/git/refs", .arg = 02775, ALLOWED(SETATTR) },
	{ "close", pinfold_act_chmod, "work/git/refs", .arg = 0600,
	  REFUSED(EACCES, SETATTR, GUARD) },
	{ "close_lead", pinfold_act_chmod, "work/repo", .arg = 0600,
	  REFUSED(EACCES, SETATTR, LEAD) },
	{ "close_ordinary", pinfold_act_chmod, "work/dir", .arg = 0600, ALLOWED(SETATTR) },
	{ "acl", set_owner_acl, "work/git/refs", ACCESS, 7, ALLOWED(SETATTR) },
	{ "close_by_acl", set_owner_acl, "work/git/refs", ACCESS, 6,
	  REFUSED(EACCES, SETATTR, GUARD) },
	{ "default_acl", set_owner_acl, "work/repo", DEFAULT, 7, ALLOWED(SETATTR) },
	{ "close_by_default_acl", set_owner_acl, "work/repo", DEFAULT, 3,
	  REFUSED(EACCES, SETATTR, LEAD) },
};

int main(int argc, char **argv)
{
	const struct spec *spec = ENFORCING(.more_grants = grants);
	const struct suite suites[] = {
		{ "plain", TRIALS(plain), .spec = spec, .files = true, .prepare = fill },
		{ "folder", TRIALS(folders), .spec = spec, .files = true, .prepare = fill },
	};

	pinfold_bench_open();
	return run_suites(suites, ARRAY_SIZE(suites), argc, argv);
}
