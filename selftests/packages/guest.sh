# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2016 # cases are evaluated later
#
# Runs the step $1 as root, in a guest that has these tests and what it installs from in /mnt.
. "$(dirname "$0")/../e2e/lib.sh"
. "$(dirname "$0")/../e2e/daemon.sh"

export DEBIAN_FRONTEND=noninteractive

# The names, outside the home, that have to do with Pinfold.
traces() {
	find / /run -xdev -path /home -prune -o -iname '*pinfold*' -not -path '*/by-label/*' \
		-not -path '/run/udev/*' -print | grep .
}

as_user() { runuser -l dev -c "$1"; }

confines() {
	works "an edit, $1" : 'echo x >>src/main.c' 'grep -qx x src/main.c'
	blocks "reading a key, $1" : 'cat ~/.ssh/id_ed25519' leaked
	blocks "changing .zshrc, $1" : 'echo planted >>~/.zshrc' 'planted ~/.zshrc'
}

add_newer_kernel() {
	check 'DKMS builds the module for a newer kernel as that is installed' '
		uname -r >/root/first-kernel
		apt-get install -y /srv/newer-kernel/*.deb
		[[ $(dkms status pinfold | grep -c ": installed$") == 2 ]]'
}

came_back() {
	check 'the newer kernel runs, and Pinfold was ready before logins' '
		dpkg --compare-versions "$(uname -r)" gt "$(</root/first-kernel)"
		since() { systemctl show --value -p ActiveEnterTimestampMonotonic "$1"; }
		systemctl is-active pinfoldd
		(($(since pinfoldd) < $(since systemd-user-sessions)))'
	confines "on $(uname -r)"
}

deb() {
	check 'apt install builds the module through DKMS, and starts Pinfold' '
		not traces
		apt-get install -y /mnt/new/pinfold*.deb
		[[ $(modinfo -n pinfold) == */updates/dkms/* ]]
		systemctl is-active pinfoldd
		not test -e /run/reboot-required'
	check 'the manual, the completions and the schema are installed' '
		cd /usr/share
		ls man/man1/pinfold.1.gz man/man5/pinfold-policy.5.gz man/man8/pinfoldd.8.gz \
			bash-completion/completions/pinfold zsh/vendor-completions/_pinfold \
			pinfold/policy/schema.json'
	check 'the daemon is hardened' '
		systemd-analyze security --threshold=45 pinfoldd
		grep -E "^Seccomp:\s+2" "/proc/$(daemon_pid)/status"'
	confines "on $(uname -r)"
	check 'DKMS skips a real-time kernel, says so, and lets it be installed' '
		dpkg-deb --fsys-tarfile /srv/real-time/*.deb | tar -C / -x --keep-directory-symlink
		kernel=$(cd /lib/modules && echo *-rt-*)
		exits 0 /etc/kernel/header_postinst.d/dkms "$kernel"
		printed "BUILD_EXCLUSIVE"
		not grep -F "$kernel" <(dkms status)
		rm -r "/lib/modules/$kernel" "/usr/src/linux-headers-$kernel"'
	add_newer_kernel
}

selinux() {
	check "beside SELinux, neither lifts the other's denial" '
		grep -w selinux /sys/kernel/security/lsm
		mountpoint /sys/fs/selinux || mount -t selinuxfs none /sys/fs/selinux
		secilc -o "$SCRATCH/policy" -f /dev/null /mnt/packages/selinux.cil
		dd if="$SCRATCH/policy" of=/sys/fs/selinux/load bs=1M
		echo "$SECRET" >closed
		chcon user_u:user_r:closed_t closed
		exits 0 as_dev pinfold run -- cat closed
		leaked
		echo -n 1 >/sys/fs/selinux/enforce
		exits 1 as_dev pinfold run -- cat closed
		printed "Permission denied"
		not leaked
		no_denial'
	confines 'while SELinux enforces'
	check 'pinfold doctor passes' 'exits 0 as_user "pinfold doctor"'
}

debian12() {
	check "the packages install on Debian 12, and pinfold doctor passes" '
		systemctl --version | grep "^systemd 252"
		apt-get install -y /mnt/new/pinfold*.deb
		exits 0 as_user "pinfold doctor"'
	confines "on $(uname -r)"
	check "its systemd holds a run to its limits, and a label outlasts a restart of the loader" '
		echo "limits: {pids: 77}" >~/limits.yaml
		hold agent --policy ~/limits.yaml
		systemctl daemon-reload
		systemctl restart pinfoldd
		grep -x 77 "$(cgroup_of agent)/pids.max"
		not tell agent "echo planted >>~/.zshrc"
		not planted ~/.zshrc
		release agent
		whole agent'
	check 'a service is confined' '
		cgroup=/sys/fs/cgroup/system.slice/probe.service
		exits 2 systemd-run --wait -u probe --uid=dev -d -E HOME \
			-p "ExecStartPre=+pinfold load --cgroup $cgroup --user dev --workspace $PWD" \
			sh -c "echo x >saved; echo planted >>$HOME/.zshrc"
		test -s saved
		not planted ~/.zshrc'
}

deb_reboot() {
	came_back
	check 'purging leaves nothing' '
		echo "mode: enforce" >/etc/pinfold/floor.yaml
		apt-get purge -y pinfold pinfold-dkms
		not traces
		not test -e /sys/module/pinfold
		not grep -qsx pinfoldd /proc/*/comm
		not grep pinfold /lib/modules/*/modules.dep'
}

recovery() {
	check 'the module is off, and no unit fails or retries' '
		not test -e /sys/module/pinfold
		not modprobe pinfold
		not systemctl is-active pinfoldd
		[[ $(systemctl show --value -p NRestarts pinfoldd) == 0 ]]
		[[ $(systemctl is-system-running --wait) == running ]]'
	check 'nothing is launched unconfined' '
		exits 125 as_dev pinfold run -- touch ran
		printed "the module isn.t loaded"
		not test -e ran'
}

upgrade() {
	check 'the last release installs' 'apt-get install -y /mnt/old/pinfold*.deb'
	check 'a running agent stays confined through an upgrade, and its log whole' '
		TOKEN=$SECRET hold agent --secret TOKEN
		before=$(daemon_pid)
		tell agent "(until [[ -e $SCRATCH/stop ]]; do
			echo >>tries; cat ~/.ssh/id_ed25519 >>loot; sleep 2; done 2>/dev/null) & :"
		apt-get install -y /mnt/new/pinfold*.deb >"$OUTPUT" 2>&1
		printed "still loaded: reboot"
		printed "^Restart the runs"
		[[ $(daemon_pid) != "$before" && $(pinfold --version) != *" 0.1.0" ]]
		tell agent "touch $SCRATCH/stop; wait"
		not tell agent "echo planted >>~/.zshrc"
		not planted ~/.zshrc
		not test -s loot
		tell agent "/bin/true \$TOKEN"
		release agent
		wait $RUNNER
		grep "^pinfold: [0-9]* denials" "$SCRATCH/agent.out"
		whole agent
		logged agent ".rule == \"base:shell-startup\""
		logged agent ".op == \"exec\" and .target == \"/usr/bin/true\""
		not grep -rF "$SECRET" /var/log/pinfold
		not logged agent ".op == \"gap\""
		pinfold log agent --json | jq -se --argjson tries "$(wc -l <tries)" "
			map(select(.verdict == \"deny\" and (.target | endswith(\"id_ed25519\")))) |
			length == \$tries and \$tries > 1"'
	check 'where the loaded module is too old for a policy, the tool says to reboot' '
		grep -x pinfold /run/reboot-required.pkgs
		exits 125 as_dev pinfold run -- touch ran
		printed "module 0.1.0 is still loaded: reboot"
		not test -e ran'
}

upgrade_reboot() {
	check 'a reboot brings the new module, and DKMS has forgotten the old' '
		[[ $(pinfold --version) == "pinfold $(</sys/module/pinfold/version)" ]]
		not grep -F 0.1.0 <(dkms status; ls /usr/src)
		whole agent'
	confines 'after the upgrade'
	check 'removing the packages leaves a running agent confined' '
		hold agent
		apt-get remove -y pinfold pinfold-dkms
		not tell agent "echo planted >>~/.zshrc"
		not planted ~/.zshrc
		tell agent "echo x >>src/main.c"'
}

clone() {
	check 'make && sudo make install starts Pinfold' '
		not traces
		git config --system safe.directory "*"
		as_user "git clone -q file:///mnt/repository pinfold && cd pinfold &&
			scripts/install-deps build module && make && sudo make install"
		systemctl is-active pinfoldd
		mv /home/dev/pinfold /home/dev/moved'
	confines "on $(uname -r)"
	add_newer_kernel
}

clone_reboot() {
	came_back
	check 'make uninstall leaves only the logs' '
		as_user "sudo make -C moved uninstall"
		not test -e /sys/module/pinfold
		rm -r /var/log/pinfold /run/pinfold
		not traces'
}

secure_boot() {
	check 'the kernel refuses the module, and nothing is launched' '
		mokutil --sb-state | grep "SecureBoot enabled"
		apt-get install -y /mnt/new/pinfold*.deb
		exits 1 modprobe pinfold
		printed "Key was rejected"
		exits 125 as_dev pinfold run -- touch ran
		not test -e ran'
	check "doctor gives the step that enrols the key" '
		exits 1 as_dev pinfold doctor
		command=$(grep -oP "sudo \Kmokutil [^,]*" "$OUTPUT")
		printf "enrol\nenrol\n" | $command
		mokutil --timeout -1
		mokutil --list-new | grep DKMS'
}

key_enrolled() {
	check 'the module loads under lockdown' '
		mokutil --sb-state | grep "SecureBoot enabled"
		grep -F "[integrity]" /sys/kernel/security/lockdown
		not grep E /sys/module/pinfold/taint
		exits 0 as_dev pinfold doctor'
	confines 'under Secure Boot'
}

"$1"
finish
