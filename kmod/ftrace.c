// SPDX-License-Identifier: GPL-2.0-only
/*
 * Attaches the hooks with ftrace, since a module can't register as an LSM.
 *
 * Every ftrace_ops costs a pass over all the kernel's functions to attach and a
 * grace period to detach, so the hooks of each scope share one. Its callback finds
 * the hook by the function's address.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/hash.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "arch.h"
#include "ftrace.h"
#include "hold.h"
#include "hook.h"
#include "label.h"
#include "proof.h"
#include "wait.h"

#define SLOT_BITS 8
#define SLOTS	  (1 << SLOT_BITS)
#define HOOKS_MAX 96
static_assert(HOOKS_MAX * PINFOLD_CALL_SITES < SLOTS);

/* Maps a function's address to its hook. Open addressing, filled before the first callback. */
static struct slot {
	unsigned long ip;
	const struct pinfold_hook *hook;
} slots[SLOTS] __ro_after_init;

static __always_inline struct slot *find_slot(unsigned long ip)
{
	unsigned int i = hash_32(ip, SLOT_BITS);

	while (slots[i].ip != ip && slots[i].ip)
		i = (i + 1) % SLOTS;
	return &slots[i];
}

/* These run in place of the hooked function, and return to its caller. */
#define DEFINE_STUB(error)                    \
	static notrace int fail_##error(void) \
	{                                     \
		return -(error);              \
	}

DEFINE_STUB(EACCES)
DEFINE_STUB(EADDRINUSE)
DEFINE_STUB(ECHILD)
DEFINE_STUB(ECONNREFUSED)
DEFINE_STUB(ENOMEM)
DEFINE_STUB(EPERM)
DEFINE_STUB(ESRCH)
DEFINE_STUB(EXDEV)

/* This stub can sleep, so divert() takes a reference to the module for it. */
static notrace int wait_and_restart(void)
{
	int error = pinfold_wait_schedule();

	module_put(THIS_MODULE);
	return error;
}

static noinline void divert(struct ftrace_regs *regs, int error)
{
	int (*stub)(void);

	switch (error) {
	case PINFOLD_WAIT:
		stub = try_module_get(THIS_MODULE) ? wait_and_restart : fail_EACCES;
		break;
	case -EADDRINUSE:
		stub = fail_EADDRINUSE;
		break;
	case -ECHILD:
		stub = fail_ECHILD;
		break;
	case -ECONNREFUSED:
		stub = fail_ECONNREFUSED;
		break;
	case -ENOMEM:
		stub = fail_ENOMEM;
		break;
	case -EPERM:
		stub = fail_EPERM;
		break;
	case -ESRCH:
		stub = fail_ESRCH;
		break;
	case -EXDEV:
		stub = fail_EXDEV;
		break;
	default:
		stub = fail_EACCES;
	}
	ftrace_regs_set_instruction_pointer(regs, (unsigned long)stub);
}

static noinline __cold bool note_for_proof(unsigned long ip, struct ftrace_regs *regs)
{
	bool denies = pinfold_proof_note(find_slot(ip)->hook->function);

	if (denies)
		divert(regs, -EACCES);
	return denies;
}

/* Returns true if it has denied the call. */
static __always_inline bool is_proving(unsigned long ip, struct ftrace_regs *regs)
{
	return unlikely(READ_ONCE(pinfold_unproved)) && note_for_proof(ip, regs);
}

static __always_inline void call_hook(const struct pinfold_policy *policy, unsigned long ip,
				      struct ftrace_regs *regs)
{
	int error = find_slot(ip)->hook->call(policy, regs);

	if (unlikely(error))
		divert(regs, error);
}

/*
 * Every process on the machine pays for the label lookup, so it runs with preemption off,
 * the cheapest kind of RCU read section. This switches to rcu_read_lock() for the hook.
 */
static noinline void call_labelled(unsigned long ip, struct pinfold_label *label,
				   struct ftrace_regs *regs)
{
	rcu_read_lock();
	preempt_enable();
	call_hook(rcu_dereference(label->policy), ip, regs);
	rcu_read_unlock();
}

static __always_inline void call_if_labelled(unsigned long ip, struct pinfold_label *label,
					     struct ftrace_regs *regs)
{
	if (label)
		call_labelled(ip, label, regs);
	else
		preempt_enable();
}

static notrace void on_task_call(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
				 struct ftrace_regs *regs)
{
	if (is_proving(ip, regs))
		return;
	preempt_disable();
	call_if_labelled(ip, pinfold_current_label(), regs);
}

static notrace void on_open_call(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
				 struct ftrace_regs *regs)
{
	const struct file *file = (void *)ftrace_regs_get_argument(regs, 0);

	if (is_proving(ip, regs))
		return;
	if (pinfold_hold_refuses(file_inode(file))) {
		divert(regs, -EACCES);
		return;
	}
	preempt_disable();
	call_if_labelled(ip, pinfold_current_label(), regs);
}

static notrace void on_socket_call(unsigned long ip, unsigned long parent_ip,
				   struct ftrace_ops *ops, struct ftrace_regs *regs)
{
	const struct sock *sk = (void *)ftrace_regs_get_argument(regs, 0);

	if (is_proving(ip, regs) || (sk->sk_family != AF_INET && sk->sk_family != AF_INET6))
		return;
	preempt_disable();
	call_if_labelled(ip, pinfold_sock_label(sk), regs);
}

static notrace void on_any_call(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
				struct ftrace_regs *regs)
{
	if (is_proving(ip, regs))
		return;
	rcu_read_lock();
	call_hook(NULL, ip, regs);
	rcu_read_unlock();
}

/* PERMANENT keeps the ftrace_enabled sysctl from switching them off. */
#define OPS_FLAGS (FTRACE_OPS_FL_IPMODIFY | FTRACE_OPS_FL_PERMANENT)
static struct ftrace_ops tracers[] = {
	[PINFOLD_SCOPE_TASK] = { .func = on_task_call, .flags = OPS_FLAGS },
	[PINFOLD_SCOPE_OPEN] = { .func = on_open_call, .flags = OPS_FLAGS },
	[PINFOLD_SCOPE_SOCKET] = { .func = on_socket_call, .flags = OPS_FLAGS },
	[PINFOLD_SCOPE_ALL] = { .func = on_any_call, .flags = OPS_FLAGS },
};

/* A disabled kprobe is the exported way to ask where a function is. */
static int __init locate(const struct pinfold_hook *hook, struct kprobe *probe)
{
	int error;

	probe->symbol_name = hook->function;
	probe->flags = KPROBE_FLAG_DISABLED;
	error = register_kprobe(probe);
	if (!error) {
		for (int i = 0; i < PINFOLD_CALL_SITES; i++) {
			unsigned long ip = pinfold_call_site(probe, i);

			*find_slot(ip) = (struct slot){ ip, hook };
		}
		error = pinfold_is_traceable(probe) ? 0 : -EINVAL;
		error = error ?:
				ftrace_set_filter_ip(&tracers[hook->scope],
						     (unsigned long)probe->addr, 0, 0);
	}
	if (error)
		pr_err("can't hook %s: error %d\n", hook->function, error);
	return error;
}

static int __init locate_all(void)
{
	struct {
		struct kprobe probes[HOOKS_MAX];
		struct kprobe *used[HOOKS_MAX];
	} *set = kvzalloc(sizeof(*set), GFP_KERNEL);
	const struct pinfold_hook *const *hook;
	int count = 0, error = 0;

	if (!set)
		return -ENOMEM;
	for (size_t i = 0; pinfold_hook_lists[i]; i++) {
		for (hook = pinfold_hook_lists[i]; *hook && !error; hook++) {
			if (WARN_ON(count == HOOKS_MAX)) {
				error = -E2BIG;
				break;
			}
			set->used[count] = &set->probes[count];
			error = locate(*hook, set->used[count++]);
		}
	}
	unregister_kprobes(set->used, count);
	kvfree(set);
	return error;
}

/* ftrace doesn't say which function it refused, so try each alone. */
static void __init name_refused(struct ftrace_ops *ops)
{
	for (struct slot *slot = slots; slot < slots + SLOTS; slot++) {
		int error;

		if (!slot->ip || ops != &tracers[slot->hook->scope])
			continue;
		if (ftrace_set_filter_ip(ops, slot->ip, 0, 1))
			continue;
		error = register_ftrace_function(ops);
		if (error) {
			pr_err("can't hook %s: error %d; does a live patch or a kprobe hold it?\n",
			       slot->hook->function, error);
			return;
		}
		unregister_ftrace_function(ops);
	}
}

static void detach(size_t attached)
{
	while (attached--)
		unregister_ftrace_function(&tracers[attached]);
	for (size_t i = 0; i < ARRAY_SIZE(tracers); i++)
		ftrace_free_filter(&tracers[i]);
}

int __init pinfold_ftrace_attach(void)
{
	int error = locate_all();
	size_t attached = 0;

	while (!error && attached < ARRAY_SIZE(tracers)) {
		error = register_ftrace_function(&tracers[attached]);
		if (error)
			name_refused(&tracers[attached]);
		else
			attached++;
	}
	if (error)
		detach(attached);
	return error;
}

void pinfold_ftrace_detach(void)
{
	detach(ARRAY_SIZE(tracers));

	/* Wait for tasks that were preempted in a stub, or on their way to one. */
	synchronize_rcu_tasks();
}
