// SPDX-License-Identifier: GPL-2.0-only
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/key.h>
#include <linux/mman.h>
#include <linux/mount.h>
#include <linux/netlink.h>
#include <linux/shmem_fs.h>
#include <net/sock.h>

#include "compat.h"
#include "proof.h"

/* What the calls work on: a file system that nothing else can reach, a file in it, and a socket. */
struct props {
	struct file_system_type *tmpfs;
	struct vfsmount *mount;
	struct file *file;
	struct socket *socket;
};

/* Each of these makes a call that reaches one hook, and returns whether the call succeeded. */
static bool __init open_at_root(const struct props *props, const char *name, int flags)
{
	const struct path root = { .mnt = props->mount, .dentry = props->mount->mnt_root };
	struct file *file = file_open_root(&root, name, flags, 0600);

	if (!IS_ERR(file))
		fput(file);
	return !IS_ERR(file);
}

static bool __init try_open(const struct props *props)
{
	return open_at_root(props, "file", O_RDONLY);
}

static bool __init try_create(const struct props *props)
{
	return open_at_root(props, "new", O_RDONLY | O_CREAT);
}

static bool __init try_truncate(const struct props *props)
{
	return !vfs_truncate(&props->file->f_path, 0);
}

static bool __init try_map(const struct props *props)
{
	unsigned long address = vm_mmap(props->file, 0, PAGE_SIZE, PROT_READ, MAP_PRIVATE, 0);

	if (!IS_ERR_VALUE(address))
		vm_munmap(address, PAGE_SIZE);
	return !IS_ERR_VALUE(address);
}

static bool __init try_mount(const struct props *props)
{
	struct vfsmount *mount = kern_mount(props->tmpfs);

	if (!IS_ERR(mount))
		kern_unmount(mount);
	return !IS_ERR(mount);
}

static bool __init try_socket(const struct props *props)
{
	struct socket *socket;
	int error = sock_create_kern(&init_net, AF_INET, SOCK_DGRAM, 0, &socket);

	if (!error)
		sock_release(socket);
	return !error;
}

static bool __init try_receive(const struct props *props)
{
	/* A security module that sees it finds no headers, so it gets zeros to read. */
	struct sk_buff *skb = alloc_skb(LL_MAX_HEADER, GFP_KERNEL | __GFP_ZERO);
	bool passed;

	if (!skb)
		return false;
	skb_reset_network_header(skb);
	passed = !sk_filter(props->socket->sk, skb);
	consume_skb(skb);
	return passed;
}

static bool __init try_signal(const struct props *props)
{
	return !kill_pid(task_pid(current), 0, false);
}

static bool __init try_capability(const struct props *props)
{
	return capable(CAP_SYS_MODULE);
}

#ifdef CONFIG_KEYS
static bool __init try_key(const struct props *props)
{
	struct key *key = keyring_alloc(KBUILD_MODNAME, GLOBAL_ROOT_UID, GLOBAL_ROOT_GID,
					current_cred(), 0, KEY_ALLOC_NOT_IN_QUOTA, NULL, NULL);

	if (!IS_ERR(key))
		key_put(key);
	return !IS_ERR(key);
}
#endif

#define PROOF(fn, call) { #fn, "the hook on " #fn " doesn't fire on this kernel", call }

/*
 * A module has no way to the functions that have no call here. A launch passes through each of them
 * before it asks for its label, so those hooks are seen to fire then.
 */
static const struct proof {
	const char *function;
	const char *complaint;
	bool (*call)(const struct props *props);
} proofs[] __refconst = {
	PROOF(security_file_open, try_open),
	PROOF(security_inode_create, try_create),
	PROOF(security_inode_setattr, try_truncate),
	PROOF(security_mmap_file, try_map),
	PROOF(security_sb_alloc, try_mount),
	PROOF(security_socket_create, try_socket),
	PROOF(security_sock_rcv_skb, try_receive),
	PROOF(security_task_kill, try_signal),
	PROOF(security_capable, try_capability),
#ifdef CONFIG_KEYS
	PROOF(security_key_alloc, try_key),
#endif
	PROOF(security_bprm_check, NULL),
	PROOF(security_inode_follow_link, NULL),
	PROOF(security_file_ioctl, NULL),
	PROOF(security_file_fcntl, NULL),
	PROOF(cgroup_attach_task, NULL),
};

unsigned long pinfold_unproved __read_mostly = GENMASK(ARRAY_SIZE(proofs) - 1, 0);

/* Only @prover uses the other two. */
static struct task_struct *prover;
static const struct proof *under_way;
static bool denied;

bool pinfold_proof_note(const char *function)
{
	if (READ_ONCE(prover) == current && in_task() && !strcmp(function, under_way->function)) {
		denied = true;
		return true;
	}
	for (size_t i = 0; i < ARRAY_SIZE(proofs); i++)
		if (!proofs[i].call && test_bit(i, &pinfold_unproved) &&
		    !strcmp(function, proofs[i].function))
			clear_bit(i, &pinfold_unproved);
	return false;
}

static void __init make_calls(const struct props *props)
{
	for (size_t i = 0; i < ARRAY_SIZE(proofs); i++) {
		bool passed;

		if (!proofs[i].call)
			continue;
		under_way = &proofs[i];
		denied = false;
		WRITE_ONCE(prover, current);
		passed = proofs[i].call(props);
		WRITE_ONCE(prover, NULL);
		if (denied && !passed)
			clear_bit(i, &pinfold_unproved);
		else
			pr_err("%s\n", proofs[i].complaint);
	}
}

int __init pinfold_proof_run(void)
{
	struct props props = { .tmpfs = get_fs_type("tmpfs") };
	struct path root;
	int error;

	if (!props.tmpfs)
		return -ENODEV;
	props.mount = kern_mount(props.tmpfs);
	if (IS_ERR(props.mount))
		return PTR_ERR(props.mount);
	root = (struct path){ .mnt = props.mount, .dentry = props.mount->mnt_root };
	props.file = file_open_root(&root, "file", O_RDONLY | O_CREAT, 0600);
	error = PTR_ERR_OR_ZERO(props.file);
	if (error)
		goto out_mount;
	error = sock_create_kern(&init_net, AF_INET, SOCK_DGRAM, 0, &props.socket);
	if (error)
		goto out_file;

	make_calls(&props);

	sock_release(props.socket);
out_file:
	fput(props.file);
out_mount:
	kern_unmount(props.mount);
	return error;
}

int pinfold_proof_check(struct netlink_ext_ack *extack)
{
	unsigned long unproved = READ_ONCE(pinfold_unproved);

	if (!unproved)
		return 0;
	if (extack)
		extack->_msg = proofs[__ffs(unproved)].complaint;
	return -EOPNOTSUPP;
}
