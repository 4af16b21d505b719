// SPDX-License-Identifier: GPL-2.0-only
/* Each operation on a file, against each kind of right and in each mode. */
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <utime.h>

#include "act.h"
#include "harness.h"

#define AT_SOURCE .flags = PINFOLD_RECORD_AT_SOURCE

static int make_fifo(const struct trial *trial)
{
	return mkfifo(trial->path, 0644);
}

static int bind_socket(const struct trial *trial)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	strcpy(address.sun_path, trial->path);
	return bind(must(socket(AF_UNIX, SOCK_STREAM, 0)), &address, sizeof(address));
}

static int change_owner(const struct trial *trial)
{
	return chown(trial->path, OTHER_USER, -1);
}

static int change_times(const struct trial *trial)
{
	return utime(trial->path, &(struct utimbuf){ 1, 1 });
}

static int chmod_open_file(const struct trial *trial)
{
	return fchmod(must(open(trial->path, O_RDONLY)), 0666);
}

static void add_acl(const struct trial *trial)
{
	must(pinfold_act_set_acl(trial));
}

static int remove_acl(const struct trial *trial)
{
	return removexattr(trial->path, "system.posix_acl_access");
}

static void add_symlink(const struct trial *trial)
{
	must(symlink("dir", "work/link"));
	must(lchown("work/link", USER, USER));
}

static void make_lead_a_symlink(const struct trial *trial)
{
	must(symlink("dir", "work/lead"));
}

static void point_at_target(const struct trial *trial)
{
	char content[64];

	sprintf(content, "../%s", trial->target);
	must(symlink(content, trial->path));
}

static void add_folder(const struct trial *trial)
{
	pinfold_world_add("work/lead/");
}

static void add_source_folder(const struct trial *trial)
{
	must(mkdir(trial->source, 0755));
}

static void link_to_source(const struct trial *trial)
{
	must(link(trial->source, "work/alias"));
}

static void add_alias(const struct trial *trial, struct pen *pen)
{
	char name[64];

	sprintf(name, WORLD "/%s", trial->source);
	pinfold_pen_add(pen, PINFOLD_OBJECT_ALIAS, trial->source, name, 0);
}

static const struct trial kept = { .source = "work/kept" };

static void link_to_kept(const struct trial *trial)
{
	link_to_source(&kept);
}

static void add_alias_of_kept(const struct trial *trial, struct pen *pen)
{
	add_alias(&kept, pen);
}

static int watch(const struct trial *trial)
{
	return inotify_add_watch(must(inotify_init()), trial->path, IN_ALL_EVENTS);
}

static const struct trial opens[] = {
	{ "read_granted", pinfold_act_read, "docs/file", UNRECORDED(READ) },
	{ "read_protected", pinfold_act_read, "work/kept", UNRECORDED(READ) },
	{ "read_guarded", pinfold_act_read, "work/guarded", UNRECORDED(READ) },
	{ "read_closed", pinfold_act_read, "closed/file", REFUSED(EACCES, READ, CLOSED) },
	{ "read_denied", pinfold_act_read, "work/vault/key", REFUSED(EACCES, READ, DENY) },
	{ "read_hidden", pinfold_act_read, "work/hidden", REFUSED(EACCES, READ, HIDDEN) },
	{ "list_leading", pinfold_act_open, ".", .arg = O_DIRECTORY, UNRECORDED(READ) },
	{ "list_closed", pinfold_act_open, "closed", .arg = O_DIRECTORY,
	  REFUSED(EACCES, READ, CLOSED), .flags = PINFOLD_RECORD_DIRECTORY },
	{ "locate_closed", pinfold_act_open, "closed/file", .arg = O_PATH, UNRECORDED(READ) },
	{ "watch_granted", watch, "docs", UNRECORDED(READ) },
	{ "watch_closed", watch, "closed", REFUSED(EACCES, READ, CLOSED) },
	{ "open_for_ioctls", pinfold_act_open, "work/kept", .arg = O_ACCMODE, .error = EACCES },
	{ "write_granted", pinfold_act_write, "work/file", ALLOWED(WRITE) },
	{ "write_readable", pinfold_act_write, "docs/file", REFUSED(EACCES, WRITE, CLOSED) },
	{ "write_protected", pinfold_act_write, "work/kept", REFUSED(EACCES, WRITE, PROTECT) },
	{ "write_guarded", pinfold_act_write, "work/guarded", REFUSED(EACCES, WRITE, GUARD) },
	{ "write_denied", pinfold_act_write, "work/secret", REFUSED(EACCES, WRITE, DENY) },
	{ "write_fixed", pinfold_act_write, "work/fixed", REFUSED(EACCES, WRITE, FIXED) },
	{ "truncate_on_reading", pinfold_act_open, "work/kept", .arg = O_RDONLY | O_TRUNC,
	  REFUSED(EACCES, WRITE, PROTECT) },
	{ "read_by_symlink", pinfold_act_read, "work/link", REFUSED(EACCES, READ, DENY),
	  .target = "work/secret", .prepare = point_at_target },
	{ "write_by_symlink", pinfold_act_write, "work/link", REFUSED(EACCES, WRITE, PROTECT),
	  .target = "work/kept", .prepare = point_at_target },
	{ "create_by_symlink", pinfold_act_open, "work/link", .arg = O_WRONLY | O_CREAT,
	  REFUSED(EACCES, CREATE, PROTECT), .target = "work/tasks", .prepare = point_at_target },
	{ "write_by_dots", pinfold_act_write, "work/dir/..//./kept",
	  REFUSED(EACCES, WRITE, PROTECT), .target = "work/kept" },
};

static const struct trial entries[] = {
	{ "create_granted", pinfold_act_create, "work/new", ALLOWED(CREATE) },
	{ "create_is_not_also_a_write", pinfold_act_create, "work/new", UNRECORDED(WRITE) },
	{ "create_closed", pinfold_act_create, "docs/new", REFUSED(EACCES, CREATE, CLOSED) },
	{ "create_protected", pinfold_act_create, "work/tasks", REFUSED(EACCES, CREATE, PROTECT) },
	{ "create_other_case", pinfold_act_create, "work/TaSkS", REFUSED(EACCES, CREATE, PROTECT) },
	{ "create_in_protected", pinfold_act_create, "work/hooks/new",
	  REFUSED(EACCES, CREATE, PROTECT) },
	{ "fifo_granted", make_fifo, "work/new", ALLOWED(CREATE) },
	{ "fifo_protected", make_fifo, "work/tasks", REFUSED(EACCES, CREATE, PROTECT) },
	{ "socket_granted", bind_socket, "work/new", ALLOWED(CREATE) },
	{ "socket_protected", bind_socket, "work/tasks", REFUSED(EACCES, CREATE, PROTECT) },
	{ "mkdir_granted", pinfold_act_mkdir, "work/new", ALLOWED(MKDIR) },
	{ "mkdir_lead", pinfold_act_mkdir, "work/lead", ALLOWED(MKDIR) },
	{ "mkdir_where_a_file_is_protected", pinfold_act_mkdir, "work/tasks", ALLOWED(MKDIR) },
	{ "mkdir_closed", pinfold_act_mkdir, "docs/new", REFUSED(EACCES, MKDIR, CLOSED) },
	{ "mkdir_protected", pinfold_act_mkdir, "work/hooks/new", REFUSED(EACCES, MKDIR, PROTECT) },
	{ "symlink_granted", pinfold_act_symlink, "work/new", ALLOWED(SYMLINK) },
	{ "symlink_protected", pinfold_act_symlink, "work/tasks",
	  REFUSED(EACCES, SYMLINK, PROTECT) },
	{ "symlink_lead", pinfold_act_symlink, "work/lead", REFUSED(EACCES, SYMLINK, LEAD) },
	{ "unlink_granted", pinfold_act_delete, "work/file", ALLOWED(DELETE) },
	{ "unlink_readable", pinfold_act_delete, "docs/file", REFUSED(EACCES, DELETE, CLOSED) },
	{ "unlink_protected", pinfold_act_delete, "work/kept", REFUSED(EACCES, DELETE, PROTECT) },
	{ "unlink_unsupervised", pinfold_act_delete, "work/guarded",
	  REFUSED(EACCES, DELETE, GUARD) },
	{ "unlink_lead_symlink", pinfold_act_delete, "work/lead", REFUSED(EACCES, DELETE, LEAD),
	  .prepare = make_lead_a_symlink },
	{ "rmdir_lead", pinfold_act_delete, "work/lead", ALLOWED(DELETE), .prepare = add_folder },
	{ "rmdir_protected", pinfold_act_delete, "work/hooks", REFUSED(EACCES, DELETE, PROTECT) },
};

static const struct trial attributes[] = {
	{ "chmod_granted", pinfold_act_chmod, "work/file", .arg = 0755, ALLOWED(SETATTR) },
	{ "chmod_readable", pinfold_act_chmod, "docs/file", .arg = 0755,
	  REFUSED(EACCES, SETATTR, CLOSED) },
	{ "chmod_protected", pinfold_act_chmod, "work/kept", .arg = 0755,
	  REFUSED(EACCES, SETATTR, PROTECT) },
	{ "chmod_protected_folder", pinfold_act_chmod, "work/hooks", .arg = 0777,
	  REFUSED(EACCES, SETATTR, PROTECT) },
	{ "chmod_guarded", pinfold_act_chmod, "work/guarded", .arg = 0600, ALLOWED(SETATTR) },
	{ "share_guarded", pinfold_act_chmod, "work/guarded", .arg = 0666,
	  REFUSED(EACCES, SETATTR, GUARD) },
	{ "fchmod_protected", chmod_open_file, "work/kept", REFUSED(EACCES, SETATTR, PROTECT) },
	{ "chown_protected", change_owner, "work/kept", REFUSED(EACCES, SETATTR, PROTECT),
	  .root = true },
	{ "times_protected", change_times, "work/kept", REFUSED(EACCES, SETATTR, PROTECT) },
	{ "truncate_granted", pinfold_act_truncate, "work/file", ALLOWED(SETATTR) },
	{ "truncate_protected", pinfold_act_truncate, "work/kept",
	  REFUSED(EACCES, SETATTR, PROTECT) },
	{ "truncate_guarded", pinfold_act_truncate, "work/guarded",
	  REFUSED(EACCES, SETATTR, GUARD) },
	{ "acl_granted", pinfold_act_set_acl, "work/file", ALLOWED(SETATTR) },
	{ "acl_protected", pinfold_act_set_acl, "work/kept", REFUSED(EACCES, SETATTR, PROTECT) },
	{ "acl_guarded", pinfold_act_set_acl, "work/guarded", REFUSED(EACCES, SETATTR, GUARD) },
	{ "remove_acl_protected", remove_acl, "work/kept", REFUSED(EACCES, SETATTR, PROTECT),
	  .prepare = add_acl },
};

static const struct trial links[] = {
	{ "granted", pinfold_act_link, "work/new", "work/file", ALLOWED(LINK) },
	{ "to_protected", pinfold_act_link, "work/tasks", "work/file",
	  REFUSED(EACCES, LINK, PROTECT) },
	{ "to_closed", pinfold_act_link, "closed/new", "work/file", REFUSED(EACCES, LINK, CLOSED) },
	{ "from_protected", pinfold_act_link, "work/new", "work/kept",
	  REFUSED(EACCES, LINK, PROTECT), AT_SOURCE },
	{ "from_denied", pinfold_act_link, "work/new", "work/secret", REFUSED(EACCES, LINK, DENY),
	  AT_SOURCE },
	{ "from_guarded", pinfold_act_link, "work/new", "work/guarded",
	  REFUSED(EACCES, LINK, GUARD), AT_SOURCE },
	{ "from_readable", pinfold_act_link, "work/new", "docs/file", REFUSED(EACCES, LINK, CLOSED),
	  AT_SOURCE },
	{ "from_watched", pinfold_act_link, "work/new", "work/watched", ALLOWED(LINK),
	  .flags = PINFOLD_RECORD_WATCHED },
	{ "symlink_to_lead", pinfold_act_link, "work/lead", "work/link",
	  REFUSED(EACCES, LINK, LEAD), .prepare = add_symlink },
	{ "write_alias", pinfold_act_write, "work/alias", "work/kept",
	  REFUSED(EACCES, WRITE, PROTECT), .flags = PINFOLD_RECORD_ALIAS, .prepare = link_to_source,
	  .amend = add_alias },
	{ "read_alias", pinfold_act_read, "work/alias", "work/secret", REFUSED(EACCES, READ, DENY),
	  .flags = PINFOLD_RECORD_ALIAS, .prepare = link_to_source, .amend = add_alias },
	{ "read_protected_alias", pinfold_act_read, "work/alias", "work/kept", UNRECORDED(READ),
	  .prepare = link_to_source, .amend = add_alias },
	{ "chmod_alias", pinfold_act_chmod, "work/alias", "work/kept", 0777,
	  REFUSED(EACCES, SETATTR, PROTECT), .prepare = link_to_source, .amend = add_alias },
	{ "from_alias", pinfold_act_link, "work/new", "work/alias", REFUSED(EACCES, LINK, PROTECT),
	  .prepare = link_to_kept, .amend = add_alias_of_kept },
};

static const struct trial renames[] = {
	{ "granted", pinfold_act_rename, "work/dir/new", "work/file", ALLOWED(RENAME) },
	{ "over_granted", pinfold_act_rename, "work/dir/hook", "work/file", ALLOWED(RENAME) },
	{ "over_protected", pinfold_act_rename, "work/kept", "work/file",
	  REFUSED(EACCES, RENAME, PROTECT) },
	{ "to_protected", pinfold_act_rename, "work/tasks", "work/file",
	  REFUSED(EACCES, RENAME, PROTECT) },
	{ "to_closed", pinfold_act_rename, "closed/new", "work/file",
	  REFUSED(EACCES, RENAME, CLOSED) },
	{ "over_unsupervised", pinfold_act_rename, "work/guarded", "work/file",
	  REFUSED(EACCES, RENAME, GUARD) },
	{ "from_protected", pinfold_act_rename, "work/new", "work/kept",
	  REFUSED(EACCES, RENAME, PROTECT), AT_SOURCE },
	{ "from_denied", pinfold_act_rename, "work/new", "work/secret",
	  REFUSED(EACCES, RENAME, DENY), AT_SOURCE },
	{ "from_guarded", pinfold_act_rename, "work/new", "work/guarded",
	  REFUSED(EACCES, RENAME, GUARD), AT_SOURCE },
	{ "from_readable", pinfold_act_rename, "work/new", "docs/file",
	  REFUSED(EACCES, RENAME, CLOSED), AT_SOURCE },
	{ "from_watched", pinfold_act_rename, "work/new", "work/watched", ALLOWED(RENAME),
	  .flags = PINFOLD_RECORD_WATCHED },
	{ "symlink_to_lead", pinfold_act_rename, "work/lead", "work/link",
	  REFUSED(EACCES, RENAME, LEAD), .prepare = add_symlink },
	{ "symlink_from_lead", pinfold_act_rename, "work/new", "work/lead",
	  REFUSED(EACCES, RENAME, LEAD), AT_SOURCE, .prepare = make_lead_a_symlink },
	{ "over_lead_symlink", pinfold_act_rename, "work/lead", "work/file",
	  REFUSED(EACCES, RENAME, LEAD), .prepare = make_lead_a_symlink },
	{ "folder", pinfold_act_rename, "work/new", "work/dir", ALLOWED(RENAME),
	  .flags = PINFOLD_RECORD_DIRECTORY },
	{ "folder_to_lead", pinfold_act_rename, "work/lead", "work/dir",
	  REFUSED(EXDEV, RENAME, MOVE) },
	{ "folder_from_lead", pinfold_act_rename, "work/new", "work/repo",
	  REFUSED(EACCES, RENAME, LEAD), AT_SOURCE },
	{ "folder_denied", pinfold_act_rename, "work/new", "work/vault",
	  REFUSED(EACCES, RENAME, DENY), AT_SOURCE },
	{ "folder_over_protected", pinfold_act_rename, "work/hooks", "work/dir",
	  REFUSED(EACCES, RENAME, PROTECT) },
	{ "exchange", pinfold_act_rename, "work/dir/hook", "work/file", RENAME_EXCHANGE,
	  ALLOWED(RENAME) },
	{ "exchange_with_protected", pinfold_act_rename, "work/kept", "work/file", RENAME_EXCHANGE,
	  REFUSED(EACCES, RENAME, PROTECT) },
	{ "exchange_denied", pinfold_act_rename, "work/file", "work/secret", RENAME_EXCHANGE,
	  REFUSED(EACCES, RENAME, DENY) },
	{ "exchange_with_lead", pinfold_act_rename, "work/repo", "work/dir", RENAME_EXCHANGE,
	  REFUSED(EACCES, RENAME, LEAD) },
	{ "exchange_file_with_lead", pinfold_act_rename, "work/repo", "work/file", RENAME_EXCHANGE,
	  REFUSED(EACCES, RENAME, LEAD) },
};

/* One for each cause: the suite's mode decides which of them are carried out. */
static const struct trial causes[] = {
	{ "granted", pinfold_act_write, "work/file", ALLOWED(WRITE) },
	{ "closed", pinfold_act_write, "closed/file", REFUSED(EACCES, WRITE, CLOSED) },
	{ "move", pinfold_act_rename, "work/lead", "work/dir", REFUSED(EXDEV, RENAME, MOVE) },
	{ "guard", pinfold_act_write, "work/guarded", REFUSED(EACCES, WRITE, GUARD) },
	{ "lead", pinfold_act_symlink, "work/lead", REFUSED(EACCES, SYMLINK, LEAD) },
	{ "protect", pinfold_act_write, "work/kept", REFUSED(EACCES, WRITE, PROTECT) },
	{ "deny", pinfold_act_read, "work/secret", REFUSED(EACCES, READ, DENY) },
	{ "fixed", pinfold_act_write, "work/fixed", REFUSED(EACCES, WRITE, FIXED) },
	{ "hidden", pinfold_act_read, "work/hidden", REFUSED(EACCES, READ, HIDDEN) },
	{ "symlink_pinned", pinfold_act_symlink, "work/pinned", REFUSED(EACCES, SYMLINK, FIXED) },
	{ "folder_to_pinned", pinfold_act_rename, "work/pinned", "work/dir",
	  REFUSED(EACCES, RENAME, FIXED) },
	{ "folder_from_pinned", pinfold_act_rename, "work/new", "work/pinned",
	  REFUSED(EACCES, RENAME, FIXED), .prepare = add_source_folder },
	{ "closed_over_fixed", pinfold_act_rename, "work/fixed", "closed/file",
	  REFUSED(EACCES, RENAME, FIXED) },
	{ "hidden_to_closed", pinfold_act_link, "closed/new", "work/hidden",
	  REFUSED(EACCES, LINK, HIDDEN) },
};

static int rename_self(const struct trial *trial)
{
	return pinfold_file_put("/proc/self/comm", "renamed");
}

static int cgroup_folder;

static void keep_cgroup(const struct trial *trial, struct pen *pen)
{
	cgroup_folder = pen->cgroup_fd;
}

static int open_own_cgroup(const struct trial *trial)
{
	return openat(cgroup_folder, "cgroup.procs", O_WRONLY);
}

static const char *make_terminal(void)
{
	int master = must(posix_openpt(O_RDWR | O_NOCTTY));

	must(unlockpt(master));
	return ptsname(master);
}

static int open_own_terminal(const struct trial *trial)
{
	return open(make_terminal(), O_WRONLY | O_NOCTTY);
}

static int chmod_own_terminal(const struct trial *trial)
{
	return chmod(make_terminal(), 0600);
}

static const struct grant own_files_denied[] = {
	{ "/dev/ptmx", READ_WRITE },
	{ "/dev/pts/*", PINFOLD_RIGHT_DENY },
	{ "/proc/*", PINFOLD_RIGHT_DENY },
	{ "/sys/fs/cgroup/*", PINFOLD_RIGHT_PROTECT },
	{},
};

/* These need no grant, but a rule against them holds. */
static const struct trial own_files[] = {
	{ "process", rename_self, REFUSED(EACCES, WRITE, DENY) },
	{ "cgroup", open_own_cgroup, REFUSED(EACCES, WRITE, PROTECT), .amend = keep_cgroup,
	  .root = true },
	{ "terminal", open_own_terminal, REFUSED(EACCES, WRITE, DENY) },
	{ "terminal_mode", chmod_own_terminal, REFUSED(EACCES, SETATTR, DENY) },
};

#define ON_FILES(array) TRIALS(array), .files = true, .prepare = pinfold_act_fill

int main(int argc, char **argv)
{
	const struct suite suites[] = {
		{ "open", ON_FILES(opens) },
		{ "entry", ON_FILES(entries) },
		{ "attribute", ON_FILES(attributes) },
		{ "link", ON_FILES(links) },
		{ "rename", ON_FILES(renames) },
		{ "own", TRIALS(own_files), .spec = ENFORCING(.more_grants = own_files_denied) },
		{ "essential", ON_FILES(causes), .spec = IN_MODE(ESSENTIAL) },
		{ "monitor", ON_FILES(causes), .spec = IN_MODE(MONITOR) },
	};

	pinfold_bench_open();
	return run_suites(suites, ARRAY_SIZE(suites), argc, argv);
}
