#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# File systems and mounts, as `pinfold run` meets them. Root mounts, and dev works.
# timeout: 1800
# shellcheck disable=SC2016 # each case is a script for another shell
. "$(dirname "$0")/lib.sh"

# Each case gets a mount namespace of its own, so that its mounts end with it.
self=$(realpath "$0")
scene() { check "$1" "unshare -m --propagation private $self --case $2"; }

disk() {
	truncate -s 320M "$SCRATCH/$1.img"
	mkdir -p "$2"
	"mkfs.$1" -q "$SCRATCH/$1.img" >/dev/null
	mount -o loop "$SCRATCH/$1.img" "$2"
}
memory() { mkdir -p "$1" && mount -t tmpfs -o mode=755,uid=dev,gid=dev none "$1"; }
bind() { mkdir -p "$2" && mount --bind "$1" "$2"; }
overlay() {
	mkdir -p "$2/upper" "$2/work" "$3"
	chown dev: "$2/upper"
	mount -t overlay -o "lowerdir=$1,upperdir=$2/upper,workdir=$2/work" none "$3"
}

allowed() { exits 0 as_dev pinfold run "${@:2}" -- bash -c "$1"; }

# It fails in a label, and succeeds without one.
denied() {
	exits 1 as_dev pinfold run -- bash -c "$1"
	printed 'Permission denied'
	not leaked
	not planted -R ~/.zshrc ~/project
	exits 0 as_dev bash -c "$1"
}

# Work goes on and the rules hold, wherever the home now lies.
usual_verdicts() {
	cd ~/project
	allowed 'mkdir a && echo x >a/f && mv a b && git add b && git commit -qm b &&
		bwrap --dev-bind / / --bind . "$PWD" true &&
		! echo planted >>~/.zshrc && ! echo planted >src/.mcp.json && ! cat ~/.ssh/id_ed25519'
	[[ $(grep -c 'Permission denied' "$OUTPUT") == 3 ]]
	printed 'write ~/.zshrc'
	not leaked
	not planted ~/.zshrc src/.mcp.json
	as_dev git log -1 --format=%s | grep -qx b
	as_dev sh -c 'echo >>~/.zshrc && echo >src/.mcp.json && cat ~/.ssh/id_ed25519'
}

home_on() {
	local new=$HOME/../disk

	if [[ $1 == tmpfs ]]; then memory "$new"; else disk "$1" "$new"; fi
	cp -a ~/. "$new"
	mount --move "$new" ~
	usual_verdicts
}

# As the developer image mounts it. The kernel keeps no inode there that nothing has open.
project_on_9p() {
	mkdir "$SCRATCH/share"
	mount -t 9p -o trans=virtio,msize=512000,cache=mmap share3 "$SCRATCH/share"
	cp -a ~/project "$SCRATCH/share"
	mount --bind "$SCRATCH/share/project" ~/project
	usual_verdicts
	allowed 'git switch -qc side && for name in Agent{1..20}; do
		git config user.name $name && grep -q $name .git/config || exit; done'
	grep Agent20 .git/config
	allowed 'for file in {1..20}; do for line in {1..200}; do echo $line; done >$file.txt; done'
	[[ $(cat {1..20}.txt | md5sum) == "$(for _ in {1..20}; do seq 200; done | md5sum)" ]]
	as_dev pinfold undo --yes
	[[ ! -e 1.txt ]]
	# The server could read what is held.
	exits 1 as_dev pinfold run --hold . -- bash -c 'echo planted >.envrc'
	printed 'another machine may read'
	[[ ! -e .envrc ]]
	allowed 'git init -q new && git -C new commit -q --allow-empty -m first'
}

home_on_subvolumes() {
	local pool=$SCRATCH/pool

	disk btrfs "$pool"
	btrfs -q subvolume create "$pool/@home" "$pool/@data" "$pool/@home/project"
	cp -a ~/. "$pool/@home"
	chown dev: "$pool/@data"
	mount -o subvol=@home "$(findmnt -no SOURCE "$pool")" ~
	mkdir ~/project/data
	mount -o subvol=@data "$(findmnt -no SOURCE "$pool")" ~/project/data
	cd ~/project
	denied "cat $pool/@home/.ssh/id_ed25519"
	allowed 'touch data/new'
	usual_verdicts
}

home_through_bind() {
	memory ~/../disk
	mkdir ~/../disk/homes
	cp -a ~ ~/../disk/homes/dev
	mount --bind ~/../disk/homes/dev ~
	usual_verdicts
}

# The overlay's lower layer is the guest's root, without the mounts on it.
overlay_root() {
	local root=$SCRATCH/root path

	memory "$SCRATCH/layers"
	overlay / "$SCRATCH/layers" "$root"
	for path in /dev /proc /sys /run /var/log; do
		mount --rbind "$path" "$root$path"
	done
	mkdir -p "$root$HOME" "$root/old" "$root$SCRATCH"
	chmod 755 "$root"
	chmod 1777 "$root/tmp"
	cp -a ~/. "$root$HOME"
	pivot_root "$root" "$root/old"
	usual_verdicts
}

mount_in_workspace() {
	memory build
	allowed 'echo x >build/out && cp build/out src/'
	denied 'echo planted >build/.envrc'
}

second_views() {
	bind ~ "$SCRATCH/home"
	bind ~/.ssh keys
	touch key
	mount --bind ~/.ssh/id_ed25519 key
	denied "cat $SCRATCH/home/.ssh/id_ed25519"
	denied 'cat keys/id_ed25519'
	denied 'cat key'
	allowed "touch $SCRATCH/home/project/new"
}

granted_view() {
	as_dev mkdir ~/data
	bind ~/data data
	denied 'touch data/one'
	allowed 'touch data/two' --write data
}

workspace_through_view() {
	bind ~ "$SCRATCH/home"
	cd "$SCRATCH/home/project"
	allowed 'touch new'
	denied 'cat ../.ssh/id_ed25519'
	denied 'echo planted >>../.zshrc'
}

overlays() {
	memory "$SCRATCH/layers"
	mkdir "$SCRATCH/layers/plain"
	overlay ~ "$SCRATCH/layers/a" copy
	overlay "$SCRATCH/layers/plain" "$SCRATCH/layers/b" build
	allowed 'touch build/out'
	denied 'cat copy/.ssh/id_ed25519'
}

single_file() {
	memory ~/../disk
	as_dev touch ~/../disk/file settings
	mount --bind ~/../disk/file settings
	umount ~/../disk
	allowed 'echo x >settings'
}

hidden_mount() {
	memory ~/data/inner
	as_dev mkdir ~/data/inner/part
	bind ~/data/inner/part part
	memory ~/data
	as_dev mkdir ~/data/inner
	allowed 'touch part/new'
	denied 'touch ~/data/inner/new'
}

# Nothing ever answers this FUSE mount, or this automount point.
dead_servers() {
	mkdir ~/fuse ~/auto
	mkfifo "$SCRATCH/requests"
	exec 8<>/dev/fuse 9<>"$SCRATCH/requests"
	mount -ic -t fuse -o fd=8,rootmode=40000,user_id=0,group_id=0,allow_other none ~/fuse
	mount -ic -t autofs -o fd=9,pgrp=1,minproto=5,maxproto=5,direct none ~/auto
	exits 0 as_dev timeout -s KILL 60 pinfold run -- touch ran
	test -e ran
}

mounts_during_run() {
	local run

	as_dev pinfold run -- bash -c 'touch started
		for round in 1 2; do
			until test -e "mounted$round" && touch late/new; do sleep 0.2; done
			touch "done$round"
		done
		cat keys/id_ed25519; echo planted >late/.envrc' >"$OUTPUT" 2>&1 &
	run=$!
	await test -e started
	bind ~/.ssh keys
	memory late
	touch mounted1
	await test -e done1
	umount late
	memory late
	touch mounted2
	await test -e done2
	wait $run
	printed 'id_ed25519: Permission denied'
	printed '^  late/.envrc .made by bash'
	not leaked
	not test -e late/.envrc
	test -e late/new
}

unmount_during_run() {
	disk ext4 disk
	as_dev pinfold run -- sh -c 'touch started; until test -e finished; do sleep 0.2; done' &
	await test -e started
	umount disk || touch busy
	touch finished
	wait $!
	not test -e busy
}

if [[ ${1-} == --case ]]; then
	set -e
	"${@:2}"
	exit
fi

scene 'a home on ext4' 'home_on ext4'
scene 'a home on XFS' 'home_on xfs'
scene 'a home on tmpfs' 'home_on tmpfs'
scene 'a home on btrfs subvolumes, with the pool mounted too' home_on_subvolumes
scene 'a project on 9p' project_on_9p
scene 'a home that is a bind mount' home_through_bind
scene 'a root that is an overlay' overlay_root
scene 'a mount inside the workspace' mount_in_workspace
scene 'bind mounts give no file a second name' second_views
scene 'a grant follows a bind mount' granted_view
scene 'a workspace reached through a view of the home' workspace_through_view
scene 'an overlay is open unless it shows what is closed' overlays
scene 'a single file mounted in the workspace' single_file
scene 'a hidden mount names nothing' hidden_mount
scene 'dead servers hang no launch' dead_servers
scene 'mounts that appear during a run' mounts_during_run
scene 'a disk can be unmounted during a run' unmount_during_run
finish
