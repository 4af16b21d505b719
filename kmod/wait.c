// SPDX-License-Identifier: GPL-2.0-only
/*
 * Task work runs after a system call has dropped its locks, and before it is restarted.
 * Mainline doesn't export task_work_add(), but the last fput() of a file runs the file's
 * release function as task work. So the wait is the release of an anonymous file, which
 * also keeps the module loaded until the wait is over.
 *
 * The sleep is interruptible. Signals, ptrace, the cgroup freezer and suspend all end it,
 * and are handled before the restart. The restarted call then waits again if it must.
 *
 * A second anonymous file, the marker, shows in the same way when a restarted call has ended.
 * A burst's calls never wait, so each of those uses a marker that an earlier call left behind.
 */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/module.h>

#include "arch.h"
#include "keep_question.h"
#include "label.h"
#include "wait.h"

static struct pinfold_label *get_current_label(void)
{
	struct pinfold_label *label;

	rcu_read_lock();
	label = pinfold_current_label();
	if (label && !kref_get_unless_zero(&label->ref))
		label = NULL;
	rcu_read_unlock();
	return label;
}

static int end_call(struct inode *inode, struct file *file);

static const struct file_operations marker_fops = {
	.owner = THIS_MODULE,
	.release = end_call,
};

static struct file *make_marker(void)
{
	return anon_inode_getfile("[pinfold]", &marker_fops, NULL, O_RDONLY);
}

static int end_call(struct inode *inode, struct file *file)
{
	struct pinfold_label *label = get_current_label();
	struct file *marker;

	if (!label)
		return 0;
	pinfold_keep_question_finish(&label->questions);
	if (pinfold_burst_finish_call(&label->questions.burst, label->id)) {
		/* If this fails, a later call asks. */
		marker = make_marker();
		if (!IS_ERR(marker))
			pinfold_burst_add_marker(&label->questions.burst, marker);
	}
	pinfold_label_put(label);
	return 0;
}

/* If this fails, the restarted call comes back here. */
static void add_marker(struct pinfold_questions *questions)
{
	struct file *marker;

	if (!pinfold_keep_question_needs_marker(questions))
		return;
	marker = make_marker();
	if (!IS_ERR(marker))
		pinfold_keep_question_set_marker(questions, marker);
}

static int wait_for_answer(struct inode *inode, struct file *file)
{
	struct pinfold_label *label = get_current_label();

	if (label) {
		/* The call has ended, and a marker's release may be queued behind this wait. */
		pinfold_keep_question_finish(&label->questions);
		pinfold_burst_finish_call(&label->questions.burst, label->id);
		/* A caller may drop a hook's error, as open(O_CREAT) does if the file exists. */
		if (pinfold_syscall_will_restart(task_pt_regs(current))) {
			pinfold_question_wait(&label->questions, label->id);
			add_marker(&label->questions);
		} else {
			pinfold_question_withdraw(&label->questions);
		}
		pinfold_label_put(label);
	}

	/*
	 * Only the signal code restarts a call, and this flag sends the thread there. It must not
	 * be set earlier: under ptrace it would still be set here, and would prevent the sleep.
	 */
	set_thread_flag(TIF_NOTIFY_SIGNAL);
	return 0;
}

static const struct file_operations wait_fops = {
	.owner = THIS_MODULE,
	.release = wait_for_answer,
};

int pinfold_wait_schedule(void)
{
	struct file *file = anon_inode_getfile("[pinfold]", &wait_fops, NULL, O_RDONLY);

	if (IS_ERR(file))
		return PTR_ERR(file);
	fput(file);
	return -ERESTARTNOINTR;
}
