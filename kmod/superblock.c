// SPDX-License-Identifier: GPL-2.0-only
#include "superblock.h"
#include "compat.h"

bool pinfold_superblock_is_kernel_interface(const struct super_block *sb)
{
	switch (sb->s_magic) {
	case AAFS_MAGIC:
	case BINFMTFS_MAGIC:
	case BPF_FS_MAGIC:
	case CGROUP2_SUPER_MAGIC:
	case CGROUP_SUPER_MAGIC:
	case CONFIGFS_MAGIC:
	case DEBUGFS_MAGIC:
	case EFIVARFS_MAGIC:
	case FUSE_CTL_MAGIC:
	case PROC_SUPER_MAGIC:
	case PSTOREFS_MAGIC:
	case RDTGROUP_SUPER_MAGIC:
	case SECURITYFS_MAGIC:
	case SELINUX_MAGIC:
	case SMACK_MAGIC:
	case SYSFS_MAGIC:
	case TRACEFS_MAGIC:
		return true;
	}
	return false;
}

bool pinfold_superblock_is_anonymous(const struct super_block *sb)
{
	switch (sb->s_magic) {
	case ANON_INODE_FS_MAGIC:
	case DMA_BUF_MAGIC:
	case NSFS_MAGIC:
	case PID_FS_MAGIC:
	case PIPEFS_MAGIC:
	case SECRETMEM_MAGIC:
	case SOCKFS_MAGIC:
		return true;
	case HUGETLBFS_MAGIC:
	case TMPFS_MAGIC:
		return sb->s_flags & SB_KERNMOUNT;
	}
	return false;
}

const char *pinfold_superblock_mount_point(const struct super_block *sb)
{
	switch (sb->s_magic) {
	case PROC_SUPER_MAGIC:
		return "/proc";
	case SYSFS_MAGIC:
		return "/sys";
	case CGROUP2_SUPER_MAGIC:
		return "/sys/fs/cgroup";
	case DEVPTS_SUPER_MAGIC:
		return "/dev/pts";
	case MQUEUE_MAGIC:
		return "/dev/mqueue";
	}
	return NULL;
}
