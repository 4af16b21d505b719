#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 3600
#
# Maven and Gradle use the mirror and login in settings.xml, and what they have downloaded outside.
# shellcheck disable=SC2016,SC2034,SC2154,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"

PATH=$PATH:$TOOLS/conda/bin
QUICK='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC'
# Outside, Java takes its home from /etc/passwd, and the servers' root from a store.
export JAVA_HOME=$TOOLS/conda/lib/jvm MAVEN_OPTS=$QUICK GRADLE_OPTS=$QUICK
keytool -importcert -noprompt -file "$NODE_EXTRA_CA_CERTS" -keystore $REMOTE/roots -storepass public 2>/dev/null

# pom NAME [PARENT]
pom() {
	echo "<project><modelVersion>4.0.0</modelVersion>
		${2:+<parent><groupId>shop</groupId><artifactId>$2</artifactId><version>1</version></parent>}
		<groupId>shop</groupId><artifactId>$1</artifactId><version>1</version><packaging>pom</packaging></project>"
}

set_up() {
	export JAVA_TOOL_OPTIONS="-Duser.home=$HOME -Djavax.net.ssl.trustStore=$REMOTE/roots -Djavax.net.ssl.trustStorePassword=public"
	pom warm | install -Dm 644 /dev/stdin $FILES/maven/shop/warm/1/warm-1.pom
	pom cold warm | install -Dm 644 /dev/stdin $FILES/maven/shop/cold/1/cold-1.pom
	printf '%b\r\n' '\xef\xbb\xbf<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">' \
		"<servers><server><id>work</id><username>me</username><password>$TOKEN</password></server>" \
		"<!-- $SECRET --><server><id>releases</id><password>$SECRET</password></server></servers>" \
		"<profiles><profile><id>sign</id><properties><gpg.passphrase>$SECRET</gpg.passphrase></properties></profile></profiles>" \
		'<mirrors><mirror><id>work</id><mirrorOf>*</mirrorOf><url>https://private.test/files/maven</url></mirror></mirrors>' \
		'</settings>' | save ~/.m2/settings.xml
}

has_no_secret() { [[ $mode == bare ]] || not grep -ra -e "$SECRET" -e "$TOKEN" ~/.cache/pinfold ~/.config/pinfold; }

everyday 'Maven fetches only what is new' '
	set_up; pom mine warm | save pom.xml; outside_does "mvn -B validate"; pom mine cold | save pom.xml' '
	mvn -B validate' '
	server_saw "cold-1.pom .*Basic"; not server_saw warm; has_no_secret
	[[ $mode == bare || ! -e ~/.m2/repository/shop/cold ]]'

gradle_needs() {
	save build.gradle <<-END
		configurations { wanted }
		dependencies { wanted "shop:$1:1@pom" }
		tasks.register("fetch") { def files = configurations.wanted; doLast { println files.files } }
	END
}

everyday 'Gradle fetches only what is new, from the repository in init.gradle' '
	set_up; gradle_needs warm; echo | save settings.gradle
	echo "allprojects { repositories { maven { url = \"https://web.test/files/maven\" } } }" | save ~/.gradle/init.gradle
	printf "%s\n" "org.gradle.jvmargs=$QUICK" "signing.password=$SECRET" | save ~/.gradle/gradle.properties
	outside_does "gradle --no-daemon fetch"; gradle_needs cold' '
	gradle fetch; [[ ${PINFOLD_LABEL-} ]] || gradle --stop' '
	printed cold-1.pom; server_saw cold-1.pom; not server_saw warm-1.pom; has_no_secret'

end
