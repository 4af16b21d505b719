/* SPDX-License-Identifier: GPL-2.0-only */
/* The source is written for the newest kernel. This fills in for those back to 6.1. */
#ifndef PINFOLD_COMPAT_H
#define PINFOLD_COMPAT_H

#include <linux/fs.h>
#include <linux/ftrace.h>
#include <linux/magic.h>
#include <linux/memcontrol.h>
#include <linux/version.h>
#include <net/tcp.h>
#include <net/udp.h>

#include "requirements.h"

#if !defined(CONFIG_X86_64) && !defined(CONFIG_ARM64)
#error "Pinfold runs on x86-64 and arm64"
#endif

#if LINUX_VERSION_CODE < PINFOLD_OLDEST_LINUX(KERNEL_VERSION)
#error "This kernel is older than the version in Pinfold's requirements.h"
#endif

#define PINFOLD_ENABLED(name) static_assert(IS_ENABLED(CONFIG_##name), "needs CONFIG_" #name);
#define PINFOLD_BUILTIN(name) static_assert(IS_BUILTIN(CONFIG_##name), "needs CONFIG_" #name "=y");
#define PINFOLD_DISABLED(name) static_assert(!IS_ENABLED(CONFIG_##name), "can't use CONFIG_" #name);
PINFOLD_KERNEL_OPTIONS(PINFOLD_ENABLED, PINFOLD_BUILTIN, PINFOLD_DISABLED)

/* No header that a module can include has these. */
#define MQUEUE_MAGIC   0x19800202
#define CONFIGFS_MAGIC 0x62656570
#define FUSE_CTL_MAGIC 0x65735543
struct cgroup;
int cgroup_attach_task(struct cgroup *dst_cgrp, struct task_struct *leader, bool threadgroup);

#ifndef PID_FS_MAGIC
#define PID_FS_MAGIC 0x50494446
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define ftrace_regs_get_argument(fregs, n)	       regs_get_kernel_argument(&(fregs)->regs, n)
#define ftrace_regs_set_instruction_pointer(fregs, ip) ftrace_instruction_pointer_set(fregs, ip)
#define pinfold_udp_table(net)			       ((void)(net), &udp_table)
#else
#define pinfold_udp_table(net) ((net)->ipv4.udp_table)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
#define mnt_idmap user_namespace
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0)
#define pinfold_const_since_6_7

static inline struct file *pinfold_get_file_rcu(struct file __rcu **slot)
{
	struct file *file = rcu_dereference(*slot);

	return file && get_file_rcu(file) ? file : NULL;
}

#undef get_file_rcu
#define get_file_rcu pinfold_get_file_rcu
#else
#define pinfold_const_since_6_7 const
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 11, 0)
/*
 * Unless the fix was backported, tcp_abort() leaves an orphan in its state and on its
 * hash chain. It may still do so to a socket that is closed during this call.
 */
static inline void pinfold_tcp_abort(struct sock *sk, int error)
{
	if (!sock_flag(sk, SOCK_DEAD)) {
		tcp_abort(sk, error);
		return;
	}
	lock_sock(sk);
	local_bh_disable();
	bh_lock_sock(sk);
	if (sk->sk_state != TCP_CLOSE) {
		/* The first sends the reset, and the second destroys the socket. */
		tcp_disconnect(sk, O_NONBLOCK);
		tcp_done(sk);
	}
	bh_unlock_sock(sk);
	local_bh_enable();
	release_sock(sk);
}

#define tcp_abort pinfold_tcp_abort
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0)
#define file_f_owner(file)	(&(file)->f_owner)
#define pinfold_fown_file(fown) container_of(fown, struct file, f_owner)
#else
#define pinfold_fown_file(fown) ((fown)->file)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 15, 0)
#define PINFOLD_BPF_HOOK(fn) PINFOLD_HOOK(3, fn, int, cmd, union bpf_attr *, attr, u32, size)
#else
#define PINFOLD_BPF_HOOK(fn) \
	PINFOLD_HOOK(4, fn, int, cmd, union bpf_attr *, attr, u32, size, bool, kernel)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 18, 0)
#define pinfold_clone_flags_t unsigned long
#else
#define pinfold_clone_flags_t u64
#endif

/* The memory cgroup that @cgroup's tasks are charged to. Drop it with mem_cgroup_put(). */
static inline struct mem_cgroup *pinfold_cgroup_get_memcg(struct cgroup *cgroup)
{
#ifdef CONFIG_MEMCG
	return mem_cgroup_from_css(cgroup_get_e_css(cgroup, &memory_cgrp_subsys));
#else
	return NULL;
#endif
}

/* Whether a stacked file system opened @file on a layer, on behalf of one of its own files. */
static inline bool pinfold_file_is_backing(const struct file *file)
{
#ifdef FMODE_BACKING
	return file->f_mode & FMODE_BACKING;
#else
	return file_inode(file) != d_inode(file->f_path.dentry);
#endif
}

#endif
