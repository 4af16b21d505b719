// SPDX-License-Identifier: GPL-2.0-only
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <uapi/pinfold.h>

#include "quota.h"

struct pinfold_account {
	struct list_head node; /* accounts_lock */
	unsigned int labels; /* accounts_lock; the account goes with the last */
	kuid_t owner;
	atomic_long_t bytes;
};

static LIST_HEAD(accounts);
static DEFINE_MUTEX(accounts_lock);

static struct pinfold_account *find_or_add(kuid_t owner)
{
	struct pinfold_account *account;

	lockdep_assert_held(&accounts_lock);
	list_for_each_entry(account, &accounts, node)
		if (uid_eq(account->owner, owner))
			return account;
	account = kzalloc(sizeof(*account), GFP_KERNEL);
	if (account) {
		account->owner = owner;
		list_add(&account->node, &accounts);
	}
	return account;
}

int pinfold_quota_open(struct pinfold_quota *quota, kuid_t owner)
{
	int error = 0;

	mutex_lock(&accounts_lock);
	quota->account = find_or_add(owner);
	if (!quota->account)
		error = -ENOMEM;
	else if (quota->account->labels == PINFOLD_USER_LABELS_MAX)
		error = -EDQUOT;
	else
		quota->account->labels++;
	mutex_unlock(&accounts_lock);
	atomic_long_set(&quota->bytes, 0);
	return error;
}

void pinfold_quota_close(struct pinfold_quota *quota)
{
	WARN_ON_ONCE(atomic_long_read(&quota->bytes));
	mutex_lock(&accounts_lock);
	if (!--quota->account->labels) {
		list_del(&quota->account->node);
		kfree(quota->account);
	}
	mutex_unlock(&accounts_lock);
}

bool pinfold_quota_charge(struct pinfold_quota *quota, size_t bytes)
{
	if (atomic_long_add_return(bytes, &quota->account->bytes) > PINFOLD_USER_BYTES_MAX) {
		atomic_long_sub(bytes, &quota->account->bytes);
		return false;
	}
	atomic_long_add(bytes, &quota->bytes);
	return true;
}

void pinfold_quota_overdraw(struct pinfold_quota *quota, size_t bytes)
{
	atomic_long_add(bytes, &quota->account->bytes);
	atomic_long_add(bytes, &quota->bytes);
}

void pinfold_quota_refund(struct pinfold_quota *quota, size_t bytes)
{
	atomic_long_sub(bytes, &quota->account->bytes);
	atomic_long_sub(bytes, &quota->bytes);
}
