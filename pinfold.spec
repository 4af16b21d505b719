# SPDX-License-Identifier: GPL-2.0-only
#
# `make rpm` builds from this, and gives the version.
%global debug_package %{nil}
%global variables PREFIX=%{_prefix} SBINDIR=%{_sbindir} WERROR=

Name:           pinfold
Version:        %{pinfold_version}
Release:        1%{?dist}
Summary:        Confinement for coding agents
License:        GPL-2.0-only AND GPL-2.0-or-later
Source0:        pinfold-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  gcc make
BuildRequires:  pkgconfig(jansson) pkgconfig(libevent_openssl) pkgconfig(libidn2) pkgconfig(libmd)
BuildRequires:  pkgconfig(libnl-genl-3.0) pkgconfig(libsystemd) pkgconfig(openssl) pkgconfig(yaml-0.1)
Requires:       pinfold-dkms = %{version}-%{release}
Requires:       systemd
Recommends:     git

%description
Pinfold confines a coding agent, and everything that it starts, from inside
the kernel. This package has the pinfold command, its service and its presets.

%package dkms
Summary:        Source of Pinfold's kernel module, for DKMS
BuildArch:      noarch
Requires:       dkms kernel-devel openssl

%description dkms
DKMS builds Pinfold's module for each kernel whose headers are installed.

%prep
%setup -q

%build
%make_build %{variables} programs

%install
make %{variables} DESTDIR=%{buildroot} install-programs install-source

%post
systemd-sysusers pinfold.conf
[ $1 -gt 1 ] || systemctl enable pinfoldd

%preun
[ $1 -gt 0 ] || systemctl disable --now pinfoldd pinfold-recover || :

# Labels live in the module, so an upgrade never unloads it.
%posttrans
if [ -d /run/systemd/system ]; then
	systemctl daemon-reload && systemctl restart pinfoldd || :
fi

# 77: dkms.conf excludes this kernel.
%post dkms
dkms install --force pinfold/%{version} || [ $? -eq 77 ]

%preun dkms
dkms remove pinfold/%{version} --all || :

%files
%license LICENSE
%doc README.md CHANGELOG.md Documentation/*.md
%{_bindir}/pinfold
%{_sbindir}/pinfoldd
%{_prefix}/libexec/pinfold
%{_prefix}/lib/modules-load.d/pinfold.conf
%{_prefix}/lib/sysusers.d/pinfold.conf
%{_prefix}/lib/systemd/system/pinfold*.service
%{_prefix}/lib/systemd/user/pinfold-recover.service
%{_prefix}/lib/systemd/user/basic.target.wants/pinfold-recover.service
%{_datadir}/pinfold
%{_datadir}/bash-completion/completions/pinfold
%{_datadir}/zsh/site-functions/_pinfold
%{_mandir}/man?/pinfold*

%files dkms
/usr/src/pinfold-%{version}
