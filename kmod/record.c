// SPDX-License-Identifier: GPL-2.0-only
#include <asm/syscall.h>
#include <linux/binfmts.h>
#include <linux/compat.h>
#include <linux/file.h>
#include <linux/jhash.h>
#include <linux/percpu.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/unistd.h>

#include "compat.h"
#include "label.h"
#include "name.h"
#include "record.h"

struct buffer {
	struct pinfold_record record;
	char strings[3 * PINFOLD_PATH_MAX + PINFOLD_TEXT_MAX];
};

static struct buffer __percpu *buffers;

static void start(struct pinfold_record *record, const struct pinfold_policy *policy,
		  enum pinfold_verdict verdict)
{
	*record = (struct pinfold_record){
		.time = ktime_get_real_ns(),
		.size = sizeof(*record),
		.generation = policy->generation,
		.uid = from_kuid(&init_user_ns, policy->label->owner),
		.verdict = verdict,
	};
}

static void put_process(struct pinfold_record *record)
{
	record->pid = task_tgid_nr(current);
	record->ppid = task_tgid_nr(rcu_dereference(current->real_parent));
	record->uid = from_kuid(&init_user_ns, current_uid());
}

static void finish(struct pinfold_record *record, char *end)
{
	size_t size = end - (char *)record;

	record->size = ALIGN(size, 8);
	memset(end, 0, record->size - size);
}

static size_t put_exe(const struct pinfold_policy *policy, char *out, u16 *flags)
{
	struct file *exe = current->mm ? get_file_rcu(&current->mm->exe_file) : NULL;
	size_t len;

	if (!exe)
		return 0;
	len = pinfold_name_print(policy, exe->f_path.dentry, out, flags);
	fput(exe);
	return len;
}

/* Returns the length with the NUL. Truncates a string that doesn't fit or isn't paged in. */
static size_t put_user_string(char *out, size_t room, const char __user *string, u16 *flags)
{
	size_t len = 0;

	while (len < room) {
		size_t chunk = min3(room - len, PAGE_SIZE - offset_in_page(string + len), 256UL);
		const char *nul;

		if (copy_from_user_nofault(out + len, string + len, chunk))
			break;
		nul = memchr(out + len, 0, chunk);
		if (nul)
			return nul + 1 - out;
		len += chunk;
	}
	*flags |= PINFOLD_RECORD_TRUNCATED;
	if (len)
		out[len - 1] = 0;
	return len;
}

/* From the new program's stack, where no other thread can change them. */
static size_t put_arguments(const struct linux_binprm *bprm, char *out, u16 *flags)
{
	size_t room = min_t(size_t, bprm->exec - bprm->p, PINFOLD_TEXT_MAX), len = 0;

	for (int i = 0; i < bprm->argc; i++) {
		const char __user *argument = (const char __user *)bprm->p + len;
		u16 cut = 0;

		len += put_user_string(out + len, room - len, argument, &cut);
		*flags |= cut;
		if (cut)
			break;
	}
	return len;
}

/* For a program that never starts, the caller's own memory is the only source. */
static size_t put_refused_arguments(char *out, u16 *flags)
{
	struct pt_regs *regs = task_pt_regs(current);
	int call = syscall_get_nr(current, regs);
	const char __user *const __user *argv;
	const char __user *argument;
	unsigned long args[6];
	size_t len = 0;
	u16 cut = 0;

	if (in_compat_syscall() || (call != __NR_execve && call != __NR_execveat))
		return 0;
	syscall_get_arguments(current, regs, args);
	argv = (void __user *)args[call == __NR_execve ? 1 : 2];
	while (!cut && !copy_from_user_nofault(&argument, argv++, sizeof(argument))) {
		if (!argument)
			return len;
		len += put_user_string(out + len, PINFOLD_TEXT_MAX - len, argument, &cut);
	}
	*flags |= PINFOLD_RECORD_TRUNCATED;
	return len;
}

static size_t put_target(const struct pinfold_policy *policy, const struct pinfold_attempt *attempt,
			 char *out, u16 *flags)
{
	if (attempt->target)
		return pinfold_name_print(policy, attempt->target, out, flags);
	if (!attempt->abstract)
		return 0;
	*out = '@';
	memcpy(out + 1, attempt->abstract, attempt->abstract_len);
	return attempt->abstract_len + 1;
}

static size_t put_text(const struct pinfold_attempt *attempt, char *out, u16 *flags)
{
	size_t len;

	if (attempt->text) {
		len = strnlen(attempt->text, PINFOLD_TEXT_MAX);
		memcpy(out, attempt->text, len);
		return len;
	}
	if (attempt->bprm)
		return put_arguments(attempt->bprm, out, flags);
	return attempt->op == PINFOLD_OP_EXEC ? put_refused_arguments(out, flags) : 0;
}

static void put_strings(const struct pinfold_policy *policy, const struct pinfold_attempt *attempt,
			struct buffer *buffer)
{
	struct pinfold_record *record = &buffer->record;
	char *out = buffer->strings;

	record->exe_len = put_exe(policy, out, &record->flags);
	out += record->exe_len;
	record->target_len = put_target(policy, attempt, out, &record->flags);
	out += record->target_len;
	if (attempt->source)
		record->source_len = pinfold_name_print(policy, attempt->source, out,
							&record->flags);
	out += record->source_len;
	record->text_len = put_text(attempt, out, &record->flags);
	finish(record, out + record->text_len);
}

/* Changes when the file does, also if a new file has been given its inode number. */
static u32 stamp_of(const struct inode *inode)
{
	struct timespec64 changed = inode_get_ctime(inode);

	return jhash_3words(changed.tv_sec, changed.tv_nsec, i_size_read(inode),
			    inode->i_generation);
}

struct pinfold_record *pinfold_record_get(const struct pinfold_policy *policy,
					  const struct pinfold_attempt *attempt,
					  enum pinfold_verdict verdict,
					  struct pinfold_record *header)
{
	bool by_task = in_task() && (attempt->target || attempt->abstract ||
				     pinfold_task_label(current) == policy->label);
	/* rename_lock is not IRQ-safe, so don't build a name with interrupts or softirqs off. */
	bool named = by_task && !softirq_count() && !irqs_disabled();
	struct buffer *buffer = named ? get_cpu_ptr(buffers) : NULL;
	struct pinfold_record *record = named ? &buffer->record : header;

	start(record, policy, verdict);
	record->op = attempt->op;
	record->cause = attempt->cause;
	record->flags = attempt->flags;
	record->detail = attempt->detail;
	record->peer = attempt->pid;
	record->port = attempt->peer.port;
	record->protocol = attempt->peer.protocol;
	memcpy(record->address, &attempt->peer.address, sizeof(record->address));

	if (pinfold_attempt_is_guarded_entry(attempt)) {
		const struct inode *inode = d_inode(attempt->target);

		record->inode = inode ? inode->i_ino : 0;
		record->detail = inode ? stamp_of(inode) : 0;
		record->parent_inode = d_inode(attempt->target->d_parent)->i_ino;
	}
	if (by_task)
		put_process(record);
	if (named)
		put_strings(policy, attempt, buffer);
	return record;
}

void pinfold_record_put(struct pinfold_record *record, struct pinfold_record *header)
{
	if (record != header)
		put_cpu_ptr(buffers);
}

int pinfold_record_note(struct pinfold_label *label, enum pinfold_verdict verdict, const void *text,
			size_t len)
{
	struct pinfold_record *record = kmalloc(sizeof(*record) + ALIGN(len, 8), GFP_KERNEL);
	char *strings;

	if (!record)
		return -ENOMEM;
	rcu_read_lock();
	start(record, rcu_dereference(label->policy), verdict);
	put_process(record);
	rcu_read_unlock();
	record->op = PINFOLD_OP_NOTE;
	record->text_len = len;
	strings = (char *)(record + 1);
	memcpy(strings, text, len);
	finish(record, strings + len);
	pinfold_audit_push(&label->audit, record);
	kfree(record);
	return 0;
}

int __init pinfold_record_init(void)
{
	buffers = alloc_percpu(struct buffer);
	return buffers ? 0 : -ENOMEM;
}

void pinfold_record_exit(void)
{
	free_percpu(buffers);
}
