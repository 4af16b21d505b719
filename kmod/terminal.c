// SPDX-License-Identifier: GPL-2.0-only
#include <linux/magic.h>
#include <linux/major.h>
#include <linux/slab.h>
#include <linux/tty.h>

#include "label.h"
#include "terminal.h"

#define PTMX_DEVICE MKDEV(TTYAUX_MAJOR, 2)

/* From Documentation/admin-guide/devices.txt. No header has them. */
#define LOW_DENSITY_SERIAL_MAJOR 204 /* such as ttyAMA, the console of most arm64 machines */
#define HYPERVISOR_CONSOLE_MAJOR 229

bool pinfold_terminal_is_tty(const struct inode *inode)
{
	switch (imajor(inode)) {
	case TTY_MAJOR:
	case TTYAUX_MAJOR:
	case UNIX98_PTY_SLAVE_MAJOR:
	case LOW_DENSITY_SERIAL_MAJOR:
	case HYPERVISOR_CONSOLE_MAJOR:
		return S_ISCHR(inode->i_mode);
	}
	return false;
}

/* devpts keeps a slave's tty_struct in its dentry. */
bool pinfold_terminal_is_own(const struct pinfold_label *label, const struct dentry *dentry)
{
	return dentry->d_sb->s_magic == DEVPTS_SUPER_MAGIC &&
	       pinfold_label_owning(READ_ONCE(dentry->d_fsdata), PINFOLD_OBJECT_TERMINAL) == label;
}

static void release(struct pinfold_object *object)
{
	tty_kref_put(object->key);
	kfree_rcu(object, rcu);
}

static bool is_closed(void *key)
{
	const struct tty_struct *tty = key;

	return kref_read(&tty->kref) == 1;
}

int pinfold_terminal_adopt(struct pinfold_label *label, const struct file *file)
{
	const struct tty_file_private *master = file->private_data;
	const struct inode *inode = file_inode(file);
	struct tty_struct *slave;
	int error;

	if (!S_ISCHR(inode->i_mode) || inode->i_rdev != PTMX_DEVICE)
		return 0;
	slave = master->tty->link;
	if (pinfold_label_owning(slave, PINFOLD_OBJECT_TERMINAL) == label)
		return 0;
	pinfold_object_prune(&label->objects, PINFOLD_OBJECT_TERMINAL, is_closed);

	tty_kref_get(slave);
	error = pinfold_object_add(&label->objects, slave, PINFOLD_OBJECT_TERMINAL, release);
	if (error)
		tty_kref_put(slave);
	return error;
}
