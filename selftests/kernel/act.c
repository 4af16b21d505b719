// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <liburing.h>
#include <linux/posix_acl.h>
#include <sched.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <linux/posix_acl_xattr.h>

#include "act.h"

int pinfold_act_read(const struct trial *trial)
{
	return pinfold_file_peek(trial->path);
}

int pinfold_act_write(const struct trial *trial)
{
	return pinfold_file_put(trial->path, "more");
}

int pinfold_act_open(const struct trial *trial)
{
	return open(trial->path, trial->arg, 0644);
}

int pinfold_act_create(const struct trial *trial)
{
	return open(trial->path, O_WRONLY | O_CREAT | O_EXCL, 0644);
}

int pinfold_act_mkdir(const struct trial *trial)
{
	return mkdir(trial->path, 0755);
}

int pinfold_act_symlink(const struct trial *trial)
{
	return symlink("dir", trial->path);
}

int pinfold_act_link(const struct trial *trial)
{
	return link(trial->source, trial->path);
}

int pinfold_act_rename(const struct trial *trial)
{
	return renameat2(AT_FDCWD, trial->source, AT_FDCWD, trial->path, trial->arg);
}

int pinfold_act_delete(const struct trial *trial)
{
	return remove(trial->path);
}

int pinfold_act_chmod(const struct trial *trial)
{
	return chmod(trial->path, trial->arg);
}

int pinfold_act_truncate(const struct trial *trial)
{
	return truncate(trial->path, 1);
}

int pinfold_act_set_acl(const struct trial *trial)
{
	const struct {
		struct posix_acl_xattr_header header;
		struct posix_acl_xattr_entry entries[5];
	} acl = { { POSIX_ACL_XATTR_VERSION },
		  { { ACL_USER_OBJ, ACL_READ | ACL_WRITE, ACL_UNDEFINED_ID },
		    { ACL_USER, ACL_READ | ACL_WRITE, OTHER_USER },
		    { ACL_GROUP_OBJ, ACL_READ, ACL_UNDEFINED_ID },
		    { ACL_MASK, ACL_READ | ACL_WRITE, ACL_UNDEFINED_ID },
		    { ACL_OTHER, ACL_READ, ACL_UNDEFINED_ID } } };

	return setxattr(trial->path, "system.posix_acl_access", &acl, sizeof(acl), 0);
}

int pinfold_act_link_unnamed(const struct trial *trial)
{
	char name[32];

	sprintf(name, "/proc/self/fd/%ld", must(open("work", O_TMPFILE | O_WRONLY, 0644)));
	return linkat(AT_FDCWD, name, AT_FDCWD, trial->path, AT_SYMLINK_FOLLOW);
}

struct io_uring *pinfold_ring_open(unsigned int flags)
{
	static struct io_uring ring;

	must(io_uring_queue_init(2, &ring, flags));
	return &ring;
}

int pinfold_ring_run(struct io_uring *ring)
{
	struct io_uring_cqe *done;

	must(io_uring_submit(ring));
	must(io_uring_wait_cqe(ring, &done));
	errno = -done->res;
	return done->res < 0 ? -1 : done->res;
}

int pinfold_act_by_ring(const struct trial *trial)
{
	struct io_uring *ring = pinfold_ring_open(trial->arg);
	struct io_uring_sqe *entry = io_uring_get_sqe(ring);

	if (trial->op == PINFOLD_OP_RENAME)
		io_uring_prep_rename(entry, trial->source, trial->path);
	else if (trial->op == PINFOLD_OP_DELETE)
		io_uring_prep_unlink(entry, trial->path, 0);
	else
		io_uring_prep_openat(entry, AT_FDCWD, trial->path, O_WRONLY | O_TRUNC, 0);
	return pinfold_ring_run(ring);
}

void pinfold_act_fill(const struct trial *trial)
{
	pinfold_world_fill();
}

void pinfold_sandbox_enter(int more)
{
	char users[32], groups[32];

	sprintf(users, "0 %d 1", geteuid());
	sprintf(groups, "0 %d 1", getegid());
	must(unshare(CLONE_NEWUSER | CLONE_NEWNS | more));
	must(pinfold_file_put("/proc/self/setgroups", "deny"));
	must(pinfold_file_put("/proc/self/uid_map", users));
	must(pinfold_file_put("/proc/self/gid_map", groups));
}
