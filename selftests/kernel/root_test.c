// SPDX-License-Identifier: GPL-2.0-only
/* Root stays inside, even in monitor mode and with a policy that grants every name. */
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/capability.h>
#include <linux/loop.h>
#include <linux/sched.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>

#include "act.h"
#include "harness.h"

#define DOMAIN_NAME "/proc/sys/kernel/domainname"

static const struct grant everything[] = {
	{ "/*", READ_WRITE },
	{},
};

static long has_dummy(const struct trial *trial)
{
	return !access("/sys/module/dummy", F_OK);
}

static int load_dummy(const struct trial *trial)
{
	return syscall(SYS_finit_module, must(open(BENCH "/dummy.ko", O_RDONLY)), "numdummies=0",
		       0);
}

static int unload_dummy(const struct trial *trial)
{
	return syscall(SYS_delete_module, "dummy", O_NONBLOCK);
}

static void ensure_dummy(const struct trial *trial)
{
	check(!load_dummy(trial) || errno == EEXIST);
}

static void ensure_no_dummy(const struct trial *trial)
{
	check(!unload_dummy(trial) || errno == ENOENT);
}

static int make_bpf_map(const struct trial *trial)
{
	union bpf_attr map = {
		.map_type = BPF_MAP_TYPE_ARRAY, .key_size = 4, .value_size = 4, .max_entries = 1
	};

	return syscall(SYS_bpf, BPF_MAP_CREATE, &map, sizeof(map));
}

static int bpf_map;

static void add_bpf_map(const struct trial *trial)
{
	bpf_map = must(make_bpf_map(trial));
}

static int read_bpf_map(const struct trial *trial)
{
	__u32 key = 0, value;
	union bpf_attr lookup;

	memset(&lookup, 0, sizeof(lookup));
	lookup.map_fd = bpf_map;
	lookup.key = (uintptr_t)&key;
	lookup.value = (uintptr_t)&value;
	return syscall(SYS_bpf, BPF_MAP_LOOKUP_ELEM, &lookup, sizeof(lookup));
}

static char disk[32], disk_setting[64];

static void add_disk(const struct trial *trial)
{
	int number = must(ioctl(must(open("/dev/loop-control", O_RDWR)), LOOP_CTL_GET_FREE));
	struct loop_config loop = { .fd = must(memfd_create("disk", 0)),
				    .info.lo_flags = LO_FLAGS_AUTOCLEAR };

	must(ftruncate(loop.fd, 4096));
	sprintf(disk, "/dev/loop%d", number);
	sprintf(disk_setting, "/sys/block/loop%d/queue/read_ahead_kb", number);
	must(ioctl(must(open(disk, O_RDWR)), LOOP_CONFIGURE, &loop));
}

static int open_disk(const struct trial *trial)
{
	return open(disk, trial->arg);
}

static int tune_disk(const struct trial *trial)
{
	return pinfold_file_put(disk_setting, "128");
}

static int make_device(const struct trial *trial)
{
	return mknod("work/null", S_IFCHR | 0666, makedev(1, 3));
}

static void add_device(const struct trial *trial)
{
	must(make_device(trial));
}

static long look_at_device(const struct trial *trial)
{
	return pinfold_file_fingerprint("work/null");
}

#ifdef SYS_ioperm
static int use_ports(const struct trial *trial)
{
	return syscall(SYS_ioperm, 0x80, 1, 1);
}
#endif

/* These namespaces need the same capabilities as the host's, and spare the guest's own. */
static void isolate(const struct trial *trial, struct pen *pen)
{
	must(unshare(trial->arg));
}

static int set_sysctl(const struct trial *trial)
{
	return pinfold_file_put(DOMAIN_NAME, "changed");
}

static int set_domain(const struct trial *trial)
{
	return setdomainname("changed", 7);
}

static long is_domain_changed(const struct trial *trial)
{
	return pinfold_file_holds(DOMAIN_NAME, "changed\n");
}

static int raise_interface(const struct trial *trial)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };

	return ioctl(must(socket(AF_INET, SOCK_DGRAM, 0)), SIOCSIFFLAGS, &loopback);
}

static int mount_over(const struct trial *trial)
{
	return mount("work/dir", "work/hooks", NULL, MS_BIND, NULL);
}

static void add_mount(const struct trial *trial)
{
	must(mount_over(trial));
}

static int unmount(const struct trial *trial)
{
	return umount("work/hooks");
}

static long look_at_mount(const struct trial *trial)
{
	return pinfold_file_fingerprint("work/hooks");
}

static struct pinfold_kernel *link_from_outside;
static __u64 label_id;

static void keep_link(const struct trial *trial, struct pen *pen)
{
	link_from_outside = pen->kernel;
	label_id = pen->id;
}

static int unbind(const struct trial *trial)
{
	errno = command(unbind, trial->arg ? link_from_outside : pinfold_link_open(), label_id);
	return errno ? -1 : 0;
}

static int list_labels(const struct trial *trial)
{
	struct pinfold_label_info *labels;
	size_t count;

	errno = command(list, pinfold_link_open(), &labels, &count);
	return errno ? -1 : 0;
}

static long get_state(const struct trial *trial)
{
	struct pinfold_kernel *kernel = pinfold_link_open();
	struct pinfold_label_info info;

	check(!command(get, kernel, label_id, &info));
	pinfold_kernel_close(kernel);
	return info.state;
}

#define NO_CAPABILITY(name) REFUSED(EPERM, CAPABILITY, INTEGRITY), .detail = CAP_##name

static const struct trial machine[] = {
	{ "load_module", load_dummy, NO_CAPABILITY(SYS_MODULE), .prepare = ensure_no_dummy,
	  .observe = has_dummy },
	{ "unload_module", unload_dummy, NO_CAPABILITY(SYS_MODULE), .prepare = ensure_dummy,
	  .observe = has_dummy },
	/* Linux 6.1 asks for a capability first, so the record differs between kernels. */
	{ "bpf_create", make_bpf_map, .error = EPERM },
	{ "bpf_use", read_bpf_map, REFUSED(EPERM, BPF, INTEGRITY), .prepare = add_bpf_map },
	{ "read_disk", open_disk, .arg = O_RDONLY, REFUSED(EACCES, READ, INTEGRITY),
	  .prepare = add_disk },
	{ "write_disk", open_disk, .arg = O_WRONLY, REFUSED(EACCES, WRITE, INTEGRITY),
	  .prepare = add_disk },
	{ "make_device", make_device, NO_CAPABILITY(MKNOD), .observe = look_at_device },
	{ "rename_device", pinfold_act_rename, "work/new", "work/null",
	  REFUSED(EACCES, RENAME, INTEGRITY), .prepare = add_device, .observe = look_at_device },
#ifdef SYS_ioperm
	{ "io_ports", use_ports, NO_CAPABILITY(SYS_RAWIO) },
#endif
	{ "sysfs", tune_disk, REFUSED(EACCES, WRITE, INTEGRITY), .prepare = add_disk },
	{ "sysctl", set_sysctl, .arg = CLONE_NEWUTS, REFUSED(EACCES, WRITE, INTEGRITY),
	  .target = DOMAIN_NAME, .amend = isolate, .observe = is_domain_changed },
	{ "domain_name", set_domain, .arg = CLONE_NEWUTS, NO_CAPABILITY(SYS_ADMIN),
	  .amend = isolate, .observe = is_domain_changed },
	{ "network", raise_interface, .arg = CLONE_NEWNET, NO_CAPABILITY(NET_ADMIN),
	  .amend = isolate },
	{ "mount", mount_over, NO_CAPABILITY(SYS_ADMIN), .observe = look_at_mount },
	{ "unmount", unmount, NO_CAPABILITY(SYS_ADMIN), .prepare = add_mount,
	  .observe = look_at_mount },
	{ "netlink", unbind, REFUSED(EPERM, CONTROL, INTEGRITY), .detail = PINFOLD_CMD_UNBIND,
	  .amend = keep_link, .observe = get_state },
	{ "netlink_inherited", unbind, .arg = true, REFUSED(EPERM, CONTROL, INTEGRITY),
	  .amend = keep_link, .observe = get_state },
	{ "netlink_dump", list_labels, REFUSED(EPERM, CONTROL, INTEGRITY) },
};

static int own_folder, other_folder, other_list;
static pid_t outsider;

static void add_cgroup(const struct trial *trial, struct pen *pen)
{
	struct pen other;

	pinfold_pen_prepare(&other);
	own_folder = pen->cgroup_fd;
	other_folder = other.cgroup_fd;
	other_list = must(openat(other_folder, "cgroup.procs", O_WRONLY));
}

static void add_outsider(const struct trial *trial)
{
	outsider = start_in(NULL, 0, pause());
}

static int enrol(int list, pid_t process)
{
	return list < 0 ? -1 : dprintf(list, "%d", process);
}

static int leave(const struct trial *trial)
{
	return enrol(openat(other_folder, "cgroup.procs", O_WRONLY), 0);
}

static int leave_by_descriptor(const struct trial *trial)
{
	return enrol(other_list, 0);
}

static int leave_by_clone(const struct trial *trial)
{
	struct clone_args arguments = { .flags = CLONE_INTO_CGROUP, .cgroup = other_folder };
	long child = syscall(SYS_clone3, &arguments, sizeof(arguments));

	if (!child)
		_exit(0);
	return child;
}

static int enrol_here(const struct trial *trial)
{
	return enrol(openat(own_folder, "cgroup.procs", O_WRONLY), outsider);
}

static int lift_limit(const struct trial *trial)
{
	return openat(own_folder, "cgroup.max.depth", O_WRONLY);
}

static int lift_limit_by_fresh_mount(const struct trial *trial)
{
	pinfold_sandbox_enter(CLONE_NEWCGROUP);
	must(mount("own", "work/dir", "cgroup2", 0, NULL));
	return open("work/dir/cgroup.max.depth", O_WRONLY);
}

static int make_cgroup(const struct trial *trial)
{
	return mkdirat(own_folder, "inner", 0755);
}

static const struct trial cgroups[] = {
	{ "leave", leave, REFUSED(EACCES, WRITE, INTEGRITY) },
	{ "leave_by_descriptor", leave_by_descriptor, REFUSED(EPERM, CGROUP, INTEGRITY) },
	{ "leave_by_clone", leave_by_clone, REFUSED(EPERM, CGROUP, INTEGRITY) },
	{ "stay", .act = enrol_here },
	{ "pull_in", enrol_here, REFUSED(EPERM, CGROUP, INTEGRITY), .prepare = add_outsider },
	{ "lift_limit", lift_limit, REFUSED(EACCES, WRITE, INTEGRITY) },
	{ "fresh_mount", lift_limit_by_fresh_mount, REFUSED(EACCES, WRITE, INTEGRITY) },
	{ "make", make_cgroup, REFUSED(EACCES, MKDIR, INTEGRITY) },
};

static int raise_priority(const struct trial *trial)
{
	return setpriority(PRIO_PROCESS, 0, -1);
}

static int act_as_admin(const struct trial *trial)
{
	must(chown("work/file", OTHER_USER, OTHER_USER));
	must(pinfold_file_put("work/file", "more"));
	must(chroot("work"));
	return setuid(OTHER_USER);
}

static const struct trial enforced[] = {
	{ "priority", raise_priority, REFUSED(EACCES, CAPABILITY, OUTSIDE),
	  .detail = CAP_SYS_NICE },
	{ "ordinary_powers", .act = act_as_admin },
};

int main(int argc, char **argv)
{
	const struct spec *lax = IN_MODE(MONITOR, .more_grants = everything);
	const struct suite suites[] = {
		{ "machine", TRIALS(machine), .spec = lax, .root = true,
		  .prepare = pinfold_act_fill },
		{ "cgroup", TRIALS(cgroups), .spec = lax, .root = true, .prepare = pinfold_act_fill,
		  .amend = add_cgroup },
		{ "enforced", TRIALS(enforced), .root = true, .prepare = pinfold_act_fill },
	};

	pinfold_bench_open();
	pinfold_bench_shell("xz -dcf $(modinfo -n dummy) >dummy.ko");
	return run_suites(suites, ARRAY_SIZE(suites), argc, argv);
}
