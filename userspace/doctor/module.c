// SPDX-License-Identifier: GPL-2.0-or-later
#include "doctor/module.h"

#include <glob.h>
#include <sys/utsname.h>
#include <uapi/pinfold.h>

#include "../../kmod/requirements.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/text.h"

#define MODULE_DIR "/sys/module/" PINFOLD_GENL_NAME
#define PATCH_DIR  "/sys/kernel/livepatch/"
#define DKMS_KEY "/var/lib/dkms/mok.pub"
#define UBUNTU_KEY "/var/lib/shim-signed/mok/MOK.der"
#define FILE_MAX   (16 << 20)

#define USE_STOCK_KERNEL "boot a kernel that meets Pinfold's requirements, such as Debian's standard one"

#define VERSION_TEXT(major, minor, patch) (#major "." #minor "." #patch)
#define ENABLED(name) { #name, "ym" },
#define BUILTIN(name) { #name, "y" },
#define DISABLED(name) { #name, "n" },

static const struct {
	const char *name;
	const char *accepted; /* values */
} options[] = { PINFOLD_KERNEL_OPTIONS(ENABLED, BUILTIN, DISABLED) };

static char *read_text(const char *path)
{
	return pinfold_file_read(AT_FDCWD, path, FILE_MAX, NULL);
}

static bool file_has(const char *path, const char *part)
{
	char *text __free = read_text(path);

	return text && strstr(text, part);
}

/* Returns 'y', 'm' or 'n'. */
static char value_of(const char *config, const char *option)
{
	char *start __free = pinfold_format("\nCONFIG_%s=", option);
	const char *line = strstr(config, start);

	return line ? line[strlen(start)] : 'n';
}

/* Debian 12 calls each of its kernels 6.1.0, and gives the true version after its own name. */
static const char *version_of(const struct utsname *system)
{
	const char *debian = strstr(system->version, "Debian ");

	return debian ? debian + strlen("Debian ") : system->release;
}

static void check_kernel(struct pinfold_findings *findings, const struct utsname *system)
{
	const char *oldest = PINFOLD_OLDEST_LINUX(VERSION_TEXT), *version = version_of(system);
	const char *release = system->release;
	char *in_boot __free = pinfold_format("/boot/config-%s", release);
	char *in_headers __free = pinfold_format("/lib/modules/%s/build/.config", release);
	char *config __free = read_text(in_boot) ?: read_text(in_headers);

	if (strverscmp(version, oldest) < 0)
		pinfold_findings_fail(findings, USE_STOCK_KERNEL, "Linux %s is older than %s",
				      release, oldest);
	for (size_t i = 0; config && i < ARRAY_SIZE(options); i++)
		if (!strchr(options[i].accepted, value_of(config, options[i].name)))
			pinfold_findings_fail(findings, USE_STOCK_KERNEL,
					      "the kernel %s CONFIG_%s=y",
					      *options[i].accepted == 'n' ? "has" : "lacks",
					      options[i].name);
}

static void check_built(struct pinfold_findings *findings, const char *release)
{
	char *index __free = pinfold_format("/lib/modules/%s/modules.dep", release);
	char *fix __free = pinfold_format(
		"sudo apt install linux-headers-%s && sudo dkms autoinstall; or in a checkout, make && sudo make install",
		release);

	if (!file_has(index, "/" PINFOLD_GENL_NAME ".ko"))
		pinfold_findings_fail(findings, fix, "the module isn't built for Linux %s",
				      release);
}

static void check_boot_parameters(struct pinfold_findings *findings)
{
	char *line __free = read_text("/proc/cmdline");
	char *rest = line;

	for (const char *word; (word = strsep(&rest, "\n "));)
		if (strstr(word, PINFOLD_GENL_NAME) &&
		    (pinfold_text_starts(word, "module_blacklist=") ||
		     pinfold_text_starts(word, "modprobe.blacklist=")))
			pinfold_findings_fail(findings, "reboot without it",
					      "the boot parameter %s switches Pinfold off", word);
}

static void check_sysctls(struct pinfold_findings *findings)
{
	if (file_has("/proc/sys/kernel/modules_disabled", "1"))
		pinfold_findings_fail(findings,
				      "reboot, and set it only after systemd-modules-load.service",
				      "kernel.modules_disabled is set, so no module can load");
	if (file_has("/proc/sys/kernel/ftrace_enabled", "0"))
		pinfold_findings_fail(findings, "sudo sysctl kernel.ftrace_enabled=1",
				      "ftrace, by which the module attaches, is switched off");
}

/* Secure Boot turns lockdown on, so this covers it too. On Ubuntu, DKMS signs with shim's key. */
static void check_signature(struct pinfold_findings *findings)
{
	char *lockdown __free = read_text("/sys/kernel/security/lockdown");
	char *fix __free = pinfold_format(
		"enrol the key that DKMS signs with: sudo mokutil --import %s, then reboot and choose Enroll MOK",
		access(UBUNTU_KEY, F_OK) ? DKMS_KEY : UBUNTU_KEY);

	if ((lockdown && !strstr(lockdown, "[none]")) ||
	    file_has("/sys/module/module/parameters/sig_enforce", "Y"))
		pinfold_findings_fail(
			findings, fix,
			"under Secure Boot or lockdown, the module must be signed with a key that the kernel trusts");
}

/* Only the module knows which security_* functions it hooks, so report a patch of any. */
static void check_live_patches(struct pinfold_findings *findings)
{
	glob_t found __cleanup(globfree) = {};

	glob(PATCH_DIR "*/vmlinux/{security_*,cgroup_attach_task\\,*}", GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const char *rest = found.gl_pathv[i] + strlen(PATCH_DIR);
		const char *function = basename(rest);
		char *patch __free = pinfold_strndup(rest, strcspn(rest, "/"));
		char *fix __free = pinfold_format(
			"boot a kernel that needs no patch, or: echo 0 | sudo tee " PATCH_DIR
			"%s/enabled",
			patch);

		pinfold_findings_fail(findings, fix,
				      "the live patch %s holds %.*s, so the module can't hook it",
				      patch, (int)strcspn(function, ","), function);
	}
}

static void explain_absence(struct pinfold_findings *findings)
{
	struct utsname system;

	uname(&system);
	check_kernel(findings, &system);
	check_built(findings, system.release);
	check_boot_parameters(findings);
	check_sysctls(findings);
	check_signature(findings);
	check_live_patches(findings);
	pinfold_findings_fail(
		findings,
		"sudo modprobe pinfold && sudo systemctl start pinfoldd; if it fails, sudo dmesg says why",
		"the module isn't loaded");
}

/* Only a warning: the trial shows whether the two versions work together. */
static void check_version(void)
{
	char *version __free = read_text(MODULE_DIR "/version");

	if (version && strcmp(version, PINFOLD_VERSION "\n"))
		pinfold_findings_warn("reboot",
				      "the loaded module is version %.*s, and pinfold is %s",
				      (int)strcspn(version, "\n"), version, PINFOLD_VERSION);
}

void pinfold_module_examine(struct pinfold_findings *findings)
{
	if (access(MODULE_DIR, F_OK)) {
		explain_absence(findings);
		return;
	}
	pinfold_findings_pass("the module is loaded");
	check_version();
}
