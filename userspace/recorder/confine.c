// SPDX-License-Identifier: GPL-2.0-or-later
#include "recorder/confine.h"

#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <uapi/pinfold.h>

#include "util/cleanup.h"
#include "util/file.h"

#define X32_SYSCALL_BIT 0x40000000

#define FILES_MAX (2 * PINFOLD_USER_LABELS_MAX) /* a log for each label, and room to spare */

#define ACCESS_ABI_1 ((LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1)
#define ACCESS_TRUNCATE (1ULL << 14) /* since ABI 3, which Debian 12's headers lack */
#define ACCESS_TO_LOGS \
	(LANDLOCK_ACCESS_FS_READ_DIR | LANDLOCK_ACCESS_FS_READ_FILE | \
	 LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG | \
	 LANDLOCK_ACCESS_FS_REMOVE_FILE | ACCESS_TRUNCATE)

#ifdef __aarch64__
#define OWN_ARCH AUDIT_ARCH_AARCH64
#else
#define OWN_ARCH AUDIT_ARCH_X86_64
#endif

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define REFUSE BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM)
#define IF(test, value) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, 1)
#define UNLESS(test, value) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 1, 0)

/*
 * Landlock doesn't govern chmod() or setxattr(). A recorder that was handed a descriptor
 * of another owner's folder could open that folder to everyone, so it must never get one.
 */
static int receive_only_on(int socket)
{
	/* clang-format off */
	struct sock_filter steps[] = {
		LOAD(arch),
		UNLESS(BPF_JEQ, OWN_ARCH), REFUSE,
		LOAD(nr),
		IF(BPF_JGE, X32_SYSCALL_BIT), REFUSE,
		IF(BPF_JEQ, SYS_io_uring_setup), REFUSE,
		IF(BPF_JEQ, SYS_recvmmsg), REFUSE,
		UNLESS(BPF_JEQ, SYS_recvmsg), ALLOW,
		LOAD(args[0]),
		IF(BPF_JEQ, socket), ALLOW,
		REFUSE,
	};
	/* clang-format on */
	struct sock_fprog filter = { ARRAY_SIZE(steps), steps };

	return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) && errno != EINVAL ? -1 : 0;
}

int pinfold_confine_process(int *loader, struct pinfold_error *err)
{
	/* The socket moves to just past the new limit, so no other can ever take its number. */
	int number = MIN(pinfold_file_raise_limit() - 1, FILES_MAX);

	if (dup2(*loader, number) < 0 ||
	    setrlimit(RLIMIT_NOFILE, &(struct rlimit){ number, number }) ||
	    setrlimit(RLIMIT_NPROC, &(struct rlimit){}) || receive_only_on(number))
		return pinfold_error_errno(err, "can't confine the recorder");
	close(*loader);
	*loader = number;
	return 0;
}

int pinfold_confine_to_folder(int folder, struct pinfold_error *err)
{
	long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
	struct landlock_ruleset_attr all = { .handled_access_fs = ACCESS_ABI_1 };
	struct landlock_path_beneath_attr logs = { .parent_fd = folder };
	/* The C library reads its locales and time zones when it first needs them. */
	int system __close = open("/usr", O_PATH | O_CLOEXEC);
	struct landlock_path_beneath_attr data = { LANDLOCK_ACCESS_FS_READ_FILE, system };
	int ruleset __close = -1;

	if (abi < 0 && (errno == ENOSYS || errno == EOPNOTSUPP))
		return 0;
	if (abi >= 3)
		all.handled_access_fs |= ACCESS_TRUNCATE;
	logs.allowed_access = all.handled_access_fs & ACCESS_TO_LOGS;
	tzset(); /* its setting is in /etc */
	ruleset = syscall(SYS_landlock_create_ruleset, &all, sizeof(all), 0);
	if (ruleset < 0 ||
	    syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &logs, 0) ||
	    (system >= 0 &&
	     syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &data, 0)) ||
	    syscall(SYS_landlock_restrict_self, ruleset, 0))
		return pinfold_error_errno(err, "can't confine the recorder with Landlock");
	return 0;
}
